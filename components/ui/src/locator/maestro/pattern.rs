//! The regular expressions of `text` and `id`, which match the whole value and ignore case.

use regex_lite::Regex;

use crate::locator::limits::{Budget, whole_regex};
use crate::locator::{LocatorError, Result};

const SPECIAL: &str = r"\.+*?()|[]{}^$";

pub struct Pattern<'a> {
    written: &'a str,
    form: Form,
}

enum Form {
    /// In lower case. Most patterns are plain words, which need no compiling.
    Literal(String),
    Regex(Regex),
}

impl<'a> Pattern<'a> {
    pub fn new(written: &'a str) -> Result<Self> {
        let literal = |text: &str| Form::Literal(text.chars().map(lower).collect());
        let form = match unescaped(written) {
            Some(text) => literal(&text),
            None => match whole_regex(&format!("(?im){}", lower_beyond_ascii(written))) {
                Ok(regex) => Form::Regex(regex),
                Err(error @ LocatorError::Unsupported(_)) if may_be_javas(written) => return Err(error),
                // Maestro takes a pattern that does not compile for plain text.
                Err(_) => literal(written),
            },
        };
        Ok(Self { written, form })
    }

    /// The pattern's own spelling counts too, and a line break counts as a space.
    pub fn matches_text(&self, text: &str, budget: &Budget) -> Result<bool> {
        let fits = |text: &str| Ok(text == self.written || self.matches(text, budget)?);
        Ok(fits(text)? || (text.contains('\n') && fits(&text.replace('\n', " "))?))
    }

    pub fn matches_id(&self, id: &str, budget: &Budget) -> Result<bool> {
        Ok(self.matches(id, budget)?
            || id.rsplit_once('/').map_or(Ok(false), |(_, name)| self.matches(name, budget))?)
    }

    fn matches(&self, text: &str, budget: &Budget) -> Result<bool> {
        match &self.form {
            Form::Literal(literal) => Ok(text.chars().map(lower).eq(literal.chars())),
            Form::Regex(regex) => budget.matches(regex, &lower_beyond_ascii(text)),
        }
    }
}

/// The pattern for just this text. Since `$` and `{` are both escaped, it never holds a `${…}` for Maestro to run.
pub fn escape(text: &str) -> String {
    let mut pattern = String::new();
    for c in text.chars() {
        pattern.extend(SPECIAL.contains(c).then_some('\\'));
        pattern.push(if c == '\n' { ' ' } else { c });
    }
    pattern
}

/// The one text that the pattern stands for, if it has no operator.
fn unescaped(pattern: &str) -> Option<String> {
    let (mut text, mut rest) = (String::new(), pattern.chars());
    while let Some(c) = rest.next() {
        text.push(match c {
            '\\' => rest.next().filter(|next| !next.is_ascii_alphanumeric())?,
            _ if SPECIAL.contains(c) => return None,
            _ => c,
        });
    }
    Some(text)
}

/// Whether Java may accept what our engine does not: special groups, escapes, nested classes, large counts.
fn may_be_javas(pattern: &str) -> bool {
    let has_count = pattern.split('{').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    has_count || pattern.len() > 1_000 || pattern.contains(['\\', '[']) || pattern.contains("(?")
}

fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

/// The engine ignores case only in ASCII, where the case of a pattern's escapes matters.
fn lower_beyond_ascii(text: &str) -> String {
    text.chars().map(|c| if c.is_ascii() { c } else { lower(c) }).collect()
}
