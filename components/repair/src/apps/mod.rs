//! The two versions of the app, side by side.

mod changes;
mod fitness;
mod pairing;
mod similarity;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapmend_matching::{Candidate, Match, Profile};
use tapmend_types::changes::Sighting;
use tapmend_types::decisions::Decision;
use tapmend_ui::model::{AppModel, ControlKey, ScreenId};

pub use changes::{changes, screen_indices};
pub use fitness::{Unfit, unfitness};
use pairing::Pairing;
use similarity::Similarity;

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

/// An element of an observation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub observation: usize,
    pub element: usize,
}

pub struct Version {
    pub model: AppModel,
    profiles: Vec<OnceCell<Profile>>,
    failures: Vec<OnceCell<bool>>,
}

pub struct Apps<'a> {
    pub old: &'a AppModel,
    pub new: &'a AppModel,
    /// Why some `pair` and `split` decisions were not applied.
    pub stale_decisions: Vec<String>,
    versions: [&'a Version; 2],
    similarity: Similarity<'a>,
    pairing: Pairing,
    matches: Memo<(usize, usize), Rc<[Match]>>,
    moves: Memo<(Spot, usize), Rc<[Candidate]>>,
    correspondence: Memo<(ScreenId, ScreenId), bool>,
}

impl Spot {
    /// Names its control in every observation of the screen.
    pub fn control(self, model: &AppModel) -> (ScreenId, ControlKey) {
        (model.screen_of(self.observation), model.control_key(self.observation, self.element))
    }
}

impl Version {
    pub fn new(model: AppModel) -> Self {
        let profiles = model.observations.iter().map(|_| OnceCell::new()).collect();
        Self { profiles, failures: vec![OnceCell::new(); model.observations.len()], model }
    }

    fn profile(&self, observation: usize) -> &Profile {
        self.profiles[observation].get_or_init(|| Profile::new(self.model.observations[observation].screen.clone()))
    }
}

impl<'a> Apps<'a> {
    pub fn new(old: &'a Version, new: &'a Version, decisions: &[Decision]) -> Self {
        let mut apps = Self {
            old: &old.model,
            new: &new.model,
            stale_decisions: Vec::new(),
            versions: [old, new],
            similarity: Similarity::new(&old.model, &new.model),
            pairing: Pairing::default(),
            matches: RefCell::default(),
            moves: RefCell::default(),
            correspondence: RefCell::default(),
        };
        (apps.pairing, apps.stale_decisions) = Pairing::new(&apps, decisions);
        apps
    }

    /// What each element of an old observation became in a new one.
    pub fn matches(&self, old: usize, new: usize) -> Rc<[Match]> {
        let compute = || tapmend_matching::match_screens(self.versions[0].profile(old), self.versions[1].profile(new));
        self.matches.borrow_mut().entry((old, new)).or_insert_with(|| compute().into()).clone()
    }

    /// Where an old element may have moved to on an unrelated new screen.
    pub fn moved(&self, old: Spot, new: usize) -> Rc<[Candidate]> {
        let [before, after] = self.versions;
        let compute = || tapmend_matching::find_moved(before.profile(old.observation), old.element, after.profile(new));
        self.moves.borrow_mut().entry((old, new)).or_insert_with(|| compute().into()).clone()
    }

    /// Whether a new observation is an error message.
    pub fn reports_failure(&self, new: usize) -> bool {
        *self.versions[1].failures[new].get_or_init(|| crate::roles::reports_failure(self.new.view(new)))
    }

    pub fn new_profile(&self, observation: usize) -> &Profile {
        self.versions[1].profile(observation)
    }

    pub fn explain(&self, old: Spot, new: Spot) -> String {
        let [before, after] = self.versions;
        tapmend_matching::explain(
            before.profile(old.observation),
            old.element,
            after.profile(new.observation),
            new.element,
        )
    }

    /// The control of `old` that the new control at `new` comes from, if any.
    pub fn origin_of_control(&self, old: usize, new: Spot) -> Option<usize> {
        let (before, after) = (self.old.view(old), self.new.view(new.observation));
        let owner = after.tap_owner(new.element);
        let matches = self.matches(old, new.observation);
        let claims = matches.iter().enumerate().filter_map(|(element, found)| Some((element, found.best?)));
        // A label that became a button is a new control.
        let could_be = |element: usize| before.takes_taps(before.tap_owner(element)) || !after.takes_taps(owner);
        let claims = claims.filter(|(element, best)| after.tap_owner(best.element) == owner && could_be(*element));
        claims.max_by(|a, b| a.1.probability.total_cmp(&b.1.probability)).map(|(element, _)| before.tap_owner(element))
    }

    /// The observation of the old screen that a new observation's screen comes from.
    pub fn origin(&self, new: usize) -> Option<usize> {
        let screen = self.pairing.origins.get(&self.new.screen_of(new))?;
        Some(self.old.screen(*screen).observations[0])
    }

    /// The new screen that an old one became.
    pub fn partner(&self, old: ScreenId) -> Option<ScreenId> {
        self.pairing.partners.get(&old).copied()
    }

    /// Whether no old screen is this one by name. Two tips or prompts can be paired for their layout alone.
    pub fn is_added(&self, new: usize) -> bool {
        let screen = self.new.screen_of(new);
        self.pairing.origins.get(&screen).is_none_or(|&old| self.is_retitled((old, screen)))
    }

    /// The converse of `is_added`.
    pub fn is_removed(&self, old: usize) -> bool {
        let screen = self.old.screen_of(old);
        self.partner(screen).is_none_or(|new| self.is_retitled((screen, new)))
    }

    fn is_retitled(&self, screens: (ScreenId, ScreenId)) -> bool {
        self.similarity.of_screens(screens).same_title == Some(false)
    }

    /// Whether a new observation shows the same screen as an old one. One screen can have several states that
    /// the model keeps apart, so this is wider than the one-to-one pairing.
    pub fn corresponds(&self, old: usize, new: usize) -> bool {
        let screens = (self.old.screen_of(old), self.new.screen_of(new));
        *self.correspondence.borrow_mut().entry(screens).or_insert_with(|| self.pairing.admits(self, screens))
    }

    /// The observation of a new screen that is most like an old observation.
    pub fn likest(&self, old: usize, new: ScreenId) -> usize {
        self.similarity.likest(old, new)
    }

    pub fn old_sighting(&self, observation: usize, element: Option<usize>) -> Sighting {
        sighting(self.old, 0, observation, element)
    }

    pub fn new_sighting(&self, observation: usize, element: Option<usize>) -> Sighting {
        sighting(self.new, self.first_new_index(), observation, element)
    }

    /// With no old evidence, the new version stands on both sides and its observations count from 0.
    fn first_new_index(&self) -> usize {
        if std::ptr::eq(self.old, self.new) { 0 } else { self.old.observations.len() }
    }
}

pub fn screen_name(model: &AppModel, observation: usize) -> &str {
    &model.screen(model.screen_of(observation)).name
}

fn sighting(model: &AppModel, first_index: usize, observation: usize, element: Option<usize>) -> Sighting {
    let view = model.view(observation);
    Sighting {
        observation: (first_index + observation) as u32,
        element: element.map(|element| element as u32),
        path: element.map(|element| view.path(element)),
        label: element.map(|element| view.label(element)).unwrap_or_default(),
        screen: screen_name(model, observation).to_owned(),
    }
}
