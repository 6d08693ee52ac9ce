//! The phone's system: one app, a home screen, a keyboard, a log, and faults that a test can switch on.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::apps::{App, Frame, Node};
use crate::http::Listener;
use crate::{android, paint, wda};

/// The package, and bundle id, of the one app.
pub const PACKAGE: &str = "com.example.notepad";
pub const LAUNCHER: &str = "com.android.launcher3";
pub const PIXELS_PER_POINT: f64 = 2.0;

#[derive(Clone)]
pub struct Phone(Arc<Mutex<State>>);

pub struct State {
    pub faults: Faults,
    /// Whether a keyboard comes up over a focused field.
    pub has_keyboard: bool,
    /// Covers everything with white, as for calibrating a camera.
    pub shows_white: bool,
    /// The text and buttons of an iOS alert.
    pub alert: Option<(String, Vec<String>)>,
    pub touches: Vec<Touch>,
    pub typed: String,
    /// Each program that the Android shell ran, with its arguments.
    pub commands: Vec<Vec<String>>,
    /// The contents of each package installed.
    pub installed: Vec<Vec<u8>>,
    pub wda_session: Option<String>,
    pub(crate) app: Box<dyn App>,
    pub(crate) activity: String,
    pub(crate) is_running: bool,
    pub(crate) is_in_front: bool,
    pub(crate) quarter_turns: u8,
    pub(crate) log: Vec<String>,
    pub(crate) files: HashMap<String, Vec<u8>>,
    home_page: usize,
    keyboard_page: &'static str,
}

/// A count says how many of the coming requests go wrong.
#[derive(Default)]
pub struct Faults {
    /// Before each reply.
    pub delay: Duration,
    /// The request is carried out, and then the connection drops in mid-reply.
    pub cut_replies: u32,
    pub truncated_captures: u32,
    pub failed_dumps: u32,
    pub is_unplugged: bool,
    pub is_unauthorised: bool,
    pub is_asleep: bool,
    pub has_secure_window: bool,
    pub has_two_displays: bool,
    pub has_adb_keyboard: bool,
    /// WebDriverAgent before version 6.
    pub has_old_wda_routes: bool,
    /// The speed of the adb link; unlimited if `None`.
    pub bytes_per_second: Option<f64>,
    /// What the phone's processor takes to compress a screenshot.
    pub png_time: Duration,
}

/// In pixels of the screen as it is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    pub from: [f64; 2],
    pub to: [f64; 2],
    pub duration: Duration,
}

pub enum Crash {
    Java(String),
    Native,
    NotResponding,
}

impl Phone {
    /// The phone starts on its home screen.
    pub fn new(app: impl App + 'static) -> Self {
        Self(Arc::new(Mutex::new(State {
            faults: Faults::default(),
            has_keyboard: false,
            shows_white: false,
            alert: None,
            touches: Vec::new(),
            typed: String::new(),
            commands: Vec::new(),
            installed: Vec::new(),
            wda_session: None,
            app: Box::new(app),
            activity: ".Main".to_owned(),
            is_running: false,
            is_in_front: false,
            quarter_turns: 0,
            log: Vec::new(),
            files: HashMap::new(),
            home_page: 0,
            keyboard_page: "letters",
        })))
    }

    /// An exception that a web app does not catch counts as a crash.
    pub fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(exception) = state.app.take_exception() {
            state.crash(Crash::Java(exception));
        }
        state
    }

    /// A port for `adb connect`.
    pub fn serve_adb(&self) -> Listener {
        let phone = self.clone();
        Listener::start(move |socket| android::serve(&phone, socket))
    }

    pub fn serve_wda(&self) -> Listener {
        let phone = self.clone();
        Listener::http(move |request| wda::answer(&phone, request))
    }

    /// Waits out the delay, and says whether this reply is to be cut short.
    pub(crate) fn reply_is_cut(&self) -> bool {
        let (delay, is_cut) = {
            let faults = &mut self.state().faults;
            (faults.delay, spend(&mut faults.cut_replies))
        };
        std::thread::sleep(delay);
        is_cut
    }
}

impl State {
    pub fn launch(&mut self) {
        if !self.is_running {
            self.app.start();
        }
        (self.is_running, self.is_in_front) = (true, true);
    }

    pub fn stop(&mut self) {
        self.app.stop();
        (self.is_running, self.is_in_front) = (false, false);
    }

    pub fn clear_data(&mut self) {
        self.stop();
        self.app.clear_data();
    }

    /// Replaces the app, as an update does.
    pub fn update(&mut self, app: impl App + 'static) {
        self.stop();
        self.app = Box::new(app);
    }

    pub fn is_in_front(&self) -> bool {
        self.is_in_front
    }

    /// Turns the phone anticlockwise by a quarter.
    pub fn turn(&mut self) {
        self.quarter_turns = (self.quarter_turns + 1) % 4;
        self.app.turn();
    }

