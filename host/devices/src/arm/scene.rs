//! What the camera sees: black marker blocks on a white board, and lit screens inside dark bezels.

use image::RgbaImage;

use super::geometry::{Homography, Point, Quad, rectangle};
use crate::frame::brightness;

/// Light is uneven and exposure unknown, so the picture is split at each of these and the commonest answer wins.
const THRESHOLDS: [u8; 6] = [45, 60, 75, 95, 120, 150];
const MIN_MARKER_PIXELS: usize = 40;
/// Shares of the frame.
const MAX_MARKER_SHARE: f64 = 0.01;
const MIN_SCREEN_SHARE: f64 = 0.015;
const SAMPLES_PER_SIDE: usize = 60;

pub struct Scene {
    pub markers: Vec<Point>,
    /// From left to right.
    pub screens: Vec<Quad>,
}

struct Grey {
    width: usize,
    height: usize,
    values: Vec<u8>,
}

/// Connected pixels on one side of the threshold.
struct Region {
    is_bright: bool,
    /// The first in reading order, so the pixel to its left belongs to what surrounds the region.
    first: usize,
    pixels: Vec<u32>,
    left_top: [usize; 2],
    right_bottom: [usize; 2],
}

impl Scene {
    /// `up` is the direction in the picture in which the tops of the phones lie.
    pub fn of(frame: &RgbaImage, up: Point) -> Self {
        let values = frame.as_raw().chunks_exact(4).map(|pixel| brightness(pixel) as u8).collect();
        let grey = Grey { width: frame.width() as usize, height: frame.height() as usize, values };
        let mut scenes = Vec::from(THRESHOLDS.map(|threshold| grey.scene(threshold, up)));
        let counts: Vec<_> = scenes.iter().map(|scene| (scene.markers.len(), scene.screens.len())).collect();
        let support = |index: &usize| {
            let agreeing = |same: fn(&(usize, usize)) -> usize| {
                counts.iter().filter(|other| same(other) > 0 && same(other) == same(&counts[*index])).count()
            };
            (agreeing(|count| count.0), agreeing(|count| count.1), -(index.abs_diff(THRESHOLDS.len() / 2) as i32))
        };
        scenes.swap_remove((0..counts.len()).max_by_key(support).unwrap_or(0))
    }
}

impl Grey {
    fn scene(&self, threshold: u8, up: Point) -> Scene {
        let (labels, regions) = self.regions(threshold);
        let board = regions.iter().filter(|region| region.is_bright).map(Region::extent).max().unwrap_or(0);
        let is_background = |region: &Region| {
            let touches_edge = region.left_top.contains(&0)
                || region.right_bottom[0] == self.width - 1
                || region.right_bottom[1] == self.height - 1;
            touches_edge || region.is_bright && region.extent() == board
        };
        let mut scene = Scene { markers: Vec::new(), screens: Vec::new() };
        for (label, region) in regions.iter().enumerate().filter(|(_, region)| !is_background(region)) {
            let share = region.pixels.len() as f64 / self.values.len() as f64;
            if region.is_bright && share > MIN_SCREEN_SHARE {
                let holds = |point| self.index(point).is_some_and(|index| labels[index] as usize == label);
                scene.screens.extend(self.corners(region, holds, up));
            } else if !region.is_bright && share < MAX_MARKER_SHARE {
                let lies_on_board = is_background(&regions[labels[region.first - 1] as usize]);
                scene.markers.extend(self.marker(region).filter(|_| lies_on_board));
            }
        }
        scene.screens.sort_by(|one, other| one[0][0].total_cmp(&other[0][0]));
        scene
    }

    fn regions(&self, threshold: u8) -> (Vec<u32>, Vec<Region>) {
        let mut labels = vec![u32::MAX; self.values.len()];
        let mut regions = Vec::new();
        for first in 0..labels.len() {
            if labels[first] != u32::MAX {
                continue;
            }
            let (label, is_bright) = (regions.len() as u32, self.values[first] > threshold);
            let (mut pixels, mut left_top, mut right_bottom) = (vec![first as u32], [usize::MAX; 2], [0; 2]);
            labels[first] = label;
            let mut next = 0;
            while next < pixels.len() {
                let index = pixels[next] as usize;
                let (x, y) = (index % self.width, index / self.width);
                left_top = [left_top[0].min(x), left_top[1].min(y)];
                right_bottom = [right_bottom[0].max(x), right_bottom[1].max(y)];
                let mut join = |exists: bool, neighbour: usize| {
                    if exists && labels[neighbour] == u32::MAX && (self.values[neighbour] > threshold) == is_bright {
                        labels[neighbour] = label;
                        pixels.push(neighbour as u32);
                    }
                };
                join(x > 0, index.wrapping_sub(1));
                join(y > 0, index.wrapping_sub(self.width));
                join(x + 1 < self.width, index + 1);
                join(y + 1 < self.height, index + self.width);
                next += 1;
            }
            regions.push(Region { is_bright, first, pixels, left_top, right_bottom });
        }
        (labels, regions)
    }

