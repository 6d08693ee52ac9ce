//! The element that a locator describes, for when the screen it was written for was never seen.

use super::attributes::Field;
use super::shape::Comparison;
use super::{Locator, Strategy};
use crate::Element;

impl Locator {
    /// An element with just what the locator says of it. None if it names nothing but a class or a place.
    pub fn portrait(&self) -> Option<Element> {
        let said: Vec<(Field, String)> = match self.strategy {
            Strategy::Id | Strategy::Name | Strategy::Identifier => vec![(Field::Id, self.value.clone())],
            Strategy::AccessibilityId => vec![(Field::Description, self.value.clone())],
            Strategy::Text | Strategy::PartialText | Strategy::PageText => vec![(Field::Text, self.value.clone())],
            _ => {
                let shape = self.shape().ok()?;
                let class = shape.tag.map(|tag| (Field::Class, self.value[tag].to_owned()));
                let terms =
                    shape.terms.into_iter().filter(|term| term.on_target && term.comparison != Comparison::Other);
                terms.filter_map(|term| Some((term.field()?, term.literal))).chain(class).collect()
            }
        };
        let is_named = said.iter().any(|(field, _)| *field != Field::Class);
        let mut element = Element::default();
        for (field, value) in said {
            *match field {
                Field::Id => &mut element.id,
                Field::Description => &mut element.description,
                Field::Text => &mut element.text,
                Field::Hint => &mut element.hint,
                Field::Class => &mut element.class,
            } = value;
        }
        is_named.then_some(element)
    }
}
