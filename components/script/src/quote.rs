//! Writes text as a literal of each language, so that it stays text.

use std::fmt::Write;

use tapmend_types::files::Edit;

use crate::robot::escape::{self, Position};
use crate::source::Sources;
use crate::value::Site;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// A Robot cell, or part of one.
    Robot(Position),
    Yaml,
    /// A scalar of a Maestro flow, which is inline between brackets or braces.
    Flow {
        is_inline: bool,
    },
    Json,
    Python,
}

/// The edit that gives `site` the value `text`, in the style it had where that can hold the text.
pub(crate) fn rewrite(sources: &Sources, site: &Site, text: &str) -> Edit {
    let old = sources.text(site.span);
    let new = match site.syntax {
        Syntax::Robot(position) => {
            escape::escape(text, position, escape::is_piped(sources.text(sources.lines(site.span))))
        }
        Syntax::Yaml => yaml(text, old),
        Syntax::Flow { is_inline: true } if text.contains([',', '[', ']', '{', '}', '?', ':']) => quoted(text, '"'),
        Syntax::Flow { .. } => yaml(text, old),
        Syntax::Json => quoted(text, '"'),
        Syntax::Python => python(text, old),
    };
    sources.edit(site.span, new)
}

fn yaml(text: &str, old: &str) -> String {
    // Plain text must not read as a number, a boolean or structure, in a block or between brackets.
    let reserved = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let was_plain_with = |c: char| !",[]{}?".contains(c) || old.contains(['[', ']', ',']);
    let plain = text.starts_with(|c: char| c.is_alphabetic() || c == '/' || c == '(')
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && text.chars().all(was_plain_with)
        && !reserved.contains(&text.to_lowercase().as_str());
    if old.starts_with('"') || text.contains(needs_code) {
        quoted(text, '"')
    } else if plain && !old.starts_with('\'') {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

fn python(text: &str, old: &str) -> String {
    let (prefix, body) = old.split_at(old.find(['"', '\'']).unwrap_or(0));
    let (usual, other) = if body.starts_with('"') { ('"', '\'') } else { ('\'', '"') };
    let quote = if text.contains(usual) && !text.contains(other) { other } else { usual };
    prefix.replace(['r', 'R'], "") + &quoted(text, quote)
}

/// With the escapes that JSON, YAML and Python share.
pub(crate) fn quoted(text: &str, quote: char) -> String {
    let mut written = String::from(quote);
    for c in text.chars() {
        match c {
            '\n' => written += "\\n",
            '\t' => written += "\\t",
            _ if c == quote || c == '\\' => written.extend(['\\', c]),
            _ if needs_code(c) => _ = write!(written, "\\u{:04x}", c as u32),
            _ => written.push(c),
        }
    }
    written.push(quote);
    written
}

/// Characters that end a line, cannot be seen, or are refused by some reader.
pub(crate) fn needs_code(c: char) -> bool {
    c.is_control() || (c.is_whitespace() && c != ' ') || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
