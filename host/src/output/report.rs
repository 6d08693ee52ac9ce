//! The result of `repair`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{
    BOLD, DIM, GREEN, RED, YELLOW, confidence_name, count, notices_json, plain, shown, sighting_json, write_notices,
};
use crate::project::Folders;
use crate::sandbox::repairer::files::Area;
use crate::sandbox::repairer::findings::{Cause, Finding, Report, Share, Status, Verdict};

/// The terminal names this many of a finding's tests; JSON has them all.
const TESTS_NAMED: usize = 4;

const VERDICTS: [Verdict; 5] =
    [Verdict::Intact, Verdict::Repaired, Verdict::NeedsReview, Verdict::Broken, Verdict::Unchecked];

pub fn text(out: &mut impl Write, report: &Report, folders: &Folders, written: bool) -> io::Result<()> {
    for group in report.findings.chunk_by(|a, b| a.cause == b.cause) {
        writeln!(out, "{BOLD}{} ({}){BOLD:#}\n", cause_names(group[0].cause).1, group.len())?;
        group.iter().try_for_each(|finding| write_finding(out, finding, report, folders))?;
    }
    write_notices(out, &report.notices, folders)?;
    write_summary(out, report, written)
}

pub fn json(report: &Report, folders: &Folders, written: bool) -> Value {
    let file = |path: &str| folders.shown(Area::Suite, path);
    let findings = report.findings.iter().map(|finding| {
        let edits = finding
            .edits
            .iter()
            .map(|edit| json!({"file": file(&edit.path), "start": edit.start, "end": edit.end, "text": edit.text}));
        json!({
            "key": finding.key,
            "cause": cause_names(finding.cause).0,
            "status": status_name(finding.status),
            "confidence": finding.confidence.map(confidence_name),
            "file": file(&finding.place.path),
            "line": finding.place.line,
            "summary": finding.summary,
            "proposal": finding.proposal,
            "reason": finding.reason,
            "old": sighting_json(finding.old.as_ref()),
            "new": sighting_json(finding.new.as_ref()),
            "runner_up": sighting_json(finding.runner_up.as_ref()),
            "tests": Value::from_iter(test_names(finding, report)),
            "edits": Value::from_iter(edits),
            "diff": finding.diff,
        })
    });
    let tests = report.tests.iter().map(|test| {
        json!({
            "name": test.name,
            "file": file(&test.place.path),
            "line": test.place.line,
            "verdict": verdict_name(test.verdict),
            "steps": test.steps,
            "unchecked": test.unchecked,
        })
    });
    let share = |share: Share| json!({"kept": share.kept, "total": share.total, "ratio": ratio(share)});
    let kept = report.preservation;
    json!({
        "findings": Value::from_iter(findings),
        "tests": Value::from_iter(tests),
        "preservation": {"scp": share(kept.screens), "ccp": share(kept.connections), "tap": share(kept.actions)},
        "notes": notices_json(&report.notices, folders),
        "files": Value::from_iter(report.files.iter().map(|changed| file(&changed.path))),
        "written": written,
    })
}

fn write_finding(out: &mut impl Write, finding: &Finding, report: &Report, folders: &Folders) -> io::Result<()> {
    let confidence = finding.confidence.map_or("no repair", confidence_name);
    let (style, tag) = match finding.status {
        Status::Applied => (GREEN, confidence),
        Status::Proposed => (YELLOW, confidence),
        Status::Rejected => (DIM, "rejected"),
        Status::Unrepaired => (RED, "no repair"),
    };
    writeln!(out, "  {style}{tag}{style:#} {}: {}", shown(&finding.place, folders), plain(&finding.summary))?;
    let [old, new, runner_up] = [&finding.old, &finding.new, &finding.runner_up].map(|sighting| {
        let element = sighting.as_ref().filter(|seen| seen.element.is_some());
        element.map(|seen| format!("{} on {:?}", seen.label, seen.screen)).unwrap_or_default()
    });
    let mut tests = test_names(finding, report).take(TESTS_NAMED).collect::<Vec<_>>().join(", ");
    if finding.tests.len() > TESTS_NAMED {
        tests += &format!(" and {} more", finding.tests.len() - TESTS_NAMED);
    }
    let rows = [
        ("repair", &finding.proposal),
        ("old", &old),
        ("new", &new),
        ("reason", &finding.reason),
        ("runner-up", &runner_up),
        ("tests", &tests),
    ];
    for (name, value) in rows.into_iter().filter(|(_, value)| !value.is_empty()) {
        writeln!(out, "    {DIM}{name:10}{DIM:#}{}", plain(value))?;
    }
    if finding.status != Status::Rejected {
        write_diff(out, &finding.diff)?;
    }
    writeln!(out)
}

