//! The first view: hand in a suite and its evidence, and say which is which.

use leptos::ev::{self, DragEvent};
use leptos::prelude::*;
use tapmend_types::files::Area;

use crate::session::Session;
use crate::shell::Shell;
use crate::widgets::{Icon, close_dialog, count, icon, open_dialog, when_drawn};

pub fn toolbar() -> AnyView {
    view! { <span class="privacy">{icon(Icon::Lock)} "Your files never leave this browser"</span> }.into_any()
}

pub fn view(session: Session) -> AnyView {
    let dragging = RwSignal::new(false);
    let has_files = Memo::new(move |_| session.choices.with(|choices| !choices.is_empty()));
    let listeners = [
        window_event_listener(ev::dragenter, move |_| dragging.set(true)),
        window_event_listener(ev::dragleave, move |event| dragging.set(event.related_target().is_some())),
        window_event_listener(ev::drop, move |event| {
            dragging.set(false);
            take_drop(session, None, &event);
        }),
    ];
    on_cleanup(|| listeners.into_iter().for_each(WindowListenerHandle::remove));
    view! {
        <main class="setup" class:dragging=dragging class:has-files=has_files>
            <h1>"The app changed. Mend its tests."</h1>
            <p class="lead">
                "Give tapmend your suite, and the app’s screens before and after the update. "
                "Review each repair side by side, and leave with a patch."
            </p>
            <section class="dropzone" aria-label="Your files">
                {icon(Icon::Drop)}
                <h2>"Drop folders, files or a zip here"</h2>
                <p>"Folders named " <code>"old"</code> " and " <code>"new"</code> " are recognised automatically."</p>
                <div class="buttons">
                    <button class="primary" on:click=move |_| session.add_files(None, Shell::example)>
                        "Try the example"
                    </button>
                    {picker(session, None, true, "Choose a folder", "Choose a folder".to_owned())}
                    {picker(session, None, false, "Choose files", "Choose files".to_owned())}
                    <button on:click=|_| open_dialog("paste")>"Paste text"</button>
                </div>
            </section>
            <div class="roles">{[Area::Suite, Area::Old, Area::New].map(|area| role(session, area))}</div>
            {move || has_files.get().then(|| actions(session))}
            {paste_dialog(session)}
        </main>
    }
    .into_any()
}

/// A drop on a role's card also reaches the window, which must not take it again.
fn take_drop(session: Session, area: Option<Area>, event: &DragEvent) {
    let transfer = event.data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0));
    if let Some(transfer) = transfer.filter(|_| !event.default_prevented()) {
        event.prevent_default();
        session.add_files(area, |shell| shell.dropped(transfer));
    }
}

fn picker(session: Session, area: Option<Area>, folder: bool, text: &'static str, label: String) -> AnyView {
    let picked = move |event: ev::Event| session.add_files(area, |shell| shell.picked(event.target()));
    let input = view! { <input type="file" class="unseen" multiple aria-label=label on:change=picked /> };
    view! { <label class="button">{text} {input.attr("webkitdirectory", folder)}</label> }.into_any()
}

fn role(session: Session, area: Area) -> AnyView {
    let (symbol, title, help) = match area {
        Area::Suite => {
            (Icon::Script, "Test suite", "Robot Framework tests or Maestro flows, with the files they import.")
        }
        Area::Old => {
            (Icon::Phone, "Before the update", "Traces, hierarchy dumps or DroidBot output from when the tests passed.")
        }
        Area::New => {
            (Icon::Phone, "After the update", "The same for the new version. Screenshots are shown, but not needed.")
        }
    };
    let chosen = move || session.roles.with(|roles| roles[area].clone());
    let options = move || {
        let option = |(path, files): (String, usize)| {
            let text = if files == 1 { path.clone() } else { format!("{path}  ({})", count(files, "file")) };
            let is_chosen = chosen().as_ref() == Some(&path);
            view! {
                <option value=path prop:selected=is_chosen>
                    {text}
                </option>
            }
        };
        session.choices.get().into_iter().map(option).collect_view()
    };
    let choose = move |event| {
        session.roles.update(|roles| roles[area] = Some(event_target_value(&event)).filter(|path| !path.is_empty()));
    };
    let name = title.to_lowercase();
    view! {
        <section
            class="role"
            class:filled=move || chosen().is_some()
            on:drop=move |event| take_drop(session, Some(area), &event)
        >
            <h2>{move || icon(if chosen().is_some() { Icon::Check } else { symbol })} {title}</h2>
            <p>{help}</p>
            <select aria-label=title on:change=choose>
                <option value="" prop:selected=move || chosen().is_none()>
                    "Not chosen"
                </option>
                {options}
            </select>
            <div class="buttons">
                {picker(session, Some(area), true, "Folder…", format!("Folder for: {name}"))}
                {picker(session, Some(area), false, "Files…", format!("Files for: {name}"))}
            </div>
        </section>
    }
    .into_any()
}

