//! Syntax, keywords and control flow.

use tapmend_ui::Strategy;

use crate::harness::{describe, files, script, test};

#[test]
fn library_keywords_become_steps_and_the_rest_is_left_out() {
    let suite = test(
        "
    Open Application    http://localhost:4723    platformName=Android
    Log    hello
    Click Element    id=add
    input_text    text=milk    locator=title
    Sleep    1s
    AppiumLibrary.Wait Until Element Is Visible    //a[@b='c']    timeout=5
    Should Be Equal    a    a
    Page Should Not Contain Element    id=error
    Expect Element    id=spinner    not visible
    Tap    id=row    duration=2s
    Tap    ${{[1, 2]}}
    Press Keycode    82
    Go Back
    Swipe By Percent    50    80    50    20
    Swipe    start_x=900    start_y=5    end_x=100    end_y=5
    Scroll Down    id=last
    Drag And Drop    id=a    id=b
    Capture Page Screenshot
    Close Application",
    );
    let expected = [
        "Launch",
        "Tap id=add",
        "Type title",
        "Wait //a[@b='c']",
        "CheckAbsent id=error",
        "CheckAbsent id=spinner",
        "LongPress id=row",
        "Opaque",
        "Key(\"menu\")",
        "Key(\"back\")",
        "Swipe(Some(Up))",
        "Swipe(Some(Left))",
        "ScrollTo id=last",
        "Check id=a",
        "Check id=b",
        "Opaque",
        "Close",
    ];
    assert_eq!(suite.steps(), expected);
    assert_eq!(suite.notices(), [""; 0]);
}

