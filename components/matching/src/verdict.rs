//! The rules that no odds overrule: which pairs cannot be, and which cannot be sure.

use crate::control::{Control, Role};
use crate::evidence::{Comparison, SameId, Signals};
use crate::phrase::Phrase;

/// The least likeness of names or ids that counts as having something in common.
const RESEMBLANCE: f32 = 0.25;

impl Comparison<'_> {
    /// Whether anything but its place says that the new control is the old one.
    pub fn is_recognisable(&self) -> bool {
        if self.same_id == SameId::Telling {
            return !self.name.is_opposed || self.shows_state();
        }
        if self.name.is_opposed || self.is_other_of_series() {
            return false;
        }
        self.name.similarity() >= RESEMBLANCE
            || self.id.similarity() >= 2.0 * RESEMBLANCE
            || self.id_in_name >= 2.0 * RESEMBLANCE
            || self.name_in_details
            || self.keeps_summary()
            || (self.old.glyph.is_some() && self.old.glyph == self.new.glyph && !self.are_named())
    }

    /// Whether the pair may be weighed at all. A control that had a name or an id is never matched on place alone.
    pub fn is_possible(&self) -> bool {
        let Self { old, new, .. } = self;
        if self.is_in_other_row() {
            return false;
        }
        if self.is_recognisable() {
            return true;
        }
        if old.has_area && !new.has_area {
            return false;
        }
        if old.shows_value && new.shows_value {
            // Their text may be data, so it need not agree. Their labels and ids must.
            let is_relabelled = self.name.is_opposed || (old.is_labelled && new.is_labelled);
            let is_emptied = old.name().is_some() && new.name().is_none() && new.ids.is_empty();
            return !is_relabelled && !is_emptied && self.id_allows();
        }
        if old.name().is_some() && self.name_could_show {
            return (self.name.is_renumbered && !self.is_other_of_series())
                || (self.same_id == SameId::Unique && new.name().is_none());
        }
        let is_bare = new.glyph.is_none() && new.name().is_none() && new.ids.is_empty();
        let lost_glyph = old.glyph.is_some() && is_bare && !self.is_from_pixels;
        !lost_glyph && self.id_allows()
    }

    /// A switch without a name, or a button that every row has, belongs to the label in its row.
    fn is_in_other_row(&self) -> bool {
        let Self { old, new, .. } = self;
        let needs_label = if old.name().is_some() { old.twins > 1 } else { old.is_field() };
        let keeps_id = self.same_id == SameId::Telling || (self.same_id == SameId::Unique && old.role == Role::Input);
        needs_label
            && !keeps_id
            && old.is_level_with_heading
            && new.is_level_with_heading
            && self.heading.is_some_and(|similarity| similarity < RESEMBLANCE)
    }

    /// Whether the old control's id was neither blanked nor replaced by an unrelated one.
    fn id_allows(&self) -> bool {
        let Self { old, new, .. } = self;
        if old.ids.is_empty() || !self.id_could_show || self.same_id != SameId::No {
            return true;
        }
        let is_obfuscated = old.ids.iter().all(|id| id.is_obfuscated) || new.ids.iter().any(|id| id.is_obfuscated);
        // An input or a switch is known by the label beside it.
        let keeps_label = self.heading == Some(1.0) && old.is_field() && !self.are_named();
        !new.ids.is_empty() && (is_obfuscated || (keeps_label && old.role == new.role))
    }

    /// A second line such as "Off" or "Not set" is shared by too many rows to tell one.
    fn keeps_summary(&self) -> bool {
        let mut summaries = self.old.details.iter().filter(|detail| detail.words.len() > 2 && !detail.is_numeric());
        summaries.any(|summary| self.new.details.iter().any(|other| other.key == summary.key))
    }

    /// Whether an opposite name is only the control's other state: a reading, or "Pause" on `play_pause`.
    fn shows_state(&self) -> bool {
        let names_state = |name: &Phrase| self.old.ids.iter().any(|id| id.words.compare(name).known > 0.9);
        self.old.shows_value || self.new.name().is_some_and(|name| name.is_numeric() || names_state(name))
    }

    /// Whether nothing but its place tells the control from others, while their number changed or cannot be known.
    pub fn is_interchangeable(&self, signals: &Signals) -> bool {
        let Self { old, new, .. } = self;
        let is_nameless = old.name().is_none() && self.same_id != SameId::Telling;
        if is_nameless && (self.is_from_pixels || signals.nameless_place < 0.75) {
            return true;
        }
        (old.twins != new.twins || (old.twins > 1 && old.heading.is_some())) && signals.heading_equal < 1.0
    }

    /// "Item 1" and "Item 2", as opposed to two readings of one clock or version.
    fn is_other_of_series(&self) -> bool {
        let is_numbered = self.old.name().is_some_and(|name| name.is_numbered());
        self.name.is_renumbered && !self.old.shows_value && (is_numbered || self.old.series > 1 || self.new.series > 1)
    }

    /// Whether the control, if it is the same one, still means what it did.
    pub fn keeps_meaning(&self) -> bool {
        let Self { old, new, name, .. } = self;
        let keeps_id = self.same_id == SameId::Telling;
        if old.shows_value && new.shows_value && keeps_id {
            return true;
        }
        if name.is_opposed
            || (old.role == Role::Input) != (new.role == Role::Input)
            || (self.id.is_opposed && !name.is_equal)
        {
            return false;
        }
        if !self.are_named() {
            let is_unnamed = old.name().is_none() && new.name().is_none();
            return keeps_id || (is_unnamed && old.signature == new.signature);
        }
        if let ([_, second, ..], [_, other, ..]) = (&old.names[..], &new.names[..])
            && !keeps_id
            && !old.shows_value
            && second.key != other.key
        {
            // "Delete", described as "Delete milk" and now as "Delete bread".
            return false;
        }
        let is_reworded = !(name.shifts_meaning || (name.drops_words && name.adds_words));
        name.is_equal
            || (keeps_id && (is_reworded || (name.is_renumbered && !self.is_other_of_series())))
            || (is_reworded && !name.adds_words && !name.drops_own_words)
    }

    /// Whether the new control says all that the old one said, and more.
    pub fn is_absorbed(&self) -> bool {
        let says_more =
            self.old.name().zip(self.new.name()).is_some_and(|(old, new)| old.words.len() < new.words.len());
        says_more
            && !self.name.drops_words
            && self.name.similarity() > 0.0
            && self.old.namesakes == 1
            && self.old.takes_taps == self.new.takes_taps
    }
}

/// Whether two controls of one screen are of a kind and say nearly the same in different words.
pub fn rivals(one: &Control, other: &Control) -> bool {
    let says_the_same = |(one, other): (&Phrase, &Phrase)| {
        let likeness = one.compare(other);
        let shares_word = one.words.iter().any(|word| other.words.iter().any(|it| it.stem == word.stem));
        !shares_word && !likeness.is_opposed && likeness.kept.min(likeness.known) >= 2.0 * RESEMBLANCE
    };
    one.class == other.class && one.takes_taps && one.name().zip(other.name()).is_some_and(says_the_same)
}
