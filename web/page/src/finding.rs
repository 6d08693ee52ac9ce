//! One finding in full, and the decisions that can be made about it.

use leptos::prelude::*;
use tapmend_types::changes::{Confidence, Sighting};
use tapmend_types::decisions::{Acceptance, Choice, Decision};
use tapmend_types::findings::{Cause, Finding, Report, Status};

use crate::diff;
use crate::figure::{self, Mark, Picker};
use crate::findings::cause_name;
use crate::session::{Session, Tab};
use crate::widgets::{Icon, Tone, badge, count, focus, icon, place, verdict_tone, when_drawn};

/// The tests view lists them all.
const TESTS_NAMED: usize = 12;

pub fn view(session: Session) -> AnyView {
    let pointed = RwSignal::new(None);
    let detail = move || {
        let (report, finding) = (session.report.get()?, session.selected_finding()?);
        let picker = can_choose(session, &finding)
            .then(|| Picker { pointed, pick: Callback::new(move |element| choose(session, element)) });
        let is_choosing = session.choosing.get();
        let side = match (&finding.new, picker) {
            (Some(new), Some(picker)) if is_choosing => candidates(session, new, picker),
            _ => facts(session, &report, &finding),
        };
        Some(view! {
            <header>
                <div>
                    <p class="eyebrow">
                        {badge(status(&finding).0)} {cause_name(finding.cause)} " · " {place(&finding.place)}
                    </p>
                    <h1>{finding.summary.clone()}</h1>
                </div>
                {session.is_editable().then(|| actions(session, &finding))}
            </header>
            <div class="evidence" class:choosing=is_choosing>
                {screens(session, &finding, picker)}
                {side}
            </div>
        })
    };
    view! {
        <article class="finding" aria-label="Selected finding">
            {detail}
        </article>
    }
    .into_any()
}

pub fn status(finding: &Finding) -> (Tone, Icon) {
    let (name, class, symbol) = match (finding.status, finding.confidence) {
        (Status::Applied, Some(Confidence::Sure)) => ("sure", "good", Icon::Check),
        (Status::Applied, _) => ("accepted", "good", Icon::Check),
        (Status::Proposed, _) => ("to review", "doubt", Icon::Alert),
        (Status::Rejected, _) => ("rejected", "plain", Icon::Minus),
        (Status::Unrepaired, _) => ("no repair", "bad", Icon::Cross),
    };
    (Tone { name, class }, symbol)
}

pub fn select(session: Session, index: usize) {
    session.choosing.set(false);
    session.finding.set(index);
}

pub fn accept(session: Session) {
    if let Some(Finding { key, proposal, .. }) = session.selected_finding().filter(can_accept) {
        decide(session, &key.clone(), "Accepted", Some(Decision::Accept(Acceptance { key, proposal })));
    }
}

pub fn reject(session: Session) {
    if let Some(Finding { key, .. }) = session.selected_finding().filter(can_reject) {
        decide(session, &key.clone(), "Rejected", Some(Decision::Reject(key)));
    }
}

pub fn start_choosing(session: Session) {
    if session.selected_finding().is_some_and(|finding| can_choose(session, &finding)) {
        session.choosing.set(true);
    }
}

fn choose(session: Session, element: u32) {
    let Some(Finding { key, new: Some(new), .. }) = session.selected_finding() else { return };
    let Some(picture) = session.picture(new.observation).get() else { return };
    let Some(candidate) = picture.candidates.iter().find(|candidate| candidate.element == element) else { return };
    let element = picture.observation.elements[element as usize].clone();
    let choice = Choice {
        key: key.clone(),
        class: element.class,
        id: element.id,
        text: element.text,
        description: element.description,
        path: candidate.path.clone(),
    };
    decide(session, &key, &format!("Chose {}", candidate.label), Some(Decision::Choose(choice)));
    when_drawn(".findings [role=listbox]", focus);
}

