//! `tapmend doctor`: which kinds of device this machine can drive, and how to get the rest.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use serde_json::json;
use tapmend_devices::adb::Server;
use tapmend_devices::arm::Setup;
use tapmend_devices::{Ability, Options, find_program, web};

use super::Outcome;
use super::device::Connection;
use crate::output::{self, Format, GREEN, YELLOW, plain};

#[derive(Args)]
#[command(after_help = "With --device, that device is opened and read; nothing on it is touched.
Exits with 1 if that fails or, without --device, if no kind of device is ready.")]
pub struct Arguments {
    #[command(flatten)]
    connection: Connection,
}

/// What was looked at, and what was found or what to do.
type Finding = (String, Result<String>);

pub fn run(Arguments { connection }: Arguments, format: Format) -> Result<Outcome> {
    let findings = match connection.is_named() {
        true => vec![(connection.address()?.to_string(), examine(&connection))],
        false => survey(&connection.options()?),
    };
    let words = |found: &Result<String>| found.as_ref().map_or_else(|error| format!("{error:#}"), String::clone);
    let text = |out: &mut Vec<u8>| {
        findings.iter().try_for_each(|(subject, found)| {
            let (style, verdict) = if found.is_ok() { (GREEN, "ready") } else { (YELLOW, "not ready") };
            writeln!(out, "{style}{verdict:9}{style:#}  {}", plain(&format!("{subject}: {}", words(found))))
        })
    };
    let entry =
        |(subject, found): &Finding| json!({"subject": subject, "ready": found.is_ok(), "detail": words(found)});
    output::print(format, text, || json!({"checks": Vec::from_iter(findings.iter().map(entry))}))?;
    Ok(Outcome::findings_remain_if(findings.iter().all(|(_, found)| found.is_err())))
}

fn examine(connection: &Connection) -> Result<String> {
    let mut device = connection.open()?;
    let screenshot = device.screenshot()?;
    ensure!(!screenshot.is_black, "its screen is black; wake and unlock it");
    let dump = if device.can(Ability::Hierarchy) { device.hierarchy().map(|_| " and a hierarchy")? } else { "" };
    Ok(format!("it gave a screenshot of {}x{}{dump}", screenshot.image.width(), screenshot.image.height()))
}

/// Servers that are reached by URL are only named, since no address is tried that the user did not give.
fn survey(options: &Options) -> Vec<Finding> {
    let mut findings = android(options);
    let chromium = web::find_chromium().map(|path| path.display().to_string());
    findings.push(("web".to_owned(), chromium.map_err(Into::into)));
    let appium = match find_program("appium") {
        Some(_) => "start `appium`",
        None => "install it with `npm install --global appium` and `appium driver install uiautomator2`, start it",
    };
    let check = |example| format!("then run `tapmend doctor --device {example}`");
    findings.push(("appium".to_owned(), Err(anyhow!("{appium}, {}", check("appium:URL --capabilities FILE")))));
    let agent = "run WebDriverAgent on the iPhone from Xcode, forward its port with `iproxy 8100 8100`";
    findings.push(("wda".to_owned(), Err(anyhow!("{agent}, {}", check("wda:http://127.0.0.1:8100")))));
    let arms = Setup::names(options);
    if arms.is_empty() {
        findings.push(("arm".to_owned(), Err(anyhow!("none is calibrated; see `tapmend device calibrate --help`"))));
    }
    findings.extend(arms.iter().map(|name| (format!("arm:{name}"), arm(name, options))));
    findings
}

fn android(options: &Options) -> Vec<Finding> {
    let problem = match Server::new(options).devices() {
        Ok(devices) if !devices.is_empty() => {
            let finding = |device: tapmend_devices::adb::Attached| {
                let found =
                    device.problem().map_or(Ok(device.model.unwrap_or(device.state)), |problem| Err(problem.into()));
                (format!("adb:{}", device.serial), found)
            };
            return devices.into_iter().map(finding).collect();
        }
        Ok(_) => anyhow!("no device is attached; plug one in and allow USB debugging, or start an emulator"),
        Err(_) if find_program("adb").is_none() => {
            anyhow!("install Android's platform tools (`apt install adb`, `brew install android-platform-tools`)")
        }
        Err(error) => error.into(),
    };
    vec![("adb".to_owned(), Err(problem))]
}

/// The port is not opened, since that restarts the board.
fn arm(name: &str, options: &Options) -> Result<String> {
    let setup = Setup::load(&Setup::path(name, options)?)?;
    let port = &setup.plotter.port;
    ensure!(cfg!(windows) || Path::new(port).exists(), "{port} is not there; plug the arm in");
    ensure!(setup.camera.contains("://") || find_program("ffmpeg").is_some(), "install ffmpeg to read a local camera");
    Ok(format!("{} on {port}, calibrated to {:.2} mm", output::count(setup.phones.len(), "phone"), setup.error_mm))
}
