//! Any W3C WebDriver endpoint: a local Appium server or a device cloud.

use std::path::Path;
use std::time::Duration;

use image::RgbaImage;
use serde_json::{Map, Value, json};
use url::Url;

use super::client::{Client, is_local};
use super::{LaunchedApp, text};
use crate::{Ability, Crash, Driver, Error, Foreground, Gesture, Key, Options, Result, TouchArea, logcat};

/// Every other capability needs a vendor prefix.
const W3C_CAPABILITIES: [&str; 11] = [
    "acceptInsecureCerts",
    "browserName",
    "browserVersion",
    "pageLoadStrategy",
    "platformName",
    "proxy",
    "setWindowRect",
    "strictFileInteractability",
    "timeouts",
    "unhandledPromptBehavior",
    "webSocketUrl",
];

const KEPT_LOG_LINES: usize = 2000;

pub struct Appium {
    client: Client,
    system: System,
    /// Only a server on this machine can read a package from our disk.
    is_local: bool,
    log: Vec<String>,
    crash_reader: logcat::CrashReader,
}

enum System {
    Android {
        has_logcat: bool,
    },
    Ios(LaunchedApp),
    /// Only the standard commands are used.
    Other,
}

impl Appium {
    pub fn connect(url: &Url, options: &Options) -> Result<Self> {
        if options.capabilities.is_empty() {
            let example = r#"{"platformName": "Android", "automationName": "UiAutomator2"}"#;
            return Err(Error::Invalid(format!("Appium needs --capabilities, such as '{example}'")));
        }
        let mut client = Client::new(url, options.timeout, with_prefixes(&options.capabilities).into());
        let granted = client.open_session().map_err(|error| match error {
            Error::Lost(cause) => Error::Refused(format!("Appium opened no session: {cause}")),
            other => other,
        })?;
        // A session that replaces a lost one must find the app and its data as they were.
        client.capabilities["appium:noReset"] = true.into();
        client.capabilities["appium:fullReset"] = false.into();
        let platform = granted["platformName"].as_str().unwrap_or(text(&client.capabilities["platformName"]));
        let system = match platform.to_lowercase().as_str() {
            "android" => System::Android { has_logcat: client.capabilities["appium:skipLogcatCapture"] != true },
            "ios" => System::Ios(LaunchedApp::default()),
            _ => System::Other,
        };
        Ok(Self { client, system, is_local: is_local(url), log: Vec::new(), crash_reader: Default::default() })
    }

    fn mobile(&mut self, command: &str, arguments: Value) -> Result<Value> {
        self.client.post("/execute/sync", script(command, arguments))
    }

    fn app_command(&mut self, command: &str, app: &str) -> Result<()> {
        let name = if matches!(self.system, System::Ios(_)) { "bundleId" } else { "appId" };
        // Appium calls a missing app an unknown error, but the command plainly did not work.
        match self.client.ask("/execute/sync", Some(&script(command, json!({name: app}))), Duration::ZERO)? {
            Err(refusal) => Err(Error::Refused(Error::from(refusal).to_string())),
            Ok(_) => Ok(()),
        }
    }
}

impl Driver for Appium {
    fn abilities(&self) -> Vec<Ability> {
        use Ability::*;
        let mut abilities = vec![Hierarchy, Text, BackKey, OpenLink];
        match self.system {
            System::Android { has_logcat } => {
                abilities.extend([MenuKey, KeyCodes, ClearData].into_iter().chain(has_logcat.then_some(Crashes)));
            }
            System::Ios(_) => abilities.push(Crashes),
            System::Other => return abilities,
        }
        abilities.extend([HomeKey, EditingKeys, Launch, Stop, Foreground]);
        abilities.extend(self.is_local.then_some(Install));
        abilities
    }

    fn screenshot(&mut self) -> Result<RgbaImage> {
        super::picture(&self.client.get("/screenshot")?)
    }

    fn touch_area(&mut self) -> Result<TouchArea> {
        let size = self.client.get("/window/rect")?;
        let orientation = self.client.ask("/orientation", None, Duration::ZERO)?.unwrap_or_default();
        Ok(super::touch_area(&size, &orientation))
    }

    fn touch(&mut self, gesture: Gesture) -> Result<()> {
        Ok(self.client.ask("/actions", Some(&super::actions(gesture)), gesture.duration())?.map(drop)?)
    }

    fn hierarchy(&mut self) -> Result<String> {
        super::source(&self.client.get("/source")?)
    }

    /// Through the focused element, since key actions on Android are limited to ASCII.
    fn type_text(&mut self, typed: &str) -> Result<()> {
        let element = match self.client.ask("/element/active", None, Duration::ZERO)? {
            Err(refusal) if refusal.code == "no such element" => {
                return Err(Error::Refused("no field has the focus; tap one first".to_owned()));
            }
            answer => answer?,
        };
        let id = text(&element["element-6066-11e4-a52e-4f735466cecf"]);
        self.client.post_private(&format!("/element/{id}/value"), json!({"text": typed}))
    }

