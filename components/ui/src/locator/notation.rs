//! AppiumLibrary's way of writing a locator: a strategy's prefix, `=`, and a value.

use std::fmt;

use super::{Locator, LocatorError, Result, Strategy};

const PREFIXES: [(&str, Strategy); 11] = [
    ("id", Strategy::Id),
    ("accessibility_id", Strategy::AccessibilityId),
    ("xpath", Strategy::XPath),
    ("class", Strategy::Class),
    ("name", Strategy::Name),
    ("identifier", Strategy::Identifier),
    ("android", Strategy::UiSelector),
    ("predicate", Strategy::Predicate),
    ("chain", Strategy::ClassChain),
    // The name of `predicate` before AppiumLibrary 2.1.
    ("nsp", Strategy::Predicate),
    ("default", Strategy::Id),
];

/// Strategies that look at something other than the native hierarchy.
const OTHER_PREFIXES: [&str; 6] = ["css", "jquery", "ios", "viewtag", "data_matcher", "view_matcher"];

impl Locator {
    /// Reads AppiumLibrary's notation: `id=save`, `//a`, a bare id. `Display` writes it.
    pub fn parse(written: &str) -> Result<Self> {
        if written.starts_with("//") {
            return Ok(Self::new(Strategy::XPath, written));
        }
        let (prefix, value) = match written.split_once('=') {
            Some((prefix, value)) => (strip(prefix).to_lowercase(), strip(value)),
            None => (String::from("default"), written),
        };
        let strategy = match PREFIXES.iter().find(|(known, _)| *known == prefix) {
            Some(("default", _)) if value.starts_with("//") => Strategy::XPath,
            Some((_, strategy)) => *strategy,
            None => return Err(unknown_prefix(&prefix)),
        };
        if value.is_empty() {
            return Err(LocatorError::Invalid("the locator is empty".into()));
        }
        Ok(Self::new(strategy, value))
    }
}

impl Strategy {
    /// What stands before the `=`. The text keywords take bare text and have none.
    pub fn prefix(self) -> Option<&'static str> {
        PREFIXES.iter().find(|(_, strategy)| *strategy == self).map(|(prefix, _)| *prefix)
    }
}

/// The argument that a keyword takes. For the text keywords that is the bare text, which `parse` does not read.
impl fmt::Display for Locator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_bare_xpath = self.strategy == Strategy::XPath && self.value.starts_with("//");
        match self.strategy.prefix() {
            Some(prefix) if !is_bare_xpath => write!(formatter, "{prefix}={}", self.value),
            _ => formatter.write_str(&self.value),
        }
    }
}

fn unknown_prefix(prefix: &str) -> LocatorError {
    if OTHER_PREFIXES.contains(&prefix) {
        LocatorError::Unsupported(format!("`{prefix}=` does not search the native hierarchy"))
    } else if prefix.starts_with(['(', '/', '.']) {
        LocatorError::Invalid("an XPath that does not start with `//` needs the prefix `xpath=`".into())
    } else {
        LocatorError::Invalid(format!("AppiumLibrary has no strategy `{}`", prefix.escape_debug()))
    }
}

/// Python's `str.strip`, which also counts the four ASCII separators as white space.
fn strip(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c))
}
