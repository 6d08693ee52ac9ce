//! A step on its own screen: whether its locator still finds its element, and if not, what that element became.

use tapmend_matching::phrase_similarity;
use tapmend_types::changes::Confidence;
use tapmend_ui::Screen;
use tapmend_ui::model::stable_wording;

use tapmend_ui::risk::{answer, risk};

use super::{Attempt, Landing, RELOCATE, control_caption, shows_wording};
use crate::apps::Spot;
use crate::course::{Basis, Fate, Footing, Relocation, acts};
use crate::roles;

/// A match this likely becomes sure when it alone leads where the old element led.
const SURE_WITH_DESTINATION: f32 = 0.7;

const LEAST_NAMELESS: f32 = 0.8;
const SYNONYMOUS: f32 = 0.75;

impl Attempt<'_> {
    /// Whether what the locator finds on the step's own screen is the element that it used to find.
    pub(super) fn is_same(&self, found: Spot) -> bool {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(found.observation));
        let (was, now) = (&before[self.old.element], &after[found.element]);
        let (old_caption, new_caption) =
            (control_caption(before, self.old.element), control_caption(after, found.element));
        let same_name = was.id == now.id && was.class == now.class;
        let is_unique = |screen: &Screen| screen.elements().iter().filter(|element| element.id == was.id).count() == 1;
        let has_own_id = || was.id == now.id && !was.id.is_empty() && is_unique(before) && is_unique(after);
        let same_wording = !old_caption.is_empty() && old_caption == new_caption;
        if same_name && old_caption == new_caption && ((same_wording && !self.locator.is_positional()) || has_own_id())
        {
            return true;
        }

        let matched = &self.apps.matches(self.old.observation, found.observation)[self.old.element];
        if let Some(best) = matched.best {
            let same_control = after.tap_owner(best.element) == after.tap_owner(found.element);
            let is_overruled = matched.confidence == Confidence::Sure || self.locator.is_positional() || !has_own_id();
            let names_it = same_wording && !self.locator.is_positional();
            return same_control || names_it || !is_overruled;
        }
        // The matcher sees no counterpart. That is so for a row or a label with other data, which is no break.

        let is_command = |screen, element| answer(screen, element).is_some() || risk(screen, element).is_some();
        let is_repurposed = is_command(before, self.old.element) || is_command(after, found.element);
        !self.locator.wording().is_empty()
            || !acts(self.kind())
            || (has_own_id() && before.row_of(self.old.element).is_none() && !is_repurposed)
            || (is_row_of_data(after, found.element) && !is_repurposed && self.leads_alike(found) != Some(false))
    }

    pub(super) fn matched(&self, found: Option<Spot>) -> Option<Landing> {
        let likest = || self.apps.likest(self.old.observation, self.apps.new.screen_of(self.at.observation));
        let in_view =
            |&other: &usize| !self.apps.new.is_scrolled(other) || self.apps.old.is_scrolled(self.old.observation);
        let first = found.map_or(self.at.observation, |found| found.observation);
        let mut views = std::iter::once(first).chain(std::iter::once_with(likest).filter(in_view));
        let (observation, matched) = views.find_map(|observation| {
            let matched = self.apps.matches(self.old.observation, observation)[self.old.element].clone();
            matched.best.is_some().then_some((observation, matched))
        })?;
        let best = matched.best?;
        let to = Spot { observation, element: best.element };
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(observation));
        let [was, now] =
            [control_caption(before, self.old.element), control_caption(after, to.element)].map(stable_wording);
        // A check that is pointed at another message could pass on the very failure it is there to catch.
        let checks_other_words = !acts(self.kind()) && was != now;
        let turned_failure = roles::tells_failure(&now) != roles::tells_failure(&was);
        if !acts(self.kind()) && (turned_failure || !shows_wording(self.locator, after, to.element)) {
            return None;
        }

        let leads_alike = self.leads_alike(to);
        let is_confirmed = leads_alike == Some(true) && self.trip.led_onward(self.step);
        if matched.confidence == Confidence::Review && !is_confirmed && self.is_mere_guess(&was, &now, best.probability)
        {
            return None;
        }
        let is_firm = matched.confidence == Confidence::Sure
            || (is_confirmed
                && best.probability >= SURE_WITH_DESTINATION
                && self.is_only_way(to)
                && !self.is_merged(to));
        // A locator that picks a row by position may mean just that, above all the first row, whatever it says.
        let may_mean_position = found.is_some_and(|found| {
            let view = self.apps.new.view(found.observation);
            let is_first = view.row_of(found.element).is_some_and(|row| view.parent(row) == row.checked_sub(1));
            is_row_of_data(view, found.element) && self.leads_alike(found).unwrap_or(is_first)
        });
        let is_sure = is_firm
            && leads_alike != Some(false)
            && !may_mean_position
            && !checks_other_words
            && self.footing() != Footing::Guessed;
        let runner_up = matched.others.first().map(|other| other.element);
        let relocation = Relocation { runner_up, leads_alike, ..self.relocation(to, Basis::Matched, is_sure, found) };
        let doubt = -best.probability.ln() * if is_confirmed { 0.5 } else { 1.0 };
        Some(Landing { cost: RELOCATE + doubt, fate: Fate::Relocated(relocation) })
    }

    /// Whether a doubtful match is not worth even a review: a nameless element that only stands in the right place,
    /// or one option of a choice for another that shares a word with it.
    fn is_mere_guess(&self, was: &str, now: &str, probability: f32) -> bool {
        let before = self.apps.old.view(self.old.observation);
        let old = &before[self.old.element];
        if was.is_empty() && old.id.is_empty() {
            return probability < LEAST_NAMELESS;
        }
        let lacks_a_word = |text: &str, of: &str| of.split(' ').any(|word| !text.split(' ').any(|it| it == word));
        let is_option = ["RadioButton", "CheckedTextView"].contains(&old.short_class()) && before.is_overlay();
        is_option && lacks_a_word(now, was) && lacks_a_word(was, now) && phrase_similarity(was, now) < SYNONYMOUS
    }

    /// Whether no other control here was seen to lead where the step used to.
    fn is_only_way(&self, spot: Spot) -> bool {
        let moves = self.apps.new.moves(self.at.seen_as(spot.observation));
        let result = self.trip.old_result(self.step);
        moves
            .iter()
            .filter(|it| result.is_some_and(|old| self.apps.corresponds(old, it.destination.observation)))
            .count()
            == 1
    }

    /// Whether another old control became the same new one.
    fn is_merged(&self, to: Spot) -> bool {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(to.observation));
        let matches = self.apps.matches(self.old.observation, to.observation);
        matches.iter().enumerate().any(|(other, matched)| {
            before.takes_taps(other)
                && before.tap_owner(other) != before.tap_owner(self.old.element)
                && matched.best.is_some_and(|best| after.tap_owner(best.element) == after.tap_owner(to.element))
        })
    }
}

/// The rows of a menu or dialog are commands, while those of a page may be the user's data.
fn is_row_of_data(screen: &Screen, element: usize) -> bool {
    screen.row_of(element).is_some() && !screen.is_overlay()
}
