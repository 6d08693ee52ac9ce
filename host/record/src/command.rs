//! The WebDriver commands that matter to a trace.

use axum::http::request::Parts;
use serde_json::Value;
use tapmend_ui::{Action, Direction, Locator, Strategy};

const ELEMENT_KEY: &str = "element-6066-11e4-a52e-4f735466cecf";
/// Android's long-press timeout.
const LONG_PRESS_MS: f64 = 500.0;
/// A finger that travels less than this is tapping.
const TAP_SLOP: f64 = 20.0;

/// `mobile:` commands that leave the screen as it is, by how their names begin.
const HARMLESS: [&str; 9] =
    ["get", "is", "query", "list", "hidekeyboard", "deviceinfo", "batteryinfo", "screenshots", "source"];

pub enum Command {
    /// None for a strategy that cannot be resolved on a dump.
    Find(Option<Locator>),
    /// The action's element, if it has one, is still to be worked out from the target.
    Act(Action, Option<Target>),
    /// Text sent to whatever has the focus. It is never stored, since the field may be a password's.
    TypeBlind(String),
    Restart,
    End,
}

pub enum Target {
    Element(String),
    Point(f64, f64),
}

impl Command {
    /// Also gives the path of the command's session. None for a request that is merely passed on.
    pub fn read<'a>(request: &'a Parts, body: &[u8]) -> Option<(&'a str, Self)> {
        let path = request.uri.path().trim_end_matches('/');
        let id_start = path.find("/session/")? + "/session/".len();
        let (base, rest) = path.split_at(path[id_start..].find('/').map_or(path.len(), |end| id_start + end));
        if request.method != "POST" {
            return (request.method == "DELETE" && rest.is_empty()).then_some((base, Self::End));
        }
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let on = |id: &str| Some(Target::Element(id.to_owned()));
        let command = match rest.split('/').skip(1).collect::<Vec<_>>()[..] {
            ["element" | "elements"] => Self::Find(locator(&body)),
            ["element", id, "click"] => Self::Act(Action::Tap(0), on(id)),
            ["element", id, "value" | "clear"] => Self::Act(Action::Type { element: 0, text: typed(&body) }, on(id)),
            ["back"] => Self::Act(Action::key("back"), None),
            ["keys"] => Self::TypeBlind(typed(&body)),
            ["actions"] => gesture(&body)?,
            ["appium", "device", "press_keycode"] => key(&body),
            ["appium", "device", "terminate_app"] | ["appium", "app", "reset" | "close"] => Self::Restart,
            ["execute", ..] => mobile(body["script"].as_str()?.strip_prefix("mobile:")?.trim(), &body["args"][0])?,
            ["url" | "orientation"] | ["alert" | "touch", _] => Self::Act(Action::Other, None),
            _ => return None,
        };
        Some((base, command))
    }
}

/// The ids in the reply to a find.
pub fn element_ids(reply: &[u8]) -> Vec<String> {
    let value = serde_json::from_slice::<Value>(reply).unwrap_or_default()["value"].take();
    let elements = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
    elements.iter().filter_map(element_id).collect()
}

fn element_id(element: &Value) -> Option<String> {
    Some(element[ELEMENT_KEY].as_str().or(element["ELEMENT"].as_str())?.to_owned())
}

fn locator(body: &Value) -> Option<Locator> {
    let strategy = match body["using"].as_str()? {
        "id" => Strategy::Id,
        "accessibility id" => Strategy::AccessibilityId,
        "class name" => Strategy::Class,
        "name" => Strategy::Name,
        "xpath" => Strategy::XPath,
        "-android uiautomator" => Strategy::UiSelector,
        "-ios predicate string" => Strategy::Predicate,
        "-ios class chain" => Strategy::ClassChain,
        _ => return None,
    };
    Some(Locator::new(strategy, body["value"].as_str()?))
}

fn typed(body: &Value) -> String {
    let characters = || body["value"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    body["text"].as_str().map_or_else(characters, str::to_owned)
}

fn key(arguments: &Value) -> Command {
    Command::Act(Action::key(arguments["keycode"].to_string().trim_matches('"')), None)
}

fn mobile(name: &str, arguments: &Value) -> Option<Command> {
    let element = arguments["elementId"].as_str().map(|id| Target::Element(id.to_owned()));
    let target = element.or_else(|| Some(Target::Point(arguments["x"].as_f64()?, arguments["y"].as_f64()?)));
    let direction = serde_json::from_value(arguments["direction"].clone()).ok();
    Some(match name.to_lowercase().as_str() {
        "presskey" => key(arguments),
        "clickgesture" | "tap" if target.is_some() => Command::Act(Action::Tap(0), target),
        "longclickgesture" | "touchandhold" if target.is_some() => Command::Act(Action::LongPress(0), target),
        "swipegesture" | "swipe" => Command::Act(direction.map_or(Action::Other, Action::Swipe), None),
        "type" => Command::TypeBlind(typed(arguments)),
        "terminateapp" | "clearapp" => Command::Restart,
        name if HARMLESS.iter().any(|start| name.starts_with(start)) => return None,
        "activateapp" | "launchapp" => return None,
        _ => Command::Act(Action::Other, None),
    })
}

/// W3C actions: one finger that taps, holds or swipes, or else keys.
fn gesture(body: &Value) -> Option<Command> {
    let sources = body["actions"].as_array()?;
    let steps = |source: &Value| source["actions"].as_array().cloned().unwrap_or_default();
    let keys = sources.iter().flat_map(steps).filter(|step| step["type"] == "keyDown");
    let text: String = keys.filter_map(|step| step["value"].as_str().map(str::to_owned)).collect();
    if !text.is_empty() {
        return Some(Command::TypeBlind(text));
    }
    let fingers: Vec<Vec<Value>> = sources.iter().filter(|source| source["type"] == "pointer").map(steps).collect();
    let downs = fingers.iter().flatten().filter(|step| step["type"] == "pointerDown").count();
    let ([finger], 1) = (&fingers[..], downs) else { return Some(Command::Act(Action::Other, None)) };

    let (mut at, mut origin, mut down, mut held_ms) = ((0.0, 0.0), None, None, 0.0);
    for step in finger.iter().take_while(|step| step["type"] != "pointerUp") {
        let number = |name: &str| step[name].as_f64().unwrap_or(0.0);
        held_ms += down.map_or(0.0, |_| number("duration"));
        match step["type"].as_str() {
            Some("pointerDown") => down = Some(at),
            Some("pointerMove") if step["origin"] == "pointer" => at = (at.0 + number("x"), at.1 + number("y")),
            Some("pointerMove") => {
                let element = element_id(&step["origin"]);
                // Offsets from two different elements cannot be compared.
                if down.is_some() && element != origin {
                    return Some(Command::Act(Action::Other, None));
                }
                (at, origin) = ((number("x"), number("y")), element);
            }
            _ => {}
        }
    }
    let down = down?;
    let target = origin.map_or(Target::Point(down.0, down.1), Target::Element);
    Some(match ((at.0 - down.0).hypot(at.1 - down.1) > TAP_SLOP, held_ms >= LONG_PRESS_MS) {
        (true, _) => Command::Act(Action::Swipe(Direction::between(down, at)), None),
        (false, true) => Command::Act(Action::LongPress(0), Some(target)),
        (false, false) => Command::Act(Action::Tap(0), Some(target)),
    })
}
