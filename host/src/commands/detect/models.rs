//! The options that choose a detection method and models.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use saphyr_parser::{Event, Parser};

use crate::sandbox::detector::{Method, Settings, TextModel};

const MAX_MODEL_BYTES: u64 = 500_000_000;

#[derive(Args)]
pub struct DetectorArguments {
    /// How elements are found
    #[arg(long, value_enum, default_value_t = MethodName::Fused)]
    method: MethodName,
    /// A YOLO-format ONNX model to use in place of the embedded network
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A PP-OCR recognition model (an ONNX file or its folder) for scripts other than Latin; implies --text
    #[arg(long, value_name = "PATH")]
    text_model: Option<PathBuf>,
    /// Reuse the boxes of up to this many earlier images, where one looks the same
    #[arg(long, value_name = "FRAMES", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=512))]
    cache: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// The network's boxes, moved onto the edges in the image
    Fused,
    /// The network alone
    Learned,
    /// Gradients and connected regions alone
    Classical,
    /// The VTEST paper's rule for joining classical and learned boxes
    Vtest,
}

impl DetectorArguments {
    pub fn settings(&self) -> Result<Settings> {
        let method = match self.method {
            MethodName::Fused => Method::Fused,
            MethodName::Learned => Method::Learned,
            MethodName::Classical => Method::Classical,
            MethodName::Vtest => Method::Vtest,
        };
        ensure!(method != Method::Classical || self.model.is_none(), "--method classical uses no --model");
        Ok(Settings {
            method,
            element_model: self.model.as_deref().map(read_model).transpose()?,
            text_model: self.text_model.as_deref().map(text_model).transpose()?,
            cached_frames: self.cache,
        })
    }

    pub fn has_text_model(&self) -> bool {
        self.text_model.is_some()
    }
}

fn read_model(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        ensure!(fs::metadata(path)?.len() <= MAX_MODEL_BYTES, "it is over {} MB", MAX_MODEL_BYTES / 1_000_000);
        Ok(fs::read(path)?)
    };
    read().with_context(|| format!("cannot read the model {}", path.display()))
}

/// A folder holds one model. Its characters are in PaddleOCR's `inference.yml`, a dictionary, or the model itself.
fn text_model(path: &Path) -> Result<TextModel> {
    if !path.is_dir() {
        return Ok(TextModel { onnx: read_model(path)?, characters: None });
    }
    let onnx = only_file(path, ".onnx", &[""])?.with_context(|| format!("{} holds no .onnx file", path.display()))?;
    let characters = match only_file(path, "inference.yml", &[""])? {
        Some(file) => Some(read_characters(&file, configured_characters)?),
        None => {
            only_file(path, ".txt", &["dict", "keys"])?.map(|file| read_characters(&file, dictionary)).transpose()?
        }
    };
    Ok(TextModel { onnx: read_model(&onnx)?, characters })
}

fn read_characters(file: &Path, parse: fn(&str) -> Result<Vec<String>>) -> Result<Vec<String>> {
    let read = || parse(fs::read_to_string(file)?.trim_start_matches('\u{feff}'));
    read().with_context(|| format!("cannot read the characters in {}", file.display()))
}

fn dictionary(text: &str) -> Result<Vec<String>> {
    Ok(text.lines().filter(|line| !line.is_empty()).map(String::from).collect())
}

fn configured_characters(yaml: &str) -> Result<Vec<String>> {
    let mut characters = None;
    for event in Parser::new_from_str(yaml) {
        match (event?.0, &mut characters) {
            (Event::Scalar(key, ..), None) if key == "character_dict" => characters = Some(Vec::new()),
            (Event::Scalar(character, ..), Some(characters)) => characters.push(character.into_owned()),
            (Event::SequenceEnd, Some(_)) => break,
            _ => {}
        }
    }
    characters.context("it has no `character_dict`, so this is not a recognition model")
}

fn only_file(folder: &Path, ending: &str, words: &[&str]) -> Result<Option<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.ends_with(ending) && !name.starts_with('.') && words.iter().any(|word| name.contains(word)) {
            files.push(entry.path());
        }
    }
    if let [first, second, ..] = &files[..] {
        bail!("cannot choose between {} and {}: keep one in the folder", first.display(), second.display());
    }
    Ok(files.pop())
}
