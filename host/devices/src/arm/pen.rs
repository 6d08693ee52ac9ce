use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::geometry::Point;
use crate::Result;

/// Millimetres along the arm's axes, from where it rests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Point", into = "Point")]
pub struct ArmPoint {
    pub x: f64,
    pub y: f64,
}

/// What the pen does while it is down.
#[derive(Clone, Copy, Debug)]
pub enum Stroke {
    Hold(Duration),
    Slide { to: ArmPoint, mm_per_second: f64 },
}

/// All that one make of arm has to supply. Each call returns when the motion has ended, and within a time limit.
/// The pen starts lifted, at rest.
pub trait Pen: Send {
    /// In a straight line; with no speed, as fast as the arm can.
    fn move_to(&mut self, to: ArmPoint, mm_per_second: Option<f64>) -> Result<()>;

    fn down(&mut self) -> Result<()>;

    fn up(&mut self) -> Result<()>;

    /// Lowers the pen, makes the stroke and lifts it. Returns the moment of contact.
    /// An arm that can queue all three should, so that its timing and its lift do not depend on this process.
    fn stroke(&mut self, stroke: Stroke) -> Result<Instant> {
        self.down()?;
        let contact = Instant::now();
        match stroke {
            Stroke::Hold(duration) => thread::sleep(duration),
            Stroke::Slide { to, mm_per_second } => self.move_to(to, Some(mm_per_second))?,
        }
        self.up().map(|()| contact)
    }

    /// Whether the arm found its resting place by switches. If not, it takes wherever it stood to be that place.
    fn is_homed(&self) -> bool {
        false
    }
}

impl From<Point> for ArmPoint {
    fn from([x, y]: Point) -> Self {
        Self { x, y }
    }
}

impl From<ArmPoint> for Point {
    fn from(ArmPoint { x, y }: ArmPoint) -> Self {
        [x, y]
    }
}