fn actions(session: Session) -> AnyView {
    let obstacle = move || {
        session.roles.with(|roles| match (&roles.suite, &roles.old, &roles.new) {
            (None, ..) => Some("No test suite yet. Add the folder that holds your tests."),
            (_, _, None) => Some("Add the app’s screens from after the update."),
            (_, None, _) => Some("Add the app’s screens from before the update."),
            (_, old, new) if old == new => Some("Before and after are the same files. Choose another for one of them."),
            _ => None,
        })
    };
    let swap = move |_| session.roles.update(|roles| std::mem::swap(&mut roles.old, &mut roles.new));
    let resume = move || {
        let back = view! { <button on:click=move |_| session.show_review()>"Back to the review"</button> };
        session.options.with(Option::is_some).then_some(back)
    };
    Effect::new(move || session.choices.with(|_| when_drawn(".start", crate::widgets::scroll_to)));
    view! {
        <details class="variables" open=session.variables.with_untracked(|lines| !lines.is_empty())>
            <summary>"Variables that the test run gets from its command line"</summary>
            <textarea
                aria-label="Variables"
                rows="3"
                spellcheck="false"
                placeholder="PLATFORM:android"
                prop:value=session.variables
                on:input=move |event| session.variables.set(event_target_value(&event))
            />
        </details>
        <div class="start">
            <button class="quiet" on:click=move |_| session.start_over()>
                "Start over"
            </button>
            <button class="quiet" on:click=swap>
                {icon(Icon::Swap)}
                "Swap before and after"
            </button>
            <p role="status">{obstacle}</p>
            {resume}
            <button
                class="primary"
                disabled=move || obstacle().is_some() || session.is_busy()
                on:click=move |_| session.open()
            >
                "Find repairs"
                {icon(Icon::Arrow)}
            </button>
        </div>
    }
    .into_any()
}

fn paste_dialog(session: Session) -> AnyView {
    let fields = [
        ("Test script", "suite.robot", "*** Test Cases ***"),
        ("Hierarchy dump before the update", "old.xml", "<hierarchy>…"),
        ("Hierarchy dump after the update", "new.xml", "<hierarchy>…"),
    ]
    .map(|(label, name, example)| (label, name, example, RwSignal::new(String::new())));
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        close_dialog("paste");
        let (paths, texts) = fields.iter().map(|(_, name, _, text)| (format!("pasted/{name}"), text.get())).unzip();
        session.add_files(None, |shell| shell.pasted(paths, texts));
    };
    let field = |(label, _, example, text): (&'static str, _, &'static str, RwSignal<String>)| {
        let keep = move |event| text.set(event_target_value(&event));
        view! {
            <label>
                {label} <textarea required spellcheck="false" wrap="off" placeholder=example on:input=keep />
            </label>
        }
    };
    view! {
        <dialog id="paste" aria-labelledby="paste-title">
            <form on:submit=submit>
                <h2 id="paste-title">"Paste a script and two dumps"</h2>
                <p>"A dump is Appium’s page source, or what " <code>"uiautomator dump"</code> " writes."</p>
                <div class="fields">{fields.map(field)}</div>
                <div class="buttons">
                    <button type="button" on:click=|_| close_dialog("paste")>
                        "Cancel"
                    </button>
                    <button class="primary">"Repair this script"</button>
                </div>
            </form>
        </dialog>
    }
    .into_any()
}