    fn press(&mut self, key: Key) -> Result<()> {
        match (&self.system, key) {
            (System::Android { .. }, _) => self.mobile("pressKey", json!({"keycode": key.android_code()})).map(drop),
            (System::Ios(_), Key::Home) => self.mobile("pressButton", json!({"name": "home"})).map(drop),
            (System::Ios(_), Key::Back) => self.touch_area().and_then(|area| self.touch(Gesture::back(area))),
            (System::Ios(_), _) => self.type_text(super::ios_character(key)?),
            (System::Other, _) => self.client.post("/back", json!({})).map(drop),
        }
    }

    fn install(&mut self, package: &Path) -> Result<()> {
        let path = std::path::absolute(package).ok().filter(|path| path.exists());
        let path = path.ok_or_else(|| Error::Invalid(format!("{} does not exist", package.display())))?;
        let name = if matches!(self.system, System::Ios(_)) { "app" } else { "appPath" };
        let body = script("installApp", json!({name: path.to_string_lossy()}));
        Ok(self.client.ask("/execute/sync", Some(&body), self.client.slow_request())?.map(drop)?)
    }

    fn launch(&mut self, app: &str) -> Result<()> {
        self.app_command("activateApp", app)?;
        if let System::Ios(launched) = &mut self.system {
            launched.0 = Some(app.to_owned());
        }
        Ok(())
    }

    fn stop(&mut self, app: &str) -> Result<()> {
        if let System::Ios(launched) = &mut self.system {
            launched.stopped(app);
        }
        self.app_command("terminateApp", app)
    }

    fn clear_data(&mut self, app: &str) -> Result<()> {
        self.app_command("clearApp", app)
    }

    fn open_link(&mut self, url: &str) -> Result<()> {
        match self.system {
            System::Other => self.client.post("/url", json!({"url": url})).map(drop),
            _ => self.mobile("deepLink", json!({"url": url})).map(drop),
        }
    }

    fn foreground(&mut self) -> Result<Option<Foreground>> {
        if matches!(self.system, System::Ios(_)) {
            let info = self.mobile("activeAppInfo", json!({}))?;
            return Ok(info["bundleId"].as_str().map(|app| Foreground { app: app.to_owned(), screen: None }));
        }
        let package = self.mobile("getCurrentPackage", json!({}))?;
        let activity = self.mobile("getCurrentActivity", json!({}))?;
        Ok(package.as_str().map(|package| Foreground::android(package, text(&activity))))
    }

    fn crashes(&mut self) -> Result<Vec<Crash>> {
        if let System::Ios(launched) = &mut self.system {
            let state =
                |app: &str| self.client.post("/execute/sync", script("queryAppState", json!({"bundleId": app})));
            return launched.crashes(state);
        }
        // The server hands each line over once, and a report may be split between two calls.
        let records = self.client.post("/se/log", json!({"type": "logcat"}))?;
        let lines = records.as_array().into_iter().flatten().map(|record| text(&record["message"]));
        self.log.drain(..self.log.len().saturating_sub(KEPT_LOG_LINES));
        self.log.extend(lines.filter(|line| logcat::TAGS.iter().any(|tag| line.contains(tag))).map(str::to_owned));
        Ok(self.crash_reader.new_in(self.log.iter().map(String::as_str)))
    }
}

impl Drop for Appium {
    fn drop(&mut self) {
        self.client.close_session();
    }
}

fn script(command: &str, arguments: Value) -> Value {
    json!({"script": format!("mobile: {command}"), "args": [arguments]})
}

fn with_prefixes(given: &Map<String, Value>) -> Map<String, Value> {
    let prefixed = |name: &String| {
        let is_complete = name.contains(':') || W3C_CAPABILITIES.contains(&name.as_str());
        if is_complete { name.clone() } else { format!("appium:{name}") }
    };
    let mut capabilities: Map<_, _> = given.iter().map(|(name, value)| (prefixed(name), value.clone())).collect();
    // Appium lets its own capabilities be grouped, and the group wins.
    if let Some(Value::Object(group)) = capabilities.remove("appium:options") {
        capabilities.extend(group.into_iter().map(|(name, value)| (prefixed(&name), value)));
    }
    // Unasked, Appium wipes the app's data for each session, and ends a session after an idle minute.
    if capabilities.get("appium:fullReset") != Some(&true.into()) {
        capabilities.entry("appium:noReset").or_insert(true.into());
    }
    capabilities.entry("appium:newCommandTimeout").or_insert(600.into());
    capabilities
}
