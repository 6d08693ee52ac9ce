//! Gathers the locators that steps use, and indexes them by the source they come from.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_ui::locator::LocatorError;
use tapmend_ui::{Locator, Strategy};

use crate::source::{Sources, Span};
use crate::value::{Mark, Role, Text};
use crate::{CallId, Target, TargetId};

/// How a keyword reads its argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Notation {
    /// `id=save`, `//a`, a bare id.
    Prefixed,
    /// All of it is the value of this strategy.
    Only(Strategy),
}

/// A target's text and the source behind it.
#[derive(Clone)]
pub(crate) struct Origin {
    pub notation: Notation,
    pub text: Rc<Text>,
}

/// Where a site's value lands in one target.
pub(crate) struct Landing {
    pub target: TargetId,
    pub at: Range<usize>,
    pub from: usize,
}

#[derive(Default)]
pub(crate) struct Targets {
    ids: FxHashMap<Origin, TargetId>,
    pub origins: Vec<Origin>,
    first_uses: Vec<Span>,
    /// For each target, the arguments through which it enters calls.
    pub arguments: Vec<Vec<Mark>>,
    seen_arguments: FxHashSet<(TargetId, Span, usize)>,
    landings: FxHashMap<Span, Vec<Landing>>,
    /// Calls within which a target is also used without having been their argument.
    pub bypassed: FxHashSet<(TargetId, CallId)>,
    /// Sites whose value is also used as something other than a locator.
    pub spent: FxHashSet<Span>,
}

impl Targets {
    /// `calls` lead to the step that uses it.
    pub fn add(&mut self, origin: Origin, used_at: Span, calls: &[CallId]) -> TargetId {
        let target = self.ids.get(&origin).copied().unwrap_or_else(|| {
            let target = TargetId(self.origins.len());
            origin.definitions().for_each(|mark| self.land(mark, target));
            self.ids.insert(origin.clone(), target);
            self.origins.push(origin.clone());
            self.first_uses.push(used_at);
            self.arguments.push(Vec::new());
            target
        });
        for mark in origin.text.marks.iter().filter(|mark| matches!(mark.role, Role::Argument(_))) {
            if self.seen_arguments.insert((target, mark.site.span, mark.at.start)) {
                self.land(mark, target);
                self.arguments[target.0].push(mark.clone());
            }
            // An argument that outlives its call cannot be changed for that call alone.
            if !calls.iter().any(|&call| mark.role == Role::Argument(call)) {
                self.spent.insert(mark.site.span);
            }
        }
        let entry =
            calls.iter().position(|&call| origin.text.marks.iter().any(|mark| mark.role == Role::Argument(call)));
        self.bypassed.extend(calls[..entry.unwrap_or(0)].iter().map(|&call| (target, call)));
        target
    }

    fn land(&mut self, mark: &Mark, target: TargetId) {
        let landing = Landing { target, at: mark.at.clone(), from: mark.from };
        self.landings.entry(mark.site.span).or_insert_with(|| Vec::with_capacity(1)).push(landing);
    }

    pub fn landings(&self, mark: &Mark) -> &[Landing] {
        self.landings.get(&mark.site.span).map_or(&[], Vec::as_slice)
    }

    /// A target's literals, the most telling first: the least shared, then the longest. A bare prefix comes last.
    pub fn literals(&self, target: TargetId) -> Vec<&Mark> {
        let origin = &self.origins[target.0];
        let mut literals: Vec<_> = origin.definitions().filter(|mark| mark.role == Role::Literal).collect();
        literals.sort_by_cached_key(|mark| {
            let part = &origin.text.string[mark.at.clone()];
            let says_little = origin.is_prefix(mark) || !part.contains(char::is_alphanumeric);
            let repeats = origin.definitions().filter(|other| other.site.span == mark.site.span).count();
            (says_little, self.landings(mark).len() / repeats, std::cmp::Reverse(part.len()), mark.site.span, mark.from)
        });
        literals.dedup_by_key(|mark| (mark.site.span, mark.from));
        literals
    }

    pub fn describe(&self, sources: &Sources) -> Vec<Target> {
        let describe = |(index, origin): (usize, &Origin)| {
            let definition = self.literals(TargetId(index)).first().map_or(self.first_uses[index], |it| it.site.span);
            Target {
                written: origin.text.string.clone(),
                locator: origin.read(&origin.text.string),
                definition: sources.place(definition),
            }
        };
        self.origins.iter().enumerate().map(describe).collect()
    }
}

impl Origin {
    /// What the target resolves to when its text is `string`.
    pub fn read(&self, string: &str) -> Result<Locator, LocatorError> {
        match self.notation {
            _ if self.text.unknown => Err(LocatorError::Unsupported("its value is known only at run time".into())),
            Notation::Prefixed => Locator::parse(string),
            Notation::Only(strategy) => Ok(Locator::new(strategy, string)),
        }
    }

    /// The marks that every use of the target shares.
    pub fn definitions(&self) -> impl Iterator<Item = &Mark> {
        self.text.marks.iter().filter(|mark| !matches!(mark.role, Role::Argument(_)))
    }

    /// Whether `mark` is a literal that only names the strategy, such as `id=`.
    pub fn is_prefix(&self, mark: &Mark) -> bool {
        self.notation == Notation::Prefixed
            && mark.role == Role::Literal
            && mark.at.start == 0
            && self.text.string[mark.at.clone()].strip_suffix('=').is_some_and(is_wordy)
    }

    fn identity(&self) -> impl Iterator<Item = (Span, usize)> {
        self.definitions().map(|mark| (mark.site.span, mark.at.start))
    }
}

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        (self.notation, self.text.unknown, &self.text.string)
            == (other.notation, other.text.unknown, &other.text.string)
            && self.identity().eq(other.identity())
    }
}

impl Eq for Origin {}

impl Hash for Origin {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.string.hash(state);
        self.identity().for_each(|part| part.hash(state));
    }
}

/// Whether it could be the name of a strategy or of a parameter.
pub(crate) fn is_wordy(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ' ' | '-'))
}

pub(crate) fn is_strategy(name: &str) -> bool {
    let strategies =
        ["id", "xpath", "accessibility_id", "class", "name", "identifier", "android", "predicate", "nsp", "chain"];
    strategies.iter().any(|strategy| name.trim().eq_ignore_ascii_case(strategy))
}

/// Whether it names its strategy or is an XPath, and so is hardly anything but a locator.
pub(crate) fn is_plainly_locator(text: &str) -> bool {
    text.starts_with("//") || text.split_once('=').is_some_and(|(name, _)| is_strategy(name))
}
