//! Every test with its verdict, and how much of the suite the repairs preserve.

use leptos::prelude::*;
use tapmend_types::findings::{Report, Share, TestResult, Verdict};

use crate::session::{Session, Tab};
use crate::widgets::{badge, place, verdict_tone};

const PAGE: usize = 200;

/// The verdicts that some test has, each with its number of tests.
pub fn verdict_counts(report: &Report) -> Vec<(Verdict, usize)> {
    let verdicts = [Verdict::Intact, Verdict::Repaired, Verdict::NeedsReview, Verdict::Broken, Verdict::Unchecked];
    let counted = verdicts.map(|verdict| (verdict, report.tests.iter().filter(|test| test.verdict == verdict).count()));
    counted.into_iter().filter(|&(_, tests)| tests > 0).collect()
}

pub fn view(session: Session) -> AnyView {
    let (only, search, shown) = (RwSignal::new(None), RwSignal::new(String::new()), RwSignal::new(PAGE));
    let filters = move || {
        let report = session.report.get()?;
        let counts = verdict_counts(&report).into_iter().map(|(verdict, tests)| (Some(verdict), tests));
        let filter = |(verdict, tests): (Option<Verdict>, usize)| {
            view! {
                <button aria-pressed=move || (only.get() == verdict).to_string() on:click=move |_| only.set(verdict)>
                    {verdict.map_or("all", |verdict| verdict_tone(verdict).name)}
                    <span class="number">{tests}</span>
                </button>
            }
        };
        Some([(None, report.tests.len())].into_iter().chain(counts).map(filter).collect_view())
    };
    let table = move || {
        let (report, verdict, words) = (session.report.get()?, only.get(), search.get().to_lowercase());
        let is_wanted = |(_, test): &(usize, &TestResult)| {
            let is_found = [&test.name, &test.place.path].iter().any(|text| text.to_lowercase().contains(&words));
            is_found && verdict.is_none_or(|verdict| test.verdict == verdict)
        };
        let mut tests = report.tests.iter().enumerate().filter(is_wanted);
        let rows: Vec<_> = tests.by_ref().take(shown.get()).map(|(index, test)| row(session, index, test)).collect();
        let none = rows.is_empty().then(|| view! { <p>"No test matches."</p> });
        let show_more = move |_| shown.update(|shown| *shown += PAGE);
        let more = tests.next().map(|_| view! { <button on:click=show_more>"Show more"</button> });
        Some(view! {
            <table>
                <thead>
                    <tr>
                        <th>"Test"</th>
                        <th>"Verdict"</th>
                        <th>"Steps checked"</th>
                        <th>"Defined at"</th>
                        <th>"Route"</th>
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
            {none}
            {more}
        })
    };
    view! {
        <section class="sheet" aria-label="Tests">
            {move || session.report.get().map(|report| preservation(&report))}
            <div class="spread">
                <div class="segments" role="group" aria-label="Verdict">
                    {filters}
                </div>
                <input
                    type="search"
                    aria-label="Find a test"
                    placeholder="Find a test"
                    on:input=move |event| search.set(event_target_value(&event))
                />
            </div>
            {table}
        </section>
    }
    .into_any()
}

fn row(session: Session, index: usize, test: &TestResult) -> AnyView {
    let show_route = move |_| {
        session.test.set(Some(index));
        session.tab.set(Tab::Map);
    };
    let has_route = !test.old_route.is_empty() || !test.new_route.is_empty();
    view! {
        <tr>
            <th scope="row">{test.name.clone()}</th>
            <td>{badge(verdict_tone(test.verdict))}</td>
            <td>{format!("{} of {}", test.steps.saturating_sub(test.unchecked), test.steps)}</td>
            <td>{place(&test.place)}</td>
            <td>
                {has_route
                    .then(|| {
                        view! {
                            <button class="link" on:click=show_route>
                                "Show on the map"
                            </button>
                        }
                    })}
            </td>
        </tr>
    }
    .into_any()
}

fn preservation(report: &Report) -> AnyView {
    let measure = |(name, share): (&'static str, Share)| {
        let percent = (u64::from(share.kept) * 100).checked_div(share.total.into());
        view! {
            <div>
                <dt>{name}</dt>
                <dd>
                    <b>{percent.map_or("–".to_owned(), |percent| format!("{percent}%"))}</b>
                    {format!(" {} of {}", share.kept, share.total)}
                </dd>
            </div>
        }
    };
    let kept = report.preservation;
    let measures = [
        ("Screens still covered (SCP)", kept.screens),
        ("Connections still covered (CCP)", kept.connections),
        ("Actions saved by repair (TAP)", kept.actions),
    ];
    view! { <dl class="measures">{measures.map(measure)}</dl> }.into_any()
}
