//! Rewritten locators, and inserted and deleted lines.

use tapmend_script::{CallId, NewStep, Side, TargetId};
use tapmend_ui::{Direction, Locator, Strategy};

use crate::harness::{Files, files, script, test};

#[test]
fn an_inline_locator_keeps_its_way_of_writing_where_that_stays_valid() {
    let cases = [
        ("save", "id=store", "store"),
        ("save", "id=a=b", "id=a=b"),
        ("save", "accessibility_id=Save", "accessibility_id=Save"),
        ("ID = save", "id=store", "ID = store"),
        ("//a", "xpath=//b", "//b"),
        ("//a", "xpath=(//b)[2]", "xpath=(//b)[2]"),
        ("xpath=//a", "//b", "xpath=//b"),
        ("xpaht=//a", "//a", "xpath=//a"),
    ];
    for (old, new, written) in cases {
        let suite = test(&format!("\n    Click Element    {old}    # note"));
        assert_eq!(suite.rewrites(old, new), [format!("Click Element    {written}    # note")]);
    }
}

#[test]
fn the_definition_comes_first_and_then_each_call() {
    let suite = test(
        "
    Click Element    ${SAVE}
    Press    ${SAVE}
*** Variables ***
${SAVE}    ${BUTTON}
${BUTTON}    id=save
*** Keywords ***
Press
    [Arguments]    ${it}
    Click Element    ${it}",
    );
    assert_eq!(suite.read().targets.len(), 1);
    assert_eq!(suite.read().targets[0].definition.line, 7);
    assert_eq!(suite.rewrites("id=save", "id=ok"), ["${BUTTON}    id=ok", "Click Element    id=ok", "Press    id=ok"]);
    let through = suite.read().rewrites_through(TargetId(0), &Locator::new(Strategy::Id, "ok"), &[CallId(1)]);
    assert_eq!(through.iter().map(|it| it.only_through).collect::<Vec<_>>(), [None, Some(CallId(1))]);
}

#[test]
fn a_built_locator_changes_in_the_piece_that_differs() {
    let suite = test(
        "
    Click Element    ${SAVE}
    Click Element    id=${APP}:id/other
*** Variables ***
${APP}    org.notes
${SAVE}    id=${APP}:id/save",
    );
    let old = "id=org.notes:id/save";
    assert_eq!(suite.rewrites(old, "id=org.notes:id/ok")[0], "${SAVE}    id=${APP}:id/ok");
    assert_eq!(suite.rewrites(old, "id=com.memo:id/save")[0], "${APP}    com.memo");
    assert_eq!(suite.rewrites(old, "accessibility_id=Save")[0], "${SAVE}    accessibility_id=Save");
}

#[test]
fn a_keyword_that_serves_many_callers_is_changed_at_the_caller() {
    let suite = test(
        "
    Choose    Save
    Choose    Quit
    I pick \"Open\" from \"File\"
*** Keywords ***
Choose
    [Arguments]    ${label}
    Click Element    //*[@text='${label}' or @label='${label}']
I pick \"${item}\" from \"${menu}\"
    Click Element    id=${menu}_${item}",
    );
    let old = "//*[@text='Save' or @label='Save']";
    assert_eq!(suite.read().targets[0].definition.line, 3);
    assert_eq!(suite.rewrites(old, "//*[@text='Keep' or @label='Keep']"), ["Choose    Keep"]);
    assert_eq!(suite.rewrites(old, "id=keep"), [""; 0]);
    assert_eq!(suite.rewrites("id=File_Open", "id=File_Load")[0], "I pick \"Load\" from \"File\"");
    assert!(!suite.rewrites("id=File_Open", "id=File_a\" from \"b").concat().contains("I pick"));
}

