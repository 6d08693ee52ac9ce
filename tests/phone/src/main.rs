//! Runs a stand-in phone by hand or for a benchmark, or checks its GRBL against a real board's transcript.

mod transcript;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use lexopt::prelude::*;
use serde_json::json;
use tapmend_phone::{AdbServer, AppiumServer, Bench, Design, Phone, Slides, WebApp};

const USAGE: &str = "usage: tapmend-phone (URL | PNG...) [--appium] [--tilt DEGREES] [--white] [--keyboard]
                     [--megabytes-per-second N] [--png-ms N]
       tapmend-phone --grbl-transcript FILE
Prints how to reach the phone, as one line of JSON, and runs until its input is closed.";

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut shown, mut flags, mut design) = (Vec::<String>::new(), Vec::new(), Design::default());
    let (mut bytes_per_second, mut png_time) = (None, Duration::ZERO);
    let mut arguments = lexopt::Parser::from_env();
    while let Some(argument) = arguments.next()? {
        match argument {
            Long("grbl-transcript") => return transcript::check(&PathBuf::from(arguments.value()?)),
            Long("tilt") => design.tilt_degrees = arguments.value()?.parse()?,
            Long("megabytes-per-second") => bytes_per_second = Some(arguments.value()?.parse::<f64>()? * 1e6),
            Long("png-ms") => png_time = Duration::from_millis(arguments.value()?.parse()?),
            Long(flag @ ("appium" | "white" | "keyboard")) => flags.push(flag.to_owned()),
            Value(source) => shown.push(source.string()?),
            other => return Err(other.unexpected().into()),
        }
    }
    let phone = match shown.as_slice() {
        [] => {
            eprintln!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
        [url] if url.contains("://") => Phone::new(WebApp::new(url)),
        files => Phone::new(Slides::from_pngs(files.iter().map(std::fs::read).collect::<Result<_, _>>()?)),
    };
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    {
        let state = &mut *phone.state();
        (state.shows_white, state.has_keyboard) = (has("white"), has("keyboard"));
        (state.faults.bytes_per_second, state.faults.png_time) = (bytes_per_second, png_time);
        state.launch();
    }
    let (adb, device, wda) = (AdbServer::start(), phone.serve_adb(), phone.serve_wda());
    let serial = adb.attach(&device);
    let appium = has("appium").then(|| AppiumServer::start(&adb, &serial));
    let bench = Bench::new(&[phone], design);
    let addresses = json!({
        "adb_port": adb.port,
        "serial": serial,
        "wda": wda.url(),
        "appium": appium.as_ref().map(|appium| &appium.url),
        "arm": bench.port,
        "camera": bench.snapshot_url(),
        "markers": bench.markers(),
    });
    println!("{addresses}");
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink())?;
    Ok(ExitCode::SUCCESS)
}
