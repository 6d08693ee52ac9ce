//! The built-in checkers.

use tapmend_ui::Rect;

use crate::pixels::{Thumbnail, dp, grown, intersection, touches};
use crate::scene::Tree;
use crate::{Defect, Frame, Observation, Target};

/// WCAG 2.2's least size of a target.
const MIN_TARGET_DP: i32 = 24;
/// A smaller picture may be a plain dot or a divider.
const MIN_PICTURE_DP: i32 = 48;
/// The share of an area that a speck of noise may cover.
const SPECK: f32 = 0.0005;

#[derive(Default)]
pub struct Inspection {
    last: Thumbnail,
    was_blank: bool,
}

impl Inspection {
    pub fn check(&mut self, observation: &Observation, tapped: Option<&Target>) -> Vec<Defect> {
        let (frame, thumbnail) = (&observation.frame, Thumbnail::of(&observation.frame));
        let mut defects = Vec::new();
        if let Some(button) = tapped.filter(|target| target.is_button && !thumbnail.differs_from(&self.last)) {
            defects.push(defect("no-response", format!("a tap on {} changed nothing", button.label), button.bounds));
        }
        // One blank frame may be a page that is still loading.
        let is_blank = frame.patch(grown(frame.bounds(), 0, -dp(frame.bounds(), 48))).ink_share() < SPECK;
        if is_blank && self.was_blank {
            let summary = "the screen stays blank".to_owned();
            defects.push(Defect { kind: "blank-screen".to_owned(), summary, bounds: None });
        }
        (self.last, self.was_blank) = (thumbnail, is_blank);

        match observation.hierarchy.as_ref().and_then(Tree::read) {
            _ if is_blank => {}
            Some(tree) => {
                defects.extend(listed_empty_pictures(frame, &tree));
                defects.extend(small_controls(frame, &tree));
                defects.extend(overlapping_controls(&tree));
            }
            None => {
                let pictures = observation.marks.iter().filter(|mark| mark.kind == "image");
                let empty = pictures.filter(|mark| is_empty_picture(frame, mark.bounds));
                defects.extend(empty.map(|mark| defect("broken-image", "an image shows nothing".into(), mark.bounds)));
            }
        }
        defects
    }
}

fn defect(kind: &str, summary: String, bounds: Rect) -> Defect {
    Defect { kind: kind.to_owned(), summary, bounds: Some(bounds) }
}

fn listed_empty_pictures(frame: &Frame, tree: &Tree) -> Vec<Defect> {
    let screen = &tree.screen;
    let all = || (0..screen.elements().len()).filter(|&element| screen[element].visible);
    let is_backdrop = |picture| all().any(|it| !screen[it].text.is_empty() && touches(tree.bounds(it), picture));
    let pictures = all().filter(|&element| matches!(screen[element].short_class(), "Image" | "ImageView"));
    let empty = pictures.filter(|&it| is_empty_picture(frame, tree.bounds(it)) && !is_backdrop(tree.bounds(it)));
    empty.map(|it| defect("broken-image", format!("{} shows nothing", screen.label(it)), tree.bounds(it))).collect()
}

/// The top is left out, where a browser draws its broken-image sign and the image's description.
fn is_empty_picture(frame: &Frame, bounds: Rect) -> bool {
    let length = |length| dp(frame.bounds(), length);
    let inside = grown(intersection(bounds, frame.bounds()), -length(3), -length(3));
    let body = Rect { y: inside.y + length(20), height: inside.height - length(20), ..inside };
    let is_cut_off = bounds.y <= 0 || bounds.bottom() >= frame.bounds().bottom();
    bounds.width.min(bounds.height) >= length(MIN_PICTURE_DP) && !is_cut_off && frame.patch(body).ink_share() < SPECK
}

fn small_controls(frame: &Frame, tree: &Tree) -> Vec<Defect> {
    let screen = &tree.screen;
    // A check box is touched through its label or its row.
    let is_small = |&control: &usize| {
        let bounds = tree.bounds(control);
        let is_tiny = bounds.area() > 0 && bounds.width.max(bounds.height) < dp(frame.bounds(), MIN_TARGET_DP);
        is_tiny && !screen[control].checkable
    };
    let summary = |control| format!("{} is under {MIN_TARGET_DP} dp each way", screen.label(control));
    tree.controls().filter(is_small).map(|it| defect("small-control", summary(it), tree.bounds(it))).collect()
}

/// Only siblings of one class count, since bars and floating buttons lie over a page by design.
fn overlapping_controls(tree: &Tree) -> Vec<Defect> {
    let screen = &tree.screen;
    let controls: Vec<usize> = tree.controls().filter(|&it| !screen.caption(it).is_empty()).take(300).collect();
    let pairs = controls.iter().enumerate().flat_map(|(index, &a)| controls[index + 1..].iter().map(move |&b| (a, b)));
    let clash = |(a, b): (usize, usize)| {
        let (first, second) = (tree.bounds(a), tree.bounds(b));
        let (shared, smaller) = (intersection(first, second), first.area().min(second.area()));
        let are_peers = screen.parent(a) == screen.parent(b) && screen[a].class == screen[b].class;
        let summary = || format!("{} and {} overlap", screen.label(a), screen.label(b));
        let is_partial = shared.area() * 4 > smaller && shared.area() < smaller;
        (are_peers && is_partial).then(|| defect("overlapping-controls", summary(), shared))
    };
    pairs.filter_map(clash).collect()
}
