//! Recognises the icons of risky actions. training/detect/train_icons.py defines the network's input.

use anyhow::Result;

use crate::area::Area;
use crate::network::{Network, likeliest};
use crate::raster::Picture;
use crate::{Found, Kind, Risk};

const RISKS: [Risk; 5] = [Risk::Delete, Risk::Pay, Risk::Send, Risk::Call, Risk::LogOut];
const SIDE: usize = 32;
/// The share of the patch that the icon fills.
const FILL: f32 = 0.8;
const MAX_ASPECT: f32 = 2.5;

pub struct IconClassifier(Network);

impl IconClassifier {
    pub fn load() -> Result<Self> {
        Network::load(include_bytes!("../models/icons.onnx")).map(Self)
    }

    pub fn risk(&mut self, picture: &Picture, element: &Found) -> Result<Option<Risk>> {
        let Found { area, kind, .. } = *element;
        let compact = (1.0 / MAX_ASPECT..MAX_ASPECT).contains(&area.aspect());
        let small = area.width().max(area.height()) as usize <= picture.width.min(picture.height) / 4;
        if !matches!(kind, Kind::Text | Kind::Input | Kind::Switch)
            && compact
            && small
            && let Some(risk) = self.classify(picture, area)?
        {
            return Ok(Some(risk));
        }
        // A button's icon may be a small part of it.
        match kind {
            Kind::Button => crate::text::lone_mark(picture, area).map_or(Ok(None), |mark| self.classify(picture, mark)),
            _ => Ok(None),
        }
    }

    fn classify(&mut self, picture: &Picture, icon: Area) -> Result<Option<Risk>> {
        let side = (icon.width().max(icon.height()) as f32 / FILL) as i32;
        let square = icon.grown((side - icon.width() + 1) / 2, (side - icon.height() + 1) / 2);
        let mut ink = picture.ink(square, picture.border_colour(icon.grown(side / 10, side / 10)));
        // A narrow icon's square reaches into its neighbours.
        let own = icon.grown(side / 10, side / 10).moved(-square.left, -square.top);
        for (y, row) in (0..).zip(ink.bytes.chunks_exact_mut(ink.width)) {
            let outside = (0..).zip(row).filter(|(x, _)| !own.contains(Area::new(*x, y, x + 1, y + 1)));
            outside.for_each(|(_, level)| *level = 0);
        }
        let patch = ink.resized(ink.area(), SIDE, SIDE).bytes;
        let peak = f32::from(patch.iter().copied().fold(1, u8::max));
        let input: Vec<f32> = patch.iter().map(|&level| f32::from(level) / peak).collect();
        let (class, _) = likeliest(self.0.run([1, SIDE, SIDE], &input)?.values.into_iter());
        Ok(class.checked_sub(1).map(|index| RISKS[index]))
    }
}
