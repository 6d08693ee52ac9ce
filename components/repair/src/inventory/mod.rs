//! `check`: every locator in a suite, and what is wrong with it.

mod faults;
mod weaknesses;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use tapmend_script::Suite;
use tapmend_types::files::{Notice, Place};
use tapmend_types::jobs::{Inventory, LocatorEntry, Problem, ProblemKind};
use tapmend_ui::locator::LocatorError;

use crate::apps::Version;

pub fn inventory(suite: &Suite, evidence: Option<&Version>, appium_library: Option<(u32, u32)>) -> Inventory {
    let platform = evidence.map(|evidence| evidence.model.view(0).platform);
    let mut inventory = Inventory {
        locators: locators(suite),
        problems: faults::problems(suite, platform, appium_library),
        unvisited_screens: Vec::new(),
        notices: suite.notices.clone(),
    };
    if let Some(evidence) = evidence {
        weaknesses::add(suite, evidence, &mut inventory);
    }
    let order = |it: &Problem| (it.place.path.clone(), it.place.line, it.message.clone());
    inventory.problems.sort_by_cached_key(order);
    inventory.problems.dedup();
    inventory
}

fn problem(kind: ProblemKind, place: &Place, message: String) -> Problem {
    Problem { kind, place: place.clone(), message, suggestion: None }
}

fn locators(suite: &Suite) -> Vec<LocatorEntry> {
    let mut uses = vec![BTreeSet::new(); suite.targets.len()];
    for step in suite.tests.iter().flat_map(|test| &test.steps).chain(&suite.unreached) {
        if let (Some(target), Some(call)) = (step.target, step.calls.last()) {
            uses[target.0].insert(*call);
        }
    }
    let mut locators: Vec<LocatorEntry> = (suite.targets.iter().zip(uses))
        .map(|(target, calls)| LocatorEntry {
            value: target.written.clone(),
            definition: target.definition.clone(),
            uses: calls.into_iter().map(|call| suite.place(call).clone()).collect(),
        })
        .collect();
    let order = |entry: &LocatorEntry| (entry.definition.path.clone(), entry.definition.line, entry.value.clone());
    locators.sort_by_cached_key(order);
    locators.dedup_by(|next, kept| {
        let is_same = next.definition == kept.definition && next.value == kept.value;
        kept.uses.extend(next.uses.iter().filter(|_| is_same).cloned());
        is_same
    });
    locators
}

/// What the suite's reader could not follow, and locators that the driver would reject.
pub fn notices(suite: &Suite) -> Vec<Notice> {
    let mut notices = [&suite.notices[..], &suite.defects].concat();
    let mut reported: FxHashSet<_> = notices.iter().filter_map(|notice| notice.place.clone()).collect();
    for target in &suite.targets {
        if let Err(LocatorError::Invalid(why)) = &target.locator
            && reported.insert(target.definition.clone())
        {
            notices
                .push(Notice { place: Some(target.definition.clone()), message: format!("{}: {why}", target.written) });
        }
    }
    notices
}
