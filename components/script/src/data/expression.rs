//! Works out the Python expressions that need no running: literals, names, templates and comparisons.

use std::cmp::Ordering;

use super::format;
use super::tokens::{self, Class, Token};
use crate::quote::Syntax;
use crate::source::Span;
use crate::value::{Entries, MAX_NESTING, Text, Value};

/// Looks up a name. Robot's `$name` arrives with its dollar sign.
pub(crate) type Names<'a> = &'a mut dyn FnMut(&str) -> Option<Value>;

/// The value of an expression that stands in no file. It is unknown where the expression is not understood.
pub(crate) fn evaluate(expression: &str, names: Names, spent: &mut Vec<Span>) -> Value {
    let tokens = tokens::tokenize(expression).unwrap_or_default();
    Evaluator::new(&tokens, None, names, spent).whole().unwrap_or_else(|_| Value::unknown())
}

/// None where it is known only at run time.
pub(crate) fn truth(value: &Value) -> Option<bool> {
    Some(match value {
        Value::Text(_) => !value.as_str()?.is_empty(),
        Value::Int(number) => *number != 0,
        Value::Bool(truth) => *truth,
        Value::None => false,
        Value::List(list) => !list.items.is_empty(),
        Value::Dict(dict) => !dict.items.is_empty(),
    })
}

pub(super) struct Evaluator<'a, 'n> {
    tokens: &'a [Token<'a>],
    next: usize,
    depth: usize,
    /// The text that the tokens come from, where its strings can be edited.
    source: Option<(Span, Syntax)>,
    names: Names<'n>,
    spent: &'a mut Vec<Span>,
    /// Every value read, in case the expression turns out to be beyond us.
    read: Vec<Value>,
}

