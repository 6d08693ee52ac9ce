//! The ways in which one step can run on one new screen, and what each costs in doubt.
//!
//! Costs are negative log odds: 0 is certain, and `search::GIVE_UP` is where leaving the test red is better.

mod in_place;
mod stand_in;

use tapmend_script::{Kind, TargetId};
use tapmend_types::decisions::Choice;
use tapmend_types::findings::Cause;
use tapmend_ui::model::Position;
use tapmend_ui::{Locator, Screen};

use super::choices::element_of;
use super::detour::Approach;
use super::{Basis, Fate, Footing, Loss, Relocation, Trip, action_of, acts, step_key, sure_if};
use crate::apps::{Apps, Spot};

const OTHER_OBSERVATION: f32 = 0.1;
const RELOCATE: f32 = 0.2;
const ON_ANOTHER_SCREEN: f32 = 1.0;
const STILL_FOUND: f32 = 2.5;

pub struct Landing {
    pub cost: f32,
    pub fate: Fate,
}

/// A step with a known old element, tried at one position.
pub struct Attempt<'a> {
    trip: &'a Trip<'a>,
    apps: &'a Apps<'a>,
    step: usize,
    target: TargetId,
    locator: &'a Locator,
    old: Spot,
    at: Position,
    /// Whether the position shows the step's own screen.
    pub on_own_screen: bool,
}

impl<'a> Attempt<'a> {
    pub fn new(trip: &'a Trip<'a>, step: usize, at: Position) -> Option<Self> {
        let (apps, old) = (trip.context.apps, trip.old_spot(step)?);
        let (target, locator) = (trip.steps[step].target?, trip.context.locator(&trip.steps[step])?);
        let on_own_screen = apps.corresponds(old.observation, at.observation);
        Some(Self { trip, apps, step, target, locator, old, at, on_own_screen })
    }

    pub fn landings(&self, approach: Approach) -> Vec<Landing> {
        let step = &self.trip.steps[self.step];
        let may_scroll = step.kind == Kind::ScrollTo || self.apps.old.is_scrolled(self.old.observation);
        let found = self.trip.context.new.on_screen(self.target, self.at.observation, may_scroll);
        let key = || step_key(self.trip.context.suite, self.apps, self.target, self.old);
        // Where the old element is itself a guess, nothing speaks against a locator that works.
        let is_same = |found: &Spot| self.footing() >= Footing::Astray || (self.on_own_screen && self.is_same(*found));
        if let Some(found) = found.filter(is_same) {
            let cost = if found.observation == self.at.observation { 0.0 } else { OTHER_OBSERVATION };
            return vec![works(found, cost)];
        }
        if let Some(choice) = self.trip.context.choices.of(key).filter(|_| !step.pinned) {
            return self.chosen(choice, found).into_iter().collect();
        }

        let mut landings = Vec::new();
        if self.on_own_screen {
            landings.extend(self.matched(found));
        } else if acts(&step.kind) {
            landings.extend(self.moved(found, approach));
        }
        if step.pinned {
            landings.retain(|landing| matches!(landing.fate, Fate::Works { .. }));
        } else if matches!(step.kind, Kind::Tap | Kind::LongPress) && !step.optional {
            landings.extend(self.by_destination(found));
            if landings.is_empty() {
                landings.extend(self.by_role(found, approach));
            }
        }
        if let Some(found) = found.filter(|_| approach == Approach::Direct) {
            landings.push(self.still_found(found));
        }
        landings
    }

    /// Whether the step looks at something that the screen shows only at times, such as a row that the test itself adds.
    /// A recording with other data says nothing about that.
    pub fn looks_at_data(&self) -> bool {
        let (old, finder) = (self.apps.old, &self.trip.context.old);
        let mut others = old.screen(old.screen_of(self.old.observation)).observations.iter();
        let is_optional = self.on_own_screen && others.any(|&other| finder.first(self.target, other).is_none());
        !acts(self.kind()) && is_optional && self.loss().cause == Cause::ElementGone
    }

