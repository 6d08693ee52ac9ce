//! Decodes captures, and tells whether a screen has changed.

use std::io::Cursor;
use std::time::Duration;

use image::{DynamicImage, ImageDecoder, ImageReader, ImageResult, RgbaImage};

use crate::{Error, Result, Settling};

/// Four times a raw 4K frame. No reply from a device may be longer.
pub const MAX_REPLY_BYTES: usize = 128 << 20;

/// Cells across a screen's short side. One is a little smaller than a letter.
const CELLS: u32 = 48;
/// A change in a cell's mean brightness that camera noise and JPEG stay under.
const NOTICEABLE: u8 = 10;
/// A text cursor covers at most this many cells.
const CURSOR_CELLS: usize = 8;

/// Follows the orientation tag, which is how iOS marks a landscape screenshot.
pub fn decode(encoded: &[u8]) -> Result<RgbaImage> {
    let attempt = || -> ImageResult<RgbaImage> {
        let mut decoder = ImageReader::new(Cursor::new(encoded)).with_guessed_format()?.into_decoder()?;
        image::Limits::default().reserve(decoder.total_bytes())?;
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(image.into_rgba8())
    };
    attempt().map_err(|error| Error::BadCapture(format!("the capture is not a whole image: {error}")))
}

/// The outer tenths are left out, since system bars stay visible around a secure window.
pub fn is_black(image: &RgbaImage) -> bool {
    let (width, height) = image.dimensions();
    let is_dark = |x, y| image.get_pixel(x, y).0[..3].iter().all(|&channel| channel < 4);
    (height / 10..height - height / 10).all(|y| (width / 10..width - width / 10).all(|x| is_dark(x, y)))
}

pub fn brightness(pixel: &[u8]) -> u32 {
    (u32::from(pixel[0]) + 2 * u32::from(pixel[1]) + u32::from(pixel[2])) / 4
}

/// The mean brightness of each cell of a coarse grid.
#[derive(Clone)]
pub struct Thumbnail {
    columns: usize,
    cells: Vec<u8>,
}

impl Thumbnail {
    pub fn of(image: &RgbaImage) -> Self {
        let side = (image.width().min(image.height()) / CELLS).max(1) as usize;
        let (row_bytes, columns) = (image.width().max(1) as usize * 4, image.width() as usize / side);
        let mut cells = Vec::new();
        for band in image.as_raw().chunks_exact(row_bytes * side) {
            let mut sums = vec![0; columns];
            for row in band.chunks_exact(row_bytes) {
                for (sum, run) in sums.iter_mut().zip(row.chunks_exact(side * 4)) {
                    *sum += run.chunks_exact(4).map(brightness).sum::<u32>();
                }
            }
            cells.extend(sums.into_iter().map(|sum| (sum / (side * side) as u32) as u8));
        }
        Self { columns, cells }
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        let changed = self.cells.iter().zip(&other.cells).filter(|(one, two)| one.abs_diff(**two) > NOTICEABLE);
        (self.columns, self.cells.len()) != (other.columns, other.cells.len()) || changed.count() > CURSOR_CELLS
    }
}

/// How a screen answered a touch, timed from the moment of contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Response {
    /// `None` if nothing changed.
    pub first_change: Option<Duration>,
    /// When the last change came. `None` if nothing changed, or the screen never came to rest.
    pub settled: Option<Duration>,
    /// The longest gap between two frames, which is how late either time can be.
    pub resolution: Duration,
}

/// Follows the frames after a touch.
pub struct ResponseWatch {
    settling: Settling,
    reference: Thumbnail,
    last_frame: Duration,
    last_change: Option<Duration>,
    response: Response,
}

impl ResponseWatch {
    pub fn new(before: Thumbnail, settling: Settling) -> Self {
        let response = Response { first_change: None, settled: None, resolution: Duration::ZERO };
        Self { settling, reference: before, last_frame: Duration::ZERO, last_change: None, response }
    }

    /// Returns the result once it is known.
    pub fn see(&mut self, since_touch: Duration, frame: Thumbnail) -> Option<Response> {
        self.response.resolution = self.response.resolution.max(since_touch.saturating_sub(self.last_frame));
        self.last_frame = since_touch;
        if frame.differs_from(&self.reference) {
            self.reference = frame;
            self.response.first_change.get_or_insert(since_touch);
            self.last_change = Some(since_touch);
        } else if self.last_change.is_some_and(|change| since_touch >= change + self.settling.quiet) {
            return Some(Response { settled: self.last_change, ..self.response });
        }
        (since_touch >= self.settling.timeout).then_some(self.response)
    }
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    fn screen_with(width: u32, height: u32) -> Thumbnail {
        let is_ink = |x, y| (100..100 + width).contains(&x) && (100..100 + height).contains(&y);
        Thumbnail::of(&RgbaImage::from_fn(540, 1200, |x, y| Rgba([if is_ink(x, y) { 0 } else { 255 }; 4])))
    }

    fn watch(sizes: &[u32]) -> Option<Response> {
        let settling = Settling { quiet: Duration::from_millis(100), timeout: Duration::from_millis(400) };
        let mut watch = ResponseWatch::new(screen_with(0, 0), settling);
        (1..).zip(sizes).find_map(|(n, &size)| watch.see(Duration::from_millis(50 * n), screen_with(size, size)))
    }

    #[test]
    fn a_cursor_is_no_change_but_a_check_box_is() {
        assert!(!screen_with(3, 30).differs_from(&screen_with(0, 0)));
        assert!(screen_with(32, 32).differs_from(&screen_with(0, 0)));
    }

    #[test]
    fn a_response_runs_from_the_first_change_to_the_last() {
        let response = watch(&[0, 0, 50, 50, 200, 200, 200]).unwrap();
        assert_eq!(response.first_change, Some(Duration::from_millis(150)));
        assert_eq!(response.settled, Some(Duration::from_millis(250)));
        assert_eq!(response.resolution, Duration::from_millis(50));
    }

    #[test]
    fn a_dead_tap_and_an_endless_animation_both_end() {
        assert_eq!(watch(&[0; 8]).unwrap().first_change, None);
        assert_eq!(watch(&[50, 200].repeat(4)).unwrap().settled, None);
    }
}
