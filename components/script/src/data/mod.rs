//! Values from YAML, JSON and Python. Nothing is ever run.

pub(crate) mod expression;
pub(crate) mod format;
mod modules;
mod python;
mod tokens;
pub(crate) mod yaml;

use crate::source::Span;
use crate::value::Entries;

pub(crate) use modules::Modules;
pub(crate) use python::read_json;
pub(crate) use yaml::read as read_yaml;

/// What a variable file defines.
#[derive(Default)]
pub(crate) struct VariableFile {
    pub values: Entries,
    /// Literals that went into values that no edit can be traced through.
    pub spent: Vec<Span>,
    /// Code that may define more variables when it runs.
    pub dynamic: Option<Span>,
}
