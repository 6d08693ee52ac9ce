//! Turns what each test needs into findings, with edits that are right for every test that shares the source.

mod dead_checks;
pub mod diagnosed;
mod extend;
pub mod locators;
mod losses;
mod placement;
mod relocate;
mod reroute;

use std::rc::Rc;

use tapmend_script::{Kind, Step, Suite, Target};
use tapmend_types::files::Place;
use tapmend_types::findings::{Cause, Finding, Status};
use tapmend_types::jobs::Options;
use tapmend_ui::model::digest;
use tapmend_ui::{Action, Locator, Strategy};

use crate::apps::{Apps, Spot};
use crate::course::{Course, Fate, action_of, step_key};

/// A suite, the app, and what becomes of each test.
pub struct Job<'a> {
    pub suite: &'a Suite,
    pub apps: &'a Apps<'a>,
    pub courses: Vec<Rc<Course>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StepRef {
    pub test: usize,
    pub step: usize,
}

/// A finding whose status, tests and diff are still to be settled.
pub struct Draft {
    pub finding: Finding,
    /// Where tests fail, or go wrong, until it is applied.
    pub breaks: Vec<StepRef>,
}

pub fn drafts(job: &Job, options: &Options) -> Vec<Draft> {
    let (relocations, edited) = relocate::drafts(job);
    let mut drafts = reroute::join(job, relocations);
    drafts.extend(dead_checks::drafts(job, &edited));
    drafts.extend(losses::drafts(job, options.truncate));
    drafts.extend(options.extend.then(|| extend::draft(job)).flatten());
    drafts
}

impl Job<'_> {
    pub fn steps(&self) -> impl Iterator<Item = StepRef> + '_ {
        let of_test =
            |(test, course): (usize, &Rc<Course>)| (0..course.fates.len()).map(move |step| StepRef { test, step });
        self.courses.iter().enumerate().flat_map(of_test)
    }

    pub fn step(&self, at: StepRef) -> &Step {
        &self.suite.tests[at.test].steps[at.step]
    }

    pub fn fate(&self, at: StepRef) -> &Fate {
        &self.courses[at.test].fates[at.step]
    }

    fn is_guard(&self, at: StepRef) -> bool {
        self.courses[at.test].guarded[at.step].is_some()
    }

    /// The first of the guards before a step, or the step itself.
    fn head(&self, at: StepRef) -> usize {
        let guarded = &self.courses[at.test].guarded;
        (0..at.step).rev().take_while(|&step| guarded[step] == Some(at.step)).last().unwrap_or(at.step)
    }

    fn old_spot(&self, at: StepRef) -> Option<Spot> {
        self.courses[at.test].past[at.step]?.spot()
    }

    /// The line of the library call.
    fn line_of(&self, at: StepRef) -> Place {
        let call = self.step(at).calls.last();
        call.map_or(&self.suite.tests[at.test].place, |call| self.suite.place(*call)).clone()
    }

    /// The step's locator as the runner sees it, or else what the step does.
    fn written(&self, at: StepRef) -> String {
        let step = self.step(at);
        match (step.target.map(|target| &self.suite.targets[target.0]), action_of(&step.kind, None)) {
            (
                Some(Target {
                    locator:
                        Ok(Locator { strategy: Strategy::Text | Strategy::PartialText | Strategy::PageText, value }),
                    ..
                }),
                _,
            ) => format!("the text {value:?}"),
            (Some(target), _) => target.written.clone(),
            (None, Some(Action::Key(key))) => format!("the {key} key"),
            (None, _) if step.kind == Kind::Launch => "the launch".to_owned(),
            (None, _) => "the step".to_owned(),
        }
    }

    /// A finding about one step, to be filled in.
    fn finding(&self, cause: Cause, at: StepRef) -> Finding {
        let (target, past) = (self.step(at).target, self.courses[at.test].past[at.step]);
        let key = match (target, self.old_spot(at)) {
            (Some(target), Some(old)) => step_key(self.suite, self.apps, target, old),
            _ => digest([self.written(at)]),
        };
        Finding {
            key,
            place: target.map_or_else(|| self.line_of(at), |target| self.suite.targets[target.0].definition.clone()),
            old: past.map(|past| self.apps.old_sighting(past.observation, past.element)),
            ..blank_finding(cause)
        }
    }
}

fn blank_finding(cause: Cause) -> Finding {
    Finding {
        key: String::new(),
        cause,
        status: Status::Unrepaired,
        confidence: None,
        place: Place { path: String::new(), line: 0 },
        summary: String::new(),
        proposal: String::new(),
        reason: String::new(),
        old: None,
        new: None,
        runner_up: None,
        tests: Vec::new(),
        edits: Vec::new(),
        diff: String::new(),
    }
}
