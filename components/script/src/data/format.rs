//! Python's ways of filling a template. Each gives none for what it does not understand.

use crate::source::Span;
use crate::value::{Text, Value};

/// `str.format` and f-strings. `field` gets what stands between the braces, or its position where nothing does.
pub(crate) fn braces(
    template: &Text,
    field: &mut dyn FnMut(&str) -> Option<Value>,
    spent: &mut Vec<Span>,
) -> Option<Value> {
    let string = &template.string;
    let (mut holes, mut at, mut position) = (Vec::new(), 0, 0);
    while let Some(start) = string[at..].find(['{', '}']).map(|offset| at + offset) {
        let brace = &string[start..=start];
        let text = if string[start + 1..].starts_with(brace) {
            at = start + 2;
            Text::fixed(brace).into()
        } else {
            at = start + 1 + string[start + 1..].find('}')? + 1;
            let name = &string[start + 1..at - 1];
            position += usize::from(name.is_empty());
            if name.is_empty() { field(&(position - 1).to_string()) } else { field(name) }?.to_text()
        };
        holes.push((start..at, text));
    }
    Some(template.fill(&holes, &["{", "}"], spent).into())
}

/// `template.format(*positional, **named)`.
pub(crate) fn call(
    template: &Text,
    positional: &[Value],
    named: &[(String, Value)],
    spent: &mut Vec<Span>,
) -> Option<Value> {
    let mut field = |name: &str| match name.parse::<usize>() {
        Ok(index) => positional.get(index).cloned(),
        Err(_) => named.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone()),
    };
    braces(template, &mut field, spent)
}

/// `template % values`, with `%s` and `%d`.
pub(super) fn percent(template: &Text, values: &[Value], spent: &mut Vec<Span>) -> Option<Value> {
    let (mut holes, mut at, mut values) = (Vec::new(), 0, values.iter());
    while let Some(start) = template.string[at..].find('%').map(|offset| at + offset) {
        at = start + 2;
        let text = match template.string.get(start + 1..at)? {
            "%" => Text::fixed("%").into(),
            "s" | "d" => values.next()?.to_text(),
            _ => return None,
        };
        holes.push((start..at, text));
    }
    Some(template.fill(&holes, &["%"], spent).into())
}

/// `template.replace(old, new, count)`.
pub(crate) fn replace(template: &Text, old: &Value, new: &Value, count: usize, spent: &mut Vec<Span>) -> Option<Value> {
    old.spend(spent);
    let (old, new) = (old.as_str().filter(|old| !old.is_empty())?, new.to_text());
    let found = template.string.match_indices(old).take(count);
    let holes: Vec<_> = found.map(|(start, _)| (start..start + old.len(), new.clone())).collect();
    Some(template.fill(&holes, &[old], spent).into())
}