/// Replaces what was decided about a finding. A verdict is on the chosen element's repair, so it keeps the choice.
fn decide(session: Session, key: &str, done: &str, decision: Option<Decision>) {
    let keeps_choice = matches!(decision, Some(Decision::Accept(_) | Decision::Reject(_)));
    session.revise(done, |options| {
        let is_kept = |earlier: &Decision| keeps_choice && matches!(earlier, Decision::Choose(_));
        options.decisions.retain(|earlier| subject(earlier) != Some(key) || is_kept(earlier));
        options.decisions.extend(decision);
    });
}

fn subject(decision: &Decision) -> Option<&str> {
    match decision {
        Decision::Accept(Acceptance { key, .. }) | Decision::Reject(key) | Decision::Choose(Choice { key, .. }) => {
            Some(key)
        }
        Decision::Pair(_) | Decision::Split(_) => None,
    }
}

fn can_accept(finding: &Finding) -> bool {
    matches!(finding.status, Status::Proposed | Status::Rejected)
}

fn can_reject(finding: &Finding) -> bool {
    matches!(finding.status, Status::Proposed | Status::Applied)
}

fn can_choose(session: Session, finding: &Finding) -> bool {
    let is_about_an_element = matches!(
        finding.cause,
        Cause::LocatorChanged | Cause::WrongElement | Cause::StepsDropped | Cause::RouteChanged | Cause::ElementGone
    );
    session.is_editable() && is_about_an_element && finding.new.is_some()
}

fn actions(session: Session, finding: &Finding) -> AnyView {
    let action = |class, symbol, name: &'static str, key: &'static str, is_possible: bool, act: fn(Session)| {
        view! {
            <button class=class disabled=!is_possible aria-keyshortcuts=key on:click=move |_| act(session)>
                {icon(symbol)}
                {name}
                <kbd aria-hidden="true">{key}</kbd>
            </button>
        }
    };
    let key = finding.key.clone();
    let is_decided = session.decisions().iter().any(|decision| subject(decision) == Some(&key));
    let forget = move |_| decide(session, &key, "Decision forgotten", None);
    view! {
        <div class="buttons">
            {action(
                if can_accept(finding) { "primary" } else { "" },
                Icon::Check,
                "Accept",
                "A",
                can_accept(finding),
                accept,
            )} {action("", Icon::Cross, "Reject", "R", can_reject(finding), reject)}
            {action("", Icon::Target, "Choose element", "C", can_choose(session, finding), start_choosing)}
            {is_decided
                .then(|| {
                    view! {
                        <button class="link" on:click=forget>
                            "Forget my decision"
                        </button>
                    }
                })}
        </div>
    }
    .into_any()
}

fn screens(session: Session, finding: &Finding, picker: Option<Picker>) -> Option<AnyView> {
    let mark = |sighting: &Sighting, class| sighting.element.map(|element| Mark { element, class });
    let side = |title, sighting: &Sighting, marks: Vec<Mark>, picker| {
        let label =
            if sighting.element.is_some() { sighting.label.clone() } else { "No match on this screen".to_owned() };
        let class = marks.last().filter(|_| sighting.element.is_some()).map_or("plain", |mark| mark.class);
        view! {
            <figure>
                <figcaption>
                    <b>{title}</b>
                    " "
                    {sighting.screen.clone()}
                </figcaption>
                {figure::view(session, sighting.observation, marks, picker)}
                <p class=format!("legend {class}")>{label}</p>
            </figure>
        }
    };
    let old = finding.old.as_ref().map(|old| side("Before", old, Vec::from_iter(mark(old, "bad")), None));
    let new = finding.new.as_ref().map(|new| {
        let runner_up = finding.runner_up.iter().filter(|other| other.observation == new.observation);
        let marks = runner_up.filter_map(|other| mark(other, "runner-up")).chain(mark(new, "good"));
        side("After", new, marks.collect(), picker)
    });
    (old.is_some() || new.is_some()).then(|| view! { <div class="screens">{old} {new}</div> }.into_any())
}

