use tapmend_plan::{Hierarchy, Inspection, Observation, Target};
use tapmend_ui::Rect;

use crate::app::{blank_frame, draw};

const TITLE: Rect = Rect { x: 20, y: 40, width: 100, height: 20 };

fn screen(title: &str, nodes: &str) -> Observation {
    let mut frame = blank_frame();
    draw(&mut frame, TITLE, title);
    let dump = format!(r#"<hierarchy><node class="FrameLayout" bounds="[0,0][180,390]">{nodes}</node></hierarchy>"#);
    Observation { frame, marks: Vec::new(), hierarchy: Some(Hierarchy { dump, pixels_per_unit: 1.0 }), activity: None }
}

fn kinds(inspection: &mut Inspection, observation: &Observation, tapped: Option<&Target>) -> Vec<String> {
    inspection.check(observation, tapped).into_iter().map(|defect| defect.kind).collect()
}

fn found(nodes: &str) -> Vec<String> {
    kinds(&mut Inspection::default(), &screen("Shop", nodes), None)
}

fn button(text: &str, bounds: &str) -> String {
    format!(r#"<node class="Button" text="{text}" clickable="true" bounds="{bounds}"/>"#)
}

#[test]
fn a_blank_screen_counts_only_if_it_stays() {
    let (mut inspection, blank) = (Inspection::default(), Observation { frame: blank_frame(), ..screen("", "") });
    assert!(kinds(&mut inspection, &blank, None).is_empty());
    assert_eq!(kinds(&mut inspection, &blank, None), ["blank-screen"]);
    assert!(kinds(&mut inspection, &screen("Shop", ""), None).is_empty());
}

#[test]
fn a_button_must_answer_a_tap_and_a_label_need_not() {
    let mut inspection = Inspection::default();
    let target = |is_button| Target { bounds: TITLE, label: "Go".to_owned(), path: None, is_button };
    assert!(kinds(&mut inspection, &screen("Shop", ""), None).is_empty());
    assert!(kinds(&mut inspection, &screen("Shop", ""), Some(&target(false))).is_empty());
    assert_eq!(kinds(&mut inspection, &screen("Shop", ""), Some(&target(true))), ["no-response"]);
    assert!(kinds(&mut inspection, &screen("Basket", ""), Some(&target(true))).is_empty());
}

#[test]
fn an_image_with_nothing_in_it_is_broken() {
    assert_eq!(found(r#"<node class="ImageView" bounds="[20,100][120,200]"/>"#), ["broken-image"]);
    assert!(found(r#"<node class="ImageView" bounds="[20,10][120,80]"/>"#).is_empty());
}

#[test]
fn controls_must_be_large_enough_and_apart() {
    assert_eq!(found(&button("x", "[10,100][18,108]")), ["small-control"]);
    assert_eq!(found(&(button("A", "[10,100][70,130]") + &button("B", "[40,100][100,130]"))), ["overlapping-controls"]);
    assert!(found(&(button("A", "[10,100][70,130]") + &button("B", "[70,100][130,130]"))).is_empty());
}
