//! Prints results for people or as JSON.

pub mod changes;
pub mod ci;
pub mod html;
pub mod inventory;
pub mod report;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use clap::ValueEnum;
use serde_json::{Value, json};

use crate::project::Folders;
use crate::sandbox::repairer::changes::{Confidence, Sighting};
use crate::sandbox::repairer::files::{Area, Notice, Place};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Colours are dropped where standard output is not a terminal, or `NO_COLOR` is set.
pub fn print(
    format: Format,
    text: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
    json: impl FnOnce() -> Value,
) -> io::Result<()> {
    let mut out = Vec::new();
    match format {
        Format::Text => {
            text(&mut out)?;
            anstream::stdout().write_all(&out)
        }
        Format::Json => {
            serde_json::to_writer_pretty(&mut out, &json())?;
            out.push(b'\n');
            io::stdout().write_all(&out)
        }
    }
}

pub fn print_error(error: &anyhow::Error) {
    anstream::eprintln!("{RED}{BOLD}error{BOLD:#}: {}", plain(&format!("{error:#}")));
}

/// Text from an app or a script, with control characters that would command the terminal made visible.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\t' | '\n'), "\u{fffd}")
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn shown(place: &Place, folders: &Folders) -> String {
    plain(&format!("{}:{}", folders.shown(Area::Suite, &place.path), place.line))
}

fn write_notices(out: &mut impl Write, notices: &[Notice], folders: &Folders) -> io::Result<()> {
    for notice in notices {
        let place = notice.place.as_ref().map(|place| format!("{}: ", shown(place, folders))).unwrap_or_default();
        writeln!(out, "{YELLOW}note{YELLOW:#}: {place}{}", plain(&notice.message))?;
    }
    Ok(())
}

fn notices_json(notices: &[Notice], folders: &Folders) -> Value {
    let notice = |notice: &Notice| {
        let place = notice.place.as_ref();
        json!({
            "file": place.map(|place| folders.shown(Area::Suite, &place.path)),
            "line": place.map(|place| place.line),
            "message": notice.message,
        })
    };
    notices.iter().map(notice).collect()
}

fn sighting_json(sighting: Option<&Sighting>) -> Value {
    json!(sighting.map(|seen| json!({"screen": seen.screen, "element": seen.path, "label": seen.label})))
}

fn confidence_name(confidence: Confidence) -> &'static str {
    match confidence {
        Confidence::Sure => "sure",
        Confidence::Review => "review",
    }
}
