//! The loop: look, record, act, and deal with what went wrong.

mod motion;
mod reproduce;

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use tapmend_devices::Error;

use super::eyes::{Eyes, Next, Seen};
use super::folder::{Folder, written_action};
use super::phone::Phone;
use super::report::{Finding, Moment, Report};
use crate::output::plain;
use crate::sandbox::planner::planning::{Action, Step};
use motion::{Aftermath, Failure};

const SAVE_EVERY: Duration = Duration::from_secs(30);
/// A set-up command that has run this often with hardly a step between is not logging in.
const MAX_FUTILE_LOGINS: u32 = 3;

pub struct Limits {
    pub actions: Option<u64>,
    pub time: Option<Duration>,
    pub replays: u32,
}

pub struct Run {
    phone: Phone,
    eyes: Eyes,
    folder: Folder,
    report: Report,
    limits: Limits,
    setup: Option<Command>,
    is_set_up: bool,
    /// The screen that the set-up command first led away from.
    login_screen: Option<u32>,
    crashes_at_launch: u32,
    size: (u32, u32),
    started: Instant,
    saved: Instant,
    progress: ProgressBar,
    /// The steps since launch. The planner restarts the app before they grow many.
    history: Vec<Moment>,
}

impl Run {
    pub fn new(
        phone: Phone,
        eyes: Eyes,
        folder: Folder,
        report: Report,
        limits: Limits,
        setup: Option<Command>,
    ) -> Result<Self> {
        let progress =
            ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")?);
        progress.enable_steady_tick(Duration::from_millis(200));
        Ok(Self {
            phone,
            eyes,
            folder,
            report,
            limits,
            setup,
            is_set_up: false,
            login_screen: None,
            crashes_at_launch: 0,
            size: (0, 0),
            started: Instant::now(),
            saved: Instant::now(),
            progress,
            history: Vec::new(),
        })
    }

    /// Returns why it stopped.
    pub fn explore(&mut self) -> Result<String> {
        loop {
            match self.explore_from_launch() {
                Ok(None) => {}
                Ok(Some(reason)) => return Ok(reason),
                Err(_) if tapmend_devices::interrupted() => return Ok("it was interrupted".to_owned()),
                Err(error) if error.is::<Error>() => return Err(error.context("the device failed")),
                Err(error) => return Err(error),
            }
        }
    }

    pub fn finish(mut self, ending: &Result<String>) -> Result<(Report, Folder)> {
        self.progress.finish_and_clear();
        self.report.stopped = Some(ending.as_ref().map_or_else(|error| format!("{error:#}"), String::clone));
        self.save()?;
        Ok((self.report, self.folder))
    }

    /// None if the app is to be launched again.
    fn explore_from_launch(&mut self) -> Result<Option<String>> {
        self.folder.end_trace();
        self.history.clear();
        let (mut seen, mut crash) = self.enter()?;
        let mut last: Option<(Option<u32>, Step)> = None;
        let mut second_looks = 0;
        loop {
            let picture = self.folder.keep_picture(&seen.image)?;
            self.take_note(&seen, &picture, last.take())?;
            let failure = crash.take().or(matches!(seen.next, Next::Frozen).then(Failure::freeze));
            let must_restart = match failure {
                Some(failure) => self.investigate(&failure)? || failure.stops_app,
                None => false,
            };
            let limit = self.limit_reached();
            let step = match &seen.next {
                Next::Act(step) if !must_restart && limit.is_none() && !self.needs_login(&seen) => step.clone(),
                next => {
                    self.folder.write_line(&seen, picture.as_deref(), None)?;
                    let is_finished = matches!(next, Next::Finished) && !self.needs_login(&seen);
                    return Ok(limit.or(is_finished.then(|| "nothing is left to try".to_owned())));
                }
            };

            let screen = seen.sighting.as_ref().map(|sighting| sighting.screen);
            let aftermath = if self.is_steady(&seen, &step)? {
                self.folder.write_line(&seen, picture.as_deref(), written_action(&step, &seen))?;
                self.history.push(Moment::of(&step, picture, self.size));
                self.report.actions += 1;
                self.show_progress(&step.description);
                if matches!(step.action, Action::Restart) {
                    return Ok(None);
                }
                second_looks = 0;
                let aftermath = self.act(&step)?;
                last = Some((screen, step));
                aftermath
            } else if second_looks < motion::MAX_SECOND_LOOKS {
                self.folder.write_line(&seen, picture.as_deref(), Some(json!({"kind": "wait"})))?;
                second_looks += 1;
                self.look_again()?
            } else {
                self.report.actions += 1;
                return Ok(None);
            };
            match aftermath {
                Aftermath::InApp(next, failure) => (seen, crash) = (*next, failure),
                Aftermath::Gone(failure) => {
                    match failure {
                        Some(failure) => _ = self.investigate(&failure)?,
                        None => self.report.times_left += 1,
                    }
                    return Ok(self.limit_reached());
                }
            }
        }
    }

