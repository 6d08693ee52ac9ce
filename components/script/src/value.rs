//! Values that remember where in the source each part of them was written.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::CallId;
use crate::quote::Syntax;
use crate::source::Span;

/// Values built from themselves double at each turn. Past these sizes they count as unknown.
const MAX_TEXT_BYTES: usize = 1 << 16;
const MAX_MARKS: usize = 256;
pub(crate) const MAX_ITEMS: usize = 1_000_000;
pub(crate) const MAX_NESTING: usize = 48;

pub(crate) type Entries = IndexMap<String, Value, FxBuildHasher>;

#[derive(Clone)]
pub(crate) enum Value {
    Text(Rc<Text>),
    Int(i64),
    Bool(bool),
    None,
    List(Rc<Nested<Vec<Value>>>),
    Dict(Rc<Nested<Entries>>),
}

pub(crate) struct Nested<T> {
    pub items: T,
    /// How many values it holds at any depth, a shared one counted each time.
    size: usize,
    depth: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Text {
    pub string: String,
    pub marks: Vec<Mark>,
    /// Whether some part is known only at run time. That part stands in `string` as it was written.
    pub unknown: bool,
    /// Whether some part came from the caller of the running keyword, where another caller may give something else.
    pub passed: bool,
}

/// Ties part of a text to the source that produced it.
#[derive(Clone)]
pub(crate) struct Mark {
    pub site: Rc<Site>,
    pub role: Role,
    /// The part of the text.
    pub at: Range<usize>,
    /// Where that part starts in the site's value; not 0 after a hole in a template.
    pub from: usize,
    /// What new text for this part must not contain, because it would be taken for a hole or a delimiter.
    pub avoid: Vec<Rc<str>>,
}

/// Source text that can be replaced.
pub(crate) struct Site {
    pub span: Span,
    pub syntax: Syntax,
    /// What it evaluated to.
    pub value: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Literal,
    /// An expression that joins literals and variables.
    Built,
    /// A variable given as an argument of this call.
    Argument(CallId),
}

impl Text {
    /// Text that no edit can reach.
    pub fn fixed(string: impl Into<String>) -> Self {
        Self { string: string.into(), ..Self::default() }
    }

    pub fn literal(string: String, span: Span, syntax: Syntax) -> Self {
        Self::fixed(string).marked(span, syntax, Role::Literal)
    }

    /// Records that all of it came from `span`.
    pub fn marked(mut self, span: Span, syntax: Syntax, role: Role) -> Self {
        let site = Rc::new(Site { span, syntax, value: self.string.clone() });
        self.marks.push(Mark { site, role, at: 0..self.string.len(), from: 0, avoid: Vec::new() });
        self
    }

    pub fn push(&mut self, other: &Self) {
        let offset = self.string.len();
        if offset + other.string.len() > MAX_TEXT_BYTES || self.marks.len() + other.marks.len() > MAX_MARKS {
            self.unknown = true;
            return;
        }
        self.string += &other.string;
        self.unknown |= other.unknown;
        self.passed |= other.passed;
        let moved = |mark: &Mark| Mark { at: mark.at.start + offset..mark.at.end + offset, ..mark.clone() };
        self.marks.extend(other.marks.iter().map(moved));
    }

    /// Replaces each of `holes`, which are in order, with its text. The literals around them stay editable,
    /// with text that contains none of `avoid`. Sites that no longer do are added to `spent`.
    pub fn fill(&self, holes: &[(Range<usize>, Rc<Self>)], avoid: &[&str], spent: &mut Vec<Span>) -> Self {
        spent.extend(self.marks.iter().filter(|mark| mark.role != Role::Literal).map(|mark| mark.site.span));
        let mut filled = Self { unknown: self.unknown, passed: self.passed, ..Self::default() };
        let mut done = 0;
        for (hole, text) in holes {
            filled.push(&self.slice(done..hole.start, avoid));
            filled.push(text);
            done = hole.end;
        }
        filled.push(&self.slice(done..self.string.len(), avoid));
        filled
    }

