//! What a query insists on, whatever its language.

use std::ops::Range;

use super::attributes::Field;

#[derive(Debug, Default)]
pub struct Shape {
    /// In the order written.
    pub terms: Vec<Term>,
    /// The bare class name of the step that names the element itself, as in `//Button`.
    pub tag: Option<Range<usize>>,
    /// Whether it counts elements, measures coordinates or spells out a path from the root.
    pub counts: bool,
}

/// A comparison of an attribute with a string.
#[derive(Debug)]
pub struct Term {
    /// As the page source names it.
    pub attribute: String,
    pub comparison: Comparison,
    pub literal: String,
    /// The literal with its quotes.
    pub span: Range<usize>,
    /// Whether it tests the element itself, and not a neighbour that anchors it.
    pub on_target: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equals,
    Contains,
    StartsWith,
    EndsWith,
    /// A pattern, a negation, or a comparison with a transformed value.
    Other,
}

impl Shape {
    pub fn is_positional(&self) -> bool {
        let names_something = |term: &Term| term.field().is_some_and(|field| field != Field::Class);
        self.counts || !self.terms.iter().any(names_something)
    }

    /// Marks what has been read so far as the way to the element.
    pub fn move_on(&mut self) {
        self.tag = None;
        self.terms.iter_mut().for_each(|term| term.on_target = false);
    }

    pub fn add(&mut self, attribute: &str, comparison: Comparison, literal: &str, span: Range<usize>) {
        let (attribute, literal) = (attribute.to_owned(), literal.to_owned());
        self.terms.push(Term { attribute, comparison, literal, span, on_target: true });
    }
}

impl Term {
    pub fn field(&self) -> Option<Field> {
        Field::named(&self.attribute)
    }

    pub fn is_wording(&self) -> bool {
        matches!(self.attribute.as_str(), "text" | "label" | "value")
    }
}

impl Comparison {
    pub fn holds(self, value: &str, literal: &str) -> bool {
        match self {
            Self::Equals => value == literal,
            Self::Contains => value.contains(literal),
            Self::StartsWith => value.starts_with(literal),
            Self::EndsWith => value.ends_with(literal),
            Self::Other => false,
        }
    }
}
