//! Ties the camera's picture to the arm's millimetres, by marker blocks whose places are known in both.

use std::time::{Duration, Instant};

use image::RgbaImage;

use super::camera::Camera;
use super::geometry::{self, Homography, Point, Quad, distance};
use super::pen::ArmPoint;
use super::scene::{self, Scene};
use super::setup::Phone;
use crate::frame::brightness;
use crate::{Error, Result};

/// Four points fit any homography exactly, so the error can be measured only with more.
pub const MIN_MARKERS: usize = 6;
pub const MAX_MARKERS: usize = 32;
/// A calibration that misplaces a block by more than this could miss a key on the keyboard.
const MAX_ERROR_MM: f64 = 2.0;
/// A wrong pairing of blocks must fit at least this badly for the right one to be certain.
const MIN_RIVAL_ERROR_MM: f64 = 3.0;
/// How far outside the lit screen the bezel is sampled.
const BEZEL_MM: f64 = 1.0;
/// A bezel that has become this much brighter is no longer there.
const BEZEL_BRIGHTENING: u8 = 40;

/// The edge of the camera's picture that the tops of the phones point to.
#[derive(Clone, Copy, Debug, Default)]
pub enum Side {
    #[default]
    Top,
    Right,
    Bottom,
    Left,
}

/// One look at the bench, with the arm at rest and every screen white.
pub struct Survey {
    pub picture: RgbaImage,
    scene: Scene,
}

pub struct Calibration {
    /// The worst distance between a block and where the other blocks alone would put it.
    pub error_mm: f64,
    /// Named 1, 2 and so on, from the left of the picture.
    pub phones: Vec<Phone>,
}

/// How the camera stands to the board.
#[derive(Clone, Copy)]
pub struct View {
    to_arm: Homography,
    to_picture: Homography,
    error_mm: f64,
}

impl Survey {
    pub fn take(camera: &str, phone_tops: Side, timeout: Duration) -> Result<Self> {
        let (_, picture) = Camera::new(camera, timeout).frame_after(Instant::now())?;
        let up = [[0.0, -1.0], [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]][phone_tops as usize];
        Ok(Self { scene: Scene::of(&picture, up), picture })
    }

    /// The centres of the marker blocks in the picture, once it is known to show all that a calibration needs.
    pub fn markers(&self) -> Result<&[[f64; 2]]> {
        let count = self.scene.markers.len();
        if !(MIN_MARKERS..=MAX_MARKERS).contains(&count) {
            return Err(Error::Refused(format!(
                "the camera sees {count} marker blocks; lay {MIN_MARKERS} to {MAX_MARKERS} black squares on a white \
                 board around the phones, clear of them and of the arm"
            )));
        }
        if self.scene.screens.is_empty() {
            return Err(Error::Refused("the camera sees no screen; show a white page on each phone".to_owned()));
        }
        Ok(&self.scene.markers)
    }

    /// `markers` holds the arm's position over the centre of each block, in any order.
    pub fn calibrate(&self, markers: &[ArmPoint]) -> Result<Calibration> {
        let view = View::from_markers(self.markers()?, markers)?;
        let phone = |(index, corners): (usize, &Quad)| {
            let screen = corners.map(|corner| view.to_arm.apply(corner));
            Phone::new((index + 1).to_string(), screen.map(ArmPoint::from), view.bezel(&self.picture, screen))
        };
        Ok(Calibration { error_mm: view.error_mm, phones: self.scene.screens.iter().enumerate().map(phone).collect() })
    }
}

impl View {
    /// The blocks stay put, so a camera that was knocked needs no new calibration.
    pub fn find(picture: &RgbaImage, markers: &[ArmPoint]) -> Result<Self> {
        Self::from_markers(&Scene::of(picture, [0.0, -1.0]).markers, markers)
    }

