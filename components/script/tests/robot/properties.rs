//! What holds for any text.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use tapmend_script::{CallId, NewStep, Side, TargetId};
use tapmend_ui::{Locator, Strategy as By};

use crate::harness::{Files, files, script};

/// The same on every run.
pub fn samples<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

fn joined(pieces: &'static [&str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 1..most).prop_map(|pieces| pieces.concat())
}

const HOSTILE: [&str; 56] = [
    "a",
    "é",
    "😀",
    "n",
    "x41",
    " ",
    "  ",
    "\t",
    "\n",
    "\r",
    "\u{a0}",
    "\u{85}",
    "\u{2028}",
    "\u{1c}",
    "\u{7f}",
    "\u{feff}",
    "\\",
    "\"",
    "'",
    "${X}",
    "${CURDIR}",
    "${{1/0}}",
    "@{X}",
    "&{X}",
    "%{X}",
    "$",
    "{",
    "}",
    "{}",
    "[",
    "]",
    "[0]",
    "#",
    " #",
    "|",
    " | ",
    "=",
    "text=",
    "name=",
    "exact_match=",
    "separator=",
    "...",
    "ELSE",
    "AND",
    "END",
    "FOR",
    "*",
    ": ",
    ",",
    "- ",
    "%s",
    "null",
    "no",
    "12",
    "&",
    "!",
];

pub fn hostile_texts(count: usize) -> Vec<String> {
    HOSTILE.iter().map(|it| it.to_string()).chain(samples(joined(&HOSTILE, 6), count)).collect()
}

/// How many steps of `places` there are.
pub const PLACES: usize = 20;

/// A suite whose every step finds `old`, each from a different kind of place.
pub fn places(name: &str) -> Files {
    let suite = r#"*** Settings ***
Library    AppiumLibrary
Variables    NAME.yaml
Variables    NAME.json
Variables    NAME_values.py
*** Variables ***
${SECTION}    old    # note
&{DICT}    key=old
@{LIST}    first    old
*** Test Cases ***
Places
    Click Text    old
    Click Text    text=old
    Run Keyword If    True    Click Text    old    ELSE    Fail
    Run Keywords    Click Text    old    AND    No Operation
    Click Text    ${SECTION}
    Click Text    ${DICT.key}
    Click Text    ${LIST}[1]
    Click Text    ${EMPTY}old${EMPTY}
    VAR    ${local}    old
    Click Text    ${local}
    Named    old
    I press "old"
|    | Click Text | old |
    Click Text    ${plain}
    Click Text    ${flow}[0]
    Click Text    ${single}
    Click Text    ${double}
    Click Text    ${json}
    Click Text    ${raw}
    Click Text    ${triple}
Rows
    [Template]    Click Text
    old
*** Keywords ***
Named
    [Arguments]    ${name}    &{rest}
    Click Text    ${name}
I press "${it}"
    Click Text    ${it}
"#;
    files(&[
        (&format!("{name}.robot"), &suite.replace("NAME", name)),
        (&format!("{name}.yaml"), "plain: old # note\nflow: [old, b]\nsingle: 'old'\ndouble: \"old\"\n"),
        (&format!("{name}.json"), "{\"json\": \"old\"}"),
        (&format!("{name}_values.py"), "raw = r'old'\ntriple = \"\"\"old\"\"\"\n"),
    ])
}

/// `places` with `text` written at each definition.
pub fn places_with(name: &str, text: &str) -> Files {
    let (before, locator) = (places(name), Locator::new(By::PartialText, text));
    let suite = before.read();
    let first = |target| suite.rewrites(TargetId(target), &locator).swap_remove(0);
    let edits: Vec<_> = (0..PLACES).map(first).flat_map(|rewrite| rewrite.edits).collect();
    for edit in &edits {
        let replaced = &before.texts[&edit.path][edit.start as usize..edit.end as usize];
        assert_eq!(replaced.trim_start_matches('r').trim_matches(['"', '\'']), "old", "only the literal is touched");
    }
    before.edited(&edits)
}

