//! The embedded recogniser. training/detect/train_text.py defines its input.

use anyhow::Result;

use super::{Line, Strip, characters, confidence};
use crate::network::{Network, likeliest};

pub const MODEL: &[u8] = include_bytes!("../../models/text.onnx");
/// Ends with U+FFFD, which stands for every letter of another script.
const ALPHABET: &str = include_str!("../../models/alphabet.txt");
const STRIP: Strip = Strip { height: 24, ink_height: 20, widths: &[128, 256, 512, 1024, 2048] };
/// Stretches to try, and the confidence that each needs. Wide letters read better narrowed, but a second try
/// is a second chance for another script to pass as Latin.
const TRIES: [(f32, f32); 2] = [(1.2, 0.75), (0.95, 0.88)];

/// None where the line is in another script, or unclear.
pub fn read(network: &mut Network, line: &Line) -> Result<Option<String>> {
    for (stretch, min_confidence) in TRIES {
        let (width, strip) = STRIP.lay_out(line, stretch);
        let output = network.run([1, STRIP.height, width], &strip)?;
        let steps = output.shape[3];
        let found = characters((0..steps).map(|step| likeliest(output.values[step..].iter().copied().step_by(steps))));
        let text: String = found.iter().filter_map(|(class, _)| ALPHABET.chars().nth(*class)).collect();
        if confidence(&found) >= min_confidence && !text.contains(char::REPLACEMENT_CHARACTER) {
            return Ok(Some(text));
        }
    }
    Ok(None)
}
