//! Elements that the user picked by hand.

use rustc_hash::FxHashMap;
use tapmend_script::{Suite, TargetId};
use tapmend_types::decisions::{Choice, Decision};
use tapmend_ui::Screen;
use tapmend_ui::model::{digest, stable_wording};

use crate::apps::{Apps, Spot};

pub struct Choices<'a> {
    by_key: FxHashMap<&'a str, &'a Choice>,
}

/// Names a locator on its old element, in a way that outlives edits to the suite and new recordings.
pub fn step_key(suite: &Suite, apps: &Apps, target: TargetId, old: Spot) -> String {
    let element = &apps.old.view(old.observation)[old.element];
    let wording = if element.is_input() { String::new() } else { stable_wording(element.caption()) };
    digest([&suite.targets[target.0].written, &element.class, &element.id, &wording])
}

impl<'a> Choices<'a> {
    /// A choice of an element that the new evidence lacks is left out, and the report says so.
    pub fn new(decisions: &'a [Decision], apps: &Apps) -> Self {
        let exists =
            |choice: &&Choice| apps.new.observations.iter().any(|seen| element_of(choice, &seen.screen).is_some());
        let chosen = decisions.iter().filter_map(|decision| match decision {
            Decision::Choose(choice) => Some(choice),
            _ => None,
        });
        let step = |choice: &'a Choice| choice.key.split('-').next().unwrap_or_default();
        Self { by_key: chosen.filter(exists).map(|choice| (step(choice), choice)).collect() }
    }

    pub fn of(&self, key: impl FnOnce() -> String) -> Option<&'a Choice> {
        if self.by_key.is_empty() { None } else { self.by_key.get(key().as_str()).copied() }
    }
}

/// The chosen element, if the screen has it. Position decides only between look-alikes and for nameless elements.
pub fn element_of(choice: &Choice, screen: &Screen) -> Option<usize> {
    let is_alike = |&index: &usize| {
        let element = &screen[index];
        (&element.class, &element.id, &element.description) == (&choice.class, &choice.id, &choice.description)
            && (element.text == choice.text || element.is_input())
    };
    let is_named = !(choice.id.is_empty() && choice.text.is_empty() && choice.description.is_empty());
    match (0..screen.elements().len()).filter(is_alike).collect::<Vec<_>>()[..] {
        [only] if is_named => Some(only),
        ref alike => screen.at_path(&choice.path).filter(|element| alike.contains(element)),
    }
}
