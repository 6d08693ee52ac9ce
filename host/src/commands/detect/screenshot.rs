//! Decodes image files into frames.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::sandbox::detector::Frame;

/// Over three times the largest tablet's screen, and above a 16-megapixel camera's picture.
const MAX_PIXELS: u64 = 20_000_000;
const MAX_FILE_BYTES: u64 = 200_000_000;
const FORMATS: [ImageFormat; 3] = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP];

pub fn has_image_extension(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok_and(|format| FORMATS.contains(&format))
}

/// The image as a viewer shows it: upright, and on white where it is transparent.
pub fn open(path: &Path) -> Result<Frame> {
    ensure!(fs::metadata(path)?.len() <= MAX_FILE_BYTES, "it is over the limit of {} MB", MAX_FILE_BYTES / 1_000_000);
    let bytes = fs::read(path)?;
    let format = image::guess_format(&bytes).ok().filter(|format| FORMATS.contains(format));
    let format = format.context("it is not a PNG, JPEG or WebP image")?;
    ensure!(format != ImageFormat::Jpeg || jpeg_has_end(&bytes), "the image is damaged: the file is cut short");
    let mut decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().context("the image is damaged")?;
    let (width, height) = decoder.dimensions();
    ensure!(
        u64::from(width) * u64::from(height) <= MAX_PIXELS,
        "{width}×{height} is over the limit of {} megapixels: scale the image down",
        MAX_PIXELS / 1_000_000
    );
    let orientation = decoder.orientation().context("the image is damaged")?;
    let mut image = DynamicImage::from_decoder(decoder).context("the image is damaged")?;
    image.apply_orientation(orientation);
    let (width, height) = (image.width(), image.height());
    let pixels = if image.has_alpha() { on_white(image.into_rgba8().into_raw()) } else { image.into_rgb8().into_raw() };
    Ok(Frame { width, height, pixels })
}

/// The decoder fills a cut JPEG with grey and reports nothing, which would silently lose elements.
fn jpeg_has_end(bytes: &[u8]) -> bool {
    // The segments before the picture may hold a thumbnail with an end marker of its own.
    let mut rest = &bytes[2..];
    while let [0xff, 0xe0..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|marker| marker == [0xff, 0xd9])
}

/// Works in place, since fresh memory for a screen costs as much as the arithmetic.
fn on_white(mut bytes: Vec<u8>) -> Vec<u8> {
    let count = bytes.len() / 4;
    for index in 0..count {
        let [red, green, blue, alpha] = bytes.as_chunks().0[index];
        let blend = |level: u8| 255 - (u16::from(255 - level) * u16::from(alpha) / 255) as u8;
        let colour = [red, green, blue];
        bytes.as_chunks_mut().0[index] = if alpha == 255 { colour } else { colour.map(blend) };
    }
    bytes.truncate(count * 3);
    bytes
}
