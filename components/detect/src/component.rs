//! Exports the library as the `detector` world.

use std::cell::RefCell;

use crate::bindings::exports::tapmend::contract::detection::{Guest, GuestSession, Session};
use crate::{Detector, Frame, Reading, Rect, Scene, Settings, bindings};

struct Component(RefCell<Detector>);

bindings::export!(Component with_types_in bindings);

impl Guest for Component {
    type Session = Self;
}

impl GuestSession for Component {
    fn open(settings: Settings) -> Result<Session, String> {
        Ok(Session::new(Self(RefCell::new(Detector::open(settings).map_err(message)?))))
    }

    fn detect(&self, frame: Frame) -> Result<Scene, String> {
        self.0.borrow_mut().detect(frame).map_err(message)
    }

    fn read(&self, boxes: Vec<Rect>) -> Result<Vec<Reading>, String> {
        self.0.borrow_mut().read(&boxes).map_err(message)
    }
}

fn message(error: anyhow::Error) -> String {
    format!("{error:#}")
}
