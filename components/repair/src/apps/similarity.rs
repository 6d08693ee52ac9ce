//! How alike an old and a new screen are, from the words and ids they share. Rare ones count for more.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use tapmend_ui::Screen;
use tapmend_ui::model::{AppModel, ScreenId, stable_wording, title};

/// A word or id on more screens than this says too little to suggest a pair.
const MAX_SCREENS_PER_TOKEN: usize = 40;
const MAX_OBSERVATIONS_COMPARED: usize = 8;

pub struct Similarity<'a> {
    models: [&'a AppModel; 2],
    prints: [Vec<OnceCell<Print>>; 2],
    /// For each token, the old and the new screens that have it.
    holders: FxHashMap<u64, [Vec<ScreenId>; 2]>,
}

/// Tokens are sorted, each with how much it says about the screen.
struct Print {
    title: String,
    words: Vec<(u64, f32)>,
    ids: Vec<(u64, f32)>,
}

pub struct Likeness {
    pub words: f32,
    pub ids: f32,
    /// None where either screen has no title.
    pub same_title: Option<bool>,
}

impl<'a> Similarity<'a> {
    pub fn new(old: &'a AppModel, new: &'a AppModel) -> Self {
        let models = [old, new];
        let prints = models.map(|model| model.observations.iter().map(|_| OnceCell::new()).collect());
        let mut similarity = Self { models, prints, holders: FxHashMap::default() };
        let mut holders: FxHashMap<u64, [Vec<ScreenId>; 2]> = FxHashMap::default();
        for (side, model) in models.into_iter().enumerate() {
            for screen in model.screens() {
                let print = similarity.print(side, model.screen(screen).observations[0]);
                print.tokens().for_each(|token| holders.entry(token).or_default()[side].push(screen));
            }
        }
        similarity.holders = holders;
        similarity
    }

    pub fn of_screens(&self, (old, new): (ScreenId, ScreenId)) -> Likeness {
        self.of(self.models[0].screen(old).observations[0], self.models[1].screen(new).observations[0])
    }

    /// The new screens that share most of an old screen's rarer tokens.
    pub fn suggestions(&self, old: ScreenId) -> Vec<ScreenId> {
        let mut shared: FxHashMap<ScreenId, f32> = FxHashMap::default();
        for token in self.print(0, self.models[0].screen(old).observations[0]).tokens() {
            let holders = &self.holders[&token][1];
            for screen in holders.iter().filter(|_| holders.len() <= MAX_SCREENS_PER_TOKEN) {
                *shared.entry(*screen).or_default() += 1.0 / holders.len() as f32;
            }
        }
        let mut ranked: Vec<_> = shared.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ranked.into_iter().take(8).map(|(screen, _)| screen).collect()
    }

    pub fn likest(&self, old: usize, new: ScreenId) -> usize {
        let observations = &self.models[1].screen(new).observations;
        let compared = observations.iter().take(MAX_OBSERVATIONS_COMPARED).rev();
        let scored = compared.map(|&observation| (observation, self.of(old, observation).score()));
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(observations[0], |(observation, _)| observation)
    }

    fn of(&self, old: usize, new: usize) -> Likeness {
        let (a, b) = (self.print(0, old), self.print(1, new));
        let same_title = (!a.title.is_empty() && !b.title.is_empty()).then(|| a.title == b.title);
        Likeness { words: self.dice(&a.words, &b.words), ids: self.dice(&a.ids, &b.ids), same_title }
    }

    fn dice(&self, a: &[(u64, f32)], b: &[(u64, f32)]) -> f32 {
        let screens = (self.models[0].screens().len() + self.models[1].screens().len()) as f32;
        let weight = |&(token, weight): &(u64, f32)| {
            let holders = self.holders.get(&token).map_or(0, |sides| sides[0].len() + sides[1].len());
            weight * (1.0 + screens / holders.max(2) as f32).ln()
        };
        let (mut shared, mut all) = (0.0, 0.0);
        for (own, other) in [(a, b), (b, a)] {
            for token in own {
                let weight = weight(token);
                all += weight;
                shared += other.binary_search_by_key(&token.0, |it| it.0).map_or(0.0, |_| weight);
            }
        }
        if all > 0.0 { shared / all } else { 0.0 }
    }

    fn print(&self, side: usize, observation: usize) -> &Print {
        self.prints[side][observation].get_or_init(|| Print::of(self.models[side].view(observation)))
    }
}

impl Likeness {
    /// From 0 to 1. Words carry a screen whose ids were renamed, and ids one whose data differs.
    pub fn score(&self) -> f32 {
        let both = 0.6 * self.words + 0.4 * self.ids;
        // Every menu has the same ids.
        let ids_alone = if self.same_title.is_some() { 0.6 * self.ids } else { 0.0 };
        let best = both.max(0.9 * self.words).max(ids_alone);
        if self.same_title == Some(true) { 0.25 + 0.75 * best } else { 0.9 * best }
    }
}

impl Print {
    fn of(screen: &Screen) -> Self {
        let heading = title(screen);
        let (mut words, mut ids) = (Vec::new(), Vec::new());
        for (index, element) in screen.elements().iter().enumerate().filter(|(_, element)| element.visible) {
            if !element.id.is_empty() {
                ids.push((FxBuildHasher.hash_one(("id", element.short_id())), 1.0));
            }
            if element.is_input() || element.caption().is_empty() {
                continue;
            }
            let wording = stable_wording(element.caption());
            let parts = || wording.split(' ').filter(|word| !word.is_empty());
            let importance = match heading {
                Some(heading) if heading == index => 3.0,
                Some(_) if screen.row_of(index).is_some() => 0.6,
                _ => 1.0,
            };
            // A paragraph counts for little more than a label.
            let weight = importance / (parts().count() as f32).sqrt();
            words.extend(parts().map(|word| (FxBuildHasher.hash_one(word), weight)));
        }
        for tokens in [&mut words, &mut ids] {
            tokens.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            tokens.dedup_by_key(|token| token.0);
        }
        Self { title: heading.map(|index| stable_wording(screen[index].caption())).unwrap_or_default(), words, ids }
    }

    fn tokens(&self) -> impl Iterator<Item = u64> + '_ {
        self.words.iter().chain(&self.ids).map(|(token, _)| *token)
    }
}
