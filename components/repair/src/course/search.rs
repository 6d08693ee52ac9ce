//! Finds the cheapest way for a test through the new version.
//!
//! A state is a step and a position. From each, the step can land (`landing`), be dropped, have an action inserted
//! before it (`detour`), or be given up. Since the whole test is searched at once, the steps that follow help to
//! decide each repair, and a guess that leads nowhere loses to leaving the test red.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;
use tapmend_script::Kind;
use tapmend_types::changes::Confidence;
use tapmend_types::findings::Cause;
use tapmend_ui::model::{Move, Position};

use super::detour::Approach;
use super::landing::{Attempt, Landing};
use super::{Detour, Fate, Footing, Loss, Trip, acts, detour};

pub const GIVE_UP: f32 = 4.0;
const CHECK_FAILS: f32 = 2.0;
const ENDS_ELSEWHERE: f32 = 2.5;
const KEY_ELSEWHERE: f32 = 2.0;
const LOOKS_ELSEWHERE: f32 = 0.3;
const UNSEEN: f32 = 0.2;
/// A detour to an element on another screen may cost this much in all, as a longer one proves little.
const MOST_FOR_A_MOVE: f32 = 2.9;
const MAX_DROPPED: u8 = 3;

pub struct Way {
    pub fates: Vec<Fate>,
    pub arrivals: Vec<Option<usize>>,
    pub detours: Vec<Detour>,
    pub strayed: Option<(usize, usize)>,
    pub end: Option<Position>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    step: usize,
    at: Option<Position>,
    /// Since the last step that ran.
    inserted: u8,
    dropped: u8,
    approach: Approach,
    /// Whether an inserted action was one option among others, and so cannot stand in for a step of the test.
    has_chosen: bool,
}

#[derive(Clone)]
enum Event {
    Start,
    /// The step before this node's ran, or did not.
    Step(Fate),
    Insert(Move),
    /// The position was not known, and is taken to be the step's own screen.
    Resume,
    End,
}

struct Node {
    state: State,
    cost: f32,
    /// The cost when the current detour began.
    cost_before_detour: f32,
    parent: usize,
    event: Event,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Run,
    /// Put off, because most steps need no detour.
    Reroute {
        may_insert: bool,
    },
}

struct Search<'a> {
    trip: &'a Trip<'a>,
    nodes: Vec<Node>,
    /// Cheapest first, then furthest, then oldest.
    queue: BinaryHeap<(Reverse<u32>, usize, Reverse<usize>, Work)>,
    /// For each step, the cost at which it was first reached.
    reached_at: Vec<f32>,
    /// The steps that did not simply work.
    troubled: Vec<bool>,
    give_up: f32,
}

/// `start` is none for a test that begins at launch.
pub fn cheapest(trip: &Trip, start: Option<Option<Position>>) -> Way {
    let steps = trip.steps.len();
    let give_up = GIVE_UP.max(trip.context.max_path as f32 * detour::INSERT_NEW);
    let (reached_at, troubled) = (vec![f32::INFINITY; steps + 1], vec![false; steps + 1]);
    let mut search = Search { trip, nodes: Vec::new(), queue: BinaryHeap::new(), reached_at, troubled, give_up };
    for at in start.map_or_else(|| search.launches(0), |at| vec![at]) {
        let state = State { step: 0, at, inserted: 0, dropped: 0, approach: Approach::Direct, has_chosen: false };
        search.enqueue(Node { state, cost: 0.0, cost_before_detour: 0.0, parent: 0, event: Event::Start });
    }
    let mut settled = FxHashSet::default();
    loop {
        let (_, _, Reverse(node), work) = search.queue.pop().expect("a step can always be given up");
        let Node { state, cost, ref event, .. } = search.nodes[node];
        if matches!(event, Event::End) {
            return search.way(node);
        }
        if state.approach == Approach::Direct {
            search.reached_at[state.step] = search.reached_at[state.step].min(cost);
        }
        // Anything dearer than giving up one step cannot win, unless it avoids giving up two.
        let is_hopeless = cost > search.reached_at[state.step] + give_up;
        match work {
            _ if is_hopeless => {}
            Work::Run if settled.insert(state) => search.run(node),
            Work::Run => {}
            Work::Reroute { may_insert } => search.reroute(node, may_insert),
        }
    }
}

