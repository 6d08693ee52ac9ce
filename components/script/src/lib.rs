//! Reads test suites without loss and writes edits back. One module per language, behind `Suite`.

mod data;
mod quote;
mod rewrite;
mod robot;
mod source;
mod step;
mod targets;
mod value;

use tapmend_types::files::{Edit, Fault, Notice, Place};
use tapmend_types::jobs::Variable;
use tapmend_ui::Locator;

use rewrite::Rewriter;
use targets::Targets;

#[doc(hidden)]
pub use robot::outline as robot_outline;
pub use step::{Call, CallId, Kind, NewStep, Rewrite, Side, Step, Target, TargetId, Test};

/// Gathers a suite's files. Paths are relative to the suite's root, with `/` separators.
pub struct Loader {
    project: robot::Project,
}

impl Loader {
    /// `listed` is every file that the user named, directly or by its folder; only scripts are asked for.
    pub fn new(listed: Vec<String>, variables: Vec<Variable>) -> Self {
        Self { project: robot::Project::new(&listed, variables) }
    }

    /// The files still needed, imports included. Empty once the suite is complete.
    pub fn wanted(&mut self) -> Vec<String> {
        robot::wanted(&mut self.project)
    }

    /// `content` is none when the file does not exist.
    pub fn add(&mut self, path: String, content: Option<Vec<u8>>) -> Result<(), Fault> {
        self.project.add(path, content)
    }

    pub fn finish(self) -> Result<Suite, Fault> {
        robot::read(self.project)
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
    /// Steps with a target that no test runs: in keywords that nothing calls, and in branches not taken.
    pub unreached: Vec<Step>,
    origins: Targets,
    writer: robot::Writer,
}

impl Suite {
    /// A file's text as it was read, byte order mark included, so that edit offsets index it.
    pub fn text(&self, path: &str) -> Option<&str> {
        let sources = self.writer.sources();
        Some(&sources.file(sources.find(path)?).text)
    }

    /// The ways to make `target` resolve to `locator`, from its definition outwards to its call.
    /// None of them changes a value that is used as anything but a locator.
    pub fn rewrites(&self, target: TargetId, locator: &Locator) -> Vec<Rewrite> {
        self.rewrites_where(target, locator, &|_| true)
    }

    /// `rewrites` without those at calls other than `calls`, which for a much-used target are nearly all of them.
    pub fn rewrites_through(&self, target: TargetId, locator: &Locator, calls: &[CallId]) -> Vec<Rewrite> {
        self.rewrites_where(target, locator, &|call| calls.contains(&call))
    }

    fn rewrites_where(&self, target: TargetId, locator: &Locator, is_wanted: &dyn Fn(CallId) -> bool) -> Vec<Rewrite> {
        let rewriter = Rewriter { sources: self.writer.sources(), targets: &self.origins, target };
        let mut rewrites = rewriter.rewrites(locator, &self.writer.prefixed(locator), is_wanted);
        if let Ok(old) = &self.targets[target.0].locator {
            rewrites.extend(self.writer.keyword_rewrites(target, old.strategy, locator, is_wanted));
        }
        rewrites
    }

    /// New lines beside a call, in its style. None where no line can go, as beside a setup or a template row.
    pub fn insert(&self, call: CallId, side: Side, steps: &[NewStep]) -> Option<Edit> {
        self.writer.insert(call, side, steps)
    }

    /// Deletes a call's lines. None where that would break the script, as when its result is assigned.
    pub fn remove(&self, call: CallId) -> Option<Edit> {
        self.remove_all(&[call])?.pop()
    }

    /// Deletes several distinct calls. Unlike separate removals, it never leaves a keyword or block empty.
    pub fn remove_all(&self, calls: &[CallId]) -> Option<Vec<Edit>> {
        self.writer.remove(calls)
    }

    /// Replaces the test's body from the line that runs `step` onwards with a skip that gives `reason`.
    pub fn truncate(&self, test: usize, step: usize, reason: &str) -> Option<Edit> {
        self.writer.truncate(test, *self.tests[test].steps.get(step)?.calls.first()?, reason)
    }

    /// Adds named tests to the file of the test `like`, each starting and closing the app as that one does.
    pub fn add_tests(&self, like: usize, tests: &[(String, Vec<NewStep>)]) -> Option<Edit> {
        self.writer.add_tests(like, tests)
    }

    /// The line of a call.
    pub fn place(&self, call: CallId) -> &Place {
        &self.calls[call.0].place
    }
}