#[test]
fn a_keyword_is_never_made_to_ignore_its_argument() {
    let keyword = |line| {
        format!(
            "\n*** Keywords ***\nPress\n    [Arguments]    ${{it}}=${{SAVE}}\n    {line}\n*** Variables ***\n${{SAVE}}    save"
        )
    };
    let built = test(&format!("\n    Press    save{}", keyword("Click Element    //a[@b='${it}']")));
    assert_eq!(built.rewrites("//a[@b='save']", "id=ok"), [""; 0]);
    let text = test(&format!("\n    Press    save{}", keyword("Click Text    ${it}")));
    assert_eq!(text.rewrites("save", "id=ok"), [""; 0]);
    let default = test(&format!("\n    Press\n    Press    other{}", keyword("Click Element    ${it}")));
    assert_eq!(default.rewrites("save", "ok"), ["${SAVE}    ok"]);
}

#[test]
fn a_call_that_also_uses_the_variable_by_itself_cannot_be_changed_alone() {
    let keyword = "*** Keywords ***\nPress\n    [Arguments]    ${it}\n    Tap    ${it}\n    Tap    ${A}";
    let suite = test(&format!("\n    Press    ${{A}}\n{keyword}\n*** Variables ***\n${{A}}    a"));
    assert_eq!(suite.rewrites("a", "b"), ["${A}    b", "Tap    b"]);
}

#[test]
fn a_call_that_does_more_than_its_steps_is_not_removed() {
    for (line, is_removable) in
        [("Log    a", true), ("Set Suite Variable    $A    a", false), ("Should Exist    a", false)]
    {
        let suite = test(&format!("\n    Confirm\n*** Keywords ***\nConfirm\n    Tap    yes\n    {line}")).read();
        assert_eq!(suite.remove(CallId(0)).is_some(), is_removable, "{line}");
        assert!(suite.remove(CallId(1)).is_some());
    }
}

#[test]
fn a_new_strategy_touches_every_caller_that_supplies_the_prefix() {
    let suite = test(
        "
    Wait Until Page Contains Element    id=${SAVE}
    Click Element    id=${SAVE}
*** Variables ***
${SAVE}    save",
    );
    assert_eq!(suite.rewrites("id=save", "id=btn_save")[0], "${SAVE}    btn_save");
    let expected = "Wait Until Page Contains Element    accessibility_id=${SAVE}
Click Element    accessibility_id=${SAVE}
${SAVE}    Keep";
    assert_eq!(suite.rewrites("id=save", "accessibility_id=Keep")[0], expected);
}

#[test]
fn a_variable_with_another_use_is_never_changed() {
    let uses = [
        "Input Text    id=field    ${WORD}",
        "Element Text Should Be    id=title    ${WORD}",
        "Page Should Contain Text    ${WORD}",
        "Should Be Equal    ${x}    ${WORD}",
        "Python Keyword    ${WORD}",
        "IF    $WORD == 'x'    Log    x",
        "IF    False    Input Text    id=field    ${WORD}",
        "Log    x\n*** Keywords ***\nUnused\n    Input Text    id=field    ${WORD}",
    ];
    for other in uses {
        let suite =
            test(&format!("\n    Click Element    ${{WORD}}\n    {other}\n*** Variables ***\n${{WORD}}    save"));
        assert_eq!(suite.rewrites("save", "ok"), ["Click Element    ok"], "{other}");
    }
}

#[test]
fn values_from_the_command_line_and_pinned_lines_are_left_alone() {
    let suite = test("\n    Click Element    ${SAVE}\n*** Variables ***\n${SAVE}    id=a    # tapmend: ignore");
    assert_eq!(suite.rewrites("id=a", "id=c"), ["Click Element    id=c"]);
    assert_eq!(suite.with_variable("SAVE", "id=b").rewrites("id=b", "id=c"), ["Click Element    id=c"]);
}

