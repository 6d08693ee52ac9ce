//! Sorts a failure by its cause.

use tapmend_script::results::Failure;
use tapmend_script::{Kind, Test};
use tapmend_types::findings::Cause;
use tapmend_ui::{Action, Screen};

use super::Guesser;
use crate::apps::screen_name;
use crate::roles;

/// What the drivers say when the app or their own helper has died, in lower case.
const DEATH_NOTICES: [&str; 4] = [
    "instrumentation process is not running",
    "possibly crashed",
    "session is either terminated or not started",
    "socket hang up",
];
const CRASH_DIALOG_IDS: [&str; 3] = ["android:id/aerr_close", "android:id/aerr_restart", "android:id/aerr_wait"];

pub struct Diagnosis {
    pub cause: Cause,
    /// Follows the step's locator in a sentence.
    pub summary: String,
    pub reason: String,
    pub observation: Option<usize>,
    pub element: Option<usize>,
    /// False where the failed call is not one of the test's steps.
    pub has_step: bool,
}

/// None where the step's locator finds nothing on a screen of the running app, so that another element may do.
pub fn of_failure(
    guesser: &Guesser,
    test: &Test,
    step: usize,
    failure: &Failure,
    screen: Option<usize>,
) -> Option<Diagnosis> {
    let (step, view) = (&test.steps[step], screen.map(|observation| guesser.apps.new.view(observation)));
    let element = screen.and_then(|observation| guesser.first(step, observation));
    let say = |cause, summary: &str, reason: &str| {
        Some(Diagnosis { observation: screen, element, ..Diagnosis::new(cause, summary, reason) })
    };
    let could_not_find = ["did not match", "did not appear", "should have contained", "should be visible"];
    let was_missing = could_not_find.iter().any(|words| failure.message.contains(words));
    match (by_message(failure), view) {
        (Some(diagnosis), _) => Some(diagnosis),
        (_, Some(view)) if shows_crash(view) => say(
            Cause::Crash,
            "failed because the app was no longer running",
            "the screen shows a crash dialog or the launcher",
        ),
        (_, None) => say(
            Cause::NoEvidence,
            "failed, and its screen was not logged",
            "run the suite with tapmend's listener, which logs the screen of each failure",
        ),
        _ if element.is_some() && was_missing && step.kind != Kind::CheckAbsent => say(
            Cause::Timing,
            "was there a moment after the step gave up",
            "the locator is right; wait for the element, or wait longer",
        ),
        _ if element.is_some() && matches!(step.kind, Kind::Check | Kind::CheckAbsent | Kind::Wait) => say(
            Cause::ExpectationChanged,
            "is not as the check expects",
            "what a check expects is never changed; the app may have a bug",
        ),
        (_, Some(view)) if element.is_none() && is_loading(view) => {
            say(Cause::Timing, "failed while the screen was still loading", "wait for the element, or wait longer")
        }
        _ if screen.is_some_and(|observation| guesser.finds_nothing(step, observation)) => None,
        _ => say(Cause::NoEvidence, "failed for a reason that its screen does not show", "see the run's own log"),
    }
}

pub fn without_a_step(failure: &Failure) -> Diagnosis {
    let unknown = || Diagnosis::new(Cause::NoEvidence, "failed outside its steps on the app", "see the run's own log");
    Diagnosis { has_step: false, ..by_message(failure).unwrap_or_else(unknown) }
}

/// Nothing on the screen resembles the step's element: either the test is in the wrong place, or the element is gone.
pub fn of_missing_element(guesser: &Guesser, test: &Test, step: usize, observation: usize) -> Diagnosis {
    let (model, own) = (guesser.apps.new, &test.steps[step]);
    let (view, name) = (model.view(observation), screen_name(model, observation));
    let is_other_screen = |&other: &usize| model.screen_of(other) != model.screen_of(observation);
    let elsewhere =
        (0..model.observations.len()).filter(is_other_screen).find(|&other| guesser.first(own, other).is_some());
    let asks = view.is_overlay()
        && (0..view.elements().len()).any(|it| view.takes_taps(it) && roles::confirms(view, &Action::Tap(it)));
    let neighbours = test.steps[step.saturating_sub(2)..].iter().take(5).filter(|other| other.target != own.target);
    let is_at_home = neighbours
        .filter(|other| other.kind != Kind::CheckAbsent)
        .any(|other| guesser.first(other, observation).is_some());
    let (cause, reason) = match elsewhere {
        Some(other) => (
            Cause::RouteChanged,
            format!("the test is on {name:?}, but the locator works on {:?}", screen_name(model, other)),
        ),
        None if asks && !is_at_home => {
            (Cause::RouteChanged, format!("the dialog {name:?} is in the way, and the test does not answer it"))
        }
        None => (
            Cause::ElementGone,
            format!("nothing on {name:?} resembles it; it was removed, renamed beyond recognition or moved"),
        ),
    };
    Diagnosis { observation: Some(observation), ..Diagnosis::new(cause, "finds nothing", &reason) }
}

pub fn of_other_words(observation: usize, element: usize) -> Diagnosis {
    let reason = "what a check expects is never changed; if the new wording is right, update the check by hand";
    let diagnosis = Diagnosis::new(Cause::ExpectationChanged, "is expected, but the app shows other words", reason);
    Diagnosis { observation: Some(observation), element: Some(element), ..diagnosis }
}

fn by_message(failure: &Failure) -> Option<Diagnosis> {
    let message = failure.message.to_lowercase();
    if message.contains("no keyword with name") {
        let reason = "AppiumLibrary removed keywords in 3.0 and 3.2; `tapmend check` names those that the suite uses";
        return Some(Diagnosis::new(Cause::RemovedKeyword, "calls a keyword that does not exist", reason));
    }
    let has_died = DEATH_NOTICES.iter().any(|notice| message.contains(notice));
    has_died.then(|| {
        Diagnosis::new(Cause::Crash, "failed because the app or its driver had stopped", "the driver's error says so")
    })
}

fn shows_crash(view: &Screen) -> bool {
    view.package.to_lowercase().contains("launcher") && view.package.contains("android")
        || view.package == "com.apple.springboard" && !view.elements().iter().any(|it| it.short_class() == "Alert")
        || view.elements().iter().any(|element| CRASH_DIALOG_IDS.contains(&element.id.as_str()))
}

/// A spinner on a screen that has hardly anything else.
fn is_loading(view: &Screen) -> bool {
    let spins = view.elements().iter().any(|it| matches!(it.short_class(), "ProgressBar" | "ActivityIndicator"));
    spins && view.elements().iter().filter(|element| !element.caption().is_empty()).count() <= 4
}

impl Diagnosis {
    fn new(cause: Cause, summary: &str, reason: &str) -> Self {
        Self {
            cause,
            summary: summary.to_owned(),
            reason: reason.to_owned(),
            observation: None,
            element: None,
            has_step: true,
        }
    }
}
