use std::collections::BTreeMap;

use tapmend_types::jobs::{Inventory, ProblemKind};

use crate::fixture::{App, open_files, test};

const APP: App = App("home: Notes | Open#open > note | Open all#open_all | Help#help > help
    note: Note | Share#share
    help: Help | ~Ask us#ask");

fn check(path: &str, suite: &str, evidence: Option<App>, library: Option<(u32, u32)>) -> Inventory {
    let (files, new) = ([(path.to_owned(), suite.to_owned())].into(), evidence.map(App::files).unwrap_or_default());
    open_files(files, BTreeMap::new(), new).unwrap().check(library).unwrap()
}

fn robot(lines: &[&str], evidence: Option<App>, library: Option<(u32, u32)>) -> Vec<(ProblemKind, u32)> {
    problems(&check("suite.robot", &test(lines), evidence, library))
}

fn problems(inventory: &Inventory) -> Vec<(ProblemKind, u32)> {
    inventory.problems.iter().map(|problem| (problem.kind, problem.place.line)).collect()
}

#[test]
fn locators_that_no_driver_takes_are_faults() {
    let lines = [
        "Click Element    xpaht=//a",
        "Click Element    //a[@text='x'",
        "Click Element    /hierarchy/android.widget.Button",
        "Click Element    css=.may-work",
        "Click Element    id=${KNOWN_AT_RUN_TIME}",
    ];
    assert_eq!(robot(&lines, None, None), [3, 4, 5].map(|line| (ProblemKind::InvalidLocator, line)));
}

#[test]
fn name_is_a_fault_only_where_it_must_run_on_android() {
    let (click, fault) = ("Click Element    name=Open", [(ProblemKind::InvalidLocator, 4)]);
    let [android, ios, either] =
        ["Android", "iOS", "${OS}"].map(|it| format!("Open Application    url    platformName={it}"));
    assert_eq!(robot(&[&android, click], None, None), fault);
    assert_eq!(robot(&[&either, click], Some(APP), None), fault);
    assert_eq!(robot(&[&either, click], None, None), []);
    assert_eq!(robot(&[&ios, click], Some(APP), None), []);
    assert_eq!(robot(&[&android, &ios, click], None, None), []);
    assert_eq!(robot(&[&android, &format!("Run Keyword If    ${{IOS}}    {click}")], None, None), []);
}

#[test]
fn a_removed_keyword_is_a_fault_from_the_version_that_removed_it() {
    let lines = ["Click A Point    1    2", "Long Press    id=open"];
    assert_eq!(robot(&lines, None, Some((2, 1))), []);
    assert_eq!(robot(&lines, None, Some((3, 1))), [(ProblemKind::RemovedKeyword, 3)]);
    assert_eq!(robot(&lines, None, Some((3, 2))), [3, 4].map(|line| (ProblemKind::RemovedKeyword, line)));
    assert_eq!(robot(&lines, None, None), [3, 4].map(|line| (ProblemKind::OldKeyword, line)));
}

#[test]
fn evidence_shows_weak_locators_and_unvisited_screens() {
    let suite = test(&[
        r#"Click Element    //*[contains(@text, "Open")]"#,
        "Page Should Contain Element    class=android.widget.Button",
    ]);
    let inventory = check("suite.robot", &suite, Some(APP), None);
    assert_eq!(problems(&inventory), [(ProblemKind::Ambiguous, 3), (ProblemKind::Brittle, 4)]);
    let offered: Vec<_> = inventory.problems.iter().map(|problem| problem.suggestion.as_deref().unwrap()).collect();
    assert_eq!(offered, [r#"//android.widget.Button[@resource-id="com.example:id/open"]"#, "id=com.example:id/share"]);
    assert_eq!(inventory.unvisited_screens, ["Help"]);
}

#[test]
fn commands_with_no_header_are_not_passed_over_in_silence() {
    let files = [("a.yaml", "appId: a\n---\n- back\n"), ("b.yaml", "- tapOn: Open\n"), ("config.yaml", "flows: [a]\n")];
    let files = files.map(|(path, text)| (path.to_owned(), text.to_owned())).into();
    let notices = open_files(files, BTreeMap::new(), BTreeMap::new()).unwrap().check(None).unwrap().notices;
    assert_eq!(notices.iter().map(|it| it.place.as_ref().unwrap().path.as_str()).collect::<Vec<_>>(), ["b.yaml"]);
}

#[test]
fn a_flow_is_checked_too_and_offered_selectors() {
    let flow = "appId: com.example\n---\n- tapOn: Open.*\n- tapOn:\n    idd: share\n- runFlow: gone.yaml\n- tapOn: Share\n  index: 1\n";
    let inventory = check("flow.yaml", flow, Some(APP), None);
    use ProblemKind::{Ambiguous, InvalidLocator, InvalidScript};
    assert_eq!(problems(&inventory), [(Ambiguous, 3), (InvalidLocator, 5), (InvalidScript, 6), (InvalidScript, 8)]);
    assert_eq!(inventory.problems[0].suggestion.as_deref(), Some(r#"id: "open""#));
}
