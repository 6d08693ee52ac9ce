//! Decides which observations show the same screen.
//!
//! A screen is its title, its fixed controls and its fixed wording. List rows, typed text and numbers are data.
//! Where in doubt, observations stay apart: a wrong merge would invent routes, while a wrong split only hides some.

mod pixels;

use std::hash::{BuildHasher, Hasher};

use fnv::FnvHasher;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Observation, ScreenGroup};
use crate::{Element, Screen};
use pixels::Picture;
pub use pixels::{column, in_status_bar};

const SAME_CONTROLS: f64 = 0.74;
const SAME_LAYOUT: f64 = 0.7;
const SAME_WORDING: f64 = 0.6;

const CALENDAR: [&str; 21] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "am",
    "pm",
];

/// Sorted sets of hashes.
#[derive(Default)]
struct Features {
    layout: Vec<u64>,
    controls: Vec<u64>,
    lists: Vec<u64>,
    wording: Vec<u64>,
    rows: Vec<u64>,
}

/// Sorts observations into screens one at a time, keeping only what tells each screen from the rest.
#[derive(Default)]
pub struct Identity {
    by_heading: FxHashMap<String, Vec<(usize, Features)>>,
    pictures: Vec<(usize, Picture)>,
    /// That of each screen's first observation.
    activities: Vec<Option<String>>,
}

impl Identity {
    /// The screen's number, counted from 0 in the order first seen.
    pub fn recognise(&mut self, screen: &Screen, activity: Option<&str>) -> usize {
        let fresh = self.activities.len();
        let fits = |known: usize| activity.zip(self.activities[known].as_deref()).is_none_or(|(a, b)| a == b);
        let found = if screen.looks().is_empty() {
            let (features, has_title) = (Features::of(screen), title(screen).is_some());
            let known = self.by_heading.entry(heading(screen)).or_default();
            find_or_add(known, (fresh, features), fits, |new, first| new.same_screen(first, has_title))
        } else {
            find_or_add(&mut self.pictures, (fresh, Picture::of(screen)), fits, Picture::same_screen)
        };
        if found == fresh {
            self.activities.push(activity.map(str::to_owned));
        }
        found
    }
}

fn find_or_add<T>(
    known: &mut Vec<(usize, T)>,
    new: (usize, T),
    fits: impl Fn(usize) -> bool,
    same: impl Fn(&T, &T) -> bool,
) -> usize {
    let found = known.iter().find(|(screen, first)| fits(*screen) && same(&new.1, first));
    found.map(|(screen, _)| *screen).unwrap_or_else(|| known.push_mut(new).0)
}

pub fn group(observations: &[Observation], named: Vec<(String, Vec<usize>)>) -> Vec<ScreenGroup> {
    let mut is_placed = vec![false; observations.len()];
    named.iter().flat_map(|(_, members)| members).for_each(|&member| is_placed[member] = true);
    let group = |(name, observations)| ScreenGroup { name, observations, ..ScreenGroup::default() };
    let mut groups: Vec<ScreenGroup> = named.into_iter().map(group).collect();

    let (mut identity, first) = (Identity::default(), groups.len());
    for (index, observation) in observations.iter().enumerate().filter(|(index, _)| !is_placed[*index]) {
        let screen = first + identity.recognise(&observation.screen, observation.activity.as_deref());
        match groups.get_mut(screen) {
            Some(same) => same.observations.push(index),
            None => groups.push(group((name(&observation.screen), vec![index]))),
        }
    }

    let mut taken: FxHashMap<String, u32> = FxHashMap::default();
    let mut distinct =
        |name: String, separator: &str| match *taken.entry(name.clone()).and_modify(|n| *n += 1).or_insert(1) {
            1 => name,
            number => format!("{name}{separator}{number}"),
        };
    for group in &mut groups {
        group.id = distinct(content_id(&observations[group.observations[0]].screen), "-");
        group.name = distinct(std::mem::take(&mut group.name), " #");
    }
    groups
}

/// The text that heads the screen: the first near the top of its window that is neither a row nor a button.
pub fn title(screen: &Screen) -> Option<usize> {
    let limit = screen.overlay().map_or(screen.height / 5, |window| window.y.saturating_add(window.height / 2));
    (0..screen.elements().len()).find(|&index| {
        let element = &screen[index];
        let is_label = element.visible && !element.is_input() && !element.clickable;
        is_label && element.bounds.y < limit && is_worded(&element.text) && screen.row_of(index).is_none()
    })
}

