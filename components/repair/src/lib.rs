//! Repairs test suites from evidence of two app versions. `Project` mirrors the `repair` interface of `wit/`.
//!
//! `apps` compares the two versions, `course` follows each test through both, `edits` turns what the tests need
//! into changes to their source, and `report` applies and describes them.

mod apps;
#[cfg(feature = "component")]
mod component;
mod course;
mod decisions;
mod edits;
mod inventory;
mod project;
mod red_run;
mod report;
mod roles;

pub use decisions::{DECISIONS_FILE, read_decisions, write_decisions};
pub use project::Project;

pub const DEFAULT_MAX_PATH: u32 = 4;
