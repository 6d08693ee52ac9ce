//! DroidBot's output: a JSON file for each state it saw, and one for each event it sent.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use tapmend_types::files::{Fault, FileName};

use super::{json_fault, write_attribute};
use crate::model::{Recording, Run};
use crate::{Action, Direction, Screen};

#[derive(Default)]
pub struct Output {
    observations: FxHashMap<String, usize>,
    /// By file name, which holds the time.
    events: BTreeMap<String, EventFile>,
}

/// A state, restated as a uiautomator dump.
pub struct State {
    pub id: String,
    pub activity: Option<String>,
    pub dump: String,
}

#[derive(Deserialize)]
struct StateFile {
    state_str: String,
    foreground_activity: Option<String>,
    views: Vec<View>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct View {
    class: Option<String>,
    package: Option<String>,
    resource_id: Option<String>,
    text: Option<String>,
    content_description: Option<String>,
    bounds: [[i32; 2]; 2],
    children: Vec<usize>,
    visible: Option<bool>,
    enabled: Option<bool>,
    clickable: bool,
    long_clickable: bool,
    scrollable: bool,
    checkable: bool,
    checked: bool,
    selected: bool,
    is_password: bool,
}

#[derive(Deserialize)]
struct EventFile {
    start_state: Option<String>,
    stop_state: Option<String>,
    event: Event,
}

#[derive(Deserialize)]
struct Event {
    event_type: String,
    view: Option<View>,
    x: Option<f64>,
    y: Option<f64>,
    name: Option<String>,
    text: Option<String>,
    direction: Option<String>,
    intent: Option<String>,
}

impl Output {
    /// Keeps an event, gives back a state, and passes over any other text.
    pub fn read(&mut self, file: &FileName, text: &str) -> Result<Option<State>, Fault> {
        if !text.trim_start().starts_with('{') {
            return Ok(None);
        }
        if text.contains("\"start_state\"") && text.contains("\"event_type\"") {
            self.events.insert(file.path.clone(), serde_json::from_str(text).map_err(|error| json_fault(&error))?);
        } else if text.contains("\"views\"") && text.contains("\"temp_id\"") {
            let state: StateFile = serde_json::from_str(text).map_err(|error| json_fault(&error))?;
            let dump = dump_of(&state.views);
            return Ok(dump.map(|dump| State { id: state.state_str, activity: state.foreground_activity, dump }));
        }
        Ok(None)
    }

    pub fn observed(&mut self, state: String, observation: usize) {
        self.observations.entry(state).or_insert(observation);
    }

    /// DroidBot saves no file for some states, so its events form several runs.
    pub fn record(&self, recording: &mut Recording) {
        let observation = |state: &Option<String>| self.observations.get(state.as_ref()?).copied();
        let mut launched: Option<&str> = None;
        let mut run = Run::default();
        for EventFile { start_state, stop_state, event } in self.events.values() {
            if let Some(intent) = &event.intent {
                launched = intent.strip_prefix("am start ");
                recording.runs.push(std::mem::take(&mut run));
                continue;
            }
            let Some(start) = observation(start_state) else { continue };
            let screen = &recording.observations[start].screen;
            if run.steps.pop_if(|last| *last == (start, None)).is_none() {
                let from_launch = launched.take().is_some_and(|target| target.contains(&screen.package));
                recording.runs.push(std::mem::replace(&mut run, Run { from_launch, steps: Vec::new() }));
            }
            run.steps.push((start, Some(event.action(screen).unwrap_or(Action::Other))));
            run.steps.extend(observation(stop_state).map(|stop| (stop, None)));
        }
        recording.runs.push(run);
    }
}

impl Event {
    fn action(&self, screen: &Screen) -> Option<Action> {
        let element = || match (&self.view, self.x.zip(self.y)) {
            (Some(view), _) => view.find(screen),
            (None, point) => point.and_then(|(x, y)| screen.at_point((x as i32, y as i32))),
        };
        match self.event_type.as_str() {
            "touch" | "select" | "unselect" => element().map(Action::Tap),
            "long_touch" => element().map(Action::LongPress),
            "set_text" => Some(Action::Type { element: element()?, text: self.text.clone().unwrap_or_default() }),
            "key" => self.name.as_deref().map(Action::key),
            // It names the way the content scrolls, which is against the finger.
            "scroll" => Some(Action::Swipe(match self.direction.as_deref()?.to_lowercase().as_str() {
                "up" => Direction::Down,
                "down" => Direction::Up,
                "left" => Direction::Right,
                _ => Direction::Left,
            })),
            _ => None,
        }
    }
}

impl View {
    /// States with one id can differ in layout, so the nearest view with the same attributes is taken.
    fn find(&self, screen: &Screen) -> Option<usize> {
        let is = |value: &Option<String>, actual: &str| value.as_deref().unwrap_or_default() == actual;
        let alike = (0..screen.elements().len()).filter(|&index| {
            let element = &screen[index];
            is(&self.class, &element.class) && is(&self.resource_id, &element.id) && is(&self.text, &element.text)
        });
        let [[left, top], [right, bottom]] = self.bounds;
        alike.min_by_key(|&index| {
            let bounds = screen[index].bounds;
            let edges = [(bounds.x, left), (bounds.y, top), (bounds.right(), right), (bounds.bottom(), bottom)];
            edges.into_iter().map(|(found, wanted)| u64::from(found.abs_diff(wanted))).sum::<u64>()
        })
    }

    fn open_tag(&self, index: usize, xml: &mut String) {
        let [[left, top], [right, bottom]] = self.bounds;
        let _ = write!(xml, r#"<node index="{index}" bounds="[{left},{top}][{right},{bottom}]""#);
        let texts = [
            ("class", &self.class),
            ("package", &self.package),
            ("resource-id", &self.resource_id),
            ("text", &self.text),
            ("content-desc", &self.content_description),
        ];
        for (name, value) in texts {
            write_attribute(xml, name, value.as_deref().unwrap_or_default());
        }
        let flags = [
            ("enabled", self.enabled.unwrap_or(true)),
            ("clickable", self.clickable),
            ("long-clickable", self.long_clickable),
            ("scrollable", self.scrollable),
            ("checkable", self.checkable),
            ("checked", self.checked),
            ("selected", self.selected),
            ("password", self.is_password),
        ];
        for (name, value) in flags {
            let _ = write!(xml, r#" {name}="{value}""#);
        }
        xml.push('>');
    }
}

/// Leaves out invisible views, as uiautomator does. None for a state with nothing to see.
fn dump_of(views: &[View]) -> Option<String> {
    views.first().filter(|root| root.visible != Some(false))?;
    let mut xml = String::from("<hierarchy>");
    let mut written = vec![false; views.len()];
    let mut pending = vec![Some((0, 0))];
    while let Some(next) = pending.pop() {
        let Some((position, index)) = next else {
            xml.push_str("</node>");
            continue;
        };
        let Some(view) = views.get(index).filter(|view| view.visible != Some(false)) else { continue };
        if !std::mem::replace(&mut written[index], true) {
            view.open_tag(position, &mut xml);
            pending.push(None);
            pending.extend(view.children.iter().copied().enumerate().rev().map(Some));
        }
    }
    Some(xml + "</hierarchy>")
}
