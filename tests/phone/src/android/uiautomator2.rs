//! The HTTP API of Appium's UiAutomator2 server. Every locator becomes an XPath for Chromium's own engine.

use serde_json::{Value, json};

use super::tools;
use crate::apps::Node;
use crate::dumps;
use crate::http::{Reply, Request};
use crate::phone::{PACKAGE, Phone, State, Touch, spend};
use crate::webdriver::{self, Outcome, done};

const SESSION: &str = "5e551011";

pub fn answer(phone: &Phone, request: &Request) -> Reply {
    let (_, route) = webdriver::route(&request.path);
    let outcome = command(&mut phone.state(), &request.method, &route, &request.json());
    if phone.reply_is_cut() { Reply::Cut } else { webdriver::reply(outcome, Some(SESSION)) }
}

fn command(state: &mut State, method: &str, route: &[&str], body: &Value) -> Outcome {
    let [width, height] = state.app.size();
    match (method, route) {
        ("GET", ["status"]) => Ok(json!({"ready": true, "message": "ready", "build": {"version": "10.6.2"}})),
        ("POST", ["session"]) => Ok(json!({"sessionId": SESSION, "capabilities": body["capabilities"]})),
        ("GET", ["sessions"]) => Ok(json!([])),
        ("DELETE", []) | ("POST", ["appium", "settings"]) => Ok(Value::Null),
        ("GET", [] | ["appium", "settings"]) => Ok(json!({})),
        ("GET", ["appium", "device", "info"]) => Ok(json!({
            "apiVersion": "34", "platformVersion": "14", "manufacturer": "tapmend", "model": "Stand_in",
            "realDisplaySize": format!("{width}x{height}"), "displayDensity": 320,
        })),
        ("GET", ["appium", "device", "pixel_ratio"]) => Ok(2.into()),
        ("GET", ["appium", "device", "system_bars"]) => Ok(json!({"statusBar": 0})),
        ("GET", ["window", _, "size"]) => Ok(json!({"width": width, "height": height})),
        ("GET", ["orientation"]) => Ok(if width > height { "LANDSCAPE" } else { "PORTRAIT" }.into()),
        ("GET", ["screenshot"]) => webdriver::screenshot(state),
        ("GET", ["source"]) if spend(&mut state.faults.failed_dumps) => {
            Err(("unknown error", "Timed out waiting for the root AccessibilityNodeInfo".to_owned()))
        }
        ("GET", ["source"]) => {
            let nodes = state.tree();
            Ok(dumps::appium(state, &nodes).into())
        }
        ("POST", ["actions"]) => webdriver::perform(state, body, 1.0),
        ("POST", ["back"]) => done(|| state.key("Back")),
        ("POST", ["appium", "device", "press_keycode"]) => done(|| tools::press(state, number(&body["keycode"]))),
        ("POST", ["elements"]) => Ok(find(state, body)?.iter().map(reference).collect()),
        ("POST", ["element"]) => find(state, body)?.first().map(reference).ok_or_else(no_such_element),
        ("GET", ["element", "active"]) => {
            state.tree().iter().find(|node| node.focused).map(reference).ok_or_else(no_such_element)
        }
        (_, ["element", handle, rest @ ..]) => {
            let node = state.tree().into_iter().find(|node| node.handle.to_string() == *handle);
            let node = node.ok_or(("stale element reference", "The element is no longer on the screen".to_owned()))?;
            on_element(state, &node, rest, body)
        }
        _ => Err(("unknown command", format!("{method} /{} is not implemented", route.join("/")))),
    }
}

