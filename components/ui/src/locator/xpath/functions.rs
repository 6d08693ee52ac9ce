use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::Expr;
use super::evaluate::{Context, Evaluator, Value, to_number};
use crate::locator::Result;
use crate::locator::scanner::Scanner;
use crate::locator::shape::Comparison;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Boolean,
    Ceiling,
    Compare(Comparison),
    Concat,
    Constant(bool),
    Count,
    Floor,
    Last,
    LowerCase,
    Matches,
    Name,
    NormalizeSpace,
    Not,
    Number,
    Position,
    Round,
    String,
    StringLength,
    Substring,
    SubstringAfter,
    SubstringBefore,
    Sum,
    Translate,
    UpperCase,
}

/// Names in XPath 1.0 and 2.0 that are not resolved here. Any other unknown name is a mistake.
const OTHER_FUNCTIONS: &str = "abs attribute avg base-uri codepoint-equal codepoints-to-string compare current-date \
    current-dateTime current-time data deep-equal distinct-values element empty encode-for-uri exactly-one exists id \
    if index-of insert-before lang max min namespace-uri node-name normalize-unicode one-or-more remove replace reverse \
    root round-half-to-even string-join string-to-codepoints subsequence tokenize unordered zero-or-one";

impl Function {
    /// The function, and how many arguments it takes.
    pub fn named(name: &str, scanner: &Scanner) -> Result<(Self, RangeInclusive<usize>)> {
        Ok(match name {
            "boolean" => (Self::Boolean, 1..=1),
            "ceiling" => (Self::Ceiling, 1..=1),
            "concat" => (Self::Concat, 2..=usize::MAX),
            "contains" => (Self::Compare(Comparison::Contains), 2..=2),
            "count" => (Self::Count, 1..=1),
            "ends-with" => (Self::Compare(Comparison::EndsWith), 2..=2),
            "false" => (Self::Constant(false), 0..=0),
            "floor" => (Self::Floor, 1..=1),
            "last" => (Self::Last, 0..=0),
            "lower-case" => (Self::LowerCase, 1..=1),
            "matches" => (Self::Matches, 2..=3),
            "name" | "local-name" => (Self::Name, 0..=1),
            "normalize-space" => (Self::NormalizeSpace, 0..=1),
            "not" => (Self::Not, 1..=1),
            "number" => (Self::Number, 0..=1),
            "position" => (Self::Position, 0..=0),
            "round" => (Self::Round, 1..=1),
            "starts-with" => (Self::Compare(Comparison::StartsWith), 2..=2),
            "string" => (Self::String, 0..=1),
            "string-length" => (Self::StringLength, 0..=1),
            "substring" => (Self::Substring, 2..=3),
            "substring-after" => (Self::SubstringAfter, 2..=2),
            "substring-before" => (Self::SubstringBefore, 2..=2),
            "sum" => (Self::Sum, 1..=1),
            "translate" => (Self::Translate, 3..=3),
            "true" => (Self::Constant(true), 0..=0),
            "upper-case" => (Self::UpperCase, 1..=1),
            _ if OTHER_FUNCTIONS.split(' ').any(|known| known == name) => {
                return Err(scanner.unsupported(&format!("`{name}()`")));
            }
            _ => return Err(scanner.invalid(&format!("there is no function `{name}`"))),
        })
    }

    pub fn gives_number(self) -> bool {
        use Function::{Ceiling, Count, Floor, Last, Number, Position, Round, StringLength, Sum};
        matches!(self, Ceiling | Count | Floor | Last | Number | Position | Round | StringLength | Sum)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn call(&self, function: Function, arguments: &[Expr<'a>], context: Context) -> Result<Value<'a>> {
        // An argument that is left out stands for the context node.
        let text = |nth: usize| match arguments.get(nth) {
            Some(argument) => self.text(argument, context),
            None => Ok(Cow::Borrowed(self.tree.value(context.node))),
        };
        let number = |nth: usize| match arguments.get(nth) {
            Some(argument) => self.number(argument, context),
            None => Ok(to_number(self.tree.value(context.node))),
        };
        let nodes = || arguments.first().map_or(Ok(vec![context.node]), |argument| self.nodes(argument, context));
        let owned = |text: String| Value::Text(Cow::Owned(text));
        Ok(match function {
            Function::Boolean => Value::Boolean(self.value(&arguments[0], context)?.is_true()),
            Function::Not => Value::Boolean(!self.value(&arguments[0], context)?.is_true()),
            Function::Constant(value) => Value::Boolean(value),
            Function::Compare(comparison) => Value::Boolean(comparison.holds(&text(0)?, &text(1)?)),
            Function::Matches => unreachable!("the parser compiles `matches` with its pattern"),
            Function::Position => Value::Number(context.position as f64),
            Function::Last => Value::Number(context.size as f64),
            Function::Count => Value::Number(nodes()?.len() as f64),
            Function::Sum => {
                Value::Number(nodes()?.iter().fold(0.0, |sum, &node| sum + to_number(self.tree.value(node))))
            }
            Function::Number => Value::Number(number(0)?),
            Function::Ceiling => Value::Number(number(0)?.ceil()),
            Function::Floor => Value::Number(number(0)?.floor()),
            Function::Round => Value::Number(round(number(0)?)),
            Function::StringLength => Value::Number(text(0)?.chars().count() as f64),
            Function::String => Value::Text(text(0)?),
            Function::Name => owned(nodes()?.first().map_or("", |&node| self.tree.name(node)).replace('$', ".")),
            Function::Concat => owned((0..arguments.len()).map(text).collect::<Result<_>>()?),
            Function::LowerCase => owned(text(0)?.to_lowercase()),
            Function::UpperCase => owned(text(0)?.to_uppercase()),
            Function::NormalizeSpace => owned(text(0)?.split_ascii_whitespace().collect::<Vec<_>>().join(" ")),
            Function::SubstringBefore => owned(text(0)?.split_once(&*text(1)?).unwrap_or_default().0.to_owned()),
            Function::SubstringAfter => owned(text(0)?.split_once(&*text(1)?).unwrap_or_default().1.to_owned()),
            Function::Substring => {
                let start = round(number(1)?);
                let end = if arguments.len() > 2 { start + round(number(2)?) } else { f64::INFINITY };
                let is_kept = |(_, position): &(char, u32)| (start..end).contains(&f64::from(*position));
                owned(text(0)?.chars().zip(1..).filter(is_kept).map(|(c, _)| c).collect())
            }
            Function::Translate => {
                let (subject, from, to) = (text(0)?, text(1)?, text(2)?);
                self.budget.spend(subject.len().saturating_mul(from.len()) / 32)?;
                let swap = |c| from.chars().position(|known| known == c).map_or(Some(c), |nth| to.chars().nth(nth));
                owned(subject.chars().filter_map(swap).collect())
            }
        })
    }
}

/// XPath rounds a half upwards, below zero too.
fn round(number: f64) -> f64 {
    (number + 0.5).floor()
}
