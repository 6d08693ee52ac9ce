use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{App, Frame, Node};
use crate::phone::PIXELS_PER_POINT;
use crate::{Touch, eventually};

const EMPTY_PAGE: &str = "about:blank";

/// A page in Chromium, presented as a native app. Only hosts on this machine can be reached.
pub struct WebApp {
    url: String,
    points: [u32; 2],
    browser: Child,
    session: Value,
    last_id: u64,
    replies: Receiver<Value>,
    exceptions: Receiver<String>,
    _profile: TempDir,
}

impl WebApp {
    pub fn new(url: &str) -> Self {
        let profile = tempfile::tempdir().expect("a temporary folder");
        let program = std::env::var("TAPMEND_CHROMIUM").unwrap_or("chromium".to_owned());
        let mut browser = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 <&- >/dev/null 2>&1"#, &program])
            .args(["--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run", "--disable-gpu"])
            .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
            .args(["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"])
            .arg("--disable-features=BackForwardCache")
            // Otherwise a screenshot that a navigation drops leaves the page scaled.
            .arg(format!("--force-device-scale-factor={PIXELS_PER_POINT}"))
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("a shell");
        let ((reply_to, replies), (report_to, exceptions)) = (channel(), channel());
        let output = BufReader::new(browser.stdout.take().expect("a pipe"));
        thread::spawn(move || {
            for bytes in output.split(0).map_while(Result::ok) {
                let message: Value = serde_json::from_slice(&bytes).unwrap_or_default();
                if message["method"] == "Runtime.exceptionThrown" {
                    let thrown = &message["params"]["exceptionDetails"]["exception"]["description"];
                    let _ = report_to.send(thrown.as_str().unwrap_or("unknown").to_owned());
                } else if message["id"].is_u64() {
                    let _ = reply_to.send(message);
                }
            }
        });
        let (url, points, session) = (url.to_owned(), [360, 800], Value::Null);
        let mut app = Self { url, points, browser, session, last_id: 0, replies, exceptions, _profile: profile };
        let tab = app.call("Target.createTarget", json!({"url": EMPTY_PAGE}));
        assert!(tab.is_object(), "{program} did not start; scripts/setup.sh installs it");
        app.session =
            app.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}))["sessionId"]
                .take();
        app.fit_viewport();
        app.call("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
        app.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        app.call("Page.enable", json!({}));
        app.call("Runtime.enable", json!({}));
        app.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": include_str!("native.js")}));
        app
    }

    fn post(&mut self, method: &str, parameters: Value) {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method, "params": parameters});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        let _ = self.browser.stdin.as_mut().expect("a pipe").write_all(format!("{message}\0").as_bytes());
    }

    /// Null if the command failed, as it may while a page is being replaced.
    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.post(method, parameters);
        let mut replies = std::iter::from_fn(|| self.replies.recv_timeout(Duration::from_secs(60)).ok());
        replies.find(|reply| reply["id"] == self.last_id).unwrap_or_default()["result"].take()
    }

    fn evaluate(&mut self, script: &str) -> Value {
        let request = json!({"expression": script, "returnByValue": true, "awaitPromise": true});
        self.call("Runtime.evaluate", request)["result"]["value"].take()
    }

    /// Like Android's tools, an action returns when the app has had time to deal with it.
    fn wait_for_idle(&mut self) {
        eventually("the page to be idle", || (self.evaluate("native.idle()") == true).then_some(()));
    }

    fn fit_viewport(&mut self) {
        let [width, height] = self.points;
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": PIXELS_PER_POINT, "mobile": true});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    fn go_to(&mut self, url: &str) {
        self.call("Page.navigate", json!({"url": url}));
        self.wait_for_idle();
    }
}

impl App for WebApp {
    fn size(&self) -> [u32; 2] {
        self.points.map(|length| length * PIXELS_PER_POINT as u32)
    }

    fn turn(&mut self) {
        self.points.reverse();
        self.fit_viewport();
    }

