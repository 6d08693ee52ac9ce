//! The NSPredicate strings that WebDriverAgent tests elements with.

use std::borrow::Cow;
use std::cmp::Ordering;

use regex_lite::Regex;

use super::Result;
use super::attributes::text_of;
use super::limits::{Budget, whole_regex};
use super::scanner::Scanner;
use super::shape::{Comparison, Shape};
use crate::Screen;
use crate::words::without_accent;

pub enum Predicate {
    Any(Vec<Predicate>),
    All(Vec<Predicate>),
    Not(Box<Predicate>),
    Attribute(&'static str, Folding, Test),
}

pub enum Test {
    Text(Comparison, String),
    Pattern(Regex),
    /// Passes where the attribute compares with the number in this way.
    Number(Ordering, f64),
}

/// The `[cd]` modifiers.
#[derive(Clone, Copy, Default)]
pub struct Folding {
    case: bool,
    accents: bool,
}

const ATTRIBUTES: &str = "name label value type placeholderValue enabled visible accessible selected focused hittable index x y width height";

const OPERATORS: [(&str, &str); 10] = [
    ("==", "=="),
    ("=<", "<="),
    ("=>", ">="),
    ("=", "=="),
    ("!=", "!="),
    ("<>", "!="),
    ("<=", "<="),
    (">=", ">="),
    ("<", "<"),
    (">", ">"),
];

impl Predicate {
    pub fn parse(text: &str) -> Result<(Self, Shape)> {
        let mut scanner = Scanner::new("predicate", text)?;
        let predicate = Self::read(&mut scanner)?;
        scanner.finish(predicate)
    }

    pub fn read(scanner: &mut Scanner) -> Result<Self> {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || scanner.eat("||") || keyword(scanner, "OR") {
            let mut parts = vec![single(scanner)?];
            while scanner.eat("&&") || keyword(scanner, "AND") {
                parts.push(single(scanner)?);
            }
            alternatives.push(Self::All(parts));
        }
        Ok(Self::Any(alternatives))
    }

    pub fn find(&self, screen: &Screen) -> Result<Vec<usize>> {
        self.select(screen, 0..screen.elements().len(), &Budget::default())
    }

    pub fn select(&self, screen: &Screen, among: impl Iterator<Item = usize>, budget: &Budget) -> Result<Vec<usize>> {
        let kept = |element| self.holds(screen, element, budget).map(|holds| holds.then_some(element)).transpose();
        among.filter_map(kept).collect()
    }

    fn holds(&self, screen: &Screen, element: usize, budget: &Budget) -> Result<bool> {
        let some_part_is = |parts: &[Self], wanted: bool| {
            let mut outcomes = parts.iter().map(|part| part.holds(screen, element, budget));
            outcomes.find(|outcome| *outcome != Ok(!wanted)).transpose().map(|found| found.is_some())
        };
        match self {
            Self::Any(parts) => some_part_is(parts, true),
            Self::All(parts) => Ok(!some_part_is(parts, false)?),
            Self::Not(inner) => Ok(!inner.holds(screen, element, budget)?),
            Self::Attribute(name, folding, test) => {
                let value = match budget.read(text_of(screen, element, name))? {
                    // The source leaves `selected` out, though it can be told from other attributes.
                    "" if *name == "selected" => Cow::Owned(screen[element].selected.to_string()),
                    value => folding.apply(value),
                };
                match test {
                    Test::Text(comparison, wanted) => Ok(comparison.holds(&value, wanted)),
                    Test::Pattern(regex) => budget.matches(regex, &value),
                    Test::Number(order, wanted) => {
                        Ok(number(&value).and_then(|value| value.partial_cmp(wanted)) == Some(*order))
                    }
                }
            }
        }
    }
}

pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"))
}

fn single(scanner: &mut Scanner) -> Result<Predicate> {
    if scanner.eat("!") || keyword(scanner, "NOT") {
        let earlier_terms = scanner.shape.terms.len();
        let inner = scanner.nested(single)?;
        scanner.shape.terms[earlier_terms..].iter_mut().for_each(|term| term.comparison = Comparison::Other);
        Ok(Predicate::Not(Box::new(inner)))
    } else if scanner.eat("(") {
        let inner = scanner.nested(Predicate::read)?;
        scanner.expect(")").map(|()| inner)
    } else if keyword(scanner, "TRUEPREDICATE") {
        Ok(Predicate::All(Vec::new()))
    } else if keyword(scanner, "FALSEPREDICATE") {
        Ok(Predicate::Any(Vec::new()))
    } else {
        comparison(scanner)
    }
}

