//! WebDriverAgent's routes. Positions are in points.

use std::time::Duration;

use serde_json::{Value, json};

use crate::dumps;
use crate::http::{Reply, Request};
use crate::phone::{PACKAGE, PIXELS_PER_POINT, Phone, State, Touch, spend};
use crate::webdriver::{self, Outcome, done, point};

pub fn answer(phone: &Phone, request: &Request) -> Reply {
    let (session, route) = webdriver::route(&request.path);
    let (method, body) = (request.method.as_str(), request.json());
    let reply = {
        let state = &mut *phone.state();
        let outcome = match session {
            None => without_session(state, method, &route, &body),
            Some(_) if session == state.wda_session.as_deref() => in_session(state, method, &route, &body),
            Some(_) => Err(("invalid session id", "Session does not exist".to_owned())),
        };
        webdriver::reply(outcome, state.wda_session.as_deref())
    };
    if phone.reply_is_cut() { Reply::Cut } else { reply }
}

fn without_session(state: &mut State, method: &str, route: &[&str], body: &Value) -> Outcome {
    match (method, route) {
        ("GET", ["status"]) => Ok(json!({"ready": true, "state": "success", "os": {"name": "iOS", "version": "18.0"}})),
        ("POST", ["session"]) if body["capabilities"].is_object() => {
            let id = format!("{:016X}", fastrand::u64(..));
            // Replacing a session quits its app.
            if state.wda_session.replace(id.clone()).is_some() {
                state.stop();
            }
            if body["capabilities"]["alwaysMatch"]["bundleId"] == PACKAGE {
                state.launch();
            }
            Ok(json!({"sessionId": id, "capabilities": {"device": "iphone", "sdkVersion": "18.0"}}))
        }
        ("POST", ["session"]) => Err(("session not created", "'capabilities' is mandatory".to_owned())),
        ("POST", ["wda", "homescreen"]) => done(|| state.key("Home")),
        _ => either_way(state, method, route, body),
    }
}

fn in_session(state: &mut State, method: &str, route: &[&str], body: &Value) -> Outcome {
    let names_app = body["bundleId"] == PACKAGE;
    let at = |names| point(body, names, PIXELS_PER_POINT);
    let duration = Duration::from_secs_f64(body["duration"].as_f64().unwrap_or(0.0));
    let tap_route: &[&str] = if state.faults.has_old_wda_routes { &["wda", "tap", "0"] } else { &["wda", "tap"] };
    match (method, route) {
        ("GET", []) => Ok(json!({"capabilities": {"device": "iphone"}})),
        ("DELETE", []) => done(|| state.wda_session = None),
        ("POST", ["actions"] | ["wda", "tap" | "keys", ..]) if state.alert.is_some() => {
            Err(("unexpected alert open", "A modal dialog was open, blocking this operation".to_owned()))
        }
        ("POST", _) if route == tap_route => done(|| state.touch(Touch::tap(at(["x", "y"])))),
        ("POST", ["wda", "touchAndHold"]) => done(|| state.touch(Touch { duration, ..Touch::tap(at(["x", "y"])) })),
        ("POST", ["wda", "dragfromtoforduration"]) => {
            done(|| state.touch(Touch { from: at(["fromX", "fromY"]), to: at(["toX", "toY"]), duration }))
        }
        ("POST", ["actions"]) => webdriver::perform(state, body, PIXELS_PER_POINT),
        ("POST", ["wda", "keys"]) => done(|| {
            state.type_text(
                &body["value"].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<String>(),
            )
        }),
        ("POST", ["wda", "apps", "launch" | "activate"]) if names_app => done(|| state.launch()),
        ("POST", ["wda", "apps", "launch" | "activate"]) => {
            Err(("invalid argument", format!("Application {} is unknown to FrontBoard", body["bundleId"])))
        }
        ("POST", ["wda", "apps", "terminate"]) => {
            let was_running = names_app && state.is_running;
            Ok(was_running.then(|| state.stop()).is_some().into())
        }
        ("POST", ["wda", "apps", "state"]) => Ok(match (names_app && state.is_running, state.is_in_front) {
            (false, _) => 1,
            (true, false) => 3,
            (true, true) => 4,
        }
        .into()),
        ("POST", ["url"]) if state.open_link(body["url"].as_str().unwrap_or_default()) => Ok(Value::Null),
        ("POST", ["url"]) => Err(("invalid argument", "No application can open the URL".to_owned())),
        ("GET", ["wda", "alert", "buttons"]) => {
            state.alert.as_ref().map(|(_, buttons)| json!(buttons)).ok_or_else(no_alert)
        }
        ("POST", ["appium", "settings"]) => Ok(body["settings"].clone()),
        _ => either_way(state, method, route, body),
    }
}

fn either_way(state: &mut State, method: &str, route: &[&str], body: &Value) -> Outcome {
    let [width, height] = state.size().map(|pixels| (pixels / PIXELS_PER_POINT) as u32);
    let size = json!({"width": width, "height": height});
    let bundle = if state.is_in_front { PACKAGE } else { "com.apple.springboard" };
    match (method, route) {
        ("GET", ["screenshot"]) => webdriver::screenshot(state),
        ("GET", ["source"]) if spend(&mut state.faults.failed_dumps) => {
            Err(("unknown error", "Cannot get a snapshot of the application".to_owned()))
        }
        ("GET", ["source"]) => Ok(dumps::ios(state, bundle).into()),
        ("GET", ["window", "size"]) => Ok(size),
        ("GET", ["wda", "screen"]) => {
            Ok(json!({"scale": PIXELS_PER_POINT, "screenSize": size, "statusBarSize": {"width": width, "height": 0}}))
        }
        ("GET", ["wda", "locked"]) => Ok(false.into()),
        ("GET", ["wda", "activeAppInfo"]) => {
            Ok(json!({"pid": 4100, "bundleId": bundle, "name": "", "processArguments": {}}))
        }
        ("GET", ["orientation"]) => {
            let turned = ["UIA_DEVICE_ORIENTATION_PORTRAIT_UPSIDEDOWN", "UIA_DEVICE_ORIENTATION_LANDSCAPERIGHT"];
            Ok(["PORTRAIT", "LANDSCAPE", turned[0], turned[1]][usize::from(state.quarter_turns)].into())
        }
        ("GET", ["alert", "text"]) => state.alert.as_ref().map(|(text, _)| json!(text)).ok_or_else(no_alert),
        ("POST", ["alert", "accept" | "dismiss"]) => match (&state.alert, body["name"].as_str()) {
            (None, _) => Err(no_alert()),
            (Some((_, buttons)), Some(name)) if !buttons.iter().any(|button| button == name) => {
                Err(("invalid element state", format!("Failed to find button with label '{name}'")))
            }
            _ => done(|| state.alert = None),
        },
        _ => Err(("unknown command", format!("Unhandled endpoint: /{}", route.join("/")))),
    }
}

fn no_alert() -> (&'static str, String) {
    ("no such alert", "An attempt was made to operate on a modal dialog when one was not open".to_owned())
}
