//! Android, through the user's adb server and the tools that every device has.

mod dumpsys;
mod screencap;
mod server;
mod typing;

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::path::Path;
use std::time::Instant;

use image::RgbaImage;

pub use server::{Attached, Server};

use crate::error::excerpt;
use crate::options::SLOW_REQUEST_FACTOR;
use crate::{Ability, Crash, Driver, Error, Foreground, Gesture, Key, Options, Result, TouchArea, frame, logcat};
use screencap::Encodings;
use server::Output;

pub(crate) struct Adb {
    server: Server,
    serial: String,
    api_level: u32,
    encodings: Encodings,
    /// The physical display to capture, on a device that has several.
    display: Option<String>,
    crash_reader: logcat::CrashReader,
}

impl Adb {
    pub fn connect(serial: Option<&str>, options: &Options) -> Result<Self> {
        let server = Server::new(options);
        let serial = serial.map_or_else(|| only_device(&server), |serial| Ok(serial.to_owned()))?;
        let mut adb = Self {
            server,
            serial,
            api_level: 0,
            encodings: Encodings::default(),
            display: None,
            crash_reader: logcat::CrashReader::default(),
        };
        adb.rejoin_network_device();
        let features = server.query(&format!("host-serial:{}:features", adb.serial)).map_err(|error| match error {
            Error::Refused(reason) => server::unavailable(&adb.serial, &reason),
            other => other,
        })?;
        if !features.split(',').any(|feature| feature == "shell_v2") {
            return Err(Error::Refused(format!("{} runs an Android older than 7; use it through Appium", adb.serial)));
        }
        adb.api_level = adb.read("getprop ro.build.version.sdk")?.trim().parse().unwrap_or(u32::MAX);
        Ok(adb)
    }

    fn shell(&self, command: &str) -> Result<Output> {
        self.shell_on(self.server, command)
    }

    fn shell_on(&self, server: Server, command: &str) -> Result<Output> {
        server.shell(&self.serial, command).inspect_err(|error| {
            if matches!(error, Error::Unreachable(_)) {
                self.rejoin_network_device();
            }
        })
    }

    /// The server finds a USB device again by itself, but waits ten seconds between tries at a network one.
    /// A failure here shows in the next request.
    fn rejoin_network_device(&self) {
        if self.serial.parse::<SocketAddr>().is_err() {
            return;
        }
        let Ok(devices) = self.server.devices() else { return };
        let state = devices.into_iter().find(|device| device.serial == self.serial).map(|device| device.state);
        if state.as_deref() == Some("offline") {
            let _ = self.server.query(&format!("host:disconnect:{}", self.serial));
        }
        if matches!(state.as_deref(), None | Some("offline")) {
            let _ = self.server.query(&format!("host:connect:{}", self.serial));
        }
    }

    fn read(&self, command: &str) -> Result<String> {
        self.shell(command).map(|output| output.text())
    }

    /// Several tools exit with 0 after a failure, so their words are judged too.
    fn run(&self, server: Server, purpose: &str, command: &str) -> Result<()> {
        let output = self.shell_on(server, command)?;
        let text = output.text();
        let openings = ["Error", "Failed", "Exception", "Security exception", "java.lang.", "** No activities"];
        let complaint = text.lines().rfind(|line| openings.iter().any(|opening| line.starts_with(opening)));
        if output.status == 0 && complaint.is_none() {
            return Ok(());
        }
        let advice =
            if text.contains("INJECT_EVENTS") { "; allow simulated input in its developer options" } else { "" };
        let reason = excerpt(complaint.unwrap_or(&text));
        Err(Error::Refused(format!("{} could not {purpose}: {reason}{advice}", self.serial)))
    }

    fn capture(&mut self) -> Result<Option<RgbaImage>> {
        let (encoding, started) = (self.encodings.choose(), Instant::now());
        let display = self.display.as_ref().map(|id| format!(" -d {id}")).unwrap_or_default();
        let output = self.shell(&format!("{}{display}", encoding.command()))?;
        // Left to itself, screencap may pick another display each time.
        if self.display.is_none() && output.stderr.contains("Multiple displays") {
            self.display = self.main_display()?;
            if self.display.is_some() {
                return self.capture();
            }
        }
        if output.stdout.is_empty() {
            return Ok(None);
        }
        let image = encoding.decode(output.stdout);
        self.encodings.record(encoding, image.is_ok().then(|| started.elapsed()));
        image.map(Some)
    }

