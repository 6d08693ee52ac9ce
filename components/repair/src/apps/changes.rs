//! CHATEM's change extraction: added, removed and changed screens, widgets and connections.

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_types::changes::{AppChanges, Change, Confidence, ConnectionChange, ElementChange, Screen, ScreenChange};
use tapmend_ui::Element;
use tapmend_ui::model::{AppModel, Connection, ScreenId};

use super::pairing::counterpart;
use super::{Apps, Spot};

pub fn changes(apps: &Apps) -> AppChanges {
    let kept_or_removed = apps.old.screens().map(|old| screen_change(apps, Some(old), apps.partner(old)));
    let added = apps.new.screens().filter(|new| !apps.pairing.origins.contains_key(new));
    let screens = kept_or_removed.chain(added.map(|new| screen_change(apps, None, Some(new)))).collect();
    AppChanges { screens, connections: connection_changes(apps), stale_decisions: apps.stale_decisions.clone() }
}

/// Each new screen's index among the changes. An old screen's index there is its own.
pub fn screen_indices(apps: &Apps) -> Vec<u32> {
    let mut added = apps.old.screens().len()..;
    let index = |new| apps.pairing.origins.get(&new).map(|old| old.index()).or_else(|| added.next());
    apps.new.screens().filter_map(index).map(|index| index as u32).collect()
}

fn screen_change(apps: &Apps, old: Option<ScreenId>, new: Option<ScreenId>) -> ScreenChange {
    let before = old.map(|old| apps.old.screen(old).observations[0]);
    let after = new.map(|new| before.map_or(apps.new.screen(new).observations[0], |before| apps.likest(before, new)));
    let elements = element_changes(apps, before, after);
    let change = match (old, new) {
        (None, _) => Change::Added,
        (_, None) => Change::Removed,
        _ if elements.iter().all(|element| element.change == Change::Unchanged) => Change::Unchanged,
        _ => Change::Changed,
    };
    let describe = |model: &AppModel, offset: usize, shown: usize| {
        let group = model.screen(model.screen_of(shown));
        let others = group.observations.iter().copied().filter(|&other| other != shown);
        let observations = std::iter::once(shown).chain(others).map(|index| (offset + index) as u32).collect();
        Screen { id: group.id.clone(), name: group.name.clone(), observations, start: group.start }
    };
    ScreenChange {
        change,
        old: before.map(|shown| describe(apps.old, 0, shown)),
        new: after.map(|shown| describe(apps.new, apps.first_new_index(), shown)),
        elements,
    }
}

fn element_changes(apps: &Apps, before: Option<usize>, after: Option<usize>) -> Vec<ElementChange> {
    let mut changes = Vec::new();
    let mut claimed = FxHashSet::default();
    if let Some(before) = before {
        let matches = after.map(|after| (after, apps.matches(before, after)));
        for (element, was) in apps.old.view(before).elements().iter().enumerate() {
            let found = matches.as_ref().map(|(after, matches)| (*after, &matches[element]));
            let now = found.and_then(|(observation, it)| Some(Spot { observation, element: it.best?.element }));
            let (change, reason) = match now {
                Some(now) if is_unchanged(was, &apps.new.view(now.observation)[now.element]) => {
                    (Change::Unchanged, String::new())
                }
                Some(now) => (Change::Changed, apps.explain(Spot { observation: before, element }, now)),
                None => (Change::Removed, String::new()),
            };
            claimed.extend(now.map(|now| apps.new.view(now.observation).tap_owner(now.element)));
            changes.push(ElementChange {
                change,
                old: Some(apps.old_sighting(before, Some(element))),
                new: now.map(|now| apps.new_sighting(now.observation, Some(now.element))),
                confidence: found.map_or(Confidence::Review, |(_, it)| it.confidence),
                reason,
            });
        }
    }
    if let Some(after) = after {
        let view = apps.new.view(after);
        let is_widget = |&index: &usize| {
            view.tap_owner(index) == index && (view.takes_taps(index) || !view[index].caption().is_empty())
        };
        let added = (0..view.elements().len()).filter(is_widget).filter(|widget| !claimed.contains(widget));
        changes.extend(added.map(|widget| ElementChange {
            change: Change::Added,
            old: None,
            new: Some(apps.new_sighting(after, Some(widget))),
            confidence: Confidence::Review,
            reason: String::new(),
        }));
    }
    changes
}

/// Compares what a locator can see. What was typed into an input is not the app's doing.
fn is_unchanged(old: &Element, new: &Element) -> bool {
    (&old.class, &old.id, &old.description) == (&new.class, &new.id, &new.description)
        && (old.text == new.text || old.is_input())
}

fn connection_changes(apps: &Apps) -> Vec<ConnectionChange> {
    let indices = screen_indices(apps);
    let old_index = |observation: usize| apps.old.screen_of(observation).index() as u32;
    let new_index = |observation: usize| indices[apps.new.screen_of(observation).index()];
    let describe = |change, model: &AppModel, index: &dyn Fn(usize) -> u32, connection: &Connection| ConnectionChange {
        change,
        source: index(connection.source),
        destination: connection.destination.map(index),
        action: connection.action.describe(model.view(connection.source)),
        observed: connection.observed,
    };

    let new_connections = apps.new.distinct_connections();
    let mut by_cause: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (number, (key, connection)) in new_connections.iter().enumerate() {
        by_cause.entry((apps.new.screen_of(connection.source), *key)).or_default().push(number);
    }
    let mut is_retained = vec![false; new_connections.len()];
    let mut changes = Vec::new();
    for (_, old) in apps.old.distinct_connections() {
        let before = describe(Change::Removed, apps.old, &old_index, old);
        let partner = apps.partner(apps.old.screen_of(old.source));
        let source = partner.map(|partner| apps.likest(old.source, partner));
        let cause = source.and_then(|source| Some((source, counterpart(apps, (old.source, &old.action), source)?)));
        let Some((source, action)) = cause else {
            changes.push(before);
            continue;
        };
        let is_same_widget = old
            .action
            .element()
            .zip(action.element())
            .is_none_or(|(was, now)| is_unchanged(&apps.old.view(old.source)[was], &apps.new.view(source)[now]));
        let change = if is_same_widget { Change::Unchanged } else { Change::Changed };
        let tried = by_cause.get(&(apps.new.screen_of(source), apps.new.action_key(source, &action)));
        let leads_alike = |&&number: &&usize| {
            old.destination
                .zip(new_connections[number].1.destination)
                .is_none_or(|(was, now)| apps.corresponds(was, now))
        };
        match tried.map(|numbers| numbers.iter().find(leads_alike)) {
            Some(Some(&number)) => {
                is_retained[number] = true;
                let after = describe(change, apps.new, &new_index, new_connections[number].1);
                changes.push(ConnectionChange { destination: after.destination.or(before.destination), ..after });
            }
            Some(None) => changes.push(before),
            // Its widget is still there, and nothing shows that it now leads elsewhere.
            None => changes.push(ConnectionChange { change, ..before }),
        }
    }
    for ((_, new), _) in new_connections.iter().zip(is_retained).filter(|(_, is_retained)| !is_retained) {
        changes.push(describe(Change::Added, apps.new, &new_index, new));
    }
    changes
}
