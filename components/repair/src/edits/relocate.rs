//! Changes a locator where it is defined, if that is right for every use, and otherwise where it is used.

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_script::{Kind, Rewrite, Step, TargetId};
use tapmend_types::changes::Confidence;
use tapmend_types::files::Edit;
use tapmend_types::findings::{Cause, Finding};
use tapmend_ui::locator::LocatorError;
use tapmend_ui::model::{ControlKey, ScreenId};
use tapmend_ui::{Locator, Strategy};

use super::{Draft, Job, StepRef, locators};
use crate::apps::Spot;
use crate::course::{Basis, Fate, Relocation, acts, sure_if};

/// A definition is worth keeping shared for a slightly less sturdy locator, but not for any.
const TRIED_FOR_A_DEFINITION: usize = 3;

struct Planner<'a> {
    job: &'a Job<'a>,
    /// The steps that use each target.
    uses: Vec<Vec<StepRef>>,
    /// The steps that use each target but that no test runs.
    unreached: FxHashMap<TargetId, Vec<&'a Step>>,
    /// Steps whose locator is already changed, or found to be unchangeable.
    settled: FxHashSet<StepRef>,
    /// The byte ranges already edited in each file.
    taken: FxHashMap<String, Vec<(u32, u32)>>,
}

/// A rewrite that holds for every step it touches.
struct Plan {
    locator: Locator,
    edits: Vec<Edit>,
    touched: Vec<StepRef>,
    has_unchecked_uses: bool,
}

/// Also gives every step whose locator the drafts change, broken or not.
pub fn drafts(job: &Job) -> (Vec<Draft>, FxHashSet<StepRef>) {
    let mut uses = vec![Vec::new(); job.suite.targets.len()];
    for at in job.steps() {
        if let Some(target) = job.step(at).target {
            uses[target.0].push(at);
        }
    }
    let mut unreached: FxHashMap<TargetId, Vec<&Step>> = FxHashMap::default();
    for (target, step) in job.suite.unreached.iter().filter_map(|step| Some((step.target?, step))) {
        unreached.entry(target).or_default().push(step);
    }
    let mut planner = Planner { job, uses, unreached, settled: FxHashSet::default(), taken: FxHashMap::default() };
    // An action leads, so that its guards follow it.
    let mut broken: Vec<StepRef> = job.steps().filter(|&at| needs_edit(job, at)).collect();
    broken.sort_by_key(|&at| !acts(&job.step(at).kind));
    (broken.into_iter().filter_map(|lead| planner.draft(lead)).collect(), planner.settled)
}

/// An element that moved to another screen may keep its locator.
fn needs_edit(job: &Job, at: StepRef) -> bool {
    let Fate::Relocated(Relocation { to, finds_instead, .. }) = job.fate(at) else { return false };
    let view = job.apps.new.view(to.observation);
    finds_instead.is_none_or(|found| view.tap_owner(found) != view.tap_owner(to.element))
}

