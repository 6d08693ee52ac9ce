//! The signals that speak for and against an old control having become a new one.

use tapmend_ui::Rect;

use crate::alignment::Alignment;
use crate::control::{Control, Id};
use crate::phrase::{Likeness, Phrase};
use crate::profile::Profile;

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// One number for each signal: its strength for a pair of controls, from 0 to 1, or its weight.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct Signals {
            $($(#[$doc])* pub $name: f32,)*
        }

        impl Signals {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            pub fn values(&self) -> [f32; Self::NAMES.len()] {
                [$(self.$name),*]
            }

            pub fn from_values([$($name),*]: [f32; Self::NAMES.len()]) -> Self {
                Self { $($name),* }
            }
        }
    };
}

signals! {
    /// Always 1.
    prior,
    /// The same name, counting less the more controls bear it.
    name_equal,
    name_equal_at_all,
    name_similar,
    /// Each name has words that the other lacks.
    name_replaced,
    /// Only the numbers differ, and no other control has the rest.
    name_renumbered,
    details_equal,
    /// The old name is the new control's second line.
    name_in_details,
    /// The same id, which no other element has and which says what the control is for.
    id_telling,
    /// Both have ids of their own, as far as those share no words.
    id_replaced,
    /// The words of one's id are in the name of the other, where only one has a name.
    id_in_name,
    class_equal,
    taps_differ,
    heading_equal,
    place_near,
    size_similar,
    /// The anchors before and after it are the same.
    neighbours_equal,
    /// As many controls away from such an anchor as it was.
    rank_equal,
    /// Next to nothing of the rest of the screens is anchored.
    screens_unrelated,
    /// The old control had no name, so that its place and size count for more.
    nameless,
    nameless_place,
    nameless_size,
}

