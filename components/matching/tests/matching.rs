//! What whole-test repair relies on, on small screens.

use std::rc::Rc;

use tapmend_matching::{Profile, explain, find_moved, match_screens, phrase_similarity};
use tapmend_types::changes::Confidence::{self, Review, Sure};
use tapmend_ui::{Element, Platform, Rect, Screen};

/// A screen from lines of `Class#id|text|description`, one under the other. An indented line is a child of the last
/// line that is not. Everything but a `TextView`, `ImageView` or `FrameLayout` takes taps.
fn screen(lines: &[&str]) -> Profile {
    let bounds = Rect { x: 0, y: 0, width: 1000, height: 2000 };
    let mut elements = vec![Element { class: "android.widget.FrameLayout".into(), bounds, ..Element::default() }];
    let (mut row, mut y) = (0, 0);
    for line in lines {
        let mut fields = line.trim().split('|');
        let head = fields.next().unwrap();
        let (class, id) = head.split_once('#').unwrap_or((head, ""));
        let is_child = line.starts_with(' ');
        if !is_child {
            (row, y) = (elements.len() as u32, y + 130);
        }
        elements.push(Element {
            parent: Some(if is_child { row } else { 0 }),
            class: format!("android.widget.{class}"),
            id: if id.is_empty() || id.contains(':') { id.into() } else { format!("org.example:id/{id}") },
            text: fields.next().unwrap_or("").into(),
            description: fields.next().unwrap_or("").into(),
            bounds: Rect { x: 0, y, width: 1000, height: 120 },
            clickable: !matches!(class, "TextView" | "ImageView" | "FrameLayout"),
            ..Element::default()
        });
    }
    Profile::new(Rc::new(Screen::new(Platform::Android, "org.example".into(), elements)))
}

/// The line that each old line became, on a screen whose title and last button stay.
fn outcomes(old: &[&str], new: &[&str]) -> Vec<Option<(usize, Confidence)>> {
    let framed = |lines: &[&str]| screen(&[&["TextView#heading|Notes"], lines, &["Button#help|Help"]].concat());
    let matches = match_screens(&framed(old), &framed(new));
    matches[2..2 + old.len()].iter().map(|found| Some((found.best?.element - 2, found.confidence))).collect()
}

fn outcome(old: &str, new: &str) -> Option<Confidence> {
    outcomes(&[old], &[new])[0].map(|(_, confidence)| confidence)
}

#[test]
fn a_kept_id_with_reworded_text_is_sure() {
    assert_eq!(outcome("Button#add|Add note", "Button#add|Add"), Some(Sure));
    assert_eq!(outcome("Button#prefs|Preferences", "Button#prefs|Settings"), Some(Sure));
}

#[test]
fn kept_text_with_a_renamed_id_is_sure() {
    assert_eq!(outcome("Button#add|Add note", "Button#fab_create|Add note"), Some(Sure));
}

#[test]
fn text_that_became_a_described_icon_is_sure() {
    assert_eq!(outcome("Button#android:id/button1|Update", "ImageButton#accept||Update"), Some(Sure));
}

#[test]
fn another_control_in_the_same_place_is_refused() {
    for (old, new) in [
        ("Save", "Discard"),
        ("Yes", "No"),
        ("Light theme", "Dark theme"),
        ("Item 1", "Item 2"),
        ("Licenses", "Donate"),
        ("Save", "Don't save"),
        ("Lock screen", "Unlock screen"),
        ("Sign in", "Sign out"),
        ("+10 s", "-10 s"),
    ] {
        for id in ["android:id/button1", "title"] {
            assert_eq!(outcome(&format!("Button#{id}|{old}"), &format!("Button#{id}|{new}")), None, "{old}, {new}");
        }
    }
}

#[test]
fn a_blanked_or_unrelated_control_is_not_matched_on_place() {
    assert_eq!(outcome("Button#export|Export", "Button"), None);
    assert_eq!(outcome("ImageButton#export", "ImageButton"), None);
    assert_eq!(outcome("ImageButton#export||Export", "ImageButton#weather||Weather"), None);
    assert_eq!(outcome("EditText#city|City", "EditText"), None);
    assert_eq!(outcome("EditText#city|City", "EditText#coupon|Coupon"), None);
}

#[test]
fn a_changed_meaning_is_never_sure() {
    for (old, new) in [
        ("Delete", "Delete all"),
        ("Save", "Save and send"),
        ("Delete note", "Delete account"),
        ("Miles to km", "Km to miles"),
    ] {
        assert_ne!(outcome(&format!("Button#proceed|{old}"), &format!("Button#proceed|{new}")), Some(Sure), "{new}");
    }
}

#[test]
fn merged_controls_are_never_sure() {
    let merged = outcomes(&["Button#backup|Backup", "Button#restore|Restore"], &["Button#backup|Backup and restore"]);
    assert_eq!(merged[0], Some((0, Review)));
    assert_ne!(merged[1], Some((0, Sure)));
}

