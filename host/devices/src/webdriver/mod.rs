//! The two drivers that speak WebDriver, and what they share.

mod appium;
mod client;
mod wda;

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbaImage;
use serde_json::{Value, json};

pub use appium::Appium;
pub(crate) use client::agent;
pub use wda::Wda;

use crate::{Crash, CrashKind, Error, Gesture, Key, Result, TouchArea, TouchPoint, frame};

/// The body of `POST /actions`. This is the only route whose swipe has a travel time.
fn actions(gesture: Gesture) -> Value {
    let milliseconds = |duration: Duration| duration.as_millis() as u64;
    let move_to = |to: TouchPoint, travel| json!({"type": "pointerMove", "origin": "viewport", "x": to.x as u32, "y": to.y as u32, "duration": travel});
    let (start, contact) = match gesture {
        Gesture::Tap(at) => (at, json!({"type": "pause", "duration": 50})),
        Gesture::LongPress(at, _) => (at, json!({"type": "pause", "duration": milliseconds(gesture.duration())})),
        Gesture::Swipe(from, to, travel) => (from, move_to(to, milliseconds(travel))),
    };
    let button = |change| json!({"type": change, "button": 0});
    let steps = [move_to(start, 0), button("pointerDown"), contact, button("pointerUp")];
    json!({"actions": [{"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": steps}]})
}

/// Some servers break the Base64 into lines.
pub fn picture(value: &Value) -> Result<RgbaImage> {
    let encoded: Vec<u8> = text(value).bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    frame::decode(&BASE64_STANDARD.decode(encoded).unwrap_or_default())
}

fn source(value: &Value) -> Result<String> {
    let xml = Some(text(value)).filter(|xml| xml.trim_end().ends_with('>'));
    xml.map(str::to_owned).ok_or_else(|| Error::BadCapture("the server returned no hierarchy".to_owned()))
}

fn touch_area(size: &Value, orientation: &Value) -> TouchArea {
    let length = |name: &str| size[name].as_f64().unwrap_or(0.0);
    let quarter_turns = match text(orientation) {
        "LANDSCAPE" => 1,
        "UIA_DEVICE_ORIENTATION_PORTRAIT_UPSIDEDOWN" => 2,
        "UIA_DEVICE_ORIENTATION_LANDSCAPERIGHT" => 3,
        _ => 0,
    };
    TouchArea { width: length("width"), height: length("height"), quarter_turns }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// iOS has no key events, only typed characters.
fn ios_character(key: Key) -> Result<&'static str> {
    match key {
        Key::Enter => Ok("\n"),
        Key::Delete => Ok("\u{8}"),
        _ => Err(Error::Unsupported(key.ability())),
    }
}

/// iOS keeps crash reports from WebDriver, so a crash shows only as a launched app that is no longer running.
#[derive(Default)]
struct LaunchedApp(Option<String>);

impl LaunchedApp {
    fn stopped(&mut self, app: &str) {
        self.0.take_if(|launched| launched == app);
    }

    fn crashes(&mut self, state_of: impl FnOnce(&str) -> Result<Value>) -> Result<Vec<Crash>> {
        const NOT_RUNNING: u64 = 1;
        let Some(app) = &self.0 else { return Ok(Vec::new()) };
        let is_gone = state_of(app)? == NOT_RUNNING;
        let summary = "the app stopped running".to_owned();
        let crash = |app| Crash { kind: CrashKind::Exited, app, summary, log: String::new() };
        Ok(self.0.take_if(|_| is_gone).map(crash).into_iter().collect())
    }
}
