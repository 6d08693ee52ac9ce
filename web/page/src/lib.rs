//! The repair page. It shows what the worker found and sends back the user's decisions; with findings
//! inlined in place of a worker, it is the HTML report.

mod diff;
mod figure;
mod finding;
mod findings;
mod keyboard;
mod layout;
mod map;
mod review;
mod screen;
mod session;
mod setup;
mod shell;
mod tests;
mod widgets;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::session::Session;
use crate::shell::Shell;
use crate::widgets::{Icon, icon};

const THEME_KEY: &str = "tapmend-theme";

#[wasm_bindgen]
pub fn start_app(shell: Shell) {
    mount(move || Session::with_worker(shell));
}

#[wasm_bindgen]
pub fn start_report(json: &str) -> Result<(), JsError> {
    let saved = serde_json::from_str(json)?;
    mount(move || Session::from_report(saved));
    Ok(())
}

fn mount(start: impl FnOnce() -> Session + 'static) {
    if let Some(placeholder) = document().get_element_by_id("loading") {
        placeholder.remove();
    }
    mount_to_body(move || page(start()));
}

fn page(session: Session) -> AnyView {
    keyboard::listen(session);
    let reviewing = Memo::new(move |_| session.reviewing.get());
    view! {
        <header class="bar">
            <span class="brand">{icon(Icon::Logo)} "tapmend"</span>
            {move || if reviewing.get() { review::toolbar(session) } else { setup::toolbar() }}
            {theme_switch()}
        </header>
        {progress(session)}
        {error(session)}
        {move || if reviewing.get() { review::view(session) } else { setup::view(session) }}
        <div class="announcement" role="status">
            {move || session.announcement.get().map(|text| view! { <p>{text}</p> })}
        </div>
    }
    .into_any()
}

fn progress(session: Session) -> impl IntoView {
    move || {
        session.progress.get().map(|progress| {
            let counted = progress.total > 0;
            view! {
                <div class="progress" role="status">
                    <span>
                        {progress.task} {counted.then(|| format!(" · {} of {}", progress.done, progress.total))}
                    </span>
                    <progress aria-label="Progress" value=counted.then_some(progress.done) max=progress.total.max(1) />
                    {move || {
                        let cancel = move |_| session.start_over();
                        (!session.reviewing.get()).then(|| view! { <button on:click=cancel>"Cancel"</button> })
                    }}
                </div>
            }
        })
    }
}

fn error(session: Session) -> impl IntoView {
    move || {
        session.error.get().map(|message| {
            view! {
                <div class="error" role="alert">
                    {icon(Icon::Alert)}
                    <p>{message}</p>
                    <button class="quiet" aria-label="Dismiss the message" on:click=move |_| session.error.set(None)>
                        {icon(Icon::Cross)}
                    </button>
                </div>
            }
        })
    }
}

/// The theme follows the system's until the user picks one.
fn theme_switch() -> AnyView {
    let storage = || window().local_storage().ok().flatten();
    let is_dark = RwSignal::new(match storage().and_then(|storage| storage.get_item(THEME_KEY).ok()?) {
        Some(theme) => {
            apply_theme(&theme);
            theme == "dark"
        }
        None => window().match_media("(prefers-color-scheme: dark)").ok().flatten().is_some_and(|dark| dark.matches()),
    });
    let switch = move |_| {
        is_dark.update(|dark| *dark = !*dark);
        let theme = if is_dark.get() { "dark" } else { "light" };
        apply_theme(theme);
        _ = storage().map(|storage| storage.set_item(THEME_KEY, theme));
    };
    let label = move || if is_dark.get() { "Use the light theme" } else { "Use the dark theme" };
    view! {
        <button class="quiet" aria-label=label title=label on:click=switch>
            {move || icon(if is_dark.get() { Icon::Sun } else { Icon::Moon })}
        </button>
    }
    .into_any()
}

fn apply_theme(theme: &str) {
    _ = document().document_element().map(|root| root.set_attribute("data-theme", theme));
}
