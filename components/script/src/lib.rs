//! Reads test suites without loss and writes edits back. One module per language, behind `Suite`.

mod step;

use tapmend_types::files::{Edit, Fault, Notice, Place};
use tapmend_types::jobs::Variable;
use tapmend_ui::Locator;

pub use step::{Call, CallId, Kind, NewStep, Rewrite, Side, Step, Target, TargetId, Test};

/// Gathers a suite's files. Paths are relative to the suite's root, with `/` separators.
pub struct Loader {}

impl Loader {
    /// `listed` is every file that the user named, directly or by its folder; only scripts are asked for.
    pub fn new(_listed: Vec<String>, _variables: Vec<Variable>) -> Self {
        todo!()
    }

    /// The files still needed, imports included. Empty once the suite is complete.
    pub fn wanted(&mut self) -> Vec<String> {
        todo!()
    }

    /// `content` is none when the file does not exist.
    pub fn add(&mut self, _path: String, _content: Option<Vec<u8>>) -> Result<(), Fault> {
        todo!()
    }

    pub fn finish(self) -> Result<Suite, Fault> {
        todo!()
    }
}

/// Tests as flat lists of steps, and the means to edit the source behind them.
pub struct Suite {
    pub tests: Vec<Test>,
    /// Indexed by `TargetId`.
    pub targets: Vec<Target>,
    /// Indexed by `CallId`.
    pub calls: Vec<Call>,
    /// What could not be resolved or followed.
    pub notices: Vec<Notice>,
}

impl Suite {
    /// A file's text as it was read, byte order mark included, so that edit offsets index it.
    pub fn text(&self, _path: &str) -> Option<&str> {
        todo!()
    }

    /// The ways to make `target` resolve to `locator`, from its definition outwards to its call.
    /// None of them changes a value that is used as anything but a locator.
    pub fn rewrites(&self, _target: TargetId, _locator: &Locator) -> Vec<Rewrite> {
        todo!()
    }

    /// New lines beside a call, in its style. None where no line can go, as beside a setup or a template row.
    pub fn insert(&self, _call: CallId, _side: Side, _steps: &[NewStep]) -> Option<Edit> {
        todo!()
    }

    /// Deletes a call's lines. None where that would break the script, as when its result is assigned.
    pub fn remove(&self, _call: CallId) -> Option<Edit> {
        todo!()
    }

    /// Replaces the test's body from the line that runs `step` onwards with a skip that gives `reason`.
    pub fn truncate(&self, _test: usize, _step: usize, _reason: &str) -> Option<Edit> {
        todo!()
    }

    /// Adds named tests to the file of the test `like`, each starting and closing the app as that one does.
    pub fn add_tests(&self, _like: usize, _tests: &[(String, Vec<NewStep>)]) -> Option<Edit> {
        todo!()
    }

    /// The line of a call.
    pub fn place(&self, call: CallId) -> &Place {
        &self.calls[call.0].place
    }
}
