//! Launches, actions and looks, each with what became of the app.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tapmend_devices::{Ability, Crash, CrashKind, Error, RgbaImage};

use super::Run;
use crate::commands::explore::eyes::Seen;
use crate::commands::explore::report::Finding;
use crate::sandbox::planner::planning::{Cause, Step};

/// A screen on which no control keeps still for this many looks is left by a restart.
pub const MAX_SECOND_LOOKS: u32 = 12;
const LAUNCH_PATIENCE: [Duration; 4] =
    [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(3), Duration::from_secs(8)];
const LOG_LINES_IN_KEY: usize = 2;

pub enum Aftermath {
    /// A web page lives on after an exception.
    InApp(Box<Seen>, Option<Failure>),
    Gone(Option<Failure>),
}

/// A crash, an ANR or a freeze.
pub struct Failure {
    pub finding: Finding,
    /// The same for each time that it happens.
    pub key: String,
    pub stops_app: bool,
}

impl Run {
    pub(super) fn launch(&mut self) -> Result<(Seen, Option<Failure>)> {
        match self.phone.restart() {
            Err(Error::AlertOpen) => self.answer_alert().and_then(|_| Ok(self.phone.restart()?))?,
            restarted => restarted?,
        }
        self.report.launches += 1;
        self.look_at_start()
    }

    pub(super) fn look_at_start(&mut self) -> Result<(Seen, Option<Failure>)> {
        for pause in LAUNCH_PATIENCE {
            thread::sleep(pause);
            match self.look(Cause::Launch)? {
                Aftermath::InApp(seen, failure) => return Ok((*seen, failure)),
                Aftermath::Gone(Some(Failure { finding, key, .. })) => {
                    let summary = finding.summary.clone();
                    if self.report.is_new(&key) {
                        self.report.add(key, finding);
                    }
                    self.crashes_at_launch += 1;
                    if self.crashes_at_launch >= 3 {
                        bail!("the app crashes as it starts: {summary}");
                    }
                    self.phone.restart()?;
                }
                // A request for a permission belongs to the system, and Back declines it.
                Aftermath::Gone(None) if !pause.is_zero() && self.phone.device.can(Ability::BackKey) => {
                    self.phone.device.press(tapmend_devices::Key::Back)?;
                    self.phone.device.launch(&self.report.app)?;
                }
                Aftermath::Gone(None) => {}
            }
        }
        bail!("{} does not come to the front; unlock the device, and check the name given with --app", self.phone.app())
    }

    /// Whether the step's control is still where it was seen.
    pub(super) fn is_steady(&mut self, seen: &Seen, step: &Step) -> Result<bool> {
        let Some(target) = &step.target else { return Ok(true) };
        match self.phone.still_shows(&seen.image, target.bounds) {
            Err(Error::Hidden(_)) => Ok(false),
            shown => Ok(shown?),
        }
    }

    pub(super) fn act(&mut self, step: &Step) -> Result<Aftermath> {
        let acted = match self.phone.act(&step.action) {
            Err(Error::AlertOpen) => self.answer_alert().map(drop),
            acted => acted.map_err(Into::into),
        };
        let aftermath = match acted.and_then(|()| self.look(Cause::Action)) {
            // Where the device answers again once the app is stopped, it was the app that hung.
            Err(error) if matches!(error.downcast_ref(), Some(Error::Lost(_))) && self.phone.restart().is_ok() => {
                Aftermath::Gone(Some(Failure::freeze()))
            }
            aftermath => aftermath?,
        };
        if let Aftermath::Gone(_) = aftermath {
            self.eyes.planner.derailed()?;
        }
        Ok(aftermath)
    }

    pub(super) fn look_again(&mut self) -> Result<Aftermath> {
        self.look(Cause::Time)
    }

    fn look(&mut self, cause: Cause) -> Result<Aftermath> {
        let needs_picture = self.eyes.detector.is_some() || cause == Cause::Launch;
        let mut image = match needs_picture.then(|| self.phone.device.settle()) {
            Some(Ok(settled)) => settled.screenshot.image,
            // A screen that forbids screenshots cannot be judged, so it is left like another app.
            Some(Err(Error::Hidden(_))) if cause != Cause::Launch => return Ok(Aftermath::Gone(None)),
            Some(Err(error)) => return Err(error.into()),
            None => RgbaImage::default(),
        };
        let mut health = self.phone.health()?;
        if !health.is_in_front && health.crash.is_none() && self.answer_alert()? {
            (image, health) = (self.phone.device.settle()?.screenshot.image, self.phone.health()?);
        }
        let failure = health.crash.map(Failure::of);
        if !health.is_in_front || failure.as_ref().is_some_and(|failure| failure.stops_app) {
            return Ok(Aftermath::Gone(failure));
        }
        if !image.is_empty() {
            self.size = image.dimensions();
        }
        self.crashes_at_launch = 0;
        let seen = self.eyes.look(&mut self.phone.device, (image, self.size), health.activity, cause)?;
        Ok(Aftermath::InApp(Box::new(seen), failure))
    }

    /// False if no alert is open.
    fn answer_alert(&mut self) -> Result<bool> {
        let device = &mut self.phone.device;
        let Some(alert) = device.can(Ability::Alerts).then(|| device.alert()).transpose()?.flatten() else {
            return Ok(false);
        };
        let button = self.eyes.planner.answer_alert(&alert.text, &alert.buttons)?;
        device.answer_alert(&button.with_context(|| format!("the alert {:?} has no safe answer", alert.text))?)?;
        Ok(true)
    }
}

impl Failure {
    pub fn freeze() -> Self {
        Self {
            finding: Finding::new("freeze", "the app stopped responding"),
            key: "freeze".to_owned(),
            stops_app: true,
        }
    }

    /// Crashes are told apart by their message and their innermost frames, without ids, addresses and line numbers.
    fn of(crash: Crash) -> Self {
        let is_frame = |line: &&str| line.starts_with("at ") || line.starts_with('#');
        let frames = crash.log.lines().map(str::trim).filter(is_frame).take(LOG_LINES_IN_KEY);
        let words =
            [crash.summary.as_str()].into_iter().chain(frames).flat_map(|it| it.split(|c: char| !c.is_alphanumeric()));
        let key = words.filter(|word| !word.contains(char::is_numeric)).collect::<Vec<_>>().join(" ");
        let stops_app = crash.kind == CrashKind::NotResponding;
        let finding = Finding::new(if stops_app { "anr" } else { "crash" }, &crash.summary);
        Self { finding: Finding { log: crash.log, ..finding }, key, stops_app }
    }
}