    fn slice(&self, range: Range<usize>, avoid: &[&str]) -> Self {
        let clip = |mark: &Mark| {
            let (start, end) = (mark.at.start.max(range.start), mark.at.end.min(range.end));
            (mark.role == Role::Literal && start < end).then(|| Mark {
                at: start - range.start..end - range.start,
                from: mark.from + start - mark.at.start,
                avoid: mark.avoid.iter().cloned().chain(avoid.iter().map(|&it| it.into())).collect(),
                ..mark.clone()
            })
        };
        Self { marks: self.marks.iter().filter_map(clip).collect(), ..Self::fixed(&self.string[range]) }
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::Text(Rc::new(text))
    }
}

impl Value {
    pub fn fixed(string: impl Into<String>) -> Self {
        Text::fixed(string).into()
    }

    /// A value known only at run time. It takes the name of whichever variable it is read from.
    pub fn unknown() -> Self {
        Self::unknown_as("")
    }

    pub fn unknown_as(written: &str) -> Self {
        Text { unknown: true, ..Text::fixed(written) }.into()
    }

    pub fn list(items: Vec<Self>) -> Self {
        measure(items.iter())
            .map_or_else(Self::unknown, |(size, depth)| Self::List(Nested { items, size, depth }.into()))
    }

    pub fn dict(items: Entries) -> Self {
        measure(items.values())
            .map_or_else(Self::unknown, |(size, depth)| Self::Dict(Nested { items, size, depth }.into()))
    }

    /// The value as it enters a keyword, or as it leaves one.
    pub fn passed(mut self, passed: bool) -> Self {
        if let Self::Text(text) = &mut self
            && text.passed != passed
        {
            Rc::make_mut(text).passed = passed;
        }
        self
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Text(text) if text.unknown)
    }

    /// The string of a text that is fully known.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.unknown => Some(&text.string),
            _ => None,
        }
    }

    /// Also from text, as keyword arguments are converted.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            _ => self.as_str()?.trim().parse().ok(),
        }
    }

    /// As Python's `str` gives it. Collections count as unknown.
    pub fn to_text(&self) -> Rc<Text> {
        match self {
            Self::Text(text) => text.clone(),
            Self::Int(number) => Text::fixed(number.to_string()).into(),
            Self::Bool(truth) => Text::fixed(if *truth { "True" } else { "False" }).into(),
            Self::None => Text::fixed("None").into(),
            Self::List(_) | Self::Dict(_) => Text { unknown: true, ..Text::default() }.into(),
        }
    }

    /// `to_text`, where all of it is known.
    pub fn known_string(&self) -> Option<String> {
        let text = self.to_text();
        (!text.unknown).then(|| text.string.clone())
    }

    /// A dictionary's entry or a list's item.
    pub fn item(&self, key: &Self) -> Option<Self> {
        match self {
            Self::Dict(dict) => dict.items.get(&key.known_string()?).cloned(),
            Self::List(list) => {
                let index = key.as_int()?;
                let index = if index < 0 { index + list.items.len() as i64 } else { index };
                list.items.get(usize::try_from(index).ok()?).cloned()
            }
            _ => None,
        }
    }

    /// Whether both are the very same value, from the same source.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Rc::ptr_eq(a, b),
            (Self::List(a), Self::List(b)) => Rc::ptr_eq(a, b),
            (Self::Dict(a), Self::Dict(b)) => Rc::ptr_eq(a, b),
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::None, Self::None) => true,
            _ => false,
        }
    }

    /// Visits every text in it.
    pub fn each_text(&self, visit: &mut dyn FnMut(&Text)) {
        match self {
            Self::Text(text) => visit(text),
            Self::List(list) => list.items.iter().for_each(|item| item.each_text(visit)),
            Self::Dict(dict) => dict.items.values().for_each(|item| item.each_text(visit)),
            Self::Int(_) | Self::Bool(_) | Self::None => {}
        }
    }

    /// Adds its sites to `spent`: those used as something other than a locator, which must not be edited.
    pub fn spend(&self, spent: &mut Vec<Span>) {
        self.each_text(&mut |text| spent.extend(text.marks.iter().map(|mark| mark.site.span)));
    }
}

fn measure<'a>(items: impl Iterator<Item = &'a Value>) -> Option<(usize, usize)> {
    let (mut size, mut depth) = (1usize, 1);
    for item in items {
        let (item_size, item_depth) = match item {
            Value::List(list) => (list.size, list.depth),
            Value::Dict(dict) => (dict.size, dict.depth),
            _ => (1, 0),
        };
        (size, depth) = (size.saturating_add(item_size), depth.max(item_depth + 1));
    }
    (size <= MAX_ITEMS && depth <= MAX_NESTING).then_some((size, depth))
}