    /// The centre of a region that is solid, about as wide as high, and much darker than all around it.
    fn marker(&self, region: &Region) -> Option<Point> {
        let [width, height] = region.size().map(|length| length as f64);
        let is_solid = region.pixels.len() >= MIN_MARKER_PIXELS.max(region.extent() * 45 / 100);
        if !is_solid || width.max(height) > 1.6 * width.min(height) {
            return None;
        }
        let [x, y] = self.mean(region, |point| point);
        let around = [[-0.5, 0.0], [0.5, 0.0], [0.0, -0.5], [0.0, 0.5]];
        let outside = |[across, down]: Point| self.at([x + across * (width + 6.0), y + down * (height + 6.0)]);
        around.into_iter().all(|side| self.at([x, y]) < 0.6 * outside(side)).then_some([x, y])
    }

    /// Where the four sides meet, as if the corners were not rounded.
    fn corners(&self, region: &Region, holds: impl Fn(Point) -> bool, up: Point) -> Option<Quad> {
        let middle = self.mean(region, |point| point);
        let offset = |[x, y]: Point| [x - middle[0], y - middle[1]];
        let [stretch, shear] = self.mean(region, |point| {
            let [x, y] = offset(point);
            [x * x - y * y, 2.0 * x * y]
        });
        let (sin, cos) = (shear.atan2(stretch) / 2.0).sin_cos();
        let mut outward = [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]];
        let top = (0..4).max_by(|&one, &other| dot(outward[one], up).total_cmp(&dot(outward[other], up)))?;
        outward.rotate_left(top);
        let reach = outward.map(|side| self.points(region).map(|point| dot(offset(point), side)).fold(0.0, f64::max));
        let mut sides = Vec::new();
        for side in 0..4 {
            let (out, along) = (outward[side], outward[(side + 1) % 4]);
            let place = |u: f64, v: f64| [0, 1].map(|axis| middle[axis] + along[axis] * u + out[axis] * v);
            let (from, to) = (-reach[(side + 3) % 4], reach[(side + 1) % 4]);
            let edge: Vec<Point> = (0..=SAMPLES_PER_SIDE)
                .map(|sample| from + (to - from) * (0.1 + 0.8 * sample as f64 / SAMPLES_PER_SIDE as f64))
                .filter_map(|u| {
                    let inside = (0..=reach[side] as u32 + 1).rev().map(f64::from).find(|&v| holds(place(u, v)))?;
                    Some([u, inside + crossing(|step| self.at(place(u, inside + step)))])
                })
                .collect();
            let (height, slope) = outer_line(&edge)?;
            sides.push([place(0.0, height), place(1.0, height + slope)]);
        }
        let quad: Quad = std::array::from_fn(|corner| meeting(sides[(corner + 3) % 4], sides[corner]));
        let area = (0..4).map(|corner| cross(quad[corner], quad[(corner + 1) % 4])).sum::<f64>() / 2.0;
        (0.85..1.1).contains(&(region.pixels.len() as f64 / area)).then_some(quad)
    }

    fn points(&self, region: &Region) -> impl Iterator<Item = Point> {
        let place = |&index: &u32| [index as usize % self.width, index as usize / self.width].map(|at| at as f64 + 0.5);
        region.pixels.iter().map(place)
    }

    fn mean(&self, region: &Region, measure: impl Fn(Point) -> Point) -> Point {
        let sum = self.points(region).map(measure).fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
        sum.map(|sum| sum / region.pixels.len() as f64)
    }

    fn index(&self, [x, y]: Point) -> Option<usize> {
        let is_inside = (0.0..self.width as f64).contains(&x) && (0.0..self.height as f64).contains(&y);
        is_inside.then(|| y as usize * self.width + x as usize)
    }

    fn at(&self, point: Point) -> f64 {
        self.index(point).map_or(0.0, |index| self.values[index].into())
    }
}

