//! What evidence shows of a suite that works: locators that may not for long, and screens that it leaves out.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tapmend_script::{Kind, Suite, Target};
use tapmend_types::files::Notice;
use tapmend_types::jobs::{Inventory, Problem, ProblemKind};
use tapmend_ui::Locator;
use tapmend_ui::model::AppModel;

use super::problem;
use crate::apps::{Apps, Spot, Version};
use crate::course::{self, Footing, Past, acts};
use crate::edits::locators;

/// How many of a locator's uses, on different observations, are looked at.
const MAX_USES: usize = 16;

pub fn add(suite: &Suite, evidence: &Version, inventory: &mut Inventory) {
    let (model, apps) = (&evidence.model, Apps::new(evidence, evidence, &[]));
    let (mut visited, mut unseen) = (FxHashSet::default(), 0);
    let mut is_on_one_screen = BTreeMap::new();
    let mut uses: BTreeMap<_, Vec<(Spot, &Kind)>> = BTreeMap::new();
    for (test, course) in suite.tests.iter().zip(course::on_one_version(suite, &apps)) {
        let pasts = course.past.iter().flatten().filter(|past| past.footing != Footing::Guessed);
        visited.extend(
            pasts.flat_map(|past| [Some(past.observation), past.result]).flatten().map(|it| model.screen_of(it)),
        );
        for (step, past) in test.steps.iter().zip(&course.past).filter(|(step, _)| step.kind != Kind::CheckAbsent) {
            let Some(target) = step.target else { continue };
            // Where no recorded route leads to the step, its screen is known only if no other would do.
            let is_certain = |past: &Past| {
                past.footing == Footing::Followed
                    || *is_on_one_screen
                        .entry(target)
                        .or_insert_with(|| screens_found(model, &suite.targets[target.0]) == 1)
            };
            let Some(spot) = past.filter(is_certain).and_then(|past| past.spot()) else {
                unseen += 1;
                continue;
            };
            let known = uses.entry(target).or_default();
            if !step.pinned && known.len() < MAX_USES && !known.contains(&(spot, &step.kind)) {
                known.push((spot, &step.kind));
            }
        }
    }
    inventory.problems.extend(uses.iter().filter_map(|(target, uses)| weakness(model, &suite.targets[target.0], uses)));
    let unvisited = model.screens().filter(|screen| !visited.contains(screen));
    inventory.unvisited_screens = unvisited.map(|screen| model.screen(screen).name.clone()).collect();
    if unseen > 0 {
        let message =
            format!("the evidence does not show the element of {unseen} of the steps, so they were not judged");
        inventory.notices.push(Notice { place: None, message });
    }
}

fn weakness(model: &AppModel, target: &Target, uses: &[(Spot, &Kind)]) -> Option<Problem> {
    let locator = target.locator.as_ref().ok()?;
    // A wait or a check may well mean any of several elements.
    let ambiguity = uses.iter().filter(|(_, kind)| acts(kind)).find_map(|&(spot, kind)| {
        let controls = controls_found(model, locator, spot).len();
        let screen = &model.screen(model.screen_of(spot.observation)).name;
        let message = format!("finds {controls} controls on {screen:?}, and the first is taken");
        (controls > 1).then_some((ProblemKind::Ambiguous, message, (spot, kind)))
    });
    let brittleness = || {
        let message = "goes by position or class, so it may quietly come to find another element".to_owned();
        Some((ProblemKind::Brittle, message, *uses.first().filter(|_| locator.is_positional())?))
    };
    let (kind, message, (spot, step)) = ambiguity.or_else(brittleness)?;
    let suits_every_use = |candidate: &Locator| {
        let keeps_wording = || locator.wording().iter().all(|words| candidate.wording().contains(words));
        uses.iter().all(|&(spot, kind)| {
            let own = model.view(spot.observation).tap_owner(spot.element);
            controls_found(model, candidate, spot) == [own] && (acts(kind) || keeps_wording())
        })
    };
    let mut ranked =
        locators::ranked(model, spot, Some(locator), matches!(step, Kind::Tap | Kind::LongPress)).into_iter();
    let sturdier = ranked.find(|candidate| !candidate.is_positional() && suits_every_use(candidate));
    let problem = problem(kind, &target.definition, format!("{} {message}", target.written));
    Some(Problem { suggestion: sturdier.map(|locator| locator.to_string()), ..problem })
}

/// Counts up to two.
fn screens_found(model: &AppModel, target: &Target) -> usize {
    let finds = |it: &usize| {
        target.locator.iter().flat_map(|locator| locator.find(model.view(*it))).any(|found| !found.is_empty())
    };
    model.screens().filter(|&screen| model.screen(screen).observations.iter().take(MAX_USES).any(finds)).take(2).count()
}

fn controls_found(model: &AppModel, locator: &Locator, spot: Spot) -> Vec<usize> {
    let view = model.view(spot.observation);
    let mut controls: Vec<usize> =
        locator.find(view).unwrap_or_default().into_iter().map(|it| view.tap_owner(it)).collect();
    controls.sort_unstable();
    controls.dedup();
    controls
}
