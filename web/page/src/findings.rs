//! The findings, grouped by cause, beside the one that is selected.

use leptos::prelude::*;
use tapmend_types::findings::{Cause, Finding, Report};

use crate::finding;
use crate::session::Session;
use crate::widgets::{Icon, count, empty, icon, place, scroll_to, when_drawn};

/// More notes than this say nothing new, and the command line prints them all.
const MAX_NOTES: usize = 200;

pub fn view(session: Session) -> AnyView {
    Effect::new(move || session.finding.with(|_| when_drawn(".findings [aria-selected=true]", scroll_to)));
    let has_findings = Memo::new(move |_| session.report.get().is_some_and(|report| !report.findings.is_empty()));
    let content = move || {
        if !has_findings.get() {
            return (move || session.report.get().map(|report| nothing_found(&report))).into_any();
        }
        view! {
            <aside class="findings">
                {move || session.report.get().map(|report| notes(&report, false))}
                <div
                    role="listbox"
                    tabindex="0"
                    aria-label="Findings"
                    aria-activedescendant=move || row_id(session.finding.get())
                >
                    {move || session.report.get().map(|report| groups(session, &report))}
                </div> <p class="hints">
                    <kbd>"J"</kbd>
                    <kbd>"K"</kbd>
                    "move"
                    <kbd>"N"</kbd>
                    "next to review"
                    <kbd>"?"</kbd>
                    "all keys"
                </p>
            </aside>
            {finding::view(session)}
        }
        .into_any()
    };
    content.into_any()
}

pub fn cause_name(cause: Cause) -> &'static str {
    match cause {
        Cause::LocatorChanged => "Locator changed",
        Cause::WrongElement => "Finds the wrong element",
        Cause::StepsAdded => "More steps needed",
        Cause::StepsDropped => "Steps no longer needed",
        Cause::RouteChanged => "Route changed",
        Cause::ExpectationChanged => "Expectation changed",
        Cause::ElementGone => "Gone from the app",
        Cause::DeadCheck => "Passes whatever the app does",
        Cause::Crash => "The app stopped",
        Cause::Timing => "The test was too early",
        Cause::RemovedKeyword => "A keyword no longer exists",
        Cause::NoEvidence => "Too little evidence",
        Cause::NewTest => "New tests",
    }
}

fn groups(session: Session, report: &Report) -> Vec<AnyView> {
    let findings: Vec<_> = report.findings.iter().enumerate().collect();
    let group = |group: &[(usize, &Finding)]| {
        let name = cause_name(group[0].1.cause);
        view! {
            <div role="group" aria-label=name>
                <h2 aria-hidden="true">{name} <span class="number">{group.len()}</span></h2>
                {group.iter().map(|&(index, finding)| row(session, index, finding)).collect_view()}
            </div>
        }
        .into_any()
    };
    findings.chunk_by(|(_, left), (_, right)| left.cause == right.cause).map(group).collect()
}

fn row(session: Session, index: usize, finding: &Finding) -> AnyView {
    let (tone, symbol) = finding::status(finding);
    let file = finding.place.path.rsplit('/').next().unwrap_or_default().to_owned();
    view! {
        <div
            role="option"
            id=row_id(index)
            class=tone.class
            on:click=move |_| finding::select(session, index)
            aria-selected=move || if session.finding.get() == index { "true" } else { "false" }
        >
            {icon(symbol)}
            <span class="summary">{brief(&finding.summary)}</span>
            <small>
                <b>{tone.name}</b>
                " · "
                {count(finding.tests.len(), "test")}
                " · "
                {file}
                ":"
                {finding.place.line}
            </small>
        </div>
    }
    .into_any()
}

/// Without the prefixes that make one locator look like the next in a narrow list.
fn brief(summary: &str) -> String {
    let summary = ["android.widget.", "android.view.", "XCUIElementType"]
        .iter()
        .fold(summary.to_owned(), |text, prefix| text.replace(prefix, ""));
    let mut parts: Vec<&str> = summary.split(":id/").collect();
    if let Some((_, before_ids)) = parts.split_last_mut() {
        for part in before_ids {
            *part = part.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || "._".contains(letter));
        }
    }
    parts.concat()
}

fn row_id(index: usize) -> String {
    format!("finding-{index}")
}

fn notes(report: &Report, open: bool) -> Option<AnyView> {
    let shown = report.notices.iter().take(MAX_NOTES);
    let items = shown.map(|notice| view! { <li>{notice.place.as_ref().map(place)} " " {notice.message.clone()}</li> });
    let more = report.notices.len().checked_sub(MAX_NOTES + 1).map(|more| view! { <li>"and " {more + 1} " more"</li> });
    (!report.notices.is_empty()).then(|| {
        view! {
            <details class="notes" open=open || report.notices.len() <= 2>
                <summary>{count(report.notices.len(), "note")}</summary>
                <ul>{items.collect_view()} {more}</ul>
            </details>
        }
        .into_any()
    })
}

fn nothing_found(report: &Report) -> AnyView {
    let (steps, unchecked) = report.tests.iter().fold((0, 0), |sum, test| (sum.0 + test.steps, sum.1 + test.unchecked));
    let verdict = if unchecked == 0 {
        empty(Icon::Check, "Nothing to repair", "Every step still works in the new version.")
    } else {
        let advice = format!("No evidence covers {unchecked} of the {steps} steps, so they may still be broken.");
        empty(Icon::Alert, "Nothing to repair in what could be checked", advice)
    };
    view! { <section class="sheet">{verdict} {notes(report, true)}</section> }.into_any()
}
