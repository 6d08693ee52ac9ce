//! Inserted and dropped steps. A detour and the locator it leads to are one finding, applied whole or not at all.

use std::collections::BTreeMap;
use std::hash::Hash;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use tapmend_script::{Kind, NewStep, Side};
use tapmend_types::changes::Confidence;
use tapmend_types::files::Edit;
use tapmend_types::findings::{Cause, Finding};
use tapmend_ui::model::AppModel;
use tapmend_ui::{Action, Locator};

use super::placement::Placer;
use super::{Draft, Job, StepRef, locators};
use crate::apps::Spot;
use crate::course::{Detour, action_of, sure_if};

/// One test's detour.
struct Need<'a> {
    test: usize,
    detour: &'a Detour,
    /// The steps that it stands in place of or next to: from its first dropped step up to its landing, guards included.
    span: (usize, usize),
    wish: usize,
    /// None where it cannot be written down.
    edits: Option<Vec<Edit>>,
}

/// Adds the detours to the relocations, merging those that depend on each other.
pub fn join(job: &Job, relocations: Vec<Draft>) -> Vec<Draft> {
    let needs = needs(job);
    let mut groups = UnionFind::<usize>::new(needs.len() + relocations.len());
    let relocation_at: FxHashMap<StepRef, usize> = (needs.len()..)
        .zip(&relocations)
        .flat_map(|(unit, draft)| draft.breaks.iter().map(move |at| (*at, unit)))
        .collect();
    let (mut by_edit, mut by_shape) = (FxHashMap::default(), FxHashMap::default());
    for (unit, need) in needs.iter().enumerate() {
        for edit in need.edits.iter().flatten() {
            groups.union(unit, *by_edit.entry(edit).or_insert(unit));
        }
        let shape = (
            need.wish,
            proposal(job, need),
            job.written(need.principal(job)),
            need.edits.is_some(),
            need.detour.confidence,
        );
        groups.union(unit, *by_shape.entry(shape).or_insert(unit));
        for step in (need.span.1..=need.detour.landing).filter(|_| !need.detour.completes_previous) {
            if let Some(&relocation) = relocation_at.get(&StepRef { test: need.test, step }) {
                groups.union(unit, relocation);
            }
        }
    }

    let mut merged: BTreeMap<usize, (Vec<&Need>, Vec<Draft>)> = BTreeMap::new();
    needs.iter().enumerate().for_each(|(unit, need)| merged.entry(groups.find(unit)).or_default().0.push(need));
    (needs.len()..)
        .zip(relocations)
        .for_each(|(unit, draft)| merged.entry(groups.find(unit)).or_default().1.push(draft));
    let drafts = merged.into_values().map(|(needs, relocations)| match needs[..] {
        [] => relocations,
        _ => vec![draft(job, &needs, relocations)],
    });
    drafts.flatten().collect()
}

fn needs<'a>(job: &'a Job) -> Vec<Need<'a>> {
    let (mut needs, mut numbers, mut wishes) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    for (test, course) in job.courses.iter().enumerate() {
        for detour in &course.detours {
            let actions = detour
                .inserted
                .iter()
                .map(|(on, way)| (job.apps.new.screen_of(*on), job.apps.new.action_key(*on, &way.action)));
            let wish = number(&mut numbers, actions.collect::<Vec<_>>());
            let head = |step| job.head(StepRef { test, step });
            let span = (head(detour.dropped.first().copied().unwrap_or(detour.landing)), head(detour.landing));
            wishes.extend([span.0, span.1].map(|step| (StepRef { test, step }, wish)));
            needs.push(Need { test, detour, span, wish, edits: None });
        }
    }
    if !needs.is_empty() {
        let (mut placer, mut written) = (Placer::new(job, wishes), FxHashMap::default());
        for need in &mut needs {
            let waits = job.suite.tests[need.test].steps.iter().any(|step| step.kind == Kind::Wait);
            let like = job.suite.blank_locator(need.test);
            let steps = written.entry((need.wish, waits, like)).or_insert_with_key(|(.., like)| {
                let actions = need.detour.inserted.iter().map(|(on, way)| (*on, &way.action));
                new_steps(job.apps.new, actions, like.as_ref(), waits)
            });
            need.edits = steps.as_ref().and_then(|steps| need.place(job, &mut placer, steps));
        }
    }
    needs
}

fn number<T: Eq + Hash>(numbers: &mut FxHashMap<T, usize>, item: T) -> usize {
    let next = numbers.len();
    *numbers.entry(item).or_insert(next)
}

/// Actions as script lines. With `waits`, each tap first waits for its element, as the test's own steps do.
pub fn new_steps<'a>(
    model: &AppModel,
    actions: impl Iterator<Item = (usize, &'a Action)>,
    like: Option<&Locator>,
    waits: bool,
) -> Option<Vec<NewStep>> {
    let mut steps = Vec::new();
    for (observation, action) in actions {
        let locator = |element| locators::ranked(model, Spot { observation, element }, like, true).into_iter().next();
        let step = match action {
            Action::Tap(element) => NewStep::Tap(locator(*element)?),
            Action::LongPress(element) => NewStep::LongPress(locator(*element)?),
            Action::Key(key) => NewStep::Key(key.clone()),
            Action::Swipe(direction) => NewStep::Swipe(*direction),
            Action::Type { .. } | Action::Other => return None,
        };
        if let (NewStep::Tap(locator) | NewStep::LongPress(locator), true) = (&step, waits) {
            steps.push(NewStep::Wait(locator.clone()));
        }
        steps.push(step);
    }
    Some(steps)
}

