use tapmend_types::findings::{Cause, Verdict};

use crate::fixture::{App, options, repair, test};
use crate::{REVIEW, SURE};

const NOTES: App = App("
    home: Notes | Add note#add > editor | Search#search | ~No notes yet#empty
    editor: New note | _Title#title | Save#save > home | Discard#discard > home");

const REWORDED: App = App("
    home: Notes | Add#add > editor | Search#search | ~Nothing here#empty
    editor: New note | _Title#title | Save#save > home | Discard#discard > home");

const RENAMED: App = App("
    home: Notes | Add note#add_note > editor | Search#search | ~No notes yet#empty_label
    editor: New note | _Title#title | Save#save > home | Discard#discard > home");

const WITHOUT_DISCARD: App = App("
    home: Notes | Add note#add > editor | Search#search | ~No notes yet#empty
    editor: New note | _Title#title | Save#save > home");

#[test]
fn an_unchanged_app_needs_nothing() {
    let suite = test(&["Click Element    id=add", "Input Text    id=title    milk", "Click Text    Save"]);
    let result = repair(&suite, NOTES, NOTES, &options(true));
    assert_eq!(result.findings(), []);
    assert_eq!(result.report.tests[0].verdict, Verdict::Intact);
}

#[test]
fn a_wait_follows_the_action_that_it_guards() {
    let suite = test(&["Wait Until Page Contains    Add note", r#"Click Element    //*[@text="Add note"]"#]);
    let result = repair(&suite, NOTES, REWORDED, &options(false));
    assert_eq!(result.text, suite.replace("Add note", "Add"));
}

#[test]
fn a_check_keeps_its_element_when_the_id_changes() {
    let suite = test(&["Element Text Should Be    id=empty    No notes yet", "Click Element    id=add"]);
    let result = repair(&suite, NOTES, RENAMED, &options(false));
    assert_eq!(result.text, suite.replace("id=empty", "id=empty_label").replace("id=add", "id=add_note"));
}

#[test]
fn the_words_of_a_check_are_reported_and_never_changed() {
    for check in [
        "Page Should Contain Text    No notes yet",
        "Wait Until Page Contains    No notes yet",
        r#"Element Should Be Visible    //*[@text="No notes yet"]"#,
    ] {
        let suite = test(&[check, "Click Element    id=add"]);
        let result = repair(&suite, NOTES, REWORDED, &options(true));
        assert_eq!(result.text, suite);
        assert_eq!(result.findings(), [(Cause::ExpectationChanged, None)], "{check}");
    }
}

#[test]
fn a_definition_that_a_check_shares_is_left_and_the_action_changed_alone() {
    let variables = "*** Variables ***\n${ADD}    //*[@text=\"Add note\"]\n";
    let suite = variables.to_owned() + &test(&["Element Should Be Visible    ${ADD}", "Click Element    ${ADD}"]);
    let result = repair(&suite, NOTES, REWORDED, &options(true));
    assert_eq!(result.text, suite.replace("Click Element    ${ADD}", r#"Click Element    //*[@text="Add"]"#));
    assert_eq!(result.report.tests[0].verdict, Verdict::Broken);
}

#[test]
fn a_definition_is_changed_once_for_all_its_uses() {
    let body = test(&["Wait Until Element Is Visible    ${ADD}", "Click Element    ${ADD}"]);
    let suite = format!("*** Variables ***\n${{ADD}}    id=add\n{body}Another\n    Click Element    ${{ADD}}\n");
    let result = repair(&suite, NOTES, RENAMED, &options(false));
    assert_eq!(result.text, suite.replace("id=add", "id=add_note"));
    assert_eq!(result.findings(), [(Cause::LocatorChanged, SURE)]);
    assert_eq!((result.report.findings[0].place.line, &result.report.findings[0].tests[..]), (2, &[0, 1][..]));
}

#[test]
fn a_definition_that_still_works_on_another_screen_is_left() {
    let app = |id| {
        format!(
            "home: Basket | Next#next > address | Empty#empty\naddress: Address | _Street#street | Next#{id} > home"
        )
    };
    let suite = "*** Variables ***\n${NEXT}    id=next\n".to_owned() + &test(&["Click Element    ${NEXT}"; 2]);
    let result = repair(&suite, App(&app("next")), App(&app("next_step")), &options(true));
    assert!(result.text.contains("${NEXT}    id=next\n"));
    assert!(
        result.text.ends_with("    Click Element    ${NEXT}\n    Click Element    id=next_step\n"),
        "{}",
        result.text
    );
}

#[test]
fn a_removed_control_stays_red_though_its_neighbour_leads_to_the_same_screen() {
    let suite = test(&[
        "Click Element    id=add",
        "Wait Until Page Contains Element    id=discard",
        "Click Element    id=discard",
    ]);
    let result = repair(&suite, NOTES, WITHOUT_DISCARD, &options(true));
    assert_eq!(result.text, suite);
    assert_eq!(result.findings(), [(Cause::ElementGone, None)]);
}

#[test]
fn one_choice_is_not_replaced_by_another_that_leads_on_alike() {
    let old = App("plans: Plans | Monthly#monthly > pay | Yearly#yearly > pay\npay: Summary | ~Total#total");
    let new = App("plans: Plans | Yearly#yearly > pay\npay: Summary | ~Total#total");
    let suite = test(&["Click Element    id=monthly", "Page Should Contain Element    id=total"]);
    assert_eq!(repair(&suite, old, new, &options(true)).text, suite);
}

#[test]
fn a_locator_that_now_finds_another_element_is_broken() {
    let app = |menu| {
        format!(
            "home: Notes | @More options > menu\nmenu: menu | {menu}\nhelp: Help | ~Read on\nabout: About | ~Version"
        )
    };
    let (old, new) = (app("Help > help | About > about"), app("About > about | Help > help"));
    let suite = test(&["Click Element    accessibility_id=More options", "Click Element    id=title"]);
    let result = repair(&suite, App(&old), App(&new), &options(false));
    assert_eq!(result.findings(), [(Cause::WrongElement, SURE)]);
    assert!(result.text.contains(r#"@text="Help""#), "{}", result.text);
}

#[test]
fn a_step_that_opts_out_is_not_edited() {
    let suite = test(&["Click Element    id=search", "Click Element    id=add    # tapmend: ignore"]);
    assert_eq!(repair(&suite, NOTES, RENAMED, &options(true)).text, suite);
}

#[test]
fn no_finding_shows_a_password() {
    let app = |id| format!("login: Sign in | _Name#name | _Password#{id} | Log in#go > home\nhome: Notes | Add#add");
    let suite = test(&[
        "Input Text    id=name    swordfish",
        "Input Password    id=secret    hunter2",
        "Click Element    id=go",
    ]);
    let result = repair(&suite, App(&app("secret")), App(&app("secret_field")), &options(true));
    assert_eq!(result.text, suite.replace("id=secret", "id=secret_field"));
    let shown = format!("{:?}{:?}", result.report.findings, result.report.notices);
    assert!(shown.contains("+    Input Password    id=secret_field"), "{shown}");
    assert!(!shown.contains("hunter2") && !shown.contains("swordfish"), "{shown}");
}

#[test]
fn the_one_changed_entry_of_a_menu_is_offered_only_while_nothing_speaks_against_it() {
    let app = |entry| format!("home: Notes | @More options > menu\nmenu: menu | Sort | Help | About | {entry}");
    let suite = test(&["Click Element    accessibility_id=More options", "Click Text    Tidy up"]);
    let findings = |old, new| repair(&suite, App(&app(old)), App(&app(new)), &options(true)).findings();
    assert_eq!(findings("Tidy up", "Organise"), [(Cause::LocatorChanged, REVIEW)]);
    assert_eq!(findings("Tidy up", "Delete"), [(Cause::ElementGone, None)]);
    assert_eq!(findings("Tidy up > home", "Organise > home"), [(Cause::ElementGone, None)]);
}

#[test]
fn a_check_is_not_pointed_at_a_message_of_failure() {
    let app = |message| format!("home: Backup | Start#start | ~{message}");
    let suite = test(&["Page Should Contain Element    id=status"]);
    let result =
        repair(&suite, App(&app("Backup done#status")), App(&app("Backup failed#status_text")), &options(true));
    assert_eq!((result.report.tests[0].verdict, result.text), (Verdict::Broken, suite));
}

#[test]
fn a_check_of_absence_with_a_stale_locator_is_reported() {
    let suite = test(&["Click Element    id=search", "Page Should Not Contain Element    id=add"]);
    let app = |id| format!("home: Notes | Add note#{id} | Search#search > search\nsearch: Find | _Words#query");
    let result = repair(&suite, App(&app("add")), App(&app("add_note")), &options(true));
    assert_eq!((result.findings(), result.text), (vec![(Cause::DeadCheck, None)], suite));
}
