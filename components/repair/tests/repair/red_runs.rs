//! Repair with no old evidence. The real `output.xml` of a real run is tested end to end.

use std::collections::BTreeMap;

use tapmend_types::findings::{Cause, Report, Verdict};

use crate::REVIEW;
use crate::fixture::{App, open, options, test};

const NEW: App = App("
    home: Notes | Add note#add_note > editor | Search#search | ~Nothing here#empty
    editor: New note | _Subject#subject_field | Save#save > home
    ask: Leave now? | No#no | Yes#yes");

fn repair(lines: &[&str], evidence: BTreeMap<String, String>) -> Report {
    open(&test(lines), BTreeMap::new(), evidence).unwrap().repair(&options(true)).unwrap()
}

/// Results in which the last of the lines failed with `message` on `screen`.
fn red_run(lines: &[&str], message: &str, screen: Option<&str>) -> String {
    let source = screen.map(|name| NEW.files()[&format!("{name}.xml")].replace('<', "&lt;"));
    let calls = lines.iter().enumerate().map(|(index, line)| {
        let (keyword, argument) = line.split_once("    ").unwrap();
        let outcome = match &source {
            _ if index + 1 < lines.len() => r#"<status status="PASS"/>"#.to_owned(),
            Some(source) => format!(r#"<msg level="INFO">{source}</msg><status status="FAIL">{message}</status>"#),
            None => format!(r#"<status status="FAIL">{message}</status>"#),
        };
        format!(r#"<kw name="{keyword}"><arg>{argument}</arg>{outcome}</kw>"#)
    });
    let test = format!(r#"<test name="The Test">{}<status status="FAIL"/></test>"#, calls.collect::<String>());
    format!(
        r#"<robot generated="2027-01-02T10:00:00"><suite source="C:\ci\suite.robot">{test}<status status="FAIL"/></suite></robot>"#
    )
}

fn results(text: String) -> BTreeMap<String, String> {
    BTreeMap::from([("output.xml".to_owned(), text)])
}

#[test]
fn a_failed_locator_gets_a_fix_for_review_from_its_own_words() {
    let lines = ["Click Element    id=search", "Click Element    id=add"];
    let report =
        repair(&lines, results(red_run(&lines, "Element locator 'id=add' did not match any elements.", Some("home"))));
    assert_eq!((report.findings[0].cause, report.findings[0].confidence), (Cause::LocatorChanged, REVIEW));
    assert_eq!(String::from_utf8_lossy(&report.files[0].content), test(&lines).replace("id=add", "id=add_note"));
}

#[test]
fn each_failure_is_sorted_by_its_cause_and_put_on_its_line() {
    let cases = [
        ("Click Element    id=discard", "did not match any elements", Some("editor"), Cause::ElementGone),
        ("Click Element    id=discard", "did not match any elements", Some("ask"), Cause::RouteChanged),
        ("Click Element    id=save", "did not match any elements", Some("editor"), Cause::Timing),
        (
            "Page Should Not Contain Element    id=save",
            "should not have contained",
            Some("editor"),
            Cause::ExpectationChanged,
        ),
        ("Click Element    id=save", "the instrumentation process is not running", None, Cause::Crash),
        ("Long Press    id=save", "No keyword with name 'Long Press' found.", None, Cause::RemovedKeyword),
        ("Click Element    id=save", "did not match any elements", None, Cause::NoEvidence),
    ];
    for (line, message, screen, cause) in cases {
        let lines = ["Click Element    id=add_note", line];
        let report = repair(&lines, results(red_run(&lines, message, screen)));
        assert_eq!((report.findings[0].cause, report.findings[0].place.line), (cause, 4), "{line} on {screen:?}");
        assert_eq!((report.files.len(), report.tests[0].verdict), (0, Verdict::Broken));
    }
}

#[test]
fn the_second_of_two_equal_calls_is_told_from_the_first() {
    let lines = ["Click Element    id=search"; 2];
    let report = repair(&lines, results(red_run(&lines, "did not match any elements", None)));
    assert_eq!(report.findings[0].place.line, 4);
}

#[test]
fn a_rerun_has_the_last_word_and_results_cut_short_are_read() {
    let lines = ["Click Element    id=search"];
    let red = red_run(&lines, "did not match any elements", None);
    let green = red.replace("FAIL", "PASS").replace("T10", "T11").replace("</suite></robot>", "<te");
    let report = repair(&lines, BTreeMap::from([("a.xml".to_owned(), green), ("b.xml".to_owned(), red)]));
    assert_eq!((report.findings.len(), report.tests[0].verdict), (0, Verdict::Intact));
}

#[test]
fn screens_alone_give_fixes_for_review_and_leave_the_unseen_unchecked() {
    let lines = [
        "Click Element    id=add",
        "Input Text    id=subject    milk",
        "Click Element    id=save",
        "Click Element    id=export",
    ];
    let dumps = NEW.files().into_iter().filter(|(name, _)| name.ends_with(".xml")).collect();
    let report = repair(&lines, dumps);
    let expected = test(&lines).replace("id=add", "id=add_note").replace("id=subject", "id=subject_field");
    assert_eq!(String::from_utf8_lossy(&report.files[0].content), expected);
    assert!(report.findings.iter().all(|finding| finding.confidence == REVIEW));
    assert_eq!(report.tests[0].unchecked, 1);
}
