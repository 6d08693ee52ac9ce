//! Which steps may be dropped and which actions inserted, at what cost, and whether the result is sure.

use tapmend_matching::phrase_similarity;
use tapmend_script::Kind;
use tapmend_types::changes::Confidence;
use tapmend_ui::model::{Move, Position, title};
use tapmend_ui::risk::{confirmed_risk, risk};
use tapmend_ui::{Action, Screen};

use super::{Detour, Fate, Footing, Trip, action_of, acts, sure_if};
use crate::apps::{Spot, screen_name};
use crate::roles;

pub const LEAST_COST: f32 = 0.5;
const DROP_OPENER: f32 = 0.6;
const DROP_STEP: f32 = 1.1;
const INSERT_OPENER: f32 = 0.6;
const INSERT_FITTING: f32 = 0.7;
pub const INSERT_NEW: f32 = 1.0;
/// A control that the old version had too, on the way to somewhere else.
const INSERT_UNRELATED: f32 = 1.6;

/// How the test came to a position. The further it is led, the less a look-alike found there proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Approach {
    /// By its own steps.
    Direct,
    /// With a menu or drawer opened, or left shut.
    ByMenu,
    /// Through the settings, or a control that the update added.
    ByHub,
    Far,
}

impl Approach {
    /// After one more step is dropped or inserted at this cost.
    pub fn after(self, cost: f32) -> Self {
        match cost {
            ..=INSERT_OPENER => self.max(Self::ByMenu),
            ..=INSERT_NEW if self < Self::ByHub => Self::ByHub,
            _ => Self::Far,
        }
    }
}

/// An action on a screen.
struct Deed<'a> {
    screen: &'a Screen,
    action: Action,
}

/// The cost of dropping a step, if it did nothing but lead on. `at` is where the test now stands.
pub fn drop_cost(trip: &Trip, step: usize, at: Position, is_first: bool) -> Option<f32> {
    let (apps, written) = (trip.context.apps, &trip.steps[step]);
    let (deed, past, result) = (Deed::of(trip, step)?, trip.past[step]?, trip.old_result(step)?);
    let is_checked =
        (0..step).rev().take_while(|&it| trip.guarded[it] == Some(step)).any(|it| trip.steps[it].kind == Kind::Check);
    let can_go =
        matches!(written.kind, Kind::Tap | Kind::LongPress | Kind::Key(_)) && !written.pinned && !written.optional;
    if !can_go || is_checked || apps.old.screen_of(result) == apps.old.screen_of(past.observation) {
        return None;
    }
    if is_opener(trip, step) {
        return Some(DROP_OPENER);
    }

    // After another dropped step, arriving here would mean that a whole round trip, and its effect, was cut.
    let is_past_it = is_first && apps.is_removed(past.observation) && apps.corresponds(result, at.observation);
    let only_navigates =
        trip.led_onward(step) && !deed.is_risky() && deed.action.element().is_none_or(|it| !deed.screen[it].checkable);
    // A confirmation that is no longer asked for can go, but a refusal cannot: the deed would be done.
    let was_answer = deed.action.element().is_some() && !roles::declines(deed.screen, &deed.action);
    let was_dismissal = previous_action(trip, step)
        .is_none_or(|previous| !commits(trip, previous) && !asked(trip, previous, deed.screen));
    (only_navigates || (is_past_it && (was_answer || was_dismissal))).then_some(DROP_STEP)
}

/// Whether the step only showed more controls. An icon without a name is judged by what it did.
pub fn is_opener(trip: &Trip, step: usize) -> bool {
    Deed::of(trip, step).is_some_and(|deed| {
        let heading = |screen: &Screen| title(screen).map(|title| screen[title].text.clone());
        let result = trip.old_result(step).filter(|_| trip.led_onward(step)).map(|it| trip.context.apps.old.view(it));
        let showed_more = |result: &Screen| {
            heading(result).is_some()
                && heading(result) == heading(deed.screen)
                && result.elements().len() > deed.screen.elements().len()
        };
        let is_nameless = deed.action.element().is_some() && deed.caption().is_empty() && !deed.is_risky();
        roles::reveals(deed.screen, &deed.action) || (is_nameless && result.is_some_and(showed_more))
    })
}

