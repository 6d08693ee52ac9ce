//! Locators, resolved as Appium and AppiumLibrary resolve them.

mod notation;

use crate::Screen;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Locator {
    pub strategy: Strategy,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strategy {
    Id,
    AccessibilityId,
    Class,
    /// iOS only: UiAutomator2 rejects it.
    Name,
    /// AppiumLibrary's id, then name.
    Identifier,
    XPath,
    UiSelector,
    Predicate,
    ClassChain,
    /// The text keywords, such as `Click Text`, with an exact match.
    Text,
    /// The text keywords by default: a substring.
    PartialText,
    /// `Page Should Contain Text` and `Wait Until Page Contains`, which search the raw XML.
    PageText,
}

/// Why a locator cannot be resolved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LocatorError {
    /// The driver would reject it too.
    #[error("{0}")]
    Invalid(String),
    /// The driver may accept it, but it cannot be judged from a dump.
    #[error("{0}")]
    Unsupported(String),
}

impl Locator {
    pub fn new(strategy: Strategy, value: impl Into<String>) -> Self {
        Self { strategy, value: value.into() }
    }

    /// The elements it finds, in the driver's order. Actions take the first.
    pub fn find(&self, _screen: &Screen) -> Result<Vec<usize>, LocatorError> {
        todo!()
    }

    /// The visible wording that it insists on (text, label or value), which in a check is an expected value.
    pub fn wording(&self) -> Vec<String> {
        todo!()
    }

    /// Whether it picks by position or class alone, so that it may quietly come to find another element.
    pub fn is_positional(&self) -> bool {
        todo!()
    }

    /// Locators that each find `element` and nothing else on `screen`, best first and computed on demand.
    /// With `like`, the author's locator, those in its strategy and shape come first where they are as sturdy.
    pub fn candidates<'a>(
        _screen: &'a Screen,
        _element: usize,
        _like: Option<&'a Locator>,
    ) -> impl Iterator<Item = Locator> + 'a {
        std::iter::from_fn(|| todo!())
    }
}
