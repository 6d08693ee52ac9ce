//! What each test means to do, and the actions that this takes in a given version.

use fastrand::Rng;
use serde::Serialize;

use super::app::{App, Look};
use super::pick;

pub struct Scenario {
    pub name: String,
    pub feature: usize,
    /// The controls that the test is about, without those that only open a menu or pass a dialog.
    pub intents: Vec<usize>,
}

#[derive(Default, Serialize)]
pub struct Route {
    /// The control used by each action.
    pub controls: Vec<usize>,
    /// Which of the intents each action serves, counted from 0.
    pub intents: Vec<usize>,
    /// The control that is gone, at which the route stops short.
    pub missing: Option<usize>,
}

/// Each goes to a feature and wanders in it.
pub fn scenarios(app: &App, count: usize, random: &mut Rng) -> Vec<Scenario> {
    let scenario = |nth: usize| {
        let feature = nth % app.features.len();
        let mut intents = app.features[feature].way_in.clone();
        let mut last_caption = "";
        for _ in 0..random.usize(2..=5) {
            let page = destination(app, intents[intents.len() - 1]);
            let on_offer =
                [Some(page), app.pages[page].menu].into_iter().flatten().flat_map(|page| &app.pages[page].controls);
            let choices = on_offer.copied().flat_map(|control| vec![control; weight(app, control)]);
            let choice = pick(random, &choices.collect::<Vec<_>>());
            intents.extend(app.looking(page, Look::Input));
            intents.push(choice);
            last_caption =
                Some(app.controls[choice].caption.as_str()).filter(|text| !text.is_empty()).unwrap_or("Back");
        }
        Scenario { name: format!("{} {} {last_caption}", app.features[feature].name, nth + 1), feature, intents }
    };
    (0..count).map(scenario).collect()
}

pub fn follow(app: &App, intents: &[usize]) -> Route {
    let mut route = Route::default();
    for (nth, &intent) in intents.iter().enumerate() {
        let page = app.controls[intent].page;
        let is_there = app.pages[page].controls.contains(&intent);
        if app.beneath(page) != page {
            route.controls.extend(app.looking(app.beneath(page), Look::Overflow));
        }
        route.controls.extend(onwards(app, intent).take_while(|_| is_there));
        route.intents.resize(route.controls.len(), nth);
        if !is_there {
            return Route { missing: Some(intent), ..route };
        }
    }
    route
}

/// Where a control leads once any confirmation or introduction is passed.
pub fn destination(app: &App, control: usize) -> usize {
    app.controls[onwards(app, control).last().unwrap_or(control)].leads
}

fn onwards(app: &App, control: usize) -> impl Iterator<Item = usize> + '_ {
    std::iter::successors(Some(control), |&control| app.pages[app.controls[control].leads].onward)
}

/// How likely a test is to use the control.
fn weight(app: &App, control: usize) -> usize {
    let control = &app.controls[control];
    let (from, to) = (app.beneath(control.page), control.leads);
    match control.look {
        _ if app.pages[to].feature.is_none() || from != control.page && control.look == Look::BackKey => 0,
        Look::Overflow | Look::OtherRows | Look::Input | Look::Label => 0,
        Look::Up | Look::BackKey => 1,
        Look::KnownRow => 10,
        _ if from == to => 2,
        _ => 4,
    }
}
