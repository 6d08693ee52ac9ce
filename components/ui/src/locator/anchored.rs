//! XPaths for an element that its own attributes do not single out.

use super::attributes::Field;
use super::candidates::xpath_step;
use super::sturdiness::{has_shared_id, steady, writable};
use super::{Locator, Strategy};
use crate::Screen;

/// How far above the element an anchor's common ancestor may be.
const MAX_CLIMB: usize = 4;
/// How many elements below one ancestor are tried as anchors.
const MAX_ANCHORS: usize = 24;

/// By a label inside it, then by an ancestor, then by a label beside it.
pub fn by_neighbours(screen: &Screen, element: usize) -> impl Iterator<Item = Locator> + '_ {
    let inside = screen.subtree(element).skip(1).take(MAX_ANCHORS).flat_map(move |part| {
        let forms = |anchor: String| {
            let kind = kind(screen, element);
            let climb = climb(screen, part, element).map(|up| format!("//{anchor}{up}"));
            [Some(format!("//{kind}[.//{anchor}]")), climb].into_iter().flatten()
        };
        anchor(screen, part).into_iter().flat_map(forms).collect::<Vec<_>>()
    });
    let above = screen.lineage(element).skip(1).enumerate().flat_map(move |(height, ancestor)| {
        let axes = if height == 0 { ["//", "/"].as_slice() } else { &["//"] };
        let paths =
            anchor(screen, ancestor).into_iter().flat_map(|top| axes.iter().map(move |axis| format!("//{top}{axis}")));
        paths
            .flat_map(|path| steps(screen, element).into_iter().map(move |step| format!("{path}{step}")))
            .collect::<Vec<_>>()
    });
    let beside =
        screen.lineage(element).take(MAX_CLIMB).flat_map(move |branch| by_label_beside(screen, element, branch));
    // In a list, an ancestor's id says nothing of which row is meant, even while there is only one.
    let is_in_list = screen.lineage(element).skip(1).any(|ancestor| screen[ancestor].is_list());
    let (first, second): (Box<dyn Iterator<Item = String>>, Box<dyn Iterator<Item = String>>) =
        if is_in_list { (Box::new(beside), Box::new(above)) } else { (Box::new(above), Box::new(beside)) };
    let has_place = writable(screen, element, Field::Class).is_some();
    inside.chain(first).chain(second).take_while(move |_| has_place).map(|path| Locator::new(Strategy::XPath, path))
}

/// By its position among like elements: below the nearest anchor, then on the whole screen.
pub fn by_position(screen: &Screen, element: usize) -> Vec<Locator> {
    if screen.source().is_none() && writable(screen, element, Field::Class).is_none() {
        return Vec::new();
    }
    let scope = screen.lineage(element).skip(1).find_map(|ancestor| anchor(screen, ancestor));
    let scopes = scope.map(|anchor| format!("//{anchor}")).into_iter().chain([String::new()]);
    let step = steps(screen, element).pop().unwrap_or_default();
    let numbered = |scope| {
        let like = Locator::new(Strategy::XPath, format!("{scope}//{step}"));
        let found = like.find(screen).ok()?;
        // XPath also counts Android's wrapper as `*`, which `find` leaves out.
        let wrapper = usize::from(like.value == "//*" && screen.platform == crate::Platform::Android);
        let position = found.iter().position(|&other| other == element)? + 1 + wrapper;
        Some(Locator::new(Strategy::XPath, format!("({})[{position}]", like.value)))
    };
    scopes.filter_map(numbered).collect()
}

/// A step for elements of this one's class and id.
pub fn kind(screen: &Screen, element: usize) -> String {
    step(screen, element, &[Field::Class, Field::Id])
}

/// Labels among the siblings of `branch`, an ancestor of the element or the element itself.
fn by_label_beside(screen: &Screen, element: usize, branch: usize) -> Vec<String> {
    // Another row of a list says nothing lasting about this one.
    let Some(parent) = screen.parent(branch).filter(|&parent| !screen[parent].is_list()) else { return Vec::new() };
    if screen.lineage(element).skip(1).take_while(|&ancestor| ancestor != parent).any(|at| screen[at].is_list()) {
        return Vec::new();
    }
    let before = (parent + 1..branch).rev().take(MAX_ANCHORS / 2);
    let after = (screen.subtree(branch).end..screen.subtree(parent).end).take(MAX_ANCHORS / 2);
    let mut paths = Vec::new();
    for label in before.chain(after).filter(|&label| !screen[label].caption().is_empty()) {
        let (Some(anchor), Some(up)) = (anchor(screen, label), climb(screen, label, parent)) else { continue };
        paths.extend(steps(screen, element).iter().map(|step| format!("//{anchor}{up}//{step}")));
        if branch == element && screen.parent(label) == Some(parent) {
            let axis = if label < element { "following-sibling" } else { "preceding-sibling" };
            paths.push(format!("//{anchor}/{axis}::{}[1]", kind(screen, element)));
        }
    }
    paths
}

/// A step that finds this element alone on the whole screen, by a lasting attribute.
fn anchor(screen: &Screen, element: usize) -> Option<String> {
    [Field::Id, Field::Text, Field::Description].into_iter().find_map(|field| {
        let value = steady(screen, element, field).filter(|_| field != Field::Id || !has_shared_id(screen, element))?;
        let mut same = (0..screen.elements().len()).filter(|&other| field.of(screen, other) == value);
        same.nth(1).is_none().then(|| xpath_step(screen.platform, &[(field, value)]))
    })
}

/// Steps that describe the element, from the loosest.
fn steps(screen: &Screen, element: usize) -> Vec<String> {
    let mut steps = vec![kind(screen, element)];
    let wording = [Field::Text, Field::Description].into_iter().find(|&field| steady(screen, element, field).is_some());
    steps.extend(wording.map(|field| step(screen, element, &[Field::Class, Field::Id, field])));
    steps
}

fn step(screen: &Screen, element: usize, fields: &[Field]) -> String {
    let known = fields.iter().filter_map(|&field| Some((field, steady(screen, element, field)?)));
    xpath_step(screen.platform, &known.collect::<Vec<_>>())
}

/// The `/..` steps from `part` up to `ancestor`, if they are few.
fn climb(screen: &Screen, part: usize, ancestor: usize) -> Option<String> {
    screen.lineage(part).take(MAX_CLIMB + 1).position(|at| at == ancestor).map(|height| "/..".repeat(height))
}
