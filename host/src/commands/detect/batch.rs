//! Examines many images, with a detector for each thread.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPoolBuilder;

use super::{overlay, screenshot};
use crate::sandbox::detector::{self, Detected, Detector, Kind, Reading, Rect, Scene, Settings};

pub struct Job {
    pub files: Vec<PathBuf>,
    /// Where each file's overlay goes.
    pub overlays: Option<Vec<PathBuf>>,
    pub settings: Settings,
    pub read_text: bool,
    /// Read in every image.
    pub boxes: Vec<Rect>,
}

pub struct Screen {
    pub size: (u32, u32),
    pub elements: Vec<(Detected, Option<Reading>)>,
    pub boxes: Vec<(Rect, Reading)>,
    pub cached: bool,
    /// From the decoded image to its boxes.
    pub detection_time: Duration,
}

impl Job {
    /// A result for each file, in order. The outer error is one that no image caused.
    pub fn run(&self, workers: usize) -> Result<Vec<Result<Screen>>> {
        let component = detector::built_in()?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} images, {eta} left")?;
        let progress = ProgressBar::new(self.files.len() as u64).with_style(style);
        let next = AtomicUsize::new(0);
        let work = || -> Result<Vec<_>> {
            let mut detector = Detector::start(&component, &self.settings)?;
            let mut results = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                if index >= self.files.len() {
                    return Ok(results);
                }
                let result = self.examine(&mut detector, index);
                if result.is_err() {
                    detector = Detector::start(&component, &self.settings)?;
                }
                results.push((index, result));
                progress.inc(1);
            }
        };
        let shares = ThreadPoolBuilder::new().num_threads(workers.min(self.files.len())).build()?.broadcast(|_| work());
        progress.finish_and_clear();
        let mut results: Vec<_> = shares.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    fn examine(&self, detector: &mut Detector, index: usize) -> Result<Screen> {
        let frame = screenshot::open(&self.files[index])?;
        let start = Instant::now();
        let Scene { elements, cached } = detector.detect(&frame)?;
        let detection_time = start.elapsed();

        let is_read = |element: &Detected| {
            self.read_text && matches!(element.kind, Kind::Text | Kind::Button | Kind::Input | Kind::Checkbox)
        };
        let boxes: Vec<_> = elements.iter().filter(|element| is_read(element)).map(|element| element.bounds).collect();
        let mut readings = detector.read(&boxes)?.into_iter();
        let boxes = self.boxes.iter().copied().zip(detector.read(&self.boxes)?).collect();
        let size = (frame.width, frame.height);
        if let Some(overlays) = &self.overlays {
            overlay::write(frame, &elements, &overlays[index])?;
        }
        let with_reading = |element| (element, if is_read(&element) { readings.next() } else { None });
        Ok(Screen { size, elements: elements.into_iter().map(with_reading).collect(), boxes, cached, detection_time })
    }
}
