//! Review without a mouse.

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use tapmend_types::findings::Status;

use crate::finding;
use crate::review::TABS;
use crate::session::{Session, Tab};
use crate::widgets::{focus, open_dialog, when_drawn};

pub fn listen(session: Session) {
    window_event_listener(ev::keydown, move |event| {
        if session.reviewing.get_untracked() && is_shortcut(&event) && act(session, &event.key().to_lowercase()) {
            event.prevent_default();
        }
    });
    // A browser opens a file that is dropped where nothing takes it, which would end the review.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        if session.reviewing.get_untracked() {
            event.prevent_default();
            let advice = "To repair other files, press “Change files” first.";
            session.error.set(session.is_editable().then(|| advice.to_owned()));
        }
    });
}

fn is_shortcut(event: &KeyboardEvent) -> bool {
    let is_typing =
        document().query_selector("dialog[open], :is(input, select, textarea):focus").ok().flatten().is_some();
    !(is_typing || event.ctrl_key() || event.meta_key() || event.alt_key())
}

/// Whether the key did anything.
fn act(session: Session, key: &str) -> bool {
    let in_findings = session.tab.get() == Tab::Findings;
    let is_choosing = in_findings && session.choosing.get();
    let findings = session.report.get().map_or(0, |report| report.findings.len());
    let selected = session.finding.get();
    match key {
        "?" => open_dialog("keys"),
        "u" => session.undo(),
        "1" | "2" | "3" | "4" => session.tab.set(TABS[usize::from(key.as_bytes()[0] - b'1')].0),
        _ if !in_findings => return false,
        "escape" if is_choosing => {
            session.choosing.set(false);
            when_drawn(".findings [role=listbox]", focus);
        }
        "j" | "arrowdown" if is_choosing => focus_candidate(".candidates button:focus + button"),
        "k" | "arrowup" if is_choosing => focus_candidate(".candidates button:has(+ button:focus)"),
        "j" | "arrowdown" => finding::select(session, (selected + 1).min(findings.saturating_sub(1))),
        "k" | "arrowup" => finding::select(session, selected.saturating_sub(1)),
        "n" => {
            let waits = |&index: &usize| {
                session.report.get().is_some_and(|report| report.findings[index].status == Status::Proposed)
            };
            match (1..=findings).map(|step| (selected + step) % findings).find(waits) {
                Some(next) => finding::select(session, next),
                None => session.announcement.set(Some("Nothing waits for review".to_owned())),
            }
        }
        "a" => finding::accept(session),
        "r" => finding::reject(session),
        "c" => finding::start_choosing(session),
        _ => return false,
    }
    true
}

fn focus_candidate(selector: &str) {
    if let Ok(Some(candidate)) = document().query_selector(selector) {
        focus(wasm_bindgen::JsCast::unchecked_ref(&candidate));
    }
}

pub fn help(session: Session) -> AnyView {
    let moving = [("J ↓", "Next finding"), ("K ↑", "Previous finding"), ("N", "Next that waits for review")];
    let deciding = [
        ("A", "Accept the repair"),
        ("R", "Reject the repair"),
        ("C", "Choose the right element, with the arrows and Enter"),
        ("U", "Undo"),
    ];
    let others = [("1 2 3 4", "Findings, map, tests, patch"), ("?", "Show these keys")];
    let shortcuts = moving.into_iter().chain(deciding.into_iter().filter(|_| session.is_editable())).chain(others);
    let row = |(keys, effect): (&'static str, &'static str)| {
        view! {
            <dt>{keys.split(' ').map(|key| view! { <kbd>{key}</kbd> }).collect_view()}</dt>
            <dd>{effect}</dd>
        }
    };
    view! {
        <dialog id="keys" aria-labelledby="keys-title">
            <form method="dialog">
                <h2 id="keys-title">"Keyboard shortcuts"</h2>
                <dl>{shortcuts.map(row).collect_view()}</dl>
                <div class="buttons">
                    <button class="primary">"Done"</button>
                </div>
            </form>
        </dialog>
    }
    .into_any()
}