/// Lower case, and without the parts that clocks, dates and counters change.
pub fn stable_wording(text: &str) -> String {
    let text = text.to_lowercase();
    let has_number = text.bytes().any(|byte| byte.is_ascii_digit());
    let is_calendar = |word: &str| {
        has_number && CALENDAR.iter().any(|name| name.starts_with(word) && word.len() >= name.len().min(3))
    };
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty() && !is_calendar(word));
    words.collect::<Vec<_>>().join(" ")
}

fn is_worded(text: &str) -> bool {
    text.chars().any(char::is_alphabetic)
}

/// The title and the selected tab, which observations of one screen must share.
fn heading(screen: &Screen) -> String {
    let is_tab = |&index: &usize| screen[index].selected && !screen[index].is_input() && screen.row_of(index).is_none();
    let tab = (0..screen.elements().len()).filter(is_tab).find(|&index| is_worded(screen[index].caption()));
    [title(screen), tab]
        .map(|part| part.map(|part| stable_wording(screen[part].caption())).unwrap_or_default())
        .join("|")
}

/// What a person would call the screen.
pub fn name(screen: &Screen) -> String {
    let short =
        |text: &str| text.lines().next().unwrap_or_default().chars().take(32).collect::<String>().trim_end().to_owned();
    if let Some(title) = title(screen) {
        return short(screen[title].caption());
    }
    let labels = screen.elements().iter().filter(|element| !element.is_input() && is_worded(element.caption()));
    let first: Vec<String> = labels.take(2).map(|element| short(element.caption())).collect();
    match (first.is_empty(), screen.is_overlay() && screen.elements().iter().any(Element::is_list)) {
        (true, _) => "Untitled".to_owned(),
        (false, true) => format!("Menu: {}", first.join(", ")),
        (false, false) => first.join(" / "),
    }
}

fn content_id(screen: &Screen) -> String {
    let has_title = title(screen).is_some();
    let is_fixed = |&index: &usize| screen.takes_taps(index) && !(has_title && screen.row_of(index).is_some());
    let controls = (0..screen.elements().len()).filter(is_fixed).map(|control| match &screen[control] {
        named if !named.id.is_empty() && screen.row_of(control).is_none() => named.short_id().to_owned(),
        _ => stable_wording(screen.caption(control)),
    });
    digest(std::iter::once(heading(screen)).chain(controls))
}

/// A short name for some content. Users store these, so the hash must never change.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut hasher = FnvHasher::default();
    for part in parts {
        hasher.write(part.as_ref().as_bytes());
        hasher.write(&[0]);
    }
    format!("{:010x}", hasher.finish() >> 24)
}

impl Features {
    fn of(screen: &Screen) -> Self {
        let mut features = Self::default();
        let mut in_row = vec![false; screen.elements().len()];
        for (index, element) in screen.elements().iter().enumerate() {
            in_row[index] = screen.parent(index).is_some_and(|parent| in_row[parent] || screen[parent].is_list());
            if !element.visible {
                continue;
            }
            let wording = if element.is_input() { String::new() } else { stable_wording(element.caption()) };
            let words = if in_row[index] { &mut features.rows } else { &mut features.wording };
            words.extend((!wording.is_empty()).then(|| FxBuildHasher.hash_one(&wording)));
            if in_row[index] {
                continue;
            }
            let kind = FxBuildHasher.hash_one((&element.class, &element.id));
            features.layout.push(kind);
            if element.is_list() {
                features.lists.push(kind);
            } else if element.clickable {
                let is_named = !element.id.is_empty();
                features.controls.push(if is_named { kind } else { FxBuildHasher.hash_one((kind, wording)) });
            }
        }
        let Self { layout, controls, lists, wording, rows } = &mut features;
        for set in [layout, controls, lists, wording, rows] {
            set.sort_unstable();
            set.dedup();
        }
        features
    }

    fn same_screen(&self, other: &Self, has_title: bool) -> bool {
        // A menu has nothing but rows to tell it from the next menu.
        let rows_decide = !has_title && self.controls.len() < 2;
        self.lists == other.lists
            && overlap(&self.controls, &other.controls) >= SAME_CONTROLS
            && overlap(&self.layout, &other.layout) >= SAME_LAYOUT
            && overlap(&self.wording, &other.wording) >= SAME_WORDING
            && (!rows_decide || self.rows == other.rows)
    }
}

/// The Jaccard index of two sorted sets.
fn overlap(a: &[u64], b: &[u64]) -> f64 {
    let shared = a.iter().filter(|item| b.binary_search(item).is_ok()).count();
    let all = a.len() + b.len() - shared;
    if all == 0 { 1.0 } else { shared as f64 / all as f64 }
}