impl<'a, 'n> Evaluator<'a, 'n> {
    pub fn new(
        tokens: &'a [Token<'a>],
        source: Option<(Span, Syntax)>,
        names: Names<'n>,
        spent: &'a mut Vec<Span>,
    ) -> Self {
        Self { tokens, next: 0, depth: 0, source, names, spent, read: Vec::new() }
    }

    /// Fails with the offset at which the expression stops making sense.
    pub fn whole(mut self) -> Result<Value, usize> {
        self.expression().filter(|_| self.next == self.tokens.len()).ok_or_else(|| {
            self.read.iter().for_each(|value| value.spend(self.spent));
            self.tokens.get(self.next).or(self.tokens.last()).map_or(0, |token| token.start)
        })
    }

    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |token| token.text)
    }

    fn take(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.take(text).then_some(())
    }

    /// The result of an operation through which no edit can be traced.
    fn derived(&mut self, inputs: &[&Value], result: Option<Value>) -> Value {
        inputs.iter().for_each(|input| input.spend(self.spent));
        result.unwrap_or_else(Value::unknown)
    }

    fn expression(&mut self) -> Option<Value> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return None;
        }
        let mut value = self.logic(true)?;
        if self.take("if") {
            let condition = self.logic(true)?;
            self.expect("else")?;
            let other = self.expression()?;
            condition.spend(self.spent);
            value = match truth(&condition) {
                Some(true) => value,
                Some(false) => other,
                None => self.derived(&[&value, &other], None),
            };
        }
        self.depth -= 1;
        Some(value)
    }

    /// A chain of `or`, or of `and`.
    fn logic(&mut self, or: bool) -> Option<Value> {
        let operand = |this: &mut Self| if or { this.logic(false) } else { this.comparison() };
        let mut left = operand(self)?;
        while self.take(if or { "or" } else { "and" }) {
            let right = operand(self)?;
            left = match (truth(&left), &right) {
                (Some(settles), _) if settles == or => left,
                (Some(_), _) => right,
                (None, Value::Bool(settles)) if *settles == or => right,
                (None, _) => self.derived(&[&left, &right], None),
            };
        }
        Some(left)
    }

    fn comparison(&mut self) -> Option<Value> {
        let mut negations = 0;
        while self.take("not") {
            negations += 1;
        }
        let mut value = self.sum()?;
        let mut negated = self.take("not");
        let sign = self.peek(0);
        if ["==", "!=", "<", "<=", ">", ">=", "in", "is"].contains(&sign) {
            self.next += 1;
            negated |= sign == "is" && self.take("not");
            let right = self.sum()?;
            let result = compare(&value, sign, &right).map(|holds| Value::Bool(holds != negated));
            value = self.derived(&[&value, &right], result);
        }
        if negations > 0 {
            value = self.derived(&[&value], truth(&value).map(|holds| Value::Bool(holds == (negations % 2 == 0))));
        }
        Some(value)
    }

    fn sum(&mut self) -> Option<Value> {
        let mut left = self.product()?;
        while let sign @ ("+" | "-") = self.peek(0) {
            self.next += 1;
            let right = self.product()?;
            let result = match (&left, sign, &right) {
                (Value::Int(a), "+", Value::Int(b)) => a.checked_add(*b).map(Value::Int),
                (Value::Int(a), _, Value::Int(b)) => a.checked_sub(*b).map(Value::Int),
                (Value::List(a), "+", Value::List(b)) => Some(Value::list([&a.items[..], &b.items[..]].concat())),
                (Value::Text(a), "+", Value::Text(b)) => {
                    let mut joined = Text::clone(a);
                    joined.push(b);
                    Some(joined.into())
                }
                _ => None,
            };
            left = result.unwrap_or_else(|| self.derived(&[&left, &right], None));
        }
        Some(left)
    }

    fn product(&mut self) -> Option<Value> {
        let mut left = self.access()?;
        while let sign @ ("%" | "*") = self.peek(0) {
            self.next += 1;
            let right = self.access()?;
            let result = match (&left, sign, &right) {
                (Value::Int(a), "*", Value::Int(b)) => a.checked_mul(*b).map(Value::Int),
                (Value::Text(text), "%", Value::List(list)) => format::percent(text, &list.items, self.spent),
                (Value::Text(text), "%", _) => format::percent(text, std::slice::from_ref(&right), self.spent),
                _ => None,
            };
            left = result.unwrap_or_else(|| self.derived(&[&left, &right], None));
        }
        Some(left)
    }

    fn access(&mut self) -> Option<Value> {
        let mut value = self.atom()?;
        loop {
            value = if self.take("[") {
                let key = self.expression()?;
                self.expect("]")?;
                self.derived(&[&key], value.item(&key))
            } else if self.take(".") {
                let name = self.peek(0);
                self.next += 1;
                if self.take("(") { self.call(&value, name)? } else { value.item(&Value::fixed(name))? }
            } else {
                return Some(value);
            };
        }
    }

    /// Reads the arguments of a method, or of a function when `receiver` is `None`.
    fn call(&mut self, receiver: &Value, name: &str) -> Option<Value> {
        let (mut positional, mut named) = (Vec::new(), Vec::new());
        self.sequence(")", &mut |this| {
            if this.peek(1) == "=" {
                let name = this.peek(0).to_owned();
                this.next += 2;
                named.push((name, this.expression()?));
            } else {
                positional.push(this.expression()?);
            }
            Some(())
        })?;
        let traced = match (receiver, name, &positional[..]) {
            (Value::Text(text), "format", _) => format::call(text, &positional, &named, self.spent),
            (Value::Text(text), "replace", [old, new]) => format::replace(text, old, new, usize::MAX, self.spent),
            (Value::Dict(_), "get", [key, ..]) => receiver.item(key),
            (Value::None, "dict" | "OrderedDict" | "DotDict", []) => Some(Value::dict(named.iter().cloned().collect())),
            (Value::None, "dict" | "OrderedDict" | "DotDict", [dict @ Value::Dict(_)]) => Some(dict.clone()),
            (Value::None, "str", [value]) => Some(Value::Text(value.to_text())),
            _ => None,
        };
        Some(traced.unwrap_or_else(|| {
            let inputs: Vec<_> = positional.iter().chain(named.iter().map(|it| &it.1)).chain([receiver]).collect();
            self.derived(&inputs, compute(receiver, name, &positional))
        }))
    }

    /// Items up to `close`. Tells whether there was a comma.
    fn sequence(&mut self, close: &str, item: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<bool> {
        let mut has_comma = false;
        while !self.take(close) {
            item(self)?;
            if !self.take(",") {
                return self.expect(close).map(|()| has_comma);
            }
            has_comma = true;
        }
        Some(has_comma)
    }

    fn atom(&mut self) -> Option<Value> {
        let token = self.tokens.get(self.next)?;
        if token.class == Class::String {
            return Some(self.strings());
        }
        self.next += 1;
        Some(match (token.class, token.text) {
            (Class::Number, digits) => digits.parse().map_or_else(|_| Value::unknown(), Value::Int),
            (_, "-") if self.tokens.get(self.next)?.class == Class::Number => {
                self.atom()?.as_int().map_or_else(Value::unknown, |number| Value::Int(-number))
            }
            (_, "True") => Value::Bool(true),
            (_, "False") => Value::Bool(false),
            (_, "None") => Value::None,
            (_, "$") => {
                self.next += 1;
                self.name(&format!("${}", self.tokens.get(self.next - 1)?.text))?
            }
            (Class::Name, name) if self.take("(") => self.call(&Value::None, name)?,
            (Class::Name, name) => self.name(name)?,
            (_, open @ ("(" | "[")) => {
                let mut items = Vec::new();
                let close = if open == "(" { ")" } else { "]" };
                let has_comma = self.sequence(close, &mut |this| this.expression().map(|item| items.push(item)))?;
                if open == "(" && !has_comma && items.len() == 1 { items.pop()? } else { Value::list(items) }
            }
            (_, "{") => {
                let mut entries = Entries::default();
                self.sequence("}", &mut |this| {
                    let key = this.expression()?;
                    this.expect(":")?;
                    key.spend(this.spent);
                    entries.insert(key.known_string()?, this.expression()?);
                    Some(())
                })?;
                Value::dict(entries)
            }
            _ => return None,
        })
    }

    fn name(&mut self, name: &str) -> Option<Value> {
        let value = (self.names)(name)?;
        self.read.push(value.clone());
        Some(value)
    }

    /// Strings side by side are one string.
    fn strings(&mut self) -> Value {
        let mut joined = Text::default();
        while let Some(token) = self.tokens.get(self.next).filter(|token| token.class == Class::String) {
            self.next += 1;
            joined.push(&self.string(token).unwrap_or_else(Value::unknown).to_text());
        }
        joined.into()
    }

    fn string(&mut self, token: &Token) -> Option<Value> {
        let (prefix, string) = tokens::decode(token.text, matches!(self.source, Some((_, Syntax::Json))))?;
        let text = match self.source {
            Some((span, syntax)) => Text::literal(string, span.part(token.range()), syntax),
            None => Text::fixed(string),
        };
        if prefix.contains('f') { format::braces(&text, self.names, self.spent) } else { Some(text.into()) }
    }
}

