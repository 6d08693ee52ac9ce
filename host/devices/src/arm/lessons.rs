//! What an arm is taught in order to work alone: what an app's icon looks like, and where the keys are.

use std::collections::{BTreeMap, VecDeque};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::geometry::Point;
use crate::{Error, Result};

/// Pictures are compared at this fraction of their size, which evens out camera noise.
const SHRINK: u32 = 3;
/// Correlations. Icons share their outline, so theirs has to be high.
const SAME_ICON: f64 = 0.9;
const SAME_KEYBOARD: f64 = 0.85;
const CLEAR_LEAD: f64 = 0.02;
/// How far a keyboard's picture reaches beyond the centres of its outer keys.
const KEY_MARGIN: f64 = 20.0;
pub const ENTER: &str = "[enter]";
pub const DELETE: &str = "[delete]";

/// A shrunk part of a screenshot.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    /// Left, top, width and height in the shrunk screenshot.
    area: [u16; 4],
    /// Base64 of the rows of red, green and blue.
    colours: String,
}

/// One face of the keyboard, such as its letters, capitals or symbols.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeyboardPage {
    look: Patch,
    /// By the character typed, [`ENTER`], [`DELETE`], or `[name]` of the page that the key opens.
    pub keys: BTreeMap<String, Point>,
}

pub struct Shrunk {
    width: usize,
    height: usize,
    colours: Vec<u8>,
}

impl Shrunk {
    pub fn of(screenshot: &RgbaImage) -> Self {
        let (width, height) = (screenshot.width() / SHRINK, screenshot.height() / SHRINK);
        let small = image::imageops::resize(screenshot, width, height, image::imageops::FilterType::Gaussian);
        let colours = small.pixels().flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
        Self { width: width as usize, height: height as usize, colours }
    }

    fn rows(&self, [left, top, width, height]: [usize; 4]) -> Option<impl Iterator<Item = &[u8]>> {
        let fits = left + width <= self.width && top + height <= self.height;
        fits.then(|| (top..top + height).map(move |y| &self.colours[(y * self.width + left) * 3..][..width * 3]))
    }

    /// Normalised cross-correlation, which a change of exposure does not alter.
    fn likeness(&self, area: [usize; 4], wanted: &[u8]) -> f64 {
        let Some(rows) = self.rows(area).filter(|_| !wanted.is_empty() && wanted.len() == area[2] * area[3] * 3) else {
            return 0.0;
        };
        let mut sums = [0.0; 5];
        for (row, wanted_row) in rows.zip(wanted.chunks_exact(area[2] * 3)) {
            let mut row_sums = [0u32; 5];
            for (&seen, &wanted) in row.iter().zip(wanted_row) {
                let (seen, wanted) = (u32::from(seen), u32::from(wanted));
                let [a, b, c, d, e] = row_sums;
                row_sums = [a + seen, b + wanted, c + seen * seen, d + wanted * wanted, e + seen * wanted];
            }
            sums.iter_mut().zip(row_sums).for_each(|(sum, row_sum)| *sum += f64::from(row_sum));
        }
        let ([seen, taught, seen_squares, taught_squares, products], count) = (sums, wanted.len() as f64);
        let spread = (seen_squares - seen * seen / count) * (taught_squares - taught * taught / count);
        (products - seen * taught / count) / spread.sqrt().max(1.0)
    }
}

impl Patch {
    /// `area` is left, top, width and height in the screenshot's own pixels.
    pub fn cut(screen: &Shrunk, area: [u32; 4]) -> Result<Self> {
        let area = area.map(|length| (length / SHRINK) as usize);
        let rows = screen.rows(area).filter(|_| area[2].min(area[3]) >= 8);
        let rows =
            rows.ok_or_else(|| Error::Invalid("the box must be on the screen and 24 pixels or more".to_owned()))?;
        Ok(Self {
            area: area.map(|length| length as u16),
            colours: BASE64_STANDARD.encode(rows.collect::<Vec<_>>().concat()),
        })
    }

