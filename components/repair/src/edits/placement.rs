//! Finds the line at which steps can be inserted or removed without disturbing a test that does not need it.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tapmend_script::{CallId, NewStep, Side};
use tapmend_types::files::Edit;

use super::{Job, StepRef};
use crate::course::Fate;

pub struct Placer<'a> {
    job: &'a Job<'a>,
    /// For each call, every time it runs: the test, and the steps that it runs there.
    runs: Vec<Vec<(usize, Range<usize>)>>,
    /// What must be inserted before a step, as a number that is equal for equal insertions.
    wishes: FxHashMap<StepRef, usize>,
    insertions: FxHashMap<(CallId, Side, usize), Option<Edit>>,
    needless: FxHashMap<CallId, bool>,
}

impl<'a> Placer<'a> {
    pub fn new(job: &'a Job, wishes: FxHashMap<StepRef, usize>) -> Self {
        let mut runs: Vec<Vec<(usize, Range<usize>)>> = vec![Vec::new(); job.suite.calls.len()];
        for at in job.steps() {
            let steps = &job.suite.tests[at.test].steps;
            let calls = &steps[at.step].calls;
            for (depth, call) in calls.iter().enumerate() {
                // The same calls again mean the next turn of a loop.
                let goes_on = |(test, run): &&mut (usize, Range<usize>)| {
                    let first = &steps[run.start.min(at.step)].calls;
                    *test == at.test && run.end == at.step && first.starts_with(&calls[..=depth]) && first != calls
                };
                match runs[call.0].last_mut().filter(goes_on) {
                    Some((_, run)) => run.end += 1,
                    None => runs[call.0].push((at.test, at.step..at.step + 1)),
                }
            }
        }
        Self { job, runs, wishes, insertions: FxHashMap::default(), needless: FxHashMap::default() }
    }

    /// Inserts beside a step, in the innermost keyword whose every use needs the same.
    pub fn insert(&mut self, beside: StepRef, side: Side, wish: usize, steps: &[NewStep]) -> Option<Edit> {
        let gap = |test: usize, run: &Range<usize>| StepRef {
            test,
            step: if side == Side::Before { run.start } else { run.end },
        };
        let own_gap = gap(beside.test, &(beside.step..beside.step + 1));
        self.job.step(beside).calls.iter().rev().find_map(|&call| {
            let runs = &self.runs[call.0];
            let in_test = runs[runs.partition_point(|(test, _)| *test < beside.test)..].iter();
            in_test.take_while(|(test, _)| *test == beside.test).find(|(test, run)| gap(*test, run) == own_gap)?;
            let edit = self.insertions.entry((call, side, wish)).or_insert_with(|| {
                let suits_all = runs.iter().all(|(test, run)| self.wishes.get(&gap(*test, run)) == Some(&wish));
                suits_all.then(|| self.job.suite.insert(call, side, steps)).flatten()
            });
            edit.clone()
        })
    }

    /// Removes each step by the outermost call that runs only dropped steps, so that no keyword is left empty.
    pub fn remove(&mut self, dropped: impl Iterator<Item = StepRef>) -> Option<Vec<Edit>> {
        let job = self.job;
        let mut is_needless = |call: &CallId| {
            *self.needless.entry(*call).or_insert_with(|| {
                let mut steps = self.runs[call.0]
                    .iter()
                    .flat_map(|(test, run)| run.clone().map(|step| StepRef { test: *test, step }));
                steps.all(|at| matches!(job.fate(at), Fate::Dropped))
            })
        };
        let outermost = |at: StepRef| job.step(at).calls.iter().copied().find(&mut is_needless);
        let calls: BTreeSet<CallId> = dropped.map(outermost).collect::<Option<_>>()?;
        job.suite.remove_all(&Vec::from_iter(calls))
    }
}
