//! The ways in which one step can run on one new screen, and what each costs in doubt.
//!
//! Costs are negative log odds: 0 is certain, and `search::GIVE_UP` is where leaving the test red is better.

use tapmend_matching::phrase_similarity;
use tapmend_script::{Kind, TargetId};
use tapmend_types::changes::Confidence;
use tapmend_types::decisions::Choice;
use tapmend_types::findings::Cause;
use tapmend_ui::model::{Position, stable_wording, title};
use tapmend_ui::risk::{answer, risk};
use tapmend_ui::{Locator, Screen};

use super::choices::element_of;
use super::{Basis, Fate, Footing, Loss, Relocation, Trip, action_of, acts, step_key, sure_if};
use crate::apps::{Apps, Spot};
use crate::roles;

const OTHER_OBSERVATION: f32 = 0.1;
const RELOCATE: f32 = 0.2;
const ON_ANOTHER_SCREEN: f32 = 1.0;
const BY_DESTINATION: f32 = 1.7;
const STILL_FOUND: f32 = 2.5;
/// A match this likely becomes sure when it also leads where the old element led.
const SURE_WITH_DESTINATION: f32 = 0.7;
const LEAST_MOVED: f32 = 0.3;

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

    /// `rerouted` says that steps were dropped or inserted to get here.
    pub fn landings(&self, rerouted: bool) -> Vec<Landing> {
        let step = &self.trip.steps[self.step];
        let may_scroll = step.kind == Kind::ScrollTo || self.apps.old.is_scrolled(self.old.observation);
        let found = self.trip.context.new.on_screen(self.target, self.at.observation, may_scroll);
        let key = || step_key(self.trip.context.suite, self.apps, self.target, self.old);
        if let Some(found) = found.filter(|found| self.on_own_screen && self.is_same(*found)) {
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
            landings.extend(self.moved(found, rerouted));
        }
        if step.pinned {
            landings.retain(|landing| matches!(landing.fate, Fate::Works { .. }));
        } else if matches!(step.kind, Kind::Tap | Kind::LongPress) && !step.optional {
            landings.extend(self.by_destination(found));
        }
        if let Some(found) = found.filter(|_| !rerouted) {
            landings.push(self.still_found(found));
        }
        landings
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

    /// Whether what the locator finds on the step's own screen is the element that it used to find.
    fn is_same(&self, found: Spot) -> bool {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(found.observation));
        let (was, now) = (&before[self.old.element], &after[found.element]);
        let (old_caption, new_caption) =
            (control_caption(before, self.old.element), control_caption(after, found.element));
        let same_name = was.id == now.id && was.class == now.class;
        let is_unique = |screen: &Screen| screen.elements().iter().filter(|element| element.id == was.id).count() == 1;
        let has_own_id = || was.id == now.id && !was.id.is_empty() && is_unique(before) && is_unique(after);
        let same_wording = !old_caption.is_empty() && old_caption == new_caption;
        if self.footing() >= Footing::Astray || (same_name && same_wording && !self.locator.is_positional()) {
            return true;
        }
        if same_name && (same_wording || old_caption == new_caption) && has_own_id() {
            return true;
        }

        let matched = &self.apps.matches(self.old.observation, found.observation)[self.old.element];
        if let Some(best) = matched.best {
            let same_control = after.tap_owner(best.element) == after.tap_owner(found.element);
            let is_overruled = matched.confidence == Confidence::Sure || self.locator.is_positional() || !has_own_id();
            let names_it = same_wording && !self.locator.is_positional();
            return same_control || names_it || !is_overruled;
        }
        // The matcher sees no counterpart. That is so for a row or a label with other data, which is no break.
        let is_row_of_data = after.row_of(found.element).is_some() && title(after).is_some();
        let is_command = |screen, element| answer(screen, element).is_some() || risk(screen, element).is_some();
        let is_repurposed = is_command(before, self.old.element) || is_command(after, found.element);
        !self.locator.wording().is_empty()
            || !acts(self.kind())
            || (has_own_id() && before.row_of(self.old.element).is_none() && !is_repurposed)
            || (is_row_of_data && !is_repurposed && self.leads_alike(found) != Some(false))
    }

    fn matched(&self, found: Option<Spot>) -> Option<Landing> {
        let likest = || self.apps.likest(self.old.observation, self.apps.new.screen_of(self.at.observation));
        let in_view =
            |&other: &usize| !self.apps.new.is_scrolled(other) || self.apps.old.is_scrolled(self.old.observation);
        let first = found.map_or(self.at.observation, |found| found.observation);
        let mut views = std::iter::once(first).chain(std::iter::once_with(likest).filter(in_view));
        let (observation, matched) = views.find_map(|observation| {
            let matched = self.apps.matches(self.old.observation, observation)[self.old.element].clone();
            matched.best.is_some().then_some((observation, matched))
        })?;
        let best = matched.best?;
        let to = Spot { observation, element: best.element };
        if !acts(self.kind()) && !shows_wording(self.locator, self.apps.new.view(observation), best.element) {
            return None;
        }

        let leads_alike = self.leads_alike(to);
        let is_confirmed = leads_alike == Some(true) && self.trip.led_onward(self.step);
        let is_firm = matched.confidence == Confidence::Sure
            || (is_confirmed
                && best.probability >= SURE_WITH_DESTINATION
                && self.is_only_way(to)
                && !self.is_merged(to));
        // A locator that picks a row by position may mean just that, whatever the row says.
        let may_mean_position = found.is_some_and(|found| {
            let view = self.apps.new.view(found.observation);
            view.row_of(found.element).is_some() && title(view).is_some() && self.leads_alike(found) != Some(false)
        });
        let is_sure = is_firm && leads_alike != Some(false) && !may_mean_position && self.footing() != Footing::Guessed;
        let runner_up = matched.others.first().map(|other| other.element);
        let relocation = Relocation { runner_up, leads_alike, ..self.relocation(to, Basis::Matched, is_sure, found) };
        let doubt = -best.probability.ln() * if is_confirmed { 0.5 } else { 1.0 };
        Some(Landing { cost: RELOCATE + doubt, fate: Fate::Relocated(relocation) })
    }

    /// The element on a screen that is not its own.
    fn moved(&self, found: Option<Spot>, rerouted: bool) -> Option<Landing> {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(self.at.observation));
        let candidates = self.apps.moved(self.old, self.at.observation);
        let best = *candidates.first().filter(|best| best.probability >= LEAST_MOVED)?;
        let to = Spot { observation: self.at.observation, element: best.element };
        let leads_alike = self.leads_alike(to);
        let is_confirmed = leads_alike == Some(true) && self.trip.led_onward(self.step);
        // A look-alike that was on this screen all along is another control, unless it leads to the same place.
        let was_there =
            self.apps.origin(to.observation).is_some_and(|old| self.apps.origin_of_control(old, to).is_some());
        // Every dialog has an OK, and an answer means nothing away from its question.
        let is_answer = answer(before, self.old.element).is_some();
        let is_redesign = !rerouted && self.apps.origin(to.observation).is_none();
        let from_menu = title(before).is_none() || title(after).is_none();
        if leads_alike == Some(false) && rerouted
            || (was_there && !is_confirmed)
            || (is_answer && !is_redesign && !from_menu)
        {
            return None;
        }

        let cost = -best.probability.ln() * if is_confirmed { 0.5 } else { 1.0 }
            + if rerouted { 0.0 } else { ON_ANOTHER_SCREEN };
        let same_control = |found: &Spot| {
            found.observation == to.observation && after.tap_owner(found.element) == after.tap_owner(to.element)
        };
        let wording = stable_wording(control_caption(before, self.old.element));
        let same_wording = !wording.is_empty()
            && control_caption(before, self.old.element).eq_ignore_ascii_case(control_caption(after, to.element));
        let is_sure =
            rerouted && same_wording && candidates.len() == 1 && !was_there && self.footing() <= Footing::Assumed;
        Some(match found.filter(same_control) {
            Some(found) if is_sure || !rerouted => works(found, cost),
            // The locator can stay, but the user should see the doubt.
            _ => {
                let runner_up = candidates.get(1).map(|other| other.element);
                let relocation =
                    Relocation { runner_up, leads_alike, ..self.relocation(to, Basis::Moved, is_sure, found) };
                Landing { cost: cost + RELOCATE, fate: Fate::Relocated(relocation) }
            }
        })
    }

    /// CHATEM's replacement: another control that leads to the same screen. It holds only for a step that does
    /// nothing but navigate, and only where there is no choice of ways.
    fn by_destination(&self, found: Option<Spot>) -> Option<Landing> {
        let result = self.trip.old_result(self.step).filter(|_| self.trip.led_onward(self.step))?;
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(self.at.observation));
        let moves = self.apps.new.moves(self.at);
        let mut ways = moves.iter().filter(|it| self.apps.corresponds(result, it.destination.observation));
        let way = ways.next().filter(|_| ways.next().is_none())?;
        let element =
            way.action.element().filter(|&it| action_of(self.kind(), Some(it)).as_ref() == Some(&way.action))?;
        let to = Spot { observation: self.at.observation, element };

        let origin = if self.on_own_screen { Some(self.old.observation) } else { self.apps.origin(to.observation) };
        let caption = control_caption(after, element);
        // A worded control that was already there has a meaning of its own.
        let is_another_option = caption.chars().any(char::is_alphabetic)
            && origin.is_some_and(|old| self.apps.origin_of_control(old, to).is_some())
            && phrase_similarity(control_caption(before, self.old.element), caption) < 0.5;
        let same_deed = risk(before, self.old.element) == risk(after, element) && !roles::declines(after, &way.action);
        let is_choice = before[self.old.element].checkable || after[element].checkable;
        if is_another_option || !same_deed || is_choice || roles::reports_failure(after) {
            return None;
        }
        let relocation =
            Relocation { leads_alike: Some(true), ..self.relocation(to, Basis::Destination, false, found) };
        Some(Landing { cost: BY_DESTINATION, fate: Fate::Relocated(relocation) })
    }

    /// The locator finds something that is not known to be its element, so the test runs on, perhaps wrongly.
    fn still_found(&self, found: Spot) -> Landing {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(found.observation));
        let same_wording = control_caption(before, self.old.element) == control_caption(after, found.element);
        if !acts(self.kind()) || self.footing() >= Footing::Astray || (!self.on_own_screen && same_wording) {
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
        let result = self.trip.old_result(self.step)?;
        let action = action_of(self.kind(), Some(spot.element))?;
        let reached = self.apps.new.follow(self.at.seen_as(spot.observation), &action);
        let alike = reached.iter().any(|it| self.apps.corresponds(result, it.observation));
        // A new screen may be a confirmation on the way, or the old destination redesigned.
        let is_known_other = reached.iter().any(|it| self.apps.origin(it.observation).is_some());
        (alike || is_known_other).then_some(alike)
    }

    /// Whether no other control here was seen to lead where the step used to.
    fn is_only_way(&self, spot: Spot) -> bool {
        let moves = self.apps.new.moves(self.at.seen_as(spot.observation));
        let result = self.trip.old_result(self.step);
        moves
            .iter()
            .filter(|it| result.is_some_and(|old| self.apps.corresponds(old, it.destination.observation)))
            .count()
            == 1
    }

    /// Whether another old control became the same new one.
    fn is_merged(&self, to: Spot) -> bool {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(to.observation));
        let matches = self.apps.matches(self.old.observation, to.observation);
        matches.iter().enumerate().any(|(other, matched)| {
            before.takes_taps(other)
                && before.tap_owner(other) != before.tap_owner(self.old.element)
                && matched.best.is_some_and(|best| after.tap_owner(best.element) == after.tap_owner(to.element))
        })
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
