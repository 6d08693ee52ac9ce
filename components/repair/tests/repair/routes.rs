use tapmend_types::findings::{Cause, Verdict};
use tapmend_types::jobs::Options;

use crate::fixture::{App, options, repair, test};
use crate::{REVIEW, SURE};

const SETTINGS: &str = "settings: Settings | Dark theme#dark | ~Version 3#version";

fn in_toolbar() -> String {
    format!("home: Notes | Add#add | Settings#action_settings > settings\n{SETTINGS}")
}

fn in_menu() -> String {
    format!("home: Notes | Add#add | @More options > menu\nmenu: menu | Help | Settings > settings\n{SETTINGS}")
}

/// An app whose Delete button leads to `next`.
fn deleting(next: &str, more: &str) -> String {
    format!("list: Notes | Milk#note > note | Add#add\nnote: Note | _Body#body | Delete#delete > {next}\n{more}")
}

const DELETE: [&str; 4] = [
    "Click Element    id=note",
    "Click Element    id=delete",
    "Wait Until Page Contains Element    id=add",
    "Page Should Not Contain Element    id=body",
];

#[test]
fn a_menu_is_opened_after_the_checks_and_before_the_guard() {
    let suite = test(&[
        "Page Should Contain Element    id=add",
        "Wait Until Element Is Visible    id=action_settings",
        "Click Element    id=action_settings",
        "Page Should Contain Element    id=version",
    ]);
    let result = repair(&suite, App(&in_toolbar()), App(&in_menu()), &options(false));
    let expected = test(&[
        "Page Should Contain Element    id=add",
        "Wait Until Page Contains Element    accessibility_id=More options",
        "Click Element    accessibility_id=More options",
        r#"Wait Until Element Is Visible    xpath=//android.widget.TextView[@text="Settings"]"#,
        r#"Click Element    xpath=//android.widget.TextView[@text="Settings"]"#,
        "Page Should Contain Element    id=version",
    ]);
    assert_eq!(result.text, expected);
    assert_eq!(result.findings(), [(Cause::StepsAdded, SURE)]);
}

#[test]
fn a_dropped_step_takes_its_guard_with_it() {
    let opening = [
        "Wait Until Element Is Visible    accessibility_id=More options",
        "Click Element    accessibility_id=More options",
    ];
    let rest = ["Click Text    Settings", "Page Should Contain Element    id=version"];
    let result = repair(&test(&[opening, rest].concat()), App(&in_menu()), App(&in_toolbar()), &options(false));
    assert_eq!(result.text, test(&rest));
    assert_eq!(result.findings(), [(Cause::StepsDropped, SURE)]);
}

#[test]
fn a_step_is_not_dropped_from_under_a_check() {
    let suite = test(&[
        "Element Should Be Visible    accessibility_id=More options",
        "Click Element    accessibility_id=More options",
        "Click Text    Settings",
    ]);
    let result = repair(&suite, App(&in_menu()), App(&in_toolbar()), &options(true));
    assert_eq!((result.report.tests[0].verdict, result.text), (Verdict::Broken, suite));
}

#[test]
fn a_new_confirmation_is_answered_yes_before_the_checks_and_only_on_review() {
    let (old, new) = (deleting("list", ""), deleting("ask", "ask: Delete this note? | No#no > list | Yes#yes > list"));
    let by_default = repair(&test(&DELETE), App(&old), App(&new), &options(false));
    assert_eq!((by_default.findings(), &by_default.text), (vec![(Cause::StepsAdded, REVIEW)], &test(&DELETE)));

    let confirmation =
        ["Wait Until Page Contains Element    id=com.example:id/yes", "Click Element    id=com.example:id/yes"];
    let accepted = repair(&test(&DELETE), App(&old), App(&new), &options(true));
    assert_eq!(accepted.text, test(&[&DELETE[..2], &confirmation, &DELETE[2..]].concat()));
}

