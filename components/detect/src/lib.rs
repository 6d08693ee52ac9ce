//! Finds the elements of a screen in its pixels, and reads their text.

mod area;
mod cache;
mod classical;
#[cfg(feature = "component")]
mod component;
mod fusion;
mod icons;
mod learned;
mod network;
mod raster;
mod regions;
mod text;
mod yolo;

mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "detector",
        generate_all,
        additional_derives: [PartialEq],
    });
}

pub use bindings::exports::tapmend::contract::detection::{
    Detected, Frame, Kind, Method, Reading, Risk, Scene, Settings, TextModel,
};
pub use bindings::tapmend::contract::ui::Rect;

use anyhow::{Context, Result, ensure};

use area::Area;
use cache::Cache;
use icons::IconClassifier;
use network::Network;
use raster::Picture;
use text::Reader;
use yolo::Yolo;

pub struct Detector {
    method: Method,
    model: ElementModel,
    icons: IconClassifier,
    reader: Reader,
    cache: Cache,
    latest: Option<Picture>,
}

enum ElementModel {
    Embedded(Network),
    Yolo(Yolo),
}

/// An element on its way to being `Detected`.
#[derive(Clone, Copy, Debug)]
struct Found {
    area: Area,
    kind: Kind,
    score: f32,
    tappable: bool,
}

impl Detector {
    pub fn open(settings: Settings) -> Result<Self> {
        let model = match settings.element_model {
            Some(onnx) => ElementModel::Yolo(Yolo::load(&onnx).context("cannot use the element model")?),
            None => ElementModel::Embedded(Network::load(learned::MODEL)?),
        };
        Ok(Self {
            method: settings.method,
            model,
            icons: IconClassifier::load()?,
            reader: Reader::load(settings.text_model).context("cannot use the text model")?,
            cache: Cache::new(settings.cached_frames as usize),
            latest: None,
        })
    }

    pub fn detect(&mut self, Frame { width, height, pixels }: Frame) -> Result<Scene> {
        self.latest = None;
        let bytes = u128::from(width) * u128::from(height) * 3;
        ensure!(bytes > 0, "the frame is empty");
        ensure!(bytes == pixels.len() as u128, "a {width}×{height} frame has {bytes} bytes, not {}", pixels.len());
        let picture = Picture { width: width as usize, height: height as usize, bytes: pixels };

        let key = self.cache.key(&picture);
        let scene = match key.as_ref().and_then(|key| self.cache.get(key)) {
            Some(elements) => Scene { elements, cached: true },
            None => {
                let elements = self.examine(&picture)?;
                if let Some(key) = key {
                    self.cache.insert(key, elements.clone());
                }
                Scene { elements, cached: false }
            }
        };
        self.latest = Some(picture);
        Ok(scene)
    }

    pub fn read(&mut self, boxes: &[Rect]) -> Result<Vec<Reading>> {
        let picture = self.latest.as_ref().context("there is no frame to read: call `detect` first")?;
        boxes.iter().map(|bounds| self.reader.read(picture, Area::from(*bounds))).collect()
    }

    fn examine(&mut self, picture: &Picture) -> Result<Vec<Detected>> {
        let mut found = match self.method {
            Method::Classical => classical::detect(picture),
            Method::Learned => self.model.detect(picture)?,
            Method::Fused => fusion::snap(picture, self.model.detect(picture)?),
            Method::Vtest => fusion::vtest(picture.area(), classical::detect(picture), self.model.detect(picture)?),
        };
        found.iter_mut().for_each(|element| element.area = element.area.intersection(picture.area()));
        found.retain(|element| !element.area.is_empty());
        found.sort_by_key(|element| (element.area.top, element.area.left));
        let describe = |element: Found| {
            let risk = self.icons.risk(picture, &element)?;
            let Found { area, kind, score, tappable } = element;
            // A boxy bin can pass for a checkbox at the network's resolution.
            let kind = if risk.is_some() && kind == Kind::Checkbox { Kind::Icon } else { kind };
            Ok(Detected { bounds: area.into(), kind, score, tappable, risk })
        };
        found.into_iter().map(describe).collect()
    }
}

impl ElementModel {
    fn detect(&mut self, picture: &Picture) -> Result<Vec<Found>> {
        match self {
            Self::Embedded(network) => learned::detect(network, picture),
            Self::Yolo(yolo) => yolo.detect(picture),
        }
    }
}

impl Found {
    /// For detectors that can judge tappability only by kind.
    fn new(area: Area, kind: Kind, score: f32) -> Self {
        Self { area, kind, score, tappable: !matches!(kind, Kind::Text | Kind::Image | Kind::Other) }
    }
}
