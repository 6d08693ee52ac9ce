//! One arm and its camera, shared in turn by the phones under it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use image::{Rgba, RgbaImage};

use super::calibration::View;
use super::camera::Camera;
use super::carriage::Carriage;
use super::geometry::{Homography, Point, Quad, distance, rectangle};
use super::pen::{ArmPoint, Pen, Stroke};
use super::setup::{PIXELS_PER_MM, Phone, Setup};
use crate::frame::{ResponseWatch, Thumbnail};
use crate::{Error, Options, Response, Result, Settling, interrupt};

/// The pen's own movement is not the app's response, so this much around its tip is ignored.
const PEN_RADIUS_MM: f64 = 9.0;

static OPEN_RIGS: Mutex<BTreeMap<PathBuf, Weak<Mutex<Rig>>>> = Mutex::new(BTreeMap::new());

pub struct Rig {
    pub setup: Setup,
    pub path: PathBuf,
    carriage: Carriage,
    camera: Camera,
    view: View,
}

impl Rig {
    /// The rig that this process already has open, or a new one. Other processes are kept out by the port's lock.
    pub fn shared(
        path: &Path,
        options: &Options,
        open_pen: impl FnOnce(&Setup) -> Result<Box<dyn Pen>>,
    ) -> Result<Arc<Mutex<Self>>> {
        let mut open_rigs = OPEN_RIGS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rig) = open_rigs.get(path).and_then(Weak::upgrade) {
            return Ok(rig);
        }
        let setup = Setup::load(path)?;
        let carriage = Carriage::new(open_pen(&setup)?, path)?;
        let mut camera = Camera::new(&setup.camera, options.timeout);
        let (_, picture) = camera.frame_after(Instant::now() + milliseconds(setup.camera_lag_ms))?;
        let view = View::find(&picture, &setup.markers)?;
        let rig = Arc::new(Mutex::new(Self { setup, path: path.to_owned(), carriage, camera, view }));
        open_rigs.insert(path.to_owned(), Arc::downgrade(&rig));
        Ok(rig)
    }

    /// The screen of phone `index`, with `corners` as its corners.
    pub fn photograph(&mut self, index: usize, corners: Quad) -> Result<RgbaImage> {
        self.carriage.rest()?;
        let picture = self.fresh_frame()?;
        let phone: &Phone = &self.setup.phones[index];
        if !self.view.still_shows(&picture, phone) {
            self.view = View::find(&picture, &self.setup.markers)?;
        }
        if !self.view.still_shows(&picture, phone) {
            let advice = "put it back, or run `tapmend device calibrate`";
            return Err(Error::Refused(format!("phone {} has moved since it was calibrated; {advice}", phone.name)));
        }
        self.rectified(&picture, corners)
    }

    pub fn stroke(&mut self, from: ArmPoint, stroke: Stroke) -> Result<Instant> {
        self.check_inside(from)?;
        if let Stroke::Slide { to, .. } = stroke {
            self.check_inside(to)?;
        }
        self.carriage.stroke(from, stroke)
    }

    /// The arm stays where it is throughout, so that what it hides does not change.
    pub fn timed_tap(&mut self, at: ArmPoint, corners: Quad, settling: Settling) -> Result<Response> {
        self.check_inside(at)?;
        self.carriage.move_to(at)?;
        let (width, height) = picture_size(corners);
        let to_screen = Homography::fit(&corners, &rectangle(width.into(), height.into()));
        let tip = to_screen.ok_or_else(misshapen)?.apply(at.into());
        let before = self.fresh_frame()?;
        let mut watch = ResponseWatch::new(self.thumbnail(&before, corners, tip)?, settling);
        let contact = self.stroke(at, Stroke::Hold(milliseconds(self.setup.tap_ms)))?;
        let mut seen_until = contact;
        loop {
            interrupt::check()?;
            let (arrived, picture) = self.camera.frame_after(seen_until)?;
            seen_until = arrived;
            if let Some(response) = watch.see(arrived - contact, self.thumbnail(&picture, corners, tip)?) {
                return Ok(response);
            }
        }
    }

    fn check_inside(&self, point: ArmPoint) -> Result<()> {
        let outside = || Error::Invalid(format!("({:.1}, {:.1}) mm is outside the calibrated area", point.x, point.y));
        self.setup.encloses(point).then_some(()).ok_or_else(outside)
    }

    fn fresh_frame(&mut self) -> Result<RgbaImage> {
        Ok(self.camera.frame_after(Instant::now() + milliseconds(self.setup.camera_lag_ms))?.1)
    }

    fn rectified(&self, picture: &RgbaImage, corners: Quad) -> Result<RgbaImage> {
        self.view.screen(picture, corners, picture_size(corners)).ok_or_else(misshapen)
    }

    fn thumbnail(&self, picture: &RgbaImage, corners: Quad, tip: Point) -> Result<Thumbnail> {
        let mut screen = self.rectified(picture, corners)?;
        for (x, y, pixel) in screen.enumerate_pixels_mut() {
            if (f64::from(x) - tip[0]).abs().max((f64::from(y) - tip[1]).abs()) < PEN_RADIUS_MM * PIXELS_PER_MM {
                *pixel = Rgba([0; 4]);
            }
        }
        Ok(Thumbnail::of(&screen))
    }
}

pub fn picture_size([top_left, top_right, _, bottom_left]: Quad) -> (u32, u32) {
    let pixels = |to| (distance(top_left, to) * PIXELS_PER_MM).round() as u32;
    (pixels(top_right), pixels(bottom_left))
}

pub fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

pub fn misshapen() -> Error {
    Error::Invalid("the calibrated screen is not a rectangle; run `tapmend device calibrate`".to_owned())
}