#[test]
fn text_keywords_keep_their_way_of_matching() {
    let suite = test(
        "
    Click Text    a=b
    Click Text    Save    exact_match=True
    Text Should Be Visible    Done    False
    Page Should Contain Text    Saved
    Xpath Should Match X Times    (//a)[1]    2",
    )
    .read();
    let strategies: Vec<_> = suite.targets.iter().map(|it| it.locator.as_ref().unwrap().strategy).collect();
    use Strategy::*;
    assert_eq!(strategies, [PartialText, Text, PartialText, PageText, XPath]);
}

#[test]
fn every_way_of_laying_out_a_file_reads_the_same() {
    let layouts = [
        "*** Test Cases ***\nT\n    Click Element    id=a b\n",
        "\u{feff}*** Test Cases ***\r\nT\r\n    Click Element    id=a b",
        "*** Test Cases ***\rT\r    Click Element    id=a b\r",
        "*test case\nT\tClick Element\tid=a b\t\t\n",
        "text before\n*** TASKS ***    Action\n\nT\n\n  # note\n\u{a0}\u{a0}Click Element\n  # note\n  ...  id=a b  # note\n",
        "| *** Test Cases *** |\n| T |\n|   | Click Element | id=a b |\n",
        "| *** Test Cases ***\n| T | Click Element\n|  | ... | id=a b | # note\n",
        "Language: Finnish\n*** Testit ***\nT\n    [Alustus]    Oletetaan Click Element    id=a b\n",
        "*** Casos de Teste ***\nT\n    Quando Click Element    id=a\\x20b\n",
    ];
    for layout in layouts {
        assert_eq!(script(layout).steps(), ["Tap id=a b"], "{layout:?}");
        assert_eq!(script(layout).notices(), [""; 0], "{layout:?}");
    }
}

#[test]
fn arguments_reach_user_keywords_in_every_way() {
    let suite = test(
        "
    Press    id=a
    Press    then=id=c    first=id=b
    Press All    id\\=d    id\\=e    last=id=f
    Given I open the \"Notes\" tab
    Row 12 is shown
    ${made}    ${other} =    Make    g
    Click Element    ${made}
    Click Element    ${other}
*** Keywords ***
Press
    [Arguments]    ${first}    ${then}=${first}_too
    Click Element    ${first}
    Click Element    ${then}
Press All
    [Arguments]    @{rest}    &{named}
    Press    @{rest}
    Click Element    ${named}[last]
I open the \"${tab}\" tab
    Click Text    ${tab}
Row ${number:\\d+} is ${state}
    Page Should Contain Element    id=row${number}_${state}
Make
    [Arguments]    ${name}
    RETURN    id=${name}    id=h",
    );
    let expected = ["id=a", "id=a_too", "id=b", "id=c", "id=d", "id=e", "id=f", "Notes"].map(|it| format!("Tap {it}"));
    assert_eq!(suite.steps()[..8], expected);
    assert_eq!(suite.steps()[8..], ["Check id=row12_shown", "Tap id=g", "Tap id=h"]);
}

#[test]
fn a_step_lists_the_calls_that_lead_to_it() {
    let suite = test("\n    Outer\n*** Keywords ***\nOuter\n    Run Keyword    Inner\nInner\n    Go Back").read();
    let lines: Vec<_> = suite.tests[0].steps[0].calls.iter().map(|&call| suite.place(call).line).collect();
    assert_eq!(lines, [3, 6, 8]);
}

#[test]
fn wrappers_run_their_keyword() {
    let suite = test(
        "
    Wait Until Keyword Succeeds    3x    1s    Click Element    a
    ${seen} =    Run Keyword And Return Status    Page Should Contain Element    b
    Run Keyword If    ${seen}    Click Element    c    ELSE IF    1 == 2    Click Element    never    ELSE    Go Back
    Run Keywords    Click Element    d    AND    Run Keyword And Continue On Failure    Click Element    e
    Run Keyword Unless    'a' == 'b'    Click Element    f
    Repeat Keyword    2 times    Click Element    g
    ${name} =    Set Variable    Click Element
    Run Keyword    ${name}    h
    Run Keyword If Test Failed    Click Element    never",
    );
    let expected =
        ["Tap a", "?Check b", "?Tap c", "?Key(\"back\")", "Tap d", "Tap e", "Tap f", "Tap g", "Tap g", "Tap h"];
    assert_eq!(suite.steps(), expected);
}

#[test]
fn known_conditions_are_followed_and_the_other_branch_is_kept_apart() {
    let suite = test(
        "
    IF    '${OS}'.lower() == 'ios' and $OS not in ('a', 'b')
        Click Element    name=Save
    ELSE
        Click Element    id=save
    END
    ${back} =    IF    $OS == 'iOS'    Set Variable    name=Back    ELSE    Set Variable    id=back
    Click Element    ${back}
*** Variables ***
${OS}    android",
    );
    assert_eq!(suite.steps(), ["Tap id=save", "Tap id=back"]);
    let ios = suite.with_variable("os", "iOS");
    assert_eq!(ios.steps(), ["Tap name=Save", "Tap name=Back"]);
    let read = ios.read();
    assert_eq!(read.unreached.iter().map(|step| describe(&read, step)).collect::<Vec<_>>(), ["Tap id=save"]);
}

#[test]
fn what_an_uncertain_branch_assigns_is_unknown() {
    let suite = test(
        "
    ${button} =    Set Variable    id=a
    ${text} =    Get Text    id=title
    IF    $text == 'x'
        ${button} =    Set Variable    id=b
        Click Element    ${button}
    END
    Click Element    ${button}",
    );
    assert_eq!(suite.steps(), ["Check id=title", "?Tap id=b", "Tap ${button}"]);
    assert!(suite.notices()[0].starts_with("suite.robot:9: the locator depends on ${button}"));
}

#[test]
fn steps_after_a_possible_exit_are_optional_until_it_ends() {
    let suite = test(
        "
    Dismiss
    Click Element    after_keyword
    FOR    ${try}    IN RANGE    50
        Click Element    first
        IF    ${FOUND}    BREAK
        Click Element    second
    END
    Click Element    after_loop
    Skip
    Click Element    never
*** Keywords ***
Dismiss
    Return From Keyword If    ${GONE}
    Click Element    dismiss",
    );
    assert_eq!(suite.steps(), ["?Tap dismiss", "Tap after_keyword", "Tap first", "?Tap second", "Tap after_loop"]);
}

#[test]
fn loops_over_known_values_are_unrolled() {
    let suite = test(
        "
    FOR    ${tab}    IN    @{TABS}    c
        IF    '${tab}' == 'b'    CONTINUE
        Click Element    ${tab}
    END
    FOR    ${index}    ${tab}    IN ENUMERATE    @{TABS}    start=1
        Click Element    ${tab}${index + 1}
    END
    FOR    ${key}    ${value}    IN    &{FIELDS}
        Input Text    ${key}    ${value}
    END
    FOR    ${one}    ${two}    IN ZIP    ${TABS}    ${TABS}
        Click Element    ${one}${two}
    END
    :FOR    ${number}    IN RANGE    1    3
    \\    Click Element    old${number}
    WHILE    ${MORE}
        Click Element    more
    END
*** Variables ***
@{TABS}    a    b
&{FIELDS}    user=me",
    );
    let expected =
        ["Tap a", "Tap c", "Tap a2", "Tap b3", "Type user", "Tap aa", "Tap bb", "Tap old1", "Tap old2", "?Tap more"];
    assert_eq!(suite.steps(), expected);
}

#[test]
fn steps_whose_failure_is_caught_are_optional() {
    let suite = test(
        "
    TRY
        Click Element    a
    EXCEPT    *    type=GLOB
        Click Element    b
    FINALLY
        Click Element    c
    END
    GROUP    Name
        Click Element    d
    END",
    );
    assert_eq!(suite.steps(), ["?Tap a", "?Tap b", "Tap c", "Tap d"]);
}

#[test]
fn templates_run_each_row() {
    let suite = script(
        "*** Settings ***
Test Template    Click Element
*** Test Cases ***
Rows    id=a
    FOR    ${it}    IN    b    c
        ${it}
    END
Embedded
    [Template]    Open ${tab} now
    Notes
Off
    [Template]    NONE
    Go Back
*** Keywords ***
Open ${name} now
    Click Text    ${name}",
    );
    assert_eq!(suite.steps(), ["Tap id=a", "Tap b", "Tap c", "Tap Notes", "Key(\"back\")"]);
}

fn runs(suite: &crate::harness::Files) -> Vec<String> {
    let suite = suite.read();
    let line = |test: &tapmend_script::Test| {
        let steps: Vec<_> = test.steps.iter().map(|step| describe(&suite, step)).collect();
        format!("{}{}", if test.continues { "... " } else { "" }, steps.join(", "))
    };
    suite.tests.iter().map(line).collect()
}

#[test]
fn a_test_continues_until_something_relaunches_the_app() {
    let suite = script(
        "*** Settings ***
Suite Setup    Open Application    url
Suite Teardown    Close All Applications
*** Test Cases ***
First
    Click Element    a
Second
    Click Element    b
Third
    [Setup]    Reset Application
    Click Element    c",
    );
    assert_eq!(runs(&suite), ["Launch, Tap a", "... Tap b", "Launch, Launch, Tap c, Close"]);
}

#[test]
fn tests_that_never_launch_the_app_each_start_from_launch() {
    assert_eq!(runs(&test("\n    Click Element    a\nNext\n    Click Element    b")), ["Tap a", "Tap b"]);
}

#[test]
fn folders_pass_their_setups_down() {
    let suite = files(&[
        ("t/__init__.robot", "*** Settings ***\nSuite Setup    Open Application    u\nTest Teardown    Go Back"),
        ("t/B.robot", "*** Test Cases ***\nB\n    Click Element    b\n    [Teardown]    NONE"),
        ("t/a.robot", "*** Test Cases ***\nA\n    Click Element    a"),
        ("t/_draft.robot", "*** Test Cases ***\nDraft\n    Click Element    never"),
    ]);
    assert_eq!(runs(&suite), ["Launch, Tap a, Key(\"back\")", "... Tap b"]);
}

#[test]
fn a_keyword_in_python_is_opaque_and_reported_once_without_its_name() {
    let suite = test("\n    Log in with \"hunter2\"    hunter2\n    Log in with \"hunter2\"\n    Smart Tap    id=save");
    assert_eq!(suite.steps(), ["Opaque", "Opaque", "Opaque id=save"]);
    assert_eq!(suite.notices().len(), 2);
    assert!(!suite.notices().concat().contains("hunter2"));
}

#[test]
fn a_notice_names_the_unknown_variable_and_none_of_the_known_text() {
    let suite =
        test("\n    Click Element    //*[@text='hunter2' and @a='${row}']\n    Input Password    id=p    ${SECRET}");
    assert_eq!(suite.notices().len(), 1);
    assert!(suite.notices()[0].contains("${row}") && !suite.notices()[0].contains("hunter2"));
}

#[test]
fn browser_keywords_and_web_contexts_are_not_taken_for_the_app() {
    let web = test("\n    Click Element    id=a\n*** Settings ***\nLibrary    SeleniumLibrary");
    assert_eq!(web.steps(), ["Opaque"]);
    let hybrid = test(
        "
    Switch To Context    WEBVIEW_1
    Click Element    id=a
    Switch To Context    NATIVE_APP
    Phone.Click Element    id=b
*** Settings ***
Library    AppiumLibrary    5    AS    Phone",
    );
    assert_eq!(hybrid.steps(), ["Opaque", "Tap id=b"]);
}

#[test]
fn a_comment_opts_out_a_step_a_keyword_or_a_file() {
    let body = "
    Click Element    a    # tapmend: ignore
    Click Element    b
    # tapmend: ignore, it is flaky
    Wrapped
    Click Element    ${KEPT}
*** Variables ***
${KEPT}    d    # tapmend: ignore
*** Keywords ***
Wrapped
    Click Element    c";
    assert_eq!(test(body).steps(), ["!Tap a", "Tap b", "!Tap c", "!Tap d"]);
    assert_eq!(script("# tapmend: ignore\n*** Test Cases ***\nT\n    Click Element    a").steps(), ["!Tap a"]);
}

#[test]
fn broken_structure_is_reported() {
    let suite = test("\n    IF    True\n        Go Back\nNext\n    END\n*** Tset Cases ***\nLost\n    Go Back");
    let lines: Vec<_> = suite.notices().iter().map(|it| it.split(": ").next().unwrap().to_owned()).collect();
    assert_eq!(lines, ["suite.robot:3", "suite.robot:6", "suite.robot:7"]);
}