    fn main_display(&self) -> Result<Option<String>> {
        match dumpsys::main_display(&self.read("dumpsys display")?) {
            Some(id) => Ok(Some(id)),
            None => Ok(dumpsys::first_display(&self.read("dumpsys SurfaceFlinger --display-id")?)),
        }
    }

    fn check_screen_is_visible(&self) -> Result<()> {
        if dumpsys::is_asleep(&self.read("dumpsys power")?) {
            return Err(Error::Hidden(format!("the screen of {} is off; wake it", self.serial)));
        }
        if dumpsys::shows_secure_window(&self.read("dumpsys window windows")?) {
            let advice = "use its hierarchy, a build without that flag, or a camera";
            return Err(Error::Hidden(format!("the app forbids screenshots here (FLAG_SECURE); {advice}")));
        }
        Ok(())
    }
}

impl Driver for Adb {
    fn abilities(&self) -> Vec<Ability> {
        use Ability::*;
        let keys = [BackKey, HomeKey, MenuKey, EditingKeys, KeyCodes];
        [Hierarchy, Text, Install, Launch, Stop, ClearData, OpenLink, Foreground, Crashes]
            .into_iter()
            .chain(keys)
            .collect()
    }

    fn screenshot(&mut self) -> Result<RgbaImage> {
        let mut image = self.capture()?;
        // Folding a phone turns one display off and another on.
        if image.as_ref().is_none_or(frame::is_black) && self.display.take().is_some() {
            image = self.capture()?;
        }
        if image.as_ref().is_none_or(frame::is_black) {
            self.check_screen_is_visible()?;
        }
        image.ok_or_else(|| Error::BadCapture(format!("{} returned an empty screenshot", self.serial)))
    }

    fn touch_area(&mut self) -> Result<TouchArea> {
        let report = self.read("wm size; dumpsys display")?;
        dumpsys::touch_area(&report).ok_or_else(|| Error::BadCapture(format!("{} gave no screen size", self.serial)))
    }

    fn touch(&mut self, gesture: Gesture) -> Result<()> {
        let swipe = |from: crate::TouchPoint, to: crate::TouchPoint| {
            format!(
                "input swipe {:.1} {:.1} {:.1} {:.1} {}",
                from.x,
                from.y,
                to.x,
                to.y,
                gesture.duration().as_millis()
            )
        };
        let command = match gesture {
            Gesture::Tap(at) => format!("input tap {:.1} {:.1}", at.x, at.y),
            Gesture::LongPress(at, _) => swipe(at, at),
            Gesture::Swipe(from, to, _) => swipe(from, to),
        };
        self.run(self.server.allowing(self.server.timeout + gesture.duration()), "touch the screen", &command)
    }

    /// A failed dump exits with 0 and leaves the previous file in place, so each goes to a file of its own.
    fn hierarchy(&mut self) -> Result<String> {
        let file = format!("/data/local/tmp/tapmend-{:016x}.xml", RandomState::new().hash_one(()));
        let output = self.shell(&format!("uiautomator dump {file}; cat {file}; rm -f {file}"))?;
        let text = String::from_utf8_lossy(&output.stdout);
        const END: &str = "</hierarchy>";
        if let Some(xml) = text.find("<?xml").zip(text.rfind(END)).and_then(|(start, end)| text.get(start..end)) {
            return Ok(format!("{xml}{END}"));
        }
        let says = |words| output.text().contains(words);
        let reason = if says("idle state") {
            "the screen never came to rest; turn off animations"
        } else if says("null root node") {
            "no window is active"
        } else if says("already registered") || says("Killed") {
            "another UiAutomation client, such as Appium, is running"
        } else {
            "uiautomator wrote no file"
        };
        Err(Error::BadCapture(format!("{} could not dump its hierarchy: {reason}", self.serial)))
    }

    fn type_text(&mut self, text: &str) -> Result<()> {
        let commands = match typing::by_keys(text) {
            Some(commands) => commands,
            None if self.read("settings get secure default_input_method")?.contains(typing::KEYBOARD_APP) => {
                typing::by_keyboard_app(text)
            }
            None => {
                return Err(Error::Refused(
                    "adb types only ASCII by itself; make ADBKeyBoard the device's keyboard, or use Appium".to_owned(),
                ));
            }
        };
        for (index, command) in commands.iter().enumerate() {
            // The device's complaint may quote the text, so it is not passed on.
            self.run(self.server, "type", command).map_err(|error| match error {
                Error::Refused(_) => Error::Refused(format!("{} did not accept the typed text", self.serial)),
                other if index > 0 => other.midway(),
                other => other,
            })?;
        }
        Ok(())
    }

