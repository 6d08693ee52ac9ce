//! What would fail on any device.

use tapmend_script::{Removal, Suite, Target};
use tapmend_types::jobs::{Problem, ProblemKind};
use tapmend_ui::locator::LocatorError;
use tapmend_ui::{Platform, Strategy};

use super::problem;

/// `recorded` is the platform of the evidence, which counts where the suite names none.
pub fn problems(suite: &Suite, recorded: Option<Platform>, library: Option<(u32, u32)>) -> Vec<Problem> {
    let platform = match suite.platforms[..] {
        [] | [None] => recorded,
        [only] => only,
        _ => None,
    };
    // A step that may fail, or may not run, can be meant for the other platform.
    let mut must_run = vec![false; suite.targets.len()];
    for step in suite.tests.iter().flat_map(|test| &test.steps).filter(|step| !step.optional) {
        step.target.into_iter().for_each(|target| must_run[target.0] = true);
    }
    let invalid = suite.targets.iter().zip(must_run).filter_map(|(target, must_run)| {
        let why = why_invalid(target, platform.filter(|_| must_run))?;
        Some(problem(ProblemKind::InvalidLocator, &target.definition, format!("{}: {why}", target.written)))
    });
    let defects = suite
        .defects
        .iter()
        .filter_map(|defect| Some(problem(ProblemKind::InvalidScript, defect.place.as_ref()?, defect.message.clone())));
    invalid.chain(defects).chain(suite.removals.iter().filter_map(|removal| removed(removal, library))).collect()
}

fn why_invalid(target: &Target, platform: Option<Platform>) -> Option<String> {
    let locator = match target.locator.as_ref().map_err(Clone::clone).and_then(|it| it.validate().map(|()| it)) {
        Ok(locator) => locator,
        Err(LocatorError::Invalid(why)) => return Some(why),
        Err(LocatorError::Unsupported(_)) => return None,
    };
    if locator.strategy == Strategy::Id && locator.value == target.written && locator.value.starts_with(['/', '(']) {
        let looks_like_path =
            locator.value.trim_start_matches('(').starts_with('/') && locator.value.matches('/').count() > 1;
        return looks_like_path.then(|| "without the prefix `xpath=`, this is looked up as an id".to_owned());
    }
    locator.validate_on(platform?).err().map(|error| error.to_string())
}

fn removed(removal: &Removal, library: Option<(u32, u32)>) -> Option<Problem> {
    let Removal { place, name, since: (major, minor), successor } = removal;
    let (kind, advice) = match library {
        Some(version) if version < removal.since => return None,
        Some(_) => (ProblemKind::RemovedKeyword, ""),
        None => (ProblemKind::OldKeyword, "; --appium-library says which version you run"),
    };
    let message = format!("AppiumLibrary {major}.{minor} and later have no `{name}`{advice}");
    Some(Problem { suggestion: Some((*successor).to_owned()), ..problem(kind, place, message) })
}