fn facts(session: Session, report: &Report, finding: &Finding) -> AnyView {
    let repair = if finding.proposal.is_empty() {
        let advice = match finding.cause {
            Cause::ExpectationChanged => {
                "Expected values are never changed for you. If the app is right, edit the check."
            }
            _ if can_choose(session, finding) => {
                "The tests stay red, since this may be a bug in the app. \
                 If the element is there, click it on the new screen."
            }
            _ => "The tests stay red, since this may be a bug in the app.",
        };
        view! {
            <h2>"No repair"</h2>
            <p>{advice}</p>
        }
        .into_any()
    } else {
        view! {
            <h2>"Repair"</h2>
            <p class="proposal">{finding.proposal.clone()}</p>
            {diff::view(&finding.diff)}
        }
        .into_any()
    };
    let runner_up = finding.runner_up.as_ref().map(|other| {
        let is_beside = finding.new.as_ref().is_some_and(|new| new.observation == other.observation);
        let choosable = other.element.filter(|_| is_beside && can_choose(session, finding));
        let button = choosable
            .map(|element| view! { <button on:click=move |_| choose(session, element)>"Use it instead"</button> });
        let elsewhere = (!is_beside).then(|| format!(" on {}", other.screen));
        view! {
            <h2>"Runner-up"</h2>
            <div class="spread">
                <p class="legend runner-up">{other.label.clone()} {elsewhere}</p>
                {button}
            </div>
        }
    });
    let test = |&index: &u32| {
        let test = report.tests.get(index as usize)?;
        let show_route = move |_| {
            session.test.set(Some(index as usize));
            session.tab.set(Tab::Map);
        };
        Some(view! {
            <li class="spread">
                <button class="link" title="Show its route on the map" on:click=show_route>
                    {test.name.clone()}
                </button>
                {badge(verdict_tone(test.verdict))}
            </li>
        })
    };
    let tests = (!finding.tests.is_empty()).then(|| {
        let more =
            finding.tests.len().checked_sub(TESTS_NAMED + 1).map(|more| view! { <li>"and " {more + 1} " more"</li> });
        view! {
            <h2>"Affects " {count(finding.tests.len(), "test")}</h2>
            <ul class="rows">{finding.tests.iter().take(TESTS_NAMED).map(test).collect_view()} {more}</ul>
        }
    });
    view! { <div class="facts">{repair} <h2>"Why"</h2> <p>{finding.reason.clone()}</p> {runner_up} {tests}</div> }
        .into_any()
}

fn candidates(session: Session, new: &Sighting, Picker { pointed, pick }: Picker) -> AnyView {
    let (picture, current) = (session.picture(new.observation), new.element);
    let buttons = move || {
        let picture = picture.get()?;
        let has_current = picture.candidates.iter().any(|candidate| Some(candidate.element) == current);
        when_drawn(if has_current { ".candidates [aria-current]" } else { ".candidates button" }, focus);
        let buttons = picture.candidates.iter().map(|candidate| {
            let element = candidate.element;
            view! {
                <button
                    aria-current=(Some(element) == current).then_some("true")
                    on:click=move |_| pick.run(element)
                    on:focus=move |_| pointed.set(Some(element))
                    on:pointerenter=move |_| pointed.set(Some(element))
                >
                    {candidate.label.clone()}
                </button>
            }
        });
        Some(buttons.collect_view())
    };
    on_cleanup(move || _ = pointed.try_set(None));
    view! {
        <div class="facts">
            <div class="spread">
                <h2>"Which element does the step mean now?"</h2>
                <button on:click=move |_| {
                    session.choosing.set(false)
                }>"Cancel" <kbd aria-hidden="true">"Esc"</kbd></button>
            </div>
            <p>"Click it on the new screen, or pick it here with the arrow keys and Enter."</p>
            <div class="candidates" role="group" aria-label="Elements of the new screen">
                {buttons}
            </div>
        </div>
    }
    .into_any()
}
