//! Reads the writing in a box.

mod latin;
mod layout;
mod paddle;

use anyhow::Result;

use crate::area::Area;
use crate::network::Network;
use crate::raster::{Picture, Plane};
use crate::{Reading, TextModel};
pub use layout::lone_mark;
use paddle::Paddle;

const MAX_ICON_ASPECT: f32 = 1.5;

pub struct Reader {
    latin: Network,
    other_scripts: Option<Paddle>,
}

/// One line's ink, cut tightly.
struct Line {
    ink: Plane,
    /// The level of its strokes.
    peak: u8,
}

impl Reader {
    pub fn load(model: Option<TextModel>) -> Result<Self> {
        Ok(Self { latin: Network::load(latin::MODEL)?, other_scripts: model.map(Paddle::load).transpose()? })
    }

    pub fn read(&mut self, picture: &Picture, area: Area) -> Result<Reading> {
        let lines = layout::lines(picture, area);
        let is_compact = |line: &Line| line.ink.area().aspect() < MAX_ICON_ASPECT;
        let has_caption = !lines.iter().all(is_compact);
        let mut texts = Vec::new();
        for line in &lines {
            let latin = latin::read(&mut self.latin, line)?.filter(|text| is_compact(line) || !text.trim().is_empty());
            let text = match (latin, &mut self.other_scripts) {
                (None, Some(paddle)) => paddle.read(line)?,
                (text, _) => text,
            };
            match text.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")) {
                Some(text) if text.is_empty() => {}
                // An icon above its caption.
                None if has_caption && is_compact(line) => {}
                text => texts.push(text),
            }
        }
        let unread = texts.iter().filter(|text| text.is_none()).count();
        Ok(match texts.len() {
            0 => Reading::Blank,
            // In a control, the words that were not read could be the ones that matter. A paragraph is still of use.
            lines if unread * 3 > lines => Reading::Unread,
            _ => Reading::Text(
                texts.iter().map(|text| text.as_deref().unwrap_or("\u{fffd}")).collect::<Vec<_>>().join("\n"),
            ),
        })
    }
}

/// How a recogniser wants a line laid out.
struct Strip {
    height: usize,
    ink_height: usize,
    /// Each width costs a plan, so lines are padded to one of a few. Longer lines are squeezed.
    widths: &'static [usize],
}

impl Strip {
    /// The strip's width, and its ink from 0 to 1.
    fn lay_out(&self, Line { ink, peak }: &Line, stretch: f32) -> (usize, Vec<f32>) {
        let (margin, top) = (self.height / 4, (self.height - self.ink_height) / 2);
        let wanted = (ink.area().aspect() * self.ink_height as f32 * stretch).ceil() as usize;
        let widest = self.widths[self.widths.len() - 1];
        let width = self.widths.iter().copied().find(|width| wanted + 2 * margin <= *width).unwrap_or(widest);
        let sized = ink.resized(ink.area(), wanted.min(width - 2 * margin), self.ink_height);
        let mut strip = vec![0.0; width * self.height];
        for (target, source) in strip.chunks_exact_mut(width).skip(top).zip(sized.bytes.chunks_exact(sized.width)) {
            let levels = source.iter().map(|level| f32::from(*level.min(peak)) / f32::from(*peak));
            target[margin..].iter_mut().zip(levels).for_each(|(target, level)| *target = level);
        }
        (width, strip)
    }
}

/// Greedy CTC decoding: each run of one class is a character, with the run's best probability. Class 0 is no
/// character, so the rest are counted from 0 again.
fn characters(steps: impl Iterator<Item = (usize, f32)>) -> Vec<(usize, f32)> {
    let steps: Vec<_> = steps.collect();
    let character =
        |run: &[(usize, f32)]| Some((run[0].0.checked_sub(1)?, run.iter().map(|step| step.1).fold(0.0, f32::max)));
    steps.chunk_by(|a, b| a.0 == b.0).filter_map(character).collect()
}

/// The mean probability of the characters, or 1 where there are none.
fn confidence(characters: &[(usize, f32)]) -> f32 {
    1.0 - characters.iter().map(|(_, probability)| 1.0 - probability).sum::<f32>() / characters.len().max(1) as f32
}