impl Region {
    fn size(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.right_bottom[axis] - self.left_top[axis] + 1)
    }

    fn extent(&self) -> usize {
        self.size().iter().product()
    }
}

/// Where a bright-to-dark edge near 0 really lies, judged by how much light there is across it.
fn crossing(light: impl Fn(f64) -> f64) -> f64 {
    const REACH: f64 = 3.0;
    const STEPS: u32 = 24;
    let (bright, dark) = (light(-REACH), light(REACH));
    let step = 2.0 * REACH / f64::from(STEPS);
    let lit =
        (0..STEPS).map(|index| (light(step * (f64::from(index) + 0.5) - REACH) - dark) / (bright - dark).max(1.0));
    lit.map(|share| share.clamp(0.0, 1.0) * step).sum::<f64>() - REACH
}

/// The height at 0 and the slope of the line along the outermost points. A notch only ever lies inside it.
fn outer_line(edge: &[Point]) -> Option<(f64, f64)> {
    let through = |[u, v]: Point, [other_u, other_v]: Point| {
        let slope = (other_v - v) / (other_u - u);
        (v - slope * u, slope)
    };
    let (left, right) = edge.split_at(edge.partition_point(|point| point[0] < 0.0));
    let spans = left.iter().flat_map(|&start| right.iter().map(move |&end| through(start, end)));
    let (height, slope) = spans.max_by(|one, other| one.0.total_cmp(&other.0))?;
    let near: Vec<Point> = edge.iter().copied().filter(|[u, v]| (height + slope * u - v).abs() < 1.5).collect();
    let [mean_u, mean_v] = super::geometry::centre(&near);
    let moment = |of: fn(f64, f64) -> f64| near.iter().map(|[u, v]| of(u - mean_u, v - mean_v)).sum::<f64>();
    let slope = moment(|u, v| u * v) / moment(|u, _| u * u);
    (near.len() >= SAMPLES_PER_SIDE / 6).then_some((mean_v - slope * mean_u, slope))
}

fn meeting([start, end]: [Point; 2], [other_start, other_end]: [Point; 2]) -> Point {
    let between = |from: Point, to: Point| [to[0] - from[0], to[1] - from[1]];
    let (along, other_along) = (between(start, end), between(other_start, other_end));
    let steps = cross(between(start, other_start), other_along) / cross(along, other_along);
    [start[0] + along[0] * steps, start[1] + along[1] * steps]
}

fn dot(one: Point, other: Point) -> f64 {
    one[0] * other[0] + one[1] * other[1]
}

fn cross(one: Point, other: Point) -> f64 {
    one[0] * other[1] - one[1] * other[0]
}

/// The part of the frame within `corners`, as if seen from straight above. `None` if they enclose nothing.
pub fn rectify(frame: &RgbaImage, corners: Quad, (width, height): (u32, u32)) -> Option<RgbaImage> {
    let to_frame = Homography::fit(&rectangle(width.into(), height.into()), &corners)?;
    let place = |x: u32, y: u32| to_frame.apply([f64::from(x) + 0.5, f64::from(y) + 0.5]);
    Some(RgbaImage::from_fn(width, height, |x, y| image::Rgba(colour_at(frame, place(x, y)))))
}

/// Blends the four nearest pixels. Beyond the frame, its edge goes on.
pub fn colour_at(frame: &RgbaImage, [x, y]: Point) -> [u8; 4] {
    let split = |at: f64, length: u32| {
        let scaled = ((at - 0.5).clamp(0.0, f64::from(length - 1)) * 256.0) as u32;
        (scaled / 256, (scaled / 256 + 1).min(length - 1), scaled % 256)
    };
    let ((left, right, across), (top, bottom, down)) = (split(x, frame.width()), split(y, frame.height()));
    let [a, b, c, d] = [frame[(left, top)], frame[(right, top)], frame[(left, bottom)], frame[(right, bottom)]];
    let blend = |channel: usize| {
        let row = |near: u8, far: u8| u32::from(near) * (256 - across) + u32::from(far) * across;
        ((row(a[channel], b[channel]) * (256 - down) + row(c[channel], d[channel]) * down) >> 16) as u8
    };
    [blend(0), blend(1), blend(2), 255]
}
