//! Waits and checks on the very element that is acted on next. They share that action's fate.

use tapmend_script::{Kind, Step};
use tapmend_types::findings::Cause;

use super::landing::shows_wording;
use super::{Basis, Context, Fate, Loss, Past, Relocation, Trip, acts};
use crate::apps::Spot;

/// For each step that is a guard, the action it guards.
pub fn find(context: &Context, steps: &[Step], past: &[Option<Past>]) -> Vec<Option<usize>> {
    let control = |step: usize| Some(past[step]?.spot()?.control(context.apps.old));
    let mut guarded = vec![None; steps.len()];
    let mut action: Option<usize> = None;
    for (index, step) in steps.iter().enumerate().rev() {
        let is_on = |&action: &usize| {
            let same_locator =
                context.locator(step).is_some() && context.locator(step) == context.locator(&steps[action]);
            same_locator || (control(index).is_some() && control(index) == control(action))
        };
        if matches!(step.kind, Kind::Wait | Kind::Check) && !step.pinned {
            guarded[index] = action.filter(is_on);
        }
        if guarded[index].is_none() {
            action = (acts(&step.kind) && step.target.is_some()).then_some(index);
        }
    }
    guarded
}

pub fn settle(trip: &Trip, fates: &mut [Fate]) {
    for (guard, action) in trip.guarded.iter().enumerate().filter_map(|(guard, action)| Some((guard, (*action)?))) {
        fates[guard] = match (&fates[action], fates[action].spot()) {
            (fate, Some(spot)) => beside(trip, guard, fate, spot),
            (Fate::Lost(loss), _) => Fate::Stranded { observation: loss.observation },
            (fate, None) => fate.clone(),
        };
    }
}

/// The fate of a guard whose action works on `spot`, or is moved to it.
fn beside(trip: &Trip, guard: usize, action: &Fate, spot: Spot) -> Fate {
    let (context, step) = (trip.context, &trip.steps[guard]);
    let view = context.apps.new.view(spot.observation);
    let in_control = |&element: &usize| view.tap_owner(element) == view.tap_owner(spot.element);
    let Some(locator) = context.locator(step) else { return Fate::Unchecked };
    let found = match step.target.and_then(|target| context.new.first(target, spot.observation)) {
        Some(first) if in_control(&first.element) => Some(first.element),
        Some(_) if !locator.wording().is_empty() && !locator.is_positional() => {
            locator.find(view).unwrap_or_default().into_iter().find(in_control)
        }
        _ => None,
    };
    let (None, Some(old)) = (found, trip.old_spot(guard)) else {
        return found.map_or(Fate::Unchecked, |_| Fate::Works { observation: spot.observation, element: found });
    };

    let matched = &context.apps.matches(old.observation, spot.observation)[old.element];
    let own = matched.best.map(|best| best.element).filter(in_control);
    let to = Spot { element: own.unwrap_or(spot.element), ..spot };
    if step.kind == Kind::Check && !shows_wording(locator, view, to.element) {
        return Fate::Lost(Loss {
            cause: Cause::ExpectationChanged,
            observation: to.observation,
            nearest: Some(to.element),
        });
    }
    match action {
        Fate::Relocated(relocation) if trip.guarded[guard].is_some_and(|it| trip.old_spot(it) == Some(old)) => {
            Fate::Relocated(relocation.clone())
        }
        Fate::Relocated(relocation) => Fate::Relocated(Relocation { to, ..relocation.clone() }),
        _ => Fate::Relocated(Relocation {
            to,
            basis: Basis::Matched,
            confidence: super::sure_if(own.is_some() && matched.confidence == tapmend_types::changes::Confidence::Sure),
            finds_instead: None,
            runner_up: None,
            leads_alike: None,
        }),
    }
}
