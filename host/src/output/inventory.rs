//! The result of `check`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{DIM, RED, YELLOW, count, notices_json, plain, shown, write_notices};
use crate::project::Folders;
use crate::sandbox::repairer::files::Area;
use crate::sandbox::repairer::jobs::{Inventory, LocatorEntry, Problem, ProblemKind};

pub fn text(out: &mut impl Write, inventory: &Inventory, folders: &Folders) -> io::Result<()> {
    for entry in &inventory.locators {
        let (place, uses) = (shown(&entry.definition, folders), count(entry.uses.len(), "use"));
        writeln!(out, "{place}: {}  {DIM}{uses}{DIM:#}", plain(&entry.value))?;
    }
    for problem in &inventory.problems {
        let (style, severity) = if is_fault(problem) { (RED, "fault") } else { (YELLOW, "warning") };
        writeln!(out, "{style}{severity}{style:#}: {}: {}", shown(&problem.place, folders), plain(&problem.message))?;
        if let Some(suggestion) = &problem.suggestion {
            writeln!(out, "    use {}", plain(suggestion))?;
        }
    }
    for screen in &inventory.unvisited_screens {
        writeln!(out, "{YELLOW}warning{YELLOW:#}: no test visits the screen {screen:?}")?;
    }
    write_notices(out, &inventory.notices, folders)?;
    let faults = inventory.problems.iter().filter(|problem| is_fault(problem)).count();
    let counts = [
        count(inventory.locators.len(), "locator"),
        count(faults, "fault"),
        count(inventory.problems.len() - faults + inventory.unvisited_screens.len(), "warning"),
        count(inventory.notices.len(), "note"),
    ];
    writeln!(out, "\n{}", counts.join(", "))
}

/// Whether it makes a test fail.
pub fn is_fault(problem: &Problem) -> bool {
    matches!(problem.kind, ProblemKind::InvalidLocator | ProblemKind::InvalidScript | ProblemKind::RemovedKeyword)
}

pub fn json(inventory: &Inventory, folders: &Folders) -> Value {
    let file = |path| folders.shown(Area::Suite, path);
    let entries: Vec<Value> = (inventory.locators.iter())
        .map(|LocatorEntry { value, definition, uses }| {
            let uses: Vec<Value> = uses.iter().map(|at| json!({"file": file(&at.path), "line": at.line})).collect();
            json!({"value": value, "file": file(&definition.path), "line": definition.line, "uses": uses})
        })
        .collect();
    let problem = |problem: &Problem| {
        json!({
            "kind": kind_name(problem.kind),
            "fault": is_fault(problem),
            "file": folders.shown(Area::Suite, &problem.place.path),
            "line": problem.place.line,
            "message": problem.message,
            "suggestion": problem.suggestion,
        })
    };
    json!({
        "locators": entries,
        "problems": inventory.problems.iter().map(problem).collect::<Vec<_>>(),
        "unvisited_screens": inventory.unvisited_screens,
        "notes": notices_json(&inventory.notices, folders),
    })
}

fn kind_name(kind: ProblemKind) -> &'static str {
    match kind {
        ProblemKind::InvalidLocator => "invalid-locator",
        ProblemKind::InvalidScript => "invalid-script",
        ProblemKind::RemovedKeyword => "removed-keyword",
        ProblemKind::OldKeyword => "old-keyword",
        ProblemKind::Ambiguous => "ambiguous",
        ProblemKind::Brittle => "brittle",
    }
}
