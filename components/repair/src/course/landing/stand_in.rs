//! What can take the place of an element that its own screen no longer has.

use tapmend_ui::model::title;
use tapmend_ui::risk::{answer, risk};

use super::{Attempt, Landing, ON_ANOTHER_SCREEN, RELOCATE, control_caption, works};
use crate::apps::Spot;
use crate::course::detour::Approach;
use crate::course::{Basis, Fate, Footing, Relocation, action_of};
use crate::roles;

const BY_DESTINATION: f32 = 1.5;
const BY_ROLE: f32 = 1.8;
const LEAST_ENTRIES_KEPT: usize = 3;
const LEAST_MOVED: f32 = 0.3;
/// Enough where the element's neighbours moved to the same screen.
const LEAST_MOVED_IN_COMPANY: f32 = 0.1;

impl Attempt<'_> {
    /// The element on a screen that is not its own.
    pub(super) fn moved(&self, found: Option<Spot>, approach: Approach) -> Option<Landing> {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(self.at.observation));
        let candidates = self.apps.moved(self.old, self.at.observation);
        let best = *candidates.first()?;
        let to = Spot { observation: self.at.observation, element: best.element };
        let leads_alike = self.leads_alike(to);
        let is_confirmed = leads_alike == Some(true) && self.trip.led_onward(self.step);
        let caption = control_caption(before, self.old.element);
        let same_wording = caption.chars().any(char::is_alphabetic)
            && caption.eq_ignore_ascii_case(control_caption(after, to.element));
        let origin = self.apps.origin(to.observation);
        // A look-alike that was on this screen all along is another control.
        let was_there = origin.is_some_and(|old| self.apps.origin_of_control(old, to).is_some());
        // Every dialog has an OK, and an answer means nothing away from its question.
        let is_answer = answer(before, self.old.element).is_some();
        let in_company = || self.has_company(to);
        let is_credible = match approach {
            Approach::Direct => origin.is_none(),
            Approach::ByMenu => !is_answer || title(before).is_none() || title(after).is_none(),
            Approach::ByHub => !is_answer,
            Approach::Far => !is_answer && same_wording && in_company(),
        };
        let is_alike = best.probability >= LEAST_MOVED || (best.probability >= LEAST_MOVED_IN_COMPANY && in_company());
        let is_rerouted = approach != Approach::Direct;
        if !(is_confirmed || (is_credible && !was_there)) || !is_alike || (is_rerouted && leads_alike == Some(false)) {
            return None;
        }

        let doubt = -best.probability.ln() * if is_confirmed || in_company() { 0.5 } else { 1.0 };
        let cost = doubt + if is_rerouted { 0.0 } else { ON_ANOTHER_SCREEN };
        let is_sure =
            is_rerouted && same_wording && candidates.len() == 1 && !was_there && self.footing() <= Footing::Assumed;
        let same_control = |found: &Spot| {
            found.observation == to.observation && after.tap_owner(found.element) == after.tap_owner(to.element)
        };
        Some(match found.filter(same_control) {
            Some(found) if is_sure || !is_rerouted => works(found, cost),
            // Even where the locator can stay, the user should see the doubt.
            _ => {
                let runner_up = candidates.get(1).map(|other| other.element);
                let relocation =
                    Relocation { runner_up, leads_alike, ..self.relocation(to, Basis::Moved, is_sure, found) };
                Landing { cost: cost + RELOCATE, fate: Fate::Relocated(relocation) }
            }
        })
    }

    /// Whether a control that left the element's old screen with it is here too.
    fn has_company(&self, to: Spot) -> bool {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(to.observation));
        let partner = self.apps.partner(self.apps.old.screen_of(self.old.observation));
        let stayed =
            partner.map(|it| self.apps.matches(self.old.observation, self.apps.likest(self.old.observation, it)));
        let has_left = |&control: &usize| stayed.as_ref().is_none_or(|matches| matches[control].best.is_none());
        let others = (0..before.elements().len())
            .filter(|&control| before.takes_taps(control) && control != before.tap_owner(self.old.element))
            .filter(|&control| answer(before, control).is_none());
        let mut captions = others.filter(has_left).map(|control| before.caption(control)).filter(|it| it.len() > 2);
        captions.any(|caption| after.elements().iter().any(|element| element.caption().eq_ignore_ascii_case(caption)))
    }

    /// A control that shares nothing with the old one but the part it plays. The last resort, and never sure.
    pub(super) fn by_role(&self, found: Option<Spot>, approach: Approach) -> Option<Landing> {
        let (element, role) = match (self.on_own_screen, approach) {
            (true, _) => self.same_answer().or_else(|| self.only_new_entry()),
            (false, Approach::ByMenu) => self.floating_button(),
            (false, _) => None,
        }?;
        let to = Spot { observation: self.at.observation, element };
        let same_risk = risk(self.apps.old.view(self.old.observation), self.old.element)
            == risk(self.apps.new.view(to.observation), element);
        let leads_alike = self.leads_alike(to);
        let relocation = Relocation { leads_alike, ..self.relocation(to, Basis::Role(role), false, found) };
        (same_risk && leads_alike != Some(false))
            .then_some(Landing { cost: BY_ROLE, fate: Fate::Relocated(relocation) })
    }

    /// As when a dialog's "OK" becomes "Save".
    fn same_answer(&self) -> Option<(usize, &'static str)> {
        let given = answer(self.apps.old.view(self.old.observation), self.old.element)?;
        let after = self.apps.new.view(self.at.observation);
        let alike = self.unclaimed_controls().filter(|&control| roles::dialog_answer(after, control) == Some(given));
        Some((only(alike)?, "it is the one new control here that gives the same answer"))
    }

    /// A menu that kept all its other entries. Where the step's result was seen, that decides instead.
    fn only_new_entry(&self) -> Option<(usize, &'static str)> {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(self.at.observation));
        let row = before.row_of(self.old.element).filter(|_| before.is_overlay() && title(before).is_none())?;
        let is_option = before.subtree(row).any(|part| before[part].checkable);
        if is_option || self.trip.old_result(self.step).is_some() {
            return None;
        }
        let entry = only(self.unclaimed_controls()).filter(|&entry| !after.caption(entry).is_empty())?;
        let [was, now] = [(before, row), (after, entry)]
            .map(|(screen, row)| screen.children(screen.parent(row)).collect::<Vec<_>>());
        let place = |rows: &[usize], row| rows.iter().position(|it| *it == row);
        let is_replaced =
            was.len() == now.len() && was.len() > LEAST_ENTRIES_KEPT && place(&was, row) == place(&now, entry);
        is_replaced.then_some((entry, "it is the one entry of this menu that changed, and has the same place"))
    }

    /// By Android's convention, a page's floating button adds an item.
    fn floating_button(&self) -> Option<(usize, &'static str)> {
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(self.at.observation));
        let is_floating =
            |&control: &usize| roles::is_floating_button(&after[control]) && after.caption(control).is_empty();
        let button = only((0..after.elements().len()).filter(is_floating))?;
        roles::adds(control_caption(before, self.old.element))
            .then_some((button, "it is this page's floating button, which usually adds"))
    }

    fn unclaimed_controls(&self) -> impl Iterator<Item = usize> {
        let (after, observation) = (self.apps.new.view(self.at.observation), self.at.observation);
        (0..after.elements().len()).filter(move |&element| {
            after.takes_taps(element)
                && self.apps.origin_of_control(self.old.observation, Spot { observation, element }).is_none()
        })
    }

    /// CHATEM's replacement: another control that leads to the same screen. It holds only for a step that does
    /// nothing but navigate, and only where there is no choice of ways.
    pub(super) fn by_destination(&self, found: Option<Spot>) -> Option<Landing> {
        let result = self.trip.old_result(self.step).filter(|_| self.trip.led_onward(self.step))?;
        let (before, after) = (self.apps.old.view(self.old.observation), self.apps.new.view(self.at.observation));
        let moves = self.apps.new.moves(self.at);
        let way = only(moves.iter().filter(|it| self.apps.corresponds(result, it.destination.observation)))?;
        let element =
            way.action.element().filter(|&it| action_of(self.kind(), Some(it)).as_ref() == Some(&way.action))?;
        let to = Spot { observation: self.at.observation, element };

        let origin = if self.on_own_screen { Some(self.old.observation) } else { self.apps.origin(to.observation) };
        let caption = control_caption(after, element);
        // A worded control that was already there has a meaning of its own.
        let is_another_option = caption.chars().any(char::is_alphabetic)
            && origin.is_some_and(|old| self.apps.origin_of_control(old, to).is_some());
        let same_deed = risk(before, self.old.element) == risk(after, element) && !roles::declines(after, &way.action);
        let is_choice = before[self.old.element].checkable || after[element].checkable;
        if is_another_option || !same_deed || is_choice || self.apps.reports_failure(to.observation) {
            return None;
        }
        let relocation =
            Relocation { leads_alike: Some(true), ..self.relocation(to, Basis::Destination, false, found) };
        Some(Landing { cost: BY_DESTINATION, fate: Fate::Relocated(relocation) })
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
