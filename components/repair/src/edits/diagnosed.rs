//! Findings for a red run's failures that no edit mends.

use std::collections::BTreeMap;

use tapmend_types::findings::Finding;

use super::{Draft, Job, StepRef};
use crate::red_run::Diagnosis;

pub fn drafts(job: &Job, diagnoses: Vec<(StepRef, Diagnosis)>) -> Vec<Draft> {
    let mut drafts: BTreeMap<_, Draft> = BTreeMap::new();
    for (at, Diagnosis { cause, summary, reason, observation, element, has_step }) in diagnoses {
        let (place, subject) = if has_step {
            (job.line_of(at), job.written(at))
        } else {
            (job.suite.tests[at.test].place.clone(), "the test".to_owned())
        };
        let summary = format!("{subject} {summary}");
        let draft = drafts.entry((place.path.clone(), place.line, summary.clone(), cause as u8)).or_insert_with(|| {
            let new = observation.map(|observation| job.apps.new_sighting(observation, element));
            Draft { finding: Finding { place, summary, reason, new, ..job.finding(cause, at) }, breaks: Vec::new() }
        });
        draft.breaks.push(at);
    }
    drafts.into_values().collect()
}
