//! The app's screens and connections, with what the update changed and one test's route.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use leptos::prelude::*;
use tapmend_types::changes::{AppChanges, Change, ConnectionChange, ScreenChange};

use crate::layout::{Layout, MAX_PICTURED, Point};
use crate::session::Session;
use crate::widgets::{Icon, change_tone, count, empty, icon, scroll_to, shortened, when_drawn};
use crate::{figure, screen};

const CHANGES: [Change; 4] = [Change::Unchanged, Change::Changed, Change::Added, Change::Removed];
const ZOOM_STEP: f32 = 1.25;

/// What the map picks out.
#[derive(Clone, Copy)]
struct Focus {
    /// An index into the screens.
    screen: Memo<Option<usize>>,
    select: Callback<usize>,
    route: Memo<Vec<u32>>,
    is_old_route: RwSignal<bool>,
}

pub fn view(session: Session) -> AnyView {
    Effect::new(move || session.load_changes());
    // Pairing and splitting renumber the screens, so the selection is kept as one of a screen's observations.
    let selected = RwSignal::new(None);
    let screen = Memo::new(move |_| {
        let (changes, observation) = (session.changes.get()?, selected.get()?);
        let shows = |screen: &ScreenChange| {
            screen.old.iter().chain(&screen.new).any(|it| it.observations.contains(&observation))
        };
        changes.screens.iter().position(shows)
    });
    let select = Callback::new(move |index: usize| {
        let changes = session.changes.get_untracked();
        let portrait = changes.and_then(|changes| screen::portrait(&changes.screens[index]));
        selected.set(portrait.filter(|_| screen.get_untracked() != Some(index)));
    });
    let is_old_route = RwSignal::new(false);
    let route = Memo::new(move |_| {
        let report = session.report.get();
        let test = report.as_ref().zip(session.test.get()).and_then(|(report, test)| report.tests.get(test));
        let route = test.map(|test| if is_old_route.get() { &test.old_route } else { &test.new_route });
        let mut route = route.cloned().unwrap_or_default();
        route.dedup();
        route
    });
    Effect::new(move || {
        route.track();
        session.changes.track();
        when_drawn(".node.on-route", scroll_to);
    });
    let focus = Focus { screen, select, route, is_old_route };
    let zoom = RwSignal::new(1.0_f32);
    let canvas = move || match session.changes.get() {
        Some(changes) if changes.screens.is_empty() => {
            Some(empty(Icon::Phone, "No screens", "The evidence shows none."))
        }
        changes => changes.map(|changes| canvas(session, changes, focus, zoom)),
    };
    let panel = move || Some(screen::view(session, &*session.changes.get()?, screen.get()?, select));
    view! {
        <section class="map" aria-label="Map of the app">
            {controls(session, focus, zoom)}
            <div class="viewport">{canvas}</div>
        </section>
        {panel}
    }
    .into_any()
}

fn controls(session: Session, focus: Focus, zoom: RwSignal<f32>) -> AnyView {
    let tests = move || {
        let (report, chosen) = (session.report.get()?, session.test.get_untracked());
        let options = report.tests.iter().enumerate().map(|(index, test)| {
            view! {
                <option value=index selected=chosen == Some(index)>
                    {test.name.clone()}
                </option>
            }
        });
        Some(options.collect_view())
    };
    let version = move |(name, is_old): (&'static str, bool)| {
        view! {
            <button
                aria-pressed=move || (focus.is_old_route.get() == is_old).to_string()
                disabled=move || session.test.get().is_none()
                on:click=move |_| focus.is_old_route.set(is_old)
            >
                {name}
            </button>
        }
    };
    let legend = move || {
        let changes = session.changes.get()?;
        Some(CHANGES.map(|change| {
            let (tone, screens) =
                (change_tone(change), changes.screens.iter().filter(|it| it.change == change).count());
            view! {
                <span class=format!("dot {}", tone.class)>
                    <b>{screens}</b>
                    " "
                    {tone.name}
                </span>
            }
        }))
    };
    let zoom_by = move |label: &'static str, symbol, factor: f32| {
        let change = move |_| zoom.update(|zoom| *zoom = (*zoom * factor).clamp(0.2, 2.0));
        view! {
            <button class="quiet" aria-label=label title=label on:click=change>
                {icon(symbol)}
            </button>
        }
    };
    view! {
        <div class="controls">
            <select
                aria-label="Route of test"
                on:change=move |event| session.test.set(event_target_value(&event).parse().ok())
            >
                <option value="">
                    {move || if session.test.get().is_some() { "Hide the route" } else { "Show a test’s route…" }}
                </option>
                {tests}
            </select>
            <div class="segments" role="group" aria-label="Version of the route">
                {[("Before", true), ("After", false)].map(version)}
            </div>
            <div class="tally">{legend}</div>
            {zoom_by("Zoom out", Icon::Minus, 1.0 / ZOOM_STEP)}
            {zoom_by("Zoom in", Icon::Plus, ZOOM_STEP)}
        </div>
    }
    .into_any()
}

