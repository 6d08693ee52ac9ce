//! Images in memory, and the few things that every stage does to them.

use std::array;

use crate::area::Area;

/// Rows from the top, with `CHANNELS` bytes a pixel.
#[derive(Clone)]
pub struct Raster<const CHANNELS: usize> {
    pub width: usize,
    pub height: usize,
    pub bytes: Vec<u8>,
}

pub type Picture = Raster<3>;
pub type Plane = Raster<1>;
pub type Colour = [u8; 3];

impl<const CHANNELS: usize> Raster<CHANNELS> {
    pub fn area(&self) -> Area {
        Area::new(0, 0, self.width as i32, self.height as i32)
    }

    pub fn row(&self, y: usize) -> &[[u8; CHANNELS]] {
        &self.bytes.as_chunks().0[y * self.width..][..self.width]
    }

    /// The rows of the part of `area` that lies in the image.
    pub fn rows(&self, area: Area) -> impl Iterator<Item = &[[u8; CHANNELS]]> + Clone {
        let area = area.intersection(self.area());
        let rows = if area.is_empty() { 0..0 } else { area.top..area.bottom };
        rows.map(move |y| &self.row(y as usize)[area.left as usize..area.right as usize])
    }

    /// `area`, which lies in the image and is not empty, at a new size. Each new pixel averages what it covers,
    /// as OpenCV's `INTER_AREA` does in training.
    pub fn resized(&self, area: Area, width: usize, height: usize) -> Self {
        let columns = footprints(area.width() as usize, width);
        let mut bytes = vec![0; width * height * CHANNELS];
        let mut sums = vec![0_u16; area.width() as usize * CHANNELS];
        let rows = footprints(area.height() as usize, height);
        for ((first, weights), target) in rows.iter().zip(bytes.chunks_exact_mut(width * CHANNELS)) {
            sums.fill(0);
            for (y, weight) in (area.top as usize + first..).zip(weights) {
                let source = self.row(y)[area.left as usize..].as_flattened();
                sums.iter_mut().zip(source).for_each(|(sum, &byte)| *sum += u16::from(byte) * weight);
            }
            let sums = sums.as_chunks::<CHANNELS>().0;
            for ((first, weights), pixel) in columns.iter().zip(target.as_chunks_mut::<CHANNELS>().0) {
                let mut total = [1_u32 << 15; CHANNELS];
                for (sum, &weight) in sums[*first..].iter().zip(weights) {
                    total = array::from_fn(|channel| total[channel] + u32::from(sum[channel]) * u32::from(weight));
                }
                *pixel = total.map(|total| (total >> 16) as u8);
            }
        }
        Self { width, height, bytes }
    }
}

/// For each new pixel: the first old pixel under it, and its weights for the old pixels, which add up to 256.
fn footprints(old: usize, new: usize) -> Vec<(usize, Vec<u16>)> {
    let step = old as f64 / new as f64;
    // When enlarging, a footprint one old pixel wide interpolates linearly.
    let reach = step.max(1.0) / 2.0;
    let footprint = |index: usize| {
        let centre = (index as f64 + 0.5) * step;
        let (start, end) = ((centre - reach).max(0.0), (centre + reach).min(old as f64));
        let covered = |edge: usize| (((edge as f64).clamp(start, end) - start) / (end - start) * 256.0).round() as u16;
        let pixels = start as usize..end.ceil() as usize;
        (pixels.start, pixels.map(|pixel| covered(pixel + 1) - covered(pixel)).collect())
    };
    (0..new).map(footprint).collect()
}

impl Picture {
    /// How far each pixel of `area` is from the background. What lies outside the picture counts as background.
    pub fn ink(&self, area: Area, background: Colour) -> Plane {
        let (width, height) = (area.width() as usize, area.height() as usize);
        let mut bytes = vec![0; width * height];
        let (before, above) = (-area.left.min(0) as usize, -area.top.min(0) as usize);
        for (target, source) in bytes.chunks_exact_mut(width).skip(above).zip(self.rows(area)) {
            target[before..].iter_mut().zip(source).for_each(|(ink, &pixel)| *ink = distance(pixel, background));
        }
        Plane { width, height, bytes }
    }

    /// The median colour along the inside of an area's border.
    pub fn border_colour(&self, area: Area) -> Colour {
        let Area { left, top, right, bottom } = area.intersection(self.area());
        let sides = [
            Area::new(left, top, right, top + 1),
            Area::new(left, bottom - 1, right, bottom),
            Area::new(left, top, left + 1, bottom),
            Area::new(right - 1, top, right, bottom),
        ];
        median(sides.into_iter().flat_map(|side| self.rows(side)).flatten())
    }

    /// How much each pixel differs from the one to its left, and from the one above.
    pub fn gradients(&self) -> [Vec<u8>; 2] {
        [1, self.width].map(|step| {
            let differences: Vec<u8> =
                self.bytes[step * 3..].iter().zip(&self.bytes).map(|(byte, other)| byte.abs_diff(*other)).collect();
            let mut strengths = vec![0; step];
            strengths.extend(differences.as_chunks().0.iter().map(|&[red, green, blue]| red.max(green).max(blue)));
            if step == 1 {
                strengths.iter_mut().step_by(self.width).for_each(|first| *first = 0);
            }
            strengths
        })
    }
}

/// The largest difference in any channel.
pub fn distance(a: Colour, b: Colour) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

/// Channel by channel.
pub fn median<'a>(pixels: impl Iterator<Item = &'a Colour>) -> Colour {
    let mut counts = [[0_u32; 256]; 3];
    pixels.for_each(|pixel| (0..3).for_each(|channel| counts[channel][usize::from(pixel[channel])] += 1));
    counts.map(|counts| {
        let (half, mut seen) = (counts.iter().sum::<u32>() / 2, 0);
        let passes_half = |count: &u32| {
            seen += count;
            seen > half
        };
        counts.iter().position(passes_half).unwrap_or(0) as u8
    })
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// A white picture with filled boxes.
    pub fn drawing(width: usize, height: usize, boxes: &[(Area, Colour)]) -> Picture {
        let colour_at = |index: usize| {
            let (x, y) = ((index % width) as i32, (index / width) as i32);
            let topmost = boxes.iter().rfind(|(area, _)| area.contains(Area::new(x, y, x + 1, y + 1)));
            topmost.map_or([255; 3], |(_, colour)| *colour)
        };
        Picture { width, height, bytes: (0..width * height).flat_map(colour_at).collect() }
    }

    #[test]
    fn shrinking_averages_the_covered_pixels() {
        let plane = Plane { width: 3, height: 1, bytes: vec![0, 90, 180] };
        assert_eq!(plane.resized(plane.area(), 2, 1).bytes, [30, 150]);
    }

    #[test]
    fn ink_outside_the_picture_is_background() {
        let picture = drawing(2, 1, &[(Area::new(0, 0, 1, 1), [255, 55, 255])]);
        assert_eq!(picture.ink(Area::new(-1, -1, 3, 1), [255; 3]).bytes, [0, 0, 0, 0, 0, 200, 0, 0]);
    }

    #[test]
    fn resizing_keeps_a_flat_colour() {
        let sizes = [1, 2, 3, 7, 100, 257, 640, 3000];
        for (old, new) in sizes.into_iter().flat_map(|old| sizes.map(|new| (old, new))) {
            let plane = Plane { width: old, height: 3, bytes: vec![255; old * 3] };
            assert_eq!(plane.resized(plane.area(), new, 2).bytes, vec![255; new * 2], "{old} to {new}");
        }
    }
}
