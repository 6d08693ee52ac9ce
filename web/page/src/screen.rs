//! One screen of the map: what changed on it, and whether its two versions are rightly paired.

use leptos::prelude::*;
use tapmend_types::changes::{AppChanges, Change, ElementChange, Screen, ScreenChange, Sighting};
use tapmend_types::decisions::{Decision, ScreenPair};

use crate::figure::{self, Mark};
use crate::session::Session;
use crate::widgets::{Icon, badge, change_tone, icon};

const MAX_LISTED: usize = 100;

/// `select` turns the selection on or off.
pub fn view(session: Session, changes: &AppChanges, index: usize, select: Callback<usize>) -> AnyView {
    let screen = &changes.screens[index];
    let changed: Vec<_> = screen.elements.iter().filter(|element| element.change != Change::Unchanged).collect();
    let side = |title: &'static str, version: &Option<Screen>, sighting: fn(&ElementChange) -> Option<&Sighting>| {
        let version = version.as_ref()?;
        let first_seen = changed.iter().find_map(|element| sighting(element)).map(|seen| seen.observation);
        let observation = first_seen.or(version.observations.first().copied())?;
        let marks = changed.iter().filter_map(|element| {
            let seen = sighting(element).filter(|seen| seen.observation == observation)?;
            Some(Mark { element: seen.element?, class: change_tone(element.change).class })
        });
        Some(view! {
            <figure>
                <figcaption>
                    <b>{title}</b>
                    " "
                    {version.name.clone()}
                </figcaption>
                {figure::view(session, observation, marks.collect(), None)}
            </figure>
        })
    };
    let elements = changed.iter().map(|element| {
        let mut labels: Vec<_> = element.old.iter().chain(&element.new).map(|seen| seen.label.as_str()).collect();
        labels.dedup();
        (element.change, labels.join(" → "))
    });
    let connections = changes.connections.iter().filter(|it| it.source as usize == index).map(|connection| {
        let destination = connection.destination.map(|screen| name(&changes.screens[screen as usize]));
        let by_hand = if connection.observed { "" } else { " (added by hand)" };
        (
            connection.change,
            format!("{} → {}{by_hand}", connection.action, destination.as_deref().unwrap_or("not seen")),
        )
    });
    view! {
        <aside class="screen facts" aria-label="Selected screen">
            <header class="spread">
                <h1>{name(screen)} " " {badge(change_tone(screen.change))}</h1>
                <button class="quiet" aria-label="Close" on:click=move |_| select.run(index)>
                    {icon(Icon::Cross)}
                </button>
            </header>
            <div class="screens">
                {side("Before", &screen.old, |element| element.old.as_ref())}
                {side("After", &screen.new, |element| element.new.as_ref())}
            </div>
            {session.is_editable().then(|| pairing(session, changes, screen))}
            {list("Elements", elements.collect())}
            {list("Actions", connections.collect())}
        </aside>
    }
    .into_any()
}

pub fn name(screen: &ScreenChange) -> String {
    screen.new.iter().chain(&screen.old).map(|version| version.name.clone()).next().unwrap_or_default()
}

/// The observation that stands for the screen.
pub fn portrait(screen: &ScreenChange) -> Option<u32> {
    screen.new.iter().chain(&screen.old).find_map(|version| version.observations.first().copied())
}

fn list(title: &'static str, entries: Vec<(Change, String)>) -> Option<AnyView> {
    let more = entries.len().checked_sub(MAX_LISTED + 1).map(|more| view! { <li>"and " {more + 1} " more"</li> });
    let row = |(change, text)| {
        view! {
            <li class="spread">
                <span>{text}</span>
                {badge(change_tone(change))}
            </li>
        }
    };
    let rows: Vec<_> = entries.into_iter().take(MAX_LISTED).map(row).collect();
    (!rows.is_empty()).then(|| {
        view! {
            <h2>{title}</h2>
            <ul class="rows">{rows} {more}</ul>
        }
        .into_any()
    })
}

fn pairing(session: Session, changes: &AppChanges, screen: &ScreenChange) -> AnyView {
    let pair = |old: &Screen, new: &Screen| ScreenPair { old: old.id.clone(), new: new.id.clone() };
    let others = changes.screens.iter();
    let partners: Vec<(String, ScreenPair)> = match (&screen.old, &screen.new) {
        (Some(old), Some(new)) => {
            let pair = pair(old, new);
            let split = move |_| settle(session, "Split into two screens", &pair, false);
            return view! {
                <h2>"Pairing"</h2>
                <div class="spread">
                    <p>"These are taken as one screen."</p>
                    <button on:click=split>"Split them"</button>
                </div>
            }
            .into_any();
        }
        (Some(old), None) => {
            others.filter_map(|other| other.new.as_ref().map(|new| (describe(other, new), pair(old, new)))).collect()
        }
        (None, Some(new)) => {
            others.filter_map(|other| other.old.as_ref().map(|old| (describe(other, old), pair(old, new)))).collect()
        }
        (None, None) => Vec::new(),
    };
    let options =
        partners.iter().enumerate().map(|(index, (name, _))| view! { <option value=index>{name.clone()}</option> });
    let (options, chosen) = (options.collect_view(), RwSignal::new(None::<usize>));
    let confirm = move |_| {
        if let Some((_, pair)) = chosen.get().and_then(|index| partners.get(index)) {
            settle(session, "Paired", pair, true);
        }
    };
    let prompt = if screen.old.is_some() { "Same screen after the update" } else { "Same screen before the update" };
    view! {
        <h2>"Pairing"</h2>
        <div class="spread">
            <select aria-label=prompt on:change=move |event| chosen.set(event_target_value(&event).parse().ok())>
                <option value="" prop:selected=move || chosen.get().is_none()>
                    {prompt}
                    "…"
                </option>
                {options}
            </select>
            <button disabled=move || chosen.get().is_none() on:click=confirm>
                "Pair them"
            </button>
        </div>
    }
    .into_any()
}

fn describe(screen: &ScreenChange, version: &Screen) -> String {
    format!("{} ({})", version.name, change_tone(screen.change).name)
}

/// Records that two screens are the same or are not, in place of any decision that says otherwise.
fn settle(session: Session, done: &str, pair: &ScreenPair, are_same: bool) {
    session.revise(done, |options| {
        options.decisions.retain(|decision| match decision {
            Decision::Pair(other) if are_same => other.old != pair.old && other.new != pair.new,
            Decision::Pair(other) | Decision::Split(other) => other != pair,
            _ => true,
        });
        options.decisions.push(if are_same { Decision::Pair(pair.clone()) } else { Decision::Split(pair.clone()) });
    });
}
