//! Draws detected elements on their screenshot.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::ColorType;

use crate::sandbox::detector::{Detected, Frame, Kind, Rect};

const SUFFIX: &str = ".overlay.png";

/// Makes the folder, and names each file's overlay. Files that share a name are numbered from the second on.
pub fn prepare(folder: &Path, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let mut uses: HashMap<String, usize> = HashMap::new();
    let name = |file: &PathBuf| {
        let mut stem = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        // Some file systems ignore letter case.
        while let number @ 2.. = *uses.entry(stem.to_lowercase()).and_modify(|uses| *uses += 1).or_insert(1) {
            stem = format!("{stem}-{number}");
        }
        folder.join(stem + SUFFIX)
    };
    Ok(files.iter().map(name).collect())
}

pub fn is_overlay(file: &Path) -> bool {
    file.as_os_str().as_encoded_bytes().ends_with(SUFFIX.as_bytes())
}

/// Tappable elements get a thicker outline, and risky ones a red one around it.
pub fn write(mut frame: Frame, elements: &[Detected], path: &Path) -> Result<()> {
    let thin = (frame.width.min(frame.height) as i32 / 400).max(1);
    for element in elements {
        if element.risk.is_some() {
            outline(&mut frame, element.bounds, 5 * thin, [255, 0, 0]);
        }
        outline(&mut frame, element.bounds, if element.tappable { 2 * thin } else { thin }, colour(element.kind));
    }
    image::save_buffer(path, &frame.pixels, frame.width, frame.height, ColorType::Rgb8)
        .with_context(|| format!("cannot write {}", path.display()))
}

fn colour(kind: Kind) -> [u8; 3] {
    match kind {
        Kind::Text => [0, 200, 60],
        Kind::Icon => [30, 120, 255],
        Kind::Button => [255, 120, 0],
        Kind::Input => [235, 200, 0],
        Kind::Image => [230, 0, 230],
        Kind::Checkbox | Kind::Switch => [0, 200, 210],
        Kind::Other => [150, 150, 150],
    }
}

/// Drawn outside the box, so that it hides nothing of the element.
fn outline(frame: &mut Frame, Rect { x, y, width, height }: Rect, thickness: i32, colour: [u8; 3]) {
    let pixels = frame.pixels.as_chunks_mut().0;
    for row in (y - thickness).max(0)..(y + height + thickness).min(frame.height as i32) {
        for column in (x - thickness).max(0)..(x + width + thickness).min(frame.width as i32) {
            if !((x..x + width).contains(&column) && (y..y + height).contains(&row)) {
                pixels[row as usize * frame.width as usize + column as usize] = colour;
            }
        }
    }
}
