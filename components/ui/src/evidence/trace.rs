//! The trace format: a header, then a line for each screen seen, with the action taken on it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tapmend_types::files::{Fault, FileName};

use super::json_fault;
use crate::model::{Observation, Recording, Run};
use crate::{Action, Direction, Element, Locator, Look, Platform, Rect, Screen};

const FORMAT: &str = "tapmend-trace";
const VERSION: u32 = 1;

pub struct Trace {
    pub file: FileName,
    platform: Platform,
    /// With their line numbers.
    lines: Vec<(usize, Line)>,
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
    #[serde(default)]
    platform: String,
}

#[derive(Deserialize)]
struct Line {
    hierarchy: Option<String>,
    screenshot: Option<String>,
    activity: Option<String>,
    elements: Option<Vec<Detected>>,
    size: Option<[i32; 2]>,
    action: Option<WrittenAction>,
    /// Whether something unrecorded happened since the line before, so that this is not that line's result.
    #[serde(default)]
    after_gap: bool,
}

/// An element found in a screenshot, as `tapmend detect` prints it.
#[derive(Deserialize, Serialize)]
pub struct Detected {
    #[serde(rename = "box")]
    bounds: [f64; 4],
    kind: String,
    text: Option<String>,
    tappable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    look: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct WrittenAction {
    kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    locator: Option<String>,
    #[serde(skip_serializing)]
    point: Option<[f64; 2]>,
    #[serde(skip_serializing)]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<Direction>,
    #[serde(skip_serializing)]
    from: Option<[f64; 2]>,
    #[serde(skip_serializing)]
    to: Option<[f64; 2]>,
}

/// The first line of a trace.
pub fn header_line(platform: Platform) -> String {
    let platform = if platform == Platform::Ios { "ios" } else { "android" };
    format!("{}\n", serde_json::json!({"format": FORMAT, "version": VERSION, "platform": platform}))
}

impl Trace {
    /// None if the text is not meant as a trace.
    pub fn read(file: &FileName, text: &str) -> Result<Option<Self>, Fault> {
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let Some((number, first)) = lines.next() else { return Ok(None) };
        if !first.contains(FORMAT) {
            let lacks_header = first.trim_start().starts_with("{\"hierarchy\"");
            let fault = || Fault::new(format!(r#"a trace starts with {{"format": "{FORMAT}", "version": {VERSION}}}"#));
            return if lacks_header { Err(fault().at_line(number)) } else { Ok(None) };
        }
        let header: Header = serde_json::from_str(first).map_err(|error| json_fault(&error).at_line(number))?;
        if header.format != FORMAT || header.version != VERSION {
            let found = format!("{} version {}", header.format, header.version);
            return Err(
                Fault::new(format!("this is {found}; tapmend reads {FORMAT} version {VERSION}")).at_line(number)
            );
        }
        let platform = if header.platform.eq_ignore_ascii_case("ios") { Platform::Ios } else { Platform::Android };
        let mut trace = Self { file: file.clone(), platform, lines: Vec::new() };
        for (number, line) in lines {
            let line = Line::read(file, line).map_err(|fault| fault.at_line(number))?;
            trace.lines.push((number, line));
        }
        Ok(Some(trace))
    }

    pub fn dumps(&self) -> impl Iterator<Item = &String> {
        self.lines.iter().filter_map(|(_, line)| line.hierarchy.as_ref())
    }

    pub fn record(
        &self,
        dumps: &FxHashMap<String, Result<usize, Fault>>,
        recording: &mut Recording,
    ) -> Result<(), Fault> {
        let mut run = Run { from_launch: true, steps: Vec::new() };
        for (number, line) in &self.lines {
            if line.after_gap {
                recording.runs.push(std::mem::take(&mut run));
            }
            let here = |message: String| Fault::new(message).at_line(*number);
            let observation = match (&line.hierarchy, &line.elements) {
                (Some(dump), _) => dumps.get(dump).ok_or_else(|| here(format!("{dump} does not exist")))?.clone()?,
                (None, Some(detected)) => {
                    let screen = Rc::new(screen_of(self.platform, detected, line.size));
                    recording.observe(Observation { screen, file: self.file.clone(), screenshot: None, activity: None })
                }
                (None, None) => return Err(here(r#"the line has neither "hierarchy" nor "elements""#.into())),
            };
            let seen = &mut recording.observations[observation];
            seen.activity = seen.activity.take().or_else(|| line.activity.clone());
            let screenshot = line.screenshot.as_ref().map(|path| FileName::new(self.file.area, path));
            seen.screenshot = seen.screenshot.take().or(screenshot);

            let restarts = line.action.as_ref().is_some_and(WrittenAction::restarts);
            let action = line.action.as_ref().filter(|_| !restarts).map(|action| action.on(&seen.screen));
            run.steps.push((observation, action.transpose().map_err(here)?));
            if restarts {
                recording.runs.push(std::mem::replace(&mut run, Run { from_launch: true, steps: Vec::new() }));
            }
        }
        recording.runs.push(run);
        Ok(())
    }
}

impl Line {
    /// Makes its file names relative to the evidence's folder.
    fn read(trace: &FileName, text: &str) -> Result<Self, Fault> {
        let mut line: Self = serde_json::from_str(text).map_err(|error| json_fault(&error))?;
        for name in [&mut line.hierarchy, &mut line.screenshot].into_iter().flatten() {
            let outside = || Fault::new(format!("{name} lies outside the evidence; name a folder that holds both"));
            *name = trace.sibling(name).ok_or_else(outside)?.path;
        }
        Ok(line)
    }
}

impl WrittenAction {
    /// Typed text is left out, since it may be a password.
    pub fn of(action: &Action, screen: &Screen) -> Self {
        let (kind, key, direction) = match action {
            Action::Tap(_) => ("tap", None, None),
            Action::LongPress(_) => ("long_press", None, None),
            Action::Type { .. } => ("type", None, None),
            Action::Key(key) => ("key", Some(key.clone()), None),
            Action::Swipe(direction) => ("swipe", None, Some(*direction)),
            Action::Other => ("other", None, None),
        };
        let element = action.element().map(|element| screen.path(element));
        Self { kind: kind.to_owned(), element, key, direction, ..Self::default() }
    }

    pub fn on(&self, screen: &Screen) -> Result<Action, String> {
        let with_element = |action: &dyn Fn(usize) -> Action| Ok(self.element(screen)?.map_or(Action::Other, action));
        match self.kind.to_lowercase().replace('-', "_").as_str() {
            "tap" => with_element(&Action::Tap),
            "long_press" => with_element(&Action::LongPress),
            "type" => with_element(&|element| Action::Type { element, text: self.text.clone().unwrap_or_default() }),
            "key" => self.key.as_deref().map(Action::key).ok_or_else(|| r#"the action has no "key""#.into()),
            "swipe" => {
                let travelled = self.from.zip(self.to).map(|(from, to)| Direction::between(from.into(), to.into()));
                Ok(self.direction.or(travelled).map_or(Action::Other, Action::Swipe))
            }
            "other" | "wait" | "link" => Ok(Action::Other),
            _ => {
                Err(format!("{:?} is not an action: expected tap, long_press, type, key, swipe or restart", self.kind))
            }
        }
    }

    fn restarts(&self) -> bool {
        ["restart", "launch"].iter().any(|kind| self.kind.eq_ignore_ascii_case(kind))
    }

    /// None for a touch that lands on nothing.
    fn element(&self, screen: &Screen) -> Result<Option<usize>, String> {
        if let Some(path) = &self.element {
            return screen.at_path(path).map(Some).ok_or_else(|| format!("the screen has no element at {path}"));
        }
        if let Some([x, y]) = self.point {
            return Ok(screen.at_point((x as i32, y as i32)));
        }
        let written = self.locator.as_ref().ok_or(r#"the action has no "element", "point" or "locator""#)?;
        let found =
            Locator::parse(written).and_then(|locator| locator.find(screen)).map_err(|error| error.to_string())?;
        found.first().map(|&element| Some(element)).ok_or_else(|| format!("{written} finds nothing on that screen"))
    }
}

impl Detected {
    pub fn of(screen: &Screen, index: usize) -> Self {
        let (element, look) = (&screen[index], screen.looks().get(index).map(Look::to_string));
        let Rect { x, y, width, height } = element.bounds;
        let text = Some(element.text.clone()).filter(|text| !text.is_empty());
        let bounds = [x, y, width, height].map(f64::from);
        Self { bounds, kind: element.class.clone(), text, tappable: Some(element.clickable), look }
    }
}

pub fn screen_of(platform: Platform, detected: &[Detected], size: Option<[i32; 2]>) -> Screen {
    let element = |found: &Detected| {
        let [x, y, width, height] = found.bounds.map(|value| value.round() as i32);
        Element {
            class: found.kind.clone(),
            text: found.text.clone().unwrap_or_default(),
            bounds: Rect { x, y, width, height },
            clickable: found.tappable.unwrap_or(!matches!(found.kind.as_str(), "text" | "image")),
            ..Element::default()
        }
    };
    let looks = detected.iter().filter_map(|found| Look::parse(found.look.as_ref()?)).collect();
    Screen::from_pixels(platform, size, detected.iter().map(element).collect(), looks)
}
