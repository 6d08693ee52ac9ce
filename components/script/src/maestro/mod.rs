//! Maestro flows.
//!
//! Files become trees with spans (`tree`, `project`). A `Runner` walks each flow as Maestro would run it, with
//! variables that remember their source (`env`, `selector`). `relocate` and `write` edit the result.

mod commands;
mod env;
mod project;
mod relocate;
mod runner;
mod selector;
mod tree;
mod write;

pub(crate) use project::Project;
pub(crate) use runner::read;
