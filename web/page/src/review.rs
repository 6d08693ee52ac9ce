//! The frame around the results: what was repaired, the tabs, the options and the downloads.

use leptos::prelude::*;
use tapmend_types::findings::{Report, Status};
use tapmend_types::jobs::Options;

use crate::session::{PATCH_FILE, Session, Tab};
use crate::widgets::{Icon, count, empty, icon, open_dialog, verdict_tone};
use crate::{diff, findings, keyboard, map, tests};

pub const TABS: [(Tab, &str); 4] =
    [(Tab::Findings, "Findings"), (Tab::Map, "Map"), (Tab::Tests, "Tests"), (Tab::Patch, "Patch")];

/// The most that the command line allows too.
const MAX_PATH: u32 = 12;

pub fn toolbar(session: Session) -> AnyView {
    let roles = session.roles.get_untracked();
    let [suite, old, new] = [roles.suite, roles.old, roles.new].map(|path| {
        let path = path.unwrap_or_default();
        let name = path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        view! { <span title=path>{name}</span> }
    });
    let inputs = view! {
        {icon(Icon::Folder)}
        <b>{suite}</b>
        {old}
        {icon(Icon::Arrow)}
        {new}
    }
    .into_any();
    if !session.is_editable() {
        return view! { <div class="inputs">{inputs}</div> }.into_any();
    }
    let has_no_patch = move || session.is_busy() || session.report.get().is_none_or(|report| report.patch.is_empty());
    let decisions = Memo::new(move |_| session.decisions().len());
    view! {
        <div class="inputs">
            {inputs} <button class="link" on:click=move |_| session.reviewing.set(false)>
                "Change files"
            </button>
        </div>
        <div class="buttons">
            <button
                aria-label="Download decisions"
                title="Keep this file beside the suite, and the command line follows it"
                disabled=move || session.is_busy()
                on:click=move |_| session.download_decisions()
            >
                {icon(Icon::Download)}
                "Decisions"
                {move || (decisions.get() > 0).then(|| view! { <span class="number">{decisions}</span> })}
            </button>
            <button
                aria-label="Download repaired files"
                title="The files that the patch changes, as a zip"
                disabled=has_no_patch
                on:click=move |_| session.download_repaired_files()
            >
                {icon(Icon::Download)}
                "Repaired files"
            </button>
            <button class="primary" disabled=has_no_patch on:click=move |_| session.download_patch()>
                {icon(Icon::Download)}
                "Download patch"
            </button>
        </div>
    }
    .into_any()
}

pub fn view(session: Session) -> AnyView {
    let has_report = Memo::new(move |_| session.report.with(Option::is_some));
    let tab = Memo::new(move |_| session.tab.get());
    let content = move || match tab.get() {
        _ if !has_report.get() => empty(Icon::Alert, "That change could not be applied", "Undo it to go on."),
        Tab::Findings => findings::view(session),
        Tab::Map => map::view(session),
        Tab::Tests => tests::view(session),
        Tab::Patch => (move || session.report.get().map(|report| patch(session, &report))).into_any(),
    };
    view! {
        <nav class="tabs" aria-label="Results">
            {TABS.map(|(tab, name)| tab_button(session, tab, name))}
            {move || session.report.get().map(|report| tally(&report))}
            {session
                .is_editable()
                .then(|| {
                    view! {
                        <button
                            class="quiet"
                            aria-label="Undo"
                            title="Undo (U)"
                            disabled=move || !session.can_undo()
                            on:click=move |_| session.undo()
                        >
                            {icon(Icon::Undo)}
                        </button>
                        <button class="quiet" aria-label="Options" title="Options" on:click=|_| open_dialog("options")>
                            {icon(Icon::Sliders)}
                        </button>
                    }
                })}
            <button
                class="quiet"
                aria-label="Keyboard shortcuts"
                title="Keyboard shortcuts (?)"
                on:click=|_| open_dialog("keys")
            >
                {icon(Icon::Keyboard)}
            </button>
        </nav>
        <main class="review" aria-busy=move || session.is_busy().to_string()>
            {content}
        </main>
        {keyboard::help(session)}
        {session.is_editable().then(|| options(session))}
    }
    .into_any()
}

