//! Robot suites, read and edited through the crate's public interface.

mod against_robot;
mod editing;
mod harness;
mod imports;
mod limits;
mod properties;
mod reading;
mod variables;
