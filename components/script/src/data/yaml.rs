//! YAML variable files, with each scalar's place in the source.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};
use tapmend_types::files::Fault;

use super::VariableFile;
use crate::quote::Syntax;
use crate::source::{Sources, Span};
use crate::value::{Entries, MAX_ITEMS, MAX_NESTING, Text, Value};

/// A collection whose end is still to come. A mapping's keys and values alternate.
struct Open {
    anchor: usize,
    items: Vec<Value>,
}

pub(crate) fn read(sources: &Sources, whole: Span) -> Result<VariableFile, Fault> {
    let mut file = VariableFile::default();
    let mut anchors: FxHashMap<usize, Value> = FxHashMap::default();
    let mut open: Vec<Open> = Vec::new();
    let mut merged = 0;
    for event in events(sources, whole) {
        let (event, here, _) = event?;
        let too_large = || {
            let limits = format!("{MAX_ITEMS} values with its aliases expanded, or {MAX_NESTING} levels");
            sources.fault(here, format!("the file holds more than {limits}"))
        };
        let (anchor, value) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) if open.len() < MAX_NESTING => {
                open.push(Open { anchor, items: Vec::new() });
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => return Err(too_large()),
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { anchor, items }) = open.pop() else { continue };
                let value = match event {
                    Event::SequenceEnd => Value::list(items),
                    _ => mapping(&items, &mut merged).ok_or_else(too_large)?,
                };
                if value.is_unknown() {
                    return Err(too_large());
                }
                (anchor, value)
            }
            Event::Scalar(string, style, anchor, _) => (anchor, scalar(&string, style, here, sources.text(here))),
            Event::Alias(anchor) => (0, anchors.get(&anchor).cloned().unwrap_or_else(Value::unknown)),
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, value.clone());
        }
        match (open.last_mut(), value) {
            (Some(parent), value) => parent.items.push(value),
            (None, Value::Dict(dict)) => file.values = dict.items.clone(),
            (None, Value::None) => {}
            (None, _) => return Err(sources.fault(whole, "a YAML variable file must hold one mapping")),
        }
    }
    Ok(file)
}

/// Each event with the rest of the file from where it starts, and the offset at which the parser says it ends.
pub(crate) fn events(sources: &Sources, whole: Span) -> impl Iterator<Item = Result<(Event<'_>, Span, usize), Fault>> {
    let text = sources.text(whole);
    // The parser counts characters.
    let offsets: Vec<usize> = if text.is_ascii() { Vec::new() } else { text.char_indices().map(|it| it.0).collect() };
    let from = move |index: usize| {
        whole.after(if offsets.is_empty() { index.min(text.len()) } else { *offsets.get(index).unwrap_or(&text.len()) })
    };
    Parser::new_from_str(text).map(move |event| match event {
        Ok((event, span)) => Ok((event, from(span.start.index()), from(span.end.index()).start())),
        Err(it) => Err(sources.fault(from(it.marker().index()), format!("this is not valid YAML: {}", it.info()))),
    })
}

/// `merged` counts the entries that merge keys have copied so far.
fn mapping(items: &[Value], merged: &mut usize) -> Option<Value> {
    let mut entries = Entries::default();
    for [key, value] in items.as_chunks().0 {
        if key.as_str() != Some("<<") {
            entries.insert(key.to_text().string.clone(), value.clone());
            continue;
        }
        let bases = if let Value::List(list) = value { &list.items[..] } else { std::slice::from_ref(value) };
        for base in bases {
            let Value::Dict(base) = base else { continue };
            *merged += base.items.len();
            if *merged > MAX_ITEMS {
                return None;
            }
            for (key, value) in &base.items {
                entries.entry(key.clone()).or_insert_with(|| value.clone());
            }
        }
    }
    Some(Value::dict(entries))
}

/// `source` is the text of `rest`, which runs from the scalar's start to the end of the file.
fn scalar(string: &str, style: ScalarStyle, rest: Span, source: &str) -> Value {
    if style == ScalarStyle::Plain {
        match string {
            "" | "~" | "null" | "Null" | "NULL" => return Value::None,
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => return Value::Bool(true),
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => return Value::Bool(false),
            _ => {}
        }
        if let Ok(number) = string.parse() {
            return Value::Int(number);
        }
    }
    match scalar_length(string, style, source) {
        Some(length) => Text::literal(string.to_owned(), rest.part(0..length), Syntax::Yaml).into(),
        None => Value::fixed(string),
    }
}

/// How much of `source` the scalar at its start takes. None for a block, and for plain text over several lines.
pub(crate) fn scalar_length(string: &str, style: ScalarStyle, source: &str) -> Option<usize> {
    match style {
        ScalarStyle::Plain => source.starts_with(string).then_some(string.len()),
        ScalarStyle::SingleQuoted => quoted_length(source, b'\''),
        ScalarStyle::DoubleQuoted => quoted_length(source, b'"'),
        ScalarStyle::Literal | ScalarStyle::Folded => None,
    }
}

fn quoted_length(source: &str, quote: u8) -> Option<usize> {
    let bytes = source.as_bytes().strip_prefix(&[quote])?;
    let mut at = 0;
    loop {
        at += match (quote, bytes.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => 2,
            (_, [byte, ..]) if *byte == quote => return Some(at + 2),
            _ => 1,
        };
    }
}
