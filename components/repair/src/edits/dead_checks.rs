//! Checks of absence and optional steps whose locator is merely stale. They pass whatever the app does.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tapmend_script::{Kind, TargetId};
use tapmend_types::findings::{Cause, Finding};

use super::{Draft, Job, StepRef, locators};
use crate::apps::Spot;
use crate::course::Fate;

/// `edited` are the steps whose locator some repair already changes.
pub fn drafts(job: &Job, edited: &FxHashSet<StepRef>) -> Vec<Draft> {
    let passes_unseen = |at: &StepRef| {
        let step = job.step(*at);
        let finds_nothing = matches!(job.fate(*at), Fate::Unchecked | Fate::Works { element: None, .. });
        (step.kind == Kind::CheckAbsent || step.optional) && finds_nothing && !step.pinned && !edited.contains(at)
    };
    let mut by_target: BTreeMap<TargetId, Vec<StepRef>> = BTreeMap::new();
    for (at, target) in job.steps().filter(passes_unseen).filter_map(|at| Some((at, job.step(at).target?))) {
        by_target.entry(target).or_default().push(at);
    }
    by_target.into_iter().filter_map(|(target, breaks)| draft(job, target, breaks)).collect()
}

fn draft(job: &Job, target: TargetId, breaks: Vec<StepRef>) -> Option<Draft> {
    let (apps, locator) = (job.apps, job.suite.targets[target.0].locator.as_ref().ok()?);
    // Only the test's own screens are searched, which keeps this linear.
    let mut visited: Vec<usize> =
        job.courses[breaks[0].test].past.iter().flatten().map(|past| past.observation).collect();
    visited.dedup();
    let alike = visited.into_iter().flat_map(|it| apps.old.screen(apps.old.screen_of(it)).observations.iter().take(8));
    let (old, new) = alike.copied().find_map(|observation| {
        let element = *locator.find(apps.old.view(observation)).ok()?.first()?;
        let partner = apps.partner(apps.old.screen_of(observation))?;
        let finds_nothing = |other: &usize| locator.find(apps.new.view(*other)).is_ok_and(|found| found.is_empty());
        let now = Some(apps.likest(observation, partner))
            .filter(|_| apps.new.screen(partner).observations.iter().all(finds_nothing))?;
        let best = apps.matches(observation, now)[element].best?;
        // Other words in a row or an input are other data, which is what such a check is there to see.
        let view = apps.old.view(observation);
        let is_data = view[element].is_input() || (view.row_of(element).is_some() && !view.is_overlay());
        (!is_data || locator.wording().is_empty())
            .then_some((Spot { observation, element }, Spot { observation: now, element: best.element }))
    })?;
    let current = locators::ranked(apps.new, new, Some(locator), false).into_iter().next();
    let advice = current.map(|locator| format!("; {locator} finds it now")).unwrap_or_default();
    let finding = Finding {
        summary: format!(
            "{} can no longer find its element, so its step passes whatever the app does",
            job.written(breaks[0])
        ),
        reason: format!("the element is still in the app ({}){advice}", apps.explain(old, new)),
        old: Some(apps.old_sighting(old.observation, Some(old.element))),
        new: Some(apps.new_sighting(new.observation, Some(new.element))),
        ..job.finding(Cause::DeadCheck, breaks[0])
    };
    Some(Draft { finding, breaks })
}
