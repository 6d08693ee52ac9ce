//! Maestro's selectors. A locator's value is the selector on one line: `id: "save", below: {text: "Milk"}`.

mod candidates;
mod find;
mod pattern;

use std::collections::BTreeMap;
use std::fmt;

use super::limits::{MAX_LENGTH, MAX_NESTING};
use super::{Locator, LocatorError, Result, Strategy};

pub(super) use candidates::candidates;

/// All of its conditions must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector(pub BTreeMap<Key, Condition>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Value(String),
    /// Other elements. Only `containsDescendants` has more than one.
    Related(Vec<Selector>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Id,
    Text,
    Enabled,
    Checked,
    Selected,
    Focused,
    Width,
    Height,
    Tolerance,
    Traits,
    Css,
    Below,
    Above,
    LeftOf,
    RightOf,
    ContainsChild,
    ContainsDescendants,
    ChildOf,
    Index,
    /// Not Maestro's own: the platform that a `when` around the command asks for, in lower case.
    Platform,
}

/// In the order of `Key`.
const KEYS: [(Key, &str); 20] = [
    (Key::Id, "id"),
    (Key::Text, "text"),
    (Key::Enabled, "enabled"),
    (Key::Checked, "checked"),
    (Key::Selected, "selected"),
    (Key::Focused, "focused"),
    (Key::Width, "width"),
    (Key::Height, "height"),
    (Key::Tolerance, "tolerance"),
    (Key::Traits, "traits"),
    (Key::Css, "css"),
    (Key::Below, "below"),
    (Key::Above, "above"),
    (Key::LeftOf, "leftOf"),
    (Key::RightOf, "rightOf"),
    (Key::ContainsChild, "containsChild"),
    (Key::ContainsDescendants, "containsDescendants"),
    (Key::ChildOf, "childOf"),
    (Key::Index, "index"),
    (Key::Platform, "platform"),
];

impl Key {
    pub fn named(name: &str) -> Option<Self> {
        KEYS.iter().find(|(_, known)| *known == name).map(|(key, _)| *key)
    }

    pub fn name(self) -> &'static str {
        KEYS[self as usize].1
    }

    /// Whether it takes other selectors.
    pub fn is_relation(self) -> bool {
        (Self::Below..=Self::ChildOf).contains(&self)
    }

    /// Whether it takes a number or a truth value, which need no quotes.
    pub fn is_bare(self) -> bool {
        (Self::Enabled..=Self::Tolerance).contains(&self) || self == Self::Index
    }

    fn is_state(self) -> bool {
        (Self::Enabled..=Self::Focused).contains(&self)
    }
}

impl Selector {
    /// The inverse of `Display`.
    pub fn parse(written: &str) -> Result<Self> {
        if written.len() > MAX_LENGTH {
            return Err(LocatorError::Unsupported(format!("the selector is longer than {MAX_LENGTH} bytes")));
        }
        let mut rest = written;
        let selector = read(&mut rest, 0).filter(|_| rest.is_empty());
        selector
            .ok_or_else(|| LocatorError::Unsupported(format!("this is no selector of {MAX_NESTING} levels or less")))
    }

    pub fn locator(&self) -> Locator {
        Locator::new(Strategy::Maestro, self.to_string())
    }

    /// Whether it leans on other elements.
    pub fn is_relative(&self) -> bool {
        self.0.keys().any(|key| key.is_relation())
    }

    /// What it says the app shows: its texts, and its states, sizes and places, which a check expects just as much.
    pub(super) fn wording(&self) -> Vec<String> {
        let of = |(key, condition): (&Key, &Condition)| match (key, condition) {
            (Key::Id | Key::Index | Key::Platform, _) => Vec::new(),
            (Key::Text, Condition::Value(text)) => vec![text.clone()],
            (Key::ContainsChild | Key::ContainsDescendants | Key::ChildOf, Condition::Related(others)) => {
                others.iter().flat_map(Self::wording).collect()
            }
            _ => vec![Self([(*key, condition.clone())].into()).to_string()],
        };
        self.0.iter().flat_map(of).collect()
    }

    pub(super) fn is_positional(&self) -> bool {
        self.mentions(Key::Index) || ![Key::Id, Key::Text, Key::Css].into_iter().any(|key| self.mentions(key))
    }

    fn mentions(&self, key: Key) -> bool {
        self.0.contains_key(&key) || self.0.keys().flat_map(|it| self.related(*it)).any(|other| other.mentions(key))
    }

    fn value(&self, key: Key) -> Option<&str> {
        match self.0.get(&key)? {
            Condition::Value(value) => Some(value),
            Condition::Related(_) => None,
        }
    }

    fn related(&self, key: Key) -> &[Self] {
        match self.0.get(&key) {
            Some(Condition::Related(others)) => others,
            _ => &[],
        }
    }

    fn with(mut self, key: Key, value: impl Into<String>) -> Self {
        self.0.insert(key, Condition::Value(value.into()));
        self
    }

    fn with_related(mut self, key: Key, other: Self) -> Self {
        self.0.insert(key, Condition::Related(vec![other]));
        self
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, (key, condition)) in self.0.iter().enumerate() {
            write!(formatter, "{}{}: ", if number == 0 { "" } else { ", " }, key.name())?;
            match condition {
                Condition::Value(value) if key.is_bare() && !value.is_empty() && value.chars().all(is_bare) => {
                    formatter.write_str(value)?;
                }
                Condition::Value(value) => write!(formatter, "{}", serde_json::Value::from(value.as_str()))?,
                Condition::Related(others) => {
                    let others = others.iter().map(|other| format!("{{{other}}}")).collect::<Vec<_>>().join(", ");
                    let (open, close) = if *key == Key::ContainsDescendants { ("[", "]") } else { ("", "") };
                    write!(formatter, "{open}{others}{close}")?;
                }
            }
        }
        Ok(())
    }
}

fn is_bare(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}

fn read(rest: &mut &str, depth: usize) -> Option<Selector> {
    let mut selector = Selector::default();
    while !rest.is_empty() && !rest.starts_with('}') {
        let (name, after) = rest.split_once(": ")?;
        let key = Key::named(name).filter(|_| depth < MAX_NESTING)?;
        *rest = after;
        let condition = if key.is_relation() {
            let (is_list, mut others) = (skip(rest, "["), Vec::new());
            while skip(rest, "{") {
                others.push(read(rest, depth + 1)?);
                skip(rest, "}").then_some(())?;
                _ = is_list && skip(rest, ", ");
            }
            (!is_list || skip(rest, "]")).then_some(Condition::Related(others))?
        } else if rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter();
            let value = strings.next()?.ok()?;
            *rest = &rest[strings.byte_offset()..];
            Condition::Value(value)
        } else {
            let (value, after) = rest.split_at(rest.find(|c| !is_bare(c)).unwrap_or(rest.len()));
            *rest = after;
            Condition::Value(value.to_owned())
        };
        selector.0.insert(key, condition);
        skip(rest, ", ");
    }
    Some(selector)
}

fn skip(rest: &mut &str, token: &str) -> bool {
    rest.strip_prefix(token).map(|after| *rest = after).is_some()
}
