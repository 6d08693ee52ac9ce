//! One observation, as the things on it that can be touched.

mod controls;
mod overlooked;
mod tokens;

use tapmend_ui::risk::answer_of_text;
use tapmend_ui::{Element, Look, Platform, Rect, Screen};

use crate::pixels::{dp, grown, intersection};
use crate::{Hierarchy, Observation, Reading, Risk};
pub use controls::{Control, Role, Source};
pub use tokens::Tokens;

/// A frame with more is noise, such as a photograph of gravel.
const MAX_MARKS: usize = 300;

pub struct Scene {
    pub frame: Rect,
    pub tree: Option<Tree>,
    pub marks: Vec<Sighted>,
    pub activity: Option<String>,
    /// Filled by `find_controls`, once what has to be read is read.
    pub controls: Vec<Control>,
}

/// A hierarchy, placed on the frame.
pub struct Tree {
    pub screen: std::rc::Rc<Screen>,
    scale: f64,
}

/// A detected element.
pub struct Sighted {
    pub bounds: Rect,
    pub kind: String,
    pub tappable: bool,
    pub icon: Option<Risk>,
    pub look: Look,
    /// Of its exact pixels.
    pub digest: u64,
    pub reading: Option<Reading>,
    /// Whether it belongs to a page that lies dimmed under a dialog.
    pub is_covered: bool,
}

impl Scene {
    /// `before` is the scene that the last action was taken on.
    pub fn new(observation: &Observation, before: Option<&Scene>) -> Self {
        let frame = observation.frame.bounds();
        let sighted = |mark: &crate::Mark| {
            let bounds = intersection(mark.bounds, frame);
            // A button's rim would count as ink on one frame and not on the next.
            let margin = if matches!(&*mark.kind, "button" | "input") { -bounds.height / 6 } else { dp(frame, 1) };
            let look = observation.frame.patch(grown(bounds, margin, margin)).look(observation.frame.width);
            let is_covered = before.is_some_and(|before| before.marks.iter().any(|it| it.is_dimmed_to(bounds, look)));
            let (kind, digest) = (mark.kind.clone(), observation.frame.patch(bounds).digest());
            Sighted { bounds, kind, tappable: mark.tappable, icon: mark.icon, look, digest, reading: None, is_covered }
        };
        let found = &observation.marks[..observation.marks.len().min(MAX_MARKS)];
        let marks = overlooked::with_overlooked(&observation.frame, found);
        let marks = marks.iter().map(sighted).filter(|it| it.bounds.area() > 0).collect();
        let tree = observation.hierarchy.as_ref().and_then(Tree::read);
        Self { frame, tree, marks, activity: observation.activity.clone(), controls: Vec::new() }
    }

    /// An observation of an earlier run.
    pub fn recorded(observation: &tapmend_ui::model::Observation) -> Self {
        let screen = &observation.screen;
        let sighted = |(element, look): (&Element, &Look)| Sighted {
            bounds: element.bounds,
            kind: element.class.clone(),
            tappable: element.clickable,
            icon: None,
            look: *look,
            digest: 0,
            reading: (!element.text.is_empty()).then(|| Reading::Text(element.text.clone())),
            is_covered: false,
        };
        Self {
            frame: Rect { x: 0, y: 0, width: screen.width, height: screen.height },
            tree: screen.source().map(|_| Tree { screen: screen.clone(), scale: 1.0 }),
            marks: screen.elements().iter().zip(screen.looks()).map(sighted).collect(),
            activity: observation.activity.clone(),
            controls: Vec::new(),
        }
    }

    /// The hierarchy, if it tells what most of the screen shows.
    pub fn describing_tree(&self) -> Option<&Tree> {
        self.tree.as_ref().filter(|_| self.opaque_areas().iter().map(Rect::area).sum::<i64>() * 2 < self.frame.area())
    }

    /// Where there are things to see that the hierarchy says nothing about: a web view, a game, a Flutter surface.
    pub fn opaque_areas(&self) -> Vec<Rect> {
        let Some(tree) = &self.tree else { return vec![self.frame] };
        let screen = &tree.screen;
        let is_mute = |element: usize| {
            screen.subtree(element).all(|part| !screen[part].is_input() && screen[part].text.trim().is_empty())
                && screen.subtree(element).skip(1).all(|part| !screen.takes_taps(part))
        };
        let is_large = |&element: &usize| tree.bounds(element).area() * 6 > self.frame.area();
        let outermost = (0..screen.elements().len())
            .filter(is_large)
            .filter(|&element| is_mute(element) && !screen.parent(element).is_some_and(is_mute));
        let shows_more = |area: &Rect| {
            let is_described = |mark: &Sighted| {
                let element = tree.at(mark.bounds.centre());
                element.is_some_and(|it| !screen[it].caption().is_empty() && !is_large(&it))
            };
            self.marks.iter().filter(|mark| area.contains(mark.bounds.centre()) && !is_described(mark)).count() > 1
        };
        outermost.map(|element| tree.bounds(element)).filter(shows_more).collect()
    }

    pub fn is_dialog(&self) -> bool {
        self.tree.as_ref().is_some_and(|tree| tree.screen.is_overlay()) || self.marks.iter().any(|it| it.is_covered)
    }

