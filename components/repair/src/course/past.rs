//! CHATEM's test simulation: which screen and element each step had in the old version.

use tapmend_script::{Kind, Step, TargetId};
use tapmend_ui::model::Position;

use super::{Context, acts};
use crate::apps::Spot;

/// How many readings of a test are carried from one step to the next.
const BEAM: usize = 8;

const OTHER_OBSERVATION: u32 = 1;
const JUMP_IN_PLACE: u32 = 1;
const JUMP: u32 = 3;
const CHECK_UNSEEN: u32 = 10;
const ASTRAY: u32 = 25;
const ACTION_UNSEEN: u32 = 30;

#[derive(Clone, Copy, Debug)]
pub struct Past {
    pub observation: usize,
    pub element: Option<usize>,
    pub result: Option<usize>,
    pub footing: Footing,
}

/// How it is known that the step ran on that screen, from the firmest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    /// Connections lead there.
    Followed,
    /// It is the one screen on which the locator finds something.
    Assumed,
    /// The step does not follow from the one before, as on a route that is already repaired.
    Astray,
    /// The locator finds something on several screens.
    Guessed,
}

/// One reading of the steps so far.
#[derive(Clone, Copy)]
struct Reading {
    at: Option<Position>,
    /// The last observation known, which is the best guess while `at` is not.
    last_seen: Option<usize>,
    is_astray: bool,
    cost: u32,
    past: Option<Past>,
    /// Its index among the readings one step earlier.
    from: usize,
}

impl Past {
    pub fn spot(&self) -> Option<Spot> {
        Some(Spot { observation: self.observation, element: self.element? })
    }
}

/// Gives each step's past, then that of the test's end, and the position it ends in.
pub fn simulate(
    context: &Context,
    steps: &[Step],
    start: Option<Option<Position>>,
) -> (Vec<Option<Past>>, Option<Position>) {
    let first = Reading { at: None, last_seen: None, is_astray: false, cost: 0, past: None, from: 0 };
    let starts = start.map_or_else(|| context.old.launches(), |at| vec![at]);
    let mut layers = vec![starts.into_iter().map(|at| first.moved_to(at)).collect::<Vec<_>>()];
    for step in steps {
        let mut next = Vec::new();
        let readings = &layers[layers.len() - 1];
        // Searching every screen is dear, and needless for an action that some reading explains.
        let finds = |reading: &&Reading| {
            reading
                .at
                .zip(step.target)
                .is_some_and(|(at, target)| context.old.on_screen(target, at.observation, true).is_some())
        };
        let is_explained = acts(&step.kind) && !step.optional && readings.iter().any(|reading| finds(&reading));
        for (from, reading) in readings.iter().enumerate().filter(|(_, reading)| !is_explained || finds(reading)) {
            Reading { from, past: None, ..*reading }.advance(context, step, &mut next);
        }
        next.sort_by_key(|reading| reading.cost);
        let mut kept: Vec<Reading> = Vec::new();
        for reading in next {
            let has_room = kept.len() < BEAM || step.kind == Kind::Launch;
            if has_room && kept.iter().all(|it| (it.at, it.last_seen) != (reading.at, reading.last_seen)) {
                kept.push(reading);
            }
        }
        layers.push(kept);
    }

    let end = layers[steps.len()][0];
    let mut past = vec![end.at.map(|at| end.on(at.observation, None, Footing::Followed))];
    let mut index = 0;
    for layer in layers[1..].iter().rev() {
        past.push(layer[index].past);
        index = layer[index].from;
    }
    past.reverse();
    (past, end.at)
}

/// The old element behind a locator that is written for the new version.
fn already_repaired(context: &Context, target: TargetId, at: Position) -> Option<Spot> {
    let apps = context.apps;
    let partner = apps.likest(at.observation, apps.partner(apps.old.screen_of(at.observation))?);
    let now = context.new.on_screen(target, partner, true)?;
    let matches = apps.matches(at.observation, now.observation);
    let same = matches.iter().position(|matched| matched.best.is_some_and(|best| best.element == now.element));
    let element = same.or_else(|| apps.origin_of_control(at.observation, now))?;
    Some(Spot { observation: at.observation, element })
}

