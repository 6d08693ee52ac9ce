//! The options of every command that opens a device.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Map, Value};
use tapmend_devices::{Address, Device, Options};

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct Connection {
    /// adb:SERIAL, wda:URL, appium:URL, web:URL or arm:NAME
    // Parsed later, since clap would print a password along with a mistake in its URL.
    #[arg(long, global = true, env = "TAPMEND_DEVICE", hide_env_values = true)]
    device: Option<String>,
    /// Appium's capabilities, as JSON or a JSON file
    #[arg(long, global = true, value_name = "JSON", env = "TAPMEND_CAPABILITIES", hide_env_values = true)]
    capabilities: Option<String>,
    /// Another origin that a web: page may go to
    #[arg(long, global = true, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Also deny a web: page scripts, images and data from other origins
    #[arg(long, global = true)]
    block_outside_requests: bool,
    /// The longest that one request to the device may take
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 30, value_parser = 1..=3600)]
    device_timeout: i64,
}

impl Connection {
    pub fn open(&self) -> Result<Device> {
        let address = self.address()?;
        // The browser's profile and Appium's session are cleaned up only on an orderly way out.
        if matches!(address, Address::Web(_) | Address::Appium(_)) {
            tapmend_devices::catch_interrupts();
        }
        Device::open(&address, &self.options()?).with_context(|| format!("cannot open {address}"))
    }

    pub fn is_named(&self) -> bool {
        self.device.is_some()
    }

    /// As the user gave it, credentials included.
    pub fn written(&self) -> Option<&str> {
        self.device.as_deref()
    }

    pub fn address(&self) -> Result<Address> {
        Ok(self.device.as_ref().context("name a device with --device; `tapmend device list` shows them")?.parse()?)
    }

    pub fn options(&self) -> Result<Options> {
        let timeout = Duration::from_secs(self.device_timeout.unsigned_abs());
        Ok(Options {
            timeout,
            patience: timeout / 2,
            capabilities: self.capabilities.as_deref().map(read_capabilities).transpose()?.unwrap_or_default(),
            allowed_origins: self.allow_origin.clone(),
            block_outside_requests: self.block_outside_requests,
            arms: std::env::var_os("TAPMEND_ARMS")
                .map(PathBuf::from)
                .or(dirs::config_dir().map(|all| all.join("tapmend/arms"))),
            ..Options::default()
        })
    }
}

/// No message quotes the text, which may hold a cloud's key.
fn read_capabilities(given: &str) -> Result<Map<String, Value>> {
    let (source, text) = match given.contains('{') {
        true => ("--capabilities", given.to_owned()),
        false => (given, std::fs::read_to_string(given).with_context(|| format!("cannot read {given}"))?),
    };
    let parsed =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).with_context(|| format!("{source} is not JSON"))?;
    match parsed {
        Value::Object(capabilities) => Ok(capabilities),
        _ => anyhow::bail!("{source} must hold one JSON object"),
    }
}