#[test]
fn a_control_that_may_have_been_split_is_not_sure() {
    assert_eq!(outcomes(&["Button|Settings"], &["Button|Preferences", "Button|Settings"]), [Some((1, Review))]);
    assert_eq!(outcomes(&["Button|Settings"], &["Button|Donate", "Button|Settings"]), [Some((1, Sure))]);
}

#[test]
fn a_short_second_line_does_not_identify_a_row() {
    let old = ["LinearLayout", " TextView#title|Language", " TextView#summary|System default"];
    let blanked = ["LinearLayout", " TextView", " TextView#summary|System default"];
    let replaced = ["LinearLayout", " TextView#title|Font", " TextView#summary|System default"];
    assert_eq!(outcomes(&old, &blanked), [None; 3]);
    assert_eq!(outcomes(&old, &replaced), [None; 3]);
}

#[test]
fn a_control_in_another_state_is_the_same_control() {
    assert_eq!(outcome("ImageButton#play_pause||Play", "ImageButton#play_pause||Pause"), Some(Review));
    assert_eq!(outcome("TextView#alarm|5:45 PM", "TextView#alarm|8:00 AM"), Some(Review));
    assert_eq!(outcome("Button|Inbox (3)", "Button|Inbox (12)"), Some(Review));
    assert_eq!(outcome("EditText#city|Paris", "EditText#city|Oslo"), Some(Sure));
}

#[test]
fn an_input_with_a_new_id_is_known_by_its_label() {
    let old = ["TextView|City", "EditText#first", "TextView|Street", "EditText#second"];
    let new = ["TextView|Street", "EditText#road", "TextView|City", "EditText#town"];
    let found = outcomes(&old, &new);
    assert_eq!((found[1], found[3]), (Some((3, Review)), Some((1, Review))));
}

#[test]
fn a_look_alike_on_an_unrelated_screen_is_not_offered() {
    let old = screen(&["TextView|Notes", "Button|Add note", "Button|Archive", "Button|Search", "Button|Labels"]);
    let new = screen(&["TextView|Wallet", "Button|Add card", "Button|Balance", "Button|Receipts", "Button|Limits"]);
    assert_eq!(match_screens(&old, &new)[2].best, None);
}

#[test]
fn a_container_is_the_one_that_holds_the_same_controls() {
    let old = ["FrameLayout", " Button|Bold", " Button|Italic"];
    assert_eq!(outcomes(&old, &[&["Button|Undo"], &old[..]].concat())[0], Some((1, Sure)));
}

#[test]
fn a_label_becomes_the_label_and_its_row_the_row() {
    let old = ["LinearLayout", " TextView#title|Language settings", " TextView#summary|English"];
    let new = ["LinearLayout", " ImageView#icon", " TextView#title|Language", " TextView#summary|English"];
    let lines: Vec<_> = outcomes(&old, &new).into_iter().map(|found| found.unwrap().0).collect();
    assert_eq!(lines, [0, 2, 3]);
}

#[test]
fn a_removed_control_does_not_take_its_look_alike() {
    let found = outcomes(&["Button|Sort by name", "Button|Sort by size"], &["Button|Sort by size"]);
    assert_eq!(found, [None, Some((0, Sure))]);
}

#[test]
fn equal_buttons_follow_their_rows() {
    let old = ["TextView|Milk", "Button#buy|Buy", "TextView|Bread", "Button#buy|Buy"];
    let new = ["TextView|Bread", "Button#buy|Buy"];
    let found = outcomes(&old, &new);
    assert_eq!((found[1], found[3].unwrap().0), (None, 1));
}

#[test]
fn a_control_is_found_on_another_screen_by_what_it_says() {
    let old = screen(&["Button#licenses|Licenses", "Button#donate|Donate"]);
    let new = screen(&["TextView|About", "Button|Version", "LinearLayout", " TextView#title|Licenses"]);
    assert_eq!(find_moved(&old, 1, &new).iter().map(|moved| moved.element).collect::<Vec<_>>(), [4]);
    assert_eq!(find_moved(&old, 2, &new), []);
}

#[test]
fn the_reason_names_what_stayed_and_what_changed() {
    let (old, new) = (screen(&["Button#add|Add note"]), screen(&["Button#add|Add"]));
    assert_eq!(explain(&old, 1, &new, 1), r#"same id; text "Add note" became "Add"; same place"#);
}

#[test]
fn the_reason_never_quotes_typed_text() {
    let (old, new) = (screen(&["EditText#token|hunter2"]), screen(&["EditText#key|hunter3"]));
    assert!(!explain(&old, 1, &new, 1).contains("hunter"));
}

#[test]
fn phrases_compare_by_meaning() {
    assert_eq!(phrase_similarity("Wi-Fi…", "WIFI"), 1.0);
    assert!(phrase_similarity("Log in", "Sign in") > 0.8);
    assert_eq!(phrase_similarity("Turn on sound", "Turn off sound"), 0.0);
    assert_eq!(phrase_similarity("", ""), 0.0);
}
