use std::fmt::Write;
use std::ops::Range;
use std::sync::OnceLock;

use crate::locator::AttributeTable;
use crate::{Element, Look, Platform, Rect};

/// One look at an app: a tree of elements, flattened in document order.
#[derive(Debug)]
pub struct Screen {
    pub platform: Platform,
    /// The app in front, as an Android package or an iOS bundle id. Empty if unknown.
    pub package: String,
    pub width: i32,
    pub height: i32,
    pub(crate) elements: Vec<Element>,
    /// One past each element's last descendant.
    subtree_ends: Vec<u32>,
    /// Whether each element is a row of a list, which is asked far more often than it is worth working out.
    is_row: Vec<bool>,
    looks: Vec<Look>,

    /// Well-formed XML whose nodes below the wrapper are `elements`, in order. None for elements from pixels.
    pub(crate) source: Option<String>,
    pub(crate) attributes: OnceLock<AttributeTable>,
}

impl Screen {
    /// `elements` must be in document order, as a depth-first walk gives them.
    pub fn new(platform: Platform, package: String, elements: Vec<Element>) -> Self {
        let mut subtree_ends: Vec<u32> = (1..).take(elements.len()).collect();
        for (index, element) in elements.iter().enumerate().rev() {
            if let Some(parent) = element.parent {
                subtree_ends[parent as usize] = subtree_ends[parent as usize].max(subtree_ends[index]);
            }
        }
        let is_list: Vec<bool> = elements.iter().map(Element::is_list).collect();
        let is_row =
            elements.iter().map(|element| element.parent.is_some_and(|parent| is_list[parent as usize])).collect();
        let roots = || elements.iter().filter(|element| element.parent.is_none()).map(|element| element.bounds);
        let width = roots().map(|bounds| bounds.right()).max().unwrap_or(0).max(1);
        let height = roots().map(|bounds| bounds.bottom()).max().unwrap_or(0).max(1);
        Self {
            platform,
            package,
            width,
            height,
            elements,
            subtree_ends,
            is_row,
            looks: Vec::new(),
            source: None,
            attributes: OnceLock::new(),
        }
    }

    /// A flat list of detected elements. `looks` counts only if it has one for each.
    pub fn from_pixels(platform: Platform, size: Option<[i32; 2]>, elements: Vec<Element>, looks: Vec<Look>) -> Self {
        let mut screen = Self::new(platform, String::new(), elements);
        if let Some([width, height]) = size {
            (screen.width, screen.height) = (width.max(1), height.max(1));
        }
        if looks.len() == screen.elements.len() {
            screen.looks = looks;
        }
        screen
    }

    /// What each element looks like. Empty unless they were detected from pixels.
    pub fn looks(&self) -> &[Look] {
        &self.looks
    }

    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// The hierarchy as XML, or none if the elements were detected from pixels.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    pub fn parent(&self, element: usize) -> Option<usize> {
        self.elements[element].parent.map(|parent| parent as usize)
    }

    /// The element, then its ancestors from the nearest.
    pub fn lineage(&self, element: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(element), |&child| self.parent(child))
    }

    /// The element and its descendants.
    pub fn subtree(&self, element: usize) -> Range<usize> {
        element..self.subtree_ends[element] as usize
    }

    /// The children of `parent`, or the top-level elements for none.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> + '_ {
        let range = parent.map_or(0..self.elements.len(), |parent| parent + 1..self.subtree(parent).end);
        let within = move |child: usize| (child < range.end).then_some(child);
        std::iter::successors(within(range.start), move |&child| within(self.subtree(child).end))
    }

    /// The element's position, such as `/hierarchy/*[1]/*[3]`.
    pub fn path(&self, element: usize) -> String {
        let lineage: Vec<usize> = self.lineage(element).collect();
        lineage.iter().rev().fold(String::from("/hierarchy"), |mut path, &step| {
            let before = self.children(self.parent(step)).take_while(|&sibling| sibling != step).count();
            let _ = write!(path, "/*[{}]", before + 1);
            path
        })
    }

    /// The inverse of `path`.
    pub fn at_path(&self, path: &str) -> Option<usize> {
        let steps = path.trim().strip_prefix("/hierarchy/")?;
        steps.split('/').try_fold(None, |parent, step| {
            let position: usize = step.strip_prefix("*[")?.strip_suffix(']')?.parse().ok()?;
            self.children(parent).nth(position.checked_sub(1)?).map(Some)
        })?
    }

    /// The element that a touch at `point` lands on: the last drawn that takes taps, or else the last drawn.
    pub fn at_point(&self, point: (i32, i32)) -> Option<usize> {
        let under = || (0..self.elements.len()).rev().filter(|&element| self[element].bounds.contains(point));
        under().find(|&element| self.takes_taps(self.tap_owner(element))).or_else(|| under().next())
    }

    /// Whether the element is clickable or a row of a list.
    pub fn takes_taps(&self, element: usize) -> bool {
        self.is_row[element] || (self[element].clickable && !self[element].is_list())
    }

    /// The control that a tap on the element reaches. A clickable page or panel does not own what is on it.
    pub fn tap_owner(&self, element: usize) -> usize {
        match self.lineage(element).find(|&ancestor| self.takes_taps(ancestor)) {
            Some(owner) if owner == element || !self.is_panel(owner) => owner,
            _ => element,
        }
    }

    /// The bounds of the dialog, menu or sheet that the screen consists of. None for a page.
    pub fn overlay(&self) -> Option<Rect> {
        let root = self.elements.first().filter(|_| self.source.is_some())?.bounds;
        // Some overlays come in a transparent frame that fills the display.
        let is_frame = |&at: &usize| {
            self.subtree(at).len() > 1 && self.subtree(at + 1).end == self.subtree(at).end && !self.is_row[at + 1]
        };
        let frames = (0..self.elements.len()).take_while(is_frame).count();
        let content = self.elements[frames].bounds;
        if root.x > 0 { Some(root) } else { Some(content).filter(|content| content.y > self.height / 5) }
    }

    pub fn is_overlay(&self) -> bool {
        self.overlay().is_some()
    }

    /// The list row that the element is, or lies in.
    pub fn row_of(&self, element: usize) -> Option<usize> {
        self.lineage(element).find(|&part| self.is_row[part])
    }

    /// The element's own caption, or else the first among its descendants.
    pub fn caption(&self, element: usize) -> &str {
        self.subtree(element).map(|part| self[part].caption()).find(|words| !words.is_empty()).unwrap_or("")
    }

    /// The element in words, such as `Button "Add note" (id add)`.
    pub fn label(&self, element: usize) -> String {
        let mut label = self[element].short_class().to_owned();
        let caption: String = self.caption(element).chars().take(60).collect();
        if !caption.is_empty() {
            let _ = write!(label, " {caption:?}");
        }
        if !self[element].id.is_empty() && self[element].id != caption {
            let _ = write!(label, " (id {})", self[element].short_id().escape_debug());
        }
        label
    }

    fn is_panel(&self, element: usize) -> bool {
        let captions = self.subtree(element).filter(|&part| !self[part].text.is_empty());
        self[element].bounds.area() * 4 > i64::from(self.width) * i64::from(self.height) && captions.take(4).count() > 3
    }
}

impl std::ops::Index<usize> for Screen {
    type Output = Element;

    fn index(&self, element: usize) -> &Element {
        &self.elements[element]
    }
}
