//! Finds a scene's controls, sorts them into kinds, and guesses which of them lead somewhere.

use rustc_hash::FxHashMap;
use tapmend_ui::model::{column, in_status_bar, keys_of, stable_wording};
use tapmend_ui::risk::{Answer, answer, answer_of_text};
use tapmend_ui::{Rect, Screen};

use super::{Scene, Sighted, Tokens, Tree};
use crate::hash;
use crate::pixels::{grown, intersection, touches};

pub struct Control {
    /// The same in every observation that shows it.
    pub key: u64,
    /// Shared by the rows of a list.
    pub kind: u64,
    pub bounds: Rect,
    pub source: Source,
    pub role: Role,
    /// Whether it looks like the way back.
    pub is_exit: bool,
    pub takes_long_press: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Element(usize),
    Mark(usize),
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Role {
    Button,
    /// A row with an arrow, or a tile of a grid.
    Entry,
    Row,
    /// Words or an icon on their own.
    Link,
    Input,
    Toggle,
    /// Something that does not look tappable.
    Label,
    /// The icon or arrow that goes with a caption, and so leads where the caption does.
    Ornament,
}

impl Role {
    /// The chance that it leads to a new screen, before anything is known of the app.
    pub fn promise(self) -> f32 {
        match self {
            Self::Entry => 0.4,
            Self::Row | Self::Button => 0.25,
            Self::Link => 0.16,
            Self::Label => 0.06,
            Self::Input => 0.05,
            Self::Toggle | Self::Ornament => 0.03,
        }
    }
}

impl Scene {
    /// Returns a token for each thing shown, by which a screen's novelty is judged.
    pub fn find_controls(&mut self, tokens: &mut Tokens) -> Vec<u64> {
        let (mut controls, mut shown) = (Vec::new(), Vec::new());
        if let Some(tree) = &self.tree {
            controls.extend(self.listed_controls(tree));
            let worded = tree.screen.elements().iter().filter(|it| !it.is_input() && !it.caption().is_empty());
            shown.extend(worded.map(|element| hash(stable_wording(element.caption()))));
        }
        let (opaque, picture) = (self.opaque_areas(), self.picture());
        let mut twins: FxHashMap<u64, u32> = FxHashMap::default();
        let mut has_scrim = false;
        for (index, mark) in self.marks.iter().enumerate() {
            if in_status_bar(&picture, index) || !opaque.iter().any(|area| area.contains(mark.bounds.centre())) {
                continue;
            }
            let token = tokens.of(mark);
            shown.push(token);
            // Every tap on a dimmed page does the same thing.
            if mark.is_covered && std::mem::replace(&mut has_scrim, true) {
                continue;
            }
            let twin = twins.entry(token).and_modify(|count| *count += 1).or_default();
            let role = self.role(index, column(&picture, index).is_some());
            let declines = answer_of_text(mark.text()) == Some(Answer::Decline);
            controls.push(Control {
                key: if mark.is_covered { hash("scrim") } else { hash((token, *twin)) },
                kind: hash((&mark.kind, role, list_of(&picture, index).filter(|_| role != Role::Entry))),
                bounds: mark.bounds,
                source: Source::Mark(index),
                role,
                is_exit: mark.is_covered || declines || self.is_in_corner(mark.bounds),
                takes_long_press: false,
            });
        }
        self.controls = controls;
        shown
    }

    fn listed_controls(&self, tree: &Tree) -> Vec<Control> {
        let (screen, keys) = (&tree.screen, keys_of(&tree.screen));
        let control = |index: usize| {
            let (element, bounds) = (&screen[index], intersection(tree.bounds(index), self.frame));
            let role = match element.short_class() {
                _ if element.is_input() => Role::Input,
                _ if !screen.takes_taps(index) => Role::Label,
                _ if element.checkable => Role::Toggle,
                class if class.ends_with("Button") && !element.selected => Role::Button,
                _ => Role::Row,
            };
            let key = hash(keys[index]);
            // A menu's items are commands, however alike they look.
            let kind =
                if screen.is_overlay() { key } else { hash((&element.class, &element.id, bounds.x, bounds.width)) };
            let is_exit = answer(screen, index) == Some(Answer::Decline) || self.is_in_corner(bounds);
            let takes_long_press = element.long_clickable && role != Role::Input;
            Control { key, kind, bounds, source: Source::Element(index), role, is_exit, takes_long_press }
        };
        // iOS does not say which of its labels take taps.
        let is_label = |&index: &usize| {
            let is_free = screen.tap_owner(index) == index && !screen.takes_taps(index);
            screen[index].class == "XCUIElementTypeStaticText" && screen[index].visible && is_free
        };
        tree.controls()
            .chain((0..screen.elements().len()).filter(is_label))
            .map(control)
            .filter(|control| control.bounds.area() > 0)
            .collect()
    }

    fn role(&self, index: usize, is_listed: bool) -> Role {
        let (mark, bounds) = (&self.marks[index], self.marks[index].bounds);
        let others = || self.marks.iter().filter(|it| !it.is_covered && it.bounds != bounds);
        let is_text = |other: &&Sighted| other.kind == "text";
        let is_picture = |other: &&Sighted| matches!(&*other.kind, "icon" | "image" | "other");
        let line = grown(bounds, self.frame.width, 0);
        let is_near =
            |other: &Sighted, down: i32| touches(other.bounds, Rect { y: bounds.y + self.dp(down), ..bounds });
        let in_bar = bounds.bottom() < self.dp(64) || bounds.y > self.frame.height - self.dp(64);
        let has_caption = || others().filter(is_text).any(|it| touches(it.bounds, line) || is_near(it, 20));
        // A row has one label, while the tiles of a grid stand side by side, each under its picture.
        let is_tile = || others().filter(is_picture).any(|it| is_near(it, -20));
        let follows_label = || others().filter(is_text).any(|it| touches(it.bounds, line) && it.bounds.x < bounds.x);
        let has_arrow =
            || others().filter(is_picture).any(|it| touches(it.bounds, line) && it.bounds.x * 4 > self.frame.width * 3);
        match mark.kind.as_str() {
            _ if mark.is_covered => Role::Ornament,
            "input" => Role::Input,
            "checkbox" | "switch" => Role::Toggle,
            "button" if mark.may_hold_words(self.frame) || in_bar || !has_caption() => Role::Button,
            _ if in_bar && mark.tappable => Role::Link,
            "text" if in_bar => Role::Label,
            "text" if is_tile() => Role::Entry,
            "text" if follows_label() => Role::Label,
            "text" if has_arrow() => Role::Entry,
            "text" if is_listed && mark.tappable => Role::Row,
            "icon" | "image" | "other" | "button" if has_caption() => Role::Ornament,
            _ if mark.tappable => Role::Link,
            _ => Role::Label,
        }
    }

    /// Where apps put their back arrow.
    fn is_in_corner(&self, bounds: Rect) -> bool {
        bounds.x < self.dp(32) && bounds.right() < self.dp(84) && bounds.bottom() < self.dp(84)
    }
}

/// Coarse, so that a column keeps its number when its boxes shift a little.
fn list_of(picture: &Screen, index: usize) -> Option<i32> {
    column(picture, index).map(|line| line / 8)
}
