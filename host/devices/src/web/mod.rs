//! A web app in Chromium, shown and touched as on a phone.

mod chromium;
mod fence;
mod launch;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use image::RgbaImage;
use serde_json::{Value, json};
use url::Url;

pub use launch::find_chromium;

use crate::error::excerpt;
use crate::webdriver::{picture, text};
use crate::{
    Ability, Crash, CrashKind, Driver, Error, Foreground, Gesture, Key, Options, Result, TouchArea, TouchPoint,
    interrupt,
};
use chromium::{Chromium, Sender};
use fence::Fence;
use launch::Channel;

/// A common Android phone, in CSS pixels.
const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 780.0;
const PIXEL_RATIO: f64 = 2.0;
const USER_AGENT: &str =
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";
const BLANK: &str = "about:blank";
const REST_BEFORE_LIFTING: Duration = Duration::from_millis(150);
const SWIPE_STEP: Duration = Duration::from_millis(16);
/// A page that throws on every frame must not fill the memory.
const MAX_UNREAD_CRASHES: usize = 100;

pub(crate) struct Web {
    chromium: Chromium,
    start: Url,
    fence: Fence,
    /// The browser context, which holds all that the app has stored.
    storage: Value,
    tab: Value,
    session: String,
    is_running: bool,
    news: Arc<Mutex<News>>,
}

/// What the browser has reported by itself.
#[derive(Default)]
struct News {
    crashes: Vec<Crash>,
    tab_died: bool,
    has_loaded: bool,
    /// The last page that the fence turned away.
    turned_away: Option<Url>,
}

impl Web {
    pub fn open(start: &Url, options: &Options) -> Result<Self> {
        let fence = Fence::around(start, &options.allowed_origins)?;
        let news = Arc::<Mutex<News>>::default();
        let events = Events { fence: fence.clone(), app: app_name(start), news: news.clone() };
        let mut flags = Vec::from_iter(options.block_outside_requests.then(|| fence.resolver_rules()));
        // Otherwise a screenshot that a navigation drops leaves the page scaled, and later touches land elsewhere.
        flags.push(format!("--force-device-scale-factor={PIXEL_RATIO}"));
        let chromium =
            Chromium::start(Channel::BEST, &flags, options.timeout, move |sender, event| events.handle(sender, event))?;
        // Set on the browser, this also covers redirects, frames and new windows.
        let checked = if options.block_outside_requests { json!({}) } else { json!({"resourceType": "Document"}) };
        chromium.call(None, "Fetch.enable", json!({"patterns": [checked]}))?;
        chromium.call(None, "Target.setDiscoverTargets", json!({"discover": true}))?;
        let (storage, tab, session) = Default::default();
        let mut web = Self { chromium, start: start.clone(), fence, storage, tab, session, is_running: false, news };
        web.replace_storage()?;
        web.load(start.as_str())?;
        Ok(web)
    }

    fn replace_storage(&mut self) -> Result<()> {
        let fresh = self.chromium.call(None, "Target.createBrowserContext", json!({}))?["browserContextId"].take();
        self.chromium.call(
            None,
            "Browser.setDownloadBehavior",
            json!({"behavior": "deny", "browserContextId": fresh}),
        )?;
        let old = std::mem::replace(&mut self.storage, fresh);
        self.replace_tab()?;
        if !old.is_null() {
            self.chromium.call(None, "Target.disposeBrowserContext", json!({"browserContextId": old}))?;
        }
        Ok(())
    }

    /// Closing the tab also stops a page that is stuck in a loop.
    fn replace_tab(&mut self) -> Result<()> {
        let browser = |method, parameters| self.chromium.call(None, method, parameters);
        let tab =
            browser("Target.createTarget", json!({"url": BLANK, "browserContextId": self.storage}))?["targetId"].take();
        let attached = browser("Target.attachToTarget", json!({"targetId": tab, "flatten": true}))?;
        if !self.tab.is_null() {
            self.chromium.send(None, "Target.closeTarget", json!({"targetId": self.tab}));
        }
        (self.tab, self.session, self.is_running) = (tab, text(&attached["sessionId"]).to_owned(), false);
        lock(&self.news).tab_died = false;
        let metrics =
            json!({"width": WIDTH as u32, "height": HEIGHT as u32, "deviceScaleFactor": PIXEL_RATIO, "mobile": true});
        self.page("Emulation.setDeviceMetricsOverride", metrics)?;
        self.page("Emulation.setTouchEmulationEnabled", json!({"enabled": true}))?;
        self.page("Emulation.setUserAgentOverride", json!({"userAgent": USER_AGENT}))?;
        self.page("Emulation.setFocusEmulationEnabled", json!({"enabled": true}))?;
        self.page("Page.addScriptToEvaluateOnNewDocument", json!({"source": include_str!("one_window.js")}))?;
        ["Page.enable", "Runtime.enable", "Inspector.enable"]
            .iter()
            .try_for_each(|domain| self.page(domain, json!({})).map(drop))
    }

