//! Robot suites, read and edited through the crate's public interface.

mod editing;
mod harness;
mod reading;
