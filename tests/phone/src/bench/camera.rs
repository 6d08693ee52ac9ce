//! A tilted pinhole camera with a little barrel distortion, uneven light, sensor noise and JPEG compression.

use std::sync::Arc;

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, RgbaImage};

use super::layout::{self, Layout, SCREEN_MM};
use crate::apps::Frame;

const SIZE: [usize; 2] = [1280, 960];
const DISTANCE_MM: f64 = 450.0;
/// About four pixels to the millimetre.
const FOCAL_PIXELS: f64 = 1750.0;
/// How much further out than a perfect lens the corners of the picture look.
const BARREL: f64 = 0.005;
const BLUR_MM: f64 = 0.45;
const NOISE: i32 = 7;

type Screens = Vec<(Arc<Frame>, u8)>;

pub struct Camera {
    /// The point of the board that each pixel sees.
    sight: Vec<[f32; 2]>,
    board: Vec<Spot>,
    random: fastrand::Rng,
    /// Nothing is drawn again while nothing changes.
    last: Option<(Screens, [f64; 2], Vec<u8>)>,
}

/// What a pixel shows of things that never change, and how much of which screen where.
struct Spot {
    grey: f32,
    screen: Option<(usize, f32, [f64; 2])>,
}

impl Camera {
    pub fn new(tilt_degrees: f64, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (lean, roll) = (random.f64() * std::f64::consts::TAU, (random.f64() - 0.5) * 0.1);
        let turn = |[x, y]: [f64; 2], (sin, cos): (f64, f64)| [x * cos - y * sin, x * sin + y * cos];
        let (into_lean, out_of_lean) = ((roll - lean).sin_cos(), lean.sin_cos());
        let (sin, cos) = tilt_degrees.to_radians().sin_cos();
        let sees = |pixel: usize| {
            let [x, y] = [(pixel % SIZE[0]) as f64 - 639.5, (pixel / SIZE[0]) as f64 - 479.5];
            let stretch = (1.0 + BARREL * (x * x + y * y) / 640_000.0) / FOCAL_PIXELS;
            let [along, across] = turn([x * stretch, y * stretch], into_lean);
            let depth = DISTANCE_MM / (cos - along * sin);
            turn([along * depth, across * depth * cos], out_of_lean).map(|length| length as f32)
        };
        Self { sight: (0..SIZE[0] * SIZE[1]).map(sees).collect(), board: Vec::new(), random, last: None }
    }

    pub fn forget_board(&mut self) {
        (self.board, self.last) = (Vec::new(), None);
    }

    pub fn photograph(&mut self, layout: &Layout, screens: Screens, pen: [f64; 2]) -> Vec<u8> {
        let same_screens =
            |earlier: &Screens| earlier.iter().zip(&screens).all(|(old, new)| old.0.image() == new.0.image());
        if let Some((.., jpeg)) = self.last.as_ref().filter(|(earlier, at, _)| *at == pen && same_screens(earlier)) {
            return jpeg.clone();
        }
        if self.board.is_empty() {
            self.board = self.sight.iter().map(|&point| spot(layout, point.map(f64::from))).collect();
        }
        let mut pixels = Vec::with_capacity(self.sight.len() * 3);
        for (spot, point) in self.board.iter().zip(&self.sight) {
            let [x, y] = point.map(f64::from);
            let mut colour = [spot.grey; 3];
            if x < pen[0] + 6.0 && (y - pen[1]).abs() < 6.0 {
                colour = [70.0, 75.0, 85.0];
            } else if let Some((index, cover, share)) = spot.screen {
                let shown = shown_at(screens[index].0.image(), share, screens[index].1);
                colour = shown.map(|channel| spot.grey + channel * cover * 0.82);
            }
            let noise = self.random.i32(-NOISE..=NOISE) as f32;
            pixels.extend(colour.map(|channel| (channel + noise) as u8));
        }
        let mut jpeg = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 80);
        encoder.encode(&pixels, SIZE[0] as u32, SIZE[1] as u32, ExtendedColorType::Rgb8).expect("a whole picture");
        self.last = Some((screens, pen, jpeg.clone()));
        jpeg
    }
}

/// A dark table, the board with its blocks, and phones with rounded screens, a notch and a black cable.
fn spot(layout: &Layout, [x, y]: [f64; 2]) -> Spot {
    let mut dark = 1.0 - cover([x, y], layout.half_board, 0.0);
    dark += layout.markers.iter().map(|marker| cover([x - marker[0], y - marker[1]], [4.0; 2], 0.0)).sum::<f64>();
    let mut screen = None;
    for index in 0..layout.phones.len() {
        let [across, down] = layout.relative_to(index, [x, y]);
        dark += cover([across, down], SCREEN_MM.map(|length| length / 2.0 + 3.0), 8.0);
        dark += cover([across, down - 110.0], [1.5, 35.0], 0.0);
        let notch = cover([across, down + SCREEN_MM[1] / 2.0], [10.0, 3.0], 2.0);
        let lit = cover([across, down], SCREEN_MM.map(|length| length / 2.0), 4.0) - notch;
        if lit > 0.0 {
            screen = Some((index, lit as f32, layout::share_of_screen([across, down])));
        }
    }
    // The lamp stands to one side, and the far corner gets under two thirds of its light.
    let light = 0.78 + x / 900.0 - y / 1000.0;
    Spot { grey: (light * (235.0 - 205.0 * dark.min(1.0))) as f32, screen }
}

/// How much of a blurred point lies in a rounded rectangle about the origin.
fn cover(point: [f64; 2], half_size: [f64; 2], radius: f64) -> f64 {
    let [x, y] = [0, 1].map(|axis| point[axis].abs() - half_size[axis] + radius);
    let outside = (x.max(0.0).powi(2) + y.max(0.0).powi(2)).sqrt() + x.max(y).min(0.0) - radius;
    (0.5 - outside / BLUR_MM).clamp(0.0, 1.0)
}

/// One pixel of the camera takes in about three by three of the screen's.
fn shown_at(image: &RgbaImage, share: [f64; 2], quarter_turns: u8) -> [f32; 3] {
    let (width, height) = image.dimensions();
    let [x, y] = layout::as_turned(share, quarter_turns, [width.into(), height.into()]);
    let (x, y) = ((x as u32).clamp(1, width - 2), (y as u32).clamp(1, height - 2));
    let samples = [(x - 1, y - 1), (x + 1, y - 1), (x, y), (x - 1, y + 1), (x + 1, y + 1)].map(|place| image[place]);
    [0, 1, 2].map(|channel| samples.iter().map(|pixel| f32::from(pixel[channel])).sum::<f32>() / 5.0)
}
