//! `tapmend device`: one request to one device.

mod arm;
mod connection;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use image::DynamicImage;
use serde_json::{Value, json};
use tapmend_devices::adb::Server;
use tapmend_devices::arm::Setup;
use tapmend_devices::{Ability, Device, Key, Options, PixelPoint, Screenshot};

pub use connection::Connection;

use super::Outcome;
use crate::output::{self, Format, plain};

#[derive(Args)]
#[command(after_help = "Positions are in the pixels of the device's screenshots.

Examples:
  tapmend device list
  tapmend device screenshot --device adb:emulator-5554 --out screen.png
  tapmend device tap --device web:examples/notepad/app/new.html 660 56 --screenshot menu.png")]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Afterwards, wait for the screen to settle and save it
    #[arg(long, global = true, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// List attached Android devices and calibrated arms
    List,
    #[command(flatten)]
    Request(Request),
    #[command(flatten)]
    Arm(arm::Command),
}

#[derive(Subcommand)]
enum Request {
    /// Show the screen's size, the app in front, and what the device can do
    Info,
    /// Save the screen as a PNG or JPEG
    Screenshot {
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Print the screen's hierarchy
    Hierarchy,
    /// Tap a point
    Tap(Position),
    /// Touch a point and hold
    LongPress {
        #[command(flatten)]
        at: Position,
        /// How long to hold [default: 800, or an arm's own setting]
        #[arg(long)]
        ms: Option<u64>,
    },
    /// Slide a finger from one point to another
    Swipe {
        #[command(flatten)]
        from: Position,
        to_x: f64,
        to_y: f64,
        /// How long the finger travels
        #[arg(long, default_value_t = 300)]
        ms: u64,
    },
    /// Type into the focused field
    Type {
        /// Without it, a line is read from standard input, which keeps a password out of the shell's history
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Press back, home, menu, enter, delete, or an Android key code
    Key { key: Key },
    /// Install or update an app
    Install { package: PathBuf },
    /// Bring an app to the front, starting it if need be
    Launch { app: String },
    /// Stop an app
    Stop { app: String },
    /// Stop an app and delete its data
    Clear { app: String },
    /// Open a link
    Open { url: String },
    /// List the crashes and ANRs in the device's log; exits with 1 if there are any
    Crashes,
    /// Show the system alert, if there is one
    Alert {
        /// Press this button of it
        #[arg(long, value_name = "BUTTON")]
        answer: Option<String>,
    },
    /// Tap with an arm, and time the screen's response
    Response(Position),
}

#[derive(Args)]
struct Position {
    x: f64,
    y: f64,
}

/// A result for people, and the same for programs.
struct Report(String, Value);

pub fn run(Arguments { command, screenshot, connection }: Arguments, format: Format) -> Result<Outcome> {
    let Report(text, json) = match command {
        Command::List => list(&connection.options()?),
        Command::Arm(command) => arm::run(command, &connection)?,
        Command::Request(request) => {
            let mut device = connection.open()?;
            let report = perform(request, &mut device)?;
            if let Some(path) = screenshot {
                save(device.settle()?.screenshot, &path)?;
            }
            report
        }
    };
    let has_crashes = json["crashes"].get(0).is_some();
    output::print(format, |out| out.write_all(plain(&text).as_bytes()), || json)?;
    Ok(Outcome::findings_remain_if(has_crashes))
}

fn list(options: &Options) -> Report {
    let attached = Server::new(options).devices().unwrap_or_else(|error| {
        eprintln!("{error}");
        Vec::new()
    });
    let androids = attached.iter().map(|device| {
        let problem = device.problem().map(|problem| problem.to_string());
        (format!("adb:{}", device.serial), device.model.clone().unwrap_or_default(), problem)
    });
    let phones_under = |name: String| match Setup::path(&name, options).and_then(|path| Setup::load(&path)) {
        Ok(setup) => {
            setup.phones.iter().map(|phone| (format!("arm:{name}/{}", phone.name), arm::size(phone), None)).collect()
        }
        Err(error) => vec![(format!("arm:{name}"), String::new(), Some(error.to_string()))],
    };
    let devices: Vec<_> = androids.chain(Setup::names(options).into_iter().flat_map(phones_under)).collect();
    if devices.is_empty() {
        eprintln!("No device was found. wda:, appium: and web: devices are named by their URL.");
    }
    let lines =
        devices.iter().map(|(address, model, problem)| format!("{address:28} {}\n", problem.as_ref().unwrap_or(model)));
    let entries =
        devices.iter().map(|(address, model, problem)| json!({"device": address, "model": model, "problem": problem}));
    Report(lines.collect(), json!({"devices": Vec::from_iter(entries)}))
}

fn perform(request: Request, device: &mut Device) -> Result<Report> {
    match request {
        Request::Info => return info(device),
        Request::Screenshot { out } => return save(device.screenshot()?, &out),
        Request::Hierarchy => {
            let dump = device.hierarchy()?;
            let json = json!({"xml": dump.xml, "pixels_per_unit": dump.pixels_per_unit});
            return Ok(Report(dump.xml.replace("\r\n", "\n") + "\n", json));
        }
        Request::Crashes => return crashes(device),
        Request::Alert { answer: None } => {
            let alert = device.alert()?;
            let text = alert.iter().map(|alert| format!("{}\nButtons: {}\n", alert.text, alert.buttons.join(", ")));
            return Ok(Report(text.collect(), json!({"alert": alert})));
        }
        Request::Response(at) => return response(device, at.into()),
        Request::Alert { answer: Some(button) } => device.answer_alert(&button),
        Request::Tap(at) => device.tap(at.into()),
        Request::LongPress { at, ms } => device.long_press(at.into(), ms.map(Duration::from_millis)),
        Request::Swipe { from, to_x: x, to_y: y, ms } => {
            device.swipe(from.into(), PixelPoint { x, y }, Duration::from_millis(ms))
        }
        Request::Type { text: Some(text) } => device.type_text(&text),
        Request::Type { text: None } => device.type_text(&read_line()?.context("there is no text to type")?),
        Request::Key { key } => device.press(key),
        Request::Install { package } => device.install(&package),
        Request::Launch { app } => device.launch(&app),
        Request::Stop { app } => device.stop(&app),
        Request::Clear { app } => device.clear_data(&app),
        Request::Open { url } => device.open_link(&url),
    }?;
    Ok(Report::done())
}

fn info(device: &mut Device) -> Result<Report> {
    let (width, height) = device.screenshot()?.image.dimensions();
    let foreground = if device.can(Ability::Foreground) { device.foreground()? } else { None };
    let front =
        foreground.iter().map(|front| format!("In front: {} {}\n", front.app, front.screen.as_deref().unwrap_or("")));
    let abilities: Vec<_> = device.abilities().iter().map(Ability::to_string).collect();
    Ok(Report(
        format!("Screen: {width}x{height}\n{}It can {}.\n", String::from_iter(front), abilities.join(", ")),
        json!({"width": width, "height": height, "foreground": foreground, "abilities": device.abilities()}),
    ))
}

fn save(Screenshot { image, is_black }: Screenshot, path: &Path) -> Result<Report> {
    let (width, height) = image.dimensions();
    DynamicImage::from(image).into_rgb8().save(path).with_context(|| format!("cannot write {}", path.display()))?;
    if is_black {
        eprintln!("The screen is black. It may be off, or show a window that forbids screenshots.");
    }
    Ok(Report(
        String::new(),
        json!({"file": path.to_string_lossy(), "width": width, "height": height, "black": is_black}),
    ))
}

fn crashes(device: &mut Device) -> Result<Report> {
    let crashes = [device.earlier_crashes().to_vec(), device.crashes()?].concat();
    let lines = crashes.iter().map(|crash| format!("{}: {}\n", crash.app, crash.summary));
    Ok(Report(lines.collect(), json!({"crashes": crashes})))
}

fn response(device: &mut Device, at: PixelPoint) -> Result<Report> {
    let response = device.timed_tap(at)?;
    let [first_change, settled] =
        [response.first_change, response.settled].map(|time| time.map(|time| time.as_millis()));
    let resolution = response.resolution.as_millis();
    let outcome = match (first_change, settled) {
        (None, _) => "The screen did not change".to_owned(),
        (Some(first), None) => format!("First change after {first} ms; the screen did not settle"),
        (Some(first), Some(settled)) => format!("First change after {first} ms, settled after {settled} ms"),
    };
    Ok(Report(
        format!("{outcome}. Frames were up to {resolution} ms apart.\n"),
        json!({"first_change_ms": first_change, "settled_ms": settled, "resolution_ms": resolution}),
    ))
}

/// `None` at the end of the input. It waits on a thread, since a caught Ctrl-C does not end a read.
fn read_line() -> Result<Option<String>> {
    let reader = std::thread::spawn(|| io::stdin().lines().next());
    while !reader.is_finished() {
        anyhow::ensure!(!tapmend_devices::interrupted(), "interrupted");
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(reader.join().ok().flatten().transpose()?)
}

impl Report {
    fn done() -> Self {
        Self(String::new(), json!({"done": true}))
    }
}

impl From<Position> for PixelPoint {
    fn from(Position { x, y }: Position) -> Self {
        Self { x, y }
    }
}
