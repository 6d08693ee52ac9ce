//! What is known of the app: its pages, the views of each, and where every action led.
//!
//! A page is a screen together with what scrolling it shows. A view is one set of controls on it. Routes run over
//! views, since a control can be touched only while it is in sight, and what has been tried is kept by page.

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_ui::Direction;
use tapmend_ui::model::{Identity, name};

use crate::scene::{Role, Scene, Source, Tokens};
use crate::steps::Deed;

/// The share of their controls that two observations have in common, to be one view or parts of one page.
const SAME_VIEW: f32 = 0.85;
const SAME_PAGE: f32 = 0.6;

/// These keep memory level in an endless feed. Past them, the nearest known view or page stands in for a new one.
const MAX_VIEWS_OF_PAGE: usize = 40;
const MAX_VIEWS: usize = 5_000;
const MAX_SCREENS: usize = 5_000;
const MAX_REMEMBERED: usize = 100_000;

#[derive(Default)]
pub struct Map {
    pub pages: Vec<Page>,
    pub views: Vec<View>,
    pub start: Option<usize>,
    /// How each deed has behaved anywhere in the app.
    pub habits: FxHashMap<Deed, Habit>,
    /// How the first try on each page has paid off, which tells what to expect of the next page.
    pub first_tries: Tally,
    /// The pages that Back is expected to lead through, each as it was last seen. The last is the one shown.
    trail: Vec<usize>,
    identity: Identity,
    page_of_screen: Vec<usize>,
    tokens: Tokens,
    seen: FxHashSet<u64>,
}

#[derive(Default)]
pub struct Page {
    pub name: String,
    pub leads: FxHashMap<Deed, Lead>,
    pub kinds: FxHashMap<u64, Tally>,
    pub total: Tally,
    /// The view that it was last entered from.
    pub parent: Option<usize>,
    views: Vec<usize>,
}

