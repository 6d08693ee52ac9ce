//! What a test run left behind, and which step of the source each failure belongs to.

mod robot;

use tapmend_types::files::Fault;

use crate::{Suite, Test};

#[derive(Default)]
pub struct Results {
    /// When the run began, in a form that sorts.
    pub began: String,
    pub tests: Vec<TestRun>,
    /// Every page source that the run logged.
    pub page_sources: Vec<String>,
}

pub struct TestRun {
    pub name: String,
    /// Its file's path on the machine that ran it.
    pub source: String,
    /// None for a test that passed.
    pub failure: Option<Failure>,
}

#[derive(Clone, Default)]
pub struct Failure {
    pub keyword: String,
    /// As written, with variables unresolved.
    arguments: Vec<String>,
    /// How often the test had already made the same call.
    repeats: usize,
    /// It may quote typed text, so it is never shown.
    pub message: String,
    /// The screen at the failure, as an index into `Results::page_sources`.
    pub page_source: Option<usize>,
}

impl Results {
    /// None if the content is not a test runner's results.
    pub fn read(content: &[u8]) -> Option<Result<Self, Fault>> {
        robot::is_output(content).then(|| robot::read(content))
    }
}

impl TestRun {
    /// How well it fits a test of the same name: the number of trailing parts that their paths share.
    pub fn closeness(&self, test: &Test) -> usize {
        self.source.rsplit(['/', '\\']).zip(test.place.path.rsplit('/')).take_while(|(ran, own)| ran == own).count()
    }
}

impl Failure {
    /// The step that failed. Results give no line for a call, so it is recognised by its text and its turn.
    pub fn step(&self, suite: &Suite, test: &Test) -> Option<usize> {
        let squeezed = |text: &str| text.replace([' ', '_'], "").to_lowercase();
        let keyword = squeezed(self.keyword.rsplit('.').next().unwrap_or_default());
        let is_the_call = |&step: &usize| {
            let Some(place) = test.steps[step].calls.last().map(|call| suite.place(*call)) else { return false };
            let mut lines =
                suite.text(&place.path).unwrap_or_default().lines().skip((place.line as usize).saturating_sub(1));
            let first = lines.next().unwrap_or_default();
            let continued = lines.take_while(|line| line.trim_start_matches([' ', '\t', '|']).starts_with("..."));
            let written: String = std::iter::once(first).chain(continued).collect();
            squeezed(&written).contains(&keyword) && self.arguments.iter().all(|argument| written.contains(argument))
        };
        let is_named = |&step: &usize| {
            test.steps[step].target.is_some_and(|target| self.message.contains(&suite.targets[target.0].written))
        };
        let calls: Vec<usize> = (0..test.steps.len()).filter(is_the_call).collect();
        // A branch that did not run shifts the count, so a locator that the message names comes first.
        let ranked = calls.iter().enumerate().min_by_key(|(turn, step)| (!is_named(step), turn.abs_diff(self.repeats)));
        ranked.map(|(_, step)| *step).or_else(|| (0..test.steps.len()).find(is_named))
    }
}
