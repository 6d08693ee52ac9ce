//! Runs a repair from end to end, and settles which findings apply.

mod excerpt;
mod patch;
mod results;

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_script::Suite;
use tapmend_types::changes::Confidence;
use tapmend_types::decisions::Decision;
use tapmend_types::files::{Fault, Notice, Place};
use tapmend_types::findings::{Finding, Report, Status};
use tapmend_types::jobs::Options;

use crate::apps::{Apps, Unfit, unfitness};
use crate::course::{self, Basis, Choices, Fate};
use crate::edits::{self, Draft, Job};
use crate::inventory;
use crate::red_run::{self, Run};
use patch::Sources;

pub fn repair(suite: &Suite, apps: &Apps, options: &Options) -> Result<Report, Fault> {
    let other_language = match unfitness(apps) {
        Some(Unfit::OtherApp(why) | Unfit::StuckAtLogin(why)) => return Err(Fault::new(why)),
        Some(Unfit::OtherLanguage(why)) => Some(why),
        None => None,
    };
    let choices = Choices::new(&options.decisions, apps);
    let job = Job { suite, apps, courses: course::follow_tests(suite, apps, &choices, options.max_path as usize) };
    require_evidence(&job)?;
    let mut drafts = edits::drafts(&job, options);
    for draft in drafts.iter_mut().filter(|_| other_language.is_some()) {
        draft.finding.confidence = draft.finding.confidence.map(|_| Confidence::Review);
    }
    Ok(settle(&job, drafts, options, other_language))
}

/// Repair with no old evidence. Both sides of `apps` are the new version.
pub fn diagnose(suite: &Suite, apps: &Apps, runs: &[Run], options: &Options) -> Result<Report, Fault> {
    if options.extend || options.truncate {
        return Err(Fault::new("extending and truncating need evidence of the old version"));
    }
    let (courses, diagnoses) = red_run::follow_tests(suite, apps, runs);
    let job = Job { suite, apps, courses };
    if diagnoses.is_empty() {
        require_evidence(&job)?;
    }
    let mut drafts = edits::drafts(&job, options);
    drafts.extend(edits::diagnosed::drafts(&job, diagnoses));
    let caveat = "with no evidence of the old version, no repair is sure and no route can be mended";
    Ok(settle(&job, drafts, options, Some(caveat.to_owned())))
}

fn settle(job: &Job, mut drafts: Vec<Draft>, options: &Options, caveat: Option<String>) -> Report {
    let suite = job.suite;
    let (sources, sensitivity) = (Sources::new(suite), excerpt::Sensitivity::new(suite));
    for finding in drafts.iter_mut().map(|draft| &mut draft.finding).filter(|finding| finding.confidence.is_some()) {
        if let Some(edit) = finding.edits.first() {
            finding.place =
                Place { path: edit.path.clone(), line: sources.get(&edit.path).line_at(edit.start) as u32 + 1 };
        }
    }
    drafts.sort_by_cached_key(|Draft { finding, .. }| {
        (finding.cause as u8, finding.place.path.clone(), finding.place.line, finding.summary.clone())
    });

    let mut keys: FxHashMap<String, u32> = FxHashMap::default();
    for Draft { finding, breaks } in &mut drafts {
        let repeats = *keys.entry(finding.key.clone()).and_modify(|count| *count += 1).or_insert(1);
        if repeats > 1 {
            finding.key += &format!("-{repeats}");
        }

        finding.status = status(finding, options);
        finding.tests = breaks.iter().map(|at| at.test as u32).collect();
        finding.tests.sort_unstable();
        finding.tests.dedup();
        finding.edits = patch::in_order(finding.edits.iter());
        finding.diff = excerpt::diff(&sources, &sensitivity, &finding.edits);
    }
    let mut notices = inventory::notices(suite);
    let stale = job.apps.stale_decisions.iter().cloned().chain(stale_decisions(job, &drafts, options));
    notices.extend(caveat.into_iter().chain(stale).map(|message| Notice { place: None, message }));

    let applied = drafts.iter().filter(|draft| draft.finding.status == Status::Applied);
    let (files, patch) = sources.apply(&patch::in_order(applied.flat_map(|draft| &draft.finding.edits)));
    let (tests, preservation) = results::of(job, &drafts);
    Report {
        findings: drafts.into_iter().map(|draft| draft.finding).collect(),
        tests,
        files,
        patch,
        preservation,
        notices,
    }
}

/// "No problems" must never be the answer to having looked at nothing.
fn require_evidence(job: &Job) -> Result<(), Fault> {
    let mut locating = job.steps().filter(|&at| job.step(at).target.is_some()).peekable();
    if job.suite.tests.is_empty() {
        Err(Fault::new("the suite has no tests"))
    } else if locating.peek().is_none() {
        Err(Fault::new(
            "no test in the suite uses a locator that can be read; `tapmend check` says what was not followed",
        ))
    } else if !locating.any(|at| job.fate(at).spot().is_some() || matches!(job.fate(at), Fate::Lost(_) | Fate::Passed))
    {
        Err(Fault::new("no step could be checked: the evidence shows none of the screens that the tests use"))
    } else {
        Ok(())
    }
}

fn status(finding: &Finding, options: &Options) -> Status {
    let decided = options.decisions.iter().rev().find_map(|decision| match decision {
        Decision::Reject(key) if *key == finding.key => Some(Status::Rejected),
        Decision::Accept(it) if it.key == finding.key && it.proposal == finding.proposal => Some(Status::Applied),
        _ => None,
    });
    match (decided, finding.confidence) {
        _ if finding.edits.is_empty() => Status::Unrepaired,
        (Some(decided), _) => decided,
        (None, Some(Confidence::Review)) if !options.accept_all => Status::Proposed,
        (None, _) => Status::Applied,
    }
}

/// A decision about a finding that is gone has done its work, so only those whose finding remains are reported.
fn stale_decisions<'a>(job: &'a Job, drafts: &'a [Draft], options: &'a Options) -> impl Iterator<Item = String> + 'a {
    let by_key: FxHashMap<&str, &Draft> = drafts.iter().map(|draft| (draft.finding.key.as_str(), draft)).collect();
    let is_chosen = |fate: &Fate| matches!(fate, Fate::Relocated(relocation) if relocation.basis == Basis::Chosen);
    let chosen_tests: FxHashSet<usize> = job.steps().filter(|&at| is_chosen(job.fate(at))).map(|at| at.test).collect();
    options.decisions.iter().filter_map(move |decision| {
        let (draft, what) = match decision {
            Decision::Accept(acceptance) => {
                let draft =
                    by_key.get(acceptance.key.as_str()).filter(|it| it.finding.proposal != acceptance.proposal)?;
                (draft, format!("the accepted repair \"{}\"", acceptance.proposal))
            }
            Decision::Choose(choice) => {
                let draft = by_key.get(choice.key.as_str());
                let name = [&choice.text, &choice.description, &choice.id, &choice.class]
                    .into_iter()
                    .find(|it| !it.is_empty());
                (
                    draft.filter(|it| !it.breaks.iter().any(|at| chosen_tests.contains(&at.test)))?,
                    format!("the chosen element {:?}", name?),
                )
            }
            _ => return None,
        };
        Some(format!("{what} no longer fits the evidence and was not applied ({})", draft.finding.summary))
    })
}
