//! Follows each test through the old version (`past`), then finds its cheapest way through the new one (`search`).

mod choices;
mod detour;
mod finder;
mod guards;
mod landing;
mod past;
mod search;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapmend_script::{Kind, Step, Suite};
use tapmend_types::changes::Confidence;
use tapmend_types::findings::Cause;
use tapmend_ui::model::{Move, Position};
use tapmend_ui::{Action, Locator};

use crate::apps::{Apps, Spot};
pub use choices::{Choices, step_key};
use finder::Finder;
pub use landing::shows_wording;
pub use past::{Footing, Past};

/// What becomes of one test. `past`, `guarded` and `fates` are indexed by step.
pub struct Course {
    /// One longer than the steps: the last is the screen that the test ended on.
    pub past: Vec<Option<Past>>,
    /// For a wait or check on the very element that is acted on next: that action.
    pub guarded: Vec<Option<usize>>,
    pub fates: Vec<Fate>,
    /// The new observation that the step before left the app on. One longer than the steps, like `past`.
    pub arrivals: Vec<Option<usize>>,
    pub detours: Vec<Detour>,
    /// Where the test ends or closes the app on another screen than it used to: that step, and the new observation.
    pub strayed: Option<(usize, usize)>,
}

/// Observations and spots here are of the new version.
#[derive(Clone, Debug)]
pub enum Fate {
    /// It neither finds nor presses anything.
    Idle,
    Unchecked,
    /// It ran in a real test run, on a screen that was not recorded.
    Passed,

    Works {
        observation: usize,
        element: Option<usize>,
    },
    Relocated(Relocation),
    Dropped,
    Lost(Loss),
    /// It guards an action that is lost.
    Stranded {
        observation: usize,
    },
}

#[derive(Clone, Debug)]
pub struct Relocation {
    pub to: Spot,
    pub basis: Basis,
    pub confidence: Confidence,
    /// What the locator finds now, if it still finds something.
    pub finds_instead: Option<usize>,
    pub runner_up: Option<usize>,
    /// Whether it leads to the screen that the old element led to.
    pub leads_alike: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    Matched,
    /// Found on another screen.
    Moved,
    /// Unlike the old element, but the one way to the same screen.
    Destination,
    /// Unlike the old element, but it plays the same part, as these words say.
    Role(&'static str),
    Chosen,
}

#[derive(Clone, Debug)]
pub struct Loss {
    pub cause: Cause,
    pub observation: usize,
    /// What the locator finds now, what shows other words, or what came closest.
    pub nearest: Option<usize>,
}

/// Steps dropped and actions inserted in one place.
#[derive(Clone, Debug)]
pub struct Detour {
    pub dropped: Vec<usize>,
    /// Each with the observation it is taken on.
    pub inserted: Vec<(usize, Move)>,
    /// The step that follows it, or the number of steps at the test's end.
    pub landing: usize,
    /// Whether it finishes what the step before began, as a confirmation does, or else leads up to the step after.
    pub completes_previous: bool,
    pub confidence: Confidence,
    pub reason: String,
    /// Another action that leads to the same screen.
    pub runner_up: Option<Spot>,
}

/// What following any test needs.
struct Context<'a> {
    suite: &'a Suite,
    apps: &'a Apps<'a>,
    old: Finder<'a>,
    new: Finder<'a>,
    choices: &'a Choices<'a>,
    max_path: usize,
}

/// One test, with what is known of it in the old version.
struct Trip<'a> {
    context: &'a Context<'a>,
    steps: &'a [Step],
    past: &'a [Option<Past>],
    guarded: &'a [Option<usize>],
}

/// Where a test starts or ends in the two versions. None where that is not known.
type Ends = (Option<Position>, Option<Position>);

pub fn follow_tests<'a>(suite: &'a Suite, apps: &'a Apps, choices: &'a Choices, max_path: usize) -> Vec<Rc<Course>> {
    let (old, new) = (Finder::new(suite, apps.old), Finder::new(suite, apps.new));
    let context = Context { suite, apps, old, new, choices, max_path };
    // Data-driven tests differ only in what they type.
    let mut followed: FxHashMap<_, (Rc<Course>, Ends)> = FxHashMap::default();
    let mut ends: Ends = (None, None);
    let courses = suite.tests.iter().map(|test| {
        let start = test.continues.then_some(ends);
        let shape: Vec<_> =
            test.steps.iter().map(|step| (&step.kind, step.target, step.optional, step.pinned)).collect();
        let known = followed.entry((shape, start)).or_insert_with(|| follow(&context, &test.steps, start));
        ends = known.1;
        known.0.clone()
    });
    courses.collect()
}