#[test]
fn a_deed_is_never_declined_and_an_error_never_dismissed() {
    for dialog in ["ask: Delete this note? | No#no > list | Yes#yes", "ask: Something went wrong! | OK#ok > list"] {
        let result = repair(&test(&DELETE), App(&deleting("list", "")), App(&deleting("ask", dialog)), &options(true));
        assert_eq!((result.report.tests[0].verdict, result.text), (Verdict::Broken, test(&DELETE)), "{dialog}");
    }
}

#[test]
fn a_confirmation_that_is_no_longer_asked_is_dropped_only_on_review() {
    let old = deleting("ask", "ask: Delete this note? | No#no > list | Yes#yes > list");
    let answered = |answer| test(&[&DELETE[..2], &[answer], &DELETE[2..]].concat());
    let result = repair(&answered("Click Element    id=yes"), App(&old), App(&deleting("list", "")), &options(true));
    assert_eq!((result.findings(), result.text), (vec![(Cause::StepsDropped, REVIEW)], test(&DELETE)));

    // Without its "No", this test would delete the note.
    let refusing = answered("Click Element    id=no");
    assert_eq!(repair(&refusing, App(&old), App(&deleting("list", "")), &options(true)).text, refusing);
}

#[test]
fn a_link_to_the_wrong_screen_is_not_worked_around() {
    let app = |next| {
        format!(
            "home: Notes | Settings#open > {next} | About#about > about\nabout: About | ~Licence#licence | @Navigate up > home\n{SETTINGS}"
        )
    };
    let suite = test(&["Click Element    id=open", "Click Element    id=dark"]);
    let result = repair(&suite, App(&app("settings")), App(&app("about")), &options(true));
    assert_eq!((result.findings(), result.text), (vec![(Cause::RouteChanged, None)], suite));
}

#[test]
fn a_step_is_inserted_once_in_a_keyword_that_all_its_callers_need() {
    let keyword = "*** Keywords ***\nOpen Settings\n    Click Text    Settings\n";
    let suite =
        format!("{}Another\n    Open Settings\n{keyword}", test(&["Open Settings", "Click Element    id=dark"]));
    let result = repair(&suite, App(&in_toolbar()), App(&in_menu()), &options(false));
    let opening = "    Click Element    accessibility_id=More options\n    Click Text";
    assert_eq!(result.text, suite.replace("    Click Text", opening));
}

#[test]
fn a_step_that_only_one_caller_needs_goes_beside_that_call() {
    let keyword = "*** Keywords ***\nPress\n    [Arguments]    ${text}\n    Click Text    ${text}\n";
    let suite = format!("{}Another\n    Press    Add\n{keyword}", test(&["Press    Settings"]));
    let result = repair(&suite, App(&in_toolbar()), App(&in_menu()), &options(false));
    let opening = "    Click Element    accessibility_id=More options\n    Press    Settings";
    assert_eq!(result.text, suite.replace("    Press    Settings", opening));
}

#[test]
fn no_route_is_longer_than_the_limit() {
    let old = format!("home: Notes | Add#add | Settings#open > settings\n{SETTINGS}");
    let new = format!(
        "home: Notes | Add#add | Settings#open > one\none: Welcome | Next#next > two\ntwo: Tips | Got it#done > settings\n{SETTINGS}"
    );
    let suite = test(&["Click Element    id=open", "Click Element    id=dark"]);
    let verdict =
        |max_path| repair(&suite, App(&old), App(&new), &Options { max_path, ..options(true) }).report.tests[0].verdict;
    assert_eq!([verdict(2), verdict(3)], [Verdict::Broken, Verdict::Repaired]);
}

#[test]
fn a_repair_left_for_review_is_still_offered_after_the_sure_ones_are_written() {
    let old = deleting("list", "");
    let new = deleting("ask", "ask: Delete this note? | No#no > list | Yes#yes > list").replace("#note", "#note_row");
    let written = repair(&test(&DELETE[..2]), App(&old), App(&new), &options(false)).text;
    assert!(written.contains("id=note_row"));
    assert_eq!(repair(&written, App(&old), App(&new), &options(false)).findings(), [(Cause::StepsAdded, REVIEW)]);
}
