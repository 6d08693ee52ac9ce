//! New locators for an element, from the sturdiest down.

use rustc_hash::FxHashSet;

use super::attributes::Field;
use super::sturdiness::{has_shared_id, steady, steady_start, writable};
use super::{Locator, Strategy, anchored, maestro, predicate, reshape, ui_selector, xpath};
use crate::{Platform, Screen};

/// Attributes that an element must have.
pub type Conditions<'a> = [(Field, &'a str)];

impl Locator {
    /// Locators that each find `element` and nothing else on `screen`, best first and computed on demand.
    /// With `like`, the author's locator, those in its strategy and shape come first where they are as sturdy.
    /// They are Maestro selectors if that is one, and never otherwise.
    pub fn candidates<'a>(
        screen: &'a Screen,
        element: usize,
        like: Option<&'a Locator>,
    ) -> impl Iterator<Item = Locator> + 'a {
        let mut seen = FxHashSet::default();
        let all: Box<dyn Iterator<Item = Locator>> = match like {
            Some(like) if like.strategy == Strategy::Maestro => Box::new(maestro::candidates(screen, element, like)),
            _ => Box::new(Self::for_appium(screen, element, like)),
        };
        all.filter(move |locator| seen.insert(locator.clone()) && locator.is_exactly(screen, element))
    }

    fn for_appium<'a>(
        screen: &'a Screen,
        element: usize,
        like: Option<&'a Locator>,
    ) -> impl Iterator<Item = Locator> + 'a {
        let strategy = like.map(|like| like.strategy);
        let reshaped = like.into_iter().flat_map(move |like| reshape::reshaped(screen, element, like));
        reshaped
            .chain(direct(screen, element, strategy))
            .chain(later(move || by_steady_start(screen, element)))
            .chain(anchored::by_neighbours(screen, element))
            .chain(later(move || by_shared_id(screen, element, strategy)))
            .chain(later(move || anchored::by_position(screen, element)))
            .chain(later(move || by_changing_words(screen, element)))
    }

    /// Whether it finds just this element, also once written down and read back.
    fn is_exactly(&self, screen: &Screen, element: usize) -> bool {
        let survives = self.strategy.prefix().is_none() || Self::parse(&self.to_string()).as_ref() == Ok(self);
        survives && self.find(screen).is_ok_and(|found| found == [element])
    }
}

/// Puts off the work until an item is asked for.
pub fn later<I: IntoIterator>(make: impl FnOnce() -> I) -> impl Iterator<Item = I::Item> {
    std::iter::once_with(make).flatten()
}

/// By the element's own attributes: one alone, then an id with its wording.
fn direct(screen: &Screen, element: usize, strategy: Option<Strategy>) -> impl Iterator<Item = Locator> + '_ {
    use Field::{Description, Hint, Id, Text};
    let field_sets: [&[Field]; 6] = [&[Id], &[Description], &[Text], &[Hint], &[Id, Text], &[Id, Description]];
    field_sets.into_iter().flat_map(move |fields| {
        let conditions: Option<Vec<_>> =
            fields.iter().map(|&field| Some((field, steady(screen, element, field)?))).collect();
        let conditions = conditions.filter(|_| fields != [Id] || !has_shared_id(screen, element));
        conditions.map(|conditions| written_out(screen, element, &conditions, strategy)).unwrap_or_default()
    })
}