    /// The centre of the one place on the screen that looks like this.
    pub fn find(&self, screen: &Shrunk) -> Result<Option<Point>> {
        let ([_, _, width, height], wanted) = (self.area.map(usize::from), self.decoded());
        let places = (0..screen.height).flat_map(|top| (0..screen.width).map(move |left| (left, top)));
        let scored = places.map(|(left, top)| (screen.likeness([left, top, width, height], &wanted), left, top));
        let alike: Vec<_> = scored.filter(|(likeness, ..)| *likeness >= SAME_ICON).collect();
        let Some(&(best, left, top)) = alike.iter().max_by(|one, other| one.0.total_cmp(&other.0)) else {
            return Ok(None);
        };
        let is_elsewhere = |x: usize, y: usize| x.abs_diff(left) > width / 2 || y.abs_diff(top) > height / 2;
        if alike.iter().any(|&(likeness, x, y)| is_elsewhere(x, y) && likeness > best - CLEAR_LEAD) {
            return Err(Error::Refused("two places look like that icon; teach it with its name in the box".to_owned()));
        }
        Ok(Some([left * 2 + width, top * 2 + height].map(|twice| twice as f64 * f64::from(SHRINK) / 2.0)))
    }

    fn decoded(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.colours).unwrap_or_default()
    }
}

impl KeyboardPage {
    /// Each row is `qwertyuiop@X,Y-X,Y`, with the centres of its first and last keys, or one key: `[space]@X,Y`.
    pub fn learn(screen: &Shrunk, rows: &[String]) -> Result<Self> {
        let mut keys = BTreeMap::new();
        for row in rows {
            let form = "qwertyuiop@30,900-510,900 or [space]@270,1150";
            keys.extend(read_row(row).ok_or_else(|| Error::Invalid(format!("`{row}` is not a row like {form}")))?);
        }
        let limit = [screen.width, screen.height].map(|length| length as f64 * f64::from(SHRINK));
        if let Some((name, _)) = keys.iter().find(|(_, at)| (0..2).any(|axis| !(0.0..limit[axis]).contains(&at[axis])))
        {
            return Err(Error::Invalid(format!("the key `{name}` is off the screen")));
        }
        let along = |axis: usize| keys.values().map(move |at: &Point| at[axis]);
        let start = [0, 1].map(|axis| (along(axis).fold(f64::MAX, f64::min) - KEY_MARGIN).max(0.0) as u32);
        let end = [0, 1].map(|axis| (along(axis).fold(0.0, f64::max) + KEY_MARGIN).min(limit[axis]) as u32);
        let area = [start[0], start[1], end[0].saturating_sub(start[0]), end[1].saturating_sub(start[1])];
        Ok(Self { look: Patch::cut(screen, area)?, keys })
    }
}

fn read_row(row: &str) -> Option<Vec<(String, Point)>> {
    let point = |written: &str| {
        let (x, y) = written.split_once(',')?;
        Some::<Point>([x.trim().parse().ok()?, y.trim().parse().ok()?])
    };
    let (labels, places) = row.rsplit_once('@').filter(|(labels, _)| !labels.is_empty())?;
    let Some((first, last)) = places.split_once('-') else {
        let is_one_key = labels.chars().count() == 1 || labels.starts_with('[') && labels.ends_with(']');
        return is_one_key.then_some(vec![(labels.replace("[space]", " "), point(places)?)]);
    };
    let (first, last, gaps) = (point(first)?, point(last)?, (labels.chars().count() - 1).max(1) as f64);
    let place = |index: usize| [0, 1].map(|axis| first[axis] + (last[axis] - first[axis]) * index as f64 / gaps);
    Some(labels.chars().enumerate().map(|(index, label)| (label.to_string(), place(index))).collect())
}

pub fn page_shown<'a>(keyboard: &'a BTreeMap<String, KeyboardPage>, screen: &Shrunk) -> Option<&'a str> {
    let likeness = |page: &KeyboardPage| screen.likeness(page.look.area.map(usize::from), &page.look.decoded());
    let scored = keyboard.iter().map(|(name, page)| (likeness(page), name.as_str()));
    scored
        .filter(|(likeness, _)| *likeness >= SAME_KEYBOARD)
        .max_by(|one, other| one.0.total_cmp(&other.0))
        .map(|it| it.1)
}

/// What to tap on `page` to get closer to `key`: the key itself, or the first step to a page that has it.
pub fn next_tap(keyboard: &BTreeMap<String, KeyboardPage>, page: &str, key: &str) -> Option<Point> {
    let mut seen = vec![page];
    let mut queue = VecDeque::from([(keyboard.get(page)?, None)]);
    while let Some((page, first_step)) = queue.pop_front() {
        if let Some(&at) = page.keys.get(key) {
            return Some(first_step.unwrap_or(at));
        }
        for (name, next) in keyboard {
            if let Some(&at) = page.keys.get(&format!("[{name}]")).filter(|_| !seen.contains(&name.as_str())) {
                seen.push(name);
                queue.push_back((next, first_step.or(Some(at))));
            }
        }
    }
    None
}
