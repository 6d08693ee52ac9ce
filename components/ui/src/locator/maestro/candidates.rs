//! New selectors for an element, from the sturdiest down.

use super::pattern::{Pattern, escape};
use super::{Key, Selector};
use crate::locator::Locator;
use crate::locator::attributes::Field;
use crate::locator::candidates::later;
use crate::locator::limits::Budget;
use crate::locator::sturdiness::{has_shared_id, steady, steady_start, writable};
use crate::{Platform, Screen};

/// How many neighbours are tried as anchors.
const MAX_ANCHORS: usize = 12;
/// An element with no name is counted only among this many others, since every layout counts too.
const MAX_COUNTED: usize = 12;

#[derive(Clone, Copy)]
struct Subject<'a> {
    screen: &'a Screen,
    element: usize,
    /// Whether the author writes ids with their package.
    has_full_ids: bool,
}

/// Not all of them find the element alone. Each keeps the states that `like` insists on.
pub fn candidates<'a>(screen: &'a Screen, element: usize, like: &Locator) -> impl Iterator<Item = Locator> + use<'a> {
    let like = Selector::parse(&like.value).unwrap_or_default();
    let subject = Subject { screen, element, has_full_ids: like.value(Key::Id).is_some_and(|id| id.contains(":id/")) };
    let mut kept = like.clone();
    kept.0.retain(|key, _| key.is_state() || *key == Key::Platform);
    let text =
        like.value(Key::Text).filter(|text| subject.shows(text)).map(|text| Selector::default().with(Key::Text, text));
    let names = move || text.iter().cloned().chain(subject.names()).collect::<Vec<_>>();
    let counted = names.clone();
    (subject.reshaped(&like).into_iter())
        .chain(subject.direct())
        .chain(later(move || subject.anchored(&names())))
        .chain(subject.id().map(|id| Selector::default().with(Key::Id, id)))
        .map(move |selector| (selector, false))
        .chain(later(move || subject.countable(counted())).map(|selector| (selector, true)))
        .filter_map(move |(mut selector, is_counted)| {
            selector.0.extend(kept.0.clone());
            if is_counted { subject.numbered(selector) } else { Some(selector) }
        })
        .map(|selector| selector.locator())
}