    pub fn crash(&mut self, crash: Crash) {
        let (source, lines) = match &crash {
            Crash::Java(exception) => (
                "4100  4100 E AndroidRuntime",
                format!(
                    "FATAL EXCEPTION: main\nProcess: {PACKAGE}, PID: 4100\njava.lang.RuntimeException: {exception}"
                ),
            ),
            Crash::Native => (
                "4230  4230 F DEBUG   ",
                format!(
                    "{}\npid: 4100, tid: 4107, name: Render  >>> {PACKAGE} <<<\nsignal 6 (SIGABRT)",
                    "*** ".repeat(16)
                ),
            ),
            Crash::NotResponding => (
                " 812   840 E ActivityManager",
                format!("ANR in {PACKAGE} ({PACKAGE}/.Main)\nPID: 4100\nReason: Input dispatching timed out"),
            ),
        };
        let second = self.log.len();
        let time = format!("03-04 09:{:02}:{:02}.000", second / 60 % 60, second % 60);
        self.log.extend(lines.lines().map(|line| format!("{time}  {source}: {line}\n")));
        if !matches!(crash, Crash::NotResponding) {
            self.stop();
        }
    }

    pub(crate) fn size(&self) -> [f64; 2] {
        self.app.size().map(f64::from)
    }

    pub(crate) fn front_package(&self) -> &'static str {
        if self.is_in_front { PACKAGE } else { LAUNCHER }
    }

    /// What the glass shows.
    pub(crate) fn frame(&mut self) -> Arc<Frame> {
        if self.shows_white || self.faults.is_asleep {
            Frame::new(paint::plain(self.app.size(), if self.shows_white { 255 } else { 0 }))
        } else if !self.is_in_front {
            Frame::new(paint::home_screen(self.app.size(), self.home_page))
        } else if self.shows_keyboard() {
            Frame::new(paint::with_keyboard(self.app.frame().image().clone(), self.keyboard_page))
        } else {
            self.app.frame()
        }
    }

    /// What a screenshot tool is given.
    pub(crate) fn capture(&mut self) -> Arc<Frame> {
        if self.faults.has_secure_window { Frame::new(paint::plain(self.app.size(), 0)) } else { self.frame() }
    }

    pub(crate) fn tree(&mut self) -> Vec<Node> {
        let [width, height] = self.app.size().map(|length| length as i32);
        let window = Node { class: "FrameLayout".to_owned(), bounds: [0, 0, width, height], ..Node::default() };
        let mut nodes = if self.is_in_front { self.app.tree() } else { Vec::new() };
        nodes.iter_mut().for_each(|node| node.depth += 1);
        nodes.insert(0, window);
        nodes
    }

    pub(crate) fn touch(&mut self, touch: Touch) {
        self.touches.push(touch);
        let ([width, height], [x, y]) = (self.size(), touch.from);
        let [across, down] = [(touch.to[0] - x) / width, (touch.to[1] - y) / height];
        let is_tap = across.hypot(down) < 0.02;
        if x < 0.04 * width && across > 0.2 {
            self.key("Back");
        } else if y > 0.98 * height && down < -0.1 {
            self.key("Home");
        } else if !self.is_in_front {
            let [left, top, side, _] = paint::icon_box().map(f64::from);
            if is_tap && self.home_page == 1 && (left..left + side).contains(&x) && (top..top + side).contains(&y) {
                self.launch();
            } else if across.abs() > 0.2 {
                self.home_page = usize::from(across < 0.0);
            }
        } else if y >= paint::KEYBOARD_TOP && self.shows_keyboard() {
            if let Some(key) = paint::key_at(self.keyboard_page, touch.from) {
                self.press_on_screen(&key);
            }
        } else {
            self.app.touch(touch);
        }
    }

    /// By its name in a browser, or Back or Home.
    pub(crate) fn key(&mut self, name: &str) {
        match (name, self.is_in_front) {
            ("Home", false) => self.home_page = 0,
            ("Home", true) => self.is_in_front = false,
            ("Back", true) => self.is_in_front = self.app.go_back(),
            (_, true) => self.app.key(name),
            (_, false) => {}
        }
    }

    pub(crate) fn type_text(&mut self, text: &str) {
        self.typed += text;
        for run in text.split_inclusive(['\n', '\u{8}']) {
            self.app.insert(run.trim_end_matches(['\n', '\u{8}']));
            match run.chars().next_back() {
                Some('\n') => self.key("Enter"),
                Some('\u{8}') => self.key("Backspace"),
                _ => {}
            }
        }
    }

    /// Links are `notepad://PAGE` and open that fragment of the app.
    pub(crate) fn open_link(&mut self, link: &str) -> bool {
        link.strip_prefix("notepad://").is_some_and(|page| {
            self.launch();
            self.app.open(page);
            true
        })
    }

    fn shows_keyboard(&mut self) -> bool {
        self.has_keyboard && self.app.tree().iter().any(|node| node.focused && node.class == "EditText")
    }

    fn press_on_screen(&mut self, key: &str) {
        match key {
            "[letters]" => self.keyboard_page = "letters",
            "[capitals]" => self.keyboard_page = "capitals",
            "[symbols]" => self.keyboard_page = "symbols",
            _ => {
                self.type_text(&key.replace("[space]", " ").replace("[enter]", "\n").replace("[delete]", "\u{8}"));
                // Shift lasts for one letter, and a space ends a run of symbols.
                if self.keyboard_page == "capitals" || key == "[space]" {
                    self.keyboard_page = "letters";
                }
            }
        }
    }
}

impl Touch {
    pub(crate) fn tap(at: [f64; 2]) -> Self {
        Self { from: at, to: at, duration: Duration::ZERO }
    }
}

/// Uses up one of a counted fault.
pub fn spend(count: &mut u32) -> bool {
    std::mem::replace(count, count.saturating_sub(1)) > 0
}
