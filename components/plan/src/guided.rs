//! The guided strategy: take the untried action with the best chance of a new screen for each step that it costs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tapmend_ui::Direction;

use crate::map::{Choice, Lead, Map};
use crate::scene::{Control, Role, Scene};
use crate::steps::Deed;
use crate::{Abilities, hash};

/// Costs are in tenths of an action.
const STEP_COST: u32 = 10;
const RESTART_COST: u32 = 30;
/// After this many results alike, the rest of a list, or the same control on other pages, is taken as known.
const ENOUGH_ALIKE: u32 = 3;
/// After this many with nothing new, a list is left even if its rows lead to different places.
const ENOUGH_BARREN: u32 = 12;
const MAX_SURPRISES: u32 = 3;
const MAX_SETBACKS: u32 = 3;
/// A longer form is filled only when nothing better is left.
const MAX_FORM_INPUTS: usize = 6;

pub struct Plan {
    pub deed: Deed,
    /// The view that this deed is a step towards. None where the deed is itself the thing to try.
    pub goal: Option<usize>,
}

/// What is worth trying on a scene. `is_open` says whether a deed is not yet known to be refused.
pub fn choices(scene: &Scene, abilities: Abilities, is_open: impl Fn(Deed) -> bool) -> Vec<Choice> {
    let mut choices = Vec::new();
    for &Control { key, kind, role, is_exit, takes_long_press, .. } in &scene.controls {
        let types = role == Role::Input && abilities.text;
        let deed = if types { Deed::Fill(key) } else { Deed::Tap(key) };
        choices.push(Choice { deed, kind, promise: role.promise(), is_exit });
        if takes_long_press {
            choices.push(Choice { deed: Deed::LongPress(key), kind: hash(kind), promise: 0.1, is_exit: false });
        }
    }
    choices.retain(|choice| is_open(choice.deed));

    let tree = scene.describing_tree().map(|tree| &tree.screen);
    let is_overlay = tree.is_some_and(|screen| screen.is_overlay());
    let bounds = || scene.captions().map(|it| it.0).chain(scene.marks.iter().map(|mark| mark.bounds));
    let runs_on = bounds().any(|it| it.y * 10 > scene.frame.height * 8);
    let scrolls = tree.is_some_and(|screen| screen.elements().iter().any(|element| element.scrollable));
    // Elsewhere a sideways swipe may dismiss a row or slide to pay.
    let is_slide_show = scene.marks.len() < 8 && choices.len() < 3 && choices.len() >= scene.controls.len();
    let mut offer = |is_offered: bool, deed: Deed, promise: f32| {
        choices.extend(is_offered.then_some(Choice { deed, kind: hash(deed), promise, is_exit: deed == Deed::Back }));
    };
    offer(runs_on || scrolls, Deed::Swipe(Direction::Up), if runs_on { 0.2 } else { 0.04 });
    offer(is_slide_show && !is_overlay && tree.is_none_or(|_| scrolls), Deed::Swipe(Direction::Left), 0.02);
    offer(abilities.menu_key && !is_overlay, Deed::Menu, if tree.is_some() { 0.3 } else { 0.04 });
    offer(abilities.back_key, Deed::Back, 0.01);
    offer(scene.marks.is_empty(), Deed::Wait, 1.0);
    choices
}

/// None when nothing that can be reached is left to try.
pub fn plan(map: &Map, scene: &Scene, here: usize, seed: u64) -> Option<Plan> {
    let mut best: Option<(f32, Plan)> = None;
    let mut is_done = vec![false; map.views.len()];
    let mut first_deeds = vec![None];
    let mut queue = BinaryHeap::from([Reverse((0, here, 0))]);
    while let Some(Reverse((cost, view, route))) = queue.pop() {
        let steps = (cost + STEP_COST) as f32 / STEP_COST as f32;
        if best.as_ref().is_some_and(|(score, _)| score * steps >= 1.0) {
            break;
        }
        if std::mem::replace(&mut is_done[view], true) {
            continue;
        }
        let (first, setbacks) = (first_deeds[route], if view == here { 0 } else { map.views[view].setbacks });
        if let Some((value, deed)) = best_untried(map, view, seed).filter(|_| setbacks < MAX_SETBACKS) {
            let score = value / steps / (1 + setbacks) as f32;
            if best.as_ref().is_none_or(|(known, _)| score > *known) {
                let deed = first.unwrap_or_else(|| form_first(map, scene, here, deed));
                best = Some((score, Plan { deed, goal: first.map(|_| view) }));
            }
        }
        let restart = map.start.filter(|_| view == here).map(|start| (Deed::Restart, start, RESTART_COST));
        for (deed, end, price) in exits(map, view).chain(restart) {
            let route = if first.is_some() { route } else { first_deeds.len() };
            first_deeds.extend(first.is_none().then_some(Some(deed)));
            queue.push(Reverse((cost + price, end, route)));
        }
    }
    best.map(|(_, plan)| plan)
}

