//! The result of `repair` in the forms that CI systems show.

use std::fmt::Write;

use quick_xml::escape::escape;
use serde_json::{Value, json};

use super::report::{cause_names, test_names, verdict_name};
use super::{confidence_name, count, plain, shown};
use crate::project::Folders;
use crate::sandbox::repairer::findings::{Finding, Report, Status, Verdict};

/// A test fails while any finding on it is not written to the suite, and is skipped if it could not be checked.
pub fn junit(report: &Report, folders: &Folders, written: bool) -> String {
    let mut open = vec![Vec::new(); report.tests.len()];
    for finding in report.findings.iter().filter(|finding| !(written && finding.status == Status::Applied)) {
        let line = plain(&format!("{}: {}", shown(&finding.place, folders), sentence(finding)));
        finding.tests.iter().for_each(|&test| open[test as usize].push(line.clone()));
    }
    let mut cases = String::new();
    for (test, findings) in report.tests.iter().zip(&open) {
        let [name, file] = [&test.name, &test.place.path].map(|text| escape(plain(text)).into_owned());
        let outcome = match test.verdict {
            verdict if !findings.is_empty() => {
                format!(r#"<failure message="{}">{}</failure>"#, verdict_name(verdict), escape(findings.join("\n")))
            }
            Verdict::Unchecked => {
                format!(r#"<skipped message="{} with no evidence"/>"#, count(test.unchecked as usize, "step"))
            }
            _ => String::new(),
        };
        let _ = writeln!(
            cases,
            r#"  <testcase name="{name}" classname="{file}" file="{file}" line="{}">{outcome}</testcase>"#,
            test.place.line
        );
    }
    let failures = open.iter().filter(|findings| !findings.is_empty()).count();
    let skipped = report
        .tests
        .iter()
        .zip(&open)
        .filter(|(test, open)| test.verdict == Verdict::Unchecked && open.is_empty())
        .count();
    let counts = format!(r#"tests="{}" failures="{failures}" errors="0" skipped="{skipped}""#, report.tests.len());
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"tapmend\" {counts}>\n{cases}</testsuite>\n")
}

/// SARIF 2.1.0, with paths relative to the suite's root.
pub fn sarif(report: &Report) -> String {
    let file = |path: &str| json!({"uri": percent_encoding::utf8_percent_encode(path, NOT_IN_PATHS).to_string(), "uriBaseId": "%SRCROOT%"});
    let mut rules: Vec<_> = report.findings.iter().map(|finding| cause_names(finding.cause)).collect();
    rules.dedup();
    let results = report.findings.iter().filter(|finding| finding.status != Status::Rejected).map(|finding| {
        let mut result = json!({
            "ruleId": cause_names(finding.cause).0,
            "level": if finding.status == Status::Unrepaired { "error" } else { "warning" },
            "message": {"text": sentence(finding).replace('[', "\\[").replace(']', "\\]")},
            "locations": [{"physicalLocation": {"artifactLocation": file(&finding.place.path), "region": {"startLine": finding.place.line.max(1)}}}],
            "partialFingerprints": {"tapmendKey/v1": finding.key},
        });
        let changes = finding.edits.chunk_by(|a, b| a.path == b.path).map(|edits| {
            let replacements = edits.iter().map(|edit| {
                json!({"deletedRegion": {"byteOffset": edit.start, "byteLength": edit.end - edit.start}, "insertedContent": {"text": edit.text}})
            });
            json!({"artifactLocation": file(&edits[0].path), "replacements": Value::from_iter(replacements)})
        });
        if !finding.edits.is_empty() {
            result["fixes"] = json!([{"description": {"text": finding.proposal}, "artifactChanges": Value::from_iter(changes)}]);
        }
        result
    });
    let rules = rules.into_iter().map(|(id, heading)| json!({"id": id, "shortDescription": {"text": heading}}));
    let tool =
        json!({"driver": {"name": "tapmend", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)}});
    format!("{:#}\n", json!({"version": "2.1.0", "runs": [{"tool": tool, "results": Value::from_iter(results)}]}))
}

const NOT_IN_PATHS: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// For a pull request. Everything that comes from the app or the suite stands in a code block, so it stays text.
pub fn markdown(report: &Report, folders: &Folders) -> String {
    let mut page = format!("## tapmend\n\n{}\n", super::report::tally(report, false));
    for group in report.findings.chunk_by(|a, b| a.cause == b.cause) {
        let _ = writeln!(page, "\n### {} ({})", cause_names(group[0].cause).1, group.len());
        for finding in group {
            let tests = test_names(finding, report).take(10).collect::<Vec<_>>().join(", ");
            let text = plain(&format!(
                "{}: {}\nTests: {tests}\n{}",
                shown(&finding.place, folders),
                sentence(finding),
                finding.diff.replace('\r', "")
            ));
            let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            let _ = writeln!(page, "\n{fence}diff\n{}\n{fence}", text.trim_end());
        }
    }
    page
}

fn sentence(finding: &Finding) -> String {
    let repair = finding
        .confidence
        .map_or("No repair".to_owned(), |it| format!("Repair ({}): {}", confidence_name(it), finding.proposal));
    format!("{}. {repair}. Reason: {}.", finding.summary, finding.reason)
}
