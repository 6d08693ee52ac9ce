//! Phones, browsers and robot arms behind one blocking interface.
//!
//! [`Device::open`] takes an [`Address`] such as `adb:SERIAL`. A [`Driver`] speaks one protocol and makes one
//! attempt at each request; the [`Device`] above it retries, waits for the screen to settle, and converts
//! screenshot pixels to the driver's own units.

pub mod adb;
mod address;
pub mod arm;
mod device;
mod driver;
mod error;
mod frame;
mod interrupt;
mod logcat;
mod options;
pub mod web;
mod webdriver;

pub use address::Address;
pub use device::{Device, Hierarchy, PixelPoint, Screenshot, Settled};
pub use driver::{Ability, Alert, Crash, CrashKind, Driver, Foreground, Gesture, Key, TouchArea, TouchPoint};
pub use error::{Error, Result};
pub use frame::Response;
pub use image::RgbaImage;
pub use interrupt::{catch_interrupts, interrupted};
pub use options::{Options, Settling};

/// A program on the `PATH`, or at the path given.
pub fn find_program(name: &str) -> Option<std::path::PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file())
}
