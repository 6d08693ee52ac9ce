//! Decides which new screen each old screen became.

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_types::decisions::{Decision, ScreenPair};
use tapmend_ui::Action;
use tapmend_ui::model::{Position, ScreenId};

use super::Apps;

/// Screens this alike are paired on their content alone.
const ALIKE: f32 = 0.42;
/// Screens that the same action leads to need only this much in common.
const RELATED: f32 = 0.08;
/// Another state of the partner screen is at least this share as like the old screen as the partner is.
const NEARLY_AS_ALIKE: f32 = 0.8;

type Screens = (ScreenId, ScreenId);

#[derive(Default)]
pub struct Pairing {
    pub partners: FxHashMap<ScreenId, ScreenId>,
    pub origins: FxHashMap<ScreenId, ScreenId>,
    declared: FxHashSet<ScreenId>,
    split: FxHashSet<Screens>,
}

impl Pairing {
    /// Also gives a message for each decision that names a screen which the evidence lacks.
    pub fn new(apps: &Apps, decisions: &[Decision]) -> (Self, Vec<String>) {
        let mut pairing = Self::default();
        let stale = pairing.apply(apps, decisions);

        let suggested =
            apps.old.screens().flat_map(|old| apps.similarity.suggestions(old).into_iter().map(move |new| (old, new)));
        let is_start = |(old, new): Screens| apps.old.screen(old).start && apps.new.screen(new).start;
        let mut scored: Vec<(Screens, f32)> = suggested
            .map(|screens| {
                (screens, apps.similarity.of_screens(screens).score() + if is_start(screens) { 0.1 } else { 0.0 })
            })
            .filter(|(_, score)| *score >= ALIKE)
            .collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.into_iter().for_each(|(screens, _)| _ = pairing.pair(screens));

        if let ([old], [new]) = (apps.old.starts(), apps.new.starts()) {
            pairing.pair_if_related(apps, (apps.old.screen_of(old.observation), apps.new.screen_of(new.observation)));
        }
        if apps.old.screens().len() == 1 && apps.new.screens().len() == 1 {
            pairing.pair((ScreenId::new(0), ScreenId::new(0)));
        }
        while pairing.follow_connections(apps) {}
        (pairing, stale)
    }

    /// Whether the new screen is the old one's partner, or another state of it.
    pub fn admits(&self, apps: &Apps, screens @ (old, new): Screens) -> bool {
        let partner = self.partners.get(&old).copied();
        if partner == Some(new) || self.split.contains(&screens) || self.declared.contains(&old) {
            return partner == Some(new);
        }
        let likeness = apps.similarity.of_screens(screens);
        let partners = partner.map(|partner| apps.similarity.of_screens((old, partner)));
        let origins = self.origins.get(&new).map(|&origin| apps.similarity.of_screens((origin, new)));
        // Two states of one old screen may both have become a screen that is little like either.
        let is_twin = partner.is_none() && origins.is_some() && likeness.score() >= RELATED;
        let mut rivals = [partners, origins].into_iter().flatten();
        (likeness.score() >= ALIKE || is_twin)
            && rivals.all(|rival| {
                let title_tells = rival.same_title == Some(true) && likeness.same_title == Some(false);
                !title_tells && likeness.score() >= NEARLY_AS_ALIKE * rival.score()
            })
    }

    /// Later decisions overrule earlier ones.
    fn apply(&mut self, apps: &Apps, decisions: &[Decision]) -> Vec<String> {
        let mut stale = Vec::new();
        for decision in decisions.iter().rev() {
            let (Decision::Pair(ScreenPair { old, new }) | Decision::Split(ScreenPair { old, new })) = decision else {
                continue;
            };
            match (apps.old.screen_named(old), apps.new.screen_named(new), decision) {
                (Some(old), Some(new), Decision::Split(_)) => _ = self.split.insert((old, new)),
                (Some(old), Some(new), _) => {
                    if self.pair((old, new)) {
                        self.declared.insert(old);
                    }
                }
                (None, ..) => {
                    stale.push(format!("the old evidence has no screen {old:?}, so it was not paired or split"))
                }
                (_, None, _) => {
                    stale.push(format!("the new evidence has no screen {new:?}, so it was not paired or split"))
                }
            }
        }
        stale
    }

    /// Pairs screens that the same action reaches from paired screens. False once there are none left.
    fn follow_connections(&mut self, apps: &Apps) -> bool {
        let mut paired_any = false;
        for connection in apps.old.connections() {
            let Some(destination) = connection.destination.map(|it| apps.old.screen_of(it)) else { continue };
            let partner = self.partners.get(&apps.old.screen_of(connection.source));
            let Some(&partner) = partner.filter(|_| !self.partners.contains_key(&destination)) else { continue };
            let source = apps.likest(connection.source, partner);
            let Some(action) = counterpart(apps, (connection.source, &connection.action), source) else { continue };
            for reached in apps.new.follow(Position::at(source), &action) {
                paired_any |= self.pair_if_related(apps, (destination, apps.new.screen_of(reached.observation)));
            }
        }
        paired_any
    }

    fn pair_if_related(&mut self, apps: &Apps, screens: Screens) -> bool {
        apps.similarity.of_screens(screens).score() >= RELATED && self.pair(screens)
    }

    fn pair(&mut self, screens @ (old, new): Screens) -> bool {
        let is_free =
            !self.partners.contains_key(&old) && !self.origins.contains_key(&new) && !self.split.contains(&screens);
        if is_free {
            self.partners.insert(old, new);
            self.origins.insert(new, old);
        }
        is_free
    }
}

/// The same action on the new observation, if its element is there.
pub fn counterpart(apps: &Apps, (old, action): (usize, &Action), new: usize) -> Option<Action> {
    match action.element() {
        Some(element) => Some(action.on(apps.matches(old, new)[element].best?.element)),
        None => Some(action.clone()),
    }
}
