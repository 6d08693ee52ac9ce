//! A user's own detector, exported to ONNX from YOLO.

use anyhow::{Result, bail, ensure};

use crate::area::Area;
use crate::learned::merge_duplicates;
use crate::network::{Network, Output, best};
use crate::raster::Picture;
use crate::{Found, Kind};

// Ultralytics' defaults.
const DEFAULT_SIDE: usize = 640;
const MIN_SCORE: f32 = 0.25;
const PADDING: f32 = 114.0 / 255.0;
const MAX_FINAL_BOXES: usize = 300;

const MAX_SIDE: usize = 4096;

pub struct Yolo {
    network: Network,
    width: usize,
    height: usize,
    kinds: Vec<Kind>,
}

impl Yolo {
    pub fn load(onnx: &[u8]) -> Result<Self> {
        let network = Network::load(onnx)?;
        let [height, width] = [2, 3].map(|axis| network.input_size(axis).unwrap_or(DEFAULT_SIDE));
        ensure!(width.max(height) <= MAX_SIDE, "its input of {width}×{height} is over {MAX_SIDE} pixels a side");
        // Ultralytics stores a Python dictionary: {0: 'button', 1: 'text'}.
        let kinds = network.metadata("names").unwrap_or_default().split(':').skip(1).map(kind_named).collect();
        let mut yolo = Self { network, width, height, kinds };
        yolo.detect(&Picture { width: 1, height: 1, bytes: vec![0; 3] })?;
        Ok(yolo)
    }

    pub fn detect(&mut self, picture: &Picture) -> Result<Vec<Found>> {
        let scale = (self.width as f32 / picture.width as f32).min(self.height as f32 / picture.height as f32);
        let [width, height] =
            [picture.width, picture.height].map(|side| ((side as f32 * scale).round() as usize).max(1));
        let (left, top) = ((self.width - width) / 2, (self.height - height) / 2);
        let small = picture.resized(picture.area(), width, height);
        let mut input = vec![PADDING; 3 * self.width * self.height];
        for (index, &byte) in small.bytes.iter().enumerate() {
            let (channel, x, y) = (index % 3, index / 3 % width, index / 3 / width);
            input[(channel * self.height + top + y) * self.width + left + x] = f32::from(byte) / 255.0;
        }

        let output = self.network.run([3, self.height, self.width], &input)?;
        let found = |(edges, (class, score)): Proposal| {
            let origin = [left as f32, top as f32];
            let area = Area::rounded(std::array::from_fn(|side| (edges[side] - origin[side % 2]) / scale));
            let kind = self.kinds.get(class).copied().unwrap_or(Kind::Other);
            // A class that we cannot name is still something that the user trained the model to find.
            Found { area, kind, score: score.min(1.0), tappable: !matches!(kind, Kind::Text | Kind::Image) }
        };
        let likely = proposals(&output)?.into_iter().filter(|(_, (_, score))| *score >= MIN_SCORE);
        Ok(merge_duplicates(likely.map(found).collect(), MIN_SCORE))
    }
}

/// Edges in the input's pixels, with a class and its score.
type Proposal = ([f32; 4], (usize, f32));

fn proposals(Output { shape, values }: &Output) -> Result<Vec<Proposal>> {
    let around =
        |[x, y, width, height]: [f32; 4]| [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0];
    Ok(match shape[..] {
        // YOLOv10 and later: final boxes, as edges, score and class.
        [1, ..=MAX_FINAL_BOXES, 6] => {
            let rows = values.as_chunks().0.iter();
            rows.map(|&[left, top, right, bottom, score, class]| ([left, top, right, bottom], (class as usize, score)))
                .collect()
        }
        // YOLOv8 and YOLO11: a column for each box, as centre, size and class scores.
        [1, rows @ (5..), boxes] if rows < boxes => {
            let column = |index: usize| {
                let value = |row: usize| values[row * boxes + index];
                (around(std::array::from_fn(value)), best((4..rows).map(value)))
            };
            (0..boxes).map(column).collect()
        }
        // YOLOv5: a row for each box, as centre, size, objectness and class scores.
        [1, _, columns @ (6..)] => {
            let row =
                |row: &[f32]| (around([row[0], row[1], row[2], row[3]]), best(row[5..].iter().map(|p| p * row[4])));
            values.chunks_exact(columns).map(row).collect()
        }
        _ => bail!("its output has the shape {shape:?}, which is not that of a YOLO detector"),
    })
}

fn kind_named(name: &str) -> Kind {
    const WORDS: [(&[&str], Kind); 7] = [
        (&["check", "radio"], Kind::Checkbox),
        (&["switch", "toggle"], Kind::Switch),
        (&["button"], Kind::Button),
        (&["input", "edit", "field", "textbox"], Kind::Input),
        (&["icon"], Kind::Icon),
        (&["image", "picture", "photo"], Kind::Image),
        (&["text", "label", "link", "heading"], Kind::Text),
    ];
    let name = name.to_lowercase();
    WORDS.iter().find(|(words, _)| words.iter().any(|word| name.contains(word))).map_or(Kind::Other, |(_, kind)| *kind)
}
