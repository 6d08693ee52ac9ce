use tapmend_ui::Action;
use tapmend_ui::evidence::save;
use tapmend_ui::model::AppModel;

use crate::{HEADER, page, read};

fn names(model: &AppModel) -> Vec<(&str, usize)> {
    model.screens().map(|id| model.screen(id)).map(|screen| (screen.name.as_str(), screen.observations.len())).collect()
}

fn connections(model: &AppModel) -> Vec<String> {
    let name = |observation| model.screen(model.screen_of(observation)).name.as_str();
    let describe = |it: &tapmend_ui::model::Connection| {
        let origin = if it.observed { "" } else { " by hand" };
        format!(
            "{}: {} > {}{origin}",
            name(it.source),
            it.action.describe(model.view(it.source)),
            it.destination.map_or("?", name)
        )
    };
    model.connections().map(describe).collect()
}

fn tap(dump: &str) -> String {
    format!(r#"{{"hierarchy": "{dump}", "action": {{"kind": "tap", "element": "/hierarchy/*[1]/*[2]"}}}}"#)
}

#[test]
fn data_does_not_make_another_screen_but_a_title_does() {
    let pages = [
        page("Notes (2)", "Add", &["milk", "eggs"]),
        page("Notes (1)", "Add", &["rent"]),
        page("Labels", "Add", &["rent"]),
    ];
    let model = read(&[("a.xml", pages[0].as_bytes()), ("b.xml", pages[1].as_bytes()), ("c.xml", pages[2].as_bytes())])
        .unwrap();
    assert_eq!(names(&model), [("Notes (2)", 2), ("Labels", 1)]);
}

#[test]
fn a_shared_dialog_leads_where_the_run_that_opened_it_went() {
    let [notes, labels, ask] =
        [("Notes", "Clear"), ("Labels", "Clear"), ("Sure", "Yes")].map(|(title, button)| page(title, button, &[]));
    let run =
        |start: &str| format!("{HEADER}\r\n\r\n{}\r\n{}\r\n{{\"hierarchy\": \"{start}\"}}", tap(start), tap("ask.xml"));
    let runs = [run("notes.xml"), run("labels.xml")];
    let files = [
        ("1.jsonl", &runs[0]),
        ("2.jsonl", &runs[1]),
        ("notes.xml", &notes),
        ("labels.xml", &labels),
        ("ask.xml", &ask),
    ];
    let model = read(&files.map(|(name, text)| (name, text.as_bytes()))).unwrap();
    assert_eq!(model.starts().len(), 2);
    for &start in model.starts() {
        let ends = model.follow(model.follow(start, &Action::Tap(2))[0], &Action::Tap(2));
        assert_eq!(ends.iter().map(|end| end.observation).collect::<Vec<_>>(), [start.observation]);
    }
}

#[test]
fn a_bad_trace_is_named_with_its_line() {
    let notes = page("Notes", "Add", &[]);
    let cases = [
        (tap("missing.xml"), "missing.xml does not exist"),
        (tap("../a.xml"), "outside the evidence"),
        (tap("a.xml").replace("*[2]", "*[9]"), "no element at"),
        (tap("a.xml").replace("tap", "tpa"), "not an action"),
        (tap("a.xml").replace("}}", ""), "EOF"),
    ];
    for (line, cause) in cases {
        let fault = read(&[("a.xml", notes.as_bytes()), ("run.jsonl", format!("{HEADER}\n\n{line}\n").as_bytes())])
            .err()
            .unwrap();
        assert!(fault.message.contains(cause), "{cause}: {}", fault.message);
        assert_eq!((fault.file.unwrap().path.as_str(), fault.line), ("run.jsonl", Some(3)));
    }
}

#[test]
fn droidbot_output_gives_screens_and_connections() {
    let view = |number: usize, text: &str, children: &str| {
        format!(
            r#"{{"temp_id": {number}, "class": "android.widget.TextView", "package": "com.example", "text": "{text}", "resource_id": null,
               "bounds": [[0, 0], [1080, 1920]], "children": [{children}], "visible": {}}}"#,
            text != "hidden"
        )
    };
    let state = |id, title| {
        let views = [view(0, "", "1, 2, 3"), view(1, title, ""), view(2, "hidden", ""), view(3, "Q&A", "")].join(",");
        format!(r#"{{"state_str": "{id}", "foreground_activity": "com.example/.Main", "views": [{views}]}}"#)
    };
    let launch = r#"{"start_state": "x", "stop_state": "y", "event": {"event_type": "intent", "intent": "am start com.example/.Main"}}"#;
    let touch = format!(
        r#"{{"start_state": "s1", "stop_state": "s2", "event": {{"event_type": "touch", "view": {}}}}}"#,
        view(3, "Q&A", "")
    );
    let states = [state("s1", "Notes"), state("s2", "Help")];
    let model = read(&[
        ("events/event_1.json", launch.as_bytes()),
        ("events/event_2.json", touch.as_bytes()),
        ("states/state_1.json", states[0].as_bytes()),
        ("states/screen_1.png", b""),
        ("states/state_2.json", states[1].as_bytes()),
        ("utg.js", b"var utg = {}"),
    ])
    .unwrap();
    assert_eq!(connections(&model), [r#"Notes: tap "Q&A" > Help"#]);
    assert_eq!((model.starts()[0].observation, model.view(0).elements().len()), (0, 3));
    assert_eq!(model.observations[0].screenshot.as_ref().unwrap().path, "states/screen_1.png");
}

#[test]
fn the_stored_model_format_opens_and_saves_again() {
    let model = read(&[("model.json", include_bytes!("model-v1.json"))]).unwrap();
    let expected = [r#"Notes: tap "Labels" > Labels"#, "Labels: press the back key > Notes by hand"];
    assert_eq!(connections(&model), expected);
    assert_eq!(connections(&read(&[("again.json", save(&model).as_bytes())]).unwrap()), expected);

    let misspelt = include_str!("model-v1.json").replace(r#""to": "Notes""#, r#""to": "Nots""#);
    let fault = read(&[("model.json", misspelt.as_bytes())]).err().unwrap();
    assert_eq!((fault.message.as_str(), fault.line), (r#"there is no screen named "Nots""#, Some(15)));
}

#[test]
fn a_saved_model_holds_no_typed_password() {
    let field = |text| page("Sign in", text, &[]).replace(r#"clickable="true""#, r#"password="true""#);
    let typing =
        r#"{"hierarchy": "a.xml", "action": {"kind": "type", "element": "/hierarchy/*[1]/*[2]", "text": "hunter2"}}"#;
    let trace = format!("{HEADER}\n{typing}\n{{\"hierarchy\": \"b.xml\"}}");
    let model = read(&[
        ("a.xml", field("").as_bytes()),
        ("b.xml", field("hunter2").as_bytes()),
        ("run.jsonl", trace.as_bytes()),
    ]);
    let saved = save(&model.unwrap());
    assert!(saved.contains("\"type\"") && !saved.contains("hunter2"), "{saved}");
}