impl Reading {
    fn advance(self, context: &Context, step: &Step, next: &mut Vec<Self>) {
        let here = self.at.map(|at| self.on(at.observation, None, Footing::Followed));
        match (&step.kind, step.target, self.at) {
            (Kind::Launch, ..) => {
                let fresh = Self { past: here, last_seen: None, is_astray: false, ..self };
                next.extend(context.old.launches().into_iter().map(|at| fresh.moved_to(at)));
            }
            (Kind::Close | Kind::Opaque, ..) => next.push(Self { past: here, ..self }.moved_to(None)),
            (Kind::CheckAbsent, ..) | (_, None, None) => next.push(Self { past: here, ..self }),
            (_, None, Some(at)) => self.take(context, step, at, None, Footing::Followed, next),
            (_, Some(target), at) => {
                let find = |at: Position| {
                    context
                        .old
                        .on_screen(target, at.observation, true)
                        .or_else(|| already_repaired(context, target, at))
                };
                let found = at.and_then(|at| Some((at, find(at)?)));
                if let Some((at, spot)) = found {
                    let cost = self.cost + if spot.observation == at.observation { 0 } else { OTHER_OBSERVATION };
                    let at = at.seen_as(spot.observation);
                    // The step is where the one before it led, so the test is on track again.
                    return Self { cost, is_astray: false, ..self }.take(
                        context,
                        step,
                        at,
                        Some(spot.element),
                        Footing::Followed,
                        next,
                    );
                }
                let must_run = acts(&step.kind) && !step.optional;
                let can_tell =
                    context.locator(step).is_some() && at.is_none_or(|at| context.old.can_tell(target, at.observation));
                let is_astray = self.is_astray || (must_run && can_tell && at.is_some());
                if at.is_none() || must_run {
                    let cost = self.cost + if at.is_some() { ASTRAY } else { 0 };
                    Self { is_astray, cost, ..self }.jump(context, step, &context.old.anywhere(target), next);
                }
                let unseen =
                    Self { is_astray, cost: self.cost + if must_run { ACTION_UNSEEN } else { CHECK_UNSEEN }, ..self };
                next.push(if must_run { unseen.moved_to(None) } else { unseen });
            }
        }
    }

    /// Carries on from each screen that has the step's element.
    fn jump(self, context: &Context, step: &Step, spots: &[Spot], next: &mut Vec<Self>) {
        let old = context.apps.old;
        for spot in spots {
            let screen = old.screen_of(spot.observation);
            let in_place = self.last_seen.map_or(old.screen(screen).start, |last| old.screen_of(last) == screen);
            let footing = if spots.len() == 1 || in_place { Footing::Assumed } else { Footing::Guessed };
            let cost = self.cost + if in_place { JUMP_IN_PLACE } else { JUMP };
            Self { cost, ..self }.take(
                context,
                step,
                Position::at(spot.observation),
                Some(spot.element),
                footing,
                next,
            );
        }
    }

    fn take(
        self,
        context: &Context,
        step: &Step,
        at: Position,
        element: Option<usize>,
        footing: Footing,
        next: &mut Vec<Self>,
    ) {
        for result in context.old.results(step, at, element) {
            let past = Past { result: result.map(|it| it.observation), ..self.on(at.observation, element, footing) };
            next.push(Self { past: Some(past), last_seen: Some(at.observation), ..self }.moved_to(result));
        }
    }

    fn on(&self, observation: usize, element: Option<usize>, footing: Footing) -> Past {
        let footing = if self.is_astray { footing.max(Footing::Astray) } else { footing };
        Past { observation, element, result: None, footing }
    }

    fn moved_to(self, at: Option<Position>) -> Self {
        Self { at, last_seen: at.map(|at| at.observation).or(self.last_seen), ..self }
    }
}
