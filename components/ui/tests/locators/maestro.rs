use tapmend_ui::locator::LocatorError;
use tapmend_ui::{Locator, Screen, Strategy};

/// Elements are numbered in the order written, from 0.
const SCREEN: &str = r#"<hierarchy><node class="a.FrameLayout" bounds="[0,0][1000,1000]">
  <node class="a.TextView" text="Löschen" bounds="[0,0][500,100]"/>
  <node class="a.Button" text="LÖSCHEN" clickable="true" enabled="false" bounds="[500,0][1000,100]"/>
  <node class="a.RecyclerView" resource-id="app:id/list" bounds="[0,100][1000,500]">
    <node class="a.LinearLayout" content-desc="Milk" bounds="[0,100][1000,200]">
      <node class="a.TextView" text="Milk" bounds="[0,100][500,200]"/>
      <node class="a.CheckBox" resource-id="app:id/done" checked="true" bounds="[900,100][1000,200]"/></node>
    <node class="a.LinearLayout" bounds="[0,200][1000,300]">
      <node class="a.TextView" text="Eggs&#10;(free)" bounds="[0,200][500,300]"/>
      <node class="a.CheckBox" resource-id="app:id/done" bounds="[900,200][1000,300]"/></node></node>
  <node class="a.EditText" hint="+1 Phone" bounds="[0,500][1000,600]"/>
  <node class="a.TextView" text="Hidden" bounds="[0,0][0,0]"/>
</node></hierarchy>"#;

fn selector(written: &str) -> Locator {
    Locator::new(Strategy::Maestro, written)
}

#[test]
fn selectors_follow_maestros_rules() {
    let screen = Screen::from_dump(SCREEN).unwrap();
    let cases: [(&str, &[usize]); 20] = [
        (r#"text: "löschen""#, &[2, 1]),
        (r#"text: "lö.*", enabled: true"#, &[1]),
        (r#"text: "lösch""#, &[]),
        (r#"text: "Milk""#, &[5]),
        (r#"text: "Eggs (free)""#, &[8]),
        (r#"text: "eggs (free)""#, &[]),
        (r#"text: "eggs.\\(FREE\\)""#, &[8]),
        (r#"text: "+1 phone""#, &[10]),
        (r#"text: "Hidden""#, &[]),
        (r#"id: "DONE""#, &[6, 9]),
        (r#"id: "app:id/do.*", checked: true"#, &[6]),
        (r#"id: "done", index: -1"#, &[9]),
        (r#"id: "done", index: 2"#, &[]),
        (r#"id: "done", below: {text: "Milk"}"#, &[9]),
        (r#"text: "löschen", leftOf: {enabled: false}"#, &[1]),
        (r#"containsChild: {text: "Eggs.*"}"#, &[7]),
        (r#"id: "list", containsDescendants: [{text: "Milk"}, {id: "done"}]"#, &[3]),
        (r#"id: "done", childOf: {containsChild: {text: "Eggs.*"}}"#, &[9]),
        (r#"width: 98, tolerance: 2"#, &[6, 9]),
        (r#"traits: "square", platform: "android""#, &[6, 9]),
    ];
    for (written, found) in cases {
        assert_eq!(selector(written).find(&screen).unwrap(), found, "{written}");
        assert_eq!(selector(written).selector().unwrap().to_string(), written);
    }
    for written in [r#"text: "(?!a).*""#, r#"css: "a""#, r#"id: "done", platform: "ios""#] {
        assert!(matches!(selector(written).find(&screen), Err(LocatorError::Unsupported(_))), "{written}");
    }
}

#[test]
fn a_look_alike_is_named_by_its_row_before_its_position() {
    let (screen, blank) = (Screen::from_dump(SCREEN).unwrap(), selector(""));
    let all: Vec<Locator> = Locator::candidates(&screen, 9, Some(&blank)).collect();
    assert_eq!(all[0].value, r#"id: "done", childOf: {containsChild: {text: "Eggs \\(free\\)"}}"#);
    assert!(!all[0].is_positional() && all.last().unwrap().is_positional());
    assert!(all.iter().all(|candidate| candidate.strategy == Strategy::Maestro));
}
