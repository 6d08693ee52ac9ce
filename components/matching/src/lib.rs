//! Decides which element of a new screen an old element became, or that it is gone.

use tapmend_types::changes::Confidence;
use tapmend_ui::Screen;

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
    /// Other controls that it may have become, likeliest first, however unlikely. At most five.
    pub others: Vec<Candidate>,
}

/// A screen with what matching needs of it worked out once.
pub struct Profile {}

impl Profile {
    pub fn new(_screen: std::rc::Rc<Screen>) -> Self {
        todo!()
    }
}

/// Matches every old element at once, taking the two as versions of one screen. Indexed by old element.
pub fn match_screens(_old: &Profile, _new: &Profile) -> Vec<Match> {
    todo!()
}

/// The controls of an unrelated screen that an old element may have moved to, likeliest first, judged by what
/// they say and are and not by where they stand. Empty where nothing resembles it.
pub fn find_moved(_old: &Profile, _element: usize, _new: &Profile) -> Vec<Candidate> {
    todo!()
}

/// What speaks for and against a pair, in a user's words: `same id; text "Add note" became "Add"`.
pub fn explain(_old: &Profile, _old_element: usize, _new: &Profile, _new_element: usize) -> String {
    todo!()
}

/// How far two phrases say the same, from 0 (unrelated or opposite) to 1.
pub fn phrase_similarity(_a: &str, _b: &str) -> f32 {
    todo!()
}
