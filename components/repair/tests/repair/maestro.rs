use std::collections::BTreeMap;

use tapmend_types::findings::{Cause, Report, Verdict};
use tapmend_types::jobs::Options;

use crate::SURE;
use crate::fixture::{App, open_files, options, test};

type Files = BTreeMap<String, String>;

const SETTINGS: &str = "settings: Settings | Dark theme#dark | ~Version 3#version";
const DELETE: &str = "- tapOn: Milk\n- tapOn: Delete\n- assertVisible: Add\n";

fn flow(commands: &str) -> String {
    format!("appId: com.example\n---\n{commands}")
}

fn files(files: &[(&str, &str)]) -> Files {
    files.iter().map(|(path, text)| ((*path).to_owned(), (*text).to_owned())).collect()
}

/// Repairs the files, and checks that repairing the result changes nothing.
fn repair_with(suite: Files, old: &str, new: &str, options: &Options) -> (Files, Report) {
    let run = |mut suite: Files| {
        let report = open_files(suite.clone(), App(old).files(), App(new).files()).unwrap().repair(options).unwrap();
        suite.extend(report.files.iter().map(|it| (it.path.clone(), String::from_utf8(it.content.clone()).unwrap())));
        (suite, report)
    };
    let first = run(suite);
    assert_eq!(run(first.0.clone()).0, first.0, "a second repair changed the suite");
    first
}

/// The commands of one flow, repaired with every proposal accepted.
fn repaired(commands: &str, old: &str, new: &str) -> (String, Report) {
    let (suite, report) = repair_with(files(&[("flow.yaml", &flow(commands))]), old, new, &options(true));
    (suite["flow.yaml"].strip_prefix(&flow("")).unwrap().to_owned(), report)
}

fn causes(report: &Report) -> Vec<Cause> {
    report.findings.iter().map(|finding| finding.cause).collect()
}

fn home(control: &str) -> String {
    format!("home: Notes | Add#add | {control} > settings\n{SETTINGS}")
}

fn in_menu() -> String {
    format!("home: Notes | Add#add | @More options > menu\nmenu: menu | Help | Settings > settings\n{SETTINGS}")
}

fn deleting(next: &str, more: &str) -> String {
    format!("list: Notes | Milk#note > note | Add#add\nnote: Note | _Body#body | Delete#delete > {next}\n{more}")
}

#[test]
fn a_stale_value_changes_in_its_own_style() {
    let (old, new) = (home("Options#open_options"), home("All options#open_all_options"));
    for (before, after) in [
        ("- tapOn: options  # why\n", "- tapOn: All options  # why\n"),
        ("- tapOn: 'Opt.*'", "- tapOn: 'All options'"),
        ("- tapOn: {id: open_options, label: Go}\n", "- tapOn: {id: open_all_options, label: Go}\n"),
        (
            "- tapOn:\r\n    id: \"com.example:id/open_options\"\r\n",
            "- tapOn:\r\n    id: \"com.example:id/open_all_options\"\r\n",
        ),
        ("# é\n- retry:\n    commands: [tapOn: Options]\n", "# é\n- retry:\n    commands: [tapOn: All options]\n"),
    ] {
        assert_eq!(repaired(before, &old, &new).0, after);
    }
}

#[test]
fn another_kind_of_condition_keeps_options_states_and_comments() {
    let (old, new) = (home("Settings#open"), home("Settings"));
    for (before, after) in [
        (
            "- tapOn:\n    # the cog\n    id: open # stable\n    index: 0\n    enabled: true\n    label: Go\n",
            "- tapOn:\n    # the cog\n    text: \"Settings\" # stable\n    enabled: true\n    label: Go\n",
        ),
        ("- tapOn: {index: 0, label: Go, id: open}\n", "- tapOn: {text: \"Settings\", label: Go}\n"),
        ("- tapOn: {id: open, text: Settings}\n", "- tapOn: {text: Settings}\n"),
    ] {
        assert_eq!(repaired(before, &old, &new).0, after);
    }
}

#[test]
fn a_text_that_no_longer_tells_becomes_a_mapping() {
    let (old, new) =
        (home("Settings#open"), home("Settings#other | Settings#open").replace("Settings#other", "settings#other"));
    let (text, report) = repaired("- tapOn: Settings # why\n- assertVisible: Dark theme", &old, &new);
    assert_eq!(text, "- tapOn: # why\n    id: \"open\"\n- assertVisible: Dark theme");
    assert_eq!(causes(&report), [Cause::WrongElement]);
}

