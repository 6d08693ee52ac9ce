//! Locators, resolved as Appium, AppiumLibrary and Maestro resolve them.

mod anchored;
mod attributes;
mod candidates;
mod class_chain;
mod limits;
pub mod maestro;
mod notation;
mod plain;
mod portrait;
mod predicate;
mod reshape;
mod scanner;
mod shape;
mod sturdiness;
mod ui_selector;
mod xpath;

pub(crate) use attributes::AttributeTable;
use class_chain::ClassChain;
use maestro::Selector;
use predicate::Predicate;
use shape::Shape;
use ui_selector::UiSelectors;
use xpath::XPath;

use crate::{Platform, Screen};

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
    /// A `maestro::Selector`. An empty one stands for the notation itself, as the `like` of new selectors.
    Maestro,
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

type Result<T> = std::result::Result<T, LocatorError>;

impl Locator {
    pub fn new(strategy: Strategy, value: impl Into<String>) -> Self {
        Self { strategy, value: value.into() }
    }

    /// The elements it finds, in the driver's order. Actions take the first.
    pub fn find(&self, screen: &Screen) -> Result<Vec<usize>> {
        self.validate_on(screen.platform)?;
        let value = self.value.as_str();
        match self.strategy {
            Strategy::Id | Strategy::Name | Strategy::Identifier => Ok(plain::by_id(screen, value)),
            Strategy::AccessibilityId => Ok(plain::by_accessibility_id(screen, value)),
            Strategy::Class => Ok(plain::by_class(screen, value)),
            Strategy::Text => plain::by_text(screen, value, |shown| shown == value),
            Strategy::PartialText => plain::by_text(screen, value, |shown| shown.contains(value)),
            Strategy::PageText => Ok(plain::in_page(screen, value)),
            Strategy::XPath => XPath::parse(value)?.0.find(screen),
            Strategy::UiSelector => UiSelectors::parse(value)?.0.find(screen),
            Strategy::Predicate => Predicate::parse(value)?.0.find(screen),
            Strategy::ClassChain => ClassChain::parse(value)?.0.find(screen),
            Strategy::Maestro => Selector::parse(value)?.find(screen),
        }
    }

    /// The faults that show without a screen, such as an XPath that does not parse.
    pub fn validate(&self) -> Result<()> {
        match self.strategy {
            Strategy::Maestro => Selector::parse(&self.value)?.validate(),
            _ => self.shape().map(drop),
        }
    }

    /// Whether that platform's driver has its strategy.
    pub fn validate_on(&self, platform: Platform) -> Result<()> {
        if self.strategy.only_on().is_some_and(|only| only != platform) {
            let driver = if platform == Platform::Ios { "iOS" } else { "Android" };
            let prefix = self.strategy.prefix().unwrap_or_default();
            return Err(LocatorError::Invalid(format!("Appium rejects `{prefix}=` on {driver}")));
        }
        Ok(())
    }

    /// The visible wording that it insists on (text, label or value), which in a check is an expected value.
    pub fn wording(&self) -> Vec<String> {
        if matches!(self.strategy, Strategy::Text | Strategy::PartialText | Strategy::PageText) {
            return vec![self.value.clone()];
        }
        if let Some(selector) = self.selector() {
            return selector.wording();
        }
        let terms = self.shape().unwrap_or_default().terms.into_iter();
        terms.filter(|term| term.is_wording() && !term.literal.is_empty()).map(|term| term.literal).collect()
    }

    /// Whether it picks by position or class alone, so that it may quietly come to find another element.
    pub fn is_positional(&self) -> bool {
        self.strategy == Strategy::Class
            || (self.strategy.is_query() && self.shape().is_ok_and(|shape| shape.is_positional()))
            || self.selector().is_some_and(|selector| selector.is_positional())
    }

    /// Its conditions, if it is one of Maestro's.
    pub fn selector(&self) -> Option<Selector> {
        (self.strategy == Strategy::Maestro).then(|| Selector::parse(&self.value).ok()).flatten()
    }

    fn shape(&self) -> Result<Shape> {
        Ok(match self.strategy {
            Strategy::XPath => XPath::parse(&self.value)?.1,
            Strategy::UiSelector => UiSelectors::parse(&self.value)?.1,
            Strategy::Predicate => Predicate::parse(&self.value)?.1,
            Strategy::ClassChain => ClassChain::parse(&self.value)?.1,
            _ => Shape::default(),
        })
    }
}

impl Strategy {
    /// The platform whose driver alone accepts it.
    pub fn only_on(self) -> Option<Platform> {
        match self {
            Self::UiSelector => Some(Platform::Android),
            Self::Name | Self::Identifier | Self::Predicate | Self::ClassChain => Some(Platform::Ios),
            _ => None,
        }
    }

    /// Whether its value is written in a query language.
    fn is_query(self) -> bool {
        matches!(self, Self::XPath | Self::UiSelector | Self::Predicate | Self::ClassChain)
    }
}
