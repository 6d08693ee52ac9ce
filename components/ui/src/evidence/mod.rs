//! Reads what was seen of one app version, whatever form it comes in, and folds it into an `AppModel`.

mod droidbot;
mod maestro;
mod saved;
mod secrets;
mod trace;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tapmend_types::files::{Area, Fault, FileName};

use crate::Screen;
use crate::model::{AppModel, Observation, Recording};
pub use saved::save;
pub use secrets::{holds_secrets, without_secrets};
pub use trace::{WrittenAction, header_line};

/// Files in a folder that are worth opening. A file named on its own is opened whatever it is called.
const EXTENSIONS: [&str; 6] = ["xml", "uix", "jsonl", "ndjson", "json", "txt"];
const PICTURE_EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "webp"];

/// Gathers one version's evidence. Call `wanted` and `add` in turn until nothing is wanted.
pub struct Reader {
    area: Area,
    listed: FxHashSet<String>,
    wanted: BTreeSet<String>,
    /// Whether the evidence is one file, which must then be usable.
    is_single: bool,
    needs_screens: bool,

    /// Each dump's observation, or why the file is not one, in case a trace names it.
    dumps: FxHashMap<String, Result<usize, Fault>>,
    by_content: FxHashMap<u64, usize>,
    traces: Vec<trace::Trace>,
    droidbot: droidbot::Output,
    recording: Recording,
}

impl Reader {
    pub fn new(area: Area, listed: Vec<String>) -> Self {
        let documents = listed.iter().filter(|path| !has_extension(path, &PICTURE_EXTENSIONS));
        let is_single = documents.clone().count() == 1;
        let wanted = documents.filter(|path| is_single || has_extension(path, &EXTENSIONS)).cloned().collect();
        Self {
            area,
            listed: listed.into_iter().collect(),
            wanted,
            is_single,
            needs_screens: true,
            dumps: FxHashMap::default(),
            by_content: FxHashMap::default(),
            traces: Vec::new(),
            droidbot: droidbot::Output::default(),
            recording: Recording::default(),
        }
    }

    pub fn wanted(&self) -> impl Iterator<Item = FileName> + '_ {
        self.wanted.iter().map(|path| FileName::new(self.area, path))
    }

    /// `content` is none when the file does not exist.
    pub fn add(&mut self, path: &str, content: Option<&[u8]>) -> Result<(), Fault> {
        self.wanted.remove(path);
        let file = FileName::new(self.area, path);
        let Some(content) = content else { return Ok(()) };
        // PowerShell saves dumps as UTF-16 with a byte order mark.
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(content);
        let read = if Screen::is_dump(&text) && is_garbled {
            Err(Fault::new("the dump is not valid UTF-8; save it again as UTF-8"))
        } else {
            self.read(&file, &text)
        };
        read.map_err(|fault| fault.in_file(&file))
    }

    /// Adds a dump that another file holds, and gives its observation. Such dumps are optional evidence.
    pub fn add_embedded(&mut self, path: &str, dump: &str) -> Option<usize> {
        self.observe_dump(&FileName::new(self.area, path), dump).ok()
    }

    /// Takes a file off the list that the caller has read itself, and that may hold no screen.
    pub fn skip(&mut self, path: &str) {
        self.wanted.remove(path);
        self.needs_screens = false;
    }

    pub fn finish(mut self) -> Result<AppModel, Fault> {
        self.traces.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        for trace in &self.traces {
            trace.record(&self.dumps, &mut self.recording).map_err(|fault| fault.in_file(&trace.file))?;
        }
        self.droidbot.record(&mut self.recording);
        if self.recording.observations.is_empty() && self.needs_screens {
            let version = if self.area == Area::Old { "old" } else { "new" };
            return Err(Fault::new(format!(
                "the {version} evidence holds no screen: expected traces, hierarchy dumps, a saved model or DroidBot output"
            )));
        }
        Ok(AppModel::new(self.recording))
    }

    fn read(&mut self, file: &FileName, text: &str) -> Result<(), Fault> {
        if Screen::is_dump(text) {
            let observation = self.observe_dump(file, text)?;
            self.dumps.insert(file.path.clone(), Ok(observation));
            return Ok(());
        }
        if let Some(trace) = trace::Trace::read(file, text)? {
            self.wanted.extend(trace.dumps().filter(|dump| !self.dumps.contains_key(*dump)).cloned());
            self.traces.push(trace);
        } else if saved::is_model(text) {
            saved::read(file, text, &mut self.recording)?;
        } else if let Some(state) = self.droidbot.read(file, text)? {
            let observation = self.observe_dump(file, &state.dump)?;
            let screenshot = self.picture(&file.path.replace("state_", "screen_"));
            let seen = &mut self.recording.observations[observation];
            (seen.activity, seen.screenshot) = (state.activity, screenshot);
            self.droidbot.observed(state.id, observation);
        } else if maestro::holds_trees(text) {
            maestro::dumps(text)?.iter().try_for_each(|dump| self.observe_dump(file, dump).map(drop))?;
        } else if self.is_single && self.traces.is_empty() {
            return Screen::from_dump(text).map(drop);
        }
        let why_not = Screen::from_dump(text).map(|_| 0).map_err(|fault| fault.in_file(file));
        self.dumps.insert(file.path.clone(), why_not);
        self.wanted.remove(&file.path);
        Ok(())
    }

    /// Recordings repeat the same dump many times, so each distinct one is read once.
    fn observe_dump(&mut self, file: &FileName, text: &str) -> Result<usize, Fault> {
        let digest = FxBuildHasher.hash_one(text);
        let is_same = |&seen: &usize| {
            self.recording.observations[seen].screen.source().is_some_and(|source| text.trim_end().ends_with(source))
        };
        if let Some(seen) = self.by_content.get(&digest).copied().filter(is_same) {
            return Ok(seen);
        }
        let screen = Rc::new(Screen::from_dump(text)?);
        let screenshot = self.picture(&file.path);
        let index = self.recording.observe(Observation { screen, file: file.clone(), screenshot, activity: None });
        self.by_content.insert(digest, index);
        Ok(index)
    }

    /// The picture with the same name, as Appium Inspector saves it.
    fn picture(&self, path: &str) -> Option<FileName> {
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let mut names = PICTURE_EXTENSIONS.iter().map(|extension| format!("{stem}.{extension}"));
        names.find(|name| self.listed.contains(name)).map(|name| FileName::new(self.area, name))
    }
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| extensions.iter().any(|known| known.eq_ignore_ascii_case(end)))
}

fn write_attribute(xml: &mut String, name: &str, value: &str) {
    let _ = write!(xml, r#" {name}=""#);
    for character in value.chars() {
        match character {
            '"' | '&' | '<' | '>' | '\0'..' ' => _ = write!(xml, "&#{};", u32::from(character)),
            _ => xml.push(character),
        }
    }
    xml.push('"');
}

/// The cause and line of a JSON error, without serde's own "at line 1 column 9".
pub fn json_fault(error: &serde_json::Error) -> Fault {
    let message = error.to_string();
    Fault::new(message.rsplit_once(" at line ").map_or(&message[..], |(cause, _)| cause)).at_line(error.line())
}