impl Planner<'_> {
    fn draft(&mut self, lead: StepRef) -> Option<Draft> {
        let job = self.job;
        let (Fate::Relocated(relocation), Some(target)) = (job.fate(lead), job.step(lead).target) else { return None };
        if self.settled.contains(&lead) {
            return None;
        }
        let mut finding = describe(job, lead, relocation);
        let Some(plan) = self.plan(lead, target, relocation.to) else {
            let is_alike = |at: &StepRef| job.fate(*at).spot() == Some(relocation.to) && needs_edit(job, *at);
            let alike = self.uses[target.0].iter().copied().filter(is_alike);
            let breaks: Vec<StepRef> =
                alike.filter(|at| job.step(*at).calls.last() == job.step(lead).calls.last()).collect();
            self.settled.extend(&breaks);
            finding.reason +=
                "; but no edit of the source is right for every step that shares it, so change it by hand";
            return Some(Draft { finding, breaks });
        };

        self.settled.extend(&plan.touched);
        for edit in &plan.edits {
            self.taken.entry(edit.path.clone()).or_default().push((edit.start, edit.end));
        }
        let breaks: Vec<StepRef> = plan.touched.into_iter().filter(|&at| needs_edit(job, at)).collect();
        if plan.has_unchecked_uses {
            finding.reason += "; other steps share this definition, and no evidence covers them";
        }
        let is_sure = all_sure(job, &breaks) && (!plan.has_unchecked_uses || relocation.basis == Basis::Chosen);
        let proposal = format!("use {}", plan.locator);

        Some(Draft {
            finding: Finding { confidence: Some(sure_if(is_sure)), proposal, edits: plan.edits, ..finding },
            breaks,
        })
    }

    fn plan(&self, lead: StepRef, target: TargetId, to: Spot) -> Option<Plan> {
        let (job, step) = (self.job, self.job.step(lead));
        let like = job.suite.targets[target.0].locator.as_ref().ok();
        let mut candidates = locators::ranked(job.apps.new, to, like, matches!(step.kind, Kind::Tap | Kind::LongPress));
        // One that found another element in the old version would be repaired again on the next run.
        candidates.sort_by_cached_key(|candidate| {
            job.old_spot(lead).is_some_and(|old| {
                let view = job.apps.old.view(old.observation);
                let found = candidate.find(view).unwrap_or_default();
                found.first().is_some_and(|&first| view.tap_owner(first) != view.tap_owner(old.element))
            })
        });
        let with = |locator: &Locator, at_call: bool| {
            let rewrites = job.suite.rewrites_through(target, locator, if at_call { &step.calls } else { &[] });
            let mut wanted = rewrites.into_iter().filter(|rewrite| rewrite.only_through.is_some() == at_call);
            wanted.find_map(|rewrite| self.verify(lead, locator, rewrite))
        };
        let shared = candidates.iter().take(TRIED_FOR_A_DEFINITION).find_map(|locator| with(locator, false));
        shared.or_else(|| candidates.iter().find_map(|locator| with(locator, true).or_else(|| with(locator, false))))
    }

    fn verify(&self, lead: StepRef, locator: &Locator, rewrite: Rewrite) -> Option<Plan> {
        let job = self.job;
        let overlaps = |edit: &Edit| {
            self.taken
                .get(&edit.path)
                .is_some_and(|taken| taken.iter().any(|&(start, end)| edit.start < end && start < edit.end))
        };
        if rewrite.edits.iter().any(overlaps) {
            return None;
        }
        let mut plan =
            Plan { locator: locator.clone(), edits: rewrite.edits, touched: Vec::new(), has_unchecked_uses: false };
        for (target, becomes) in &rewrite.effects {
            let mut judge = Judge::new(job, &job.suite.targets[target.0].locator, becomes);
            let is_changed = |step: &Step| rewrite.only_through.is_none_or(|call| step.calls.contains(&call));
            for step in self.unreached.get(target).into_iter().flatten().filter(|step| is_changed(step)) {
                if step.pinned || judge.changes_expectation(&step.kind, step.kind == Kind::Wait) {
                    return None;
                }
                // The same value in an unused keyword is taken to mean the same element. Another value is anyone's guess.
                plan.has_unchecked_uses |= judge.becomes != Some(locator);
            }
            for &at in self.uses[target.0].iter().filter(|at| is_changed(job.step(**at))) {
                if self.settled.contains(&at) || job.step(at).pinned {
                    return None;
                }
                match judge.holds(at) {
                    Some(true) => {}
                    Some(false) => return None,
                    None => {
                        plan.has_unchecked_uses |=
                            !is_same_old_element(job, at, lead) && job.step(at).kind != Kind::CheckAbsent
                    }
                }
                plan.touched.push(at);
            }
        }
        plan.touched.contains(&lead).then_some(plan)
    }
}

/// Tries one changed locator on the steps that use it.
struct Judge<'a> {
    job: &'a Job<'a>,
    becomes: Option<&'a Locator>,
    keeps_wording: bool,
    adds_wording: bool,
    found: FxHashMap<usize, Vec<usize>>,
}

impl<'a> Judge<'a> {
    fn new(job: &'a Job, was: &Result<Locator, LocatorError>, becomes: &'a Result<Locator, LocatorError>) -> Self {
        let [before, after] = [was, becomes].map(|locator| locator.as_ref().map(Locator::wording).unwrap_or_default());
        let keeps_wording = before.iter().all(|words| after.contains(words));
        Self {
            job,
            becomes: becomes.as_ref().ok(),
            keeps_wording,
            adds_wording: after.len() > before.len(),
            found: FxHashMap::default(),
        }
    }

