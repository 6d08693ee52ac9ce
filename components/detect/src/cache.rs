//! Remembers the elements of recent frames.
//!
//! A perceptual hash alone would call a screen unchanged when a small dialog or a row appears. So the hash only
//! picks candidates, and a hit must agree with the frame in every cell of a thumbnail.

use std::collections::VecDeque;

use crate::Detected;
use crate::raster::Picture;

/// About 50 kB each.
const MAX_FRAMES: usize = 512;
/// A cell is about 4 dp on a phone.
const THUMBNAIL_CELLS: f32 = 15_000.0;
/// VTEST's similarity of 0.9, in bits of 64.
const MAX_HASH_DISTANCE: u32 = 6;
/// Above the noise of JPEG, and below faint text.
const MAX_CELL_CHANGE: u8 = 10;

pub struct Cache {
    capacity: usize,
    /// The most recently used comes first.
    entries: VecDeque<(Key, Vec<Detected>)>,
}

pub struct Key {
    size: (usize, usize),
    hash: u64,
    thumbnail: Vec<u8>,
}

impl Cache {
    pub fn new(capacity: usize) -> Self {
        Self { capacity: capacity.min(MAX_FRAMES), entries: VecDeque::new() }
    }

    /// None when the cache is off.
    pub fn key(&self, picture: &Picture) -> Option<Key> {
        (self.capacity > 0).then(|| {
            let size = (picture.width, picture.height);
            let scale = (THUMBNAIL_CELLS / picture.area().size()).sqrt().min(1.0);
            let [width, height] = [size.0, size.1].map(|side| (side as f32 * scale).ceil() as usize);
            let thumbnail = picture.resized(picture.area(), width, height);
            Key { size, hash: difference_hash(&thumbnail), thumbnail: thumbnail.bytes }
        })
    }

    pub fn get(&mut self, key: &Key) -> Option<Vec<Detected>> {
        let index = self.entries.iter().position(|(known, _)| known.matches(key))?;
        let entry = self.entries.remove(index)?;
        Some(self.entries.push_front_mut(entry).1.clone())
    }

    pub fn insert(&mut self, key: Key, elements: Vec<Detected>) {
        self.entries.push_front((key, elements));
        self.entries.truncate(self.capacity);
    }
}

impl Key {
    fn matches(&self, other: &Self) -> bool {
        self.size == other.size
            && (self.hash ^ other.hash).count_ones() <= MAX_HASH_DISTANCE
            && self.thumbnail.iter().zip(&other.thumbnail).all(|(a, b)| a.abs_diff(*b) <= MAX_CELL_CHANGE)
    }
}

/// A bit for each cell of an 8×8 grid: whether it is clearly brighter than the next. Flat areas would flicker
/// without the margin.
fn difference_hash(thumbnail: &Picture) -> u64 {
    let grid = thumbnail.resized(thumbnail.area(), 9, 8);
    let brightness = |pixel: [u8; 3]| pixel.map(u32::from).iter().sum::<u32>();
    let pairs = grid.rows(grid.area()).flat_map(|row| row.windows(2));
    pairs.fold(0, |hash, pair| hash << 1 | u64::from(brightness(pair[0]) > brightness(pair[1]) + 6))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::area::Area;
    use crate::raster::tests::drawing;

    fn seen_before(cache: &mut Cache, picture: &Picture) -> bool {
        let key = cache.key(picture).unwrap();
        let hit = cache.get(&key).is_some();
        if !hit {
            cache.insert(key, Vec::new());
        }
        hit
    }

    fn bar(top: i32) -> (Area, [u8; 3]) {
        (Area::new(0, top, 200, top + 50), [30, 90, 200])
    }

    #[test]
    fn noise_hits_and_a_small_faint_mark_misses() {
        let mut cache = Cache::new(4);
        let mut picture = drawing(360, 640, &[bar(0)]);
        assert!(!seen_before(&mut cache, &picture));
        picture.bytes.iter_mut().step_by(7).for_each(|byte| *byte -= 9);
        assert!(seen_before(&mut cache, &picture));
        assert!(!seen_before(&mut cache, &drawing(360, 640, &[bar(0), (Area::new(99, 300, 107, 302), [200; 3])])));
    }

    #[test]
    fn the_least_recently_used_frame_is_forgotten() {
        let mut cache = Cache::new(2);
        let hits = [0, 100, 0, 200, 0, 100].map(|top| seen_before(&mut cache, &drawing(360, 640, &[bar(top)])));
        assert_eq!(hits, [false, false, true, false, true, false]);
    }
}
