//! Following actions through the model.
//!
//! One dialog or menu can serve several flows, so where an action leads may depend on the way there. A position
//! therefore remembers how far it has kept to a recorded run, and which page lies beneath an overlay.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ActionKey, AppModel, Connection, Run, ScreenId};
use crate::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub observation: usize,
    /// The point in the recorded runs that the same actions reach from launch.
    moment: Option<u32>,
    /// For an overlay, the page beneath it.
    over: Option<usize>,
}

/// A known way to leave a position.
#[derive(Clone, Debug)]
pub struct Move {
    /// On the position's own observation.
    pub action: Action,
    pub destination: Position,
    pub observed: bool,
}

/// The runs from launch, merged where they begin alike.
#[derive(Default)]
pub struct Runs {
    starts: Vec<Position>,
    /// Empty where the action was taken but its result not seen.
    results: FxHashMap<(u32, ActionKey), Vec<Position>>,
    /// The observations that only a swipe was seen to reach.
    scrolled: FxHashSet<usize>,
    /// Each screen's connections by action, in the order first seen.
    exits: FxHashMap<ScreenId, Vec<(ActionKey, Vec<Connection>)>>,
}

impl Position {
    /// A position reached in no known way.
    pub fn at(observation: usize) -> Self {
        Self { observation, moment: None, over: None }
    }

    /// The same point in the run, seen in another observation of the screen.
    pub fn seen_as(self, observation: usize) -> Self {
        Self { observation, ..self }
    }
}

impl Runs {
    pub fn new(model: &AppModel, runs: &[Run]) -> Self {
        let mut merged = Self::default();
        let mut moments = 0..;
        let mut enter = |known: &mut Vec<Position>, observation: usize| {
            let same = known.iter().find(|it| model.screen_of(it.observation) == model.screen_of(observation));
            same.copied().unwrap_or_else(|| {
                known.push(Position { observation, moment: moments.next(), over: None });
                known[known.len() - 1]
            })
        };
        for run in runs.iter().filter(|run| run.from_launch && !run.steps.is_empty()) {
            let mut position = enter(&mut merged.starts, run.steps[0].0);
            for (index, (observation, action)) in run.steps.iter().enumerate() {
                let (Some(action), Some(moment)) = (action, position.moment) else { continue };
                let results = merged.results.entry((moment, model.action_key(*observation, action))).or_default();
                if let Some((next, _)) = run.steps.get(index + 1) {
                    position = enter(results, *next);
                }
            }
        }
        for (key, connection) in model.graph.edge_weights().filter(|(_, it)| it.destination.is_some()) {
            let exits = merged.exits.entry(model.screen_of(connection.source)).or_default();
            match exits.iter_mut().find(|(known, _)| known == key) {
                Some((_, connections)) => connections.push(connection.clone()),
                None => exits.push((*key, vec![connection.clone()])),
            }
        }
        let (swipes, others): (Vec<_>, Vec<_>) =
            model.connections().partition(|it| matches!(it.action, Action::Swipe(_)));
        merged.scrolled = swipes.iter().filter_map(|swipe| swipe.destination).collect();
        let entered = others.iter().filter(|it| it.destination != Some(it.source)).filter_map(|it| it.destination);
        for observation in entered.chain(merged.starts.iter().map(|start| start.observation)) {
            merged.scrolled.remove(&observation);
        }
        merged
    }
}

impl AppModel {
    /// Where the app was seen to open: one position for each such screen.
    pub fn starts(&self) -> &[Position] {
        &self.runs.starts
    }

    /// Whether what the observation shows comes into view only by swiping.
    pub fn is_scrolled(&self, observation: usize) -> bool {
        self.runs.scrolled.contains(&observation)
    }

    /// Where the action is known to lead: one position for each screen, and none if its result was not seen.
    pub fn follow(&self, from: Position, action: &Action) -> Vec<Position> {
        let key = self.action_key(from.observation, action);
        let connections = self.exits(from).iter().find(|(known, _)| *known == key).map_or(&[][..], |(_, all)| all);
        let recorded = from.moment.and_then(|moment| self.runs.results.get(&(moment, key)));
        let mut results = match recorded.filter(|_| connections.iter().all(|connection| connection.observed)) {
            Some(results) => results.clone(),
            None => self.generalise(from, connections),
        };
        let page = if self.view(from.observation).is_overlay() { from.over } else { Some(from.observation) };
        for result in results.iter_mut().filter(|result| self.view(result.observation).is_overlay()) {
            result.over = page;
        }
        results
    }

    /// Where an action leads when no run took it at this point, judged by where it led at others.
    fn generalise(&self, from: Position, connections: &[Connection]) -> Vec<Position> {
        let screen = |observation: Option<usize>| observation.map(|observation| self.screen_of(observation));
        let applies =
            |it: &&Connection| it.over.is_none() || from.over.is_none() || screen(it.over) == screen(from.over);
        let mut fitting: Vec<&Connection> = connections.iter().filter(applies).collect();
        if fitting.is_empty() {
            // An overlay that closed over other pages closes over this one. Where else it leads is not known.
            let closes =
                !connections.is_empty() && connections.iter().all(|it| screen(it.destination) == screen(it.over));
            return from.over.filter(|_| closes).map(Position::at).into_iter().collect();
        }
        fitting.sort_by_key(|connection| connection.source != from.observation);
        let mut results: Vec<Position> = Vec::new();
        for destination in fitting.iter().filter_map(|connection| connection.destination) {
            if results.iter().all(|known| self.screen_of(known.observation) != self.screen_of(destination)) {
                results.push(Position::at(destination));
            }
        }
        results
    }

    /// Every tap, long press, key and swipe that can be taken here and whose result was seen.
    pub fn moves(&self, from: Position) -> Vec<Move> {
        let mut moves = Vec::new();
        for Connection { source, action, observed, .. } in self.exits(from).iter().map(|(_, all)| &all[0]) {
            let here = |element: usize| self.same_element((*source, element), from.observation);
            let action = match action {
                Action::Tap(element) => here(*element).map(Action::Tap),
                Action::LongPress(element) => here(*element).map(Action::LongPress),
                Action::Key(_) | Action::Swipe(_) => Some(action.clone()),
                Action::Type { .. } | Action::Other => None,
            };
            let Some(action) = action else { continue };
            let reach = |destination| Move { action: action.clone(), destination, observed: *observed };
            moves.extend(self.follow(from, &action).into_iter().map(reach));
        }
        moves
    }

    fn exits(&self, from: Position) -> &[(ActionKey, Vec<Connection>)] {
        self.runs.exits.get(&self.screen_of(from.observation)).map_or(&[], Vec::as_slice)
    }
}