    /// Launches the app, and logs in where that is needed.
    fn enter(&mut self) -> Result<(Seen, Option<Failure>)> {
        let mut entry = self.launch()?;
        for _ in 0..MAX_FUTILE_LOGINS {
            let is_first = !std::mem::replace(&mut self.is_set_up, true);
            let needs_login = is_first || self.needs_login(&entry.0);
            let Some(command) = self.setup.as_mut().filter(|_| needs_login) else { return Ok(entry) };
            self.progress.suspend(|| super::phone::set_up(command))?;
            let before = entry.0.sighting.map(|sighting| sighting.screen);
            entry = self.look_at_start()?;
            if is_first && before != entry.0.sighting.as_ref().map(|sighting| sighting.screen) {
                self.login_screen = before;
            }
        }
        if self.needs_login(&entry.0) {
            bail!("the set-up command ran {MAX_FUTILE_LOGINS} times, and the app still asks for a login");
        }
        Ok(entry)
    }

    fn needs_login(&self, seen: &Seen) -> bool {
        let is_login = seen.sighting.as_ref().is_some_and(|it| it.asks_login || Some(it.screen) == self.login_screen);
        self.setup.is_some() && is_login
    }

    /// Adds a look to the report, with what the checker finds in it. `last` is the step that led here, and its screen.
    fn take_note(&mut self, seen: &Seen, picture: &Option<String>, last: Option<(Option<u32>, Step)>) -> Result<()> {
        let way = last.as_ref().and_then(|(from, step)| Some(((*from)?, step.description.as_str())));
        self.report.saw(seen, picture, way);
        if let Some(sighting) = &seen.sighting {
            if sighting.is_unreadable
                && self.report.unreadable_screens.insert(sighting.screen)
                && self.report.unreadable_screens.len() == 1
            {
                self.progress.suspend(|| anstream::eprintln!("note: {}", super::report::UNREADABLE));
            }
            let tapped = last.as_ref().filter(|(_, step)| matches!(step.action, Action::Tap(_)));
            for defect in
                self.eyes.checker.check(&seen.observation, tapped.and_then(|(_, step)| step.target.as_ref()))?
            {
                let key = format!("{} {} {}", sighting.screen, defect.kind, defect.summary);
                if self.report.is_new(&key) {
                    let here = Moment::at(&defect.summary, picture.clone(), defect.bounds, self.size);
                    let steps = self.history.iter().rev().take(2).rev().cloned().chain([here]).collect();
                    let screen = Some(sighting.name.clone());
                    self.report.add(key, Finding { screen, steps, ..Finding::new(&defect.kind, &defect.summary) });
                }
            }
        }
        if self.saved.elapsed() >= SAVE_EVERY { self.save() } else { Ok(()) }
    }

    fn limit_reached(&self) -> Option<String> {
        let actions = self.limits.actions.filter(|limit| self.report.actions >= *limit);
        let reason = actions.map(|limit| format!("it reached the limit of {limit} actions"));
        reason.or(self.is_out_of_time().then(|| "it reached the time limit".to_owned()))
    }

    fn is_out_of_time(&self) -> bool {
        self.limits.time.is_some_and(|limit| self.started.elapsed() >= limit)
    }

    fn show_progress(&self, doing: &str) {
        self.progress.set_message(format!("{}: {}", self.report.totals(), plain(doing)));
    }

    fn save(&mut self) -> Result<()> {
        // A planner that has trapped answers no more, and the report matters most then.
        if let Ok(avoided) = self.eyes.planner.avoided() {
            self.report.set_avoided(avoided);
        }
        (self.report.seconds, self.saved) = (self.started.elapsed().as_secs_f64(), Instant::now());
        self.report.save(&self.folder)
    }
}