#[test]
fn templates_filled_by_keywords_are_edited_around_their_holes() {
    let suite = test(
        "
    ${one} =    Format String    ${ROW}    Milk
    Click Element    ${one}
    ${two} =    Replace String    ${CELL}    NAME    Eggs
    Click Element    ${two}
*** Variables ***
${ROW}    //row[@text='{}']
${CELL}    //cell[@text='NAME']",
    );
    assert_eq!(suite.rewrites("//row[@text='Milk']", "//item[@text='Milk']")[0], "${ROW}    //item[@text='{}']");
    assert_eq!(
        suite.rewrites("//row[@text='Milk']", "//row[@text='Tea']")[0],
        "${one} =    Format String    ${ROW}    Tea"
    );
    assert_eq!(
        suite.rewrites("//cell[@text='Eggs']", "//NAME[@text='Eggs']"),
        ["Click Element    //NAME[@text='Eggs']"]
    );
}

#[test]
fn variable_files_are_edited_in_their_own_style() {
    let cases = [
        ("v.yaml", "é: 1\nA: id=a  # note", "A: id=it's  # note"),
        ("v.yaml", "A: 'id=a'  # note", "A: 'id=it''s'  # note"),
        ("v.yml", "A: \"id=a\"  # note", "A: \"id=it's\"  # note"),
        ("v.json", "{\"A\": \"id=a\"}", "{\"A\": \"id=it's\"}"),
        ("v.py", "A = r'id=a'  # note", "A = \"id=it's\"  # note"),
        ("v.py", "P = 'id='\nA = f\"{P}a\"", "A = f\"{P}it's\""),
    ];
    for (path, text, expected) in cases {
        let suite =
            format!("*** Settings ***\nVariables    {path}\n*** Test Cases ***\nT\n    Click Element    ${{A}}");
        assert_eq!(files(&[("suite.robot", &suite), (path, text)]).rewrites("id=a", "id=it's")[0], expected);
    }
}

#[test]
fn text_keywords_stay_for_text_and_become_element_keywords_otherwise() {
    let suite =
        test("\n    AppiumLibrary.Click Text    Save    exact_match=True\n    Wait Until Page Contains    Saved    5s");
    let first = |old, strategy, value| suite.changed_lines(&suite.rewritten(old, &Locator::new(strategy, value))[0]);
    assert_eq!(first("Save", Strategy::Text, "Keep"), "AppiumLibrary.Click Text    Keep    exact_match=True");
    assert_eq!(first("Save", Strategy::PartialText, "text=x"), "AppiumLibrary.Click Text    text\\=x");
    assert_eq!(first("Save", Strategy::Id, "keep"), "AppiumLibrary.Click Element    id=keep");
    assert_eq!(first("Saved", Strategy::Text, "Kept"), "Wait Until Page Contains    Kept    5s");
    assert_eq!(first("Saved", Strategy::Id, "kept"), "Wait Until Page Contains Element    id=kept    5s");
}

#[test]
fn a_prefix_is_escaped_where_it_would_name_a_parameter() {
    let suite =
        test("\n    Press    save\n*** Keywords ***\nPress\n    [Arguments]    ${name}\n    Click Element    ${name}");
    assert_eq!(suite.rewrites("save", "name=Save"), ["Press    name\\=Save"]);
}

fn tap(id: &str) -> NewStep {
    NewStep::Tap(Locator::new(Strategy::Id, id))
}

fn inserted(suite: &Files, side: Side, steps: &[NewStep]) -> Option<String> {
    Some(suite.edited(&[suite.read().insert(CallId(0), side, steps)?]).text().to_owned())
}

#[test]
fn inserted_lines_copy_their_neighbour() {
    let cases = [
        ("T\n  Click Element  a  # note\n", "T\n  Click Element  a  # note\n  Click Element  id=b\n"),
        ("T\r\n\tClick Element\ta", "T\r\n\tClick Element\ta\r\n\tClick Element\tid=b"),
        ("T\n    Tap\n    ...    a\n\n", "T\n    Tap\n    ...    a\n    Click Element    id=b\n\n"),
        ("| T |\n|  | Tap | a |\n", "| T |\n|  | Tap | a |\n|  | Click Element | id=b |\n"),
        ("T\n    AppiumLibrary.Go Back\n", "T\n    AppiumLibrary.Go Back\n    AppiumLibrary.Click Element    id=b\n"),
    ];
    for (before, after) in cases {
        let text = inserted(&script(&format!("*** Test Cases ***\n{before}")), Side::After, &[tap("b")]);
        assert_eq!(text, Some(format!("*** Test Cases ***\n{after}")));
    }
}

