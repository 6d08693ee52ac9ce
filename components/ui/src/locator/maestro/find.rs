//! Resolves a selector as Maestro's `Orchestra.buildFilter` does.

use std::ops::Range;
use std::str::FromStr;

use super::pattern::Pattern;
use super::{Key, Selector};
use crate::locator::attributes::text_of;
use crate::locator::limits::Budget;
use crate::locator::{LocatorError, Result};
use crate::{Element, Platform, Rect, Screen};

type Test<'a> = Box<dyn Fn(&Lookup, usize) -> Result<bool> + 'a>;

struct Lookup<'a> {
    screen: &'a Screen,
    /// Whether Maestro has each element in its tree.
    is_seen: Vec<bool>,
    budget: Budget,
}

impl Selector {
    pub(in crate::locator) fn find(&self, screen: &Screen) -> Result<Vec<usize>> {
        let platform = if screen.platform == Platform::Ios { "ios" } else { "android" };
        if self.value(Key::Platform).is_some_and(|wanted| wanted != platform) {
            return Err(LocatorError::Unsupported("the command is for another platform".into()));
        }
        Lookup { screen, is_seen: seen(screen), budget: Budget::default() }.find(self)
    }

    pub(in crate::locator) fn validate(&self) -> Result<()> {
        self.tests()?;
        self.parsed::<f64>(Key::Index)?;
        self.0.keys().flat_map(|key| self.related(*key)).try_for_each(Self::validate)
    }

    /// The conditions on the element itself.
    fn tests(&self) -> Result<Vec<Test<'_>>> {
        let mut tests: Vec<Test> = Vec::new();
        if self.value(Key::Css).is_some() {
            return Err(LocatorError::Unsupported("`css` does not search the native hierarchy".into()));
        }
        if let Some(pattern) = self.value(Key::Id).map(Pattern::new).transpose()? {
            tests.push(Box::new(move |lookup, at| pattern.matches_id(&lookup.screen[at].id, &lookup.budget)));
        }
        if let Some(pattern) = self.value(Key::Text).map(Pattern::new).transpose()? {
            tests.push(Box::new(move |lookup, at| {
                let (element, fits) = (&lookup.screen[at], |text| pattern.matches_text(text, &lookup.budget));
                Ok(fits(&element.text)? || fits(&element.hint)? || fits(&element.description)?)
            }));
        }
        for key in [Key::Enabled, Key::Checked, Key::Selected, Key::Focused] {
            if let Some(wanted) = self.parsed::<bool>(key)? {
                tests.push(Box::new(move |lookup, at| Ok(state(lookup.screen, at, key) == wanted)));
            }
        }
        let tolerance = self.parsed::<u32>(Key::Tolerance)?.unwrap_or(0);
        for key in [Key::Width, Key::Height] {
            if let Some(wanted) = self.parsed::<i32>(key)? {
                let size = move |bounds: Rect| if key == Key::Width { bounds.width } else { bounds.height };
                tests
                    .push(Box::new(move |lookup, at| Ok(size(lookup.screen[at].bounds).abs_diff(wanted) <= tolerance)));
            }
        }
        for name in self.value(Key::Traits).into_iter().flat_map(str::split_whitespace) {
            let has: fn(&Element) -> bool = match name.to_lowercase().replace('_', "-").as_str() {
                // The drivers give every element a text, if only an empty one.
                "text" => |_| true,
                "long-text" => |element| element.text.encode_utf16().count() > 200,
                "square" => |it| (1.0 - f64::from(it.bounds.width) / f64::from(it.bounds.height)).abs() < 0.03,
                _ => return Err(LocatorError::Invalid(format!("Maestro has no trait `{}`", name.escape_debug()))),
            };
            tests.push(Box::new(move |lookup, at| Ok(has(&lookup.screen[at]))));
        }
        Ok(tests)
    }

    fn parsed<T: FromStr>(&self, key: Key) -> Result<Option<T>> {
        let wanted = if key.is_state() { "true or false" } else { "a number" };
        let invalid = |_| LocatorError::Invalid(format!("`{}` must be {wanted}", key.name()));
        self.value(key).map(|value| value.trim().to_lowercase().parse().map_err(invalid)).transpose()
    }
}

