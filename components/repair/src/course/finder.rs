//! Resolves a suite's locators in one version, each once for each observation.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapmend_script::{Kind, Step, Suite, TargetId};
use tapmend_ui::locator::LocatorError;
use tapmend_ui::model::{AppModel, Position};

use super::{action_of, acts};
use crate::apps::Spot;

/// How many of a screen's observations are searched when the test is not known to be on that screen.
const OBSERVATIONS_SAMPLED: usize = 8;

pub struct Finder<'a> {
    suite: &'a Suite,
    model: &'a AppModel,
    hits: RefCell<FxHashMap<(TargetId, usize), Hit>>,
    anywhere: RefCell<FxHashMap<TargetId, Rc<[Spot]>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Hit {
    First(usize),
    Nothing,
    CannotTell,
}

impl<'a> Finder<'a> {
    pub fn new(suite: &'a Suite, model: &'a AppModel) -> Self {
        Self { suite, model, hits: RefCell::default(), anywhere: RefCell::default() }
    }

    /// The element that an action would take.
    pub fn first(&self, target: TargetId, observation: usize) -> Option<Spot> {
        match self.hit(target, observation) {
            Hit::First(element) => Some(Spot { observation, element }),
            Hit::Nothing | Hit::CannotTell => None,
        }
    }

    pub fn can_tell(&self, target: TargetId, observation: usize) -> bool {
        self.hit(target, observation) != Hit::CannotTell
    }

    /// Looks in the other observations of the screen too, since a recording's data may not be the test's.
    pub fn on_screen(&self, target: TargetId, observation: usize, may_scroll: bool) -> Option<Spot> {
        self.first(target, observation).or_else(|| {
            let all = &self.model.screen(self.model.screen_of(observation)).observations;
            let in_view = all.iter().filter(|&&other| may_scroll || !self.model.is_scrolled(other));
            in_view.into_iter().find_map(|&other| self.first(target, other))
        })
    }

    /// One spot on each screen where the locator finds something.
    pub fn anywhere(&self, target: TargetId) -> Rc<[Spot]> {
        let search = || {
            let on = |screen| {
                let sampled = self.model.screen(screen).observations.iter().take(OBSERVATIONS_SAMPLED);
                sampled.into_iter().find_map(|&observation| self.first(target, observation))
            };
            self.model.screens().filter_map(on).collect()
        };
        self.anywhere.borrow_mut().entry(target).or_insert_with(search).clone()
    }

    /// Where the step may leave the app. None stands for a result that was not seen.
    pub fn results(&self, step: &Step, at: Position, element: Option<usize>) -> Vec<Option<Position>> {
        let known = action_of(&step.kind, element).map(|action| self.model.follow(at, &action)).unwrap_or_default();
        let only_focuses =
            step.kind == Kind::Tap && element.is_some_and(|it| self.model.view(at.observation)[it].is_input());
        let stays = !acts(&step.kind) || only_focuses || matches!(step.kind, Kind::Type | Kind::Swipe(_));
        if known.is_empty() { vec![stays.then_some(at)] } else { known.into_iter().map(Some).collect() }
    }

    pub fn launches(&self) -> Vec<Option<Position>> {
        match self.model.starts() {
            [] => vec![None],
            starts => starts.iter().copied().map(Some).collect(),
        }
    }

    fn hit(&self, target: TargetId, observation: usize) -> Hit {
        let resolve = || {
            let Ok(locator) = &self.suite.targets[target.0].locator else { return Hit::CannotTell };
            match locator.find(self.model.view(observation)) {
                Ok(found) => found.first().map_or(Hit::Nothing, |&element| Hit::First(element)),
                Err(LocatorError::Invalid(_)) => Hit::Nothing,
                Err(LocatorError::Unsupported(_)) => Hit::CannotTell,
            }
        };
        *self.hits.borrow_mut().entry((target, observation)).or_insert_with(resolve)
    }
}