    fn press(&mut self, key: Key) -> Result<()> {
        self.run(self.server, "press the key", &format!("input keyevent {}", key.android_code()))
    }

    fn install(&mut self, package: &Path) -> Result<()> {
        let opened = File::open(package).and_then(|file| Ok((file.metadata()?, file)));
        let (metadata, mut file) = opened.map_err(|error| Error::Invalid(format!("{}: {error}", package.display())))?;
        if !metadata.is_file() || metadata.len() == 0 {
            return Err(Error::Invalid(format!("{} is not an APK file", package.display())));
        }
        let server = self.server.allowing(self.server.timeout * SLOW_REQUEST_FACTOR);
        let answer =
            server.feed(&self.serial, &format!("cmd package install -r -t -S {}", metadata.len()), &mut file)?;
        if answer.lines().any(|line| line.trim() == "Success") {
            return Ok(());
        }
        Err(Error::Refused(format!("{} did not install {}: {}", self.serial, package.display(), excerpt(&answer))))
    }

    fn launch(&mut self, app: &str) -> Result<()> {
        const LAUNCHER: &str = "-c android.intent.category.LAUNCHER";
        let app = package_name(app)?;
        let resolved = self.read(&format!("cmd package resolve-activity --brief {LAUNCHER} {app}"))?;
        let activity =
            resolved.lines().map(str::trim).find(|line| line.split_once('/').is_some_and(|(of, _)| of == app));
        let command = match activity {
            Some(activity) => {
                format!("am start -W -a android.intent.action.MAIN {LAUNCHER} -f 0x10200000 -n {}", quoted(activity))
            }
            // An app with several launcher entries resolves to the system's chooser.
            None if resolved.contains("ResolverActivity") => format!("monkey -p {app} {LAUNCHER} 1"),
            None => return Err(Error::Refused(format!("{app} is not installed on {}, or has no icon", self.serial))),
        };
        self.run(self.server, &format!("launch {app}"), &command)
    }

    fn stop(&mut self, app: &str) -> Result<()> {
        self.run(self.server, &format!("stop {app}"), &format!("am force-stop {}", package_name(app)?))
    }

    fn clear_data(&mut self, app: &str) -> Result<()> {
        self.run(self.server, &format!("clear {app}"), &format!("pm clear {}", package_name(app)?))
    }

    fn open_link(&mut self, url: &str) -> Result<()> {
        let command = format!("am start -W -a android.intent.action.VIEW -d {}", quoted(url));
        // The complaint would quote the link, which may hold a token.
        self.run(self.server, "open the link", &command).map_err(|error| match error {
            Error::Refused(_) => Error::Refused(format!("no app on {} opens that link", self.serial)),
            other => other,
        })
    }

    fn foreground(&mut self) -> Result<Option<Foreground>> {
        let section = if self.api_level < 29 { "windows" } else { "displays" };
        match dumpsys::focused_activity(&self.read(&format!("dumpsys window {section}"))?) {
            Some(foreground) => Ok(Some(foreground)),
            None => Ok(dumpsys::resumed_activity(&self.read("dumpsys activity activities")?)),
        }
    }

    /// The log is neither cleared, since other tools read it, nor cut by time, since a device's clock can jump.
    fn crashes(&mut self) -> Result<Vec<Crash>> {
        let filters = logcat::TAGS.map(|tag| format!("{tag}:E")).join(" ");
        let log = self.read(&format!("logcat -d -v threadtime -b crash -b system -b main {filters} '*:S'"))?;
        Ok(self.crash_reader.new_in(log.lines()))
    }
}

fn only_device(server: &Server) -> Result<String> {
    let mut serials: Vec<_> = server.devices()?.into_iter().map(|device| device.serial).collect();
    match serials.len() {
        0 => Err(Error::Unreachable("no Android device is attached; plug one in and allow USB debugging".to_owned())),
        1 => Ok(serials.remove(0)),
        _ => Err(Error::Invalid(format!("several devices are attached; name one: adb:{}", serials.join(", adb:")))),
    }
}

fn package_name(app: &str) -> Result<&str> {
    let is_valid = app.starts_with(|first: char| first.is_ascii_alphabetic())
        && app.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '.' | '_'));
    if is_valid { Ok(app) } else { Err(Error::Invalid(format!("`{app}` is not a package name like com.example.app"))) }
}

/// One word to the device's shell, whatever the text holds.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