impl Lookup<'_> {
    /// `childOf` narrows the search to its first hit, that element included.
    fn find(&self, selector: &Selector) -> Result<Vec<usize>> {
        let scope = match selector.related(Key::ChildOf).first() {
            Some(parent) => self.find(parent)?.first().map_or(0..0, |&parent| self.screen.subtree(parent)),
            None => 0..self.screen.elements().len(),
        };
        self.filter(selector, &scope)
    }

    fn filter(&self, selector: &Selector, scope: &Range<usize>) -> Result<Vec<usize>> {
        let (screen, tests) = (self.screen, selector.tests()?);
        self.budget.spend(scope.len())?;
        let mut found: Vec<usize> = Vec::new();
        for element in scope.clone().filter(|&element| self.is_seen[element]) {
            if tests.iter().try_fold(true, |holds, test| Ok(holds && test(self, element)?))? {
                // Only the deepest matches count.
                found.pop_if(|last| !tests.is_empty() && screen.subtree(*last).contains(&element));
                found.push(element);
            }
        }
        for &key in selector.0.keys().filter(|key| **key != Key::ChildOf) {
            for other in selector.related(key) {
                if key == Key::ContainsDescendants && other.0.keys().any(|it| *it >= Key::Below && *it != key) {
                    let why = "relations and `index` within `containsDescendants` are not resolved";
                    return Err(LocatorError::Unsupported(why.into()));
                }
                let others = self.filter(other, scope)?;
                self.budget.spend(found.len().saturating_mul(others.len()) / 8)?;
                found.retain(|&element| others.iter().any(|&other| relates(screen, element, key, other)));
            }
        }
        let Some(index) = selector.parsed::<f64>(Key::Index)? else {
            // The iOS driver does not say what is clickable.
            found.sort_by_key(|&element| screen.platform == Platform::Android && !screen[element].clickable);
            return Ok(found);
        };
        found.sort_by_key(|&element| (screen[element].bounds.y, screen[element].bounds.x));
        let index = index as i64 + if index <= -1.0 { found.len() as i64 } else { 0 };
        Ok(usize::try_from(index).ok().and_then(|index| found.get(index).copied()).into_iter().collect())
    }
}

/// Places are compared by their top left corners alone.
fn relates(screen: &Screen, element: usize, key: Key, other: usize) -> bool {
    let (own, others) = (screen[element].bounds, screen[other].bounds);
    match key {
        Key::Below => own.y > others.y,
        Key::Above => own.y < others.y,
        Key::LeftOf => own.x < others.x,
        Key::RightOf => own.x > others.x,
        Key::ContainsChild => screen.parent(other) == Some(element),
        _ => other != element && screen.subtree(element).contains(&other),
    }
}

fn state(screen: &Screen, element: usize, key: Key) -> bool {
    match key {
        Key::Enabled => screen[element].enabled,
        Key::Checked => screen[element].checked,
        Key::Selected => screen[element].selected,
        _ => text_of(screen, element, "focused") == "true",
    }
}

/// Maestro drops an element with less than a tenth of it on the screen, unless it keeps one of its children.
fn seen(screen: &Screen) -> Vec<bool> {
    let mut is_seen = vec![false; screen.elements().len()];
    for (index, element) in screen.elements().iter().enumerate().rev() {
        let bounds = element.bounds;
        let within = |from: i32, to: i32, size: i32| (f64::from(to.min(size)) - f64::from(from.max(0))).max(0.0);
        let shown = within(bounds.x, bounds.right(), screen.width) * within(bounds.y, bounds.bottom(), screen.height);
        let fills_screen = shown >= f64::from(screen.width) * f64::from(screen.height);
        let is_shown =
            fills_screen || ((bounds.width, bounds.height) != (0, 0) && shown * 10.0 >= bounds.area() as f64);
        is_seen[index] |= is_shown && (element.visible || screen.platform == Platform::Ios);
        if let Some(parent) = screen.parent(index) {
            is_seen[parent] |= is_seen[index];
        }
    }
    is_seen
}
