//! The event sequence model: screens, and the connections that lead from one to another.

mod controls;
mod identity;
mod walk;

use std::cell::OnceCell;
use std::rc::Rc;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_types::files::FileName;

use crate::{Action, Screen};
pub use controls::{ActionKey, ControlKey, keys_of};
pub use identity::{Identity, column, digest, in_status_bar, name, stable_wording, title};
pub use walk::{Move, Position};

pub type ScreenId = NodeIndex;

pub struct Observation {
    pub screen: Rc<Screen>,
    pub file: FileName,
    pub screenshot: Option<FileName>,
    pub activity: Option<String>,
}

/// What was seen, before anything is concluded from it. Observations are named by index.
#[derive(Default)]
pub struct Recording {
    pub observations: Vec<Observation>,
    pub runs: Vec<Run>,
    /// Connections that belong to no run.
    pub connections: Vec<Connection>,
    /// Observations that a user has declared to be one screen.
    pub named_screens: Vec<(String, Vec<usize>)>,
}

/// Observations in order, each with the action that led to the next.
#[derive(Default)]
pub struct Run {
    pub from_launch: bool,
    pub steps: Vec<(usize, Option<Action>)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Connection {
    pub source: usize,
    pub action: Action,
    /// None where the result was not seen.
    pub destination: Option<usize>,
    /// For a source that is an overlay: an observation of the page beneath it, where that is known.
    pub over: Option<usize>,
    /// False where a user added it.
    pub observed: bool,
}

/// The observations that show one screen.
#[derive(Default)]
pub struct ScreenGroup {
    /// Derived from content, so it outlives a new recording.
    pub id: String,
    /// Unique within the model.
    pub name: String,
    pub observations: Vec<usize>,
    pub start: bool,
}

pub struct AppModel {
    pub observations: Vec<Observation>,
    /// The last node stands for every result that was not seen.
    graph: DiGraph<ScreenGroup, (ActionKey, Connection)>,
    screen_of: Vec<ScreenId>,
    control_keys: Vec<OnceCell<Vec<ControlKey>>>,
    runs: walk::Runs,
}

impl Recording {
    pub fn observe(&mut self, observation: Observation) -> usize {
        self.observations.push(observation);
        self.observations.len() - 1
    }
}

impl AppModel {
    pub fn new(recording: Recording) -> Self {
        let Recording { observations, runs, connections, named_screens } = recording;
        let mut graph = DiGraph::new();
        let mut screen_of = vec![ScreenId::end(); observations.len()];
        for group in identity::group(&observations, named_screens) {
            let screen = graph.add_node(group);
            graph[screen].observations.iter().for_each(|&observation| screen_of[observation] = screen);
        }
        let unseen = graph.add_node(ScreenGroup::default());
        let control_keys = observations.iter().map(|_| OnceCell::new()).collect();
        let mut model = Self { observations, graph, screen_of, control_keys, runs: walk::Runs::default() };

        let mut known = FxHashSet::default();
        let observed: Vec<Connection> = runs.iter().flat_map(|run| run.connections(&model)).collect();
        for connection in observed.into_iter().chain(connections) {
            if known.insert(connection.clone()) {
                let from = model.screen_of(connection.source);
                let to = connection.destination.map_or(unseen, |destination| model.screen_of(destination));
                let key = model.action_key(connection.source, &connection.action);
                model.graph.add_edge(from, to, (key, connection));
            }
        }
        for (first, _) in runs.iter().filter(|run| run.from_launch).filter_map(|run| run.steps.first()) {
            model.graph[model.screen_of[*first]].start = true;
        }
        model.runs = walk::Runs::new(&model, &runs);
        model
    }

    pub fn screens(&self) -> impl ExactSizeIterator<Item = ScreenId> + use<> {
        (0..self.graph.node_count() - 1).map(ScreenId::new)
    }

    pub fn screen(&self, id: ScreenId) -> &ScreenGroup {
        &self.graph[id]
    }

    pub fn screen_of(&self, observation: usize) -> ScreenId {
        self.screen_of[observation]
    }

    /// The elements of an observation.
    pub fn view(&self, observation: usize) -> &Screen {
        &self.observations[observation].screen
    }

    /// The screen with this id or name, or with a dump at this path.
    pub fn screen_named(&self, name: &str) -> Option<ScreenId> {
        let has_dump = |id: &ScreenId| {
            self.screen(*id).observations.iter().any(|&observation| self.observations[observation].file.path == name)
        };
        let is_named = |id: &ScreenId| self.screen(*id).id == name || self.screen(*id).name.eq_ignore_ascii_case(name);
        self.screens().find(is_named).or_else(|| self.screens().find(has_dump))
    }

    pub fn connections(&self) -> impl Iterator<Item = &Connection> {
        self.graph.edge_weights().map(|(_, connection)| connection)
    }

    /// One connection for each distinct source screen, action and destination screen. An action whose result was
    /// seen at least once is not also listed without one.
    pub fn distinct_connections(&self) -> Vec<(ActionKey, &Connection)> {
        let mut results: FxHashMap<(ScreenId, ActionKey), Vec<Option<ScreenId>>> = FxHashMap::default();
        let mut all: Vec<_> = self.graph.edge_weights().map(|(key, connection)| (*key, connection)).collect();
        all.sort_by_key(|(_, connection)| (connection.destination.is_none(), !connection.observed));
        all.retain(|(key, connection)| {
            let known = results.entry((self.screen_of(connection.source), *key)).or_default();
            let result = connection.destination.map(|destination| self.screen_of(destination));
            let is_new = !known.contains(&result) && (result.is_some() || known.is_empty());
            known.push(result);
            is_new
        });
        all
    }
}

impl Run {
    fn connections<'a>(&'a self, model: &'a AppModel) -> impl Iterator<Item = Connection> + 'a {
        let mut page = None;
        self.steps.iter().enumerate().filter_map(move |(index, &(source, ref action))| {
            let is_overlay = model.view(source).is_overlay();
            if !is_overlay {
                page = Some(model.screen(model.screen_of(source)).observations[0]);
            }
            let destination = self.steps.get(index + 1).map(|(next, _)| *next);
            Some(Connection {
                source,
                action: action.clone()?,
                destination,
                over: page.filter(|_| is_overlay),
                observed: true,
            })
        })
    }
}
