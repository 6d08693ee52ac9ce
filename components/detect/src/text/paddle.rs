//! A PP-OCR recognition model, for scripts other than Latin.

use anyhow::{Context, Result, ensure};

use super::{Line, Strip, characters, confidence};
use crate::TextModel;
use crate::network::{Network, best};
use crate::raster::Plane;

/// PP-OCR takes lines 48 pixels high from version 3 on.
const STRIP: Strip = Strip { height: 48, ink_height: 36, widths: &[256, 1024] };
const MIN_CONFIDENCE: f32 = 0.75;

pub struct Paddle {
    network: Network,
    characters: Vec<String>,
}

impl Paddle {
    pub fn load(TextModel { onnx, characters }: TextModel) -> Result<Self> {
        let network = Network::load(&onnx)?;
        drop(onnx);
        let listed = network.metadata("character").map(|list| list.lines().map(String::from).collect());
        let characters =
            characters.or(listed).context("it does not list its characters, and no dictionary is beside it")?;
        let mut paddle = Self { network, characters };
        paddle.read(&Line { ink: Plane { width: 1, height: 1, bytes: vec![0] }, peak: 1 })?;
        Ok(paddle)
    }

    /// None where the model is unsure.
    pub fn read(&mut self, line: &Line) -> Result<Option<String>> {
        let (width, strip) = STRIP.lay_out(line, 1.0);
        let dark_on_white: Vec<f32> = strip.iter().map(|ink| 1.0 - 2.0 * ink).collect();
        let output = self.network.run([3, STRIP.height, width], &dark_on_white.repeat(3))?;
        // The classes are no character, the dictionary and, in most models, a space.
        let listed = self.characters.len();
        let classes = output.shape.last().copied().unwrap_or(0);
        ensure!(
            output.shape.len() == 3 && (listed + 1..=listed + 2).contains(&classes),
            "its output has the shape {:?}, which does not fit a recogniser of {listed} characters",
            output.shape
        );
        let found = characters(output.values.chunks_exact(classes).map(|step| best(step.iter().copied())));
        let text: String =
            found.iter().map(|(class, _)| self.characters.get(*class).map_or(" ", String::as_str)).collect();
        // Only lines that hold some writing come here, so no characters means an unknown script.
        Ok((confidence(&found) >= MIN_CONFIDENCE && !text.trim().is_empty()).then_some(text))
    }
}
