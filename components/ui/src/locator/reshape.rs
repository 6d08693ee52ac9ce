//! The author's own locator, with only its stale values changed.

use std::ops::Range;

use super::attributes::{Field, has_tag};
use super::candidates::is_tag;
use super::shape::{Comparison, Term};
use super::sturdiness::{has_shared_id, steady, writable};
use super::{Locator, Strategy, predicate, ui_selector, xpath};
use crate::{Platform, Screen};

/// How many of the element's neighbours are tried in the place of a stale anchor.
const MAX_NEIGHBOURS: usize = 24;

pub fn reshaped(screen: &Screen, element: usize, like: &Locator) -> Vec<Locator> {
    let lasting = |field| lasting(screen, element, field);
    let values: Vec<&str> = match (like.strategy, screen.platform) {
        (strategy, _) if strategy.is_query() => return requeried(screen, element, like).unwrap_or_default(),
        (Strategy::Id, Platform::Android) => {
            lasting(Field::Id).and_then(|id| android_id(screen, id, like)).into_iter().collect()
        }
        (Strategy::AccessibilityId, Platform::Android) => lasting(Field::Description).into_iter().collect(),
        (Strategy::Id | Strategy::AccessibilityId | Strategy::Name | Strategy::Identifier, _) => {
            lasting(Field::Id).into_iter().collect()
        }
        (Strategy::Text | Strategy::PartialText | Strategy::PageText, _) => {
            let words = [Field::Text, Field::Description].into_iter().filter_map(lasting).map(str::trim);
            std::iter::once(like.value.as_str()).chain(words).collect()
        }
        _ => Vec::new(),
    };
    values.into_iter().map(|value| Locator::new(like.strategy, value)).collect()
}

fn lasting(screen: &Screen, element: usize, field: Field) -> Option<&str> {
    steady(screen, element, field).filter(|_| field != Field::Id || !has_shared_id(screen, element))
}

/// The id as the author would write it.
fn android_id<'a>(screen: &Screen, id: &'a str, like: &Locator) -> Option<&'a str> {
    let own_name = |id: &'a str| id.strip_prefix(&screen.package)?.strip_prefix(":id/");
    let is_short = !like.value.contains(":id/");
    if !id.contains(":id/") {
        // Where the app has only such ids, a working `id=` shows that the author has switched completion off.
        let prefix = format!("{}:id/", screen.package);
        return (is_short && !screen.elements().iter().any(|other| other.id.starts_with(&prefix))).then_some(id);
    }
    // A short id is completed with the tested app's package, which a system dialog does not have.
    let is_system =
        ["android", "com.android.", "com.google.android."].iter().any(|start| screen.package.starts_with(start));
    Some(own_name(id).filter(|_| is_short && !is_system).unwrap_or(id))
}

/// Fits the terms on the element itself, and then each anchor in turn.
fn requeried(screen: &Screen, element: usize, like: &Locator) -> Option<Vec<Locator>> {
    let shape = like.shape().ok().filter(|shape| !shape.is_positional())?;
    // A term for the other platform stays as it is.
    let is_native = |term: &Term| term.field().is_some_and(|field| field.name(screen.platform) == term.attribute);
    let is_rewritable = |term: &&Term| is_native(term) && term.comparison != Comparison::Other && !term.span.is_empty();
    let (own, anchors): (Vec<&Term>, Vec<&Term>) =
        shape.terms.iter().filter(is_rewritable).partition(|term| term.on_target);
    let is_named_twice =
        shape.terms.iter().filter(|term| term.field().is_some_and(|field| field != Field::Class)).count() > 1;
    let fitted = |term: &Term| {
        let field = term.field().filter(|&field| !term.comparison.holds(field.of(screen, element), &term.literal))?;
        let value = if is_named_twice { steady(screen, element, field) } else { lasting(screen, element, field) };
        refit(like, term, value?)
    };
    let refits: Vec<_> = own.into_iter().filter_map(fitted).collect();
    let class = writable(screen, element, Field::Class).filter(|class| is_tag(class)).unwrap_or("*");
    let stale_tag = shape.tag.filter(|tag| !has_tag(&screen[element].class, &like.value[tag.clone()]));
    let retag: Vec<_> = stale_tag.map(|tag| (tag, class.to_owned())).into_iter().collect();
    // Of alternatives joined by `or`, which may serve other languages, as few as possible are changed.
    let fewest = std::iter::once(&[][..]).chain(refits.chunks(1)).chain([refits.as_slice()]);
    let mut locators: Vec<_> = fewest.map(|some| edited(like, [retag.as_slice(), some].concat())).collect();
    let edits = [retag, refits].concat();
    for term in anchors {
        let field = term.field()?;
        let near = screen.lineage(element).take(3).flat_map(|ancestor| screen.subtree(ancestor).take(MAX_NEIGHBOURS));
        let refits =
            screen.lineage(element).chain(near).filter_map(|other| refit(like, term, lasting(screen, other, field)?));
        // An anchor that is still on the screen and no longer leads to the element has not merely been renamed.
        let is_stale =
            !(0..screen.elements().len()).any(|other| term.comparison.holds(field.of(screen, other), &term.literal));
        locators.extend(refits.take_while(|_| is_stale).map(|edit| edited(like, [edits.as_slice(), &[edit]].concat())));
    }
    Some(locators)
}

/// The edit that makes `term` hold for `value`, in the author's kind of quotes.
fn refit(like: &Locator, term: &Term, value: &str) -> Option<(Range<usize>, String)> {
    let is_part_of_id =
        term.field() == Some(Field::Id) && matches!(term.comparison, Comparison::Contains | Comparison::EndsWith);
    let value = match value.find(":id/") {
        Some(at) if is_part_of_id && !term.literal.contains('.') => {
            let kept = [":id/", "id/", "/"].into_iter().find(|start| term.literal.starts_with(start)).unwrap_or("");
            &value[at + ":id/".len() - kept.len()..]
        }
        _ => value,
    };
    let has_single_quotes = like.value[term.span.clone()].starts_with('\'');
    let is_plain = !value.contains(|c: char| matches!(c, '\'' | '\\') || c.is_control());
    let literal = match like.strategy {
        Strategy::ClassChain if value.contains(['`', '$']) => return None,
        _ if has_single_quotes && is_plain => format!("'{value}'"),
        Strategy::XPath => xpath::quote(value),
        Strategy::UiSelector => ui_selector::quote(value)?,
        _ => predicate::quote(value),
    };
    Some((term.span.clone(), literal))
}

fn edited(like: &Locator, mut edits: Vec<(Range<usize>, String)>) -> Locator {
    edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    let mut value = like.value.clone();
    for (span, text) in edits {
        value.replace_range(span, &text);
    }
    Locator::new(like.strategy, value)
}