#[derive(Default)]
pub struct View {
    pub page: usize,
    pub choices: Vec<Choice>,
    pub edges: FxHashMap<Deed, Edge>,
    /// How often a route to it has gone wrong.
    pub setbacks: u32,
    controls: Vec<u64>,
    heading: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub deed: Deed,
    pub kind: u64,
    /// The chance of a new screen, judged by looks alone.
    pub promise: f32,
    pub is_exit: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lead {
    Nowhere,
    /// Back to wherever the page was entered from.
    Parent,
    View(usize),
    /// Out of the app, or into a crash.
    Out,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub lead: Lead,
    pub surprises: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub tries: u32,
    pub promised: f32,
    pub found: f32,
    /// How many tries in a row have shown nothing new.
    pub barren: u32,
    /// How many in a row have led to the page `last`.
    pub repeats: u32,
    last: Option<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct Habit {
    pub tries: u32,
    pub returns: u32,
    /// How many tries in a row have had the result `last`.
    pub repeats: u32,
    last: Option<Lead>,
}

pub struct Arrival {
    pub view: usize,
    /// From 0 for nothing new to 1 for a screen unlike any other.
    pub novelty: f32,
}

impl Map {
    /// Finds the scene's controls and its view. `way` is the deed that led to it, and the view that it was done on.
    pub fn locate(&mut self, scene: &mut Scene, way: Option<(Deed, usize)>) -> Arrival {
        let shown = scene.find_controls(&mut self.tokens);
        let unseen = shown.iter().filter(|token| !self.seen.contains(token)).count();
        if self.seen.len() < MAX_REMEMBERED {
            self.seen.extend(&shown);
        }
        let mut controls: Vec<u64> = scene.controls.iter().map(|control| control.key).collect();
        controls.sort_unstable();

        // Pixels show a page anew when a section unfolds, which leaves its title and the tapped control in place.
        let heading =
            scene.headings().next().and_then(|mark| scene.controls.iter().find(|it| it.source == Source::Mark(mark)));
        let heading = heading.map(|control| control.key);
        let stays = |&(deed, from): &(Deed, usize)| {
            let is_unfolded = |key: u64| {
                heading.is_some()
                    && heading == self.views[from].heading
                    && scene.control(key).is_some_and(|it| matches!(it.role, Role::Entry | Role::Row))
            };
            deed.is_scroll() || deed.control().is_some_and(is_unfolded)
        };
        let same_page_as = way.filter(stays).map(|(_, from)| from);
        let known_screens = self.page_of_screen.len();
        let page = self.page_of(scene, &controls, same_page_as);
        let is_full = self.pages[page].views.len() >= MAX_VIEWS_OF_PAGE || self.views.len() >= MAX_VIEWS;
        let nearest = self.nearest(self.pages[page].views.iter().copied(), &controls);
        let view =
            nearest.filter(|(_, likeness)| is_full || *likeness >= SAME_VIEW).map_or(self.views.len(), |it| it.0);
        if view == self.views.len() {
            self.views.push(View { page, controls, heading, ..View::default() });
            self.pages[page].views.push(view);
        }
        // New words on a known screen are most likely data.
        let weight = if self.page_of_screen.len() > known_screens { 1.5 } else { 0.5 };
        Arrival { view, novelty: (weight * unseen as f32 / shown.len().max(1) as f32).min(1.0) }
    }

    fn page_of(&mut self, scene: &Scene, controls: &[u64], same_page_as: Option<usize>) -> usize {
        let nearest = |map: &Self| map.nearest(0..map.views.len(), controls);
        if self.page_of_screen.len() >= MAX_SCREENS {
            return nearest(self).map_or(0, |(view, _)| self.views[view].page);
        }
        let (tree, picture) = (scene.describing_tree(), scene.picture());
        let screen = tree.map_or(&picture, |tree| &tree.screen);
        let number = self.identity.recognise(screen, scene.activity.as_deref());
        if number == self.page_of_screen.len() {
            let alike = || nearest(self).filter(|(_, likeness)| tree.is_none() && *likeness >= SAME_PAGE);
            let page = match same_page_as.or_else(|| Some(alike()?.0)) {
                Some(view) => self.views[view].page,
                None => self.pages.len(),
            };
            if page == self.pages.len() {
                self.pages.push(Page { name: scene.title().unwrap_or_else(|| name(screen)), ..Page::default() });
            }
            self.page_of_screen.push(page);
        }
        self.page_of_screen[number]
    }

    fn nearest(&self, views: impl Iterator<Item = usize>, controls: &[u64]) -> Option<(usize, f32)> {
        let likeness = |known: &[u64]| {
            let shared = controls.iter().filter(|key| known.binary_search(key).is_ok()).count();
            if known == controls { 1.0 } else { 2.0 * shared as f32 / (known.len() + controls.len()) as f32 }
        };
        views.map(|view| (view, likeness(&self.views[view].controls))).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub fn launched(&mut self, view: usize) {
        (self.start, self.trail) = (Some(view), vec![view]);
        self.pages[self.views[view].page].parent = None;
    }

    /// Follows a change of view, and tells whether it went back to a page on the trail.
    pub fn moved_to(&mut self, view: usize) -> bool {
        let page = self.views[view].page;
        let depth = self.trail.len();
        match self.trail.iter().position(|&earlier| self.views[earlier].page == page) {
            Some(earlier) => self.trail.truncate(earlier),
            None => self.pages[page].parent = self.trail.last().copied(),
        }
        self.trail.push(view);
        self.trail.len() < depth
    }

    /// Records what a deed did. Without an arrival, it left the app.
    pub fn learn(&mut self, from: usize, deed: Deed, arrival: Option<&Arrival>) {
        let page = self.views[from].page;
        let parent = self.pages[page].parent.map(|view| self.views[view].page);
        let destination = arrival.map(|arrival| self.views[arrival.view].page);
        let returned = arrival.is_some_and(|arrival| self.moved_to(arrival.view));
        let lead = match arrival {
            None => Lead::Out,
            Some(arrival) if arrival.view == from => Lead::Nowhere,
            Some(_) if returned && destination == parent => Lead::Parent,
            Some(arrival) => Lead::View(arrival.view),
        };
        let edge = self.views[from].edges.entry(deed).or_insert(Edge { lead, surprises: 0 });
        *edge = Edge { lead, surprises: edge.surprises + u32::from(edge.lead != lead) };
        if let (Deed::Swipe(Direction::Up), Lead::View(below)) = (deed, lead) {
            let back_up = Edge { lead: Lead::View(from), surprises: 0 };
            self.views[below].edges.entry(Deed::Swipe(Direction::Down)).or_insert(back_up);
        }
        if deed.is_scroll() || self.pages[page].leads.insert(deed, lead).is_some() {
            return;
        }

        if self.habits.len() < MAX_REMEMBERED {
            let habit = self.habits.entry(deed).or_default();
            habit.tries += 1;
            habit.returns += u32::from(returned);
            habit.repeats = if habit.last.replace(lead) == Some(lead) { habit.repeats + 1 } else { 1 };
        }
        let choice = self.views[from].choices.iter().find(|choice| choice.deed == deed);
        // Going back says nothing of what the page's other controls hold.
        if let Some(choice) = choice.filter(|choice| !(choice.is_exit && (returned || deed == Deed::Back))) {
            let Page { kinds, total, .. } = &mut self.pages[page];
            let first = (total.tries == 0).then_some(&mut self.first_tries);
            for tally in [kinds.entry(choice.kind).or_default(), total].into_iter().chain(first) {
                tally.add(choice.promise, arrival.map_or(0.0, |it| it.novelty), destination.filter(|it| *it != page));
            }
        }
    }

    /// The view that a lead ends at, when followed from `from`.
    pub fn end_of(&self, from: usize, lead: Lead) -> Option<usize> {
        match lead {
            Lead::View(view) => Some(view),
            Lead::Parent => self.pages[self.views[from].page].parent,
            Lead::Nowhere | Lead::Out => None,
        }
    }

    /// Whether the deed has always been seen to change this view.
    pub fn is_proven(&self, view: usize, deed: Deed) -> bool {
        let always_returns = |habit: &Habit| habit.returns > 0 && habit.returns == habit.tries;
        let lead = match self.views[view].edges.get(&deed) {
            Some(edge) => Some(edge.lead).filter(|_| edge.surprises == 0 && !deed.is_scroll()),
            None => self.habits.get(&deed).is_some_and(always_returns).then_some(Lead::Parent),
        };
        lead.and_then(|lead| self.end_of(view, lead)).is_some()
    }
}

impl Page {
    /// False once scrolling has shown so much that the page must be endless.
    pub fn has_room(&self) -> bool {
        self.views.len() < MAX_VIEWS_OF_PAGE
    }
}

impl Tally {
    /// How many times better the tries have done than their looks promised. `doubt` holds it near 1 at first.
    pub fn lift(&self, doubt: f32) -> f32 {
        (self.found + doubt) / (self.promised + doubt)
    }

    fn add(&mut self, promise: f32, novelty: f32, destination: Option<usize>) {
        self.tries += 1;
        self.promised += promise;
        self.found += novelty;
        self.barren = if novelty > 0.1 { 0 } else { self.barren + 1 };
        self.repeats = if destination.is_some() && destination == self.last { self.repeats + 1 } else { 1 };
        self.last = destination;
    }
}
