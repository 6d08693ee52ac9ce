//! What WebDriverAgent and the UiAutomator2 server have in common.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::http::Reply;
use crate::phone::{State, Touch, spend};

/// A value, or an error's code and message.
pub type Outcome = Result<Value, (&'static str, String)>;

pub fn reply(outcome: Outcome, session: Option<&str>) -> Reply {
    let (status, value) = match outcome {
        Ok(value) => (200, value),
        Err((code, message)) => {
            let status = match code {
                "invalid argument" | "invalid selector" | "invalid element state" => 400,
                "unknown error" | "unable to capture screen" | "unexpected alert open" | "session not created" => 500,
                _ => 404,
            };
            (status, json!({"error": code, "message": message, "traceback": ""}))
        }
    };
    Reply::Whole(status, "application/json", json!({"value": value, "sessionId": session}).to_string().into_bytes())
}

/// The session's id, if the path has one, and the parts after it.
pub fn route(path: &str) -> (Option<&str>, Vec<&str>) {
    match path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>().as_slice() {
        ["session", id, rest @ ..] => (Some(id), rest.to_vec()),
        all => (None, all.to_vec()),
    }
}

pub fn screenshot(state: &mut State) -> Outcome {
    if spend(&mut state.faults.truncated_captures) {
        return Err(("unable to capture screen", "Cannot take a screenshot".to_owned()));
    }
    Ok(BASE64_STANDARD.encode(state.capture().png()).into())
}

/// Plays one finger's W3C actions, whose coordinates are `scale` pixels each.
pub fn perform(state: &mut State, body: &Value, scale: f64) -> Outcome {
    let finger = &body["actions"][0];
    if finger["parameters"]["pointerType"] != "touch" {
        return Err(("invalid argument", "Only pointer type 'touch' is supported".to_owned()));
    }
    let (mut at, mut contact) = ([0.0; 2], None::<Touch>);
    for step in finger["actions"].as_array().into_iter().flatten() {
        match step["type"].as_str() {
            Some("pointerMove") => at = point(step, ["x", "y"], scale),
            Some("pointerDown") => contact = Some(Touch::tap(at)),
            Some("pointerUp") => contact.take().into_iter().for_each(|touch| state.touch(touch)),
            _ => {}
        }
        if let Some(touch) = &mut contact {
            touch.duration += Duration::from_secs_f64(step["duration"].as_f64().unwrap_or(0.0) / 1000.0);
            touch.to = at;
        }
    }
    Ok(Value::Null)
}

pub fn point(body: &Value, names: [&str; 2], scale: f64) -> [f64; 2] {
    names.map(|name| body[name].as_f64().unwrap_or(0.0) * scale)
}

/// For a command that answers with no value.
pub fn done(command: impl FnOnce()) -> Outcome {
    command();
    Ok(Value::Null)
}
