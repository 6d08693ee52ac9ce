//! The cursor that the four query parsers share.

use std::ops::Range;

use super::limits::{MAX_LENGTH, MAX_NESTING};
use super::shape::Shape;
use super::{LocatorError, Result};

pub struct Scanner<'a> {
    language: &'static str,
    text: &'a str,
    pub at: usize,
    depth: usize,
    /// What has been learnt of the locator so far.
    pub shape: Shape,
}

impl<'a> Scanner<'a> {
    pub fn new(language: &'static str, text: &'a str) -> Result<Self> {
        if text.len() > MAX_LENGTH {
            return Err(LocatorError::Unsupported(format!("the {language} is longer than {MAX_LENGTH} bytes")));
        }
        Ok(Self { language, text, at: 0, depth: 0, shape: Shape::default() })
    }

    /// What is left, after passing white space.
    pub fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start_matches([' ', '\t', '\r', '\n']);
        self.at = self.text.len() - rest.len();
        rest
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let is_next = self.rest().starts_with(symbol);
        self.at += if is_next { symbol.len() } else { 0 };
        is_next
    }

    /// The value paired with the first of these symbols that comes next.
    pub fn eat_any<T: Copy>(&mut self, symbols: &[(&str, T)]) -> Option<T> {
        symbols.iter().find(|(symbol, _)| self.eat(symbol)).map(|(_, value)| *value)
    }

    pub fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn peek_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())]
    }

    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let taken = self.peek_while(belongs);
        self.at += taken.len();
        taken
    }

    /// The text between the quotes that come next, as written, and its span with the quotes.
    /// `escapes` says whether a backslash keeps the next character from closing it.
    pub fn quoted(&mut self, escapes: bool) -> Result<(&'a str, Range<usize>)> {
        let rest = self.rest();
        let Some(quote @ (b'"' | b'\'')) = rest.bytes().next() else { return Err(self.expected("a quoted string")) };
        let mut end = 1;
        while *rest.as_bytes().get(end).ok_or_else(|| self.expected("this string to be closed"))? != quote {
            end += if escapes && rest.as_bytes()[end] == b'\\' { 2 } else { 1 };
        }
        let start = self.at;
        self.at += end + 1;
        Ok((&rest[1..end], start..self.at))
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.unsupported(&format!("nesting more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn finish<T>(mut self, parsed: T) -> Result<(T, Shape)> {
        if self.rest().is_empty() { Ok((parsed, self.shape)) } else { Err(self.expected("the end")) }
    }

    pub fn expected(&self, what: &str) -> LocatorError {
        let column = self.text[..self.at].chars().count() + 1;
        self.invalid(&format!("expected {what} at character {column}"))
    }

    pub fn invalid(&self, cause: &str) -> LocatorError {
        LocatorError::Invalid(format!("invalid {}: {cause}", self.language))
    }

    pub fn unsupported(&self, what: &str) -> LocatorError {
        LocatorError::Unsupported(format!("cannot resolve {what} in this {}", self.language))
    }
}
