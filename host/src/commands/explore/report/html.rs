//! The report as a page. It has no script, and takes its pictures from the folder that it lies in.

use std::fmt::{self, Write};

use super::{Finding, Moment, Report, UNREADABLE, pictures};
use crate::output::count;

/// A longer run-up to a finding is shown from its end; the JSON has all of it.
const MAX_STEPS_SHOWN: usize = 24;

pub fn page(report: &Report) -> Result<String, fmt::Error> {
    let (mut out, app) = (String::new(), escaped(&report.app));
    let status =
        report.stopped.as_ref().map_or("Still running, or killed.".to_owned(), |why| format!("Stopped: {why}."));
    write!(
        out,
        r#"<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="script-src 'none'">
<title>Exploration of {app}</title><style>{}</style>
<header><h1>Exploration of {app}</h1><p class="totals">{}</p><p>{} It took {:.0} s, with seed {}.</p></header><main>"#,
        include_str!("report.css"),
        report.totals(),
        escaped(&status),
        report.seconds,
        report.seed,
    )?;
    if !report.unreadable_screens.is_empty() {
        write!(out, r#"<p class="note">Note: {UNREADABLE}.</p>"#)?;
    }
    out += "<h2>Findings</h2>";
    if report.findings.is_empty() {
        out += "<p>None.</p>";
    }
    report.ranked_findings().into_iter().try_for_each(|finding| write_finding(&mut out, finding))?;
    out += "<h2>Coverage</h2>";
    pictures::coverage(&mut out, report)?;
    if !report.screens.is_empty() {
        out += "<h2>Screen map</h2><p>A solid line is the action that first led to a screen. Point at a screen for its other exits.</p>";
        pictures::screen_map(&mut out, report)?;
    }
    let avoided = report.avoided.iter().map(|it| vec![it.control.clone(), it.reason.clone(), it.screen.clone()]);
    write_table(&mut out, "Avoided", &["Control", "Reason", "Screen"], avoided.collect())?;
    let activities = report.activities.iter().map(|(name, after)| vec![name.clone(), count(*after as usize, "action")]);
    write_table(&mut out, "Activities or pages", &["Name", "First seen after"], activities.collect())?;
    Ok(out + "</main></html>\n")
}

fn write_finding(out: &mut String, finding: &Finding) -> fmt::Result {
    let (class, proof) = match finding.confirmed {
        Some(true) => ("failure\" open=\"", ", confirmed by replaying these steps from launch"),
        Some(false) => ("failure", ", not confirmed by a replay"),
        None => ("defect", ""),
    };
    let place = finding.screen.as_ref().map(|name| format!(" on {}", escaped(name))).unwrap_or_default();
    let (kind, summary, times) =
        (escaped(&finding.kind), escaped(&finding.summary), count(finding.times as usize, "time"));
    write!(
        out,
        r#"<details class="{class}"><summary><b>{kind}</b> {summary}</summary><p>Seen {times}{place}{proof}.</p>"#
    )?;
    let skipped = finding.steps.len().saturating_sub(MAX_STEPS_SHOWN);
    write!(out, r#"<ol start="{}">"#, skipped + 1)?;
    for Moment { action, picture, bounds } in &finding.steps[skipped..] {
        out.push_str("<li><figure>");
        if let Some(picture) = picture {
            write!(
                out,
                r#"<a href="{picture}"><img src="{picture}" alt="The screen at this step" loading="lazy"></a>"#
            )?;
            if let Some([left, top, width, height]) = bounds.map(|shares| shares.map(|share| share * 100.0)) {
                write!(out, r#"<i style="left:{left:.1}%;top:{top:.1}%;width:{width:.1}%;height:{height:.1}%"></i>"#)?;
            }
        }
        write!(out, "</figure>{}</li>", escaped(action))?;
    }
    out.push_str("</ol>");
    if !finding.log.is_empty() {
        write!(out, "<pre>{}</pre>", escaped(&finding.log))?;
    }
    write!(out, "</details>")
}

fn write_table(out: &mut String, title: &str, headings: &[&str], rows: Vec<Vec<String>>) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    write!(out, "<h2>{title}</h2><table><tr><th>{}", headings.join("<th>"))?;
    for row in rows {
        write!(out, "<tr><td>{}", Vec::from_iter(row.iter().map(|cell| escaped(cell))).join("<td>"))?;
    }
    write!(out, "</table>")
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
