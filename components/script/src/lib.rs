//! Reads test suites without loss and writes edits back. One module per language, behind `Suite`.

mod data;
mod maestro;
mod paths;
mod quote;
pub mod results;
mod rewrite;
mod robot;
mod source;
mod step;
mod targets;
mod value;

use tapmend_types::files::{Edit, Fault, Notice, Place};
use tapmend_types::jobs::Variable;
use tapmend_ui::{Locator, Platform};

use source::Sources;

#[doc(hidden)]
pub use robot::outline as robot_outline;
pub use step::{Call, CallId, Kind, NewStep, Removal, Rewrite, Side, Step, Target, TargetId, Test};

/// Gathers a suite's files. Paths are relative to the suite's root, with `/` separators.
pub struct Loader {
    robot: robot::Project,
    maestro: maestro::Project,
}

impl Loader {
    /// `listed` is every file that the user named, directly or by its folder; only scripts are asked for.
    pub fn new(listed: Vec<String>, variables: Vec<Variable>) -> Self {
        Self {
            robot: robot::Project::new(&listed, variables.clone()),
            maestro: maestro::Project::new(&listed, variables),
        }
    }

    /// The files still needed, imports included. Empty once the suite is complete.
    pub fn wanted(&mut self) -> Vec<String> {
        // Flows come first, since only their content tells them from other YAML.
        let flows = self.maestro.wanted();
        if flows.is_empty() && self.has_robot() { robot::wanted(&mut self.robot) } else { flows }
    }

    /// `content` is none when the file does not exist.
    pub fn add(&mut self, path: String, content: Option<Vec<u8>>) -> Result<(), Fault> {
        if self.maestro.wants(&path) { self.maestro.add(path, content) } else { self.robot.add(path, content) }
    }

    pub fn finish(self) -> Result<Suite, Fault> {
        let mut suite = Suite::default();
        if self.has_robot() {
            let editor;
            (suite, editor) = robot::read(self.robot)?;
            suite.close_part(editor);
        }
        if self.maestro.has_flows() {
            let editor = maestro::read(self.maestro, &mut suite)?;
            suite.close_part(editor);
        }
        Ok(suite)
    }

    fn has_robot(&self) -> bool {
        !self.maestro.has_flows() || self.robot.has_suites()
    }
}

/// Tests as flat lists of steps, and the means to edit the source behind them.
#[derive(Default)]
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
    /// What the test runner would refuse, apart from invalid locators.
    pub defects: Vec<Notice>,
    pub removals: Vec<Removal>,
    /// Each platform on which the app is opened. None stands for one that the suite does not tell.
    pub platforms: Vec<Option<Platform>>,
    parts: Vec<Part>,
}

/// The tests in one language. Its tests, targets and calls follow those of the part before, up to these counts.
struct Part {
    tests: usize,
    targets: usize,
    calls: usize,
    editor: Box<dyn Editor>,
}

/// One language's side of the methods of `Suite`.
trait Editor {
    fn sources(&self) -> &Sources;
    fn blank_locator(&self) -> Option<Locator>;
    fn rewrites(&self, target: TargetId, locator: &Locator, is_wanted: &dyn Fn(CallId) -> bool) -> Vec<Rewrite>;
    fn insert(&self, call: CallId, side: Side, steps: &[NewStep]) -> Option<Edit>;
    fn remove(&self, calls: &[CallId]) -> Option<Vec<Edit>>;
    fn truncate(&self, test: usize, call: CallId, reason: &str) -> Option<Edit>;
    fn add_tests(&self, like: usize, tests: &[(String, Vec<NewStep>)]) -> Option<Vec<Edit>>;
}

impl Suite {
    /// A file's text as it was read, byte order mark included, so that edit offsets index it.
    pub fn text(&self, path: &str) -> Option<&str> {
        let mut all = self.parts.iter().map(|part| part.editor.sources());
        all.find_map(|sources| Some(sources.file(sources.find(path)?).text.as_str()))
    }

    /// The `like` for which `Locator::candidates` gives locators that new steps of this test can hold.
    pub fn blank_locator(&self, test: usize) -> Option<Locator> {
        self.editor(|part| test < part.tests).blank_locator()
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
        self.editor(|part| target.0 < part.targets).rewrites(target, locator, is_wanted)
    }

    /// New lines beside a call, in its style. None where no line can go, as beside a setup or a template row.
    pub fn insert(&self, call: CallId, side: Side, steps: &[NewStep]) -> Option<Edit> {
        self.editor(|part| call.0 < part.calls).insert(call, side, steps)
    }

    /// Deletes a call's lines. None where that would break the script, as when its result is assigned.
    pub fn remove(&self, call: CallId) -> Option<Edit> {
        self.remove_all(&[call])?.pop()
    }

    /// Deletes several distinct calls of one test. Unlike separate removals, it never leaves a keyword or block empty.
    pub fn remove_all(&self, calls: &[CallId]) -> Option<Vec<Edit>> {
        self.editor(|part| calls.iter().all(|call| call.0 < part.calls)).remove(calls)
    }

    /// Replaces the test's body from the line that runs `step` onwards with a skip that gives `reason`.
    pub fn truncate(&self, test: usize, step: usize, reason: &str) -> Option<Edit> {
        self.editor(|part| test < part.tests).truncate(test, *self.tests[test].steps.get(step)?.calls.first()?, reason)
    }

    /// Adds named tests beside the test `like`, in its file or in new ones.
    pub fn add_tests(&self, like: usize, tests: &[(String, Vec<NewStep>)]) -> Option<Vec<Edit>> {
        self.editor(|part| like < part.tests).add_tests(like, tests)
    }

    /// The line of a call.
    pub fn place(&self, call: CallId) -> &Place {
        &self.calls[call.0].place
    }

    fn editor(&self, holds: impl Fn(&Part) -> bool) -> &dyn Editor {
        &*self.parts[self.parts.partition_point(|part| !holds(part))].editor
    }

    fn close_part(&mut self, editor: impl Editor + 'static) {
        let (tests, targets, calls) = (self.tests.len(), self.targets.len(), self.calls.len());
        self.parts.push(Part { tests, targets, calls, editor: Box::new(editor) });
    }
}
