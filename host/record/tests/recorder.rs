//! The recorder in front of a mock server. The `tests` package runs it in front of real Appium.

use std::fs;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use serde_json::{Value, json};
use tapmend_record::{Recorder, Summary};
use tempfile::TempDir;

#[derive(Default)]
struct Server {
    /// Each request's method, path and authorization.
    seen: Vec<String>,
    password: String,
    refuses_source: bool,
}

struct Rig {
    server: Arc<Mutex<Server>>,
    recorder: Recorder,
    folder: TempDir,
}

async fn answer(
    State(server): State<Arc<Mutex<Server>>>,
    request: Request,
) -> (StatusCode, [(&'static str, &'static str); 1], String) {
    let (parts, body) = request.into_parts();
    let body: Value = serde_json::from_slice(&axum::body::to_bytes(body, 1 << 20).await.unwrap()).unwrap_or_default();
    let mut server = server.lock().unwrap();
    let authorization = parts.headers.get("authorization").map_or("", |value| value.to_str().unwrap());
    server.seen.push(format!("{} {} {authorization}", parts.method, parts.uri));
    let field = |id, text: &str| {
        format!(r#"<node class="android.widget.EditText" resource-id="app:id/{id}" package="app" text="{text}"/>"#)
    };
    let (status, value) = match parts.uri.path().rsplit('/').take(2).collect::<Vec<_>>()[..] {
        ["source", _] if server.refuses_source => (500, Value::Null),
        ["source", _] => {
            (200, format!("<hierarchy>{}{}</hierarchy>", field("name", ""), field("pwd", &server.password)).into())
        }
        ["screenshot", _] => (200, "cGljdHVyZQ==".into()),
        ["elements", _] => (200, json!([{"element-6066-11e4-a52e-4f735466cecf": body["value"]}])),
        ["value", "pwd"] => {
            server.password = body["text"].as_str().unwrap().replace('&', "&amp;");
            (200, Value::Null)
        }
        ["click", "stale"] => (404, json!({"error": "stale element reference"})),
        _ => (200, Value::Null),
    };
    (StatusCode::from_u16(status).unwrap(), [("x-vendor", "kept")], format!("{{ \"value\" :  {value} }}"))
}

impl Rig {
    fn new() -> Self {
        let server = Arc::new(Mutex::new(Server::default()));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let upstream = format!("http://me:cloud-key@{}/wd/hub", listener.local_addr().unwrap()).parse().unwrap();
        let router = Router::new().fallback(answer).with_state(server.clone());
        std::thread::spawn(move || runtime.block_on(async { axum::serve(listener, router).await }));
        let folder = tempfile::tempdir().unwrap();
        Self { server, recorder: Recorder::start(0, upstream, folder.path().to_owned(), true).unwrap(), folder }
    }

    fn post(&self, path: &str, body: Value) -> ureq::http::Response<String> {
        let request = ureq::post(self.recorder.url() + path).config().proxy(None).http_status_as_error(false).build();
        request.send(body.to_string()).unwrap().map(|mut body| body.read_to_string().unwrap())
    }

    fn type_into(&self, session: &str, id: &str, text: &str) {
        self.post(&format!("/session/{session}/elements"), json!({"using": "id", "value": id}));
        assert_eq!(self.post(&format!("/session/{session}/element/{id}/value"), json!({"text": text})).status(), 200);
    }

    /// The summary, each trace's lines after its header, and all that was stored.
    fn finish(self) -> (Summary, Vec<Vec<Value>>, String) {
        let summary = self.recorder.finish();
        let lines =
            |path| fs::read_to_string(path).unwrap().lines().skip(1).map(|line| line.parse().unwrap()).collect();
        let screens = fs::read_dir(self.folder.path().join("screens")).unwrap().map(|entry| entry.unwrap().path());
        let stored = screens.chain(summary.traces.clone()).map(|path| fs::read_to_string(path).unwrap()).collect();
        let traces = summary.traces.iter().map(lines).collect();
        (summary, traces, stored)
    }
}

#[test]
fn replies_pass_unchanged_and_a_failed_action_is_not_recorded() {
    let rig = Rig::new();
    let reply = rig.post("/session/a/element/stale/click?x=1", json!({}));
    assert_eq!((reply.status().as_u16(), reply.headers()["x-vendor"].to_str().unwrap()), (404, "kept"));
    assert_eq!(reply.body(), r#"{ "value" :  {"error":"stale element reference"} }"#);
    let last = rig.server.lock().unwrap().seen.pop().unwrap();
    assert_eq!(last, "POST /wd/hub/session/a/element/stale/click?x=1 Basic bWU6Y2xvdWQta2V5");
    let (summary, traces, _) = rig.finish();
    assert_eq!((summary.actions, traces[0].len(), &traces[0][0]["action"]), (0, 1, &Value::Null));
}

#[test]
fn passwords_and_credentials_are_not_stored() {
    let rig = Rig::new();
    rig.post("/session", json!({"capabilities": {"alwaysMatch": {"cloud:accessKey": "capability-key"}}}));
    rig.type_into("a", "name", "alice");
    rig.type_into("a", "pwd", "hunter&2");
    rig.post("/session/a/keys", json!({"value": ["b", "l", "i", "n", "d"]}));
    let (_, traces, stored) = rig.finish();
    assert_eq!(traces[0][0]["action"], json!({"kind": "type", "element": "/hierarchy/*[1]", "text": "alice"}));
    assert_eq!(traces[0][1]["action"], json!({"kind": "type", "element": "/hierarchy/*[2]"}));
    assert!(traces[0][1]["screenshot"].is_string() && traces[0][2]["screenshot"].is_null());
    for secret in ["hunter", "blind", "cloud-key", "capability-key"] {
        assert!(!stored.contains(secret), "{secret} was stored");
    }
}

#[test]
fn parallel_sessions_get_their_own_traces() {
    let rig = Rig::new();
    let finger = |to: i32| {
        let (start, end) =
            (json!({"type": "pointerMove", "x": 5, "y": 900}), json!({"type": "pointerMove", "x": 5, "y": to}));
        json!({"actions": [{"type": "pointer", "actions": [start, {"type": "pointerDown"}, end, {"type": "pointerUp"}]}]})
    };
    rig.post("/session/a/actions", finger(100));
    rig.post("/session/b/execute/sync", json!({"script": "mobile: pressKey", "args": [{"keycode": 82}]}));
    rig.post("/session/a/back", json!({}));
    let actions = |trace: &Vec<Value>| Value::from_iter(trace.iter().map(|line| line["action"].clone()));
    let expected = [
        json!([{"kind": "swipe", "direction": "up"}, {"kind": "key", "key": "back"}, null]),
        json!([{"kind": "key", "key": "menu"}, null]),
    ];
    assert_eq!(rig.finish().1.iter().map(actions).collect::<Vec<_>>(), expected);
}

#[test]
fn a_screen_that_cannot_be_read_fails_no_command_and_invents_no_connection() {
    let rig = Rig::new();
    for refuses_source in [false, true, false] {
        rig.server.lock().unwrap().refuses_source = refuses_source;
        assert_eq!(rig.post("/session/a/back", json!({})).status(), 200);
    }
    let (summary, traces, _) = rig.finish();
    assert!(summary.problems[0].contains("page source could not be read"));
    assert_eq!(Value::from_iter(traces[0].iter().map(|line| line["after_gap"].clone())), json!([null, true, null]));
}

#[test]
fn a_web_page_is_refused() {
    let rig = Rig::new();
    let request = ureq::post(rig.recorder.url() + "/session").config().proxy(None).http_status_as_error(false).build();
    assert_eq!(request.header("origin", "http://localhost:1").send("{}").unwrap().status(), 403);
    assert!(rig.server.lock().unwrap().seen.is_empty());
}
