//! Robot Framework with AppiumLibrary.
//!
//! Files become trees of spans (`lexer`, `parser`, `project`). A `Runner` then walks each test as Robot would run
//! it, with values that remember their source, and notes every call that touches the app. `write` edits the result.

mod appium;
mod arguments;
mod builtin;
mod callee;
mod control;
mod embedded;
pub(crate) mod escape;
mod evaluate;
mod imports;
mod language;
mod lexer;
mod outline;
mod parser;
mod project;
mod reference;
mod runner;
mod scope;
mod suites;
mod syntax;
mod write;

pub use outline::outline;
pub(crate) use project::Project;
pub(crate) use suites::{read, wanted};
