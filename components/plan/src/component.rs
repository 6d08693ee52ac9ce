//! Exports the library as the `planner` and `checker` worlds.

use std::cell::RefCell;

use crate::bindings::exports::tapmend::contract::{checking, planning};
use crate::{
    Avoided, Cause, Decision, Defect, Exploration, Inspection, Observation, Reading, Settings, Sighting, Target,
};

pub struct Explorer;

impl planning::Guest for Explorer {
    type Exploration = RefCell<Exploration>;
}

impl checking::Guest for Explorer {
    type Inspection = RefCell<Inspection>;
}

impl planning::GuestExploration for RefCell<Exploration> {
    fn open(settings: Settings) -> Result<planning::Exploration, String> {
        Exploration::open(settings).map(|exploration| planning::Exploration::new(RefCell::new(exploration)))
    }

    fn see(&self, observation: Observation, cause: Cause) {
        self.borrow_mut().see(&observation, cause);
    }

    fn derailed(&self) {
        self.borrow_mut().derailed();
    }

    fn next(&self) -> Decision {
        self.borrow_mut().decide()
    }

    fn read(&self, readings: Vec<Reading>) {
        self.borrow_mut().read(readings);
    }

    fn sighting(&self) -> Option<Sighting> {
        self.borrow().sighting()
    }

    fn avoided(&self) -> Vec<Avoided> {
        self.borrow().avoided().to_vec()
    }

    fn answer_alert(&self, text: String, buttons: Vec<String>) -> Option<String> {
        self.borrow().answer_alert(&text, &buttons)
    }

    fn reproduce(&self, attempts: u32) {
        self.borrow_mut().reproduce(attempts);
    }

    fn attempt(&self, last_worked: bool) -> bool {
        self.borrow_mut().attempt(last_worked)
    }
}

impl checking::GuestInspection for RefCell<Inspection> {
    fn new() -> Self {
        Self::default()
    }

    fn check(&self, observation: Observation, tapped: Option<Target>) -> Vec<Defect> {
        self.borrow_mut().check(&observation, tapped.as_ref())
    }
}