/// The cost of inserting `way` before `step`, if it keeps the test's meaning. `is_first` says that the test's own
/// steps led to `at`.
pub fn insert_cost(trip: &Trip, step: usize, at: Position, way: &Move, is_first: bool) -> Option<f32> {
    let apps = trip.context.apps;
    let deed = Deed { screen: apps.new.view(at.observation), action: way.action.clone() };
    let stays = apps.new.screen_of(at.observation) == apps.new.screen_of(way.destination.observation);
    let scrolls = matches!(way.action, Action::Swipe(_)) && way.destination.observation != at.observation;
    let sets_something = way
        .action
        .element()
        .is_some_and(|element| deed.screen[element].checkable && deed.screen.row_of(element).is_none());
    if (stays && !scrolls) || sets_something || apps.reports_failure(at.observation) {
        return None;
    }
    let origin = apps.origin(at.observation);
    let is_expected = trip.past[step].is_some_and(|past| apps.corresponds(past.observation, at.observation));
    if apps.is_added(at.observation)
        && !is_expected
        && let Some(cost) = answer_cost(trip, step, &deed, is_first)
    {
        return cost;
    }
    if deed.is_risky() {
        return None;
    }
    if roles::declines(deed.screen, &way.action) {
        // Backing out of a screen that the test should never have reached would hide a wrong link.
        let returns = is_first
            && !is_expected
            && previous_action(trip, step).is_some_and(|it| commits(trip, it) && !stayed(trip, it, at));
        return returns.then_some(INSERT_UNRELATED);
    }
    let is_new = way.action.element().is_some_and(|element| {
        origin.is_none_or(|old| apps.origin_of_control(old, Spot { observation: at.observation, element }).is_none())
    });
    Some(match () {
        () if roles::reveals(deed.screen, &way.action) => INSERT_OPENER,
        () if roles::confirms(deed.screen, &way.action) && origin.is_some() => return None,
        () if is_new || roles::opens_hub(deed.screen, &way.action) => INSERT_NEW,
        () => INSERT_UNRELATED,
    })
}

/// On a screen that the update added, the cost of an action that answers it. None if it is no answer.
fn answer_cost(trip: &Trip, step: usize, deed: &Deed, is_first: bool) -> Option<Option<f32>> {
    let previous = previous_action(trip, step).filter(|_| is_first).and_then(|it| Some((it, Deed::of(trip, it)?)));
    let (declines, confirms) = (roles::declines(deed.screen, &deed.action), roles::confirms(deed.screen, &deed.action));
    let Some((previous, cause)) = previous else {
        return (declines || confirms)
            .then(|| (!deed.is_risky()).then_some(if declines { INSERT_FITTING } else { INSERT_NEW }));
    };
    let is_about_it = asked(trip, previous, deed.screen);
    if deed.is_risky() {
        let backs_out =
            roles::declines(cause.screen, &cause.action) && deed.risk() == Some(tapmend_ui::risk::Risk::Delete);
        return Some((deed.risk() == cause.risk() || backs_out).then_some(INSERT_FITTING));
    }
    if declines {
        let is_wrong_turn = !deed.is_dialog();
        let cost = if commits(trip, previous) { INSERT_UNRELATED } else { INSERT_FITTING };
        return Some((!cause.is_risky() && !is_about_it && !is_wrong_turn).then_some(cost));
    }
    let repeats = phrase_similarity(cause.caption(), deed.caption()) >= 0.6;
    let fits = repeats || (confirms && (is_about_it || commits(trip, previous)));
    (repeats || confirms).then_some(Some(if fits { INSERT_FITTING } else { INSERT_NEW }))
}

