//! Values from YAML, JSON and Python. Nothing is ever run.

pub(crate) mod expression;
pub(crate) mod format;
mod python;
mod tokens;
mod yaml;

use tapmend_types::files::Fault;

use crate::source::{Sources, Span};
use crate::value::Entries;

/// What a variable file defines.
#[derive(Default)]
pub(crate) struct VariableFile {
    pub values: Entries,
    /// Literals that went into values that no edit can be traced through.
    pub spent: Vec<Span>,
    /// Code that may define more variables when it runs.
    pub dynamic: Option<Span>,
}

/// `extension` is in lower case.
pub(crate) fn read(sources: &Sources, file: usize, extension: &str) -> Result<VariableFile, Fault> {
    let source = sources.file(file);
    let whole = Span::new(file, source.start()..source.text.len());
    match extension {
        "py" => python::read_module(sources, whole),
        "json" => python::read_json(sources, whole),
        _ => yaml::read(sources, whole),
    }
}
