//! Screens known only from their pixels, where elements come and go with the detector's noise and words may be unread.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::stable_wording;
use crate::{Look, Screen};

const SAME_ELEMENTS: f64 = 0.7;
const SAME_FIXED_ELEMENTS: f64 = 0.8;
const MIN_ROWS: usize = 3;

pub struct Picture(Vec<Part>);

#[derive(Clone, Copy)]
struct Part {
    look: Look,
    /// None where it was not read. All numbers read alike.
    wording: Option<u64>,
    is_heading: bool,
    is_row: bool,
}

/// Whether the element lies in the status bar, which belongs to no app.
pub fn in_status_bar(screen: &Screen, element: usize) -> bool {
    screen[element].bounds.bottom() <= screen.width.min(screen.height) / 15
}

/// The edge or centre line, in hundredths of the width, that the element shares with enough of its kind to be a list.
pub fn column(screen: &Screen, element: usize) -> Option<i32> {
    let this = &screen[element];
    let lines: [fn(&crate::Rect) -> i32; 2] = [|bounds| bounds.x, |bounds| bounds.centre().0];
    let shared = lines.into_iter().find(|line| {
        let is_aligned = |bounds| line(bounds).abs_diff(line(&this.bounds)) <= screen.width.unsigned_abs() / 90;
        let alike = screen.elements().iter().filter(|other| other.class == this.class && is_aligned(&other.bounds));
        alike.take(MIN_ROWS).count() == MIN_ROWS
    });
    shared.map(|line| line(&this.bounds).saturating_mul(100) / screen.width)
}

impl Picture {
    pub fn of(screen: &Screen) -> Self {
        let shown = || (0..screen.looks().len()).filter(|&element| !in_status_bar(screen, element));
        let is_label = |element: usize| screen[element].class == "text" && screen[element].bounds.y < screen.height / 5;
        let labels = shown().filter(|&element| is_label(element));
        let first_line = labels.map(|element| screen[element].bounds.bottom()).min();
        let part = |element: usize| {
            let text = &screen[element].text;
            let is_heading = is_label(element) && first_line.is_some_and(|line| screen[element].bounds.y < line);
            Part {
                look: screen.looks()[element],
                wording: (!text.is_empty()).then(|| FxBuildHasher.hash_one(stable_wording(text))),
                is_heading,
                is_row: !is_heading && column(screen, element).is_some(),
            }
        };
        Self(shown().map(part).collect())
    }

    pub fn same_screen(&self, other: &Self) -> bool {
        if self.overlap(other, |part| part.is_heading) < 1.0 {
            return false;
        }
        // A feed keeps its heading and its fixed controls, and may change every row.
        let is_feed = |picture: &Self| {
            let count = |wanted: fn(&Part) -> bool| picture.0.iter().filter(|part| wanted(part)).count();
            count(|part| part.is_heading) > 0 && count(|part| part.is_row) >= MIN_ROWS
        };
        self.overlap(other, |_| true) >= SAME_ELEMENTS
            || (is_feed(self) && is_feed(other) && self.overlap(other, |part| !part.is_row) >= SAME_FIXED_ELEMENTS)
    }

    /// The share of the wanted parts, in both pictures, that the other picture shows too.
    fn overlap(&self, other: &Self, wanted: fn(&Part) -> bool) -> f64 {
        let (mut shared, mut all) = (0u32, 0u32);
        for (from, to) in [(self, other), (other, self)] {
            for part in from.0.iter().filter(|part| wanted(part)) {
                all += 1;
                shared += u32::from(to.0.iter().any(|it| it.is_heading == part.is_heading && it.resembles(part)));
            }
        }
        if all == 0 { 1.0 } else { f64::from(shared) / f64::from(all) }
    }
}

impl Part {
    fn resembles(&self, other: &Self) -> bool {
        let same_words = self.wording.is_some() && self.wording == other.wording;
        self.look.same_shade(&other.look) && (same_words || self.look.same_shape(&other.look))
    }
}