    fn load(&mut self, url: &str) -> Result<()> {
        {
            let mut news = lock(&self.news);
            (news.has_loaded, news.turned_away) = (false, None);
        }
        let navigation = self.page("Page.navigate", json!({"url": url}))?;
        if let Some(failure) = navigation["errorText"].as_str() {
            return Err(Error::Refused(match lock(&self.news).turned_away.as_ref().map(app_name) {
                Some(origin) => format!("the page leads to {origin}; add --allow-origin {origin} to follow it"),
                None => format!("the page did not load: {failure}"),
            }));
        }
        self.is_running = true;
        // A jump within the document loads nothing, and a page whose last image never arrives is still usable.
        let started = Instant::now();
        let is_new_document = navigation.get("loaderId").is_some();
        while is_new_document && !lock(&self.news).has_loaded && started.elapsed() < self.chromium.timeout {
            interrupt::pause(Duration::from_millis(10))?;
        }
        Ok(())
    }

    fn page(&mut self, method: &str, parameters: Value) -> Result<Value> {
        self.replace_dead_tab()?;
        self.chromium.call(Some(&self.session), method, parameters)
    }

    fn replace_dead_tab(&mut self) -> Result<()> {
        let tab_died = lock(&self.news).tab_died;
        if tab_died { self.replace_tab() } else { Ok(()) }
    }

    fn key_stroke(&mut self, key: &str, code: u32, typed: &str) -> Result<()> {
        let event = |kind| json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": typed});
        self.page("Input.dispatchKeyEvent", event("keyDown"))?;
        self.page("Input.dispatchKeyEvent", event("keyUp")).map(drop)
    }

    /// The tab's history up to the page shown, without the blank page that it began with.
    fn history(&mut self) -> Result<Vec<Value>> {
        let history = self.page("Page.getNavigationHistory", json!({}))?;
        let entries = history["entries"].as_array().into_iter().flatten();
        let shown = entries.take(history["currentIndex"].as_u64().unwrap_or(0) as usize + 1);
        Ok(shown.filter(|entry| entry["url"] != BLANK).cloned().collect())
    }
}

impl Driver for Web {
    fn abilities(&self) -> Vec<Ability> {
        use Ability::*;
        vec![Hierarchy, Text, BackKey, MenuKey, EditingKeys, Launch, Stop, ClearData, OpenLink, Foreground, Crashes]
    }

    fn screenshot(&mut self) -> Result<RgbaImage> {
        self.replace_dead_tab()?;
        let quickly = json!({"optimizeForSpeed": true});
        picture(&self.chromium.call_until_answered(Some(&self.session), "Page.captureScreenshot", quickly)?["data"])
    }

    fn touch_area(&mut self) -> Result<TouchArea> {
        Ok(TouchArea { width: WIDTH * PIXEL_RATIO, height: HEIGHT * PIXEL_RATIO, quarter_turns: 0 })
    }

    fn touch(&mut self, gesture: Gesture) -> Result<()> {
        // A page that was not made for phones is shown zoomed out.
        let zoom = self.page("Page.getLayoutMetrics", json!({}))?["cssVisualViewport"]["scale"].as_f64();
        let scale = PIXEL_RATIO * zoom.unwrap_or(1.0);
        // Events are not awaited one by one, or a busy machine would stretch a tap into a long press.
        let send = |kind, finger: Option<TouchPoint>| {
            let points = Vec::from_iter(finger.map(|at| json!({"x": at.x / scale, "y": at.y / scale})));
            self.chromium.send(
                Some(&self.session),
                "Input.dispatchTouchEvent",
                json!({"type": kind, "touchPoints": points}),
            )
        };
        match gesture {
            Gesture::Tap(at) => _ = send("touchStart", Some(at)),
            Gesture::LongPress(at, _) => {
                self.chromium.wait_for(send("touchStart", Some(at)))?;
                thread::sleep(gesture.duration());
            }
            Gesture::Swipe(from, to, travel) => {
                send("touchStart", Some(from));
                let steps = (travel.div_duration_f64(SWIPE_STEP) as u32).max(2);
                for share in (1..=steps).map(|step| f64::from(step) / f64::from(steps)) {
                    thread::sleep(travel / steps);
                    let (x, y) = (from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share);
                    send("touchMove", Some(TouchPoint { x, y }));
                }
                // A finger that lifts while moving starts a fling, and Chromium takes the next tap as merely stopping it.
                thread::sleep(REST_BEFORE_LIFTING);
                send("touchMove", Some(to));
            }
        }
        self.chromium.wait_for(send("touchEnd", None)).map(drop)
    }

    fn hierarchy(&mut self) -> Result<String> {
        let expression = format!("({})({})", include_str!("hierarchy.js"), json!(app_name(&self.start)));
        let dump = self.page("Runtime.evaluate", json!({"expression": expression, "includeCommandLineAPI": true}))?;
        let failure = || excerpt(text(&dump["result"]["description"]));
        let xml = dump["result"]["value"].as_str();
        xml.map(str::to_owned).ok_or_else(|| Error::BadCapture(format!("the page could not be read: {}", failure())))
    }

