//! A screen as controls: which elements make up each, and what sets it apart from the others.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapmend_ui::{Rect, Screen};

use crate::control::{Census, Control, Id, tally};
use crate::phrase::Phrase;

/// How many controls before and after one are searched for its heading.
const HEADING_REACH: usize = 6;

/// A screen with what matching needs of it worked out once.
pub struct Profile {
    pub(crate) screen: Rc<Screen>,
    /// In document order, or in reading order where the elements were detected from pixels.
    pub(crate) controls: Vec<Control>,
    /// By element. None for a container that only lays out others.
    pub(crate) control_of: Vec<Option<usize>>,
    /// The elements have no descriptions and no ids to lose.
    pub(crate) is_from_pixels: bool,
    pub(crate) has_ids: bool,
}

impl Profile {
    pub fn new(screen: Rc<Screen>) -> Self {
        let is_from_pixels = screen.elements().iter().all(|element| {
            element.id.is_empty()
                && element.description.is_empty()
                && element.class.starts_with(char::is_lowercase)
                && !element.class.contains('.')
        });
        let mut groups = group_parts(&screen);
        if is_from_pixels {
            groups.sort_by_key(|parts| (screen[parts[0]].bounds.centre().1, screen[parts[0]].bounds.x));
        }
        let census = Census::new(&screen);
        let mut controls: Vec<Control> =
            groups.into_iter().map(|parts| Control::new(&screen, parts, &census)).collect();
        set_apart(&mut controls);
        let mut control_of = vec![None; screen.elements().len()];
        for index in 0..controls.len() {
            let heading = heading(&screen, &controls, index);
            let bounds = |control: usize| screen[controls[control].parts[0]].bounds;
            let is_level = |label: Rect| (bounds(index).y..bounds(index).bottom()).contains(&label.centre().1);
            controls[index].is_level_with_heading = heading.map(bounds).is_some_and(is_level);
            controls[index].heading = heading;
            controls[index].heading_key = heading.map(|heading| controls[heading].names[0].key);
            controls[index].parts.iter().for_each(|&part| control_of[part] = Some(index));
        }
        let has_ids = !census.ids.is_empty();
        Self { screen, controls, control_of, is_from_pixels, has_ids }
    }

    pub fn screen(&self) -> &Rc<Screen> {
        &self.screen
    }

    /// The control that the element is part of, or for a container the only named control in it.
    pub(crate) fn control_near(&self, element: usize) -> Option<usize> {
        self.control_of[element].or_else(|| {
            let within = self.screen.subtree(element).filter_map(|part| self.control_of[part]);
            let mut named = within.filter(|&control| self.controls[control].name().is_some());
            named.next().filter(|&first| named.all(|control| control == first))
        })
    }

    pub(crate) fn bounds(&self, control: usize) -> Rect {
        self.screen[self.controls[control].parts[0]].bounds
    }
}

fn group_parts(screen: &Screen) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of: Vec<Option<usize>> = vec![None; screen.elements().len()];
    for (index, element) in screen.elements().iter().enumerate() {
        let is_leaf = screen.subtree(index).len() == 1;
        if let Some(group) = group_of[screen.tap_owner(index)] {
            groups[group].push(index);
        } else if is_leaf || screen.takes_taps(index) || !element.caption().is_empty() {
            group_of[index] = Some(groups.len());
            groups.push(vec![index]);
        }
    }
    groups
}

/// Counts look-alikes, and lowers the weight of words that several controls share: among "Sort by name" and
/// "Sort by date", only the last word tells which is which.
fn set_apart(controls: &mut [Control]) {
    let twins = tally(controls.iter().map(|control| control.signature));
    let namesakes = tally(controls.iter().filter_map(Control::name).map(|name| name.key));
    let series = tally(controls.iter().filter_map(Control::name).map(|name| name.template));
    let distinct_names: FxHashMap<u64, &Phrase> =
        controls.iter().filter_map(Control::name).map(|name| (name.key, name)).collect();
    let name_words = tally(distinct_names.values().flat_map(|name| &name.words).map(|word| word.stem));
    let distinct_ids: FxHashMap<u64, &Id> = controls.iter().flat_map(|c| &c.ids).map(|id| (id.key, id)).collect();
    let id_words = tally(distinct_ids.values().flat_map(|id| &id.words.words).map(|word| word.stem));
    for control in controls {
        control.twins = twins[&control.signature];
        (control.namesakes, control.series) =
            control.name().map_or((0, 0), |name| (namesakes[&name.key], series[&name.template]));
        let names = control.names.iter_mut().map(|name| (name, &name_words));
        for (phrase, counts) in names.chain(control.ids.iter_mut().map(|id| (&mut id.words, &id_words))) {
            for word in &mut phrase.words {
                word.weight /= (*counts.get(&word.stem).unwrap_or(&1) as f32).sqrt();
            }
        }
    }
}

fn heading(screen: &Screen, controls: &[Control], index: usize) -> Option<usize> {
    let control = &controls[index];
    if control.namesakes == 1 && !control.shows_value && !control.names[0].is_numeric() {
        return None;
    }
    let own = screen[control.parts[0]].bounds;
    let nearby = index.saturating_sub(HEADING_REACH)..controls.len().min(index + HEADING_REACH + 1);
    let can_head = |other: &Control| other.namesakes == 1 && !other.shows_value && !other.names[0].is_numeric();
    let distances = nearby.filter(|&other| other != index && can_head(&controls[other])).map(|other| {
        let element = controls[other].parts[0];
        let levels = screen.lineage(control.parts[0]).take_while(|&up| !screen.subtree(up).contains(&element)).count();
        let bounds = screen[element].bounds;
        let gap = |from: i32, to: i32| (i64::from(to) - i64::from(from)).max(0);
        let across = gap(own.right(), bounds.x) + gap(bounds.right(), own.x);
        // A heading stands beside or above what it names, and seldom below.
        let down = gap(bounds.bottom(), own.centre().1) + 3 * gap(own.centre().1, bounds.y);
        (levels, across / 8 + down, other)
    });
    let near = distances.filter(|&(_, distance, _)| distance * 3 < i64::from(screen.width));
    near.min().map(|(.., other)| other)
}