    fn changes_expectation(&self, kind: &Kind, is_guard: bool) -> bool {
        // More words in a check of absence would let more screens pass it.
        (expects_words(kind, is_guard) && !self.keeps_wording) || (*kind == Kind::CheckAbsent && self.adds_wording)
    }

    /// None where no evidence covers the step.
    fn holds(&mut self, at: StepRef) -> Option<bool> {
        let (job, kind) = (self.job, &self.job.step(at).kind);
        if self.changes_expectation(kind, job.is_guard(at)) {
            return Some(false);
        }
        match job.fate(at) {
            Fate::Dropped => return Some(true),
            Fate::Passed if *kind != Kind::CheckAbsent => return Some(false),
            _ => {}
        }
        let observation = job.fate(at).observation()?;
        let Some(locator) = self.becomes else { return Some(false) };
        let view = job.apps.new.view(observation);
        let found = self.found.entry(observation).or_insert_with(|| locator.find(view).unwrap_or_default());
        Some(match (job.fate(at).spot(), found.first()) {
            (Some(wanted), _) if locator.strategy == Strategy::PageText => found.contains(&wanted.element),
            (Some(wanted), Some(&first)) if expects_words(kind, job.is_guard(at)) || *kind == Kind::Type => {
                first == wanted.element
            }
            (Some(wanted), Some(&first)) => view.tap_owner(first) == view.tap_owner(wanted.element),
            // A step that is lost stays red, and an absent element stays absent.
            (wanted, first) => wanted.is_none() && first.is_none(),
        })
    }
}

fn expects_words(kind: &Kind, is_guard: bool) -> bool {
    matches!(kind, Kind::Check | Kind::CheckAbsent) || (*kind == Kind::Wait && !is_guard)
}

fn is_same_old_element(job: &Job, a: StepRef, b: StepRef) -> bool {
    old_control(job, a).is_some() && old_control(job, a) == old_control(job, b)
}

fn old_control(job: &Job, at: StepRef) -> Option<(ScreenId, ControlKey)> {
    job.old_spot(at).map(|spot| spot.control(job.apps.old))
}

/// Each old control that the edit moves must be sure in some test. One test's better evidence serves the others.
fn all_sure(job: &Job, steps: &[StepRef]) -> bool {
    let mut controls: FxHashMap<_, bool> = FxHashMap::default();
    for &at in steps {
        if let Fate::Relocated(relocation) = job.fate(at) {
            *controls.entry(old_control(job, at)).or_default() |= relocation.confidence == Confidence::Sure;
        }
    }
    controls.into_values().all(|is_sure| is_sure)
}

fn describe(job: &Job, at: StepRef, relocation: &Relocation) -> Finding {
    let (apps, to) = (job.apps, relocation.to);
    let view = apps.new.view(to.observation);
    let (cause, summary) = match relocation.finds_instead {
        Some(found) => (Cause::WrongElement, format!("{} now finds {}", job.written(at), view.label(found))),
        None => (Cause::LocatorChanged, format!("{} finds nothing", job.written(at))),
    };
    let likeness = job.old_spot(at).map(|old| apps.explain(old, to)).unwrap_or_default();
    let mut reason = match relocation.basis {
        Basis::Chosen => "you chose this element".to_owned(),
        Basis::Destination => format!("it is the one control here that leads to the same screen; {likeness}"),
        Basis::Role(role) if likeness.is_empty() => role.to_owned(),
        Basis::Role(role) => format!("{role}; {likeness}"),
        Basis::Matched | Basis::Moved => likeness,
    };
    reason += match (relocation.basis, relocation.leads_alike) {
        (Basis::Matched | Basis::Moved, Some(true)) => "; it leads to the same screen",
        (_, Some(false)) => "; but it leads to another screen",
        _ => "",
    };
    Finding {
        summary,
        reason,
        new: Some(apps.new_sighting(to.observation, Some(to.element))),
        runner_up: relocation.runner_up.map(|element| apps.new_sighting(to.observation, Some(element))),
        ..job.finding(cause, at)
    }
}