    fn type_text(&mut self, typed: &str) -> Result<()> {
        typed.chars().try_for_each(|letter| match letter {
            '\n' => self.press(Key::Enter),
            '\t' => self.key_stroke("Tab", 9, ""),
            ' '..='~' => self.key_stroke(&letter.to_string(), 0, &letter.to_string()),
            _ => self.page("Input.insertText", json!({"text": letter})).map(drop),
        })
    }

    fn press(&mut self, key: Key) -> Result<()> {
        match key {
            Key::Enter => self.key_stroke("Enter", 13, "\r"),
            Key::Delete => self.key_stroke("Backspace", 8, ""),
            Key::Menu => self.key_stroke("ContextMenu", 0, ""),
            Key::Back => match self.history()?.iter().nth_back(1) {
                Some(entry) => self.page("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).map(drop),
                None => Ok(()),
            },
            Key::Home | Key::Code(_) => Err(Error::Unsupported(key.ability())),
        }
    }

    /// There is one app, whatever it is called.
    fn launch(&mut self, _app: &str) -> Result<()> {
        self.replace_dead_tab()?;
        if self.is_running { Ok(()) } else { self.load(self.start.clone().as_str()) }
    }

    fn stop(&mut self, _app: &str) -> Result<()> {
        self.replace_tab()
    }

    fn clear_data(&mut self, _app: &str) -> Result<()> {
        self.replace_storage()
    }

    fn open_link(&mut self, url: &str) -> Result<()> {
        match self.start.join(url).ok().filter(|url| self.fence.admits(url.as_str())) {
            Some(url) => self.load(url.as_str()),
            None => Err(Error::Invalid("that link leaves the app; add its origin with --allow-origin".to_owned())),
        }
    }

    fn foreground(&mut self) -> Result<Option<Foreground>> {
        let shown = self.history()?.pop().and_then(|entry| Url::parse(text(&entry["url"])).ok());
        // A fragment names a page in many apps, but one with values in it may be a login's token.
        let route = |url: &Url| {
            url.fragment()
                .and_then(|all| all.split('?').next())
                .filter(|it| !it.contains('='))
                .map(|it| format!("#{it}"))
        };
        let screen = |url: Url| format!("{}{}", url.path(), route(&url).unwrap_or_default());
        Ok(shown.map(|url| Foreground { app: app_name(&self.start), screen: Some(screen(url)) }))
    }

    fn crashes(&mut self) -> Result<Vec<Crash>> {
        Ok(std::mem::take(&mut lock(&self.news).crashes))
    }
}

struct Events {
    fence: Fence,
    app: String,
    news: Arc<Mutex<News>>,
}

impl Events {
    fn handle(&self, sender: &Sender, event: &Value) {
        let (details, mut news) = (&event["params"], lock(&self.news));
        let reply = |method, parameters| _ = sender.send(event["sessionId"].as_str(), method, parameters);
        let mut record = |kind, log: &str| {
            let summary = excerpt(log.lines().next().unwrap_or_default());
            if news.crashes.len() < MAX_UNREAD_CRASHES {
                news.crashes.push(Crash {
                    kind,
                    app: self.app.clone(),
                    summary,
                    log: log.chars().take(8000).collect(),
                });
            }
        };
        match text(&event["method"]) {
            "Fetch.requestPaused" if self.fence.admits(text(&details["request"]["url"])) => {
                reply("Fetch.continueRequest", json!({"requestId": details["requestId"]}));
            }
            "Fetch.requestPaused" => {
                news.turned_away = Url::parse(text(&details["request"]["url"])).ok();
                // An aborted navigation leaves the page as it was, where other failures show an error page.
                reply("Fetch.failRequest", json!({"requestId": details["requestId"], "errorReason": "Aborted"}));
            }
            "Target.targetCreated" if details["targetInfo"].get("openerId").is_some() => {
                reply("Target.closeTarget", json!({"targetId": details["targetInfo"]["targetId"]}));
            }
            // These dialogs stop the page and show in no screenshot. A question is declined, since it may delete.
            "Page.javascriptDialogOpening" => {
                reply("Page.handleJavaScriptDialog", json!({"accept": details["type"] == "beforeunload"}));
            }
            "Runtime.exceptionThrown" => {
                let thrown = &details["exceptionDetails"];
                let words = [&thrown["exception"]["description"], &thrown["exception"]["value"], &thrown["text"]];
                record(CrashKind::Exception, words.into_iter().find_map(Value::as_str).unwrap_or_default());
            }
            "Inspector.targetCrashed" => {
                record(CrashKind::Native, "the page's renderer crashed");
                news.tab_died = true;
            }
            "Page.loadEventFired" => news.has_loaded = true,
            _ => {}
        }
    }
}

/// A page's origin, or the name of its folder if it is on disk.
fn app_name(url: &Url) -> String {
    let folder = url.path_segments().and_then(|mut segments| segments.nth_back(1)).filter(|_| url.scheme() == "file");
    folder.map_or_else(|| url.origin().ascii_serialization(), str::to_owned)
}

fn lock(news: &Mutex<News>) -> MutexGuard<'_, News> {
    news.lock().unwrap_or_else(PoisonError::into_inner)
}
