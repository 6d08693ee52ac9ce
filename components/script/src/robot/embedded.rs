//! Keyword names with arguments in them, such as `Open the "${tab}" tab`.

use std::ops::Range;

use regex_lite::Regex;
use rustc_hash::FxHashSet;

use super::reference::{lone, normalize, references, untyped};

const MAX_NAME_BYTES: usize = 1_000;
const MAX_ARGUMENTS: usize = 32;

pub(super) struct Pattern {
    opening: String,
    pub holes: Vec<Hole>,
}

pub(super) struct Hole {
    /// Normalized.
    pub name: String,
    /// The author's own pattern. One that only Python can read matches anything.
    pub custom: Option<Option<Regex>>,
    /// The words that follow it.
    pub then: String,
}

/// In lower case, and empty where an argument is part of it.
pub(super) fn first_word(name: &str) -> String {
    name.split_whitespace().next().filter(|word| !word.contains("${")).unwrap_or("").to_lowercase()
}

impl Pattern {
    /// None for a name with no arguments in it.
    pub fn new(name: &str) -> Option<Self> {
        let found: Vec<_> = references(name).filter(|it| it.sigil == b'$').take(MAX_ARGUMENTS).collect();
        let hole = |(index, reference): (usize, &super::reference::Reference)| {
            let inner = &name[reference.name.clone()];
            let (argument, custom) = match inner.match_indices(':').find(|(at, _)| !inner[at + 1..].starts_with(' ')) {
                Some((at, _)) => (&inner[..at], Some(&inner[at + 1..])),
                None => (inner, None),
            };
            let compile =
                |custom: &str| Regex::new(&format!("(?is)^(?:{})$", custom.replace("\\{", "{").replace("\\}", "}")));
            Hole {
                name: normalize(untyped(argument)),
                custom: custom.map(|custom| compile(custom).ok()),
                then: name[reference.whole.end..found.get(index + 1).map_or(name.len(), |it| it.whole.start)]
                    .to_owned(),
            }
        };
        let opening = name[..found.first()?.whole.start].to_owned();
        Some(Self { opening, holes: found.iter().enumerate().map(hole).collect() })
    }

    /// How much of a name it fixes. Of two patterns that match, Robot takes the narrower.
    pub fn narrowness(&self) -> usize {
        self.opening.len() + self.holes.iter().map(|it| it.then.len() + usize::from(it.custom.is_some())).sum::<usize>()
    }

    /// Where each argument stands in `call`.
    pub fn find(&self, call: &str) -> Option<Vec<Range<usize>>> {
        let start = starts_with(call, &self.opening).filter(|_| call.len() <= MAX_NAME_BYTES)?;
        let variables: Vec<_> = references(call).map(|it| it.whole).collect();
        let splits_variable = |at: usize| variables.iter().any(|it| it.start < at && at < it.end);
        let ends: Vec<_> =
            (start..=call.len()).filter(|&at| call.is_char_boundary(at) && !splits_variable(at)).collect();
        let mut found = self.fill(call, &ends, 0, start, &mut FxHashSet::default())?;
        found.reverse();
        Some(found)
    }

    /// The arguments from `index` on, last first, each as short as it can be.
    fn fill(
        &self,
        call: &str,
        ends: &[usize],
        index: usize,
        start: usize,
        tried: &mut FxHashSet<(usize, usize)>,
    ) -> Option<Vec<Range<usize>>> {
        let Some(hole) = self.holes.get(index) else { return (start == call.len()).then(Vec::new) };
        if !tried.insert((index, start)) {
            return None;
        }
        ends.iter().filter(|&&end| end >= start).find_map(|&end| {
            let next = end + starts_with(&call[end..], &hole.then)?;
            let argument = &call[start..end];
            if matches!(&hole.custom, Some(Some(custom)) if !custom.is_match(argument) && lone(argument).is_none()) {
                return None;
            }
            let mut found = self.fill(call, ends, index + 1, next, tried)?;
            found.push(start..end);
            Some(found)
        })
    }
}

/// The length of `words` at the start of `text`, whatever their case.
pub(super) fn starts_with(text: &str, words: &str) -> Option<usize> {
    let mut rest = text.chars();
    let is_same =
        |a: char, b: char| a == b || (a.is_whitespace() && b.is_whitespace()) || a.to_lowercase().eq(b.to_lowercase());
    words.chars().all(|c| rest.next().is_some_and(|it| is_same(it, c))).then(|| text.len() - rest.as_str().len())
}
