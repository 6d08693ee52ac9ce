//! Passes what a device shows through the detector to the planner and the checker.

use anyhow::{Result, bail};
use tapmend_devices::{Device, Error, RgbaImage};

use crate::sandbox::detector::{self, Detected, Detector, Kind};
use crate::sandbox::planner::planning::{Cause, Decision, Reading, Sighting, Step};
use crate::sandbox::planner::sight::{Frame, Hierarchy, Mark, Observation, Risk};
use crate::sandbox::planner::{Checker, Planner, Rect};

pub struct Eyes {
    /// None for a strategy that does not look.
    pub detector: Option<Detector>,
    pub planner: Planner,
    pub checker: Checker,
    pub uses_hierarchy: bool,
}

/// One look at the app, and what the planner makes of it.
pub struct Seen {
    /// Empty, like the observation's pixels, for a strategy that does not look.
    pub image: RgbaImage,
    pub observation: Observation,
    pub activity: Option<String>,
    pub was_cached: bool,
    pub sighting: Option<Sighting>,
    pub next: Next,
}

pub enum Next {
    Act(Step),
    Finished,
    Frozen,
}

impl Eyes {
    /// The size is given apart, since a strategy that does not look has no image.
    pub fn look(
        &mut self,
        device: &mut Device,
        (image, (width, height)): (RgbaImage, (u32, u32)),
        activity: Option<String>,
        cause: Cause,
    ) -> Result<Seen> {
        let (mut pixels, mut marks, mut hierarchy, mut was_cached) = (Vec::new(), Vec::new(), None, false);
        if let Some(detector) = &mut self.detector {
            hierarchy = match self.uses_hierarchy.then(|| device.hierarchy()) {
                Some(Ok(dump)) => Some(Hierarchy { dump: dump.xml, pixels_per_unit: dump.pixels_per_unit }),
                // uiautomator gives up on a screen that never rests.
                None | Some(Err(Error::BadCapture(_) | Error::Refused(_))) => None,
                Some(Err(error)) => return Err(error.into()),
            };
            pixels = image.pixels().flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
            let frame = detector::Frame { width, height, pixels };
            let scene = detector.detect(&frame)?;
            (pixels, marks, was_cached) = (frame.pixels, scene.elements.iter().map(mark).collect(), scene.cached);
        }
        let frame = Frame { width, height, pixels };
        let observation =
            Observation { frame, marks, hierarchy, activity: activity.clone().filter(|_| self.uses_hierarchy) };
        self.planner.see(&observation, cause)?;
        let next = self.next()?;
        Ok(Seen { image, observation, activity, was_cached, sighting: self.planner.sighting()?, next })
    }

    fn next(&mut self) -> Result<Next> {
        loop {
            let (boxes, detector) = match (self.planner.next()?, &mut self.detector) {
                (Decision::Act(step), _) => return Ok(Next::Act(step)),
                (Decision::Finished, _) => return Ok(Next::Finished),
                (Decision::Frozen, _) => return Ok(Next::Frozen),
                (Decision::Read(boxes), Some(detector)) if !boxes.is_empty() => (boxes, detector),
                (Decision::Read(_), _) => bail!("the planner asked for a reading where there is nothing to read"),
            };
            let boxes = boxes.iter().map(|&Rect { x, y, width, height }| detector::Rect { x, y, width, height });
            let readings = detector.read(&boxes.collect::<Vec<_>>())?.into_iter().map(|reading| match reading {
                detector::Reading::Text(text) => Reading::Text(text),
                detector::Reading::Blank => Reading::Blank,
                detector::Reading::Unread => Reading::Unread,
            });
            self.planner.read(&readings.collect::<Vec<_>>())?;
        }
    }
}

fn mark(found: &Detected) -> Mark {
    let detector::Rect { x, y, width, height } = found.bounds;
    let kind = match found.kind {
        Kind::Text => "text",
        Kind::Icon => "icon",
        Kind::Button => "button",
        Kind::Input => "input",
        Kind::Image => "image",
        Kind::Checkbox => "checkbox",
        Kind::Switch => "switch",
        Kind::Other => "other",
    };
    let icon = found.risk.map(|risk| match risk {
        detector::Risk::Delete => Risk::Delete,
        detector::Risk::Pay => Risk::Pay,
        detector::Risk::Send => Risk::Send,
        detector::Risk::Call => Risk::Call,
        detector::Risk::LogOut => Risk::LogOut,
    });
    Mark { bounds: Rect { x, y, width, height }, kind: kind.to_owned(), tappable: found.tappable, icon }
}
