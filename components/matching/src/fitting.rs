//! What the training code needs: the signals of every possible pair, and matching under other weights.

use tapmend_types::changes::Confidence;

use crate::alignment::Alignment;
use crate::assignment::{assign, possible_pairs};
use crate::elements::match_elements;
pub use crate::evidence::Signals;
pub use crate::weights::WEIGHTS;
use crate::{Candidate, Match, Profile};

/// By element, the element that takes its control's taps. None for a container.
pub fn owners(profile: &Profile) -> Vec<Option<usize>> {
    profile.control_of.iter().map(|control| control.map(|control| profile.controls[control].parts[0])).collect()
}

/// Each possible pair of controls, as the old and the new element that take the tap, with its signals.
pub fn pair_signals(old: &Profile, new: &Profile) -> Vec<(usize, usize, Signals)> {
    let pairs = possible_pairs(&Alignment::new(old, new)).into_iter();
    pairs.map(|pair| (old.controls[pair.old].parts[0], new.controls[pair.new].parts[0], pair.signals)).collect()
}

pub fn match_with(old: &Profile, new: &Profile, weights: &Signals) -> Vec<Match> {
    if old.screen.elements() == new.screen.elements() {
        let itself = |element| Match {
            best: Some(Candidate { element, probability: 1.0 }),
            confidence: Confidence::Sure,
            others: Vec::new(),
        };
        return (0..old.screen.elements().len()).map(itself).collect();
    }
    match_elements(old, new, &assign(&Alignment::new(old, new), weights))
}
