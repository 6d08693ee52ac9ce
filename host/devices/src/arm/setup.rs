//! An arm's saved calibration: one JSON file in the arms folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::calibration::{Calibration, MAX_MARKERS, MIN_MARKERS};
use super::geometry::{self, Point, Quad, distance};
use super::grbl::Plotter;
use super::lessons::{KeyboardPage, Patch};
use super::pen::ArmPoint;
use crate::{Address, Error, Options, Result};

const FORMAT: &str = "tapmend-arm";
const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 16 << 20;
/// No desk plotter reaches further.
pub const MAX_REACH_MM: f64 = 2000.0;
/// A fixed scale, so that taught positions survive a change of camera.
pub const PIXELS_PER_MM: f64 = 8.0;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Setup {
    format: String,
    version: u32,
    pub plotter: Plotter,
    pub camera: String,
    /// How long after a change the camera is sure to show it.
    pub camera_lag_ms: u32,
    pub tap_ms: u32,
    pub long_press_ms: u32,
    pub error_mm: f64,
    pub markers: Vec<ArmPoint>,
    pub phones: Vec<Phone>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Phone {
    pub name: String,
    /// Clockwise from the top left.
    pub screen: [ArmPoint; 4],
    /// An `adb:` or `wda:` address of the same phone, for all that a pen cannot do.
    pub paired_with: Option<String>,
    pub(super) bezel: [u8; 4],
    pub(super) icons: BTreeMap<String, Patch>,
    pub(super) keyboard: BTreeMap<String, KeyboardPage>,
}

impl Setup {
    pub fn new(plotter: Plotter, camera: String, markers: Vec<ArmPoint>, calibration: Calibration) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            plotter,
            camera,
            camera_lag_ms: 200,
            tap_ms: 50,
            long_press_ms: crate::Gesture::LONG_PRESS.as_millis() as u32,
            error_mm: calibration.error_mm,
            markers,
            phones: calibration.phones,
        }
    }

    /// The names of the calibrated arms.
    pub fn names(options: &Options) -> Vec<String> {
        let files = options.arms.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut names: Vec<_> =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned())).collect();
        names.sort();
        names
    }

    pub fn path(name: &str, options: &Options) -> Result<PathBuf> {
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_')) {
            return Err(Error::Invalid(format!("`{name}` cannot name an arm; use letters, digits, - and _")));
        }
        let folder = options.arms.as_ref().ok_or_else(|| Error::Invalid("there is no folder for arms".to_owned()))?;
        Ok(folder.join(format!("{name}.json")))
    }

    pub fn load(path: &Path) -> Result<Self> {
        let invalid = |problem: String| Error::Invalid(format!("{}: {problem}", path.display()));
        let mut text = String::new();
        File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_string(&mut text)).map_err(|error| {
            let is_missing = error.kind() == ErrorKind::NotFound;
            invalid(if is_missing {
                "no such arm; run `tapmend device calibrate`".to_owned()
            } else {
                error.to_string()
            })
        })?;
        let text = text.trim_start_matches('\u{feff}');
        let outline: serde_json::Value = serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?;
        if outline["format"] != FORMAT || outline["version"] != VERSION {
            return Err(invalid(format!("not a {FORMAT} file of version {VERSION}; calibrate the arm again")));
        }
        let setup: Self = serde_json::from_str(text).map_err(|error| invalid(error.to_string()))?;
        setup.check().map_err(invalid)?;
        Ok(setup)
    }

    /// The file is replaced whole, and only its owner can read it, since a camera's URL may hold a password.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.check().map_err(Error::Invalid)?;
        let write = || -> io::Result<()> {
            let folder = path.parent().unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&serde_json::to_vec_pretty(self)?)?;
            file.as_file().sync_all()?;
            Ok(file.persist(path).map(drop)?)
        };
        write().map_err(|error| Error::Invalid(format!("cannot write {}: {error}", path.display())))
    }

    /// The calibrated area is what the blocks enclose.
    pub(super) fn encloses(&self, point: ArmPoint) -> bool {
        geometry::surround(&self.markers.iter().map(|&marker| marker.into()).collect::<Vec<Point>>(), point.into())
    }

    fn check(&self) -> Result<(), String> {
        self.plotter.lift.check()?;
        let in_reach = |marker: &ArmPoint| distance((*marker).into(), [0.0; 2]) <= MAX_REACH_MM;
        if !(MIN_MARKERS..=MAX_MARKERS).contains(&self.markers.len()) || !self.markers.iter().all(in_reach) {
            return Err(format!("expected {MIN_MARKERS} to {MAX_MARKERS} markers within {MAX_REACH_MM} mm"));
        }
        if self.tap_ms.max(self.long_press_ms).max(self.camera_lag_ms) > 10_000 {
            return Err("contact times and the camera's lag may be 10000 ms at most".to_owned());
        }
        for phone in &self.phones {
            let (name, [width, height]) = (&phone.name, phone.size_mm());
            if !phone.screen.iter().all(|&corner| self.encloses(corner)) {
                return Err(format!("the marker blocks do not enclose the screen of phone {name}"));
            }
            if width.min(height) < 15.0 || width.max(height) > 500.0 {
                return Err(format!(
                    "phone {name} measures {width:.0} by {height:.0}; are the markers in millimetres?"
                ));
            }
            phone.partner().map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}

impl Phone {
    pub(super) fn new(name: String, screen: [ArmPoint; 4], bezel: [u8; 4]) -> Self {
        Self { name, screen, paired_with: None, bezel, icons: BTreeMap::new(), keyboard: BTreeMap::new() }
    }

    /// Keeps what was taught before a new calibration, if this is a screen of the same size.
    pub fn inherit(&mut self, earlier: &Self) {
        if distance(self.size_mm(), earlier.size_mm()) < 1.0 {
            self.paired_with.clone_from(&earlier.paired_with);
            self.icons.clone_from(&earlier.icons);
            self.keyboard.clone_from(&earlier.keyboard);
        }
    }

    pub fn size_mm(&self) -> [f64; 2] {
        let [top_left, top_right, _, bottom_left] = self.corners();
        [distance(top_left, top_right), distance(top_left, bottom_left)]
    }

    pub(super) fn corners(&self) -> Quad {
        self.screen.map(Point::from)
    }

    pub(super) fn partner(&self) -> Result<Option<Address>> {
        match self.paired_with.as_deref().map(str::parse).transpose()? {
            partner @ (None | Some(Address::Adb(_) | Address::Wda(_))) => Ok(partner),
            Some(_) => Err(Error::Invalid("an arm can be paired with an adb: or a wda: device".to_owned())),
        }
    }
}
