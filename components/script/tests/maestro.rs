//! Every edit of a flow, in every layout, reads back as what was asked for.

use tapmend_script::{CallId, Kind, Loader, NewStep, Side, Suite, TargetId};
use tapmend_types::files::Edit;
use tapmend_ui::{Direction, Locator, Strategy};

const FLOW: &str = r#"# Über
appId: com.example
env:
  NAME: save  # the button
onFlowStart:
- tapOn: plain words
---
- launchApp:
- tapOn: 'single'   # why
-   tapOn:
        label: "a # b"
        id: ${NAME}_button
        below:
          text: Milk  # the row
          index: 1
        optional:

# between
- longPressOn: { text: "double", index: 2, }
- evalScript: |
    ${output.a = 1}
    # not a comment
- runFlow:
    when: { visible: inline }
    commands: [ { tapOn: first }, tapOn: second ]
- extendedWaitUntil:
    visible:
      containsDescendants:
        - One
        - id: two
    timeout: 100
- tapOn:
    text: >-
      folded
      text
- scrollUntilVisible:
    element: last"#;

const SELECTORS: [&str; 7] = [
    r#"text: "null""#,
    r#"text: "a: b, c # d \\[e\\] 'f' \"g\" \u0007""#,
    r#"id: "010""#,
    r#"id: "x", text: "plain words", index: 3"#,
    r#"id: "keep_button", below: {text: "Eggs", index: 0}"#,
    r#"text: "inline", childOf: {containsChild: {id: "row"}}"#,
    r#"containsDescendants: [{text: "- a"}, {id: "b", above: {text: "*"}}]"#,
];

fn layouts() -> [String; 3] {
    [FLOW.to_owned(), format!("{FLOW}\n"), format!("\u{feff}{}", FLOW.replace('\n', "\r\n"))]
}

fn read(text: &str) -> Suite {
    let mut loader = Loader::new(vec!["a.yaml".into()], Vec::new());
    loader.add("a.yaml".into(), Some(text.into())).unwrap_or_else(|fault| panic!("{fault:?} in\n{text}"));
    loader.finish().unwrap()
}

fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.start));
    let mut result = text.to_owned();
    edits.iter().for_each(|edit| result.replace_range(edit.start as usize..edit.end as usize, &edit.text));
    assert_eq!(result.matches("\r\n").count(), if text.contains('\r') { result.matches('\n').count() } else { 0 });
    result
}

fn steps(suite: &Suite) -> Vec<(Kind, Option<String>)> {
    let written = |target: TargetId| suite.targets[target.0].written.clone();
    suite.tests[0].steps.iter().map(|step| (step.kind.clone(), step.target.map(written))).collect()
}

#[test]
fn any_selector_can_take_the_place_of_any_other() {
    for text in layouts() {
        let suite = read(&text);
        assert_eq!(suite.targets.len(), 10);
        for (index, step) in suite.tests[0].steps.iter().enumerate() {
            for (target, selector) in step.target.iter().flat_map(|target| SELECTORS.map(|it| (*target, it))) {
                let mut expected = steps(&suite);
                expected[index].1 = Some(selector.to_owned());
                let rewrites = suite.rewrites(target, &Locator::new(Strategy::Maestro, selector));
                assert!(!rewrites.is_empty(), "{selector} for step {index}");
                for rewrite in rewrites {
                    let after = edited(&text, rewrite.edits);
                    assert_eq!(steps(&read(&after)), expected, "{after}");
                    assert!(["# why", "# the button", "# between", "a # b"].iter().all(|it| after.contains(it)));
                }
            }
        }
    }
}

#[test]
fn commands_come_and_go_without_disturbing_the_others() {
    let tap = |selector| NewStep::Tap(Locator::new(Strategy::Maestro, selector));
    let mut new = vec![NewStep::Key("menu".into()), NewStep::Swipe(Direction::Left)];
    new.extend(SELECTORS.map(tap));
    let mut added = vec![(Kind::Key("menu".into()), None), (Kind::Swipe(Some(Direction::Left)), None)];
    added.extend(SELECTORS.map(|selector| (Kind::Tap, Some(selector.to_owned()))));
    for text in layouts() {
        let suite = read(&text);
        let lines = suite.tests[0].steps.iter().enumerate().filter(|(_, step)| step.calls.len() == 1);
        for (index, call) in lines.map(|(index, step)| (index, step.calls[0])) {
            for (side, at) in [(Side::Before, index), (Side::After, index + 1)] {
                let mut expected = steps(&suite);
                expected.splice(at..at, added.clone());
                let after = edited(&text, vec![suite.insert(call, side, &new).unwrap()]);
                assert_eq!(steps(&read(&after)), expected, "{after}");
            }
            // The first is all that its list holds.
            assert_eq!(suite.remove(call).is_none(), index == 0);
            if let Some(edit) = suite.remove(call) {
                let mut expected = steps(&suite);
                expected.remove(index);
                assert_eq!(steps(&read(&edited(&text, vec![edit]))), expected);
            }
        }
    }
}

#[test]
fn a_flow_takes_no_appium_locator() {
    let (suite, locator) = (read(FLOW), Locator::new(Strategy::Id, "save"));
    assert!(suite.rewrites(TargetId(0), &locator).is_empty());
    assert!(suite.insert(CallId(1), Side::Before, &[NewStep::Tap(locator)]).is_none());
}
