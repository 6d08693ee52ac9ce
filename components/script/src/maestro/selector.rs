//! Reads selectors, and remembers the source of each value in them.

use std::collections::BTreeMap;
use std::rc::Rc;

use tapmend_ui::locator::LocatorError;
use tapmend_ui::locator::maestro::{Condition, Key, Selector};
use tapmend_ui::{Locator, Strategy};

use super::runner::Runner;
use super::tree::{Content, Entry, Node};
use crate::source::Span;
use crate::targets::{Notation, Origin};
use crate::value::Text;
use crate::{Target, TargetId};

/// What may stand among a selector's conditions without saying which element is meant.
const OPTIONS: [&str; 10] = [
    "optional",
    "label",
    "point",
    "start",
    "end",
    "repeat",
    "delay",
    "retryTapIfNoChange",
    "waitUntilVisible",
    "waitToSettleTimeoutMs",
];

/// A selector whose values are targets of their own, in a list that only this module sees.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Traced(pub BTreeMap<Key, Part>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Value(TargetId),
    Related(Vec<Traced>),
}

/// One selector in the source, with one set of values.
pub(super) struct Site {
    /// The name before it, such as `tapOn`.
    pub key: Span,
    pub node: Rc<Node>,
    pub traced: Traced,
}

impl Runner<'_> {
    /// None for a mapping that has only options, such as a `point`.
    pub fn target(&mut self, entry: &Entry) -> Option<TargetId> {
        let mut problem = None;
        let mut traced = self.trace(&entry.value, &mut problem);
        if traced.0.is_empty() && problem.is_none() {
            return None;
        }
        if let Some(platform) = self.platform.clone() {
            traced.0.insert(Key::Platform, self.value(Text::fixed(platform), entry.key.span));
        }
        let identity = (entry.value.span, traced);
        if let Some(known) = self.targets.get(&identity) {
            return Some(*known);
        }
        let (traced, values) = (&identity.1, &self.layout.values);
        let written = traced.selector(&|value| &values.origins[value.0].text.string).to_string();
        let is_unknown = traced.values().iter().any(|value| values.origins[value.0].text.unknown);
        let definition = traced.values().into_iter().find_map(|value| Some(values.literals(value).first()?.site.span));
        let locator = match problem {
            Some(problem) => Err(problem),
            None if is_unknown => Err(LocatorError::Unsupported("its value is known only at run time".into())),
            None => Ok(Locator::new(Strategy::Maestro, &written)),
        };
        if let Err(LocatorError::Unsupported(why)) = &locator {
            self.notice(entry.value.span, format!("this selector is not checked: {why}"));
        }
        let target = TargetId(self.suite.targets.len());
        let definition = self.project.sources.place(definition.unwrap_or(entry.value.span));
        self.suite.targets.push(Target { written, locator, definition });
        self.layout.add_site(target, Site { key: entry.key.span, node: entry.value.clone(), traced: traced.clone() });
        self.targets.insert(identity, target);
        Some(target)
    }

    fn trace(&mut self, node: &Node, problem: &mut Option<LocatorError>) -> Traced {
        let mut traced = Traced::default();
        self.work += 1;
        match &node.content {
            Content::Map(_) => {}
            Content::Scalar { .. } => {
                let text = self.env.evaluate(node, true);
                traced.0.insert(Key::Text, self.value(text, node.span));
            }
            Content::Alias => *problem = Some(LocatorError::Unsupported("YAML aliases are not followed".into())),
            _ => *problem = Some(LocatorError::Invalid("a selector is a text or a mapping".into())),
        }
        for entry in node.entries().iter().filter(|entry| !matches!(entry.value.content, Content::Empty)) {
            let value = &entry.value;
            let Some(key) = Key::named(entry.name()).filter(|key| *key != Key::Platform) else {
                if !OPTIONS.contains(&entry.name()) {
                    let why = format!("Maestro's selectors have no `{}`", entry.name().escape_debug());
                    *problem = Some(LocatorError::Invalid(why));
                }
                continue;
            };
            let part = match key {
                Key::ContainsDescendants => {
                    Part::Related(value.items().iter().map(|it| self.trace(it, problem)).collect())
                }
                _ if key.is_relation() => Part::Related(vec![self.trace(value, problem)]),
                _ => {
                    let text = self.env.evaluate(value, true);
                    self.value(text, value.span)
                }
            };
            traced.0.insert(key, part);
        }
        traced
    }

    fn value(&mut self, text: Text, at: Span) -> Part {
        let origin = Origin { notation: Notation::Only(Strategy::Text), text: Rc::new(text) };
        Part::Value(self.layout.values.add(origin, at, &[]))
    }
}

impl Traced {
    pub fn selector<'a>(&self, text_of: &dyn Fn(TargetId) -> &'a str) -> Selector {
        let condition = |part: &Part| match part {
            Part::Value(value) => Condition::Value(text_of(*value).to_owned()),
            Part::Related(others) => Condition::Related(others.iter().map(|other| other.selector(text_of)).collect()),
        };
        Selector(self.0.iter().map(|(key, part)| (*key, condition(part))).collect())
    }

    pub fn values(&self) -> Vec<TargetId> {
        self.0.values().flat_map(Part::values).collect()
    }
}

impl Part {
    pub fn values(&self) -> Vec<TargetId> {
        match self {
            Self::Value(value) => vec![*value],
            Self::Related(others) => others.iter().flat_map(Traced::values).collect(),
        }
    }
}