#[test]
fn any_text_reads_back_as_itself_and_needs_no_second_rewrite() {
    for text in hostile_texts(200) {
        let after = places_with("suite", &text);
        assert_eq!(after.steps(), vec![format!("Tap {text}"); PLACES], "{after:?}");
        let suite = after.read();
        let mut again =
            (0..PLACES).flat_map(|target| suite.rewrites(TargetId(target), &Locator::new(By::PartialText, &text)));
        assert!(again.next().is_none());
    }
}

const FRAGMENTS: [&str; 50] = [
    "\n",
    "\n    ",
    "\n    ",
    "\n    ",
    "\r\n\t",
    "    ",
    "    ",
    "    ",
    "  ",
    " ",
    "\u{a0}",
    "\n| ",
    "\n|  | ",
    " | ",
    "...",
    "# c",
    "\\",
    "é",
    "Click Element",
    "Click Text",
    "\n    Tap    id=${A}",
    "K",
    "K ${A}",
    "a",
    "id=a",
    "${A}",
    "${A}=",
    "@{A}",
    "&{A}",
    "${A}[",
    "${",
    "${{",
    "}",
    "]",
    "IF",
    "ELSE",
    "END",
    "FOR",
    "IN",
    "TRY",
    "VAR",
    "RETURN",
    "Run Keyword If",
    "Set Suite Variable",
    "Format String",
    "[Arguments]",
    "[Template]",
    "\n*** Keywords ***\nK",
    "\n*** Variables ***\n${A}    ",
    "\n*** Test Cases ***\nT",
];

#[test]
fn no_script_makes_reading_or_editing_panic() {
    let steps = [NewStep::Key("back".into())];
    for body in samples(joined(&FRAGMENTS, 60), 1_000) {
        let before = script(&format!("*** Test Cases ***\nT\n    {body}"));
        let suite = before.read();
        let rewrites = (0..suite.targets.len()).flat_map(|it| suite.rewrites(TargetId(it), &Locator::new(By::Id, "é")));
        let calls = (0..suite.calls.len()).map(CallId);
        let lines = calls.flat_map(|it| {
            [suite.insert(it, Side::Before, &steps), suite.insert(it, Side::After, &steps), suite.remove(it)]
        });
        let tests = [
            suite.truncate(0, 0, "why"),
            suite.add_tests(0, &[("New".into(), steps.to_vec())]).and_then(|mut it| it.pop()),
        ];
        for edits in rewrites.map(|it| it.edits).chain(lines.chain(tests).flatten().map(|edit| vec![edit])) {
            before.edited(&edits).read();
        }
    }
}

#[test]
fn no_variable_file_makes_reading_panic() {
    const PIECES: [&str; 26] = [
        "a", "é", " ", "\n", "\n  ", "a = ", "a: ", "'", "\"", "'''", "\\", "f'{a}", "{", "}", "[", "]", "(", ")", ",",
        "%", "+", ".", "1", "- ", "&a *a", "class a:",
    ];
    for text in samples(joined(&PIECES, 16), 1_000) {
        for path in ["v.py", "v.yaml", "v.json"] {
            let suite = format!("*** Settings ***\nVariables    {path}\n*** Test Cases ***\nT\n    Tap    ${{a}}");
            let read = files(&[("suite.robot", &suite), (path, &text)]).try_read();
            assert!(read.map_or_else(|fault| fault.line.is_some(), |suite| suite.targets.len() <= 1));
        }
    }
}

/// Lines of keywords and arguments, in every layout, for comparison with Robot's parser.
pub fn layouts(count: usize) -> Vec<String> {
    const PIECES: [&str; 28] = [
        "\n",
        "\n    ",
        "\r\n  ",
        "\n\t",
        "\n ",
        "\n    ...",
        "\n...  ",
        "\n| ",
        "\n|  | ",
        "\n|",
        " | ",
        " |",
        "|",
        "    ",
        "\t",
        " ",
        "\u{a0}",
        "\u{2003}",
        "\u{1f}",
        "#",
        "\\",
        "a",
        "b",
        "é",
        "${x}",
        "${y}[0] =",
        "=",
        "...",
    ];
    samples(joined(&PIECES, 40), count).iter().map(|body| format!("*** Keywords ***\nK\n    {body}")).collect()
}
