//! Which files are read, and which definition wins.

use tapmend_script::Loader;

use crate::harness::{Files, files};

fn importing(settings: &str, others: &[(&str, &str)]) -> Files {
    let suite = format!("*** Settings ***\n{settings}\n*** Test Cases ***\nT\n    Click Element    ${{SAVE}}");
    files(&[&[("tests/suite.robot", suite.as_str())], others].concat())
}

const SAVE: &str = "*** Variables ***\n${SAVE}    id=save";

#[test]
fn a_resource_is_found_however_its_path_is_written() {
    let paths = [
        "../res/Page.resource",
        "${CURDIR}/../res/Page.resource",
        "${CURDIR}${/}..${/}res${/}Page.resource",
        "${EXECDIR}/res/Page.resource",
        "..\\\\res\\\\Page.resource",
        "../RES/page.resource",
        "res/Page.resource",
    ];
    for path in paths {
        let suite = importing(&format!("Resource    {path}"), &[("res/Page.resource", SAVE)]);
        assert_eq!((suite.steps(), suite.notices()), (vec!["Tap id=save".into()], vec![]), "{path}");
    }
}

#[test]
fn a_variable_in_a_path_comes_from_an_earlier_import_or_the_command_line() {
    let platforms =
        [("tests/android.yaml", "SAVE: id=save"), ("tests/ios.yaml", "SAVE: name=Save"), ("tests/os.py", "OS = 'ios'")];
    let settled = importing("Variables    os.py\nVariables    ${OS}.yaml", &platforms);
    assert_eq!(settled.steps(), ["Tap name=Save"]);
    assert_eq!(settled.with_variable("OS", "android").steps(), ["Tap id=save"]);
    let notice = &importing("Variables    ${OS}.yaml", &platforms).notices()[0];
    assert!(notice.starts_with("tests/suite.robot:2") && notice.contains("${OS}") && notice.contains("--variable"));
}

#[test]
fn imports_by_keyword_follow_their_conditions() {
    let setup = "Suite Setup    Run Keyword If    $OS == 'ios'    Import Resource    ios.resource    ELSE    Import Variables    android.json";
    let platforms = [("tests/ios.resource", SAVE), ("tests/android.json", "{\"SAVE\": \"id=other\"}")];
    assert_eq!(importing(setup, &platforms).with_variable("OS", "ios").steps(), ["Tap id=save"]);
    assert_eq!(importing(setup, &platforms).with_variable("OS", "android").steps(), ["Tap id=other"]);
    assert_eq!(importing(setup, &platforms).steps(), ["Tap ${SAVE}"]);
}

#[test]
fn the_first_definition_wins_and_cycles_end() {
    let a = "*** Settings ***\nResource    b.resource\nResource    a.resource";
    let b = format!("*** Settings ***\nResource    a.resource\n{SAVE}");
    let others = [("tests/a.resource", a), ("tests/b.resource", &b), ("tests/c.yaml", "SAVE: id=late")];
    assert_eq!(importing("Resource    a.resource\nVariables    c.yaml", &others).steps(), ["Tap id=save"]);
}

#[test]
fn suites_with_the_same_imports_keep_their_own_variables() {
    let suite = |own| {
        format!(
            "*** Settings ***\nResource    page.resource\n*** Variables ***\n{own}\n*** Test Cases ***\nT\n    Tap    ${{SAVE}}"
        )
    };
    let page = |id| format!("*** Variables ***\n${{SAVE}}    ${{APP}}{id}\n${{APP}}    shared:");
    let suite = files(&[
        ("a/1.robot", &suite("${APP}    own:")),
        ("a/2.robot", &suite("")),
        ("a/page.resource", &page("a")),
        ("b/3.robot", &suite("")),
        ("b/page.resource", &page("b")),
    ]);
    assert_eq!(suite.steps(), ["Tap own:a", "Tap shared:a", "Tap shared:b"]);
}

#[test]
fn a_keyword_in_two_resources_needs_its_owner() {
    let keyword = |id| format!("*** Keywords ***\nOpen\n    Click Element    {id}");
    let suite = "*** Settings ***\nResource    a.resource\nResource    b.resource\n*** Test Cases ***
T\n    b.Open\n    Open\n    Set Library Search Order    a\n    Open";
    let suite = files(&[("suite.robot", suite), ("a.resource", &keyword("a")), ("b.resource", &keyword("b"))]);
    assert_eq!(suite.steps(), ["Tap b", "Opaque", "Tap a"]);
    assert!(suite.notices()[0].contains("several files"));
}

#[test]
fn an_import_that_cannot_be_read_is_reported() {
    let cases = [
        ("Resource    ../../up.resource", "--root"),
        ("Resource    /etc/abs.resource", "--root"),
        ("Resource    C:/abs.resource", "--root"),
        ("Resource    gone.resource", "not found"),
        ("Variables    a/Vars.java", "not read"),
        ("Library    DataDriver", "not read"),
    ];
    for (setting, cause) in cases {
        let notice = &importing(setting, &[]).notices()[0];
        assert!(notice.starts_with("tests/suite.robot:2") && notice.contains(cause), "{notice}");
    }
}

#[test]
fn only_scripts_are_asked_for() {
    let wanted = |listed: &[&str]| Loader::new(listed.iter().map(|it| it.to_string()).collect(), Vec::new()).wanted();
    assert_eq!(wanted(&["a.ROBOT", "notes.txt", "output.xml", "b.json", ".venv/c.robot", "d.resource"]), ["a.ROBOT"]);
    assert_eq!(wanted(&["requirements.txt", "a.txt", "b.tsv"]), ["a.txt", "b.tsv"]);
    assert_eq!(wanted(&["_work/a.robot", "_work/b.robot"]), ["_work/a.robot", "_work/b.robot"]);
    assert!(files(&[("a.xml", "")]).try_read().err().unwrap().message.contains("no Robot Framework files"));
}

#[test]
fn a_script_in_another_encoding_is_a_fault() {
    for (content, line) in [(&b"*** Test Cases ***\nCaf\xe9"[..], 2), (b"\xff\xfe*\0", 1), (b"*\0*\0", 1)] {
        let fault =
            Loader::new(vec!["a.robot".into()], Vec::new()).add("a.robot".into(), Some(content.into())).unwrap_err();
        assert!(fault.message.contains("UTF-8") && fault.line == Some(line), "{fault:?}");
    }
}
