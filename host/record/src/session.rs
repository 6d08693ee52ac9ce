//! One WebDriver session and its trace.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use axum::http::{HeaderValue, header, request::Parts};
use base64::Engine;
use serde_json::{Value, json};
use tapmend_ui::evidence::{WrittenAction, header_line, holds_secrets, without_secrets};
use tapmend_ui::model::digest;
use tapmend_ui::{Action, Locator, Rect, Screen};

use crate::Shared;
use crate::command::{Command, Target, element_ids};

#[derive(Default)]
pub struct Session {
    pub actions: usize,
    /// The path that its commands begin with.
    base: String,
    authorization: Option<HeaderValue>,
    /// For each element id, the locator that found it and which of that locator's hits it was.
    found: HashMap<String, (Locator, usize)>,
    /// Typed text that no dump may show.
    secrets: Vec<String>,
    trace: Option<(PathBuf, File)>,
    /// Whether the app was stopped or the session ended, so that there is no screen left to capture.
    is_stopped: bool,
    /// Whether the last line's result is unknown, because the screen after it could not be captured.
    has_gap: bool,
}

/// A screen just before a command, to be written once the command has succeeded.
pub struct Pending {
    screen: Screen,
    screenshot: Option<Vec<u8>>,
    action: Value,
}

impl Session {
    pub fn new(base: &str) -> Self {
        Self { base: base.to_owned(), ..Self::default() }
    }

    pub fn trace_path(&self) -> Option<PathBuf> {
        self.trace.as_ref().map(|(path, _)| path.clone())
    }

    pub fn before(&mut self, shared: &Shared, request: &Parts, command: &Command) -> Result<Option<Pending>> {
        self.authorization = request.headers.get(header::AUTHORIZATION).cloned();
        let (action, target) = match command {
            Command::Find(_) => return Ok(None),
            Command::End => return self.close(shared).map(|()| None),
            Command::Restart if self.is_stopped => return Ok(None),
            Command::Restart => {
                return Ok(Some(Pending { action: json!({"kind": "restart"}), ..self.capture(shared)? }));
            }
            Command::TypeBlind(text) => {
                self.secrets.push(text.clone());
                (&Action::Other, &None)
            }
            Command::Act(action, target) => (action, target),
        };
        // Text counts as secret until its field is known not to be one, in case the capture fails.
        let typed = if let Action::Type { text, .. } = action { Some(text) } else { None };
        let pending = self.capture(shared);
        self.secrets.extend(typed.cloned());
        let pending = pending?;
        let element = target.as_ref().map(|target| self.element(shared, &pending.screen, target));
        let action = match element {
            Some(Some(element)) => action.on(element),
            Some(None) => Action::Other,
            None => action.clone(),
        };
        let mut written = serde_json::to_value(WrittenAction::of(&action, &pending.screen))?;
        if let Action::Type { element, text } = &action
            && !holds_secrets(&pending.screen[*element])
        {
            self.secrets.pop();
            // A password may be typed again into a field that does not look like one.
            if !self.secrets.contains(text) {
                written["text"] = text.as_str().into();
            }
        }
        Ok(Some(Pending { action: written, ..pending }))
    }

    pub fn after(&mut self, shared: &Shared, command: &Command, pending: Option<Pending>, reply: &[u8]) -> Result<()> {
        if let Command::Find(Some(locator)) = command {
            self.found.extend(element_ids(reply).into_iter().enumerate().map(|(nth, id)| (id, (locator.clone(), nth))));
        }
        match command {
            Command::Act(..) | Command::TypeBlind(_) => {
                (self.is_stopped, self.actions) = (false, self.actions + usize::from(pending.is_some()))
            }
            Command::Restart | Command::End => self.is_stopped = true,
            Command::Find(_) => return Ok(()),
        }
        match pending {
            Some(pending) => self.write(shared, pending),
            None => {
                self.has_gap |= !self.is_stopped;
                Ok(())
            }
        }
    }

