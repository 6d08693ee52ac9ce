//! Exports `Project` as the `repairer` world.

use std::cell::RefCell;

use tapmend_types::changes::{AppChanges, Observation};
use tapmend_types::decisions::Decision;
use tapmend_types::files::{Area, Fault, File, FileName};
use tapmend_types::findings::Report;
use tapmend_types::jobs::{Inputs, Inventory, Options};

use crate::Project;

wit_bindgen::generate!({
    path: "../../wit",
    world: "repairer",
    with: {
        "tapmend:contract/ui@0.1.0": tapmend_types::ui,
        "tapmend:contract/files@0.1.0": tapmend_types::files,
        "tapmend:contract/changes@0.1.0": tapmend_types::changes,
        "tapmend:contract/findings@0.1.0": tapmend_types::findings,
        "tapmend:contract/decisions@0.1.0": tapmend_types::decisions,
        "tapmend:contract/jobs@0.1.0": tapmend_types::jobs,
    },
});

use exports::tapmend::contract::repair::{Guest, GuestProject};

struct Repairer;
export!(Repairer);

impl Guest for Repairer {
    type Project = RefCell<Project>;

    fn read_decisions(content: Vec<u8>) -> Result<Vec<Decision>, Fault> {
        crate::read_decisions(&content)
    }

    fn write_decisions(decisions: Vec<Decision>) -> String {
        crate::write_decisions(&decisions)
    }
}

impl GuestProject for RefCell<Project> {
    fn new(inputs: Inputs) -> Self {
        RefCell::new(Project::new(inputs))
    }

    fn wanted(&self) -> Result<Vec<FileName>, Fault> {
        self.borrow_mut().wanted()
    }

    fn add(&self, files: Vec<File>) -> Result<(), Fault> {
        self.borrow_mut().add(files)
    }

    fn repair(&self, options: Options) -> Result<Report, Fault> {
        self.borrow_mut().repair(&options)
    }

    fn diff(&self, decisions: Vec<Decision>) -> Result<AppChanges, Fault> {
        self.borrow_mut().diff(&decisions)
    }

    fn check(&self, appium_library: Option<(u32, u32)>) -> Result<Inventory, Fault> {
        self.borrow().check(appium_library)
    }

    fn save_model(&self, version: Area) -> Result<String, Fault> {
        self.borrow().save_model(version)
    }

    fn observation(&self, index: u32) -> Option<Observation> {
        self.borrow().observation(index)
    }
}