fn comparison(scanner: &mut Scanner) -> Result<Predicate> {
    let name = attribute(scanner)?;
    let word = scanner.take_while(|c| c.is_ascii_alphabetic()).to_uppercase();
    let operator = if word.is_empty() { scanner.eat_any(&OPERATORS).unwrap_or_default() } else { &word };
    let mut folding = Folding::default();
    if scanner.eat("[") {
        let modifiers = scanner.take_while(|c| c.is_ascii_alphabetic()).to_lowercase();
        folding = Folding { case: modifiers.contains('c'), accents: modifiers.contains('d') };
        scanner.expect("]")?;
    }
    if !matches!(operator, "IN" | "BETWEEN") {
        return operand(scanner, name, operator, folding);
    }
    if !scanner.eat("{") {
        return Err(scanner.unsupported(&format!("`{operator}` without a list")));
    }
    let mut parts = Vec::new();
    while parts.is_empty() || scanner.eat(",") {
        let bound = if parts.is_empty() { ">=" } else { "<=" };
        parts.push(operand(scanner, name, if operator == "IN" { "==" } else { bound }, folding)?);
    }
    scanner.expect("}")?;
    Ok(if operator == "IN" { Predicate::Any(parts) } else { Predicate::All(parts) })
}

/// WebDriverAgent also takes `wdName`, `isEnabled` and `isWDVisible`.
fn attribute(scanner: &mut Scanner) -> Result<&'static str> {
    let written = scanner.take_while(|c| c.is_ascii_alphanumeric() || c == '.');
    if written.is_empty() && !scanner.rest().starts_with(['"', '\'']) {
        return Err(scanner.expected("an attribute"));
    }
    let lower = written.to_lowercase();
    let bare = ["is", "wd", "rect."].iter().fold(lower.as_str(), |name, start| name.trim_start_matches(start));
    let name = ATTRIBUTES.split(' ').find(|known| known.eq_ignore_ascii_case(bare));
    scanner.shape.counts |= matches!(name, Some("index" | "x" | "y" | "width" | "height"));
    name.ok_or_else(|| scanner.unsupported(&format!("a comparison of `{written}`")))
}

/// Reads what the attribute is compared with.
fn operand(scanner: &mut Scanner, name: &'static str, operator: &str, folding: Folding) -> Result<Predicate> {
    let comparison = match operator {
        "==" => Comparison::Equals,
        "CONTAINS" => Comparison::Contains,
        "BEGINSWITH" => Comparison::StartsWith,
        "ENDSWITH" => Comparison::EndsWith,
        "!=" | "<" | "<=" | ">" | ">=" | "LIKE" | "MATCHES" => Comparison::Other,
        _ => return Err(scanner.expected("an operator before the value")),
    };
    let test = |test| Predicate::Attribute(name, folding, test);
    let text = if scanner.rest().starts_with(['"', '\'']) {
        let (written, span) = scanner.quoted(true)?;
        let text = unescape(written);
        scanner.shape.add(name, comparison, &text, span);
        text
    } else if keyword(scanner, "nil") || keyword(scanner, "null") {
        String::new()
    } else {
        let written = scanner.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
        let Some(wanted) = number(&written.to_lowercase()) else {
            return Err(if written.is_empty() { scanner.expected("a value") } else { scanner.unsupported(written) });
        };
        let orders = [('<', Ordering::Less), ('=', Ordering::Equal), ('>', Ordering::Greater)].into_iter();
        let signs = if operator == "!=" { "<>" } else { operator };
        let passing = orders.filter(|(sign, _)| signs.contains(*sign));
        return Ok(Predicate::Any(passing.map(|(_, order)| test(Test::Number(order, wanted))).collect()));
    };
    let folded = folding.apply(&text).into_owned();
    Ok(match operator {
        "!=" => Predicate::Not(Box::new(test(Test::Text(Comparison::Equals, folded)))),
        "LIKE" => {
            test(Test::Pattern(whole_regex(&regex_lite::escape(&folded).replace("\\*", ".*").replace("\\?", "."))?))
        }
        "MATCHES" => test(Test::Pattern(whole_regex(&if folding.case { format!("(?i){text}") } else { text })?)),
        _ if comparison == Comparison::Other => return Err(scanner.unsupported("the order of two strings")),
        _ => test(Test::Text(comparison, folded)),
    })
}

fn keyword(scanner: &mut Scanner, word: &str) -> bool {
    let is_next = scanner.peek_while(|c| c.is_ascii_alphanumeric()).eq_ignore_ascii_case(word);
    scanner.at += if is_next { word.len() } else { 0 };
    is_next
}

fn number(text: &str) -> Option<f64> {
    match text {
        "true" | "yes" => Some(1.0),
        "false" | "no" => Some(0.0),
        _ => text.parse().ok(),
    }
}

fn unescape(written: &str) -> String {
    let mut characters = written.chars();
    let next = || match characters.next()? {
        '\\' => characters.next().map(|escaped| match escaped {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}

impl Folding {
    fn apply(self, text: &str) -> Cow<'_, str> {
        let text = if self.case { Cow::Owned(text.to_lowercase()) } else { Cow::Borrowed(text) };
        if self.accents { text.chars().map(without_accent).collect() } else { text }
    }
}