/// Completes a detour whose steps and moves are settled. `start` is the observation that the test had reached.
pub fn judge(trip: &Trip, mut detour: Detour, start: Position, landing: Option<&Fate>, in_doubt: bool) -> Detour {
    let apps = trip.context.apps;
    let first = detour.dropped.first().copied().unwrap_or(detour.landing);
    let previous = previous_action(trip, first);
    detour.completes_previous =
        !trip.past[first].is_some_and(|past| apps.corresponds(past.observation, start.observation));

    let inserted: Vec<Deed> = (detour.inserted.iter())
        .map(|(observation, way)| Deed { screen: apps.new.view(*observation), action: way.action.clone() })
        .collect();
    let dropped: Vec<Deed> = detour.dropped.iter().filter_map(|&step| Deed::of(trip, step)).collect();
    if let Some((_, way)) = detour.inserted.first() {
        let same_end = |other: &&Move| {
            apps.new.screen_of(other.destination.observation) == apps.new.screen_of(way.destination.observation)
        };
        let moves = apps.new.moves(start);
        let other = moves
            .iter()
            .filter(same_end)
            .filter(|other| other.action != way.action)
            .find_map(|other| other.action.element());
        detour.runner_up = other.map(|element| Spot { observation: start.observation, element });
    }

    let after_commit = detour.completes_previous && previous.is_some_and(|previous| commits(trip, previous));
    let is_plain = |deed: &Deed| roles::reveals(deed.screen, &deed.action) || (deed.is_only_control() && !after_commit);
    let doubt = match () {
        () if inserted.iter().any(Deed::is_risky) => Some("an inserted step that pays, deletes or sends is never sure"),
        () if !dropped.iter().all(is_plain) => Some("a dropped step may have been a choice or a safeguard"),
        () if !inserted.iter().all(is_plain) => Some("an inserted step may be a choice"),
        () if inserted.len() > 1 => Some("the new route is long"),
        () if detour.inserted.iter().any(|(_, way)| !way.observed) => {
            Some("it uses a connection that was added by hand")
        }
        () if in_doubt || trip.past[first].is_none_or(|past| past.footing > Footing::Assumed) => {
            Some("an earlier step is in doubt")
        }
        () if matches!(landing, Some(Fate::Relocated(it)) if it.confidence == Confidence::Review) => {
            Some("the element it leads to is in doubt")
        }
        () => None,
    };
    let arrival =
        landing.and_then(Fate::observation).or(detour.inserted.last().map(|(_, way)| way.destination.observation));
    let (from, to) =
        (screen_name(apps.new, start.observation), screen_name(apps.new, arrival.unwrap_or(start.observation)));
    let what = match (inserted.is_empty(), detour.completes_previous) {
        (true, _) => format!("the test can now go on straight from {from:?}"),
        (false, true) => format!("the app now shows {from:?} first, and this way leads on to {to:?}"),
        (false, false) => format!("what the test needs next is now on {to:?}, reached this way from {from:?}"),
    };
    Detour {
        confidence: sure_if(doubt.is_none()),
        reason: doubt.map_or(what.clone(), |why| format!("{what}; {why}")),
        ..detour
    }
}

pub fn previous_action(trip: &Trip, step: usize) -> Option<usize> {
    let since_launch = (0..step).rev().take_while(|&it| !matches!(trip.steps[it].kind, Kind::Launch | Kind::Opaque));
    since_launch.into_iter().find(|&it| acts(&trip.steps[it].kind))
}

/// Whether the step was there for its effect, so that a question about it must be answered with yes.
fn commits(trip: &Trip, step: usize) -> bool {
    Deed::of(trip, step)
        .is_none_or(|deed| deed.is_risky() || (!trip.led_onward(step) && !roles::declines(deed.screen, &deed.action)))
}

fn asked(trip: &Trip, step: usize, screen: &Screen) -> bool {
    Deed::of(trip, step).is_some_and(|deed| roles::asks_about(screen, deed.caption()))
}

/// Whether the step now leaves the app on the screen where it was taken.
fn stayed(trip: &Trip, step: usize, at: Position) -> bool {
    trip.past[step].is_some_and(|past| trip.context.apps.corresponds(past.observation, at.observation))
}

impl<'a> Deed<'a> {
    fn of(trip: &Trip<'a>, step: usize) -> Option<Self> {
        let past = trip.past[step]?;
        Some(Self {
            screen: trip.context.apps.old.view(past.observation),
            action: action_of(&trip.steps[step].kind, past.element)?,
        })
    }

    fn risk(&self) -> Option<tapmend_ui::risk::Risk> {
        self.action
            .element()
            .and_then(|element| risk(self.screen, element).or_else(|| confirmed_risk(self.screen, element)))
    }

    fn is_risky(&self) -> bool {
        self.risk().is_some()
    }

    fn caption(&self) -> &str {
        self.action.element().map_or("", |element| self.screen.caption(self.screen.tap_owner(element)))
    }

    fn controls(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.screen.elements().len())
            .filter(|&index| self.screen.takes_taps(index) || self.screen[index].is_input())
    }

    /// Whether its screen offers nothing else, apart from going back.
    fn is_only_control(&self) -> bool {
        let mut forward = self.controls().filter(|&control| !roles::declines(self.screen, &Action::Tap(control)));
        let own = self.action.element().map(|element| self.screen.tap_owner(element));
        own.is_some() && forward.next() == own && forward.next().is_none() && !self.is_risky()
    }

    /// Whether it dismisses a prompt, as opposed to leaving a page by its back arrow or the back key.
    fn is_dialog(&self) -> bool {
        let is_worded = self.action.element().is_some_and(|element| !self.screen[element].text.is_empty());
        self.screen.is_overlay()
            || (is_worded || self.caption().eq_ignore_ascii_case("close")) && self.controls().count() <= 4
    }
}