    /// The step's fate if nothing here will do.
    pub fn loss(&self) -> Loss {
        let observation = self.at.observation;
        if !self.on_own_screen {
            return Loss { cause: Cause::RouteChanged, observation, nearest: None };
        }
        let matched = &self.apps.matches(self.old.observation, observation)[self.old.element];
        match matched.best.filter(|_| !acts(self.kind())) {
            Some(reworded) => Loss { cause: Cause::ExpectationChanged, observation, nearest: Some(reworded.element) },
            None => {
                let nearest = matched.best.or(matched.others.first().copied()).map(|it| it.element);
                Loss { cause: Cause::ElementGone, observation, nearest }
            }
        }
    }

    /// The locator finds something that is not known to be its element, so the test runs on, perhaps wrongly.
    fn still_found(&self, found: Spot) -> Landing {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(found.observation));
        let same_wording = control_caption(before, self.old.element) == control_caption(after, found.element);
        if !acts(self.kind()) || (!self.on_own_screen && same_wording) {
            return works(found, if self.on_own_screen { STILL_FOUND } else { ON_ANOTHER_SCREEN + RELOCATE });
        }
        let loss = Loss { cause: Cause::WrongElement, observation: found.observation, nearest: Some(found.element) };
        Landing { cost: super::search::GIVE_UP - RELOCATE, fate: Fate::Lost(loss) }
    }

    fn chosen(&self, choice: &Choice, found: Option<Spot>) -> Option<Landing> {
        let all = &self.apps.new.screen(self.apps.new.screen_of(self.at.observation)).observations;
        let mut views = std::iter::once(&self.at.observation).chain(all);
        let to = views.find_map(|&observation| {
            Some(Spot { observation, element: element_of(choice, self.apps.new.view(observation))? })
        })?;
        let keeps_expectation =
            acts(self.kind()) || shows_wording(self.locator, self.apps.new.view(to.observation), to.element);
        let cost = if self.on_own_screen { 0.0 } else { RELOCATE };
        keeps_expectation
            .then(|| Landing { cost, fate: Fate::Relocated(self.relocation(to, Basis::Chosen, true, found)) })
    }

    fn relocation(&self, to: Spot, basis: Basis, is_sure: bool, found: Option<Spot>) -> Relocation {
        let finds_instead = found.filter(|found| found.observation == to.observation).map(|found| found.element);
        Relocation { to, basis, confidence: sure_if(is_sure), finds_instead, runner_up: None, leads_alike: None }
    }

    /// Whether acting on `spot` leads where the step used to lead. None where either result was not seen.
    fn leads_alike(&self, spot: Spot) -> Option<bool> {
        let result = self.trip.old_result(self.step).filter(|_| *self.kind() != Kind::Type)?;
        let action = action_of(self.kind(), Some(spot.element))?;
        let reached = self.apps.new.follow(self.at.seen_as(spot.observation), &action);
        let alike = reached.iter().any(|it| self.apps.corresponds(result, it.observation));
        // A new screen may be a confirmation on the way, or the old destination redesigned.
        let is_known_other = reached.iter().any(|it| self.apps.origin(it.observation).is_some());
        (alike || is_known_other).then_some(alike)
    }

    fn kind(&self) -> &Kind {
        &self.trip.steps[self.step].kind
    }

    fn footing(&self) -> Footing {
        self.trip.past[self.step].map_or(Footing::Guessed, |past| past.footing)
    }
}

/// Whether the element still shows the words that a check's locator expects of it.
pub fn shows_wording(locator: &Locator, screen: &Screen, element: usize) -> bool {
    let wording = locator.wording();
    let keeps = |candidate: Locator| {
        let kept = candidate.wording();
        wording.iter().all(|words| kept.contains(words))
    };
    wording.is_empty() || Locator::candidates(screen, element, Some(locator)).take(8).any(keeps)
}

/// An input goes by its hint, since its text is whatever was typed.
fn control_caption(screen: &Screen, element: usize) -> &str {
    match &screen[element] {
        input if input.is_input() => &input.hint,
        labelled if !labelled.caption().is_empty() => labelled.caption(),
        _ => screen.caption(screen.tap_owner(element)),
    }
}

fn works(found: Spot, cost: f32) -> Landing {
    Landing { cost, fate: Fate::Works { observation: found.observation, element: Some(found.element) } }
}