impl Subject<'_> {
    /// The author's selector with its stale values changed, then the same without its relations and index.
    fn reshaped(self, like: &Selector) -> Vec<Selector> {
        let mut fitted = like.clone();
        fitted.0.remove(&Key::Index);
        if like.value(Key::Text).is_some_and(|text| !self.shows(text)) {
            match self.texts().into_iter().next() {
                Some(text) => fitted = fitted.with(Key::Text, text),
                None => _ = fitted.0.remove(&Key::Text),
            }
        }
        let has_id =
            |id| Pattern::new(id).and_then(|it| it.matches_id(&self.screen[self.element].id, &Budget::default()));
        if like.value(Key::Id).is_some_and(|id| has_id(id) != Ok(true)) {
            match self.id() {
                Some(id) => fitted = fitted.with(Key::Id, id),
                None => _ = fitted.0.remove(&Key::Id),
            }
        }
        let mut alone = fitted.clone();
        alone.0.retain(|key, _| !key.is_relation());
        let is_named = |selector: &Selector| {
            let has_own_id = selector.is_relative() || !has_shared_id(self.screen, self.element);
            selector.value(Key::Text).is_some()
                || selector.0.contains_key(&Key::ContainsChild)
                || selector.0.contains_key(&Key::ContainsDescendants)
                || (selector.value(Key::Id).is_some() && has_own_id)
        };
        [fitted, alone].into_iter().filter(is_named).collect()
    }

    /// By the element's own attributes: one alone, then an id with its wording.
    fn direct(self) -> Vec<Selector> {
        let id = self.id().map(|id| Selector::default().with(Key::Id, id));
        let texts = self.texts();
        let with_texts = |base: Selector| texts.iter().map(move |text| base.clone().with(Key::Text, text));
        let alone = id.clone().filter(|_| !has_shared_id(self.screen, self.element));
        alone.into_iter().chain(with_texts(Selector::default())).chain(id.into_iter().flat_map(with_texts)).collect()
    }

    /// By a label inside it, then within an ancestor, then beside a label.
    fn anchored(self, names: &[Selector]) -> Vec<Selector> {
        let (screen, element) = (self.screen, self.element);
        let mut selectors = Vec::new();
        let mut add = |bases: &[Selector], key: Key, anchor: Selector| {
            selectors.extend(bases.iter().map(|base| base.clone().with_related(key, anchor.clone())));
        };
        for part in screen.subtree(element).skip(1).take(MAX_ANCHORS) {
            let Some(anchor) = self.anchor(part) else { continue };
            if screen.parent(part) == Some(element) {
                add(&[Selector::default()], Key::ContainsChild, anchor);
            } else {
                add(names, Key::ContainsDescendants, anchor);
            }
        }
        // In a list, what lies outside the row says nothing of which row is meant.
        let row = screen.row_of(element);
        for ancestor in screen.lineage(element).skip(1).take(MAX_ANCHORS) {
            if row.is_some_and(|row| ancestor < row) {
                break;
            }
            let labels = screen.children(Some(ancestor)).filter(|&it| !screen.subtree(it).contains(&element));
            let by_label = || {
                let label = labels.take(MAX_ANCHORS).find_map(|label| self.anchor(label))?;
                Some(Selector::default().with_related(Key::ContainsChild, label))
            };
            self.anchor(ancestor).or_else(by_label).into_iter().for_each(|anchor| add(names, Key::ChildOf, anchor));
        }
        let mut labels: Vec<usize> = row.map_or(0..screen.elements().len(), |row| screen.subtree(row)).collect();
        labels.retain(|&label| label != element && !screen[label].caption().is_empty());
        labels.sort_by_key(|&label| screen[label].bounds.y.abs_diff(screen[element].bounds.y));
        for anchor in labels.into_iter().take(MAX_ANCHORS / 3).filter_map(|label| self.anchor(label)) {
            [Key::Below, Key::Above, Key::RightOf, Key::LeftOf]
                .into_iter()
                .for_each(|key| add(names, key, anchor.clone()));
        }
        selectors
    }

    /// The groups in which the element's position can be given.
    fn countable(self, mut names: Vec<Selector>) -> Vec<Selector> {
        let small =
            self.screen.lineage(self.element).skip(1).take_while(|&it| self.screen.subtree(it).len() <= MAX_COUNTED);
        let parent = small.into_iter().find_map(|ancestor| self.anchor(ancestor));
        names.extend(parent.map(|parent| Selector::default().with_related(Key::ChildOf, parent)));
        names
    }

    fn numbered(self, group: Selector) -> Option<Selector> {
        let mut found = group.find(self.screen).ok()?;
        found.sort_by_key(|&it| (self.screen[it].bounds.y, self.screen[it].bounds.x, it));
        let index = found.iter().position(|&it| it == self.element)?;
        Some(group.with(Key::Index, index.to_string()))
    }

    /// A selector that finds another element alone, by one lasting attribute.
    fn anchor(self, element: usize) -> Option<Selector> {
        let is_alone = |it: &Selector| it.0.len() == 1 && it.find(self.screen).is_ok_and(|found| found == [element]);
        Self { element, ..self }.direct().into_iter().find(is_alone)
    }

    /// What it shares with its look-alikes.
    fn names(self) -> impl Iterator<Item = Selector> {
        let (id, text) = (self.id().map(|id| (Key::Id, id)), self.texts().into_iter().next().map(|it| (Key::Text, it)));
        id.into_iter().chain(text).map(|(key, value)| Selector::default().with(key, value))
    }

    fn id(self) -> Option<String> {
        let element = &self.screen[self.element];
        let id = steady(self.screen, self.element, Field::Id)?;
        // Appium shows the label as the name where iOS has no identifier, and Maestro does not.
        if self.screen.platform == Platform::Ios && id == element.description {
            return None;
        }
        // The dots of a package are left as authors write them.
        Some(match id.split_once(":id/") {
            Some((package, name)) if self.has_full_ids => {
                format!("{}:id/{}", escape(package).replace("\\.", "."), escape(name))
            }
            _ => escape(element.short_id()),
        })
    }

    /// Patterns for its lasting wording.
    fn texts(self) -> Vec<String> {
        let (screen, element) = (self.screen, self.element);
        let pattern = |field| {
            steady(screen, element, field).map(escape).or_else(|| {
                let changing = writable(screen, element, field).filter(|_| !screen[element].is_input())?;
                Some(escape(steady_start(changing)?) + ".*")
            })
        };
        [Field::Text, Field::Description, Field::Hint].into_iter().filter_map(pattern).collect()
    }

    fn shows(self, pattern: &str) -> bool {
        let (element, budget) = (&self.screen[self.element], Budget::default());
        let fits = |it: Pattern| {
            [&element.text, &element.description, &element.hint]
                .iter()
                .any(|text| it.matches_text(text, &budget) == Ok(true))
        };
        Pattern::new(pattern).is_ok_and(fits)
    }
}