#[test]
fn hostile_text_stays_text() {
    let new = home(r"Pay ${http.get('x')} \d: [now]#open");
    let (text, report) = repaired("- tapOn: Pay\n", &home("Pay#open"), &new);
    assert_eq!(text, r"- tapOn: 'Pay \$\{http\.get\(''x''\)\} \\d: \[now\]'".to_owned() + "\n");
    assert_eq!(report.tests[0].verdict, Verdict::Repaired);
}

#[test]
fn a_variable_changes_where_it_is_set_unless_it_is_also_typed() {
    let (old, new) = (home("Options#open"), home("All options#open"));
    let main = |item: &str, tap: &str, more: &str| {
        format!("appId: com.example\nenv:\n  ITEM: {item}\n---\n{more}- tapOn: {tap}\n")
    };
    let repaired = |text: &str| repair_with(files(&[("a.yaml", text)]), &old, &new, &options(true)).0["a.yaml"].clone();
    assert_eq!(repaired(&main("Options", "${ITEM}", "")), main("All options", "${ITEM}", ""));
    let typing = "- inputText: ${ITEM}\n";
    assert_eq!(repaired(&main("Options", "${ITEM}", typing)), main("Options", "All options", typing));
}

#[test]
fn a_subflow_goes_on_using_its_argument() {
    let call = |item: &str| flow(&format!("- runFlow:\n    file: ../common/tap.yaml\n    env:\n      ITEM: {item}\n"));
    let (add, tap) = (call("Add"), flow("- tapOn: ${ITEM}\n"));
    let suite = |item| files(&[("t/a.yaml", &call(item)), ("t/b.yaml", &add), ("common/tap.yaml", &tap)]);
    let (after, report) =
        repair_with(suite("Options"), &home("Options#open"), &home("All options#open"), &options(true));
    assert_eq!(after, suite("All options"));
    assert_eq!(report.tests.len(), 2);
}

#[test]
fn what_a_check_expects_is_only_reported() {
    let (old, new) = ("home: Notes | Add#add | ~No notes yet#empty", "home: Notes | Add#add | ~No notes here#empty");
    for check in ["- assertVisible: No notes yet\n", "- extendedWaitUntil:\n    visible: .*yet\n    timeout: 500\n"] {
        let (text, report) = repaired(check, old, new);
        assert_eq!((text.as_str(), causes(&report)), (check, vec![Cause::ExpectationChanged]));
    }
    let check = "- assertVisible:\n    id: empty\n    below: Add\n";
    let (text, report) = repaired(check, old, "home: Notes | ~No notes yet#empty | Add#add");
    assert_eq!((text.as_str(), causes(&report)), (check, vec![Cause::ExpectationChanged]));
}

#[test]
fn a_condition_follows_the_tap_that_it_guards() {
    let guarded = |id| {
        format!(
            "- runFlow:\n    when:\n      visible:\n        id: {id}\n    commands:\n      - tapOn:\n          id: {id}\n"
        )
    };
    let (text, _) = repaired(&guarded("open"), &home("Settings#open"), &home("Settings#open_settings"));
    assert_eq!(text, guarded("open_settings"));
}

#[test]
fn another_platforms_commands_stay_untouched() {
    let on = |platform, id| {
        format!(
            "- runFlow:\n    when:\n      platform: {platform}\n    commands:\n      - tapOn:\n          id: {id}\n"
        )
    };
    let (text, _) = repaired(
        &(on("iOS", "open") + &on("Android", "open")),
        &home("Settings#open"),
        &home("Settings#open_settings"),
    );
    assert_eq!(text, on("iOS", "open") + &on("Android", "open_settings"));
}

#[test]
fn a_menu_is_opened_in_each_language_of_a_mixed_folder() {
    let robot = test(&["Click Element    id=open"]);
    let suite = [
        ("a.robot", robot.as_str()),
        ("b.yaml", &flow("- launchApp\n# the cog\n- tapOn:\n    id: open\n")),
        ("config.yaml", "flows: [oops"),
    ];
    let (after, report) = repair_with(files(&suite), &home("Settings#open"), &in_menu(), &options(false));
    assert_eq!(
        after["b.yaml"],
        flow("- launchApp\n- tapOn: \"More options\"\n# the cog\n- tapOn:\n    text: \"Settings\"\n")
    );
    assert!(after["a.robot"].contains("Click Element    accessibility_id=More options\n"));
    assert!(report.findings.iter().all(|finding| (finding.cause, finding.confidence) == (Cause::StepsAdded, SURE)));
}