/// The known ways out of a view, each with its end and its cost.
fn exits(map: &Map, from: usize) -> impl Iterator<Item = (Deed, usize, u32)> {
    let (view, page) = (&map.views[from], &map.pages[map.views[from].page]);
    let offered = view.choices.iter().map(|choice| (choice.deed, choice.is_exit));
    offered.chain([(Deed::Swipe(Direction::Down), false)]).filter_map(move |(deed, is_exit)| {
        let habit = map.habits.get(&deed).copied().unwrap_or_default();
        let (lead, cost) = match (view.edges.get(&deed), page.leads.get(&deed)) {
            (Some(edge), _) if edge.surprises < MAX_SURPRISES => (edge.lead, STEP_COST * (1 + edge.surprises)),
            // What a control does within its page depends on the view, as when it folds and unfolds a section.
            (None, Some(&lead)) if map.views[map.end_of(from, lead)?].page != view.page => (lead, STEP_COST),
            (None, None) if (is_exit || habit.returns > 0) && habit.tries <= 3 * habit.returns + 2 => {
                let doubt = habit.tries - habit.returns + u32::from(habit.returns == 0 && deed != Deed::Back);
                (Lead::Parent, STEP_COST + STEP_COST * doubt / (habit.tries + 2))
            }
            _ => return None,
        };
        Some((deed, map.end_of(from, lead)?, cost))
    })
}

fn best_untried(map: &Map, view: usize, seed: u64) -> Option<(f32, Deed)> {
    let value = |(rank, choice): (usize, &Choice)| {
        // Reading order, shuffled a little by the seed.
        let jitter = fastrand::Rng::with_seed(hash((seed, choice.deed))).f32();
        Some((value(map, view, choice)? * (1.0 - 0.02 * jitter) / (1.0 + 0.004 * rank as f32), choice.deed))
    };
    map.views[view].choices.iter().enumerate().filter_map(value).max_by(|a, b| a.0.total_cmp(&b.0))
}

/// The chance that a choice shows something new. None if it is tried, or as good as tried.
fn value(map: &Map, view: usize, choice: &Choice) -> Option<f32> {
    let (view, page) = (&map.views[view], &map.pages[map.views[view].page]);
    if view.edges.contains_key(&choice.deed) || page.leads.contains_key(&choice.deed) {
        return None;
    }
    let chance = |choice: &Choice| {
        let kind = page.kinds.get(&choice.kind).copied().unwrap_or_default();
        let usual = if page.total.found < 0.5 { map.first_tries.lift(1.0).clamp(0.5, 1.0) } else { 1.0 };
        let guess = (choice.promise * usual * page.total.lift(0.6)).min(0.8);
        // Even a list whose every row looks new must yield in the end.
        let chance = (kind.found + 1.5 * guess) / (kind.tries as f32 + 1.5) / (1.0 + kind.tries as f32 / 100.0);
        (kind.repeats < ENOUGH_ALIKE && kind.barren < ENOUGH_BARREN).then_some(chance)
    };
    if choice.deed.is_scroll() {
        // What lies below is worth about as much as what is in sight.
        let in_sight = view.choices.iter().filter(|it| it.deed.control().is_some()).filter_map(chance);
        let worth = in_sight.fold(0.1, f32::max) * choice.promise * 3.0;
        return page.has_room().then_some(worth);
    }
    let habit = map.habits.get(&choice.deed).copied().unwrap_or_default();
    if habit.repeats >= ENOUGH_ALIKE || (choice.deed == Deed::Back && page.parent.is_none()) {
        return None;
    }
    let freshness = if habit.tries == 0 { 1.0 } else { 0.15 / habit.tries as f32 };
    Some(chance(choice)? * freshness * if choice.is_exit && page.parent.is_some() { 0.1 } else { 1.0 })
}

/// A form's inputs are filled before its button is pressed.
fn form_first(map: &Map, scene: &Scene, here: usize, deed: Deed) -> Deed {
    let button = deed.control().and_then(|key| scene.control(key)).filter(|it| it.role == Role::Button && !it.is_exit);
    let page = &map.pages[map.views[here].page];
    let is_above = |input: &Control| button.is_some_and(|button| input.bounds.y < button.bounds.bottom());
    let empty = map.views[here].choices.iter().map(|choice| choice.deed).filter(|deed| {
        matches!(deed, Deed::Fill(key) if scene.control(*key).is_some_and(is_above)) && !page.leads.contains_key(deed)
    });
    let empty: Vec<Deed> = empty.collect();
    empty.first().copied().filter(|_| empty.len() <= MAX_FORM_INPUTS).unwrap_or(deed)
}
