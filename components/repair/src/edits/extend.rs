//! New tests for the controls and screens that the update added.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use tapmend_script::NewStep;
use tapmend_types::changes::Confidence;
use tapmend_types::findings::{Cause, Finding};
use tapmend_ui::model::{AppModel, Position, digest, title};
use tapmend_ui::risk::{confirmed_risk, risk};
use tapmend_ui::{Action, Locator};

use super::reroute::new_steps;
use super::{Draft, Job, blank_finding, locators};
use crate::apps::{Spot, screen_name};
use crate::course::Fate;

/// The actions from launch, each with the observation that it is taken on.
type Route = Vec<(usize, Action)>;

pub fn draft(job: &Job) -> Option<Draft> {
    let (apps, model) = (job.apps, job.apps.new);
    let like = job.suite.tests.iter().rposition(|test| !test.continues)?;
    let blank = job.suite.blank_locator(like);
    let mut used = FxHashSet::default();
    let mut visited = FxHashSet::default();
    for course in &job.courses {
        let inserted = course.detours.iter().flat_map(|detour| &detour.inserted);
        let tapped = inserted.filter_map(|(on, way)| Some(Spot { observation: *on, element: way.action.element()? }));
        for spot in course.fates.iter().filter_map(Fate::spot).chain(tapped) {
            used.insert(spot.control(model));
            visited.insert(model.screen_of(spot.observation));
        }
    }

    let mut names: FxHashSet<String> = job.suite.tests.iter().map(|test| test.name.to_lowercase()).collect();
    let mut tests = Vec::new();
    for (at, route) in routes(model) {
        let (view, origin) = (model.view(at.observation), apps.origin(at.observation));
        let is_added = |&element: &usize| {
            view.takes_taps(element)
                && !view[element].is_input()
                && !used.contains(&Spot { observation: at.observation, element }.control(model))
                && origin.is_none_or(|old| {
                    apps.origin_of_control(old, Spot { observation: at.observation, element }).is_none()
                })
        };
        let screen = screen_name(model, at.observation);
        let mut add = |name: String, route: Route, end: Option<usize>| {
            let Some(mut steps) =
                new_steps(model, route.iter().map(|(on, action)| (*on, action)), blank.as_ref(), true)
            else {
                return;
            };
            steps.extend(end.and_then(|end| arrival(model, end, blank.as_ref())));
            if !steps.is_empty() && names.insert(name.to_lowercase()) {
                tests.push((name, steps));
            }
        };
        if origin.is_none() && !visited.contains(&model.screen_of(at.observation)) {
            add(format!("Added screen {screen} opens"), route.clone(), Some(at.observation));
        }
        for action in (0..view.elements().len()).filter(is_added).map(Action::Tap).filter(|it| is_safe(model, at, it)) {
            let result = model.follow(at, &action).first().map(|result| result.observation);
            // A row that was never tapped is more likely new data than a new control.
            let is_data =
                action.element().is_some_and(|element| view.row_of(element).is_some() && title(view).is_some());
            let opens_added_screen = result
                .is_some_and(|it| apps.origin(it).is_none() && model.screen_of(it) != model.screen_of(at.observation));
            if !(opens_added_screen || is_data && result.is_none()) {
                let name = format!("Added control on {screen}: {}", action.describe(view).replace('"', ""));
                add(name, [route.clone(), vec![(at.observation, action)]].concat(), result);
            }
        }
    }

    if tests.is_empty() {
        return None;
    }
    let names: Vec<&str> = tests.iter().map(|(name, _)| name.as_str()).collect();
    let finding = Finding {
        key: digest(["new tests"]),
        confidence: Some(Confidence::Sure),
        place: job.suite.tests[like].place.clone(),
        summary: format!("no test covers {} of the added controls and screens", tests.len()),
        proposal: format!("add the tests {}", names.join("; ")),
        reason: "each takes the shortest recorded route, and taps nothing that pays, deletes or sends".to_owned(),
        edits: job.suite.add_tests(like, &tests)?,
        ..blank_finding(Cause::NewTest)
    };
    Some(Draft { finding, breaks: Vec::new() })
}

/// The shortest safe route to each screen, nearest first.
fn routes(model: &AppModel) -> Vec<(Position, Route)> {
    let mut reached = FxHashSet::default();
    let mut routes: Vec<(Position, Route)> = Vec::new();
    let mut queue: VecDeque<(Position, Route)> = model.starts().iter().map(|start| (*start, Vec::new())).collect();
    while let Some((at, route)) = queue.pop_front() {
        if reached.insert(model.screen_of(at.observation)) {
            for way in model.moves(at).into_iter().filter(|way| is_safe(model, at, &way.action)) {
                queue.push_back((way.destination, [route.clone(), vec![(at.observation, way.action)]].concat()));
            }
            routes.push((at, route));
        }
    }
    routes
}

fn is_safe(model: &AppModel, at: Position, action: &Action) -> bool {
    let view = model.view(at.observation);
    action
        .element()
        .is_none_or(|element| view[element].enabled && risk(view, element).or(confirmed_risk(view, element)).is_none())
}

/// A wait for the screen's title, or else for its first control.
fn arrival(model: &AppModel, observation: usize, like: Option<&Locator>) -> Option<NewStep> {
    let view = model.view(observation);
    let element = title(view).or_else(|| (0..view.elements().len()).find(|&element| view.takes_taps(element)))?;
    let mut found = locators::ranked(model, Spot { observation, element }, like, false);
    // A title's id is the same on every screen, so its words tell more.
    found.sort_by_key(|locator| locator.wording().is_empty());
    found.into_iter().next().map(NewStep::Wait)
}
