//! Small pieces that every view uses.

use leptos::prelude::*;
use tapmend_types::changes::Change;
use tapmend_types::files::Place;
use tapmend_types::findings::Verdict;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDialogElement, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

/// A state's name for the user, and the class that colours it.
#[derive(Clone, Copy, PartialEq)]
pub struct Tone {
    pub name: &'static str,
    pub class: &'static str,
}

pub fn verdict_tone(verdict: Verdict) -> Tone {
    let (name, class) = match verdict {
        Verdict::Intact => ("intact", "calm"),
        Verdict::Repaired => ("repaired", "good"),
        Verdict::NeedsReview => ("to review", "doubt"),
        Verdict::Broken => ("broken", "bad"),
        Verdict::Unchecked => ("unchecked", "plain"),
    };
    Tone { name, class }
}

pub fn change_tone(change: Change) -> Tone {
    let (name, class) = match change {
        Change::Unchanged => ("unchanged", "plain"),
        Change::Changed => ("changed", "doubt"),
        Change::Added => ("added", "good"),
        Change::Removed => ("removed", "bad"),
    };
    Tone { name, class }
}

pub fn badge(tone: Tone) -> AnyView {
    view! { <span class=format!("badge {}", tone.class)>{tone.name}</span> }.into_any()
}

pub fn place(place: &Place) -> AnyView {
    view! { <code class="place">{format!("{}:{}", place.path, place.line)}</code> }.into_any()
}

pub fn empty(symbol: Icon, title: &'static str, advice: impl Into<String>) -> AnyView {
    view! { <div class="empty">{icon(symbol)} <h2>{title}</h2> <p>{advice.into()}</p></div> }.into_any()
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn shortened(text: &str, letters: usize) -> String {
    text.char_indices().nth(letters).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn open_dialog(id: &str) {
    _ = dialog(id).map(|dialog| dialog.show_modal());
}

pub fn close_dialog(id: &str) {
    _ = dialog(id).map(|dialog| dialog.close());
}

fn dialog(id: &str) -> Option<HtmlDialogElement> {
    document().get_element_by_id(id)?.dyn_into().ok()
}

/// Acts on an element once the view has caught up with the state.
pub fn when_drawn(selector: &'static str, act: fn(&HtmlElement)) {
    request_animation_frame(move || {
        if let Ok(Some(element)) = document().query_selector(selector) {
            act(element.unchecked_ref());
        }
    });
}

pub fn scroll_to(element: &HtmlElement) {
    let nearest = ScrollIntoViewOptions::new();
    nearest.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&nearest);
}

pub fn focus(element: &HtmlElement) {
    _ = element.focus();
}

#[derive(Clone, Copy)]
pub enum Icon {
    Alert,
    Arrow,
    Check,
    Cross,
    Download,
    Drop,
    Folder,
    Keyboard,
    Lock,
    Logo,
    Minus,
    Moon,
    Phone,
    Plus,
    Script,
    Sliders,
    Sun,
    Swap,
    Target,
    Undo,
}

pub fn icon(icon: Icon) -> AnyView {
    let outline = match icon {
        Icon::Alert => "M12 3a9 9 0 1 0 .01 0M12 8v5M12 16v.2",
        Icon::Arrow => "M5 12h14M14 7l5 5-5 5",
        Icon::Check => "M5 13l4.5 4.5L19 7",
        Icon::Cross => "M7 7l10 10M17 7L7 17",
        Icon::Download => "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
        Icon::Drop => "M12 15V4M7.5 8.5L12 4l4.5 4.5M4 14v5h16v-5",
        Icon::Folder => "M3.5 6h6l2 2.5h9V19h-17z",
        Icon::Keyboard => "M3 6.5h18v11H3zM7 10.3h.1M10.3 10.3h.1M13.7 10.3h.1M17 10.3h.1M8 14h8",
        Icon::Lock => "M5.5 11h13v9h-13zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
        Icon::Logo => "M18 10.5A6.2 6.2 0 1 1 13.5 6M9.5 11.5L12 14l6-7",
        Icon::Minus => "M6 12h12",
        Icon::Moon => "M20 14A8.2 8.2 0 1 1 10 4a7 7 0 0 0 10 10z",
        Icon::Phone => "M7 3h10v18H7zM11 17.5h2",
        Icon::Plus => "M6 12h12M12 6v12",
        Icon::Script => "M6 3h8l4 4v14H6zM9.5 12h5M9.5 16h5",
        Icon::Sliders => "M4 8h16M4 16h16M9 5v6M15 13v6",
        Icon::Sun => "M12 8a4 4 0 1 0 .01 0M12 3v1M12 20v1M3 12h1M20 12h1M6 6h.1M18 18h.1M6 18h.1M18 6h.1",
        Icon::Swap => "M4 8h15M16 5l3 3-3 3M20 16H5M8 13l-3 3 3 3",
        Icon::Target => "M12 5a7 7 0 1 0 .01 0M12 2.5V8M12 16v5.5M2.5 12H8M16 12h5.5",
        Icon::Undo => "M8.5 5L4.5 9l4 4M5 9h9.5a5 5 0 0 1 0 10H9",
    };
    view! {
        <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
            <path d=outline />
        </svg>
    }
    .into_any()
}
