//! Robot Framework and AppiumLibrary themselves judge our reading and our edits.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};
use tapmend_script::{CallId, NewStep, Side, TargetId};
use tapmend_ui::{Direction, Locator, Strategy};
use tempfile::TempDir;

use crate::harness::{Files, files};
use crate::properties::{PLACES, hostile_texts, layouts, places_with};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

fn tour() -> Files {
    files(&[
        ("suite.robot", include_str!("fixtures/tour.robot")),
        ("pages.resource", include_str!("fixtures/pages.resource")),
    ])
}

/// Runs Python in a folder that holds `suite`, and gives what it prints.
fn python(suite: &Files, arguments: &[&str]) -> String {
    let folder = TempDir::new().unwrap();
    suite.texts.iter().for_each(|(path, text)| std::fs::write(folder.path().join(path), text).unwrap());
    let output =
        Command::new("python").arg("-B").args(arguments).current_dir(&folder).output().expect("python is installed");
    let [printed, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success() && !errors.contains("ERROR"), "{printed}{errors}");
    printed
}

fn robot(suite: &Files, options: &[&str]) -> String {
    python(suite, &[&["-m", "robot", "--output=NONE", "--log=NONE", "--report=NONE"], options, &["."]].concat())
}

/// The locators that AppiumLibrary is given when Robot runs the suite.
fn found_by_robot(suite: &Files) -> Vec<String> {
    let printed = robot(suite, &["--quiet", "--listener", &format!("{CRATE}/tests/robot/fixtures/recorder.py")]);
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn found_by_us(suite: &Files) -> Vec<String> {
    let suite = suite.read();
    let targets = suite.tests.iter().flat_map(|test| &test.steps).filter_map(|step| step.target);
    targets.map(|target| suite.targets[target.0].written.clone()).collect()
}

#[test]
fn our_parser_agrees_with_robots() {
    let mut suite = tour();
    suite.texts.extend(layouts(1_500).into_iter().enumerate().map(|(index, text)| (format!("{index}.robot"), text)));
    let tool = format!("{CRATE}/../../tests/bench/robot_parser.py");
    let arguments: Vec<_> =
        [tool.as_str(), "--outline"].into_iter().chain(suite.texts.keys().map(String::as_str)).collect();
    let outlines: Vec<Value> = serde_json::from_str(&python(&suite, &arguments)).unwrap();
    assert_eq!(outlines.len(), suite.texts.len());
    for ((path, text), theirs) in suite.texts.iter().zip(outlines) {
        assert_eq!(json!(tapmend_script::robot_outline(path, text.clone().into()).unwrap()), theirs, "{text:?}");
    }
}

#[test]
fn we_find_the_locators_that_a_real_run_uses() {
    // With no launch in it, each test starts afresh and so repeats the suite's setup.
    let mut ours = found_by_us(&tour());
    ours.retain(|it| it != "id=suite_setup");
    assert_eq!(ours, found_by_robot(&tour())[1..]);
    assert_eq!(tour().notices(), [""; 0]);
}

#[test]
fn every_rewrite_of_the_tour_has_the_effects_it_declares() {
    let written: BTreeSet<_> = found_by_us(&tour()).into_iter().collect();
    let mut count = 0;
    for old in &written {
        let Ok(like) = Locator::parse(old) else { continue };
        count += tour().rewritten(old, &Locator::new(like.strategy, format!("{}_new", like.value))).len();
        count += tour().rewritten(old, &Locator::new(Strategy::AccessibilityId, "New")).len();
    }
    assert!(count > written.len(), "{count}");
}

#[test]
fn hostile_text_reaches_the_library_as_text() {
    let texts = hostile_texts(60);
    let mut suite = Files::default();
    for (index, text) in texts.iter().enumerate() {
        suite.texts.extend(places_with(&format!("s{index:03}"), text).texts);
    }
    let found = found_by_robot(&suite);
    assert_eq!(found.len(), texts.len() * PLACES);
    for (text, found) in texts.iter().zip(found.chunks(PLACES)) {
        assert_eq!(found, vec![text.clone(); PLACES]);
    }
}

#[test]
fn edited_suites_pass_a_dry_run() {
    let id = Locator::new(Strategy::Id, "${a}  | b");
    let steps = [
        NewStep::Tap(id.clone()),
        NewStep::Tap(Locator::new(Strategy::Text, "# a")),
        NewStep::LongPress(id.clone()),
        NewStep::Wait(id.clone()),
        NewStep::Wait(Locator::new(Strategy::PageText, "timeout=x")),
        NewStep::Key("menu".into()),
        NewStep::Key("back".into()),
        NewStep::Swipe(Direction::Up),
    ];
    let suite = tour().read();
    let calls = || (0..suite.calls.len()).map(CallId);
    let removable: Vec<_> = calls().filter(|&call| suite.remove(call).is_some()).collect();
    let mut rewrites: Vec<_> = (0..suite.targets.len())
        .filter_map(|it| suite.rewrites(TargetId(it), &id).pop())
        .flat_map(|it| it.edits)
        .collect();
    rewrites.sort_by_key(|edit| (edit.path.clone(), edit.start));
    rewrites.dedup_by(|next, last| next.path == last.path && next.start < last.end);
    let batches = [
        rewrites,
        calls()
            .flat_map(|call| [Side::Before, Side::After].map(|side| suite.insert(call, side, &steps)))
            .flatten()
            .collect(),
        suite.remove_all(&removable).unwrap(),
        (0..suite.tests.len()).filter_map(|test| suite.truncate(test, 1, "gone:  ${x}")).collect(),
        suite.add_tests(1, &[("* New ${x}".into(), steps.to_vec())]).unwrap(),
    ];
    for edits in batches {
        assert!(!edits.is_empty());
        robot(&tour().edited(&edits), &["--dryrun"]);
    }
}

#[test]
fn every_keyword_of_the_installed_libraries_is_known() {
    let list = "from robot.libdoc import LibraryDocumentation as Library
for name in ['AppiumLibrary', 'BuiltIn', 'Collections', 'String', 'OperatingSystem', 'Process', 'DateTime', 'XML']:
    for keyword in Library(name).keywords: print(f'{name}.{keyword.name}')";
    let names = python(&Files::default(), &["-c", list]);
    assert!(names.lines().count() > 300);
    for name in names.lines().filter(|name| *name != "BuiltIn.Call Method") {
        let notices = crate::harness::test(&format!("\n    {name}")).notices();
        assert!(!notices.concat().contains("not defined"), "{name}");
    }
}