    fn frame(&mut self) -> Arc<Frame> {
        let mut capture = || self.call("Page.captureScreenshot", json!({"optimizeForSpeed": true}))["data"].take();
        Frame::from_png(eventually("a screenshot", || BASE64_STANDARD.decode(capture().as_str()?).ok()))
    }

    fn tree(&mut self) -> Vec<Node> {
        eventually("the page's elements", || serde_json::from_value(self.evaluate("native.tree()")).ok())
    }

    fn touch(&mut self, Touch { from, to, duration }: Touch) {
        let finger = |kind: &str, share: f64| {
            let [x, y] = [0, 1].map(|axis| (from[axis] + (to[axis] - from[axis]) * share) / PIXELS_PER_POINT);
            json!({"type": kind, "touchPoints": [{"x": x, "y": y}]})
        };
        let is_swipe = (to[0] - from[0]).hypot(to[1] - from[1]) > 16.0;
        if is_swipe {
            self.call("Input.dispatchTouchEvent", finger("touchStart", 0.0));
            for step in 1..=10 {
                thread::sleep(duration / 10);
                self.call("Input.dispatchTouchEvent", finger("touchMove", f64::from(step) / 10.0));
            }
            // A finger that lifts while moving starts a fling, and Chromium takes the next tap as merely stopping it.
            thread::sleep(Duration::from_millis(150));
            self.call("Input.dispatchTouchEvent", finger("touchMove", 1.0));
        } else if duration >= Duration::from_millis(400) {
            self.call("Input.dispatchTouchEvent", finger("touchStart", 0.0));
            thread::sleep(duration);
        } else {
            self.post("Input.dispatchTouchEvent", finger("touchStart", 0.0));
        }
        self.call("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []}));
        self.wait_for_idle();
    }

    fn start(&mut self) {
        self.go_to(&self.url.clone());
        self.call("Page.resetNavigationHistory", json!({}));
    }

    fn stop(&mut self) {
        self.go_to(EMPTY_PAGE);
    }

    fn clear_data(&mut self) {
        let origin: Vec<_> = self.url.splitn(4, '/').take(3).collect();
        self.call("Storage.clearDataForOrigin", json!({"origin": origin.join("/"), "storageTypes": "all"}));
    }

    fn open(&mut self, page: &str) {
        self.evaluate(&format!("location.hash = {}", json!(page)));
        self.wait_for_idle();
    }

    fn insert(&mut self, text: &str) {
        if !text.is_empty() {
            self.call("Input.insertText", json!({"text": text}));
        }
    }

    fn key(&mut self, name: &str) {
        let (code, text) = match name {
            "Enter" => (13, "\r"),
            "Backspace" => (8, ""),
            "Tab" => (9, ""),
            _ => (0, ""),
        };
        for kind in ["keyDown", "keyUp"] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": name, "windowsVirtualKeyCode": code, "text": text}),
            );
        }
        self.wait_for_idle();
    }

    fn focus(&mut self, handle: u64, clear: bool) {
        self.evaluate(&format!("native.focus({handle}, {clear})"));
    }

    fn go_back(&mut self) -> bool {
        let has_history = self.call("Page.getNavigationHistory", json!({}))["currentIndex"] != 0;
        if has_history {
            self.evaluate("history.back()");
            self.wait_for_idle();
        }
        has_history
    }

    fn take_exception(&mut self) -> Option<String> {
        self.exceptions.try_iter().last()
    }

    fn select(&mut self, xml: &str, xpath: &str) -> Result<Vec<usize>, String> {
        let found = self.evaluate(&format!("native.select({}, {})", json!(xml), json!(xpath)));
        serde_json::from_value(found).map_err(|_| format!("{xpath} is not an XPath for elements"))
    }
}

impl Drop for WebApp {
    /// Chromium exits when its pipe is closed.
    fn drop(&mut self) {
        drop(self.browser.stdin.take());
        let _ = self.browser.wait();
    }
}
