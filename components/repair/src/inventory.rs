//! Every locator in a suite, with no evidence needed.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use tapmend_script::Suite;
use tapmend_types::files::Notice;
use tapmend_types::jobs::{Inventory, LocatorEntry};
use tapmend_ui::locator::LocatorError;

pub fn inventory(suite: &Suite) -> Inventory {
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
    Inventory { locators, notices: notices(suite) }
}

/// What the suite's reader could not follow, and locators that the driver would reject.
pub fn notices(suite: &Suite) -> Vec<Notice> {
    let mut notices = suite.notices.clone();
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
