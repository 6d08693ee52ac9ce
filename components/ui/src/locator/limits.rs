//! Bounds on what one lookup may cost. Each is far above what real locators need.

use std::cell::Cell;

use regex_lite::{Regex, RegexBuilder};

use super::{LocatorError, Result};

pub const MAX_LENGTH: usize = 10_000;
pub const MAX_NESTING: usize = 32;
/// Elements visited, plus bytes of text handled in units of `BYTES_PER_STEP`.
const MAX_STEPS: usize = 2_000_000;
const BYTES_PER_STEP: usize = 32;
const MAX_REGEX_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn spend(&self, steps: usize) -> Result<()> {
        self.0.set(self.0.get().saturating_add(steps));
        if self.0.get() > MAX_STEPS {
            return Err(LocatorError::Unsupported(format!("the locator takes more than {MAX_STEPS} steps to resolve")));
        }
        Ok(())
    }

    pub fn read<'a>(&self, text: &'a str) -> Result<&'a str> {
        self.spend(1 + text.len() / BYTES_PER_STEP).map(|()| text)
    }

    /// Matching takes time in proportion to the text times the pattern, which counted repetition can inflate.
    pub fn matches(&self, regex: &Regex, text: &str) -> Result<bool> {
        let weight = if regex.as_str().contains('{') { 4 * BYTES_PER_STEP } else { 0 } + regex.as_str().len();
        self.spend(1 + text.len().saturating_mul(weight) / BYTES_PER_STEP).map(|()| regex.is_match(text))
    }
}

/// A pattern that must match the whole text, as Java's and iOS's do.
pub fn whole_regex(pattern: &str) -> Result<Regex> {
    // Checked alone first, or `a)(b` would pass once wrapped.
    regex(pattern)?;
    regex(&format!("(?s)^(?:{pattern})$"))
}

pub fn regex(pattern: &str) -> Result<Regex> {
    let built = RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).nest_limit(MAX_NESTING as u32).build();
    built.map_err(|error| {
        let cause = error.to_string();
        let message = format!("regular expression {pattern:?}: {cause}");
        // No dialect accepts unbalanced brackets. Other faults may be features of the driver's dialect.
        if ["without closing", "without matching", "no closing"].iter().any(|words| cause.contains(words)) {
            LocatorError::Invalid(message)
        } else {
            LocatorError::Unsupported(message)
        }
    })
}
