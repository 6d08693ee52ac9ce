//! The result of `check`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{DIM, count, notices_json, plain, shown, write_notices};
use crate::project::Folders;
use crate::sandbox::repairer::files::Area;
use crate::sandbox::repairer::jobs::{Inventory, LocatorEntry};

pub fn text(out: &mut impl Write, inventory: &Inventory, folders: &Folders) -> io::Result<()> {
    for entry in &inventory.locators {
        let (place, uses) = (shown(&entry.definition, folders), count(entry.uses.len(), "use"));
        writeln!(out, "{place}: {}  {DIM}{uses}{DIM:#}", plain(&entry.value))?;
    }
    write_notices(out, &inventory.notices, folders)?;
    writeln!(out, "\n{}, {}", count(inventory.locators.len(), "locator"), count(inventory.notices.len(), "note"))
}

pub fn json(inventory: &Inventory, folders: &Folders) -> Value {
    let file = |path| folders.shown(Area::Suite, path);
    let entries: Vec<Value> = (inventory.locators.iter())
        .map(|LocatorEntry { value, definition, uses }| {
            let uses: Vec<Value> = uses.iter().map(|at| json!({"file": file(&at.path), "line": at.line})).collect();
            json!({"value": value, "file": file(&definition.path), "line": definition.line, "uses": uses})
        })
        .collect();
    json!({"locators": entries, "notes": notices_json(&inventory.notices, folders)})
}
