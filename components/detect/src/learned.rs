//! The embedded anchor-free network. training/detect/train_elements.py defines its inputs and outputs.

use std::array;

use anyhow::Result;

use crate::area::Area;
use crate::network::{Network, best};
use crate::raster::Picture;
use crate::{Found, Kind};

pub const MODEL: &[u8] = include_bytes!("../models/elements.onnx");

const KINDS: [Kind; 8] =
    [Kind::Text, Kind::Icon, Kind::Button, Kind::Input, Kind::Image, Kind::Checkbox, Kind::Switch, Kind::Other];
const STRIDE: f32 = 8.0;
/// The score estimates a box's overlap with a real element.
const MIN_SCORE: f32 = 0.4;
/// Weaker boxes only help to place a stronger one.
const MIN_VOTING_SCORE: f32 = 0.2;

pub fn detect(network: &mut Network, picture: &Picture) -> Result<Vec<Found>> {
    let (width, height) = input_size(picture.width, picture.height);
    let output = network.run([4, height, width], &planes(&picture.resized(picture.area(), width, height)))?;
    let (columns, cells) = (output.shape[3], output.shape[2] * output.shape[3]);
    let scale = [picture.width as f32 / width as f32, picture.height as f32 / height as f32];
    let candidate = |cell: usize| {
        let value = |channel: usize| output.values[channel * cells + cell];
        let score = 1.0 / (1.0 + (-value(0)).exp());
        (score >= MIN_VOTING_SCORE).then(|| {
            let centre = [cell % columns, cell / columns].map(|index| index as f32 + 0.5);
            let outward = [-1.0, -1.0, 1.0, 1.0];
            let edge = |side: usize| (centre[side % 2] + outward[side] * value(1 + side).sinh()) * STRIDE;
            let area = Area::rounded(array::from_fn(|side| edge(side) * scale[side % 2]));
            let kind = KINDS[best((6..6 + KINDS.len()).map(value)).0];
            Found { area, kind, score, tappable: value(5) > 0.0 }
        })
    };
    Ok(merge_duplicates((0..cells).filter_map(candidate).collect(), MIN_SCORE))
}

/// Phones share one size whatever their exact shape, as in training. Tablets and long captures get more pixels.
fn input_size(width: usize, height: usize) -> (usize, usize) {
    let (short, long) = match width.max(height) as f32 / width.min(height) as f32 {
        ..1.2 => (640, 640),
        ..1.55 => (480, 640),
        ..2.5 => (352, 640),
        aspect => (352, ((aspect * 352.0 / 320.0).round() as usize).min(12) * 320),
    };
    if width < height { (short, long) } else { (long, short) }
}

/// Brightness, colourfulness, and edge strength across and down.
fn planes(picture: &Picture) -> Vec<f32> {
    let pixels = picture.bytes.as_chunks().0.iter();
    let extremes = pixels.map(|&[red, green, blue]| (red.max(green).max(blue), red.min(green).min(blue)));
    let roots: [f32; 256] = array::from_fn(|strength| (strength * 255).isqrt() as f32 / 255.0);
    let mut planes = Vec::with_capacity(picture.width * picture.height * 4);
    planes.extend(extremes.clone().map(|(high, low)| f32::from(high / 2 + low / 2) * (1.0 / 255.0)));
    planes.extend(extremes.map(|(high, low)| f32::from(high - low) * (1.0 / 255.0)));
    for gradient in picture.gradients() {
        planes.extend(gradient.iter().map(|&strength| roots[usize::from(strength)]));
    }
    planes
}

/// Keeps the best box of each element, moved to the weighted mean of the boxes that agree with it.
pub fn merge_duplicates(mut candidates: Vec<Found>, min_score: f32) -> Vec<Found> {
    candidates.retain(|candidate| !candidate.area.is_empty());
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut kept: Vec<Found> = Vec::new();
    for leader in candidates.iter().take_while(|candidate| candidate.score >= min_score) {
        if kept.iter().any(|stronger| repeats(leader, stronger)) {
            continue;
        }
        let (mut sums, mut total) = ([0.0; 4], 0.0);
        for Found { area, score, .. } in candidates.iter().filter(|other| other.area.overlap(leader.area) > 0.6) {
            let edges = [area.left, area.top, area.right, area.bottom];
            sums = array::from_fn(|side| sums[side] + edges[side] as f32 * score * score);
            total += score * score;
        }
        kept.push(Found { area: Area::rounded(sums.map(|sum| sum / total)), ..*leader });
    }
    kept
}

/// Only pictures and controls hold other elements, so any other nested box is a second opinion.
fn repeats(weaker: &Found, stronger: &Found) -> bool {
    let (inner, outer) =
        if weaker.area.size() < stronger.area.size() { (weaker, stronger) } else { (stronger, weaker) };
    let may_hold = inner.kind != outer.kind && outer.kind != Kind::Text;
    inner.area.overlap(outer.area) > 0.35 || (!may_hold && inner.area.share_in(outer.area) > 0.7)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agreeing_boxes_merge_and_a_caption_on_a_picture_stays() {
        let candidates = vec![
            Found::new(Area::new(0, 0, 200, 100), Kind::Image, 0.9),
            Found::new(Area::new(4, 0, 204, 100), Kind::Image, 0.9),
            Found::new(Area::new(10, 70, 90, 90), Kind::Text, 0.8),
            Found::new(Area::new(10, 70, 30, 90), Kind::Text, 0.7),
            Found::new(Area::new(300, 0, 320, 20), Kind::Icon, 0.3),
        ];
        let areas: Vec<_> = merge_duplicates(candidates, 0.5).iter().map(|found| found.area).collect();
        assert_eq!(areas, [Area::new(2, 0, 202, 100), Area::new(10, 70, 90, 90)]);
    }
}
