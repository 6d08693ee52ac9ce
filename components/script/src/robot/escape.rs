//! Robot's backslash escapes, read and written.

use std::fmt::Write;

use crate::quote::needs_code;
use crate::targets::{is_strategy, is_wordy};

/// Where text stands in its cell, which decides what must be escaped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    pub starts_cell: bool,
    pub ends_cell: bool,
    /// Whether the keyword would take even `id=save` for a named argument.
    pub takes_any_name: bool,
}

impl Position {
    pub const CELL: Self = Self { starts_cell: true, ends_cell: true, takes_any_name: false };
}

const MARKERS: [&str; 22] = [
    "...",
    "AND",
    "AS",
    "BREAK",
    "CONTINUE",
    "ELSE",
    "ELSE IF",
    "END",
    "EXCEPT",
    "FINALLY",
    "FOR",
    "GROUP",
    "IF",
    "IN",
    "IN ENUMERATE",
    "IN RANGE",
    "IN ZIP",
    "RETURN",
    "TRY",
    "VAR",
    "WHILE",
    "WITH NAME",
];

/// `piped` tells whether the line separates its cells with pipes.
pub(crate) fn escape(text: &str, position: Position, piped: bool) -> String {
    if text.is_empty() && position.starts_cell && position.ends_cell {
        return "${EMPTY}".into();
    }
    let names_argument = |name: &str| is_wordy(name) && !is_strategy(name);
    let first_equals = text.find('=').filter(|&at| names_argument(&text[..at]));
    let mut written = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let escaped = match c {
            '\n' | '\r' | '\t' => {
                written.extend(c.escape_default());
                continue;
            }
            // A backslash would not keep a last space from joining the separator.
            _ if needs_code(c) || (c == ' ' && after.is_empty() && position.ends_cell) => {
                _ = if c <= '\u{ff}' {
                    write!(written, "\\x{:02x}", c as u32)
                } else {
                    write!(written, "\\u{:04x}", c as u32)
                };
                continue;
            }
            '\\' => true,
            ' ' => before.ends_with(' ') || (at == 0 && position.starts_cell),
            '$' | '@' | '&' | '%' | '*' if after.starts_with('{') => true,
            // Robot replaces this one before it looks at escapes.
            '{' if after.starts_with("CURDIR}") => true,
            '=' => position.takes_any_name || first_equals == Some(at),
            '|' => piped,
            '#' => at == 0 && position.starts_cell,
            '[' | '{' => at == 0,
            _ => at == 0 && MARKERS.contains(&text),
        };
        if escaped {
            written.push('\\');
        }
        written.push(c);
    }
    written
}

pub(crate) fn unescape(written: &str) -> String {
    let mut text = String::with_capacity(written.len());
    let mut rest = written;
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        let coded = |digits: usize| {
            let hex = after.get(1..=digits).filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, digits + 1))
        };
        let Some(next) = after.chars().next() else { return text };
        let (c, length) = match next {
            'n' => Some(('\n', 1)),
            'r' => Some(('\r', 1)),
            't' => Some(('\t', 1)),
            'x' => coded(2),
            'u' => coded(4),
            'U' => coded(8),
            _ => None,
        }
        .unwrap_or((next, next.len_utf8()));
        text.push(c);
        rest = &after[length..];
    }
    text + rest
}

pub(crate) fn is_piped(line: &str) -> bool {
    line.strip_prefix('|').is_some_and(|rest| rest.chars().next().is_none_or(is_space))
}

/// Whitespace as Python sees it.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c)
}