impl Signals {
    /// The odds of the pair against the old control being gone, were there no other candidates.
    pub fn odds(&self, weights: &Self) -> f32 {
        let logit: f32 = self.values().iter().zip(weights.values()).map(|(signal, weight)| signal * weight).sum();
        logit.clamp(-30.0, 30.0).exp()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SameId {
    No,
    /// Other elements have it too, or it is obfuscated.
    Shared,
    /// No other element has it, but it is as generic as `title` or `button1`.
    Unique,
    Telling,
}

/// What two controls say and are, side by side.
pub struct Comparison<'a> {
    pub old: &'a Control,
    pub new: &'a Control,
    pub name: Likeness,
    pub same_id: SameId,
    pub id: Likeness,
    pub id_in_name: f32,
    pub name_in_details: bool,
    /// How far their headings say the same, where both have one.
    pub heading: Option<f32>,
    pub details_equal: f32,
    /// Whether the new screen's evidence is of a kind that could have shown the old control's name, and its id.
    pub name_could_show: bool,
    pub id_could_show: bool,
    pub is_from_pixels: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(old_screen: &'a Profile, old: usize, new_screen: &'a Profile, new: usize) -> Self {
        let (old, new) = (&old_screen.controls[old], &new_screen.controls[new]);
        let mut name = closest(old.names.iter(), new.names.iter());
        if let ([first, _, ..], [other, ..]) | ([first], [other, _, ..]) = (&old.names[..], &new.names[..]) {
            // A description left as it was does not excuse a text that turned into its opposite.
            name.is_opposed |= !old.shows_value && first.compare(other).is_opposed;
        }
        let same_id = old.ids.iter().flat_map(|id| new.ids.iter().map(|other| same_id(id, other))).max();
        let same_id = same_id.unwrap_or(SameId::No);
        let mut comparison = Self {
            old,
            new,
            name,
            same_id,
            id: Likeness::default(),
            id_in_name: 0.0,
            name_in_details: false,
            heading: old.heading.zip(new.heading).map(|(heading, other)| {
                old_screen.controls[heading].names[0].similarity(&new_screen.controls[other].names[0])
            }),
            details_equal: share_equal(&old.details, &new.details),
            name_could_show: old.shows_text || !new_screen.is_from_pixels,
            id_could_show: new_screen.has_ids,
            is_from_pixels: old_screen.is_from_pixels || new_screen.is_from_pixels,
        };
        if same_id != SameId::Telling {
            comparison.id = closest(id_words(old), id_words(new));
        }
        if !name.is_equal {
            if same_id != SameId::Telling {
                let forth = closest(id_words(old), new.names.iter());
                comparison.id_in_name = forth.similarity().max(closest(old.names.iter(), id_words(new)).similarity());
            }
            comparison.name_in_details = share_equal(&old.names, &new.details) > 0.0;
        }
        comparison
    }

    pub fn are_named(&self) -> bool {
        self.old.name().is_some() && self.new.name().is_some()
    }

    /// The signals that hold wherever the two controls stand.
    fn evidence_of_identity(&self) -> Signals {
        let Self { old, new, name, .. } = self;
        let (was_named, is_named) = (old.name().is_some(), new.name().is_some());
        let is_reworded = self.are_named() && !name.is_equal;
        let is_value = old.shows_value && new.shows_value;
        let is_replaced = is_reworded && name.drops_words && name.adds_words && !name.is_renumbered;
        let has_ids = id_words(old).next().is_some() && id_words(new).next().is_some();
        let same_glyph = old.glyph.is_some() && old.glyph == new.glyph && !was_named && !is_named;

        Signals {
            prior: 1.0,
            name_equal: flag(name.is_equal) / old.namesakes.max(new.namesakes).max(1) as f32,
            name_equal_at_all: flag(name.is_equal || same_glyph),
            name_similar: flag(is_reworded) * name.similarity(),
            name_replaced: flag(is_replaced && !is_value && !self.name_in_details),
            name_renumbered: flag(name.is_renumbered && old.series == 1 && new.series == 1),
            details_equal: self.details_equal,
            name_in_details: flag(self.name_in_details),
            id_telling: flag(self.same_id == SameId::Telling),
            id_replaced: flag(has_ids && self.same_id != SameId::Telling) * (1.0 - self.id.containment()),
            id_in_name: flag(!self.are_named()) * self.id_in_name,
            class_equal: flag(old.class == new.class),
            taps_differ: flag(old.takes_taps != new.takes_taps),
            ..Signals::default()
        }
    }

    /// The signals for a control that is sought on another screen, where its place tells nothing either way.
    pub fn evidence_anywhere(&self) -> Signals {
        Signals { place_near: 0.3, size_similar: 0.5, ..self.evidence_of_identity() }
    }

    pub fn evidence(&self, alignment: &Alignment, old: usize, new: usize) -> Signals {
        let (from, to) =
            (Frame::new(alignment.old.bounds(old), alignment.scale), Frame::new(alignment.new.bounds(new), 1.0));
        let unit = alignment.new.screen.width as f32;
        let nearness = |shift: f32, reach: f32| (-from.distance(&to, shift) / (reach * unit)).exp();
        // A control at the foot of the screen stays there on a taller one.
        let growth = alignment.new.screen.height as f32 - alignment.old.screen.height as f32 * alignment.scale;
        let in_place = |reach| nearness(0.0, reach).max(nearness(growth, reach));
        let agreement = alignment.agreement_without(old);
        let mut signals = Signals {
            place_near: in_place(0.3),
            size_similar: from.size_likeness(&to),
            heading_equal: self.heading.unwrap_or(0.0),
            screens_unrelated: (1.0 - agreement * 4.0).max(0.0),
            ..self.evidence_of_identity()
        };
        // Where it was, or where it would be had it moved with an anchor.
        let mut stays = in_place(0.1);
        for (before, after) in alignment.old_neighbours[old].into_iter().zip(alignment.new_neighbours[new]) {
            let partner = before.and_then(|anchor| alignment.anchors[anchor]);
            if partner == after {
                signals.neighbours_equal += if partner.is_some() { 0.5 } else { 0.5 * agreement };
            }
            if let Some((anchor, partner)) = before.zip(partner) {
                signals.rank_equal += 0.5 * flag(old + partner == new + anchor);
                let was = Frame::new(alignment.old.bounds(anchor), alignment.scale);
                let shift = Frame::new(alignment.new.bounds(partner), 1.0).middle() - was.middle();
                stays = stays.max(nearness(shift, 0.05));
            }
        }

        if self.old.name().is_none() || !self.name_could_show {
            (signals.nameless, signals.nameless_place, signals.nameless_size) = (1.0, stays, signals.size_similar);
        }
        signals
    }
}

fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

fn same_id(old: &Id, new: &Id) -> SameId {
    if old.key != new.key {
        SameId::No
    } else if !old.is_unique || !new.is_unique || old.is_obfuscated {
        SameId::Shared
    } else if old.words.is_empty() {
        SameId::Unique
    } else {
        SameId::Telling
    }
}

fn id_words(control: &Control) -> impl Iterator<Item = &Phrase> + Clone {
    control.ids.iter().filter(|id| id.is_unique && !id.words.is_empty()).map(|id| &id.words)
}

fn closest<'a>(old: impl Iterator<Item = &'a Phrase>, new: impl Iterator<Item = &'a Phrase> + Clone) -> Likeness {
    let all = old.flat_map(|phrase| new.clone().map(|other| phrase.compare(other)));
    let rank = |likeness: &Likeness| likeness.similarity() + flag(likeness.is_equal);
    all.reduce(|best, likeness| if rank(&likeness) > rank(&best) { likeness } else { best }).unwrap_or_default()
}

fn share_equal(old: &[Phrase], new: &[Phrase]) -> f32 {
    let is_kept = |phrase: &&Phrase| new.iter().any(|other| other.key == phrase.key);
    old.iter().filter(is_kept).count() as f32 / old.len().max(1) as f32
}

/// Bounds in the new screen's units.
struct Frame {
    x: f32,
    y: f32,
    width: f32,
    height: f32,
}

impl Frame {
    fn new(bounds: Rect, scale: f32) -> Self {
        let [x, y, width, height] =
            [bounds.x, bounds.y, bounds.width.max(1), bounds.height.max(1)].map(|length| length as f32 * scale);
        Self { x, y, width, height }
    }

    fn middle(&self) -> f32 {
        self.y + self.height / 2.0
    }

    /// A caption that grows keeps its left edge, its centre or its right edge.
    fn distance(&self, other: &Self, shift: f32) -> f32 {
        let (left, growth) = (other.x - self.x, other.width - self.width);
        let across = left.abs().min((left + growth / 2.0).abs()).min((left + growth).abs());
        across + (other.middle() - self.middle() - shift).abs()
    }

    fn size_likeness(&self, other: &Self) -> f32 {
        let ratio = |a: f32, b: f32| a.min(b) / a.max(b);
        ratio(self.width, other.width).sqrt() * ratio(self.height, other.height)
    }
}
