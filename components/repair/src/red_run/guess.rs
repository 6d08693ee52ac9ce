//! Ranks a screen's elements by their likeness to what a locator says.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapmend_matching::{Candidate, Profile};
use tapmend_script::{Kind, Step, Suite, TargetId, Test};
use tapmend_types::changes::Confidence;
use tapmend_ui::{Element, Locator, Rect, Screen};

use crate::apps::{Apps, Spot};
use crate::course::{Basis, Relocation, acts, shows_wording};

const LEAST_PROBABILITY: f32 = 0.35;
/// Where not even the screen is known.
const LEAST_PROBABILITY_ANYWHERE: f32 = 0.45;

/// Turns the likeness of two ids into about the probability that they name one element.
const ID_WEIGHT: f32 = 0.7;

pub struct Guesser<'a> {
    pub suite: &'a Suite,
    pub apps: &'a Apps<'a>,
    likeliest_screens: RefCell<FxHashMap<TargetId, Option<usize>>>,
}

impl<'a> Guesser<'a> {
    pub fn new(suite: &'a Suite, apps: &'a Apps<'a>) -> Self {
        Self { suite, apps, likeliest_screens: RefCell::default() }
    }

    pub fn relocation(&self, test: &Test, step: usize, observation: usize) -> Option<Relocation> {
        let ranked = self.ranked(test, step, observation);
        let best = ranked.first().filter(|best| best.probability >= LEAST_PROBABILITY && !test.steps[step].pinned)?;
        Some(Relocation {
            to: Spot { observation, element: best.element },
            basis: Basis::Role("it is the element most like the locator's own words; the old version was not seen"),
            confidence: Confidence::Review,
            finds_instead: None,
            runner_up: ranked.get(1).map(|other| other.element),
            leads_alike: None,
        })
    }

    /// For a locator that finds nothing on any screen: the one where something is most like it.
    pub fn likeliest_screen(&self, test: &Test, step: usize) -> Option<usize> {
        let model = self.apps.new;
        let search = || {
            let shown = model.screens().map(|screen| model.screen(screen).observations[0]);
            let finds_nothing = (0..model.observations.len()).all(|it| self.finds_nothing(&test.steps[step], it));
            let best = shown
                .filter(|_| finds_nothing)
                .filter_map(|it| Some((it, self.ranked(test, step, it).first()?.probability)));
            best.filter(|(_, probability)| *probability >= LEAST_PROBABILITY_ANYWHERE)
                .max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let target = test.steps[step].target?;
        *self
            .likeliest_screens
            .borrow_mut()
            .entry(target)
            .or_insert_with(|| search().map(|(observation, _)| observation))
    }

    pub fn only_start(&self) -> Option<usize> {
        match self.apps.new.starts() {
            [only] => Some(only.observation),
            _ => None,
        }
    }

    /// The element that the step's locator finds there.
    pub fn first(&self, step: &Step, observation: usize) -> Option<usize> {
        self.locator(step)?.find(self.apps.new.view(observation)).ok()?.first().copied()
    }

    /// False also where that cannot be told.
    pub fn finds_nothing(&self, step: &Step, observation: usize) -> bool {
        let found = self.locator(step).map(|locator| locator.find(self.apps.new.view(observation)));
        matches!(found, Some(Ok(found)) if found.is_empty())
    }

    pub fn keeps_wording(&self, step: &Step, spot: Spot) -> bool {
        self.locator(step)
            .is_some_and(|locator| shows_wording(locator, self.apps.new.view(spot.observation), spot.element))
    }

    /// Likeliest first, without the controls that the test's other actions find.
    fn ranked(&self, test: &Test, step: usize, observation: usize) -> Vec<Candidate> {
        let (own, view) = (&test.steps[step], self.apps.new.view(observation));
        let Some(portrait) = self.locator(own).and_then(Locator::portrait) else { return Vec::new() };
        let mut ranked = match portrait.caption() {
            "" => by_id(portrait.short_id(), view, acts(&own.kind)),
            _ => {
                tapmend_matching::find_moved(&profile(portrait, &own.kind, view), 1, self.apps.new_profile(observation))
            }
        };
        ranked.retain(|candidate| {
            let is_its = |found: usize| view.tap_owner(found) == view.tap_owner(candidate.element);
            let is_taken = test
                .steps
                .iter()
                .filter(|other| acts(&other.kind))
                .any(|other| self.first(other, observation).is_some_and(is_its));
            !is_taken && (own.kind != Kind::Type || view[candidate.element].is_input())
        });
        ranked
    }

    fn locator(&self, step: &Step) -> Option<&Locator> {
        self.suite.targets[step.target?.0].locator.as_ref().ok()
    }
}

/// The matcher's odds lean on names and places, and an id has neither, so its words are compared directly.
fn by_id(id: &str, view: &Screen, is_action: bool) -> Vec<Candidate> {
    let can_be = |&element: &usize| !is_action || view[element].is_input() || view.takes_taps(view.tap_owner(element));
    let candidate = |element: usize| Candidate {
        element,
        probability: ID_WEIGHT * tapmend_matching::id_similarity(id, &view[element]),
    };
    let mut ranked: Vec<Candidate> =
        (0..view.elements().len()).filter(can_be).map(candidate).filter(|it| it.probability > 0.0).collect();
    ranked.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    ranked.dedup_by_key(|candidate| view.tap_owner(candidate.element));
    ranked
}

/// A screen like `view` that holds nothing but the portrayed element, at index 1.
fn profile(mut portrait: Element, kind: &Kind, view: &Screen) -> Profile {
    if portrait.class.is_empty() && *kind == Kind::Type {
        "android.widget.EditText".clone_into(&mut portrait.class);
    }
    let page = Element { bounds: Rect { x: 0, y: 0, width: view.width, height: view.height }, ..Element::default() };
    let bounds = Rect { x: 0, y: view.height / 2, width: view.width / 3, height: view.height / 16 };
    let element = Element { parent: Some(0), bounds, clickable: acts(kind), ..portrait };
    Profile::new(Rc::new(Screen::new(view.platform, view.package.clone(), vec![page, element])))
}