fn tab_button(session: Session, tab: Tab, name: &'static str) -> AnyView {
    let number = move || {
        let report = session.report.get()?;
        let number = match tab {
            Tab::Findings => report.findings.len(),
            Tab::Map => return None,
            Tab::Tests => report.tests.len(),
            Tab::Patch => report.files.len(),
        };
        Some(view! { <span class="number">{number}</span> })
    };
    view! {
        <button
            class="tab"
            aria-current=move || (session.tab.get() == tab).then_some("page")
            on:click=move |_| session.tab.set(tab)
        >
            {name}
            {number}
        </button>
    }
    .into_any()
}

fn tally(report: &Report) -> AnyView {
    let verdicts = tests::verdict_counts(report).into_iter().map(|(verdict, tests)| (verdict_tone(verdict), tests));
    let (parts, names): (Vec<_>, Vec<_>) = verdicts
        .map(|(tone, tests)| {
            let part = view! { <span class=tone.class style:flex-grow=tests.to_string() /> };
            (
                part,
                view! {
                    <span class=format!("dot {}", tone.class)>
                        <b>{tests}</b>
                        " "
                        {tone.name}
                    </span>
                },
            )
        })
        .unzip();
    let unchecked: u32 = report.tests.iter().map(|test| test.unchecked).sum();
    let unchecked =
        (unchecked > 0).then(|| view! { <span>{count(unchecked as usize, "step")} " without evidence"</span> });
    view! {
        <div class="tally">
            {count(report.tests.len(), "test")} <div class="meter">{parts}</div> {names} {unchecked}
        </div>
    }
    .into_any()
}

fn patch(session: Session, report: &Report) -> AnyView {
    let with = |status| report.findings.iter().filter(|finding| finding.status == status).count();
    let waiting = match with(Status::Proposed) {
        0 => String::new(),
        proposed => format!(" It leaves out {} still waiting for review.", count(proposed, "repair")),
    };
    let Some(first) = report.files.first() else {
        return empty(Icon::Script, "The patch is empty", format!("No repair is applied.{waiting}"));
    };
    let landmark = first.path.split('/').next().unwrap_or_default().to_owned();
    let advice = if session.is_editable() {
        let command = format!("git apply {PATCH_FILE}");
        view! {
            "Download the patch, and run "
            <code>{command}</code>
            " in the folder that holds "
            <code>{landmark}</code>
            "."
        }
        .into_any()
    } else {
        view! {
            "To apply them, run "
            <code>"tapmend repair"</code>
            " with "
            <code>"--write"</code>
            "."
        }
        .into_any()
    };
    view! {
        <section class="sheet" aria-label="Patch" tabindex="0">
            <h1>{count(with(Status::Applied), "repair")} " in " {count(report.files.len(), "file")}</h1>
            <p>{advice} {waiting}</p>
            {diff::view(&report.patch)}
        </section>
    }
    .into_any()
}

fn options(session: Session) -> AnyView {
    let switch = move |name: &'static str, help: &'static str, field: fn(&mut Options) -> &mut bool| {
        let is_on = move || session.options.get().is_some_and(|mut options| *field(&mut options));
        let set = move |event| session.revise("Recomputed", |options| *field(options) = event_target_checked(&event));
        view! {
            <label>
                <input type="checkbox" prop:checked=is_on on:change=set />
                <span>{name} <small>{help}</small></span>
            </label>
        }
    };
    let length = move |actions: u32| {
        let is_chosen =
            move || session.options.with(|options| options.as_ref().is_some_and(|options| options.max_path == actions));
        view! { <option prop:selected=is_chosen>{actions}</option> }
    };
    let set_length = move |event| {
        if let Ok(actions) = event_target_value(&event).parse() {
            session.revise("Recomputed", |options| options.max_path = actions);
        }
    };
    view! {
        <dialog id="options" aria-labelledby="options-title">
            <form method="dialog">
                <h2 id="options-title">"Options"</h2>
                {switch(
                    "Apply doubtful repairs too",
                    "Without this, a repair marked for review waits for you to accept it.",
                    |options| &mut options.accept_all,
                )}
                {switch(
                    "Cut tests that have no repair",
                    "Each ends with a skip that gives the reason.",
                    |options| &mut options.truncate,
                )}
                {switch(
                    "Write tests for what was added",
                    "New controls and screens get tests of their own.",
                    |options| &mut options.extend,
                )}
                <label>
                    <select on:change=set_length>{(1..=MAX_PATH).map(length).collect_view()}</select>
                    <span>
                        "Longest replacement route"
                        <small>"The most actions that may stand in for a broken step."</small>
                    </span>
                </label>
                <div class="buttons">
                    <button class="primary">"Done"</button>
                </div>
            </form>
        </dialog>
    }
    .into_any()
}
