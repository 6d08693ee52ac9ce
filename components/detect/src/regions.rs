//! Connected regions of a plane's strong pixels.

use crate::area::Area;
use crate::raster::Plane;

pub struct Region {
    pub area: Area,
    pub pixels: u32,
}

/// The regions of pixels above `threshold`, where corners connect too.
pub fn regions(plane: &Plane, threshold: u8) -> Vec<Region> {
    // A union-find forest over runs of pixels. A root holds its region's totals.
    let mut forest: Vec<(usize, Region)> = Vec::new();
    let mut above: Vec<(Area, usize)> = Vec::new();
    for (y, row) in (0..).zip(plane.bytes.chunks_exact(plane.width)) {
        let mut current = Vec::new();
        let (mut x, mut passed) = (0, 0);
        for run in row.chunk_by(|a, b| (*a > threshold) == (*b > threshold)) {
            let area = Area::new(x, y, x + run.len() as i32, y + 1);
            x = area.right;
            if run[0] <= threshold {
                continue;
            }
            let id = forest.len();
            forest.push((id, Region { area, pixels: run.len() as u32 }));
            passed += above[passed..].iter().take_while(|(other, _)| other.right < area.left).count();
            for (_, other) in above[passed..].iter().take_while(|(other, _)| other.left <= area.right) {
                join(&mut forest, *other, id);
            }
            current.push((area, id));
        }
        above = current;
    }
    forest.into_iter().enumerate().filter(|(id, (parent, _))| id == parent).map(|(_, (_, region))| region).collect()
}

fn join(forest: &mut [(usize, Region)], a: usize, b: usize) {
    let [a, b] = [a, b].map(|mut id| {
        while forest[id].0 != id {
            forest[id].0 = forest[forest[id].0].0;
            id = forest[id].0;
        }
        id
    });
    let (root, child) = (a.min(b), a.max(b));
    if let Ok([(_, whole), (parent, part)]) = forest.get_disjoint_mut([root, child]) {
        *parent = root;
        *whole = Region { area: whole.area.union(part.area), pixels: whole.pixels + part.pixels };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arms_that_meet_lower_down_are_one_region() {
        let rows = ["#.#..#", "#.#...", ".#...."];
        let plane = Plane { width: 6, height: 3, bytes: rows.concat().bytes().map(|c| u8::from(c == b'#')).collect() };
        let found: Vec<_> = regions(&plane, 0).iter().map(|region| (region.area, region.pixels)).collect();
        assert_eq!(found, [(Area::new(0, 0, 3, 3), 5), (Area::new(5, 0, 6, 1), 1)]);
    }
}
