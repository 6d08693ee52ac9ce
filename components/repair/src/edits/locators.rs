//! Chooses among the locators that find a new element.

use tapmend_ui::model::AppModel;
use tapmend_ui::{Locator, Strategy};

use crate::apps::Spot;

const TRIED_PER_ELEMENT: usize = 4;
const OBSERVATIONS_TRIED: usize = 8;

/// Locators for the element, best first. For a tap, any part of the control will do.
pub fn ranked(model: &AppModel, spot: Spot, like: Option<&Locator>, is_tap: bool) -> Vec<Locator> {
    let view = model.view(spot.observation);
    let owner = view.tap_owner(spot.element);
    let label = view.subtree(owner).find(|&part| !view[part].caption().is_empty() && view.tap_owner(part) == owner);
    let mut parts = vec![spot.element];
    for part in [Some(owner), label].into_iter().flatten().filter(|_| is_tap) {
        if !parts.contains(&part) {
            parts.push(part);
        }
    }
    let of_part = |&element: &usize| Locator::candidates(view, element, like).take(TRIED_PER_ELEMENT);
    let mut locators: Vec<Locator> = parts.iter().flat_map(of_part).collect();
    locators.sort_by_cached_key(|it| (it.is_positional(), !holds_with_other_data(model, spot, it), is_anchored(it)));
    locators
}

/// Whether it finds the same control in the screen's other observations.
fn holds_with_other_data(model: &AppModel, spot: Spot, locator: &Locator) -> bool {
    let others = &model.screen(model.screen_of(spot.observation)).observations;
    others.iter().take(OBSERVATIONS_TRIED).filter(|&&other| other != spot.observation).all(|&other| {
        let view = model.view(other);
        model.same_element((spot.observation, spot.element), other).is_none_or(|same| {
            let found = locator.find(view).unwrap_or_default();
            found.first().is_some_and(|&first| view.tap_owner(first) == view.tap_owner(same))
        })
    })
}

/// Whether it leans on other elements, any of which may change.
fn is_anchored(locator: &Locator) -> bool {
    let outside_quotes = locator.value.split(['"', '\'']).step_by(2);
    locator.selector().is_some_and(|selector| selector.is_relative())
        || locator.strategy == Strategy::XPath
            && outside_quotes.collect::<String>().trim_start_matches('/').contains('/')
}