fn compare(left: &Value, sign: &str, right: &Value) -> Option<bool> {
    let order = || match (left, right) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        _ => Some(left.as_str()?.cmp(right.as_str()?)),
    };
    match (sign, right) {
        ("==" | "is", _) => equals(left, right),
        ("!=", _) => equals(left, right).map(|equal| !equal),
        ("in", Value::List(list)) => {
            list.items.iter().try_fold(false, |found, item| Some(found || equals(left, item)?))
        }
        ("in", Value::Dict(dict)) => Some(dict.items.contains_key(left.as_str()?)),
        ("in", _) => Some(right.as_str()?.contains(left.as_str()?)),
        ("<", _) => order().map(Ordering::is_lt),
        ("<=", _) => order().map(Ordering::is_le),
        (">", _) => order().map(Ordering::is_gt),
        _ => order().map(Ordering::is_ge),
    }
}

fn equals(left: &Value, right: &Value) -> Option<bool> {
    match (left, right) {
        _ if left.is_unknown() || right.is_unknown() => None,
        (Value::List(_) | Value::Dict(_), Value::List(_) | Value::Dict(_)) => None,
        (Value::Text(a), Value::Text(b)) => Some(a.string == b.string),
        (Value::Int(number), Value::Bool(truth)) | (Value::Bool(truth), Value::Int(number)) => {
            Some(*number == i64::from(*truth))
        }
        _ => Some(left.is(right)),
    }
}

fn compute(receiver: &Value, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (receiver, name, arguments) {
        (Value::None, "len", [Value::List(list)]) => Value::Int(list.items.len() as i64),
        (Value::None, "len", [text]) => Value::Int(text.as_str()?.chars().count() as i64),
        (Value::None, "int", [value]) => Value::Int(value.as_int()?),
        (_, "lower", []) => Value::fixed(receiver.as_str()?.to_lowercase()),
        (_, "upper", []) => Value::fixed(receiver.as_str()?.to_uppercase()),
        (_, "strip", []) => Value::fixed(receiver.as_str()?.trim()),
        (_, "startswith", [start]) => Value::Bool(receiver.as_str()?.starts_with(start.as_str()?)),
        (_, "endswith", [end]) => Value::Bool(receiver.as_str()?.ends_with(end.as_str()?)),
        _ => return None,
    })
}
