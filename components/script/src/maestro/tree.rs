//! YAML as a tree of nodes that know their place in the source.

use std::rc::Rc;

use saphyr_parser::Event;
use tapmend_types::files::Fault;

use crate::data::yaml::{events, scalar_length};
use crate::source::{Sources, Span};
use crate::value::MAX_NESTING;

pub(super) struct Node {
    pub span: Span,
    pub content: Content,
    /// Whether it stands between brackets or braces.
    pub is_inline: bool,
}

pub(super) enum Content {
    Empty,
    /// It is exact if its span is known to the byte, which is not so for text over several lines.
    Scalar {
        text: String,
        is_exact: bool,
    },
    Alias,
    List(Vec<Rc<Node>>),
    Map(Vec<Entry>),
}

pub(super) struct Entry {
    pub key: Rc<Node>,
    pub value: Rc<Node>,
}

/// The file's documents.
pub(super) fn parse(sources: &Sources, file: usize) -> Result<Vec<Rc<Node>>, Fault> {
    let mut documents = Vec::new();
    // Collections whose end is still to come: their start, whether that is a bracket, and their items so far.
    let mut open: Vec<(Span, bool, Vec<Rc<Node>>)> = Vec::new();
    for event in events(sources, sources.whole(file)) {
        let (event, rest, reported_end) = event?;
        let source = sources.text(rest);
        let is_inline = open.iter().any(|(_, is_bracketed, _)| *is_bracketed);
        let reported = || rest.part(0..source[..reported_end.saturating_sub(rest.start())].trim_end().len());
        let node = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_NESTING => {
                return Err(sources.fault(rest, format!("the file nests more than {MAX_NESTING} levels deep")));
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                let bracket = if matches!(event, Event::SequenceStart(..)) { '[' } else { '{' };
                open.push((rest.part(0..0), source.starts_with(bracket), Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some((start, is_bracketed, items)) = open.pop() else { continue };
                let span = match (items.first(), items.last()) {
                    _ if is_bracketed && source.starts_with([']', '}']) => start.through(rest.part(0..1)),
                    (Some(first), Some(last)) => first.span.through(last.span),
                    _ => start,
                };
                let entry = |[key, value]: &[Rc<Node>; 2]| Entry { key: key.clone(), value: value.clone() };
                let content = match event {
                    Event::SequenceEnd => Content::List(items),
                    _ => Content::Map(items.as_chunks().0.iter().map(entry).collect()),
                };
                Node { span, content, is_inline: open.iter().any(|(_, is_bracketed, _)| *is_bracketed) }
            }
            Event::Scalar(text, style, ..) => match scalar_length(&text, style, source) {
                // The parser places a missing value at whatever follows it.
                _ if style == saphyr_parser::ScalarStyle::Plain && ["", "~"].contains(&&*text) => {
                    let before =
                        open.last().and_then(|(.., items)| items.last()).map_or(rest.start(), |it| it.span.end());
                    Node { span: Span::new(file, before..before), content: Content::Empty, is_inline }
                }
                length => Node {
                    span: length.map_or_else(reported, |length| rest.part(0..length)),
                    content: Content::Scalar { text: text.into_owned(), is_exact: length.is_some() },
                    is_inline,
                },
            },
            Event::Alias(_) => Node { span: reported(), content: Content::Alias, is_inline },
            _ => continue,
        };
        open.last_mut().map_or(&mut documents, |(.., items)| items).push(Rc::new(node));
    }
    Ok(documents)
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Rc<Self>] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    /// The last entry of that name, as Maestro reads it.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| entry.name() == name && !matches!(entry.value.content, Content::Empty))
    }

    pub fn get(&self, name: &str) -> Option<&Rc<Self>> {
        self.entry(name).map(|entry| &entry.value)
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name).and_then(|it| it.text()).is_some_and(|it| it.eq_ignore_ascii_case(value))
    }

    /// Visits it and every value below it.
    pub fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.items().iter().chain(self.entries().iter().map(|entry| &entry.value)).for_each(|node| node.each(visit));
    }
}

impl Entry {
    pub fn name(&self) -> &str {
        self.key.text().unwrap_or_default()
    }

    pub fn span(&self) -> Span {
        self.key.span.through(self.value.span)
    }
}