#[test]
fn a_confirmation_is_added_and_dropped() {
    let plain = deleting("list", "");
    let asking = deleting("ask", "ask: Delete this note? | Cancel#no > note | Yes#yes > list");
    let confirmed = DELETE.replace("Delete\n", "Delete\n- tapOn:\n    id: \"yes\"\n");
    assert_eq!(repaired(DELETE, &plain, &asking).0, confirmed);
    assert_eq!(repaired(&confirmed, &asking, &plain).0, DELETE);
}

#[test]
fn a_needless_subflow_goes_as_a_whole_unless_it_does_more() {
    let (main, old, new) = (flow("- runFlow: menu.yaml\n- tapOn: Settings\n"), in_menu(), home("Settings#open"));
    let after =
        |menu: &str| repair_with(files(&[("a.yaml", &main), ("menu.yaml", &flow(menu))]), &old, &new, &options(true)).0;
    assert_eq!(after("- tapOn: More options\n")["a.yaml"], flow("- tapOn: Settings\n"));
    assert_eq!(after("- assertTrue: ${output.ready}\n- tapOn: More options\n")["a.yaml"], main);
}

#[test]
fn hooks_and_loops_are_followed() {
    let suite = |id: &str| {
        let turn = "      - assertVisible: Dark theme\n";
        format!(
            "appId: com.example\nonFlowStart:\n  - tapOn:\n      id: {id}\n---\n- repeat:\n    times: 3\n    commands:\n{turn}"
        )
    };
    let (old, new) = (home("Settings#open"), home("Settings#open_settings"));
    let (after, report) = repair_with(files(&[("a.yml", &suite("open"))]), &old, &new, &options(false));
    assert_eq!(after["a.yml"], suite("open_settings"));
    assert_eq!((report.tests[0].steps, report.tests[0].unchecked), (4, 0));
}

#[test]
fn an_ignored_command_and_a_lost_control_stay_as_they_are() {
    let ignored = "- assertVisible: Add\n- tapOn:\n    id: open # tapmend: ignore\n";
    assert_eq!(repaired(ignored, &home("Settings#open"), &home("Settings#open_settings")).0, ignored);
    let suite = files(&[("a.yaml", &flow("- tapOn: Settings\n"))]);
    let cutting = Options { truncate: true, ..options(true) };
    let (after, report) = repair_with(suite.clone(), &home("Settings#open"), "home: Notes | Add#add", &cutting);
    assert_eq!((after, report.tests[0].verdict), (suite, Verdict::Broken));
}

#[test]
fn an_added_screen_gets_a_flow_of_its_own() {
    let new = home("Tags#tags > tags | Settings#open") + "\ntags: Tags | ~Nothing tagged#none";
    let suite = files(&[("t/a.yaml", &flow("- tapOn: Settings\n"))]);
    let (after, _) = repair_with(suite, &home("Settings#open"), &new, &Options { extend: true, ..options(false) });
    let added = "appId: \"com.example\"\nname: \"Added screen Tags opens\"\n---\n- launchApp\n- tapOn:\n    id: \"tags\"\n- assertVisible: \"Tags\"\n";
    assert_eq!(after["t/added-screen-tags-opens.yaml"], added);
}

#[test]
fn findings_leave_out_typed_text() {
    let (old, new) = (home("Options#open"), home("All options#open"));
    let (_, report) = repaired("- inputText: hunter2\n- tapOn: Options\n- inputText:\n    text: hunter2\n", &old, &new);
    assert!(report.findings[0].diff.contains("+- tapOn: All options") && !report.findings[0].diff.contains("hunter2"));
}

#[test]
fn bad_flows_are_refused_with_their_place() {
    let fault = |suite: Files| open_files(suite, Files::new(), Files::new()).err().unwrap();
    let broken = fault(files(&[("a.yaml", &flow("- back\n- tapOn: a: b\n"))]));
    assert_eq!((broken.file.unwrap().path.as_str(), broken.line), ("a.yaml", Some(4)));
    assert!(
        fault(files(&[("a.yaml", &flow(&format!("- {}{}", "[".repeat(60), "]".repeat(60))))]))
            .message
            .contains("nests")
    );
    let doubling = |n: usize| (format!("{n}.yaml"), flow(&format!("- runFlow: {}.yaml\n", n + 1).repeat(2)));
    assert!(fault((0..90).map(doubling).collect()).message.contains("expand to more than"));
}