fn canvas(session: Session, changes: Arc<AppChanges>, focus: Focus, zoom: RwSignal<f32>) -> AnyView {
    // A route across a large map would run out of sight, so the other screens make way for it.
    let only = if changes.screens.len() > MAX_PICTURED { focus.route.get() } else { Vec::new() };
    let layout = Layout::new(&changes, &only);
    let nodes = changes
        .screens
        .iter()
        .enumerate()
        .filter_map(|(index, screen)| Some(node(session, &layout, (index, layout.corners[index]?), screen, focus)));
    let arrowheads = ["plain", "doubt", "good", "bad", "route"].map(|class| {
        view! {
            <marker
                id=format!("head-{class}")
                class=class
                viewBox="0 0 10 10"
                refX="8"
                refY="5"
                markerWidth="10"
                markerHeight="10"
                markerUnits="userSpaceOnUse"
                orient="auto"
            >
                <path d="M0 1L9 5L0 9z" />
            </marker>
        }
    });
    view! {
        <div
            class="canvas"
            class:has-route=move || !focus.route.read().is_empty()
            style:zoom=move || zoom.get().to_string()
        >
            <svg width=layout.size.x height=layout.size.y aria-hidden="true">
                <defs>{arrowheads}</defs>
                {edges(&changes, &layout, focus)}
            </svg>
            {nodes.collect_view()}
        </div>
    }
    .into_any()
}

fn node(
    session: Session,
    layout: &Layout,
    (index, corner): (usize, Point),
    screen: &ScreenChange,
    focus: Focus,
) -> AnyView {
    let (tone, name) = (change_tone(screen.change), screen::name(screen));
    let portrait = screen::portrait(screen).filter(|_| layout.has_pictures);
    let stops = Memo::new(move |_| {
        let route = focus.route.read();
        let stops = (1_usize..).zip(route.iter()).filter(|&(_, &screen)| screen as usize == index);
        stops.map(|(stop, _)| stop.to_string()).collect::<Vec<_>>().join(" · ")
    });
    let pixels = |length: f32| format!("{length}px");
    let class = move || format!("node {}{}", tone.class, if stops.read().is_empty() { "" } else { " on-route" });
    view! {
        <button
            class=class
            aria-label=format!("{name}, {}", tone.name)
            title=name.clone()
            aria-pressed=move || (focus.screen.get() == Some(index)).to_string()
            on:click=move |_| focus.select.run(index)
            style:left=pixels(corner.x)
            style:top=pixels(corner.y)
            style:width=pixels(layout.node.x)
            style:height=pixels(layout.node.y)
        >
            {portrait.map(|observation| figure::view(session, observation, Vec::new(), None))}
            <span class="name">{name.clone()}</span>
            <span class="stops">{move || Some(stops.get()).filter(|stops| !stops.is_empty())}</span>
        </button>
    }
    .into_any()
}

/// One arrow for all the connections that join two screens and changed alike.
fn edges(changes: &AppChanges, layout: &Layout, focus: Focus) -> Vec<AnyView> {
    let mut bundles: BTreeMap<_, Vec<&ConnectionChange>> = BTreeMap::new();
    for connection in &changes.connections {
        if let Some(destination) = connection.destination.filter(|&screen| screen != connection.source) {
            bundles.entry(([connection.source, destination], connection.change)).or_default().push(connection);
        }
    }
    let mut lanes = HashMap::new();
    let edges = bundles.into_iter().filter_map(|((ends, change), connections)| {
        let lane = *lanes.entry(ends).and_modify(|lane| *lane += 1).or_insert(0);
        let curve = layout.curve(ends[0] as usize, ends[1] as usize, lane)?;
        let label = match connections[..] {
            [only] => shortened(&only.action, 20),
            _ => count(connections.len(), "action"),
        };
        let is_named = layout.has_pictures && curve.is_forward;
        let class = move || {
            let is_absent = change == if focus.is_old_route.get() { Change::Added } else { Change::Removed };
            let is_on_route = !is_absent && focus.route.read().windows(2).any(|step| step == ends);
            let touches_selection = focus.screen.get().is_some_and(|screen| ends.contains(&(screen as u32)));
            let tone = if is_on_route { "route" } else { change_tone(change).class };
            let is_prominent = is_on_route || touches_selection || is_named;
            format!("edge {tone}{}", if is_prominent { " prominent" } else { "" })
        };
        let words = leptos::svg::text().attr("x", curve.middle.x).attr("y", curve.middle.y).child(label);
        Some(
            view! {
                <g class=class>
                    <path d=curve.path />
                    {words}
                </g>
            }
            .into_any(),
        )
    });
    edges.collect()
}
