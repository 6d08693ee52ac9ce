//! Measures parts of a frame, and the boxes on it.

use tapmend_ui::{Look, Rect};

use crate::{Frame, hash};

/// A phone is taken to be this many density-independent pixels across.
const WIDTH_DP: i32 = 360;
/// A change of brightness that JPEG and a camera's noise stay under.
const NOTICEABLE: u8 = 12;
/// Writing stands out by more than this, and dividers and cards by less.
const WRITING: u8 = 48;
const THUMBNAIL_COLUMNS: i32 = 60;
/// A text cursor covers at most this many cells of a thumbnail.
const CURSOR_CELLS: usize = 4;

/// The brightness of each pixel of a box.
pub struct Patch {
    width: usize,
    levels: Vec<u8>,
}

/// Tells whether a screen has changed.
#[derive(Default)]
pub struct Thumbnail(Vec<u32>);

impl Frame {
    pub(crate) fn bounds(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width as i32, height: self.height as i32 }
    }

    /// The part of the box that lies in the frame.
    pub(crate) fn patch(&self, bounds: Rect) -> Patch {
        let Rect { x, y, width, height } = intersection(bounds, self.bounds());
        let mut levels = Vec::with_capacity((width * height) as usize);
        for row in y..y + height {
            let start = (row as usize * self.width as usize + x as usize) * 3;
            let pixels = self.pixels.get(start..start + width as usize * 3).unwrap_or_default().chunks_exact(3);
            levels.extend(pixels.map(|it| ((u16::from(it[0]) + 2 * u16::from(it[1]) + u16::from(it[2])) / 4) as u8));
        }
        Patch { width: width.max(1) as usize, levels }
    }

    /// The box around each stretch of ink along a strip as wide as the frame. Stretches `gap` apart are one.
    pub(crate) fn ink_runs(&self, strip: Rect, gap: i32) -> Vec<Rect> {
        let (patch, top) = (self.patch(strip), strip.y.max(0));
        let shade = patch.shade();
        let mut runs: Vec<Rect> = Vec::new();
        for x in 0..patch.width {
            let column = (top..).zip(patch.levels.iter().skip(x).step_by(patch.width));
            let mut inked = column.filter(|(_, level)| level.abs_diff(shade) > WRITING).map(|(y, _)| y);
            let Some(first) = inked.next() else { continue };
            let (x, bottom) = (x as i32, inked.last().unwrap_or(first) + 1);
            match runs.last_mut().filter(|run| x - run.right() <= gap) {
                Some(run) => {
                    let (y, bottom) = (run.y.min(first), run.bottom().max(bottom));
                    *run = Rect { x: run.x, y, width: x + 1 - run.x, height: bottom - y };
                }
                None => runs.push(Rect { x, y: first, width: 1, height: bottom - first }),
            }
        }
        runs
    }
}

impl Patch {
    /// The same only for the very same pixels.
    pub fn digest(&self) -> u64 {
        hash((self.width, &self.levels))
    }

    /// The share of the pixels that stand out from the background.
    pub fn ink_share(&self) -> f32 {
        let shade = self.shade();
        let ink = self.levels.iter().filter(|level| level.abs_diff(shade) > NOTICEABLE);
        ink.count() as f32 / self.levels.len().max(1) as f32
    }

    /// It is taken from the ink alone, since the detector draws a slightly different box each time.
    pub fn look(&self, frame_width: u32) -> Look {
        let shade = self.shade();
        let peak = self.levels.iter().map(|level| level.abs_diff(shade)).max().unwrap_or(0);
        let ink = || {
            let rows = self.levels.chunks_exact(self.width).enumerate();
            let pixels =
                rows.flat_map(|(y, row)| row.iter().enumerate().map(move |(x, it)| ([x, y], it.abs_diff(shade))));
            pixels.filter(|(_, strength)| *strength > (peak / 3).max(NOTICEABLE))
        };
        let (mut first, mut last) = ([usize::MAX; 2], [0; 2]);
        for ([x, y], _) in ink() {
            (first, last) = ([first[0].min(x), first[1].min(y)], [last[0].max(x), last[1].max(y)]);
        }
        if first[0] > last[0] {
            return Look { shade, ..Look::default() };
        }
        let [width, height] = [0, 1].map(|axis| last[axis] - first[axis] + 1);
        let (columns, rows) = if width > 4 * height { (32, 4) } else { (16, 8) };
        let mut cells = [0u64; 128];
        for ([x, y], strength) in ink() {
            cells[(y - first[1]) * rows / height * columns + (x - first[0]) * columns / width] += u64::from(strength);
        }
        let mean = cells.iter().sum::<u64>() / 128;
        let pattern = cells.iter().fold(0, |bits, cell| bits << 1 | u128::from(*cell > mean));
        Look { pattern, size: [width, height].map(|side| (side * 1000 / frame_width as usize) as u16), shade }
    }

    fn shade(&self) -> u8 {
        let mut counts = [0; 256];
        self.levels.iter().for_each(|level| counts[usize::from(*level)] += 1);
        let mut below = 0;
        let is_median = |count: &usize| {
            below += count;
            below * 2 >= self.levels.len()
        };
        counts.iter().position(is_median).unwrap_or(0) as u8
    }
}

impl Thumbnail {
    /// The status bar is left out, for its clock.
    pub fn of(frame: &Frame) -> Self {
        let (screen, side) = (frame.bounds(), (frame.width as i32 / THUMBNAIL_COLUMNS).max(1) as usize);
        let patch = frame.patch(Rect { y: dp(screen, 24), ..screen });
        let mut cells = Vec::new();
        for band in patch.levels.chunks_exact(patch.width * side) {
            let mut sums = vec![0; patch.width / side];
            for row in band.chunks_exact(patch.width) {
                for (sum, run) in sums.iter_mut().zip(row.chunks_exact(side)) {
                    *sum += run.iter().map(|level| u32::from(*level)).sum::<u32>();
                }
            }
            cells.extend(sums.into_iter().map(|sum| sum / (side * side) as u32));
        }
        Self(cells)
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        let changed = self.0.iter().zip(&other.0).filter(|(one, two)| one.abs_diff(**two) > u32::from(NOTICEABLE));
        self.0.len() != other.0.len() || changed.count() > CURSOR_CELLS
    }
}

/// A length in density-independent pixels, in the units of `screen`.
pub fn dp(screen: Rect, length: i32) -> i32 {
    length * screen.width.min(screen.height) / WIDTH_DP
}

pub fn grown(bounds: Rect, across: i32, down: i32) -> Rect {
    let [width, height] = [bounds.width.saturating_add(2 * across), bounds.height.saturating_add(2 * down)];
    Rect { x: bounds.x.saturating_sub(across), y: bounds.y.saturating_sub(down), width, height }
}

pub fn intersection(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    let [width, height] = [a.right().min(b.right()).saturating_sub(x), a.bottom().min(b.bottom()).saturating_sub(y)];
    Rect { x, y, width: width.max(0), height: height.max(0) }
}

pub fn touches(a: Rect, b: Rect) -> bool {
    intersection(a, b).area() > 0
}
