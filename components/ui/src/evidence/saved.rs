//! An app model as a JSON file that a person can correct.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tapmend_types::files::{Fault, FileName};

use super::trace::{Detected, WrittenAction, screen_of};
use super::{holds_secrets, json_fault, without_secrets};
use crate::model::{AppModel, Connection, Observation, Recording, Run};
use crate::{Action, Platform, Screen};

const FORMAT: &str = "tapmend-model";
const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ModelFile {
    format: String,
    version: u32,
    screens: Vec<SavedScreen>,
    connections: Vec<SavedConnection>,
    observations: BTreeMap<String, SavedObservation>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct SavedScreen {
    name: String,
    #[serde(default)]
    start: bool,
    observations: Vec<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct SavedConnection {
    from: String,
    to: Option<String>,
    /// The page beneath, where `from` is a menu or dialog.
    #[serde(skip_serializing_if = "Option::is_none")]
    over: Option<String>,
    /// For the reader only.
    #[serde(default)]
    note: String,
    action: WrittenAction,
    /// Absent from a connection added by hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    observed: Option<Observed>,
}

#[derive(Deserialize, Serialize)]
struct Observed {
    from: String,
    to: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum SavedObservation {
    Hierarchy(String),
    Pixels { ios: bool, size: [i32; 2], elements: Vec<Detected> },
}

pub fn is_model(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains(&format!("\"{FORMAT}\""))
}

pub fn save(model: &AppModel) -> String {
    let name = |observation: usize| format!("o{:04}", observation + 1);
    let screen_name = |observation: usize| model.screen(model.screen_of(observation)).name.clone();
    let screens = model.screens().map(|id| model.screen(id)).map(|screen| SavedScreen {
        name: screen.name.clone(),
        start: screen.start,
        observations: screen.observations.iter().copied().map(name).collect(),
    });
    let connections = model.connections().map(|Connection { source, action, destination, over, observed }| {
        let screen = &model.observations[*source].screen;
        SavedConnection {
            from: screen_name(*source),
            to: destination.map(screen_name),
            over: over.map(screen_name),
            note: action.describe(screen),
            action: WrittenAction::of(action, screen),
            observed: observed.then(|| Observed { from: name(*source), to: destination.map(name) }),
        }
    });
    let passwords: Vec<&str> = (model.connections())
        .filter_map(|connection| match &connection.action {
            Action::Type { element, text } if holds_secrets(&model.view(connection.source)[*element]) => {
                Some(text.as_str())
            }
            _ => None,
        })
        .collect();
    let observations = model.observations.iter().map(|Observation { screen, .. }| match screen.source() {
        Some(source) => SavedObservation::Hierarchy(without_secrets(source, &passwords)),
        None => SavedObservation::Pixels {
            ios: screen.platform == Platform::Ios,
            size: [screen.width, screen.height],
            elements: (0..screen.elements().len()).map(|index| Detected::of(screen, index)).collect(),
        },
    });
    let file = ModelFile {
        format: FORMAT.to_owned(),
        version: VERSION,
        screens: screens.collect(),
        connections: connections.collect(),
        observations: (0..).map(name).zip(observations).collect(),
    };
    serde_json::to_string_pretty(&file).unwrap_or_default() + "\n"
}

pub fn read(file: &FileName, text: &str, recording: &mut Recording) -> Result<(), Fault> {
    let model: ModelFile = serde_json::from_str(text).map_err(|error| json_fault(&error))?;
    if model.version != VERSION {
        return Err(Fault::new(format!("this model has version {}; tapmend reads version {VERSION}", model.version)));
    }
    // JSON values carry no positions, so a fault points at the last line that holds the name.
    let about = |name: &str, message: String| {
        let line = text.rfind(&format!("{name:?}")).map_or(0, |at| text[..at].matches('\n').count());
        Fault::new(message).at_line(line + 1)
    };

    let mut observations = FxHashMap::default();
    let mut screens: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for SavedScreen { name, start, observations: listed } in &model.screens {
        let mut members = Vec::new();
        for member in listed {
            let saved = model.observations.get(member);
            let screen = saved.ok_or_else(|| about(member, format!("there is no observation {member:?}")))?.screen();
            let screen = Rc::new(screen.map_err(|fault| about(member, format!("{member}: {}", fault.message)))?);
            let index = recording.observe(Observation { screen, file: file.clone(), screenshot: None, activity: None });
            if observations.insert(member, index).is_some() {
                return Err(about(member, format!("observation {member:?} belongs to two screens")));
            }
            members.push(index);
        }
        let first = *members.first().ok_or_else(|| about(name, format!("screen {name:?} has no observations")))?;
        recording.runs.push(Run { from_launch: *start, steps: vec![(first, None)] });
        recording.named_screens.push((name.clone(), members.clone()));
        if screens.insert(name, members).is_some() {
            return Err(about(name, format!("two screens are named {name:?}")));
        }
    }

    for (number, SavedConnection { from, to, over, action, observed, .. }) in (1..).zip(&model.connections) {
        let members = |name: &String| {
            screens.get(name.as_str()).ok_or_else(|| about(name, format!("there is no screen named {name:?}")))
        };
        let (sources, destinations) = (members(from)?, to.as_ref().map(members).transpose()?);
        let seen = |name: Option<&String>| name.and_then(|name| observations.get(name)).copied();
        let seen_source = seen(observed.as_ref().map(|it| &it.from)).filter(|source| sources.contains(source));
        let seen_destination = seen(observed.as_ref().and_then(|it| it.to.as_ref()));
        let kept_destination = seen_destination.filter(|seen| destinations.is_some_and(|all| all.contains(seen)));
        let destination = kept_destination.or(destinations.map(|all| all[0]));

        let attempts = seen_source.iter().chain(sources).map(|&on| (on, action.on(&recording.observations[on].screen)));
        let (source, action) = attempts.min_by_key(|(_, action)| action.is_err()).expect("a screen has observations");
        let action = action.map_err(|why| Fault::new(format!("connection {number}, from {from:?}: {why}")))?;
        let observed = seen_source == Some(source) && destination == seen_destination;
        let over = over.as_ref().map(members).transpose()?.map(|all| all[0]);
        recording.connections.push(Connection { source, action, destination, over, observed });
    }
    Ok(())
}

impl SavedObservation {
    fn screen(&self) -> Result<Screen, Fault> {
        match self {
            Self::Hierarchy(dump) => Screen::from_dump(dump),
            Self::Pixels { ios, size, elements } => {
                Ok(screen_of(if *ios { Platform::Ios } else { Platform::Android }, elements, Some(*size)))
            }
        }
    }
}
