use std::collections::BTreeMap;

use tapmend_types::changes::Change;
use tapmend_types::files::Area;
use tapmend_types::findings::{Cause, Verdict};

use crate::fixture::{App, open, options, repair, test};
use crate::{REVIEW, SURE};

const OLD: App = App("
    home: Notes | Add note#add > editor | Search#search > search
    editor: New note | _Title#title | Save#save > home
    search: Find notes | _Words#query | Clear#clear");

const NEW: App = App("
    home: Notes | Add note#add_note > editor | Search#search
    editor: New note | _Title#title | Save#save > home");

fn dumps_only(app: App) -> BTreeMap<String, String> {
    app.files().into_iter().filter(|(name, _)| name.ends_with(".xml")).collect()
}

fn refusal(new: BTreeMap<String, String>, line: &str) -> String {
    open(&test(&[line]), OLD.files(), new).and_then(|mut project| project.repair(&options(true))).unwrap_err().message
}

#[test]
fn steps_without_evidence_are_unchecked_and_not_fine() {
    let result = repair(&test(&["Click Element    id=search", "Click Element    id=clear"]), OLD, NEW, &options(true));
    let outcome = &result.report.tests[0];
    assert_eq!((outcome.verdict, outcome.steps, outcome.unchecked), (Verdict::Unchecked, 2, 1));
}

#[test]
fn dumps_alone_are_enough_for_a_locator() {
    let suite = test(&["Click Element    id=add", "Click Element    id=save"]);
    let report = open(&suite, dumps_only(OLD), dumps_only(NEW)).unwrap().repair(&options(false)).unwrap();
    assert_eq!((report.findings[0].cause, report.findings[0].confidence), (Cause::LocatorChanged, SURE));
    assert_eq!(report.tests[0].verdict, Verdict::Repaired);
}

#[test]
fn evidence_that_checks_nothing_is_an_error() {
    assert!(refusal(NEW.files(), "Click Element    id=elsewhere").contains("no step could be checked"));
}

#[test]
fn evidence_of_another_app_is_an_error() {
    let other = App("home: Weather | Forecast#forecast").files();
    let other = other.into_iter().map(|(name, text)| (name, text.replace("com.example", "org.other"))).collect();
    assert!(refusal(other, "Click Element    id=add").contains("two different apps: com.example and org.other"));
}

#[test]
fn evidence_stuck_at_a_login_is_named() {
    let login = App("login: Sign in | _Name#name | _Password#password | Log in#go > login");
    assert!(refusal(login.files(), "Click Element    id=add").contains("stuck at a login"));
}

#[test]
fn evidence_in_another_language_is_named_and_nothing_is_sure() {
    let german = App("
        home: Notizen | Hinzufügen#add > editor | Suchen#search > search
        editor: Neue Notiz | _Titel#title | Speichern#save > home
        search: Suche | _Wörter#query | Leeren#clear");
    let result = repair(&test(&["Click Text    Add note", "Click Element    id=save"]), OLD, german, &options(false));
    assert_eq!(result.findings(), [(Cause::LocatorChanged, REVIEW)]);
    assert!(result.report.notices[0].message.contains("another language"));
}

#[test]
fn a_connection_added_to_a_saved_model_is_used_but_never_sure() {
    let old = App("home: Notes | Add#add | Settings#open > settings\nsettings: Settings | Dark theme#dark");
    let new = App(
        "home: Notes | Add#add | @More options\nmenu: menu | Help | Settings\nsettings: Settings | Dark theme#dark",
    );
    let saved = open("", old.files(), new.files()).unwrap().save_model(Area::New).unwrap();
    let by_hand = r#""connections": [
        {"from": "Notes", "to": "Menu: Help, Settings", "action": {"kind": "tap", "locator": "accessibility_id=More options"}}]"#;
    let model = BTreeMap::from([("model.json".to_owned(), saved.replace(r#""connections": []"#, by_hand))]);

    let mut project = open(&test(&["Click Element    id=open"]), old.files(), model).unwrap();
    let finding = project.repair(&options(false)).unwrap().findings.remove(0);
    assert_eq!((finding.cause, finding.confidence), (Cause::StepsAdded, REVIEW));
    assert!(finding.reason.contains("added by hand"));
    let connections = project.diff(&[]).unwrap().connections;
    assert!(connections.iter().any(|connection| connection.change == Change::Added && !connection.observed));
}

#[test]
fn screens_from_pixels_alone_are_repaired_by_their_text() {
    let trace = |caption: &str| {
        let element = |row: i32, kind, text| {
            format!(r#"{{"box": [40, {}, 400, 90], "kind": "{kind}", "text": "{text}"}}"#, row * 200)
        };
        let elements =
            [element(0, "text", "Notes"), element(2, "button", caption), element(3, "button", "Search")].join(", ");
        let lines = format!(
            "{{\"format\": \"tapmend-trace\", \"version\": 1}}\n{{\"size\": [1080, 1920], \"elements\": [{elements}]}}\n"
        );
        BTreeMap::from([("run.jsonl".to_owned(), lines)])
    };
    let mut project = open(&test(&["Click Text    Add note"]), trace("Add note"), trace("Add")).unwrap();
    let files = project.repair(&options(true)).unwrap().files;
    assert_eq!(String::from_utf8_lossy(&files[0].content), test(&["Click Text    Add"]));
}

#[test]
fn a_check_of_data_that_the_new_evidence_lacks_is_unchecked_and_not_broken() {
    let notes = "Notes | Add#add > added | ~Rent | ~Call Ann | ~Stamps";
    let (old, new) = (format!("home: {notes}\nadded: {notes} | ~Buy milk"), format!("home: {notes}\nadded: {notes}"));
    let suite = test(&["Click Element    id=add", "Page Should Contain Text    Buy milk"]);
    let result = repair(&suite, App(&old), App(&new), &options(true));
    assert_eq!((result.findings(), result.report.tests[0].verdict), (vec![], Verdict::Unchecked));
}
