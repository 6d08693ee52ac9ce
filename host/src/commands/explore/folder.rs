//! The output folder: a trace for each launch, and the dumps and pictures that traces and the report name.
//!
//! A line is written in one piece, after the files that it names and before its action is taken. So the folder is
//! valid evidence whenever the process ends.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::codecs::jpeg::JpegEncoder;
use image::{RgbaImage, imageops};
use serde_json::{Value, json};

use super::eyes::Seen;
use crate::sandbox::planner::planning::{Action, Point, Step, Traced};

const SCREENS: &str = "screens";
/// Pictures are shrunk to about this many pixels across, which keeps a day's run to a few hundred megabytes.
const PICTURE_WIDTH: u32 = 360;
const PICTURE_QUALITY: u8 = 80;

pub struct Folder {
    pub path: PathBuf,
    /// The dump of the screen that the app first opened on.
    pub first_dump: Option<String>,
    pub is_ios: bool,
    trace: Option<File>,
    traces: u32,
}

impl Folder {
    /// Traces of two versions in one folder would be read as one app.
    pub fn check(path: &Path) -> Result<()> {
        let is_free = !path.exists() || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_free, "{} is not an empty folder; name a new one with --out", path.display());
        Ok(())
    }

    pub fn create(path: &Path) -> Result<Self> {
        fs::create_dir_all(path.join(SCREENS)).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self { path: path.into(), first_dump: None, is_ios: false, trace: None, traces: 0 })
    }

    /// The next line begins a new trace.
    pub fn end_trace(&mut self) {
        self.trace = None;
    }

    /// `action` is from `written_action`. Nothing is written for a strategy that does not look.
    pub fn write_line(&mut self, seen: &Seen, picture: Option<&str>, action: Option<Value>) -> Result<()> {
        let Some(sighting) = &seen.sighting else { return Ok(()) };
        let dump = seen.observation.hierarchy.as_ref().map(|hierarchy| &hierarchy.dump);
        self.is_ios |= dump.is_some_and(|dump| dump.contains("<XCUIElementTypeApplication"));
        let mut line = match (&sighting.elements, dump) {
            (None, Some(dump)) => {
                let name = self.keep(dump, "xml", || Ok(dump.clone().into_bytes()))?;
                self.first_dump.get_or_insert_with(|| name.clone());
                json!({"hierarchy": name})
            }
            (elements, _) => {
                let elements: Value = elements.iter().flatten().map(written_element).collect();
                json!({"size": [seen.image.width(), seen.image.height()], "elements": elements})
            }
        };
        let fields = [("screenshot", json!(picture)), ("activity", json!(seen.activity)), ("action", json!(action))];
        fields.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| line[key] = value);
        self.append(&line).with_context(|| format!("cannot write a trace in {}", self.path.display()))
    }

    /// Its name within the folder. None for an empty image.
    pub fn keep_picture(&self, image: &RgbaImage) -> Result<Option<String>> {
        let encode = || {
            let shrink = (image.width().min(image.height()) / PICTURE_WIDTH).max(1);
            let small = imageops::thumbnail(image, image.width() / shrink, image.height() / shrink);
            let mut jpeg = Vec::new();
            JpegEncoder::new_with_quality(&mut jpeg, PICTURE_QUALITY).encode_image(&small)?;
            Ok(jpeg)
        };
        (!image.is_empty()).then(|| self.keep(image.as_raw(), "jpg", encode)).transpose()
    }

    /// Replaces a file in one step, so that none is ever half written.
    pub fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        let (path, partial) = (self.path.join(name), self.path.join(".partial"));
        let written = fs::write(&partial, content).and_then(|()| fs::rename(&partial, &path));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Files are named by their content, so a screen that is seen again takes no more room.
    fn keep(&self, source: &impl Hash, extension: &str, content: impl FnOnce() -> Result<Vec<u8>>) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        let name = format!("{SCREENS}/{:016x}.{extension}", hasher.finish());
        if !self.path.join(&name).exists() {
            self.write(&name, &content()?)?;
        }
        Ok(name)
    }

    fn append(&mut self, line: &Value) -> Result<()> {
        if let Some(trace) = &mut self.trace {
            return Ok(trace.write_all(format!("{line}\n").as_bytes())?);
        }
        self.traces += 1;
        let (name, platform) = (format!("trace-{:05}.jsonl", self.traces), if self.is_ios { "ios" } else { "android" });
        let header = json!({"format": "tapmend-trace", "version": 1, "platform": platform});
        self.write(&name, format!("{header}\n{line}\n").as_bytes())?;
        self.trace = Some(File::options().append(true).open(self.path.join(name))?);
        Ok(())
    }
}

/// None for a restart, which ends the trace.
pub fn written_action(step: &Step, seen: &Seen) -> Option<Value> {
    let is_in_dump = seen.sighting.as_ref().is_some_and(|sighting| sighting.elements.is_none());
    let scale = seen.observation.hierarchy.as_ref().filter(|_| is_in_dump).map_or(1.0, |it| it.pixels_per_unit);
    let place = |at: &Point| [at.x, at.y].map(|pixels| f64::from(pixels) / scale);
    let aimed = |kind: &str, at: &Point| match step.target.as_ref().and_then(|target| target.path.as_ref()) {
        Some(path) => json!({"kind": kind, "element": path}),
        None => json!({"kind": kind, "point": place(at)}),
    };
    Some(match &step.action {
        Action::Tap(at) => aimed("tap", at),
        Action::LongPress(at) => aimed("long_press", at),
        Action::Fill((at, text)) => {
            let mut typing = aimed("type", at);
            typing["text"] = json!(text);
            typing
        }
        Action::Swipe((from, to)) => json!({"kind": "swipe", "from": place(from), "to": place(to)}),
        Action::Key(code) => json!({"kind": "key", "key": code.to_string()}),
        Action::Wait => json!({"kind": "wait"}),
        Action::Restart => return None,
    })
}

fn written_element(Traced { bounds, kind, text, tappable, look }: &Traced) -> Value {
    let bounds = [bounds.x, bounds.y, bounds.width, bounds.height];
    json!({"box": bounds, "kind": kind, "text": text, "tappable": tappable, "look": look})
}
