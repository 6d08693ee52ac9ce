//! The rules that no odds overrule: which pairs cannot be, and which cannot be sure.

use crate::evidence::{Comparison, SameId};

/// The least likeness of names or ids that counts as having something in common.
const RESEMBLANCE: f32 = 0.25;

impl Comparison<'_> {
    /// Whether anything but its place says that the new control is the old one.
    pub fn is_recognisable(&self) -> bool {
        if self.same_id == SameId::Telling {
            return !self.name.is_opposed || self.old.shows_value;
        }
        if self.name.is_opposed || self.is_other_of_series() {
            return false;
        }
        self.name.similarity() >= RESEMBLANCE
            || self.id.similarity() >= 2.0 * RESEMBLANCE
            || self.id_in_name >= 2.0 * RESEMBLANCE
            || self.name_in_details > 0.0
            || (self.details_equal > 0.0 && self.new.name().is_some())
            || (self.old.glyph.is_some() && self.old.glyph == self.new.glyph && !self.are_named())
    }

    /// Whether the pair may be weighed at all. A control that had a name or an id is never matched on place alone.
    pub fn is_possible(&self) -> bool {
        let Self { old, new, .. } = self;
        if self.is_recognisable() {
            return true;
        }
        if old.shows_value && new.shows_value {
            // What they show is data. It may have been a hint, so one that is gone with the id still counts as blanked.
            return new.name().is_some() || !new.ids.is_empty() || (old.ids.is_empty() && old.name().is_none());
        }
        if old.name().is_some() && self.name_could_show {
            return (self.name.is_renumbered && !self.is_other_of_series())
                || (self.same_id == SameId::Unique && new.name().is_none());
        }
        let is_obfuscated = old.ids.iter().all(|id| id.is_obfuscated) || new.ids.iter().any(|id| id.is_obfuscated);
        let is_blanked = !old.ids.is_empty() && new.ids.is_empty() && self.id_could_show;
        !is_blanked && (is_obfuscated || self.same_id != SameId::No || !self.id_could_show)
    }

    /// "Item 1" and "Item 2", as opposed to two readings of one clock or version.
    fn is_other_of_series(&self) -> bool {
        let is_numbered = self.old.name().is_some_and(|name| name.is_numbered());
        self.name.is_renumbered && !self.old.shows_value && (is_numbered || self.old.series > 1 || self.new.series > 1)
    }

    /// Whether the control, if it is the same one, still means what it did.
    pub fn keeps_meaning(&self) -> bool {
        let Self { old, new, name, .. } = self;
        let keeps_id = self.same_id == SameId::Telling;
        if old.shows_value && new.shows_value && keeps_id {
            return true;
        }
        if name.is_opposed || (self.id.is_opposed && !name.is_equal) {
            return false;
        }
        if !self.are_named() {
            let is_unnamed = old.name().is_none() && new.name().is_none();
            return keeps_id || (is_unnamed && old.signature == new.signature);
        }
        let is_reworded = !(name.shifts_meaning || (name.drops_words && name.adds_words));
        name.is_equal || (keeps_id && (is_reworded || name.is_renumbered)) || (is_reworded && !name.adds_words)
    }

    /// Whether the new control says all that the old one said, and more.
    pub fn is_absorbed(&self) -> bool {
        self.are_named() && self.name.adds_words && !self.name.drops_words && self.name.similarity() > 0.0
    }
}