fn on_element(state: &mut State, node: &Node, route: &[&str], body: &Value) -> Outcome {
    let [left, top, right, bottom] = node.bounds;
    let attributes = dumps::android_attributes(node, 0, state.front_package());
    let attribute = |wanted: &str| json!(attributes.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value));
    match route {
        ["click"] => done(|| state.touch(Touch::tap([left + right, top + bottom].map(|twice| f64::from(twice) / 2.0)))),
        ["clear" | "value"] if node.class != "EditText" => {
            Err(("invalid element state", "Cannot set the text".to_owned()))
        }
        ["clear"] => done(|| state.app.focus(node.handle, true)),
        ["value"] => {
            state.app.focus(node.handle, body["replace"] == true);
            done(|| state.type_text(body["text"].as_str().unwrap_or_default()))
        }
        ["text"] => Ok(attribute("text")),
        ["name"] => Ok(attribute("content-desc")),
        ["attribute", "displayed"] => Ok("true".into()),
        ["attribute", name] => Ok(attribute(name)),
        ["rect" | "size" | "location"] => {
            Ok(json!({"x": left, "y": top, "width": right - left, "height": bottom - top}))
        }
        _ => Err(("unknown command", format!("{route:?} is not implemented for elements"))),
    }
}

fn find(state: &mut State, body: &Value) -> Result<Vec<Node>, (&'static str, String)> {
    let selector = body["selector"].as_str().unwrap_or_default();
    let having = |attribute: &str, value: &str| Some(format!("//*[@{attribute}={}]", literal(value)));
    let xpath = match body["strategy"].as_str().unwrap_or_default() {
        "xpath" => Some(selector.to_owned()),
        "id" if selector.contains(":id/") => having("resource-id", selector),
        "id" => having("resource-id", &format!("{PACKAGE}:id/{selector}")),
        "accessibility id" => having("content-desc", selector),
        "class name" => having("class", selector),
        "-android uiautomator" => ui_selector(selector),
        _ => None,
    };
    let xpath = xpath.ok_or(("invalid selector", format!("The stand-in cannot read {selector}")))?;
    let nodes = state.tree();
    let positions = state.app.select(&dumps::appium(state, &nodes), &xpath).map_err(|why| ("invalid selector", why))?;
    Ok(positions.into_iter().filter_map(|position| nodes.get(position.checked_sub(1)?).cloned()).collect())
}

/// One `UiSelector` with the commonest methods.
fn ui_selector(selector: &str) -> Option<String> {
    let mut rest = selector.trim().trim_end_matches(';').strip_prefix("new UiSelector()")?;
    let (mut xpath, mut instance) = ("(//*[@package]".to_owned(), String::new());
    while !rest.is_empty() {
        let (method, after) = rest.strip_prefix('.')?.split_once('(')?;
        let end = if after.starts_with('"') { after.find("\")")? + 1 } else { after.find(')')? };
        let argument: Value = serde_json::from_str(&after[..end]).ok()?;
        rest = &after[end + 1..];
        let value = literal(&argument.as_str().map_or_else(|| argument.to_string(), str::to_owned));
        match method {
            "instance" => instance = format!("[{}]", argument.as_u64()? + 1),
            "text" | "index" | "clickable" | "enabled" | "checked" => xpath += &format!("[@{method}={value}]"),
            "textContains" => xpath += &format!("[contains(@text, {value})]"),
            "description" => xpath += &format!("[@content-desc={value}]"),
            "resourceId" => xpath += &format!("[@resource-id={value}]"),
            "className" => xpath += &format!("[@class={value}]"),
            _ => return None,
        }
    }
    Some(format!("{xpath}){instance}"))
}

fn literal(text: &str) -> String {
    format!("concat('', '{}')", text.replace('\'', "', \"'\", '"))
}

/// Robot Framework sends numbers as text.
fn number(value: &Value) -> u64 {
    value.as_u64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(0)
}

fn reference(node: &Node) -> Value {
    json!({"ELEMENT": node.handle.to_string(), "element-6066-11e4-a52e-4f735466cecf": node.handle.to_string()})
}

fn no_such_element() -> (&'static str, String) {
    ("no such element", "An element could not be located on the page".to_owned())
}
