//! Reads `screencap`'s two outputs, and learns which is quicker on this device.

use std::time::Duration;

use image::RgbaImage;

use crate::{Error, Result, frame};

/// Raw frames cost transfer time and PNGs cost the device's processor, so neither always wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Png,
    Raw,
}

/// The slower encoding is tried again when that adds no more than one part in this many to the time spent.
const RETRIAL_SHARE: u32 = 50;
/// What an encoding that gave no image is charged, so that the other is used.
const FAILURE_COST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Encodings {
    costs: [Option<Duration>; 2],
    since_retrial: Duration,
}

impl Encodings {
    pub fn choose(&mut self) -> Encoding {
        let (png, raw) = match self.costs {
            [None, _] => return Encoding::Png,
            [Some(png), Some(raw)] => (png, raw),
            [Some(_), None] => return Encoding::Raw,
        };
        let retry_slower = self.since_retrial > png.max(raw) * RETRIAL_SHARE;
        if retry_slower {
            self.since_retrial = Duration::ZERO;
        }
        if (png <= raw) != retry_slower { Encoding::Png } else { Encoding::Raw }
    }

    pub fn record(&mut self, encoding: Encoding, took: Option<Duration>) {
        self.since_retrial += took.unwrap_or_default();
        let cost = &mut self.costs[encoding as usize];
        let took = took.unwrap_or(FAILURE_COST);
        // An average, so that one hiccup does not unseat the quicker encoding.
        *cost = Some(cost.map_or(took, |earlier| (earlier * 3 + took) / 4));
    }
}

impl Encoding {
    pub fn command(self) -> &'static str {
        match self {
            Self::Png => "screencap -p",
            Self::Raw => "screencap",
        }
    }

    pub fn decode(self, output: Vec<u8>) -> Result<RgbaImage> {
        match self {
            Self::Png => frame::decode(&output),
            Self::Raw => decode_raw(output)
                .ok_or_else(|| Error::BadCapture("the capture is not a whole image in a known format".to_owned())),
        }
    }
}

/// Width, height, pixel format and, from Android 8.1, a colour space; then the rows.
fn decode_raw(mut output: Vec<u8>) -> Option<RgbaImage> {
    type ToRgba = fn(&[u8]) -> [u8; 4];
    const RGBA: u32 = 1;
    let field = |index: usize| Some(u32::from_le_bytes(*output.get(index * 4..)?.first_chunk()?));
    let (width, height, format) = (field(0)?, field(1)?, field(2)?);
    let (depth, to_rgba): (usize, ToRgba) = match format {
        RGBA | 2 => (4, |rgbx| [rgbx[0], rgbx[1], rgbx[2], 255]),
        3 => (3, |rgb| [rgb[0], rgb[1], rgb[2], 255]),
        4 => (2, |rgb565| {
            let packed = u32::from(u16::from_le_bytes([rgb565[0], rgb565[1]]));
            let channel = |shift: u32, most: u32| ((packed >> shift & most) * 255 / most) as u8;
            [channel(11, 31), channel(5, 63), channel(0, 31), 255]
        }),
        5 => (4, |bgra| [bgra[2], bgra[1], bgra[0], 255]),
        _ => return None,
    };
    let pixel_bytes = (width as usize).checked_mul(height as usize)?.checked_mul(depth).filter(|&bytes| bytes > 0)?;
    let header = output.len().checked_sub(pixel_bytes).filter(|header| matches!(header, 12 | 16))?;
    output.drain(..header);
    let pixels = if format == RGBA { output } else { output.chunks_exact(depth).flat_map(to_rgba).collect() };
    RgbaImage::from_raw(width, height, pixels)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn orange(header: &[u32], pixel: &[u8]) -> Option<[u8; 4]> {
        let output = header.iter().flat_map(|field| field.to_le_bytes()).chain(pixel.repeat(6)).collect();
        decode_raw(output).map(|image| image.get_pixel(2, 1).0)
    }

    #[test]
    fn every_pixel_format_and_both_headers_are_read() {
        let expected = Some([255, 129, 0, 255]);
        assert_eq!(orange(&[3, 2, 1, 1], &[255, 129, 0, 255]), expected);
        assert_eq!(orange(&[3, 2, 1], &[255, 129, 0, 255]), expected);
        assert_eq!(orange(&[3, 2, 2, 0], &[255, 129, 0, 0]), expected);
        assert_eq!(orange(&[3, 2, 3, 0], &[255, 129, 0]), expected);
        assert_eq!(orange(&[3, 2, 4, 0], &[0x00, 0xfc]), expected);
        assert_eq!(orange(&[3, 2, 5, 0], &[0, 129, 255, 255]), expected);
    }

    #[test]
    fn a_short_or_absurd_frame_is_no_image() {
        assert_eq!(orange(&[3, 3, 1, 1], &[0; 4]), None);
        assert_eq!(orange(&[u32::MAX, u32::MAX, 1, 1], &[0; 4]), None);
        assert_eq!(orange(&[3, 2, 22, 1], &[0; 4]), None);
    }

    #[test]
    fn the_quicker_encoding_is_used_and_the_choice_follows_the_device() {
        let mut encodings = Encodings::default();
        let mut raw_share = |png_ms, raw_ms| {
            let capture = |_: &u32| {
                let encoding = encodings.choose();
                let took = if encoding == Encoding::Png { png_ms } else { raw_ms };
                encodings.record(encoding, Some(Duration::from_millis(took)));
                encoding == Encoding::Raw
            };
            (0..1000).filter(capture).count()
        };
        assert!(raw_share(900, 300) > 980);
        assert!(raw_share(900, 2000) < 20);
    }
}