impl Need<'_> {
    fn place(&self, job: &Job, placer: &mut Placer, steps: &[NewStep]) -> Option<Vec<Edit>> {
        let at = |step| StepRef { test: self.test, step };
        let mut edits = placer.remove((self.span.0..self.span.1).map(at))?;
        if !steps.is_empty() {
            let after = self.span.0.checked_sub(1).map(|step| (step, Side::After));
            let before =
                Some((self.span.1, Side::Before)).filter(|_| self.span.1 < job.suite.tests[self.test].steps.len());
            let sides = if self.detour.completes_previous { [after, before] } else { [before, after] };
            edits.push(
                sides.into_iter().flatten().find_map(|(step, side)| placer.insert(at(step), side, self.wish, steps))?,
            );
        }
        Some(edits)
    }

    /// The step that the finding is about: the one it finishes, the one it leads to, or else the first dropped.
    fn principal(&self, job: &Job) -> StepRef {
        let last = job.suite.tests[self.test].steps.len() - 1;
        let step = match (self.detour.dropped.first(), self.detour.completes_previous) {
            (Some(&dropped), true) => dropped,
            (None, true) if self.span.0 > 0 => self.span.0 - 1,
            _ => self.detour.landing.min(last),
        };
        StepRef { test: self.test, step }
    }
}

fn draft(job: &Job, needs: &[&Need], relocations: Vec<Draft>) -> Draft {
    let (apps, lead) = (job.apps, needs[0]);
    let (detour, principal) = (lead.detour, lead.principal(job));
    let (cause, summary) = match (detour.inserted.is_empty(), detour.dropped.is_empty(), detour.completes_previous) {
        (false, true, true) => (Cause::StepsAdded, "is now followed by another screen"),
        (false, true, false) => (Cause::StepsAdded, "is now further away"),
        (true, _, true) => (Cause::StepsDropped, "is on a screen that no longer appears"),
        (true, _, false) => (Cause::StepsDropped, "is now within direct reach"),
        (false, false, _) => (Cause::RouteChanged, "is now reached another way"),
    };
    let mut finding = job.finding(cause, principal);
    finding.summary = format!("{} {summary}", job.written(principal));
    finding.place = job.line_of(principal);
    finding.runner_up = detour.runner_up.map(|spot| apps.new_sighting(spot.observation, Some(spot.element)));
    let landed =
        job.fate(principal).spot().filter(|_| !detour.completes_previous).map(|it| (it.observation, Some(it.element)));
    let shown = landed.or(detour.inserted.first().map(|(on, way)| (*on, way.action.element())));
    let arrival = || Some((job.courses[lead.test].fates.get(detour.landing)?.observation()?, None));
    finding.new = shown.or_else(arrival).map(|(observation, element)| apps.new_sighting(observation, element));
    if detour.completes_previous {
        // The user's choice of an element applies to a step's own locator, which here is not in question.
        finding.key.insert_str(0, "after");
    }

    let doubtful = needs.iter().find(|need| need.detour.confidence == Confidence::Review);
    let (mut proposals, mut reasons) =
        (vec![proposal(job, lead)], vec![doubtful.unwrap_or(&lead).detour.reason.clone()]);
    let mut is_sure = doubtful.is_none();
    let mut edits: Option<Vec<Edit>> =
        needs.iter().map(|need| need.edits.clone()).collect::<Option<Vec<_>>>().map(|all| all.concat());
    let mut breaks: Vec<StepRef> = needs.iter().map(|need| StepRef { test: need.test, step: need.span.0 }).collect();
    for Draft { finding: relocation, breaks: relocated } in relocations {
        is_sure &= relocation.confidence == Some(Confidence::Sure);
        edits = edits.filter(|_| relocation.confidence.is_some()).map(|edits| [edits, relocation.edits].concat());
        finding.runner_up = finding.runner_up.or(relocation.runner_up);
        proposals.extend(Some(relocation.proposal).filter(|it| !it.is_empty() && !proposals.contains(it)));
        reasons.extend(Some(relocation.reason).filter(|it| !it.is_empty() && reasons.len() == 1));
        breaks.extend(relocated);
    }
    let proposal = proposals.join(", then ");
    let finding = match edits {
        Some(edits) => {
            Finding { confidence: Some(sure_if(is_sure)), proposal, reason: reasons.join("; "), edits, ..finding }
        }
        None => {
            let advice = format!("no line can be changed without disturbing other tests, so do it by hand: {proposal}");
            Finding { reason: format!("{}; {advice}", reasons.join("; ")), ..finding }
        }
    };
    Draft { finding, breaks }
}

fn proposal(job: &Job, need: &Need) -> String {
    let dropped = need.detour.dropped.iter().filter_map(|&step| {
        let past = job.courses[need.test].past[step]?;
        let action = action_of(&job.step(StepRef { test: need.test, step }).kind, past.element)?;
        Some(format!("drop {}", action.describe(job.apps.old.view(past.observation))))
    });
    let inserted =
        need.detour.inserted.iter().map(|(on, way)| format!("add {}", way.action.describe(job.apps.new.view(*on))));
    dropped.chain(inserted).collect::<Vec<_>>().join(", then ")
}