fn write_diff(out: &mut impl Write, diff: &str) -> io::Result<()> {
    for line in diff.lines() {
        let style = match line.bytes().next() {
            _ if line.starts_with("+++ ") || line.starts_with("--- ") => BOLD,
            Some(b'+') => GREEN,
            Some(b'-') => RED,
            Some(b'@') => DIM,
            _ => anstyle::Style::new(),
        };
        writeln!(out, "    {style}{}{style:#}", plain(line))?;
    }
    Ok(())
}

/// `3 tests: 2 repaired, 1 broken`.
pub(super) fn tally(report: &Report, written: bool) -> String {
    let tallies = VERDICTS.into_iter().filter_map(|verdict| {
        let tests = report.tests.iter().filter(|test| test.verdict == verdict).count();
        let name = if verdict == Verdict::Repaired && !written { "repairable" } else { verdict_name(verdict) };
        (tests > 0).then(|| format!("{tests} {}", name.replace("needs-", "to ")))
    });
    let tallies = tallies.collect::<Vec<_>>().join(", ");
    format!("{}: {tallies}", count(report.tests.len(), "test"))
}

fn write_summary(out: &mut impl Write, report: &Report, written: bool) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", tally(report, written))?;
    let (steps, unchecked) = report.tests.iter().fold((0, 0), |sum, test| (sum.0 + test.steps, sum.1 + test.unchecked));
    let style = if unchecked > 0 { YELLOW } else { DIM };
    writeln!(out, "{}: {style}{unchecked} unchecked for lack of evidence{style:#}", count(steps as usize, "step"))?;
    let kept = report.preservation;
    let measures = [("SCP", kept.screens), ("CCP", kept.connections), ("TAP", kept.actions)].map(|(name, share)| {
        let figure = ratio(share).map_or("n/a".to_owned(), |ratio| format!("{ratio:.2}"));
        format!("{name} {figure} ({}/{})", share.kept, share.total)
    });
    writeln!(out, "{}", measures.join(", "))?;

    let with = |status| report.findings.iter().filter(|finding| finding.status == status).count();
    let (applied, files) = (count(with(Status::Applied), "repair"), count(report.files.len(), "file"));
    match (report.files.is_empty(), written) {
        (true, _) => {}
        (false, true) => writeln!(out, "Wrote {applied} to {files}.")?,
        (false, false) => writeln!(out, "Nothing was changed. --write applies {applied} to {files}.")?,
    }
    if with(Status::Proposed) > 0 {
        writeln!(out, "--accept all also applies the {} marked for review.", count(with(Status::Proposed), "repair"))?;
    }
    Ok(())
}

pub(super) fn test_names<'a>(finding: &'a Finding, report: &'a Report) -> impl Iterator<Item = &'a str> {
    finding.tests.iter().map(|&test| report.tests[test as usize].name.as_str())
}

fn ratio(share: Share) -> Option<f64> {
    (share.total > 0).then(|| f64::from(share.kept) / f64::from(share.total))
}

/// Its name in JSON, and its heading.
pub(super) fn cause_names(cause: Cause) -> (&'static str, &'static str) {
    match cause {
        Cause::LocatorChanged => ("locator-changed", "Locator no longer finds its element"),
        Cause::WrongElement => ("wrong-element", "Locator now finds another element"),
        Cause::StepsAdded => ("steps-added", "The app needs more steps"),
        Cause::StepsDropped => ("steps-dropped", "Steps are no longer needed"),
        Cause::RouteChanged => ("route-changed", "The route changed"),
        Cause::ExpectationChanged => ("expectation-changed", "A check expects something else"),
        Cause::ElementGone => ("element-gone", "Gone from the app, which may be a bug"),
        Cause::DeadCheck => ("dead-check", "Passes whatever the app does"),
        Cause::Crash => ("crash", "The app stopped"),
        Cause::Timing => ("timing", "The test was too early"),
        Cause::RemovedKeyword => ("removed-keyword", "A keyword no longer exists"),
        Cause::NoEvidence => ("no-evidence", "Too little evidence"),
        Cause::NewTest => ("new-test", "New tests"),
    }
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Applied => "applied",
        Status::Proposed => "proposed",
        Status::Rejected => "rejected",
        Status::Unrepaired => "unrepaired",
    }
}

pub(super) fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Intact => "intact",
        Verdict::Repaired => "repaired",
        Verdict::NeedsReview => "needs-review",
        Verdict::Broken => "broken",
        Verdict::Unchecked => "unchecked",
    }
}
