//! XPath 1.0 over a screen's flat element list, with the XPath 2 string functions that UiAutomator2 users write.

mod evaluate;
mod functions;
mod parse;
mod tree;

use std::ops::Range;

use functions::Function;
use regex_lite::Regex;

pub struct XPath<'a>(Expr<'a>);

enum Expr<'a> {
    /// With its span in the locator.
    Literal(&'a str, Range<usize>),
    Number(f64),
    Negative(Box<Expr<'a>>),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expr<'a>>, Vec<(Operator, Expr<'a>)>),
    Union(Vec<Expr<'a>>),
    Call(Function, Vec<Expr<'a>>),
    Matches(Box<Expr<'a>>, Regex),
    Path(Start<'a>, Vec<Step<'a>>),
}

enum Start<'a> {
    Root,
    Context,
    /// A node set in brackets, and its predicates.
    Filtered(Box<Expr<'a>>, Vec<Expr<'a>>),
}

struct Step<'a> {
    axis: Axis,
    test: NodeTest<'a>,
    predicates: Vec<Expr<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Parent,
    Preceding,
    PrecedingSibling,
    Itself,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NodeTest<'a> {
    Name(&'a str),
    AnyName,
    AnyNode,
    /// `text()`, `comment()` and the like, of which a page source has none.
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl<'a> Expr<'a> {
    /// The name, if this is just `@name`.
    fn own_attribute(&self) -> Option<&'a str> {
        match self {
            Self::Path(Start::Context, steps) if steps.len() == 1 && steps[0].predicates.is_empty() => self.attribute(),
            _ => None,
        }
    }

    /// The name, if this is a path that ends in `@name`.
    fn attribute(&self) -> Option<&'a str> {
        match self {
            Self::Path(_, steps) => match steps.last()? {
                Step { axis: Axis::Attribute, test: NodeTest::Name(name), .. } => Some(name),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether, as a predicate, it depends on the node's place among the others.
    fn counts(&self) -> bool {
        let is_number = match self {
            Self::Number(_) | Self::Negative(_) => true,
            Self::Chain(_, rest) => rest[0].0.is_arithmetic(),
            Self::Call(function, _) => function.gives_number(),
            _ => false,
        };
        is_number || self.reads_position()
    }

    fn reads_position(&self) -> bool {
        match self {
            Self::Call(Function::Position | Function::Last, _) => true,
            Self::Call(_, parts) | Self::Union(parts) => parts.iter().any(Self::reads_position),
            Self::Chain(first, rest) => first.reads_position() || rest.iter().any(|(_, part)| part.reads_position()),
            Self::Negative(inner) | Self::Matches(inner, _) => inner.reads_position(),
            Self::Literal(..) | Self::Number(_) | Self::Path(..) => false,
        }
    }
}

impl Operator {
    fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Modulo)
    }
}

/// A string literal for any text. XPath 1.0 has no escapes, so text with both quotes is joined from pieces.
pub fn quote(text: &str) -> String {
    match (text.contains('"'), text.contains('\'')) {
        (false, _) => format!("\"{text}\""),
        (true, false) => format!("'{text}'"),
        (true, true) => format!("concat(\"{}\")", text.replace('"', "\", '\"', \"")),
    }
}
