//! Robot's variable syntax: `${name}`, `@{list}[0]`, `&{dict}[key]`, `%{ENVIRONMENT}`.

use std::ops::Range;

/// Ranges count bytes of the text that was searched.
pub(super) struct Reference {
    pub sigil: u8,
    pub whole: Range<usize>,
    pub name: Range<usize>,
    pub items: Vec<Range<usize>>,
}

/// The outermost references in `text`, in order. One that is never closed ends the search.
pub(super) fn references(text: &str) -> impl Iterator<Item = Reference> {
    let mut from = if text.contains('{') { 0 } else { text.len() };
    std::iter::from_fn(move || next_reference(text.as_bytes(), from).inspect(|found| from = found.whole.end))
}

fn next_reference(bytes: &[u8], mut start: usize) -> Option<Reference> {
    loop {
        start += match bytes.get(start..)? {
            [b'$' | b'@' | b'&' | b'%', b'{', ..] => break,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    let name = start + 2..closing(bytes, start + 1, b'}')?;
    let (mut end, mut items) = (name.end + 1, Vec::new());
    while bytes[start] != b'%' && bytes.get(end) == Some(&b'[') {
        let close = closing(bytes, end, b']')?;
        items.push(end + 1..close);
        end = close + 1;
    }
    Some(Reference { sigil: bytes[start], whole: start..end, name, items })
}

fn closing(bytes: &[u8], open: usize, close: u8) -> Option<usize> {
    let (mut at, mut depth) = (open, 0);
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 1,
            byte if byte == close && depth == 1 => return Some(at),
            byte if byte == close => depth -= 1,
            byte if byte == bytes[open] => depth += 1,
            _ => {}
        }
        at += 1;
    }
}

/// The reference that is all of `text`.
pub(super) fn lone(text: &str) -> Option<Reference> {
    if text.as_bytes().get(1) != Some(&b'{') {
        return None;
    }
    references(text).next().filter(|found| found.whole == (0..text.len()) && !found.name.is_empty())
}

/// The variable that a cell such as `${name} =` assigns to.
pub(super) fn assigned(cell: &str) -> Option<Reference> {
    lone(cell.strip_suffix('=').map_or(cell, str::trim_end)).filter(|found| found.sigil != b'%')
}

/// The first `=` that is neither escaped nor inside a reference.
pub(super) fn equals_sign(text: &str) -> Option<usize> {
    let mut references = references(text).peekable();
    let mut at = 0;
    loop {
        at = match (references.next_if(|found| found.whole.start == at), text.as_bytes().get(at)?) {
            (Some(found), _) => found.whole.end,
            (None, b'=') => return Some(at),
            (None, b'\\') => at + 2,
            (None, _) => at + 1,
        };
    }
}

/// Drops the type from `name: int`.
pub(super) fn untyped(name: &str) -> &str {
    name.rsplit_once(": ").map_or(name, |(name, _)| name)
}

/// Names of variables and keywords match whatever their case, spaces and underscores.
pub(super) fn normalize(name: &str) -> String {
    let mut normal = String::with_capacity(name.len());
    for c in name.chars().filter(|&c| c != '_' && !c.is_whitespace()) {
        if c.is_ascii() { normal.push(c.to_ascii_lowercase()) } else { normal.extend(c.to_lowercase()) }
    }
    normal
}