#[test]
fn inserted_steps_read_back_as_what_they_are() {
    let id = Locator::new(Strategy::Id, "b");
    let steps = [
        NewStep::Wait(id.clone()),
        NewStep::LongPress(id),
        NewStep::Tap(Locator::new(Strategy::Text, "Yes")),
        NewStep::Tap(Locator::new(Strategy::Text, "5\" disk")),
        NewStep::Key("menu".into()),
        NewStep::Swipe(Direction::Right),
    ];
    let expected = [
        "Wait id=b",
        "LongPress id=b",
        "Tap Yes",
        "Tap xpath=//*[@text='5\" disk' or @label='5\" disk']",
        "Key(\"menu\")",
        "Swipe(Some(Right))",
        "Tap a",
    ];
    assert_eq!(script(&inserted(&test("\n    Tap    a"), Side::Before, &steps).unwrap()).steps(), expected);
    let old_library = inserted(&test("\n    Reset Application"), Side::After, &steps[1..2]).unwrap();
    assert!(old_library.ends_with("    Long Press    id=b"));
}

#[test]
fn no_line_goes_where_it_would_not_run_with_its_neighbour() {
    let bodies = [
        "\n    [Setup]    Tap    a",
        "\n    [Template]    Tap\n    a",
        "\n    Run Keyword If    $x    Tap    a",
        "\n    Run Keywords    Tap    a    AND    Tap    b",
        "\n    IF    $x    Tap    a",
        "\n    Tap    a    # tapmend: ignore",
    ];
    for body in bodies {
        assert_eq!(inserted(&test(body), Side::Before, &[tap("b")]), None, "{body}");
        assert_eq!(test(body).read().remove(CallId(0)), None, "{body}");
    }
}

#[test]
fn removal_takes_whole_lines_and_leaves_no_body_empty() {
    let suite = test("\n    Tap\n    ...    a\n    Tap    b\nNext\n    ${text} =    Get Text    c\n");
    let read = suite.read();
    let without = |calls: &[CallId]| suite.edited(&read.remove_all(calls).unwrap()).text().to_owned();
    assert!(without(&[CallId(0)]).contains("Test\n    Tap    b\nNext"));
    assert!(without(&[CallId(0), CallId(1)]).contains("Test\n    No Operation\nNext"));
    assert_eq!(read.remove(CallId(2)), None);
}

#[test]
fn truncation_ends_with_a_skip_and_keeps_the_teardown() {
    let suite =
        test("\n    Tap    a\n    IF    $x\n        Tap    b\n    END\n    [Teardown]    Go Back\n    Tap    c\n");
    let cut = suite.edited(&[suite.read().truncate(0, 1, "${gone}  now").unwrap()]);
    assert!(cut.text().ends_with("Test\n    Tap    a\n    Skip    \\${gone} \\ now\n    [Teardown]    Go Back\n"));
    assert_eq!(suite.read().truncate(0, 3, "in the teardown"), None);
}

#[test]
fn new_tests_open_and_close_the_app_as_their_model_does() {
    let new = [("Opens help".to_owned(), vec![tap("help")])];
    let extended = |suite: Files| suite.edited(&suite.read().add_tests(0, &new).unwrap());
    let own = extended(test("\n  Open Application  url\n  Tap  a\n  Close Application\n\n*** Keywords ***\n"));
    let expected =
        "\nOpens help\n  Open Application  url\n  Click Element  id=help\n  Close Application\n\n*** Keywords";
    assert!(own.text().contains(expected), "{}", own.text());

    let shared = extended(test("\n    Tap    a\n*** Settings ***\nSuite Setup    Open Application    url"));
    assert_eq!(shared.steps()[2..], ["Launch", "Close", "Launch", "Tap id=help"]);
    assert!(!shared.read().tests[1].continues);
}