    /// The detected elements as a screen, in the same order.
    pub fn picture(&self) -> Screen {
        let element = |mark: &Sighted| Element {
            class: mark.kind.clone(),
            text: mark.text().to_owned(),
            bounds: mark.bounds,
            clickable: mark.tappable,
            ..Element::default()
        };
        let (elements, looks) = self.marks.iter().map(|mark| (element(mark), mark.look)).unzip();
        Screen::from_pixels(Platform::Android, Some([self.frame.width, self.frame.height]), elements, looks)
    }

    /// The lines of text near the top, likeliest title first. The detector may take a title for a link.
    pub fn headings(&self) -> impl Iterator<Item = usize> {
        let is_heading = |mark: &Sighted| {
            mark.kind == "text"
                && !mark.is_covered
                && (self.dp(26)..self.frame.height / 5).contains(&mark.bounds.bottom())
        };
        let mut headings: Vec<usize> = (0..self.marks.len()).filter(|&mark| is_heading(&self.marks[mark])).collect();
        headings.sort_by_key(|&mark| self.marks[mark].bounds.y - 3 * self.marks[mark].bounds.height.min(self.dp(30)));
        headings.into_iter()
    }

    /// None where the hierarchy is the better guide.
    pub fn title(&self) -> Option<String> {
        let mut lines = self.headings().filter_map(|mark| self.marks[mark].text().lines().next());
        let title = lines.find(|line| line.contains(char::is_alphabetic) && answer_of_text(line).is_none());
        title.filter(|_| self.describing_tree().is_none()).map(|title| title.chars().take(32).collect())
    }

    /// Every caption that is known, with its place.
    pub fn captions(&self) -> impl Iterator<Item = (Rect, &str)> {
        let listed = self.tree.iter().flat_map(|tree| {
            let shown = tree.screen.elements().iter().enumerate().filter(|(_, it)| it.visible && !it.is_input());
            shown.map(|(index, element)| (tree.bounds(index), element.caption()))
        });
        listed.chain(self.marks.iter().map(|mark| (mark.bounds, mark.text()))).filter(|(_, words)| !words.is_empty())
    }

    pub fn control(&self, key: u64) -> Option<&Control> {
        self.controls.iter().find(|control| control.key == key)
    }

    pub fn caption(&self, control: &Control) -> &str {
        match (control.source, &self.tree) {
            (Source::Mark(mark), _) => self.marks[mark].text(),
            (Source::Element(element), tree) => tree.as_ref().map_or("", |tree| tree.screen.caption(element)),
        }
    }

    /// The control in words, such as `"Add note"` or `the icon at 660, 56`. An input's text is the user's own.
    pub fn label(&self, control: &Control) -> String {
        let caption: String = self.caption(control).replace('\n', " ").chars().take(40).collect();
        let (noun, id) = match (control.source, &self.tree) {
            _ if control.role != Role::Input && caption.contains(char::is_alphanumeric) => {
                return format!("{caption:?}");
            }
            (Source::Element(it), Some(tree)) => (tree.screen[it].short_class(), tree.screen[it].short_id()),
            (Source::Mark(mark), _) => (self.marks[mark].kind.as_str(), ""),
            (Source::Element(_), None) => ("control", ""),
        };
        let (x, y) = control.bounds.centre();
        if id.is_empty() { format!("the {noun} at {x}, {y}") } else { format!("the {noun} {id}") }
    }

    pub fn dp(&self, length: i32) -> i32 {
        dp(self.frame, length)
    }
}

impl Tree {
    /// A dump that cannot be read leaves the pixels to go by.
    pub fn read(hierarchy: &Hierarchy) -> Option<Self> {
        let screen = Screen::from_dump(&hierarchy.dump).ok()?.into();
        Some(Self { screen, scale: hierarchy.pixels_per_unit })
    }

    /// In the frame's pixels.
    pub fn bounds(&self, element: usize) -> Rect {
        let Rect { x, y, width, height } = self.screen[element].bounds;
        let [x, y, width, height] = [x, y, width, height].map(|length| (f64::from(length) * self.scale) as i32);
        Rect { x, y, width, height }
    }

    /// The control that a touch at this pixel reaches.
    pub fn at(&self, (x, y): (i32, i32)) -> Option<usize> {
        let point = [x, y].map(|length| (f64::from(length) / self.scale) as i32);
        self.screen.at_point(point.into()).map(|element| self.screen.tap_owner(element))
    }

    pub fn controls(&self) -> impl Iterator<Item = usize> {
        (0..self.screen.elements().len()).filter(|&index| {
            let element = &self.screen[index];
            (self.screen.takes_taps(index) || element.is_input()) && element.visible && element.enabled
        })
    }
}

impl Sighted {
    pub fn text(&self) -> &str {
        if let Some(Reading::Text(text)) = &self.reading { text } else { "" }
    }

    /// Whether it has the shape of a word or room for one. A short word can be mistaken for a wide icon.
    pub fn may_hold_words(&self, frame: Rect) -> bool {
        let Rect { width, height, .. } = self.bounds;
        self.kind == "text" || (self.kind != "switch" && (width * 2 > height * 3 || width > dp(frame, 60)))
    }

    fn is_dimmed_to(&self, bounds: Rect, look: Look) -> bool {
        // A dark theme goes further than any scrim.
        let is_darker = look.shade < self.look.shade && look.shade > self.look.shade / 5;
        let is_dim = if look.same_shade(&self.look) { self.is_covered } else { is_darker };
        is_dim && self.bounds.contains(bounds.centre()) && look.same_shape(&self.look)
    }
}
