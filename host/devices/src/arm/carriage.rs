//! Keeps a pen safe: lifted after any error, and back at rest when we are done with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::geometry::distance;
use super::pen::{ArmPoint, Pen, Stroke};
use super::setup::MAX_REACH_MM;
use crate::{Error, Result, interrupt};

pub struct Carriage {
    pen: Box<dyn Pen>,
    /// `None` after a failed move.
    position: Option<ArmPoint>,
    /// Exists while an arm with no switches is away from rest. If this process dies then, the next one would take
    /// the wrong place for its origin and drive outside the calibrated area.
    away_file: Option<PathBuf>,
}

impl Carriage {
    /// `setup_path` is where the arm's calibration is, or will be, saved.
    pub fn new(pen: Box<dyn Pen>, setup_path: &Path) -> Result<Self> {
        interrupt::catch_interrupts();
        let away_file = (!pen.is_homed()).then(|| away_file(setup_path));
        if away_file.as_ref().is_some_and(|file| file.exists()) {
            let name = setup_path.file_stem().unwrap_or_default().display();
            return Err(Error::Refused(format!(
                "the arm did not return to rest last time, and has no switches to find it by; push it there with \
                 the pen lifted, then run `tapmend device rested --device arm:{name}`"
            )));
        }
        Ok(Self { pen, position: Some(ArmPoint::default()), away_file })
    }

    /// Takes the operator's word that the arm is at rest.
    pub fn mark_rested(setup_path: &Path) -> Result<()> {
        let file = away_file(setup_path);
        if file.exists() { fs::remove_file(&file).map_err(|error| unwritable(&file, &error)) } else { Ok(()) }
    }

    pub fn position(&self) -> Option<ArmPoint> {
        self.position
    }

    /// With the pen lifted.
    pub fn move_to(&mut self, to: ArmPoint) -> Result<()> {
        if !(0.0..=MAX_REACH_MM).contains(&distance(to.into(), [0.0; 2])) {
            return Err(Error::Invalid(format!("({}, {}) is out of any arm's reach", to.x, to.y)));
        }
        interrupt::check()?;
        if let Some(file) = self.away_file.as_ref().filter(|file| !file.exists()) {
            let created = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(file, ""));
            created.map_err(|error| unwritable(file, &error))?;
        }
        self.guarded(to, |pen| pen.move_to(to, None))
    }

    pub(super) fn stroke(&mut self, from: ArmPoint, stroke: Stroke) -> Result<Instant> {
        self.move_to(from)?;
        interrupt::check()?;
        let end = if let Stroke::Slide { to, .. } = stroke { to } else { from };
        self.guarded(end, |pen| pen.stroke(stroke))
    }

    /// Moves out of the camera's view. Unlike other moves, this one is made even after Ctrl-C.
    pub fn rest(&mut self) -> Result<()> {
        let rest = ArmPoint::default();
        if self.position != Some(rest) {
            self.guarded(rest, |pen| pen.up().and_then(|()| pen.move_to(rest, None)))?;
        }
        if let Some(file) = &self.away_file {
            let _ = fs::remove_file(file);
        }
        Ok(())
    }

    fn guarded<T>(&mut self, end: ArmPoint, motion: impl FnOnce(&mut dyn Pen) -> Result<T>) -> Result<T> {
        self.position = None;
        let outcome = motion(self.pen.as_mut()).map_err(Error::midway);
        match outcome {
            Ok(_) => self.position = Some(end),
            Err(_) => _ = self.pen.up(),
        }
        outcome
    }
}

impl Drop for Carriage {
    fn drop(&mut self) {
        let _ = self.rest();
    }
}

fn away_file(setup_path: &Path) -> PathBuf {
    setup_path.with_extension("away")
}

fn unwritable(file: &Path, error: &std::io::Error) -> Error {
    Error::Invalid(format!("cannot write {}: {error}", file.display()))
}