/// Each test as it runs on the old side of `apps`, with every fate still open.
pub fn on_one_version<'a>(suite: &'a Suite, apps: &'a Apps) -> Vec<Course> {
    let (old, new) = (Finder::new(suite, apps.old), Finder::new(suite, apps.new));
    let context = Context { suite, apps, old, new, choices: &Choices::new(&[], apps), max_path: 0 };
    let mut end = None;
    let courses = suite.tests.iter().map(|test| {
        let past;
        (past, end) = past::simulate(&context, &test.steps, test.continues.then_some(end));
        let open =
            |step: &Step| if matches!(step.kind, Kind::Launch | Kind::Close) { Fate::Idle } else { Fate::Unchecked };
        let (guarded, fates) = (guards::find(&context, &test.steps, &past), test.steps.iter().map(open).collect());
        Course { arrivals: vec![None; past.len()], past, guarded, fates, detours: Vec::new(), strayed: None }
    });
    courses.collect()
}

/// `start` is none for a test that begins at launch.
fn follow(context: &Context, steps: &[Step], start: Option<Ends>) -> (Rc<Course>, Ends) {
    let (past, old_end) = past::simulate(context, steps, start.map(|start| start.0));
    let guarded = guards::find(context, steps, &past);
    let trip = Trip { context, steps, past: &past, guarded: &guarded };
    let mut way = search::cheapest(&trip, start.map(|start| start.1));
    refuse_merges(&trip, &mut way.fates);
    guards::settle(&trip, &mut way.fates);
    let course =
        Course { fates: way.fates, arrivals: way.arrivals, detours: way.detours, strayed: way.strayed, past, guarded };
    (Rc::new(course), (old_end, way.end))
}

/// A test that uses two controls which are now one cannot mean what it did.
fn refuse_merges(trip: &Trip, fates: &mut [Fate]) {
    let apps = trip.context.apps;
    let mut pairs = Vec::new();
    if fates.iter().any(|fate| matches!(fate, Fate::Relocated(_))) {
        let pair = |(step, fate): (usize, &Fate)| {
            Some((step, trip.old_spot(step)?.control(apps.old), fate.spot()?.control(apps.new)))
        };
        pairs.extend(fates.iter().enumerate().filter(|(step, _)| acts(&trip.steps[*step].kind)).filter_map(pair));
    }
    for (step, old, new) in &pairs {
        let is_merged = pairs.iter().any(|(_, other, same)| same == new && other.0 == old.0 && other.1 != old.1);
        if let (true, Fate::Relocated(Relocation { to, basis: Basis::Matched | Basis::Destination, .. })) =
            (is_merged, &fates[*step])
        {
            let loss = Loss { cause: Cause::ElementGone, observation: to.observation, nearest: Some(to.element) };
            fates[*step] = Fate::Lost(loss);
        }
    }
}

impl Context<'_> {
    fn locator(&self, step: &Step) -> Option<&Locator> {
        self.suite.targets[step.target?.0].locator.as_ref().ok()
    }
}

impl Trip<'_> {
    /// The old element of a step.
    fn old_spot(&self, step: usize) -> Option<Spot> {
        self.past[step].as_ref()?.spot()
    }

    /// The old observation that a step led to, where the test really ran that way.
    fn old_result(&self, step: usize) -> Option<usize> {
        self.past[step].as_ref().filter(|past| past.footing <= Footing::Assumed)?.result
    }

    /// Whether the step led to a screen that the test had not been on. A step that leads back, as Save and
    /// Discard both do, is there for its effect, and its destination says nothing about it.
    fn led_onward(&self, step: usize) -> bool {
        let old = self.context.apps.old;
        self.old_result(step).is_some_and(|result| {
            let mut visited = self.past[..=step].iter().flatten();
            visited.all(|past| old.screen_of(past.observation) != old.screen_of(result))
        })
    }
}

impl Fate {
    pub fn spot(&self) -> Option<Spot> {
        match self {
            Self::Works { observation, element } => Some(Spot { observation: *observation, element: (*element)? }),
            Self::Relocated(relocation) => Some(relocation.to),
            _ => None,
        }
    }

    pub fn observation(&self) -> Option<usize> {
        match self {
            Self::Works { observation, .. } | Self::Stranded { observation } => Some(*observation),
            Self::Relocated(relocation) => Some(relocation.to.observation),
            Self::Lost(loss) => Some(loss.observation),
            Self::Idle | Self::Unchecked | Self::Passed | Self::Dropped => None,
        }
    }
}

/// Whether a step does something to the app, as opposed to looking at it.
pub fn acts(kind: &Kind) -> bool {
    matches!(kind, Kind::Tap | Kind::LongPress | Kind::Type | Kind::Key(_) | Kind::Swipe(_))
}

/// The action that a step takes, given the element that its locator finds.
pub fn action_of(kind: &Kind, element: Option<usize>) -> Option<Action> {
    match kind {
        Kind::Tap => element.map(Action::Tap),
        Kind::LongPress => element.map(Action::LongPress),
        Kind::Type => element.map(|element| Action::Type { element, text: String::new() }),
        Kind::Key(key) => Some(Action::Key(key.clone())),
        Kind::Swipe(direction) => direction.map(Action::Swipe),
        _ => None,
    }
}

pub fn sure_if(is_sure: bool) -> Confidence {
    if is_sure { Confidence::Sure } else { Confidence::Review }
}
