//! Each test's verdict and route, and CHATEM's measures of what the repaired suite preserves.

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_script::Kind;
use tapmend_types::findings::{Preservation, Share, Status, TestResult, Verdict};

use crate::apps::screen_indices;
use crate::course::{Course, Fate, action_of, acts};
use crate::edits::{Draft, Job};

/// The first steps at which a test breaks.
#[derive(Clone, Copy, Default)]
struct Breaks {
    unrepaired: Option<usize>,
    waiting: Option<usize>,
    any: Option<usize>,
}

pub fn of(job: &Job, drafts: &[Draft]) -> (Vec<TestResult>, Preservation) {
    let mut breaks = vec![Breaks::default(); job.courses.len()];
    for Draft { finding, breaks: steps } in drafts {
        for at in steps {
            let earliest = |known: &mut Option<usize>| *known = Some(known.map_or(at.step, |known| known.min(at.step)));
            earliest(&mut breaks[at.test].any);
            match (finding.status, finding.confidence) {
                (Status::Applied, Some(_)) => {}
                (Status::Proposed, _) => earliest(&mut breaks[at.test].waiting),
                _ => earliest(&mut breaks[at.test].unrepaired),
            }
        }
    }
    let indices = screen_indices(job.apps);
    let results = (0..job.courses.len()).map(|test| result(job, test, breaks[test], &indices));
    (results.collect(), preservation(job, &breaks))
}

fn result(job: &Job, index: usize, breaks: Breaks, indices: &[u32]) -> TestResult {
    let (test, course) = (&job.suite.tests[index], &job.courses[index]);
    let steps = test.steps.iter().filter(|step| !matches!(step.kind, Kind::Launch | Kind::Close)).count();
    let unchecked = course.fates.iter().filter(|fate| matches!(fate, Fate::Unchecked)).count();
    let verdict = match breaks {
        Breaks { unrepaired: Some(_), .. } => Verdict::Broken,
        Breaks { waiting: Some(_), .. } => Verdict::NeedsReview,
        Breaks { any: Some(_), .. } => Verdict::Repaired,
        _ if unchecked > 0 || steps == 0 => Verdict::Unchecked,
        _ => Verdict::Intact,
    };
    let old_screens = course.past.iter().flatten().map(|past| job.apps.old.screen_of(past.observation).index() as u32);
    let new_screens = new_observations(course, usize::MAX).map(|it| indices[job.apps.new.screen_of(it).index()]);
    let [old_route, new_route] = [old_screens.collect(), new_screens.collect()].map(|mut route: Vec<u32>| {
        route.dedup();
        route
    });
    let (name, place) = (test.name.clone(), test.place.clone());
    TestResult { name, place, verdict, steps: steps as u32, unchecked: unchecked as u32, old_route, new_route }
}

/// What the test sees in the new version if it runs up to the step `stop`.
fn new_observations(course: &Course, stop: usize) -> impl Iterator<Item = usize> + '_ {
    (0..=course.fates.len().min(stop)).flat_map(move |step| {
        let detours = course.detours.iter().filter(move |detour| detour.landing == step);
        let passed =
            detours.flat_map(|detour| &detour.inserted).flat_map(|(on, way)| [*on, way.destination.observation]);
        let seen = course.arrivals[step].into_iter();
        seen.chain(passed.filter(move |_| step < stop))
            .chain(course.fates.get(step).and_then(Fate::observation).filter(|_| step < stop))
    })
}

fn preservation(job: &Job, breaks: &[Breaks]) -> Preservation {
    let apps = job.apps;
    let (mut old_screens, mut new_screens) = (FxHashSet::default(), FxHashSet::default());
    let mut connections: FxHashMap<_, bool> = FxHashMap::default();
    let mut actions = Share { kept: 0, total: 0 };
    for ((test, course), breaks) in job.suite.tests.iter().zip(&job.courses).zip(breaks) {
        let stop = breaks.unrepaired.into_iter().chain(breaks.waiting).min().unwrap_or(usize::MAX);
        old_screens.extend(course.past.iter().flatten().map(|past| apps.old.screen_of(past.observation)));
        new_screens.extend(new_observations(course, stop).map(|observation| apps.new.screen_of(observation)));
        for (index, step) in test.steps.iter().enumerate().filter(|(_, step)| acts(&step.kind)) {
            let (fate, runs) = (&course.fates[index], index < stop);
            if breaks.any.is_some_and(|first| first <= index) && !matches!(fate, Fate::Dropped) {
                actions.total += 1;
                actions.kept += u32::from(runs);
            }
            let Some(past) = course.past[index].filter(|_| matches!(fate, Fate::Works { .. } | Fate::Relocated(_)))
            else {
                continue;
            };
            if let Some(action) = action_of(&step.kind, past.element) {
                let connection = (apps.old.screen_of(past.observation), apps.old.action_key(past.observation, &action));
                *connections.entry(connection).or_default() |= runs;
            }
        }
    }
    let shared_screens = old_screens.into_iter().filter_map(|screen| apps.partner(screen));
    Preservation {
        screens: share(shared_screens.map(|screen| new_screens.contains(&screen))),
        connections: share(connections.into_values()),
        actions,
    }
}

fn share(kept: impl Iterator<Item = bool>) -> Share {
    kept.fold(Share { kept: 0, total: 0 }, |sum, is_kept| Share {
        kept: sum.kept + u32::from(is_kept),
        total: sum.total + 1,
    })
}