    /// Writes the screen that the session ends on. After a failed test, that is the screen of the failure.
    pub fn close(&mut self, shared: &Shared) -> Result<()> {
        if std::mem::replace(&mut self.is_stopped, true) {
            return Ok(());
        }
        let last = self.capture(shared)?;
        self.write(shared, last)
    }

    fn capture(&self, shared: &Shared) -> Result<Pending> {
        let read = |what: &str| shared.upstream.read(&format!("{}/{what}", self.base), self.authorization.as_ref());
        let source = read("source").context("a screen is missing, because its page source could not be read")?;
        let screen = Screen::from_dump(source.as_str().unwrap_or_default());
        let screen = screen.map_err(|fault| anyhow::anyhow!("a screen is missing: {}", fault.message))?;
        // Secure windows refuse screenshots, which is no reason to lose the step.
        let picture = shared.screenshots.then(|| read("screenshot").ok()).flatten();
        let encoded = picture.as_ref().and_then(Value::as_str).map(|text| text.replace(['\r', '\n'], ""));
        let screenshot = encoded.and_then(|text| base64::engine::general_purpose::STANDARD.decode(text).ok());
        Ok(Pending { screen, screenshot, action: Value::Null })
    }

    fn element(&self, shared: &Shared, screen: &Screen, target: &Target) -> Option<usize> {
        let id = match target {
            Target::Point(x, y) => return screen.at_point((*x as i32, *y as i32)),
            Target::Element(id) => id,
        };
        let hits = self.found.get(id).and_then(|(locator, nth)| Some((locator.find(screen).ok()?, *nth)));
        if let Some(([only], 0)) = hits.as_ref().map(|(hits, nth)| (&hits[..], nth)) {
            return Some(*only);
        }
        let rect = shared.upstream.read(&format!("{}/element/{id}/rect", self.base), self.authorization.as_ref()).ok();
        let Some(rect) = rect else { return hits.and_then(|(hits, nth)| hits.get(nth).copied()) };
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|name| rect[name].as_f64().unwrap_or(0.0).round() as i32);
        let bounds = Rect { x, y, width, height };
        let mut candidates =
            hits.map(|(hits, _)| hits).unwrap_or_default().into_iter().chain((0..screen.elements().len()).rev());
        candidates.find(|&element| screen[element].bounds == bounds).or_else(|| screen.at_point(bounds.centre()))
    }

    fn write(&mut self, shared: &Shared, Pending { screen, screenshot, action }: Pending) -> Result<()> {
        let source = screen.source().unwrap_or_default();
        let dump = without_secrets(source, &self.secrets);
        let name = format!("screens/{}", digest([&dump]));
        fs::create_dir_all(shared.folder.join("screens"))?;
        fs::write(shared.folder.join(format!("{name}.xml")), &dump)?;
        let mut line = json!({"hierarchy": format!("{name}.xml")});
        // What the dump showed, the picture shows too.
        if let Some(picture) = screenshot.filter(|_| dump == source) {
            fs::write(shared.folder.join(format!("{name}.png")), picture)?;
            line["screenshot"] = format!("{name}.png").into();
        }
        if std::mem::take(&mut self.has_gap) {
            line["after_gap"] = true.into();
        }
        if !action.is_null() {
            line["action"] = action;
        }
        let (_, file) = match &mut self.trace {
            Some(trace) => trace,
            none => none.insert(new_trace(shared, &screen)?),
        };
        Ok(file.write_all(format!("{line}\n").as_bytes())?)
    }
}

/// Takes the first free name, so that neither a parallel session nor an earlier recording is overwritten.
fn new_trace(shared: &Shared, screen: &Screen) -> Result<(PathBuf, File)> {
    let mut number = 0;
    loop {
        number += 1;
        let path = shared.folder.join(format!("session-{number:04}.jsonl"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => {
                let mut file = created.with_context(|| format!("cannot create {}", path.display()))?;
                file.write_all(header_line(screen.platform).as_bytes())?;
                return Ok((path, file));
            }
        }
    }
}
