//! The result of `diff`.

use std::io::{self, Write};

use anstyle::Style;
use serde_json::{Value, json};

use super::{BOLD, DIM, GREEN, RED, YELLOW, confidence_name, plain, sighting_json};
use crate::sandbox::repairer::changes::{AppChanges, Change, ElementChange, Screen, ScreenChange, Sighting};

pub fn text(out: &mut impl Write, changes: &AppChanges) -> io::Result<()> {
    for screen in changes.screens.iter().filter(|screen| screen.change != Change::Unchanged) {
        let (word, style) = mark(screen.change);
        let ids: Vec<&str> = versions(screen).map(|version| version.id.as_str()).collect();
        writeln!(out, "{style}{word}{style:#} {BOLD}screen {}{BOLD:#} {DIM}{}{DIM:#}", name(screen), ids.join(" → "))?;
        if screen.change == Change::Changed {
            let mut changed = widgets(screen).filter(|element| element.change != Change::Unchanged);
            changed.try_for_each(|element| write_element(out, element))?;
        }
    }
    for connection in changes.connections.iter().filter(|connection| connection.change != Change::Unchanged) {
        let (word, style) = mark(connection.change);
        let end = |screen: u32| name(&changes.screens[screen as usize]);
        let (from, to) = (end(connection.source), connection.destination.map_or("(not seen)".into(), end));
        let origin = if connection.observed { "" } else { " (added by hand)" };
        let action = plain(&connection.action);
        writeln!(out, "{style}{word}{style:#} {BOLD}connection{BOLD:#} from {from} to {to}: {action}{origin}")?;
    }
    let elements = changes.screens.iter().flat_map(widgets);
    writeln!(out)?;
    write_tally(out, "screens", changes.screens.iter().map(|screen| screen.change).collect())?;
    write_tally(out, "widgets", elements.map(|element| element.change).collect())?;
    write_tally(out, "connections", changes.connections.iter().map(|connection| connection.change).collect())
}

pub fn json(changes: &AppChanges) -> Value {
    let path = |sighting: &Option<Sighting>| sighting.as_ref().and_then(|sighting| sighting.path.clone());
    let mut matches = Vec::new();
    for (index, screen) in changes.screens.iter().enumerate() {
        matches.extend(screen.elements.iter().filter(|element| element.old.is_some()).map(|element| {
            json!({
                "old": path(&element.old),
                "new": path(&element.new),
                "confidence": confidence_name(element.confidence),
                "change": mark(element.change).0,
                "reason": element.reason,
                "screen": index,
            })
        }));
    }
    let version = |screen: &Option<Screen>| json!(screen.as_ref().map(|it| json!({"id": it.id, "name": it.name})));
    let screens = changes.screens.iter().map(|screen| {
        let added = screen.elements.iter().filter(|element| element.old.is_none());
        let added: Vec<Value> = added.map(|element| sighting_json(element.new.as_ref())).collect();
        json!({"change": mark(screen.change).0, "old": version(&screen.old), "new": version(&screen.new), "added": added})
    });
    let connections = changes.connections.iter().map(|connection| {
        json!({
            "change": mark(connection.change).0,
            "from": connection.source,
            "to": connection.destination,
            "action": connection.action,
            "observed": connection.observed,
        })
    });
    json!({"screens": Value::from_iter(screens), "connections": Value::from_iter(connections), "matches": matches})
}

/// Leaves out the wrappers of a removed element, which went with it.
fn widgets(screen: &ScreenChange) -> impl Iterator<Item = &ElementChange> {
    fn removed_path(element: Option<&ElementChange>) -> Option<&str> {
        element.filter(|element| element.change == Change::Removed)?.old.as_ref()?.path.as_deref()
    }
    screen.elements.iter().enumerate().filter_map(|(index, element)| {
        let paths = removed_path(Some(element)).zip(removed_path(screen.elements.get(index + 1)));
        paths.is_none_or(|(own, next)| !next.starts_with(own)).then_some(element)
    })
}

fn write_element(out: &mut impl Write, element: &ElementChange) -> io::Result<()> {
    let (word, style) = mark(element.change);
    let labels: Vec<String> = [&element.old, &element.new].into_iter().flatten().map(|it| plain(&it.label)).collect();
    write!(out, "  {style}{word:8}{style:#}{}", labels.join(" → "))?;
    if element.change == Change::Changed {
        write!(out, "  {DIM}{}: {}{DIM:#}", confidence_name(element.confidence), plain(&element.reason))?;
    }
    writeln!(out)
}

fn write_tally(out: &mut impl Write, what: &str, all: Vec<Change>) -> io::Result<()> {
    let tally = |kind| format!("{} {}", all.iter().filter(|change| **change == kind).count(), mark(kind).0);
    writeln!(
        out,
        "{what}: {}",
        [Change::Added, Change::Removed, Change::Changed, Change::Unchanged].map(tally).join(", ")
    )
}

fn versions(screen: &ScreenChange) -> impl Iterator<Item = &Screen> {
    [&screen.old, &screen.new].into_iter().flatten()
}

fn name(screen: &ScreenChange) -> String {
    let mut names: Vec<String> = versions(screen).map(|version| format!("{:?}", version.name)).collect();
    names.dedup();
    names.join(" → ")
}

fn mark(change: Change) -> (&'static str, Style) {
    match change {
        Change::Unchanged => ("unchanged", DIM),
        Change::Changed => ("changed", YELLOW),
        Change::Added => ("added", GREEN),
        Change::Removed => ("removed", RED),
    }
}