    /// Both sets go round the phones, so only the starting block and the direction have to be found.
    fn from_markers(seen: &[Point], known: &[ArmPoint]) -> Result<Self> {
        let refuse = |problem: String| Err(Error::Refused(problem));
        if seen.len() != known.len() {
            let (seen, known) = (seen.len(), known.len());
            return refuse(format!("the camera sees {seen} marker blocks, not {known}; clear the board and light it"));
        }
        let (seen, mut known) = (in_a_ring(seen.to_vec()), in_a_ring(known.iter().map(|&at| at.into()).collect()));
        let mut pairings = Vec::new();
        for turn in 1..=2 * known.len() {
            if let Some(fit) = Homography::fit(&seen, &known) {
                let misses = seen.iter().zip(&known).map(|(&seen, &known)| distance(fit.apply(seen), known));
                pairings.push((misses.fold(0.0, f64::max), fit, known.clone()));
            }
            if turn == known.len() { known.reverse() } else { known.rotate_left(1) }
        }
        pairings.sort_by(|one, other| one.0.total_cmp(&other.0));
        let [(_, to_arm, known), (rival_error, ..), ..] = pairings.as_slice() else {
            return refuse("the marker blocks lie along one line; spread them round the phones".to_owned());
        };
        let error_mm = (0..seen.len()).map(|left_out| miss_without(left_out, &seen, known)).fold(0.0, f64::max);
        match Homography::fit(known, &seen) {
            Some(to_picture) if error_mm <= MAX_ERROR_MM && *rival_error >= MIN_RIVAL_ERROR_MM => {
                Ok(Self { to_arm: *to_arm, to_picture, error_mm })
            }
            _ if error_mm <= MAX_ERROR_MM => {
                refuse("the marker blocks are laid so evenly that the picture could be mirrored; move one".to_owned())
            }
            _ => refuse(format!(
                "a marker block is {error_mm:.1} mm from where the others put it, and {MAX_ERROR_MM} mm is the limit; \
                 check each position, that no block has moved, and that the lens does not bend straight lines"
            )),
        }
    }

    pub fn screen(&self, picture: &RgbaImage, corners: Quad, size: (u32, u32)) -> Option<RgbaImage> {
        scene::rectify(picture, corners.map(|corner| self.to_picture.apply(corner)), size)
    }

    /// A phone that has slid shows the board or its own screen where its bezel was.
    pub fn still_shows(&self, picture: &RgbaImage, phone: &Phone) -> bool {
        let now = self.bezel(picture, phone.corners());
        now.iter().zip(phone.bezel).all(|(now, then)| now.saturating_sub(then) < BEZEL_BRIGHTENING)
    }

    /// The mean brightness just outside each side of a screen.
    fn bezel(&self, picture: &RgbaImage, corners: Quad) -> [u8; 4] {
        let middle = geometry::centre(&corners);
        std::array::from_fn(|side| {
            let (start, end) = (corners[side], corners[(side + 1) % 4]);
            let halfway = geometry::centre(&[start, end]);
            let out = [0, 1].map(|axis| (halfway[axis] - middle[axis]) / distance(middle, halfway) * BEZEL_MM);
            let place = |share: f64| [0, 1].map(|axis| start[axis] + (end[axis] - start[axis]) * share + out[axis]);
            let light = |step: u32| scene::colour_at(picture, self.to_picture.apply(place(f64::from(step) / 40.0)));
            ((8..32).map(|step| brightness(&light(step))).sum::<u32>() / 24) as u8
        })
    }
}

fn in_a_ring(mut points: Vec<Point>) -> Vec<Point> {
    let middle = geometry::centre(&points);
    points.sort_by(|&one, &other| geometry::bearing(middle, one).total_cmp(&geometry::bearing(middle, other)));
    points
}

fn miss_without(left_out: usize, seen: &[Point], known: &[Point]) -> f64 {
    let others = |points: &[Point]| [&points[..left_out], &points[left_out + 1..]].concat();
    let fit = Homography::fit(&others(seen), &others(known));
    fit.map_or(f64::INFINITY, |fit| distance(fit.apply(seen[left_out]), known[left_out]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNEVEN: [Point; 6] = [[0.0, 0.0], [70.0, -8.0], [160.0, 0.0], [165.0, 120.0], [150.0, 200.0], [0.0, 190.0]];

    fn fit(on_board: [Point; 6], entered: [Point; 6]) -> Result<View> {
        View::from_markers(&on_board.map(|[x, y]| [900.0 - 4.0 * x + y, 4.0 * y]), &entered.map(ArmPoint::from))
    }

    #[test]
    fn blocks_may_be_entered_in_any_order() {
        let view = fit(UNEVEN, [3, 0, 5, 1, 4, 2].map(|index| UNEVEN[index])).unwrap();
        assert!(distance(view.to_arm.apply([750.0, 200.0]), [50.0, 50.0]) < 1e-6);
    }

    #[test]
    fn a_symmetric_layout_is_refused_since_it_could_be_mirrored() {
        let even = [[0.0, 0.0], [80.0, -10.0], [160.0, 0.0], [160.0, 200.0], [80.0, 210.0], [0.0, 200.0]];
        assert!(fit(even, even).err().unwrap().to_string().contains("mirrored"));
    }

    #[test]
    fn a_mistyped_position_is_refused() {
        let mut entered = UNEVEN;
        entered[3][1] += 5.0;
        assert!(fit(UNEVEN, entered).err().unwrap().to_string().contains("mm from where the others put it"));
    }
}
