//! The coverage curve and the screen map, in SVG.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::Report;
use super::html::escaped;

const PLOT: [f64; 2] = [640.0, 180.0];
const CARD: [usize; 2] = [90, 195];
const PITCH: [usize; 2] = [112, 280];
const COLUMNS: usize = 9;
const MAX_CARDS: usize = 600;

pub fn coverage(out: &mut String, report: &Report) -> fmt::Result {
    let screens = report.screens.values().map(|screen| screen.found_after).collect();
    let curves: [(&str, Vec<u64>); 2] =
        [("screens", screens), ("activities", report.activities.values().copied().collect())];
    let most = curves.iter().map(|(_, found)| found.len()).max().unwrap_or(0).max(1);
    let ([width, height], actions) = (PLOT, report.actions);
    write!(
        out,
        r#"<svg class="curve" viewBox="-44 -14 800 224" role="img" aria-label="What was found, by the number of actions">
<path class="axis" d="M0 0V{height}H{width}"/><text x="-8" y="5" text-anchor="end">{most}</text>
<text y="200">0</text><text x="{width}" y="200" text-anchor="end">{actions} actions</text>"#
    )?;
    let mut last_label = f64::MIN;
    for (name, mut found) in curves.into_iter().filter(|(_, found)| !found.is_empty()) {
        found.sort_unstable();
        let level = |count: usize| height - height * count as f64 / most as f64;
        write!(out, r#"<g class="{name}"><path d="M0 {height}"#)?;
        for (before, after) in found.iter().enumerate() {
            write!(out, "H{:.1}V{:.1}", width * *after as f64 / actions.max(1) as f64, level(before + 1))?;
        }
        let end = level(found.len()) + 4.0;
        last_label = if (end - last_label).abs() < 16.0 { last_label + 16.0 } else { end };
        write!(out, r#"H{width}"/><text x="{}" y="{last_label:.1}">{} {name}</text></g>"#, width + 8.0, found.len())?;
    }
    write!(out, "</svg>")
}

/// Each level holds the screens first reached from the level above.
pub fn screen_map(out: &mut String, report: &Report) -> fmt::Result {
    let mut screens: Vec<_> = report.screens.iter().collect();
    screens.sort_by_key(|(_, screen)| screen.found_after);
    let (mut depths, mut levels) = (BTreeMap::new(), BTreeMap::<usize, Vec<u32>>::new());
    for (&id, screen) in screens.into_iter().take(MAX_CARDS) {
        let depth = screen.found_from.and_then(|from| depths.get(&from)).map_or(0, |above| above + 1);
        depths.insert(id, depth);
        levels.entry(depth).or_default().push(id);
    }
    let rows: Vec<&[u32]> = levels.values().flat_map(|level| level.chunks(COLUMNS)).collect();
    let mut places = BTreeMap::new();
    for (line, row) in rows.iter().enumerate() {
        let margin = (COLUMNS - row.len()) * PITCH[0] / 2 + 11;
        places.extend(
            row.iter().enumerate().map(|(column, id)| (*id, [margin + column * PITCH[0], line * PITCH[1] + 4])),
        );
    }
    let line = |out: &mut String, from: u32, to: u32| {
        let Some((&[x, y], &[to_x, to_y])) = places.get(&from).zip(places.get(&to)) else { return Ok(()) };
        let ([x, to_x], y) = ([x, to_x].map(|left| left + CARD[0] / 2), y + CARD[1] + 22);
        write!(out, r#"<path d="M{x} {y}C{x} {} {to_x} {} {to_x} {to_y}"/>"#, y + 40, to_y.saturating_sub(40))
    };

    write!(out, r#"<svg class="map" viewBox="0 0 {} {}">"#, COLUMNS * PITCH[0], rows.len() * PITCH[1] - 50)?;
    for (id, screen) in &report.screens {
        screen.found_from.map_or(Ok(()), |from| line(out, from, *id))?;
    }
    let [width, height] = CARD;
    for (id, &[x, y]) in &places {
        let screen = &report.screens[id];
        let exits = screen.leads.iter().map(|(to, action)| format!("\n{action} → {}", report.screen_name(*to)));
        let (picture, name) =
            (screen.picture.as_deref().unwrap_or_default(), String::from_iter(screen.name.chars().take(15)));
        write!(
            out,
            r#"<a href="{picture}"><title>{}{}</title>"#,
            escaped(&screen.name),
            escaped(&String::from_iter(exits))
        )?;
        screen.leads.keys().try_for_each(|to| line(out, *id, *to))?;
        let frame = format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#);
        write!(out, r#"<image href="{picture}" {frame}/><rect {frame} rx="3"/>"#)?;
        write!(out, r#"<text x="{}" y="{}">{}</text></a>"#, x + width / 2, y + height + 15, escaped(&name))?;
    }
    write!(out, "</svg>")
}