impl Search<'_> {
    fn run(&mut self, node: usize) {
        let (trip, state) = (self.trip, self.nodes[node].state);
        let rerouted = state.approach != Approach::Direct;
        let Some(step) = trip.steps.get(state.step).filter(|step| !matches!(step.kind, Kind::Launch | Kind::Close))
        else {
            return self.finish(node, rerouted);
        };
        if trip.guarded[state.step].is_some() {
            let Node { cost, cost_before_detour, .. } = self.nodes[node];
            let state = State { step: state.step + 1, ..state };
            return self.enqueue(Node {
                state,
                cost,
                cost_before_detour,
                parent: node,
                event: Event::Step(Fate::Idle),
            });
        }
        let Some(at) = state.at else { return self.resume(node) };
        let fits = self.fits(state.step, at);
        let can_tell = step.target.is_none_or(|target| trip.context.new.can_tell(target, at.observation));

        let works = if let Some(attempt) = Attempt::new(trip, state.step, at).filter(|_| can_tell) {
            self.attempt(node, &attempt, at, rerouted)
        } else if rerouted && fits != Some(true) {
            false
        } else {
            self.run_unmatched(node, at, fits, can_tell);
            fits != Some(false)
        };
        self.consider_rerouting(node, works);
    }

    /// Returns whether the step simply works.
    fn attempt(&mut self, node: usize, attempt: &Attempt, at: Position, rerouted: bool) -> bool {
        let Node { state, cost: so_far, cost_before_detour, .. } = self.nodes[node];
        let step = &self.trip.steps[state.step];
        let mut works = false;
        for Landing { cost, fate } in attempt.landings(state.approach) {
            let is_far = so_far - cost_before_detour + cost > MOST_FOR_A_MOVE + (self.give_up - GIVE_UP);
            if rerouted && !attempt.on_own_screen && is_far {
                continue;
            }
            works |=
                (attempt.on_own_screen || !rerouted) && cost < detour::LEAST_COST && matches!(fate, Fate::Works { .. });
            match fate.spot() {
                Some(spot) => self.take(node, cost, fate, at.seen_as(spot.observation), Some(spot.element)),
                None => self.advance(node, cost, fate, None),
            }
        }
        if !works && !rerouted {
            let fate = if step.optional || step.pinned || attempt.looks_at_data() {
                Fate::Unchecked
            } else {
                Fate::Lost(attempt.loss())
            };
            match (acts(&step.kind), step.optional) {
                (true, false) => self.advance(node, self.give_up, fate, None),
                _ => self.advance(node, CHECK_FAILS, fate, Some(at)),
            }
        }
        works
    }

    /// A step with no old element: a key, a check of absence, or one that the old evidence does not cover.
    fn run_unmatched(&mut self, node: usize, at: Position, fits: Option<bool>, can_tell: bool) {
        let (trip, index) = (self.trip, self.nodes[node].state.step);
        let (step, new, observation) = (&trip.steps[index], &trip.context.new, at.observation);
        let elsewhere = |cost| if fits == Some(false) { cost } else { 0.0 };
        match (&step.kind, step.target) {
            (Kind::Opaque, _) => self.advance(node, elsewhere(LOOKS_ELSEWHERE), Fate::Unchecked, None),
            (Kind::CheckAbsent, Some(target)) if can_tell => {
                let was_absent =
                    trip.past[index].is_some_and(|past| trip.context.old.first(target, past.observation).is_none());
                // Only where no observation of the screen lacks it, since its data may differ from the test's.
                let all = &trip.context.apps.new.screen(trip.context.apps.new.screen_of(observation)).observations;
                let fate = match new.first(target, observation) {
                    None => Fate::Works { observation, element: None },
                    Some(found)
                        if was_absent
                            && fits == Some(true)
                            && !step.optional
                            && !step.pinned
                            && all.iter().all(|&it| new.first(target, it).is_some()) =>
                    {
                        Fate::Lost(Loss { cause: Cause::ExpectationChanged, observation, nearest: Some(found.element) })
                    }
                    Some(_) => Fate::Unchecked,
                };
                self.advance(node, elsewhere(LOOKS_ELSEWHERE), fate, Some(at));
            }
            (Kind::Key(_) | Kind::Swipe(_), _) => {
                self.take(node, elsewhere(KEY_ELSEWHERE), Fate::Works { observation, element: None }, at, None);
            }
            (kind, target) => match target.and_then(|target| new.on_screen(target, observation, true)) {
                Some(found) => {
                    let fate = Fate::Works { observation: found.observation, element: Some(found.element) };
                    self.take(node, 0.0, fate, at.seen_as(found.observation), Some(found.element));
                }
                None if acts(kind) && !step.optional && *kind != Kind::Type => {
                    self.advance(node, CHECK_FAILS, Fate::Unchecked, None)
                }
                None => self.advance(node, UNSEEN, Fate::Unchecked, Some(at)),
            },
        }
    }

    /// Picks the test up again on the step's own screen, where the evidence does not show the way there.
    fn resume(&mut self, node: usize) {
        let (apps, Node { state, cost, .. }) = (self.trip.context.apps, &self.nodes[node]);
        let (state, cost, step) = (*state, cost + UNSEEN, &self.trip.steps[state.step]);
        let own_screen = self.trip.past[state.step]
            .and_then(|past| Some(apps.likest(past.observation, apps.partner(apps.old.screen_of(past.observation))?)));
        let only_screen = || match &self.trip.context.new.anywhere(step.target.filter(|_| acts(&step.kind))?)[..] {
            [only] if self.trip.past[state.step].is_none() => Some(only.observation),
            _ => None,
        };
        match own_screen.or_else(only_screen) {
            Some(observation) => {
                let state = State { at: Some(Position::at(observation)), ..state };
                self.enqueue(Node { state, cost, cost_before_detour: cost, parent: node, event: Event::Resume });
            }
            None => self.advance(node, UNSEEN, Fate::Unchecked, None),
        }
    }

    /// The test ends, or closes or restarts the app: it should be on the screen where it used to be.
    fn finish(&mut self, node: usize, rerouted: bool) {
        let State { step, at, .. } = self.nodes[node].state;
        let fits = at.and_then(|at| self.fits(step, at));
        self.consider_rerouting(node, fits != Some(false));
        if rerouted && fits != Some(true) {
            return;
        }
        let cost = if self.has_strayed(self.nodes[node].state) { ENDS_ELSEWHERE } else { 0.0 };
        match self.trip.steps.get(step).map(|step| &step.kind) {
            Some(Kind::Launch) => {
                self.launches(step + 1).into_iter().for_each(|at| self.advance(node, cost, Fate::Idle, at))
            }
            Some(_) => self.advance(node, cost, Fate::Idle, None),
            None => {
                let (state, cost) = (self.nodes[node].state, self.nodes[node].cost + cost);
                self.enqueue(Node { state, cost, cost_before_detour: cost, parent: node, event: Event::End });
            }
        }
    }

    fn has_strayed(&self, state: State) -> bool {
        let has_acted = detour::previous_action(self.trip, state.step).is_some();
        has_acted && state.at.and_then(|at| self.fits(state.step, at)) == Some(false)
    }

    fn consider_rerouting(&mut self, node: usize, works: bool) {
        let Node { state, cost, .. } = self.nodes[node];
        self.troubled[state.step] |= !works;
        let may_change = self.trip.steps.get(state.step).is_none_or(|step| !step.pinned && !step.optional);
        if may_change && state.at.is_some() && self.trip.past[state.step].is_some() {
            let work = Work::Reroute { may_insert: !works };
            self.queue.push((priority(cost + detour::LEAST_COST), state.step, Reverse(node), work));
        }
    }

    fn reroute(&mut self, node: usize, may_insert: bool) {
        let (trip, Node { state, cost, cost_before_detour, .. }) = (self.trip, &self.nodes[node]);
        let (state, cost, cost_before_detour) = (*state, *cost, *cost_before_detour);
        let Some(at) = state.at else { return };
        let next =
            |state, price: f32, event| Node { state, cost: cost + price, cost_before_detour, parent: node, event };

        // A menu that still opens is dropped only for the sake of a step soon after that is no longer in it.
        let mut soon =
            (state.step + 1..trip.steps.len()).filter(|&it| trip.guarded[it].is_none()).take(MAX_DROPPED.into());
        let is_needless = may_insert || (soon.any(|it| self.troubled[it]) && detour::is_opener(trip, state.step));
        if state.step < trip.steps.len()
            && state.dropped < MAX_DROPPED
            && is_needless
            && (!state.has_chosen || detour::is_opener(trip, state.step))
            && let Some(price) = detour::drop_cost(trip, state.step, at, state.dropped == 0)
        {
            let state = State {
                step: state.step + 1,
                dropped: state.dropped + 1,
                approach: state.approach.after(price),
                ..state
            };
            self.enqueue(next(state, price, Event::Step(Fate::Dropped)));
        }

        // Replacing a step by other actions is `by_destination`, which has its own safeguards.
        let mut dropped = (0..state.step).rev().filter(|&it| trip.guarded[it].is_none()).take(state.dropped.into());
        let replaces_a_step = dropped.any(|it| !detour::is_opener(trip, it));
        if may_insert && !replaces_a_step && usize::from(state.inserted) + 1 < trip.context.max_path {
            let is_first = state.approach == Approach::Direct;
            let (model, moves) = (trip.context.apps.new, trip.context.apps.new.moves(at));
            let end = |way: &Move| model.screen_of(way.destination.observation);
            for way in &moves {
                if let Some(price) = detour::insert_cost(trip, state.step, at, way, is_first) {
                    let state = State {
                        at: Some(way.destination),
                        inserted: state.inserted + 1,
                        approach: state.approach.after(price),
                        has_chosen: state.has_chosen
                            || price > detour::INSERT_NEW
                            || moves.iter().filter(|it| end(it) == end(way)).count() > 1,
                        ..state
                    };
                    self.enqueue(next(state, price, Event::Insert(way.clone())));
                }
            }
        }
    }

    /// Whether the position shows the screen that the step used to run on. None where that is not known.
    fn fits(&self, step: usize, at: Position) -> Option<bool> {
        let past = self.trip.past[step].filter(|past| past.footing <= Footing::Assumed)?;
        Some(self.trip.context.apps.corresponds(past.observation, at.observation))
    }

    /// The first screens of the new version: those on which the test began, if there are any.
    fn launches(&self, step: usize) -> Vec<Option<Position>> {
        let mut all = self.trip.context.new.launches();
        let fits = |at: &Option<Position>| at.is_some_and(|at| self.fits(step, at) == Some(true));
        if all.iter().any(fits) {
            all.retain(fits);
        }
        all
    }

    fn take(&mut self, node: usize, cost: f32, fate: Fate, at: Position, element: Option<usize>) {
        let step = &self.trip.steps[self.nodes[node].state.step];
        for result in self.trip.context.new.results(step, at, element) {
            self.advance(node, cost, fate.clone(), result);
        }
    }

    fn advance(&mut self, node: usize, cost: f32, fate: Fate, at: Option<Position>) {
        let state = State {
            step: self.nodes[node].state.step + 1,
            at,
            inserted: 0,
            dropped: 0,
            approach: Approach::Direct,
            has_chosen: false,
        };
        let cost = self.nodes[node].cost + cost;
        self.enqueue(Node { state, cost, cost_before_detour: cost, parent: node, event: Event::Step(fate) });
    }

    fn enqueue(&mut self, node: Node) {
        self.queue.push((priority(node.cost), node.state.step, Reverse(self.nodes.len()), Work::Run));
        self.nodes.push(node);
    }

    /// Reads the path to the last node back into fates and detours.
    fn way(&self, last: usize) -> Way {
        let parent =
            |&node: &usize| Some(self.nodes[node].parent).filter(|_| !matches!(self.nodes[node].event, Event::Start));
        let path: Vec<usize> = std::iter::successors(Some(last), parent).collect();
        let mut way = Way {
            fates: Vec::new(),
            arrivals: Vec::new(),
            detours: Vec::new(),
            strayed: None,
            end: self.nodes[last].state.at,
        };
        let mut open: Option<(Position, Detour)> = None;
        let mut in_doubt = false;
        for node in path.into_iter().rev().map(|node| &self.nodes[node]) {
            let from = self.nodes[node.parent].state;
            let is_guard = self.trip.guarded.get(from.step).is_some_and(Option::is_some);
            let landing = match (&node.event, from.at) {
                (Event::Step(Fate::Dropped), Some(at)) => {
                    open.get_or_insert_with(|| (at, Detour::empty())).1.dropped.push(from.step);
                    None
                }
                (Event::Insert(inserted), Some(at)) => {
                    open.get_or_insert_with(|| (at, Detour::empty()))
                        .1
                        .inserted
                        .push((at.observation, inserted.clone()));
                    None
                }
                (Event::Step(fate), _) if !is_guard => Some(Some(fate)),
                (Event::End, _) => Some(None),
                _ => None,
            };
            if let Some(fate) = landing {
                if let Some((start, detour)) = open.take() {
                    let detour =
                        detour::judge(self.trip, Detour { landing: from.step, ..detour }, start, fate, in_doubt);
                    in_doubt |= detour.confidence == Confidence::Review;
                    way.detours.push(detour);
                }
                let works = matches!(fate, Some(Fate::Works { element: Some(_), .. }));
                in_doubt = (in_doubt && !works) || matches!(fate, Some(Fate::Lost(_)));
                if matches!(fate, None | Some(Fate::Idle)) && self.has_strayed(from) {
                    way.strayed = way.strayed.or(from.at.map(|at| (from.step, at.observation)));
                }
            }
            if matches!(node.event, Event::Start | Event::Step(_)) {
                way.arrivals.push(node.state.at.map(|at| at.observation));
            }
            if let Event::Step(fate) = &node.event {
                let mut fate = fate.clone();
                // On its own, this edit would mend a step that the test does not reach.
                let follows_doubt =
                    way.detours.last().is_some_and(|it| it.landing == from.step && it.confidence == Confidence::Review);
                if let (Fate::Relocated(relocation), true) = (&mut fate, follows_doubt) {
                    relocation.confidence = Confidence::Review;
                }
                way.fates.push(fate);
            }
        }
        way
    }
}

impl Detour {
    fn empty() -> Self {
        Self {
            dropped: Vec::new(),
            inserted: Vec::new(),
            landing: 0,
            completes_previous: false,
            confidence: Confidence::Review,
            reason: String::new(),
            runner_up: None,
        }
    }
}

fn priority(cost: f32) -> Reverse<u32> {
    Reverse((cost * 1000.0) as u32)
}
