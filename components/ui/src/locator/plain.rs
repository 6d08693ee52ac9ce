//! The strategies whose value is a plain string.

use super::attributes::{self, text_of};
use super::{Locator, LocatorError, Result};
use crate::{Element, Platform, Screen};

/// Android completes a short id with the app's package, unless a setting leaves ids such as test tags as they are.
/// A dump does not show that setting, so both readings count.
pub fn by_id(screen: &Screen, id: &str) -> Vec<usize> {
    let completes = |full: &str| {
        full.strip_suffix(id).and_then(|rest| rest.strip_suffix(":id/")).is_some_and(|app| app == screen.package)
    };
    select(screen, |element| element.id == id || (screen.platform == Platform::Android && completes(&element.id)))
}

pub fn by_accessibility_id(screen: &Screen, id: &str) -> Vec<usize> {
    match screen.platform {
        Platform::Android => select(screen, |element| element.description == id),
        Platform::Ios => by_id(screen, id),
    }
}

pub fn by_class(screen: &Screen, class: &str) -> Vec<usize> {
    let completed = match screen.platform {
        Platform::Android if class.starts_with('.') => format!("android.widget{class}"),
        Platform::Ios if !class.starts_with("XCUIElementType") => {
            format!("XCUIElementType{}", class.trim_start_matches("UIA"))
        }
        _ => class.to_owned(),
    };
    select(screen, |element| element.class == completed || element.class == class)
}

/// AppiumLibrary pastes the text into an XPath between double quotes. On iOS it first tries the text as a locator.
pub fn by_text(screen: &Screen, text: &str, fits: impl Fn(&str) -> bool) -> Result<Vec<usize>> {
    if screen.platform == Platform::Ios {
        let found = Locator::parse(text)?.find(screen)?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    if text.contains('"') {
        return Err(LocatorError::Invalid("the text keywords cannot search for a double quote".into()));
    }
    Ok(match screen.platform {
        Platform::Android => select(screen, |element| fits(&element.text)),
        Platform::Ios => (0..screen.elements().len())
            .filter(|&element| ["label", "value"].iter().any(|name| fits(text_of(screen, element, name))))
            .collect(),
    })
}

/// The elements that show `text`, or else those that have it anywhere in their markup.
pub fn in_page(screen: &Screen, text: &str) -> Vec<usize> {
    let has_markup = text.contains(['&', '<', '>']);
    let holds = |value: &str| {
        if has_markup {
            value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").contains(text)
        } else {
            value.contains(text)
        }
    };
    let shown = select(screen, |element| holds(&element.text) || holds(&element.description) || holds(&element.hint));
    if !shown.is_empty() || !screen.source().is_some_and(|source| source.contains(text)) {
        return shown;
    }
    let in_markup =
        |element| attributes::all(screen, element).any(|(name, value)| format!("{name}=\"{value}\"").contains(text));
    (0..screen.elements().len()).filter(|&element| in_markup(element)).collect()
}

fn select(screen: &Screen, test: impl Fn(&Element) -> bool) -> Vec<usize> {
    (0..screen.elements().len()).filter(|&element| test(&screen[element])).collect()
}
