//! How two screens lie against each other, going by the controls that kept a name or an id of their own.

use rustc_hash::FxHashMap;

use crate::control::Control;
use crate::lexicon::hash;
use crate::profile::Profile;

/// Up to this many pairs of changed controls, all are compared.
const MAX_PAIRS: usize = 10_000;
/// Beyond that, a control is compared with this many on either side of where it should be, and with those that share
/// a word that at most this many have.
const REACH: usize = 8;

type Key = fn(&Control) -> Option<u64>;

pub struct Alignment<'a> {
    pub old: &'a Profile,
    pub new: &'a Profile,
    /// By old control: the new one that alone has its name or id.
    pub anchors: Vec<Option<usize>>,
    /// By old control: the new one that is the same in everything but place and state.
    unchanged: Vec<Option<usize>>,
    /// By new control: whether it is one of those.
    is_settled: Vec<bool>,
    /// By control: the nearest anchored controls before and after it on its own screen.
    pub old_neighbours: Vec<[Option<usize>; 2]>,
    pub new_neighbours: Vec<[Option<usize>; 2]>,
    anchor_count: usize,
    /// The mean number of controls that could have been anchors.
    anchor_room: f32,
    /// New units of length per old one.
    pub scale: f32,
}

impl<'a> Alignment<'a> {
    pub fn new(old: &'a Profile, new: &'a Profile) -> Self {
        let signature = |control: &Control| is_known(control).then_some(control.signature);
        let name = |control: &Control| control.name().map(|name| name.key);
        let second_line = |control: &Control| control.details.first().map(|detail| detail.key);
        let mut unchanged = pair_by(old, signature, new, signature);
        let mut anchors = vec![None; old.controls.len()];
        let mut is_anchor = vec![false; new.controls.len()];
        let (by_name, by_id) = (pair_by(old, name, new, name), pair_by(old, telling_id, new, telling_id));
        for pairs in [&unchanged, &by_name, &by_id, &pair_by(old, name, new, second_line)] {
            extend(&mut anchors, &mut is_anchor, pairs);
        }
        let mut is_settled = vec![false; new.controls.len()];
        unchanged.iter().flatten().for_each(|&partner| is_settled[partner] = true);
        // Twins are unchanged where they kept their heading, or their number and their exact place.
        let headed = |it: &Control| it.name().and(it.heading_key).map(|heading| hash((it.signature, heading)));
        let placed = |it: &Control| Some(hash((it.signature, it.heading_key, it.place, it.twins)));
        for key in [headed, placed] {
            extend(&mut unchanged, &mut is_settled, &pair_by(old, key, new, key));
        }
        let room = |profile: &Profile| profile.controls.iter().filter(|c| is_known(c) && c.twins == 1).count() as f32;
        // A dialog's dump, or a detector's boxes, end short of the screen's edge, so a small difference is no scaling.
        let ratio = new.screen.width as f32 / old.screen.width as f32;
        Self {
            old,
            new,
            old_neighbours: neighbours(&anchors.iter().map(Option::is_some).collect::<Vec<_>>()),
            new_neighbours: neighbours(&is_anchor),
            anchor_count: anchors.iter().flatten().count(),
            anchor_room: (room(old) * room(new)).sqrt(),
            scale: if (0.8..1.25).contains(&ratio) { 1.0 } else { ratio },
            anchors,
            unchanged,
            is_settled,
        }
    }

    /// How much of the rest of the two screens is anchored, from 0 to 1. One half where there is no rest.
    pub fn agreement_without(&self, control: usize) -> f32 {
        let others = self.anchor_count - usize::from(self.anchors[control].is_some());
        ((others as f32 + 0.25) / ((self.anchor_room - 1.0).max(0.0) + 0.5)).min(1.0)
    }

