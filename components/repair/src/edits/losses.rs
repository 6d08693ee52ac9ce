//! Findings with no repair. Their tests stay whole and red, unless the user asks for them to be cut.

use std::collections::BTreeMap;

use tapmend_script::Kind;
use tapmend_types::findings::{Cause, Finding};

use super::{Draft, Job, StepRef};
use crate::apps::screen_name;
use crate::course::{Fate, Loss, acts};

pub fn drafts(job: &Job, truncate: bool) -> Vec<Draft> {
    let mut drafts: BTreeMap<_, Draft> = BTreeMap::new();
    for test in 0..job.courses.len() {
        let mut may_cut = truncate;
        for (at, loss) in losses(job, test) {
            let step = job.step(at);
            let screens = (
                job.courses[test].past[at.step].map(|past| job.apps.old.screen_of(past.observation)),
                job.apps.new.screen_of(loss.observation),
            );
            let alike = (
                job.written(at),
                step.target.map(|it| &job.suite.targets[it.0].definition).map(|it| (&it.path, it.line)),
                loss.cause as u8,
                screens,
            );
            let draft =
                drafts.entry(alike).or_insert_with(|| Draft { finding: describe(job, at, &loss), breaks: Vec::new() });
            draft.breaks.push(StepRef { test, step: job.head(at) });
            if acts(&step.kind) && matches!(job.fate(at), Fate::Lost(_)) && std::mem::take(&mut may_cut) {
                let reason = format!("Cut by tapmend: {}", draft.finding.summary);
                draft.finding.edits.extend(job.suite.truncate(test, job.head(at), &reason));
                if !draft.finding.edits.is_empty() {
                    "cut the test here and skip the rest".clone_into(&mut draft.finding.proposal);
                }
            }
        }
    }
    drafts.into_values().collect()
}

fn losses(job: &Job, test: usize) -> Vec<(StepRef, Loss)> {
    let (course, steps) = (&job.courses[test], &job.suite.tests[test].steps);
    let mut losses: Vec<(StepRef, Loss)> = (course.fates.iter().enumerate())
        .filter_map(|(step, fate)| match fate {
            Fate::Lost(loss) => Some((StepRef { test, step }, loss.clone())),
            _ => None,
        })
        .collect();
    // Everything fails on the wrong screen, for the one reason.
    losses.dedup_by(|(_, next), (_, first)| {
        [next.cause, first.cause] == [Cause::RouteChanged; 2] && next.observation == first.observation
    });
    if let Some((end, observation)) = course.strayed
        && let Some(last) = (0..end).rev().find(|&step| acts(&steps[step].kind))
    {
        // A check there either passes, and so approves of the screen, or is already reported.
        let is_judged = (last + 1..end).any(|step| {
            matches!(steps[step].kind, Kind::Check | Kind::Wait) && course.fates[step].observation().is_some()
        });
        let loss = Loss { cause: Cause::RouteChanged, observation, nearest: None };
        losses.extend((!is_judged).then_some((StepRef { test, step: last }, loss)));
    }
    losses
}

fn describe(job: &Job, at: StepRef, loss: &Loss) -> Finding {
    let (apps, written) = (job.apps, job.written(at));
    let screen = screen_name(apps.new, loss.observation);
    let nearest = loss.nearest.map(|element| apps.new.view(loss.observation).label(element)).unwrap_or_default();
    let past = job.courses[at.test].past[at.step];
    let old_screen =
        |observation: Option<usize>| observation.map_or("", |observation| screen_name(apps.old, observation));
    let (summary, reason) = match (loss.cause, job.fate(at)) {
        (Cause::RouteChanged, Fate::Lost(_)) => (
            format!("the test reaches {screen:?}, but {written} was on {:?}", old_screen(past.map(|past| past.observation))),
            "no recorded route that keeps the test's meaning leads on from there; the step before may now go to the wrong place".to_owned(),
        ),
        (Cause::RouteChanged, _) => (
            format!("{written} now leads to {screen:?}, not to {:?}", old_screen(past.and_then(|past| past.result))),
            "the test may still pass, but it no longer ends where it did".to_owned(),
        ),
        (Cause::WrongElement, _) => (
            format!("{written} now finds {nearest}"),
            "that is another control, and the old one is not to be found: the test may pass while doing the wrong thing".to_owned(),
        ),
        (Cause::ExpectationChanged, _) if job.step(at).kind == Kind::CheckAbsent => (
            format!("{written} should be absent, but finds {nearest}"),
            "what a check expects is never changed; the app may have a bug".to_owned(),
        ),
        (Cause::ExpectationChanged, _) => (
            format!("{written} is expected, but the app shows {nearest}"),
            "what a check expects is never changed; if the new wording is right, update the check by hand".to_owned(),
        ),
        _ => (
            format!("{written} finds nothing"),
            format!("nothing on {screen:?} is this element, and no recorded route leads to it"),
        ),
    };
    let is_shown = loss.cause != Cause::ElementGone;
    Finding {
        summary,
        reason,
        new: Some(apps.new_sighting(loss.observation, loss.nearest.filter(|_| is_shown))),
        runner_up: loss.nearest.filter(|_| !is_shown).map(|element| apps.new_sighting(loss.observation, Some(element))),
        ..job.finding(loss.cause, at)
    }
}
