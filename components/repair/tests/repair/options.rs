use tapmend_types::findings::{Share, Verdict};
use tapmend_types::jobs::Options;

use crate::fixture::{App, options, repair, test};

const OLD: App = App("
    home: Notes | Add note#add > editor | Search#search
    editor: New note | _Title#title | Save#save > home | Discard#discard > home");

const NEW: App = App("
    home: Notes | Add note#add_note > editor | Search#search | Labels#labels > labels | Delete all#wipe > home
    editor: New note | _Title#title | Save#save > home
    labels: Labels | ~Work#work");

const DISCARD: [&str; 3] = ["Click Element    id=add", "Click Element    id=discard", "Click Element    id=search"];

#[test]
fn truncating_ends_the_test_with_a_skip_that_gives_the_reason() {
    let result = repair(&test(&DISCARD), OLD, NEW, &Options { truncate: true, ..options(false) });
    let lines: Vec<&str> = result.text.lines().skip(2).map(str::trim).collect();
    assert_eq!(lines.len(), 2, "{}", result.text);
    assert_eq!(lines[0], "Click Element    id=add_note");
    assert!(lines[1].starts_with("Skip    ") && lines[1].contains("discard finds nothing"), "{}", lines[1]);
    assert_eq!(result.report.tests[0].verdict, Verdict::Broken);
}

#[test]
fn extending_covers_what_was_added_and_taps_nothing_risky() {
    let suite = test(&["Click Element    id=search"]);
    let result = repair(&suite, OLD, NEW, &Options { extend: true, ..options(false) });
    let added = result.text.strip_prefix(&suite).unwrap();
    assert!(
        added.contains("Added screen Labels opens") && added.contains("Click Element    id=com.example:id/labels"),
        "{added}"
    );
    assert!(!added.contains("wipe") && !added.contains("add_note"), "{added}");
}

#[test]
fn the_measures_count_what_still_runs() {
    let preservation = repair(&test(&DISCARD), OLD, NEW, &options(false)).report.preservation;
    assert_eq!(preservation.screens, Share { kept: 2, total: 2 });
    assert_eq!(preservation.connections, Share { kept: 1, total: 2 });
    assert_eq!(preservation.actions, Share { kept: 1, total: 3 });
}
