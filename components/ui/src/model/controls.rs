//! Names a control so that it is recognised in every observation of its screen.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::AppModel;
use crate::{Action, Screen};

/// Shared by all the elements that take the same tap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ControlKey(u64);

/// An action on a screen, whichever observation it was taken on and whatever text it typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ActionKey(u64);

impl AppModel {
    pub fn control_key(&self, observation: usize, element: usize) -> ControlKey {
        self.control_keys(observation)[element]
    }

    /// The element that plays the same part in another observation of the screen.
    pub fn same_element(&self, (observation, element): (usize, usize), other: usize) -> Option<usize> {
        if observation == other {
            return Some(element);
        }
        let (key, known) = (self.control_key(observation, element), &self.view(observation)[element]);
        let parts = self.control_keys(other).iter().enumerate().filter(|(_, part)| **part == key);
        parts.map(|(part, _)| part).min_by_key(|&part| {
            let found = &self.view(other)[part];
            (found.id != known.id, found.class != known.class, found.text != known.text)
        })
    }

    pub fn action_key(&self, observation: usize, action: &Action) -> ActionKey {
        ActionKey(match action.element() {
            Some(element) => {
                FxBuildHasher.hash_one((std::mem::discriminant(action), self.control_key(observation, element)))
            }
            None => FxBuildHasher.hash_one(action),
        })
    }

    fn control_keys(&self, observation: usize) -> &[ControlKey] {
        self.control_keys[observation].get_or_init(|| keys_of(self.view(observation)))
    }
}

/// A control with an id of its own goes by that, since its text may be data. Any other goes by its caption.
pub fn keys_of(screen: &Screen) -> Vec<ControlKey> {
    let mut id_counts: FxHashMap<&str, u32> = FxHashMap::default();
    screen.elements().iter().for_each(|element| *id_counts.entry(&element.id).or_default() += 1);
    let mut twins: FxHashMap<u64, u32> = FxHashMap::default();
    let mut keys: Vec<ControlKey> = Vec::with_capacity(screen.elements().len());
    for (index, element) in screen.elements().iter().enumerate() {
        let owner = screen.tap_owner(index);
        if owner != index {
            keys.push(keys[owner]);
            continue;
        }
        let row = screen.row_of(index);
        let has_own_id = !element.id.is_empty() && id_counts[element.id.as_str()] == 1 && row.is_none();
        let wording = if has_own_id || element.is_input() { "" } else { screen.caption(index) };
        let looks = FxBuildHasher.hash_one((&element.class, &element.id, wording, row.map(|row| screen.caption(row))));
        let twin = twins.entry(looks).and_modify(|count| *count += 1).or_default();
        keys.push(ControlKey(FxBuildHasher.hash_one((looks, *twin))));
    }
    keys
}
