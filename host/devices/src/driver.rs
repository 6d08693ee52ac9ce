//! What every kind of device has to implement.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use image::RgbaImage;
use serde::Serialize;

use crate::{Error, Response, Result, Settling};

/// One protocol. Each call makes a single attempt and returns within the timeout the driver was opened with.
/// Every driver can capture and touch; the other methods are called only if [`Driver::abilities`] declares them.
pub trait Driver: Send {
    fn abilities(&self) -> Vec<Ability>;

    /// The screen, upright, in its own pixels.
    fn screenshot(&mut self) -> Result<RgbaImage>;

    /// The screen as it is turned now, in the units of touches and of the hierarchy.
    fn touch_area(&mut self) -> Result<TouchArea>;

    fn touch(&mut self, gesture: Gesture) -> Result<()>;

    /// A dump in the uiautomator, Appium or iOS dialect.
    fn hierarchy(&mut self) -> Result<String> {
        Err(Error::Unsupported(Ability::Hierarchy))
    }

    /// Adds to the focused field. Text that cannot be typed whole is refused before any of it is typed.
    fn type_text(&mut self, _text: &str) -> Result<()> {
        Err(Error::Unsupported(Ability::Text))
    }

    fn press(&mut self, key: Key) -> Result<()> {
        Err(Error::Unsupported(key.ability()))
    }

    fn install(&mut self, _package: &Path) -> Result<()> {
        Err(Error::Unsupported(Ability::Install))
    }

    /// Brings the app to the front, starting it if it is not running.
    fn launch(&mut self, _app: &str) -> Result<()> {
        Err(Error::Unsupported(Ability::Launch))
    }

    fn stop(&mut self, _app: &str) -> Result<()> {
        Err(Error::Unsupported(Ability::Stop))
    }

    /// Stops the app and deletes what it has stored.
    fn clear_data(&mut self, _app: &str) -> Result<()> {
        Err(Error::Unsupported(Ability::ClearData))
    }

    fn open_link(&mut self, _url: &str) -> Result<()> {
        Err(Error::Unsupported(Ability::OpenLink))
    }

    fn foreground(&mut self) -> Result<Option<Foreground>> {
        Err(Error::Unsupported(Ability::Foreground))
    }

    /// Those that no earlier call has returned.
    fn crashes(&mut self) -> Result<Vec<Crash>> {
        Err(Error::Unsupported(Ability::Crashes))
    }

    fn alert(&mut self) -> Result<Option<Alert>> {
        Err(Error::Unsupported(Ability::Alerts))
    }

    fn answer_alert(&mut self, _button: &str) -> Result<()> {
        Err(Error::Unsupported(Ability::Alerts))
    }

    fn timed_tap(&mut self, _at: TouchPoint, _settling: Settling) -> Result<Response> {
        Err(Error::Unsupported(Ability::ResponseTime))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ability {
    Hierarchy,
    Text,
    BackKey,
    HomeKey,
    MenuKey,
    /// Enter and Delete.
    EditingKeys,
    KeyCodes,
    Install,
    Launch,
    Stop,
    ClearData,
    OpenLink,
    Foreground,
    Crashes,
    Alerts,
    ResponseTime,
}

impl fmt::Display for Ability {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Hierarchy => "dump its hierarchy",
            Self::Text => "type text",
            Self::BackKey => "go back",
            Self::HomeKey => "go to the home screen",
            Self::MenuKey => "press Menu",
            Self::EditingKeys => "press Enter or Delete",
            Self::KeyCodes => "press Android key codes",
            Self::Install => "install apps",
            Self::Launch => "launch apps",
            Self::Stop => "stop apps",
            Self::ClearData => "clear an app's data",
            Self::OpenLink => "open links",
            Self::Foreground => "name the app in front",
            Self::Crashes => "report crashes",
            Self::Alerts => "answer system alerts",
            Self::ResponseTime => "time a response",
        })
    }
}

/// A position in the driver's units: pixels on Android, points on iOS.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TouchPoint {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TouchArea {
    pub width: f64,
    pub height: f64,
    /// How often the device has been turned anticlockwise from its natural position, as Android counts it.
    pub quarter_turns: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    Tap(TouchPoint),
    /// Without a duration, the driver's own: [`Gesture::LONG_PRESS`], or an arm's calibrated time.
    LongPress(TouchPoint, Option<Duration>),
    Swipe(TouchPoint, TouchPoint, Duration),
}

impl Gesture {
    /// Phones take 400 to 500 ms of contact for a long press.
    pub const LONG_PRESS: Duration = Duration::from_millis(800);

    pub(crate) fn duration(self) -> Duration {
        match self {
            Self::Tap(_) => Duration::ZERO,
            Self::LongPress(_, hold) => hold.unwrap_or(Self::LONG_PRESS),
            Self::Swipe(_, _, travel) => travel,
        }
    }

    /// In from the left edge, which goes back on iOS and on Android with gesture navigation.
    pub(crate) fn back(area: TouchArea) -> Self {
        let at = |across: f64| TouchPoint { x: area.width * across, y: area.height / 2.0 };
        Self::Swipe(at(0.01), at(0.7), Duration::from_millis(300))
    }

    /// Up from the bottom edge.
    pub(crate) fn home(area: TouchArea) -> Self {
        let at = |down: f64| TouchPoint { x: area.width / 2.0, y: area.height * down };
        Self::Swipe(at(0.994), at(0.7), Duration::from_millis(200))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Back,
    Home,
    Menu,
    Enter,
    /// Deletes the character before the cursor.
    Delete,
    /// Any other Android key code.
    Code(u32),
}

impl Key {
    pub fn ability(self) -> Ability {
        match self {
            Self::Back => Ability::BackKey,
            Self::Home => Ability::HomeKey,
            Self::Menu => Ability::MenuKey,
            Self::Enter | Self::Delete => Ability::EditingKeys,
            Self::Code(_) => Ability::KeyCodes,
        }
    }

    pub(crate) fn android_code(self) -> u32 {
        match self {
            Self::Home => 3,
            Self::Back => 4,
            Self::Enter => 66,
            Self::Delete => 67,
            Self::Menu => 82,
            Self::Code(code) => code,
        }
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        let name = written.trim().to_lowercase();
        match name.strip_prefix("keycode_").unwrap_or(&name) {
            "back" => Ok(Self::Back),
            "home" => Ok(Self::Home),
            "menu" => Ok(Self::Menu),
            "enter" => Ok(Self::Enter),
            "del" | "delete" => Ok(Self::Delete),
            _ => {
                let code = name.parse().map_err(|_| {
                    Error::Invalid(format!("no key `{written}`: give back, home, menu, enter, delete or a key code"))
                })?;
                let named = [Self::Back, Self::Home, Self::Menu, Self::Enter, Self::Delete];
                Ok(named.into_iter().find(|key| key.android_code() == code).unwrap_or(Self::Code(code)))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Foreground {
    /// A package, a bundle id, or a web page's origin.
    pub app: String,
    /// An activity's full name, or a web page's path.
    pub screen: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Crash {
    pub kind: CrashKind,
    pub app: String,
    /// One line: the exception, the signal, or the reason for an ANR.
    pub summary: String,
    pub log: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CrashKind {
    /// An uncaught Java, Kotlin or JavaScript exception.
    Exception,
    Native,
    NotResponding,
    /// The app is gone though nobody stopped it, and the platform does not say why.
    Exited,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Alert {
    pub text: String,
    pub buttons: Vec<String>,
}
