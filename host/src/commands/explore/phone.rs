//! One app on one device: starting it, acting on it, and noticing when it has crashed or been left.

use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tapmend_devices::{Ability, Crash, Device, Error, Key, PixelPoint, RgbaImage};

use crate::sandbox::planner::Rect;
use crate::sandbox::planner::planning::{Action, Point};

/// Slow, so that a list hardly glides on after the finger has left it.
const SWIPE: Duration = Duration::from_millis(500);
const WAIT: Duration = Duration::from_millis(1500);
/// The throttle of VTEST's Monkey baseline, and a swipe as quick as Monkey's.
const THROTTLE: Duration = Duration::from_millis(200);
const BLIND_SWIPE: Duration = Duration::from_millis(50);
/// A control counts as changed when this share of its pixels differ by more than a camera's noise.
const CHANGED_SHARE: f64 = 0.02;
const NOISE: u8 = 48;

pub struct Phone {
    pub device: Device,
    app: String,
    /// Whether it acts at Monkey's pace, without waiting for the screen.
    is_blind: bool,
}

/// How the app stands after an action.
pub struct Health {
    pub crash: Option<Crash>,
    pub is_in_front: bool,
    pub activity: Option<String>,
}

impl Phone {
    pub fn new(mut device: Device, app: Option<String>, is_blind: bool) -> Result<Self> {
        let in_front = if device.can(Ability::Foreground) { device.foreground()?.map(|it| it.app) } else { None };
        let is_home = |app: &String| ["launcher", "springboard", ".home"].iter().any(|it| app.contains(it));
        // A browser has one app, whatever it is called.
        let page = in_front.clone().filter(|app| app.contains("://"));
        let app = page.or(app).or(in_front.filter(|app| !is_home(app)));
        let app = app.or_else(|| (!device.can(Ability::Launch)).then(|| "the app in front".to_owned()));
        Ok(Self { app: app.context("name the app with --app, or bring it to the front")?, device, is_blind })
    }

    pub fn app(&self) -> &str {
        &self.app
    }

    /// Does as much of stopping and launching as the device can.
    pub fn restart(&mut self) -> Result<(), Error> {
        if self.device.can(Ability::Stop) {
            self.device.stop(&self.app)?;
        }
        if self.device.can(Ability::Launch) { self.device.launch(&self.app) } else { Ok(()) }
    }

    pub fn act(&mut self, action: &Action) -> Result<(), Error> {
        let pixel = |point: &Point| PixelPoint { x: point.x.into(), y: point.y.into() };
        match action {
            Action::Tap(at) => self.device.tap(pixel(at))?,
            Action::LongPress(at) => self.device.long_press(pixel(at), None)?,
            Action::Fill((at, text)) => {
                self.device.tap(pixel(at))?;
                self.device.settle()?;
                match self.device.type_text(text) {
                    // What looked like an input may bring up no keyboard.
                    Err(Error::Refused(_) | Error::Invalid(_)) => {}
                    typed => typed?,
                }
            }
            Action::Swipe((from, to)) => {
                self.device.swipe(pixel(from), pixel(to), if self.is_blind { BLIND_SWIPE } else { SWIPE })?;
            }
            Action::Key(code) => self.device.press(code.to_string().parse::<Key>()?)?,
            Action::Wait => thread::sleep(WAIT),
            Action::Restart => self.restart()?,
        }
        if self.is_blind {
            thread::sleep(THROTTLE);
        }
        Ok(())
    }

    pub fn health(&mut self) -> Result<Health, Error> {
        let crashes = if self.device.can(Ability::Crashes) { self.device.crashes()? } else { Vec::new() };
        let crash = crashes.into_iter().find(|crash| crash.app == self.app);
        if !self.device.can(Ability::Foreground) {
            return Ok(Health { crash, is_in_front: true, activity: None });
        }
        let front = self.device.foreground()?.filter(|front| front.app == self.app);
        Ok(Health { crash, is_in_front: front.is_some(), activity: front.and_then(|front| front.screen) })
    }

    /// Whether a control still looks as it did. A dialog that came up while it was being judged would take the tap.
    pub fn still_shows(&mut self, before: &RgbaImage, bounds: Rect) -> Result<bool, Error> {
        let now = self.device.screenshot()?.image;
        let span = |start: i32, length: i32| start.max(0) as u32..(start + length).max(0) as u32;
        let differs = |(x, y): &(u32, u32)| match before.get_pixel_checked(*x, *y).zip(now.get_pixel_checked(*x, *y)) {
            Some((one, two)) => one.0.iter().zip(two.0).any(|(one, two)| one.abs_diff(two) > NOISE),
            None => true,
        };
        let pixels = span(bounds.y, bounds.height).flat_map(|y| span(bounds.x, bounds.width).map(move |x| (x, y)));
        Ok(pixels.filter(differs).count() as f64 <= CHANGED_SHARE * f64::from(bounds.width) * f64::from(bounds.height))
    }
}

/// The user's command, which learns of the device through `TAPMEND_DEVICE`.
pub fn shell(line: &str, device: Option<&str>) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(program);
    command.args([flag, line]).envs(device.map(|device| ("TAPMEND_DEVICE", device)));
    command.stdin(Stdio::null()).stdout(std::io::stderr());
    command
}

/// No message quotes the command, which may hold a password.
pub fn set_up(command: &mut Command) -> Result<()> {
    let status = command.status().context("cannot start the set-up command")?;
    ensure!(status.success(), "the set-up command failed ({status})");
    Ok(())
}
