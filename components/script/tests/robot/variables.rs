//! Where values come from.

use crate::harness::{Files, files, test};

/// What each of `cells` resolves to, given a variable file.
fn resolved(path: &str, text: &str, cells: &[&str]) -> Vec<String> {
    with_file(path, text, cells).steps().iter().map(|step| step["Tap ".len()..].to_owned()).collect()
}

fn with_file(path: &str, text: &str, cells: &[&str]) -> Files {
    let body: String = cells.iter().map(|cell| format!("    Click Text    {cell}\n")).collect();
    files(&[
        ("suite.robot", &format!("*** Settings ***\nVariables    {path}\n*** Test Cases ***\nT\n{body}")),
        (path, text),
    ])
}

#[test]
fn yaml_has_mappings_lists_aliases_and_merges() {
    let yaml = "\u{feff}base: &base\r\n  save: id=save # note\r\n  off: no\r\npage:\r\n  <<: *base\r\n  rows: [a, 'b c', 3]\r\nlong: >-\r\n  one\r\n  two\r\n";
    let cells = ["${page.save}", "${PAGE}[rows][1]", "${page['rows'][-1]}", "${long}"];
    assert_eq!(resolved("v.yaml", yaml, &cells), ["id=save", "b c", "3", "one two"]);
}

#[test]
fn json_escapes_are_decoded() {
    let json = "{\n\t\"a\": {\"b\": [\"\\/\\/x[@t=\\\"\\u00e9\\ud83d\\ude00\\\"]\", null, -1.5e3, true]}\n}";
    assert_eq!(resolved("v.json", json, &["${a.b}[0]", "${a.b}[3]"]), ["//x[@t=\"é😀\"]", "True"]);
}

#[test]
fn python_assignments_are_read_without_running_anything() {
    let python = r#"
"""A docstring
APP = 'not this'
"""
import os
APP: str = 'org.notes'
_id = APP + ":id/"
SAVE = _id + 'save'  # note
ROW = ('//row'
       "[@n='%s']" % 'x')
CELL = "//{}[{n}]".format('cell', n=2)
RAW = r'a\d' + \
    '\x41'
PAGE = dict(ok=f"{_id}ok", more={'a': ['b']})
class Login:
    user = _id + 'user'
    def tap(self):
        user = 'not this'
HOME = os.environ['HOME']
MAYBE = 'a'
if os.name == 'nt':
    MAYBE = 'b'
EDITED = {'a': 'b'}
EDITED['a'] = 'c'
"#;
    let known = ["${SAVE}", "${ROW}", "${CELL}", "${RAW}", "${PAGE.ok}", "${PAGE.more.a}[0]", "${Login.user}"];
    let expected =
        ["org.notes:id/save", "//row[@n='x']", "//cell[2]", "a\\dA", "org.notes:id/ok", "b", "org.notes:id/user"];
    assert_eq!(resolved("v.py", python, &known), expected);
    let unknown = ["${HOME}", "${MAYBE}", "${EDITED.a}", "${_id}"];
    assert_eq!(resolved("v.py", python, &unknown), unknown);
    assert_eq!(with_file("v.py", python, &unknown).notices().len(), 4);
}

#[test]
fn python_files_take_values_from_each_other() {
    let page =
        "import os\nimport app as it\nfrom .ids import (SAVE as OK,)\nfrom lib.more import *\nA = it.ID + OK + MORE";
    let mut suite = with_file("v.py", page, &["${A}"]);
    let others = [("app.py", "ID = 'org:'"), ("ids.py", "import v\nSAVE = 'save'"), ("lib/more.py", "MORE = '!'")];
    suite.texts.extend(files(&others).texts);
    assert_eq!(suite.steps(), ["Tap org:save!"]);
    assert_eq!(suite.read().targets[0].definition.line, 1);
}

#[test]
fn a_python_class_named_after_its_file_holds_the_variables() {
    assert_eq!(resolved("Page.py", "class Page:\n    SAVE = 'a'\n", &["${SAVE}"]), ["a"]);
}

#[test]
fn variables_that_python_would_compute_are_reported() {
    let notices = with_file("v.py", "\ndef get_variables():\n    return {}\n", &["a"]).notices();
    assert!(notices[0].starts_with("v.py:2: Python is never run"), "{notices:?}");
}

#[test]
fn a_broken_variable_file_is_a_fault_with_its_line() {
    for (path, text) in [("v.yaml", "a: 1\nb: c: d\n"), ("v.json", "{\n\"a\" 1}"), ("v.py", "a = 1\nb = 'hunter2\n")] {
        let fault = with_file(path, text, &[]).try_read().err().expect(path);
        assert_eq!((fault.file.unwrap().path.as_str(), fault.line), (path, Some(2)));
        assert!(!fault.message.contains("hunter2"));
    }
}

#[test]
fn a_variable_set_in_one_test_reaches_the_next_only_at_suite_level() {
    let suite = test(
        "
    Set Test Variable    ${A}    test
    Set Suite Variable    $B    suite
Next
    Click Text    ${A} ${B}
*** Variables ***
${A}    a
${B}    b",
    );
    assert_eq!(suite.steps(), ["Tap a suite"]);
}

#[test]
fn a_collection_changed_in_place_is_no_longer_known() {
    let suite = test(
        "
    @{rows} =    Create List
    Fill    ${rows}
    FOR    ${row}    IN    @{rows}
        Click Element    ${row}
    END
*** Keywords ***
Fill
    [Arguments]    ${list}
    Append To List    ${list}    id=a",
    );
    assert_eq!(suite.steps(), ["?Tap ${row}"]);
}

#[test]
fn a_value_that_depends_on_an_unknown_condition_is_unknown() {
    let suite = test(
        "
    ${a} =    Set Variable If    ${TABLET}    id=wide    id=narrow
    Click Element    ${a}
    ${b} =    Pick
    Click Element    ${b}
*** Keywords ***
Pick
    IF    ${TABLET}    RETURN    id=wide
    RETURN    id=narrow",
    );
    assert_eq!(suite.steps(), ["Tap ${a}", "Tap ${b}"]);
    assert_eq!(suite.with_variable("TABLET", "True").steps(), ["Tap id=wide", "Tap id=wide"]);
}
