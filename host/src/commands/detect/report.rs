//! Prints detected elements.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::batch::Screen;
use crate::output::{BOLD, DIM, RED, YELLOW, count, plain};
use crate::sandbox::detector::{Detected, Kind, Reading, Rect, Risk};

type Results<'a> = [(&'a Path, Result<Screen>)];

pub fn text(out: &mut impl Write, results: &Results) -> io::Result<()> {
    let mut unread = 0;
    let mut shown = |reading: Option<&Reading>| match reading {
        Some(Reading::Text(text)) => format!("  \"{}\"", plain(&text.replace('\n', " "))),
        Some(Reading::Unread) => {
            unread += 1;
            format!("  {YELLOW}unread{YELLOW:#}")
        }
        Some(Reading::Blank) | None => String::new(),
    };
    for (file, screen) in screens(results) {
        let name = plain(&file.to_string_lossy());
        writeln!(out, "{BOLD}{name}{BOLD:#}: {}", count(screen.elements.len(), "element"))?;
        for (element, reading) in &screen.elements {
            write!(out, "{}  {DIM}{:.2}{DIM:#}", placed(kind_name(element.kind), element.bounds), element.score)?;
            if element.tappable {
                write!(out, "  tappable")?;
            }
            if let Some(risk) = element.risk {
                write!(out, "  {RED}{} icon{RED:#}", risk_name(risk))?;
            }
            writeln!(out, "{}", shown(reading.as_ref()))?;
        }
        for (bounds, reading) in &screen.boxes {
            writeln!(out, "{}{}", placed("--read", *bounds), shown(Some(reading)))?;
        }
    }
    if unread > 0 {
        let advice = "a script other than Latin needs a PP-OCR model for it, named with --text-model";
        writeln!(out, "{YELLOW}note{YELLOW:#}: {} could not be read; {advice}", count(unread, "element"))?;
    }
    Ok(())
}

fn placed(name: &str, Rect { x, y, width, height }: Rect) -> String {
    format!("  {name:<8} {:>9} {:>9}", format!("{x},{y}"), format!("{width}×{height}"))
}

pub fn json(results: &Results) -> Value {
    let read = |(bounds, reading): &(Rect, Reading)| json!({"box": box_json(*bounds), "text": reading_json(reading)});
    let screen = |(file, screen): (&Path, &Screen)| {
        json!({
            "file": file.to_string_lossy(),
            "size": screen.size,
            "cached": screen.cached,
            "detection_ms": screen.detection_time.as_micros() as f64 / 1000.0,
            "elements": screen.elements.iter().map(element_json).collect::<Value>(),
            "read": screen.boxes.iter().map(read).collect::<Value>(),
        })
    };
    let failure = |(file, result): &(&Path, Result<Screen>)| {
        Some(json!({"file": file.to_string_lossy(), "error": format!("{:#}", result.as_ref().err()?)}))
    };
    json!({
        "screens": screens(results).map(screen).collect::<Value>(),
        "failures": results.iter().filter_map(failure).collect::<Value>(),
    })
}

fn screens<'a>(results: &'a Results) -> impl Iterator<Item = (&'a Path, &'a Screen)> {
    results.iter().filter_map(|(file, result)| Some((*file, result.as_ref().ok()?)))
}

fn element_json((element, reading): &(Detected, Option<Reading>)) -> Value {
    let mut value = json!({
        "box": box_json(element.bounds),
        "kind": kind_name(element.kind),
        "score": (f64::from(element.score) * 1000.0).round() / 1000.0,
        "tappable": element.tappable,
        "risk": element.risk.map(risk_name),
    });
    if let Some(reading) = reading {
        value["text"] = reading_json(reading);
    }
    value
}

fn box_json(Rect { x, y, width, height }: Rect) -> Value {
    json!([x, y, width, height])
}

fn reading_json(reading: &Reading) -> Value {
    match reading {
        Reading::Text(text) => json!(text),
        Reading::Blank => json!(""),
        Reading::Unread => Value::Null,
    }
}

fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Text => "text",
        Kind::Icon => "icon",
        Kind::Button => "button",
        Kind::Input => "input",
        Kind::Image => "image",
        Kind::Checkbox => "checkbox",
        Kind::Switch => "switch",
        Kind::Other => "other",
    }
}

fn risk_name(risk: Risk) -> &'static str {
    match risk {
        Risk::Delete => "delete",
        Risk::Pay => "pay",
        Risk::Send => "send",
        Risk::Call => "call",
        Risk::LogOut => "log-out",
    }
}
