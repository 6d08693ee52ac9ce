//! Matching on iOS sources, on elements detected from pixels, on long pages and on arbitrary trees.

use std::collections::HashSet;
use std::rc::Rc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tapmend_matching::{Match, Profile, explain, find_moved, match_screens};
use tapmend_types::changes::Confidence;
use tapmend_ui::{Element, Platform, Rect, Screen};

fn profile(elements: Vec<Element>) -> Profile {
    Profile::new(Rc::new(Screen::new(Platform::Android, String::new(), elements)))
}

fn element(class: &str, text: &str, x: i32, y: i32) -> Element {
    let bounds = Rect { x, y, width: if text.is_empty() { 60 } else { 300 }, height: 60 };
    Element { class: class.into(), text: text.into(), bounds, ..Element::default() }
}

fn bests(matches: &[Match]) -> Vec<Option<usize>> {
    matches.iter().map(|found| found.best.map(|best| best.element)).collect()
}

/// A table whose cells each have a label and a value, and repeat the label in a text.
fn ios_table(rows: &[(&str, &str)]) -> Profile {
    let cell = |(row, (label, value)): (usize, &(&str, &str))| {
        let place = format!(r#"x="0" y="{}" width="390" height="44""#, 100 + 44 * row);
        format!(
            r#"<XCUIElementTypeCell name="{label}" label="{label}" value="{value}" {place}>
            <XCUIElementTypeStaticText name="{label}" label="{label}" value="{label}" {place}/></XCUIElementTypeCell>"#
        )
    };
    let source = format!(
        r#"<AppiumAUT><XCUIElementTypeTable x="0" y="0" width="390" height="844">{}</XCUIElementTypeTable></AppiumAUT>"#,
        rows.iter().enumerate().map(cell).collect::<String>()
    );
    Profile::new(Rc::new(Screen::from_dump(&source).unwrap()))
}

#[test]
fn an_ios_cell_is_known_by_its_label_and_not_by_its_value() {
    let old = ios_table(&[("Wi-Fi", "Off"), ("Sounds", "On"), ("Daily alert", "Never")]);
    let new = ios_table(&[("Bluetooth", "Off"), ("Sounds", "Off"), ("Daily notification", "Never")]);
    assert_eq!(bests(&match_screens(&old, &new))[1..], [None, None, Some(3), Some(4), Some(5), Some(6)]);
}

#[test]
fn detected_elements_match_through_misread_text_and_by_the_label_beside_them() {
    let old = profile(vec![
        element("text", "Preferences", 20, 40),
        element("text", "Vibration", 20, 200),
        element("switch", "", 900, 200),
        element("text", "Sound", 20, 300),
        element("switch", "", 900, 300),
    ]);
    let new = profile(vec![
        element("text", "Settings", 22, 41),
        element("switch", "", 903, 198),
        element("text", "Sound", 18, 202),
        element("text", "Vibratlon", 21, 303),
        element("switch", "", 898, 301),
    ]);
    let matches = match_screens(&old, &new);
    assert_eq!(bests(&matches), [0, 3, 4, 2, 1].map(Some));
    assert_eq!(matches[2].confidence, Confidence::Review);
}

#[test]
fn a_long_page_keeps_its_rows_apart_when_every_element_changed() {
    let page = |class: &str, products: Vec<usize>| {
        let row = |(row, product)| {
            let y = 100 * row as i32;
            [element(class, &format!("Product {product}"), 0, y), element(class, "Add to cart", 600, y)]
        };
        profile(products.into_iter().enumerate().flat_map(row).collect())
    };
    let old = page("android.view.View", (0..2500).collect());
    let new = page("android.widget.TextView", (0..2500).filter(|&product| product != 7).collect());
    let expected = (0..5000).map(|element| match element / 2 {
        ..7 => Some(element),
        7 => None,
        _ => Some(element - 2),
    });
    assert_eq!(bests(&match_screens(&old, &new)), expected.collect::<Vec<_>>());
}

fn trees() -> impl Strategy<Value = Vec<Element>> {
    let class = prop::sample::select(&["a.Button", "a.EditText", "a.ListView", "a.TextView", "icon"][..]);
    let words = || prop_oneof![Just(String::new()), "(Save|Save all|Item [12]|OK|\u{e001})", "\\PC{0,12}"];
    let length = || prop_oneof![8 => 0..500, 1 => any::<i32>()];
    let node = (class, [words(), words(), words()], [length(), length(), length(), length()], any::<bool>(), 0..4usize);
    prop::collection::vec(node, 0..14).prop_map(|nodes| {
        let mut open: Vec<u32> = Vec::new();
        let elements = (0..).zip(nodes).map(|(index, (class, [id, text, description], bounds, clickable, depth))| {
            open.truncate(depth);
            let (parent, [x, y, width, height]) = (open.last().copied(), bounds);
            open.push(index);
            let bounds = Rect { x, y, width, height };
            Element { parent, class: class.into(), id, text, description, bounds, clickable, ..Element::default() }
        });
        elements.collect()
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 400, ..Config::default() })]

    #[test]
    fn any_two_trees_give_probabilities_and_no_shared_sure_control(old in trees(), new in trees()) {
        let (old, new) = (profile(old), profile(new));
        let matches = match_screens(&old, &new);
        prop_assert_eq!(matches.len(), old.screen().elements().len());
        let mut taken = HashSet::new();
        for (element, found) in matches.iter().enumerate() {
            prop_assert!(found.others.len() <= 5);
            for candidate in found.best.iter().chain(&found.others).chain(&find_moved(&old, element, &new)) {
                prop_assert!((0.0..=1.0).contains(&candidate.probability));
                prop_assert!(!explain(&old, element, &new, candidate.element).is_empty());
            }
            if found.confidence == Confidence::Sure && old.screen().takes_taps(element) {
                prop_assert!(taken.insert(new.screen().tap_owner(found.best.unwrap().element)));
            }
        }
    }
}
