//! Repair with no evidence of the old version: from a red run's results, or from the new version's screens alone.
//!
//! Nothing shows what a locator used to find, so a fix is a guess from the locator's own words and is never sure.

mod diagnosis;
mod guess;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapmend_script::results::{Failure, Results, TestRun};
use tapmend_script::{Kind, Suite, Test};

use crate::apps::{Apps, Spot};
use crate::course::{self, Course, Fate, Past, acts};
use crate::edits::StepRef;
pub use diagnosis::Diagnosis;
use guess::Guesser;

/// A run's results, with the observation that each of its page sources became.
pub struct Run {
    pub results: Results,
    pub observations: Vec<Option<usize>>,
}

/// Both sides of `apps` are the new version.
pub fn follow_tests(suite: &Suite, apps: &Apps, runs: &[Run]) -> (Vec<Rc<Course>>, Vec<(StepRef, Diagnosis)>) {
    let mut by_name: FxHashMap<&str, Vec<(&Run, &TestRun)>> = FxHashMap::default();
    for run in runs {
        run.results.tests.iter().for_each(|ran| by_name.entry(&ran.name).or_default().push((run, ran)));
    }
    let guesser = Guesser::new(suite, apps);
    let (mut courses, mut diagnoses) = (Vec::new(), Vec::new());
    for (index, (test, mut course)) in suite.tests.iter().zip(course::on_one_version(suite, apps)).enumerate() {
        let seen = std::mem::replace(&mut course.past, vec![None; test.steps.len() + 1]);
        let named = by_name.get(test.name.as_str()).into_iter().flatten().filter(|(_, ran)| ran.closeness(test) > 0);
        // A rerun has the last word.
        match named.max_by_key(|(run, ran)| (ran.closeness(test), &run.results.began)) {
            Some((_, TestRun { failure: None, .. })) => course.fates.fill(Fate::Passed),
            Some((run, TestRun { failure: Some(failure), .. })) => {
                let screen = failure.page_source.and_then(|source| run.observations[source]);
                let found = after_failure(&guesser, test, &mut course, failure, screen);
                diagnoses.extend(found.map(|(step, diagnosis)| (StepRef { test: index, step }, diagnosis)));
            }
            None if runs.is_empty() => {
                let found = from_screens(&guesser, test, &mut course, &seen);
                diagnoses.extend(found.map(|(step, diagnosis)| (StepRef { test: index, step }, diagnosis)));
            }
            None => {}
        }
        courses.push(Rc::new(course));
    }
    (courses, diagnoses)
}

/// The steps before the failure passed, and those after it never ran.
fn after_failure(
    guesser: &Guesser,
    test: &Test,
    course: &mut Course,
    failure: &Failure,
    screen: Option<usize>,
) -> Option<(usize, Diagnosis)> {
    let Some(step) = failure.step(guesser.suite, test) else {
        return Some((0, diagnosis::without_a_step(failure))).filter(|_| !test.steps.is_empty());
    };
    course.fates[..step].fill(Fate::Passed);
    match diagnosis::of_failure(guesser, test, step, failure, screen) {
        Some(diagnosis) => Some((step, diagnosis)),
        None => mend(guesser, test, course, step, screen?),
    }
}

/// Follows the test over the screens until a step finds nothing where the test stands.
fn from_screens(
    guesser: &Guesser,
    test: &Test,
    course: &mut Course,
    seen: &[Option<Past>],
) -> Option<(usize, Diagnosis)> {
    let mut standing = None;
    for (index, step) in test.steps.iter().enumerate() {
        if matches!(course.fates[index], Fate::Relocated(_)) {
            continue;
        }
        let is_here = |past: &Past| past.footing == course::Footing::Followed || standing.is_none();
        let must_find =
            step.target.is_some() && !step.optional && (acts(&step.kind) || course.guarded[index].is_some());
        match (seen[index].filter(is_here), standing) {
            _ if step.kind == Kind::Launch => standing = guesser.only_start(),
            (Some(past), _) => {
                course.fates[index] = Fate::Works { observation: past.observation, element: past.element };
                standing = if matches!(step.kind, Kind::CheckAbsent) { standing } else { past.result };
            }
            (None, Some(observation)) if must_find && guesser.finds_nothing(step, observation) => {
                if let Some(found) = mend(guesser, test, course, index, observation) {
                    return Some(found);
                }
                standing = None;
            }
            (None, None) if must_find => {
                if let Some(observation) = guesser.likeliest_screen(test, index) {
                    mend(guesser, test, course, index, observation);
                }
            }
            (None, _) if acts(&step.kind) || step.kind == Kind::Opaque => standing = None,
            (None, _) => {}
        }
    }
    None
}

/// Points the step, and the action that it guards, at the likeliest element. Else says why the step fails.
fn mend(
    guesser: &Guesser,
    test: &Test,
    course: &mut Course,
    step: usize,
    observation: usize,
) -> Option<(usize, Diagnosis)> {
    let action = course.guarded[step].unwrap_or(step);
    let Some(relocation) = guesser.relocation(test, action, observation) else {
        course.fates[step..=action].fill(Fate::Stranded { observation });
        return Some((step, diagnosis::of_missing_element(guesser, test, step, observation)));
    };
    let Spot { element, .. } = relocation.to;
    let expects_words = test.steps[step].kind == Kind::Check || !acts(&test.steps[action].kind);
    if expects_words && !guesser.keeps_wording(&test.steps[step], relocation.to) {
        course.fates[step..=action].fill(Fate::Stranded { observation });
        return Some((step, diagnosis::of_other_words(observation, element)));
    }
    course.fates[step..=action].fill(Fate::Relocated(relocation));
    None
}