/// The ways to say the same thing: in the author's query language, by a strategy of its own, and in XPath.
fn written_out(screen: &Screen, element: usize, conditions: &Conditions, strategy: Option<Strategy>) -> Vec<Locator> {
    let class = writable(screen, element, Field::Class).map(|class| (Field::Class, class));
    let with_class: Vec<_> = class.into_iter().chain(conditions.iter().copied()).collect();
    let own_strategy = match (screen.platform, conditions) {
        // An id without a package is found by `id=` only where a setting allows it.
        (Platform::Android, [(Field::Id, id)]) if id.contains(":id/") => Some(Locator::new(Strategy::Id, *id)),
        (Platform::Android, [(Field::Description, name)]) | (Platform::Ios, [(Field::Id, name)]) => {
            Some(Locator::new(Strategy::AccessibilityId, *name))
        }
        _ => None,
    };
    let in_language = |conditions| query(strategy?, screen.platform, conditions);
    let as_xpath = query(Strategy::XPath, screen.platform, &with_class);
    let first = if strategy == Some(Strategy::XPath) { as_xpath.clone() } else { in_language(conditions) };
    [first, in_language(&with_class), own_strategy, as_xpath].into_iter().flatten().collect()
}

fn query(strategy: Strategy, platform: Platform, conditions: &Conditions) -> Option<Locator> {
    let comparisons = |conditions: &Conditions| {
        let each =
            conditions.iter().map(|(field, value)| format!("{} == {}", field.name(platform), predicate::quote(value)));
        each.collect::<Vec<_>>().join(" AND ")
    };
    let value = match (strategy, conditions) {
        (Strategy::XPath, _) => format!("//{}", xpath_step(platform, conditions)),
        (Strategy::Predicate, _) => comparisons(conditions),
        (Strategy::ClassChain, [(Field::Class, class), rest @ ..]) => {
            format!("**/{class}[`{}`]", comparisons(rest).replace('`', "``"))
        }
        (Strategy::UiSelector, _) => {
            conditions.iter().try_fold(String::from("new UiSelector()"), |start, (field, value)| {
                Some(format!("{start}.{}({})", ui_selector::method(field.name(platform))?, ui_selector::quote(value)?))
            })?
        }
        _ => return None,
    };
    Some(Locator::new(strategy, value))
}

/// Such as `android.widget.Button[@text="Add"]`.
pub fn xpath_step(platform: Platform, conditions: &Conditions) -> String {
    let (tag, tests) = match conditions {
        [(Field::Class, class), rest @ ..] if is_tag(class) => (*class, rest),
        _ => ("*", conditions),
    };
    let tests: Vec<String> =
        tests.iter().map(|(field, value)| format!("@{}={}", field.name(platform), xpath::quote(value))).collect();
    if tests.is_empty() { tag.to_owned() } else { format!("{tag}[{}]", tests.join(" and ")) }
}

/// Whether the class can stand as a tag just as it is.
pub fn is_tag(class: &str) -> bool {
    class.starts_with(|c: char| c.is_ascii_alphabetic())
        && class.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_'))
}

/// For wording with a changing tail, such as "Inbox (3)".
fn by_steady_start(screen: &Screen, element: usize) -> Vec<Locator> {
    let starting = |field: Field| {
        let is_changing = steady(screen, element, field).is_none() && !screen[element].is_input();
        let start = steady_start(writable(screen, element, field).filter(|_| is_changing)?)?;
        let step = anchored::kind(screen, element);
        let value = format!("//{step}[starts-with(@{}, {})]", field.name(screen.platform), xpath::quote(start));
        Some(Locator::new(Strategy::XPath, value))
    };
    [Field::Description, Field::Text].into_iter().filter_map(starting).collect()
}

fn by_shared_id(screen: &Screen, element: usize, strategy: Option<Strategy>) -> Vec<Locator> {
    let id = steady(screen, element, Field::Id);
    id.map(|id| written_out(screen, element, &[(Field::Id, id)], strategy)).unwrap_or_default()
}

/// All that is left for an element detected from pixels, which has no place in the driver's tree.
fn by_changing_words(screen: &Screen, element: usize) -> Vec<Locator> {
    let has_place = writable(screen, element, Field::Class).is_some();
    let text = writable(screen, element, Field::Text).filter(|_| !has_place && !screen[element].is_input());
    text.map(|text| written_out(screen, element, &[(Field::Text, text)], None)).unwrap_or_default()
}
