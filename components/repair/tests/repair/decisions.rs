use tapmend_repair::{read_decisions, write_decisions};
use tapmend_types::changes::Change;
use tapmend_types::decisions::{Acceptance, Choice, Decision, ScreenPair};
use tapmend_types::findings::Status;
use tapmend_types::jobs::Options;

use crate::fixture::{App, Repaired, open, options, repair, test};

const OLD: App = App("list: Notes | Milk#note > note | Export#export\nnote: Note | _Body#body | Delete#delete > list");
const NEW: App = App("
    list: Notes | Milk#note > note | ~Tools#tools | Labels#labels | Backup#backup
    note: Note | _Body#body | Delete#delete > ask
    ask: Delete this note? | No#no > list | Yes#yes > list");

fn decide(lines: &[&str], decisions: impl Fn(String, String) -> Decision) -> Repaired {
    let finding = repair(&test(lines), OLD, NEW, &options(false)).report.findings.remove(0);
    let decisions = vec![decisions(finding.key, finding.proposal)];
    repair(&test(lines), OLD, NEW, &Options { decisions, ..options(false) })
}

fn choice(key: String, text: &str, id: &str) -> Decision {
    let (class, id) = ("android.widget.Button".to_owned(), format!("com.example:id/{id}"));
    Decision::Choose(Choice { key, class, id, text: text.to_owned(), description: String::new(), path: String::new() })
}

const DELETE: [&str; 2] = ["Click Element    id=note", "Click Element    id=delete"];

#[test]
fn an_accepted_repair_applies_and_a_rejected_one_does_not() {
    let accepted = decide(&DELETE, |key, proposal| Decision::Accept(Acceptance { key, proposal }));
    assert!(accepted.text.contains("id/yes"));
    let rejected = decide(&DELETE, |key, _| Decision::Reject(key));
    assert_eq!((rejected.report.findings[0].status, rejected.text), (Status::Rejected, test(&DELETE)));
}

#[test]
fn a_chosen_element_is_used() {
    let result = decide(&["Click Element    id=export"], |key, _| choice(key, "Backup", "backup"));
    assert_eq!(result.text, test(&["Click Element    id=backup"]));
}

#[test]
fn a_decision_that_no_longer_fits_is_reported_and_not_applied() {
    let other_repair =
        decide(&DELETE, |key, _| Decision::Accept(Acceptance { key, proposal: "add tap \"OK\"".to_owned() }));
    let missing_element = decide(&["Click Element    id=export"], |key, _| choice(key, "Share", "share"));
    for result in [other_repair, missing_element] {
        assert_eq!(result.report.files, []);
        assert!(result.report.notices.iter().any(|notice| notice.message.contains("no longer fits")));
    }
}

#[test]
fn screens_can_be_paired_and_split() {
    let pair = |old: &str, new: &str| ScreenPair { old: old.to_owned(), new: new.to_owned() };
    let mut project = open("", OLD.files(), NEW.files()).unwrap();
    let mut partner_of_note = |decisions: &[Decision]| {
        let screens = project.diff(decisions).unwrap().screens;
        let note =
            screens.into_iter().find(|screen| screen.old.as_ref().is_some_and(|old| old.name == "Note")).unwrap();
        (note.change, note.new.map(|new| new.name))
    };
    assert_eq!(partner_of_note(&[]), (Change::Unchanged, Some("Note".to_owned())));
    assert_eq!(
        partner_of_note(&[Decision::Pair(pair("Note", "ask.xml"))]),
        (Change::Changed, Some("Delete this note?".to_owned()))
    );
    assert_ne!(partner_of_note(&[Decision::Split(pair("Note", "Note"))]).1, Some("Note".to_owned()));
}

#[test]
fn the_stored_format_opens_as_people_save_it() {
    let stored = include_str!("decisions-v1.json");
    let decisions = read_decisions(format!("\u{feff}{}", stored.replace('\n', "\r\n")).as_bytes()).unwrap();
    assert_eq!(decisions.len(), 5);
    assert_eq!(write_decisions(&decisions), stored);
    let newer = read_decisions(stored.replace("\"version\": 1", "\"version\": 2").as_bytes()).unwrap_err();
    assert!(newer.message.contains("version 2"));
}