    /// The pairs of an old and a new control that are worth weighing, ordered by old control.
    pub fn pairs(&self) -> Vec<(usize, usize)> {
        let open: Vec<usize> = (0..self.is_settled.len()).filter(|&control| !self.is_settled[control]).collect();
        let changed = self.unchanged.iter().filter(|partner| partner.is_none()).count();
        let index = (changed * open.len() > MAX_PAIRS).then(|| self.index_of(&open));
        let mut pairs = Vec::new();
        for (control, unchanged) in self.unchanged.iter().enumerate() {
            match (unchanged, &index) {
                (Some(partner), _) => pairs.push((control, *partner)),
                (None, None) => pairs.extend(open.iter().map(|&other| (control, other))),
                (None, Some(index)) => {
                    pairs.extend(self.shortlist(control, &open, index).into_iter().map(|other| (control, other)));
                }
            }
        }
        pairs
    }

    fn index_of(&self, open: &[usize]) -> FxHashMap<u64, Vec<usize>> {
        let mut index: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for &control in open {
            search_keys(&self.new.controls[control]).for_each(|key| index.entry(key).or_default().push(control));
        }
        index.retain(|_, controls| controls.len() <= REACH);
        index
    }

    fn shortlist(&self, control: usize, open: &[usize], index: &FxHashMap<u64, Vec<usize>>) -> Vec<usize> {
        let before = self.old_neighbours[control][0].and_then(|before| Some(self.anchors[before]? + control - before));
        let at = open.partition_point(|&other| other < before.unwrap_or(control));
        let mut shortlist = open[at.saturating_sub(REACH)..open.len().min(at + REACH + 1)].to_vec();
        shortlist.extend(search_keys(&self.old.controls[control]).filter_map(|key| index.get(&key)).flatten());
        shortlist.sort_unstable();
        shortlist.dedup();
        shortlist
    }
}

fn is_known(control: &Control) -> bool {
    control.name().is_some() || telling_id(control).is_some()
}

fn telling_id(control: &Control) -> Option<u64> {
    control.ids.iter().find(|id| id.is_unique && !id.words.is_empty()).map(|id| id.key)
}

fn search_keys(control: &Control) -> impl Iterator<Item = u64> {
    let words = control.name().into_iter().flat_map(|name| &name.words).map(|word| u64::from(word.stem));
    control.names.iter().map(|name| name.key).chain(control.ids.iter().map(|id| id.key)).chain(words)
}

/// For each old control, the new one with its key, where that key occurs once on each screen.
fn pair_by(old: &Profile, old_key: Key, new: &Profile, new_key: Key) -> Vec<Option<usize>> {
    let sole_bearers = |profile: &Profile, key: Key| {
        let mut bearers: FxHashMap<u64, Option<usize>> = FxHashMap::default();
        for (index, key) in profile.controls.iter().enumerate().filter_map(|(index, c)| Some((index, key(c)?))) {
            bearers.entry(key).and_modify(|bearer| *bearer = None).or_insert(Some(index));
        }
        bearers
    };
    let (in_old, in_new) = (sole_bearers(old, old_key), sole_bearers(new, new_key));
    old.controls.iter().map(|control| old_key(control).and_then(|key| in_old[&key].and(*in_new.get(&key)?))).collect()
}

/// Adds those of `more` whose old and new control are both still free.
fn extend(partners: &mut [Option<usize>], is_taken: &mut [bool], more: &[Option<usize>]) {
    for (partner, &offer) in partners.iter_mut().zip(more) {
        if let Some(offer) = offer.filter(|&offer| partner.is_none() && !is_taken[offer]) {
            *partner = Some(offer);
            is_taken[offer] = true;
        }
    }
}

fn neighbours(is_anchor: &[bool]) -> Vec<[Option<usize>; 2]> {
    let anchors: Vec<usize> = (0..is_anchor.len()).filter(|&control| is_anchor[control]).collect();
    let around = |control: usize| {
        let earlier = anchors.partition_point(|&anchor| anchor < control);
        [anchors[..earlier].last().copied(), anchors.get(earlier + usize::from(is_anchor[control])).copied()]
    };
    (0..is_anchor.len()).map(around).collect()
}
