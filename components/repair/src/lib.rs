//! Repairs test suites from evidence of two app versions. `Project` mirrors the `repair` interface of `wit/`.

#[cfg(feature = "component")]
mod component;

use tapmend_types::changes::{AppChanges, Observation};
use tapmend_types::decisions::Decision;
use tapmend_types::files::{Area, Fault, File, FileName};
use tapmend_types::findings::Report;
use tapmend_types::jobs::{Inputs, Inventory, Options};

pub const DECISIONS_FILE: &str = "tapmend-decisions.json";
pub const DEFAULT_MAX_PATH: u32 = 4;
pub struct Project;
impl Project {
    pub fn new(_: Inputs) -> Self {
        Self
    }
    pub fn wanted(&mut self) -> Result<Vec<FileName>, Fault> {
        todo!()
    }
    pub fn add(&mut self, _: Vec<File>) -> Result<(), Fault> {
        todo!()
    }
    pub fn repair(&mut self, _: &Options) -> Result<Report, Fault> {
        todo!()
    }
    pub fn diff(&mut self, _: &[Decision]) -> Result<AppChanges, Fault> {
        todo!()
    }
    pub fn check(&self) -> Result<Inventory, Fault> {
        todo!()
    }
    pub fn save_model(&self, _: Area) -> Result<String, Fault> {
        todo!()
    }
    pub fn observation(&self, _: u32) -> Option<Observation> {
        todo!()
    }
}
pub fn read_decisions(_: &[u8]) -> Result<Vec<Decision>, Fault> {
    todo!()
}
pub fn write_decisions(_: &[Decision]) -> String {
    todo!()
}
