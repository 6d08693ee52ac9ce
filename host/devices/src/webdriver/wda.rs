//! iOS, through WebDriverAgent. Touches and the hierarchy are in points, screenshots in pixels.

use std::time::Duration;

use image::RgbaImage;
use serde_json::json;
use url::Url;

use super::client::Client;
use super::{LaunchedApp, text};
use crate::{Ability, Alert, Crash, Driver, Foreground, Gesture, Key, Options, Result, TouchArea};

pub struct Wda {
    client: Client,
    tap_route: &'static str,
    launched: LaunchedApp,
}

/// Before version 6 a tap named an element, with 0 for none.
const OLD_TAP_ROUTE: &str = "/wda/tap/0";

impl Wda {
    pub fn connect(url: &Url, options: &Options) -> Result<Self> {
        // The session names no app, so it outlives a crash. Settling is ours, so the agent need not wait.
        let capabilities = json!({"shouldTerminateApp": false, "shouldWaitForQuiescence": false});
        let mut client = Client::new(url, options.timeout, capabilities);
        // There is one session at a time, and replacing another client's would quit its app.
        client.session = client.outside_session("/status", None)?["sessionId"].as_str().map(str::to_owned);
        Ok(Self { client, tap_route: "/wda/tap", launched: LaunchedApp::default() })
    }
}

impl Driver for Wda {
    fn abilities(&self) -> Vec<Ability> {
        use Ability::*;
        vec![Hierarchy, Text, BackKey, HomeKey, EditingKeys, Launch, Stop, OpenLink, Foreground, Crashes, Alerts]
    }

    fn screenshot(&mut self) -> Result<RgbaImage> {
        super::picture(&self.client.outside_session("/screenshot", None)?)
    }

    fn touch_area(&mut self) -> Result<TouchArea> {
        Ok(super::touch_area(&self.client.get("/window/size")?, &self.client.get("/orientation")?))
    }

    fn touch(&mut self, gesture: Gesture) -> Result<()> {
        let (route, body) = match gesture {
            Gesture::Tap(at) => (self.tap_route, json!({"x": at.x, "y": at.y})),
            _ => ("/actions", super::actions(gesture)),
        };
        match self.client.ask(route, Some(&body), gesture.duration())? {
            Err(refusal) if refusal.code == "unknown command" && route == "/wda/tap" => {
                self.tap_route = OLD_TAP_ROUTE;
                self.touch(gesture)
            }
            answer => Ok(answer.map(drop)?),
        }
    }

    fn hierarchy(&mut self) -> Result<String> {
        super::source(&self.client.get("/source")?)
    }

    fn type_text(&mut self, text: &str) -> Result<()> {
        self.client.post_private("/wda/keys", json!({"value": [text]}))
    }

    fn press(&mut self, key: Key) -> Result<()> {
        match key {
            Key::Back => self.touch_area().and_then(|area| self.touch(Gesture::back(area))),
            Key::Home => self.client.outside_session("/wda/homescreen", Some(&json!({}))).map(drop),
            _ => self.type_text(super::ios_character(key)?),
        }
    }

    fn launch(&mut self, app: &str) -> Result<()> {
        self.client.post("/wda/apps/launch", json!({"bundleId": app, "shouldWaitForQuiescence": false}))?;
        self.launched.0 = Some(app.to_owned());
        Ok(())
    }

    fn stop(&mut self, app: &str) -> Result<()> {
        self.launched.stopped(app);
        self.client.post("/wda/apps/terminate", json!({"bundleId": app})).map(drop)
    }

    fn open_link(&mut self, url: &str) -> Result<()> {
        self.client.post("/url", json!({"url": url})).map(drop)
    }

    fn foreground(&mut self) -> Result<Option<Foreground>> {
        let info = self.client.get("/wda/activeAppInfo")?;
        Ok(info["bundleId"].as_str().map(|app| Foreground { app: app.to_owned(), screen: None }))
    }

    fn crashes(&mut self) -> Result<Vec<Crash>> {
        self.launched.crashes(|app| self.client.post("/wda/apps/state", json!({"bundleId": app})))
    }

    fn alert(&mut self) -> Result<Option<Alert>> {
        let message = match self.client.ask("/alert/text", None, Duration::ZERO)? {
            Err(refusal) if refusal.code == "no such alert" => return Ok(None),
            answer => answer?,
        };
        let labels = self.client.get("/wda/alert/buttons")?;
        let buttons = labels.as_array().into_iter().flatten().map(|label| text(label).to_owned()).collect();
        Ok(Some(Alert { text: text(&message).to_owned(), buttons }))
    }

    fn answer_alert(&mut self, button: &str) -> Result<()> {
        self.client.post("/alert/accept", json!({"name": button})).map(drop)
    }
}
