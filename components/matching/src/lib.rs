//! Decides which element of a new screen an old element became, or that it is gone.
//!
//! A screen is read as controls (`profile`, `control`). Controls that kept their name or id anchor the two screens to each other
//! (`alignment`). Each plausible pair gets its signals (`evidence`), which weights turn into odds, and the odds of the
//! whole screen into one-to-one probabilities (`assignment`). `verdict` holds the rules that no odds overrule, and
//! `elements` carries the result from controls to their parts and containers.

mod alignment;
mod assignment;
mod control;
mod elements;
mod evidence;
mod explanation;
pub mod fitting;
mod lexicon;
mod phrase;
mod profile;
mod verdict;
mod weights;

use tapmend_types::changes::Confidence;
use tapmend_ui::Element;

use crate::evidence::Comparison;
pub use crate::explanation::explain;
use crate::phrase::Phrase;
pub use crate::profile::Profile;
use crate::weights::WEIGHTS;

const MAX_OTHERS: usize = 5;

/// A new element, and the calibrated probability that the old one became it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub element: usize,
    pub probability: f32,
}

#[derive(Clone, Debug)]
pub struct Match {
    /// None where the element is gone from this screen.
    pub best: Option<Candidate>,
    pub confidence: Confidence,
    /// Other controls that it may have become, likeliest first, however unlikely. At most five, and none for a
    /// control that is on both screens unchanged.
    pub others: Vec<Candidate>,
}

/// Matches every old element at once, taking the two as versions of one screen. Indexed by old element.
///
/// Two old controls share a new one only where they were merged into it, and that is never sure.
pub fn match_screens(old: &Profile, new: &Profile) -> Vec<Match> {
    fitting::match_with(old, new, &WEIGHTS)
}

/// The controls of an unrelated screen that an old element may have moved to, likeliest first, judged by what
/// they say and are and not by where they stand. Empty where nothing resembles it.
pub fn find_moved(old: &Profile, element: usize, new: &Profile) -> Vec<Candidate> {
    const LEAST_PROBABILITY: f32 = 0.1;

    let Some(control) = old.control_near(element) else { return Vec::new() };
    let odds: Vec<(usize, f32)> = (0..new.controls.len())
        .filter_map(|candidate| {
            let comparison = Comparison::new(old, control, new, candidate);
            comparison.is_recognisable().then(|| (candidate, comparison.evidence_anywhere().odds(&WEIGHTS)))
        })
        .collect();
    let total = 1.0 + odds.iter().map(|(_, odds)| odds).sum::<f32>();
    let mut moved: Vec<Candidate> = odds
        .into_iter()
        .filter(|(_, odds)| odds / total >= LEAST_PROBABILITY)
        .map(|(candidate, odds)| Candidate {
            element: elements::counterpart(old, element, new, candidate),
            probability: odds / total,
        })
        .collect();
    moved.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    moved
}

/// How far two phrases say the same, from 0 (unrelated or opposite) to 1.
pub fn phrase_similarity(a: &str, b: &str) -> f32 {
    Phrase::of_text(a).similarity(&Phrase::of_text(b))
}

/// How far the words of an id say the same as an element's own id or caption, from 0 to 1.
pub fn id_similarity(id: &str, element: &Element) -> f32 {
    let words = Phrase::of_id(id);
    let others = [Phrase::of_id(element.short_id()), Phrase::of_text(element.caption())];
    others.iter().map(|other| words.compare(other).similarity()).fold(0.0, f32::max)
}
