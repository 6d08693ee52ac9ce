use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value};

/// How to reach a device, and how long to wait for it. Each driver reads the fields that concern it.
#[derive(Clone)]
pub struct Options {
    /// The longest that one request may take. Installing an app and opening a session get ten times as long.
    pub timeout: Duration,
    /// How long to keep trying after a failure that may pass, such as a loose cable.
    pub patience: Duration,
    pub settling: Settling,
    /// The port of the adb server on this machine; `ANDROID_ADB_SERVER_PORT` or 5037 by default.
    pub adb_port: u16,
    /// The capabilities for an Appium session.
    pub capabilities: Map<String, Value>,
    /// Origins that a `web:` page may navigate to, besides its own.
    pub allowed_origins: Vec<String>,
    /// Whether a `web:` page is also denied scripts, images and data from other origins.
    pub block_outside_requests: bool,
    /// The folder that holds calibrated arms.
    pub arms: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
pub struct Settling {
    /// How long the screen must stay the same to count as settled.
    pub quiet: Duration,
    /// When to stop waiting for that, since a video never settles.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            patience: Duration::from_secs(15),
            settling: Settling { quiet: Duration::from_millis(200), timeout: Duration::from_secs(5) },
            adb_port: std::env::var("ANDROID_ADB_SERVER_PORT").ok().and_then(|port| port.parse().ok()).unwrap_or(5037),
            capabilities: Map::new(),
            allowed_origins: Vec::new(),
            block_outside_requests: false,
            arms: None,
        }
    }
}

/// Installing an app or opening a session in a device cloud takes minutes.
pub(crate) const SLOW_REQUEST_FACTOR: u32 = 10;
