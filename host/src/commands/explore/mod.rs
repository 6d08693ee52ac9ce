//! `tapmend explore`: `run` is the loop, `phone` acts, `eyes` looks, and `folder` and `report` keep the results.

mod eyes;
mod folder;
mod phone;
mod report;
mod robot;
mod run;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use tapmend_devices::{Ability, Device};

use super::Outcome;
use super::detect::DetectorArguments;
use super::device::Connection;
use crate::output::{self, Format};
use crate::project::Project;
use crate::sandbox::detector::{self, Detector};
use crate::sandbox::planner::planning::{self, Abilities, Settings};
use crate::sandbox::planner::{self, Checker, Planner, sight};
use crate::sandbox::repairer::files::Area;
use eyes::Eyes;
use folder::Folder;
use phone::Phone;
use report::Report;
use run::{Limits, Run};

const DEFAULT_MINUTES: f64 = 30.0;
const MAX_MINUTES: f64 = 100_000.0;

#[derive(Args)]
#[command(
    mut_arg("cache", |cache| cache.default_value("128")),
    mut_arg("text_model", |model| model.help("A PP-OCR recognition model, for apps in scripts other than Latin")),
    after_help = "Examples:
  tapmend explore --device adb --app com.example.shop --out runs/1.5 --minutes 20
  tapmend explore --device web:examples/notepad/app/new.html --out runs/new --allow delete"
)]
pub struct Arguments {
    /// A new or empty folder for the traces and the report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The app's package or bundle id [default: the app in front]
    #[arg(long, value_name = "ID")]
    app: Option<String>,
    /// Stop after this many actions
    #[arg(long, value_name = "N")]
    actions: Option<u64>,
    /// Stop after this long [default: 30, unless --actions is given]
    #[arg(long, value_name = "M", value_parser = minutes)]
    minutes: Option<f64>,
    /// The same seed on the same app takes the same actions
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How actions are chosen
    #[arg(long, value_enum, default_value_t = Strategy::Guided)]
    strategy: Strategy,
    /// Go by screenshots alone, even where the device has a hierarchy
    #[arg(long)]
    pixels_only: bool,
    /// Once everything has been tried, go on at random until a limit is reached
    #[arg(long)]
    keep_going: bool,
    /// Leave out what an earlier run tried: its folder, or a saved model
    #[arg(long, value_name = "EVIDENCE")]
    resume: Option<PathBuf>,
    /// A shell command that logs in. It runs first, and whenever the login screen returns
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// The most replays that are spent on confirming and shortening each crash or freeze
    #[arg(long, value_name = "N", default_value_t = 8)]
    replays: u32,
    /// Also write tests.robot, with a test for each screen and safe control found
    #[arg(long, conflicts_with = "pixels_only")]
    tests: bool,
    /// Kinds of risky control that may be tapped
    #[arg(long, value_enum, value_name = "KIND", value_delimiter = ',', ignore_case = true, help_heading = "Safety")]
    allow: Vec<Risk>,
    /// The whole caption of a control that is safe, whatever it says; may be repeated
    #[arg(long, value_name = "TEXT", help_heading = "Safety")]
    allow_text: Vec<String>,
    /// Also avoid controls whose words include this; may be repeated
    #[arg(long, value_name = "TEXT", help_heading = "Safety")]
    avoid_text: Vec<String>,
    /// Run on a device that cannot tell which app is in front, such as an arm with no paired phone
    #[arg(long, help_heading = "Safety")]
    may_leave_app: bool,
    #[command(flatten, next_help_heading = "Detector")]
    detector: DetectorArguments,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Strategy {
    /// Keep a map, and go where new screens are likeliest
    Guided,
    /// Tap random elements, as VTEST does
    Random,
    /// Send blind events, as Android's Monkey does. It avoids nothing
    Monkey,
}

#[derive(Clone, Copy, ValueEnum)]
enum Risk {
    Pay,
    Delete,
    Send,
    Call,
    LogOut,
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    let is_blind = arguments.strategy == Strategy::Monkey;
    let needs_sight = !arguments.avoid_text.is_empty() || arguments.tests || arguments.resume.is_some();
    ensure!(!(is_blind && needs_sight), "monkey sees no screens, so it takes no --avoid-text, --tests or --resume");
    Folder::check(&arguments.out)?;
    let earlier_model = arguments
        .resume
        .as_deref()
        .map(|evidence| Project::open(None, None, Some(evidence))?.ask(|repairer| repairer.save_model(Area::New)));
    let earlier_model = earlier_model.transpose()?;
    let detector = (!is_blind).then(|| Detector::start(&detector::built_in()?, &arguments.detector.settings()?));
    let (detector, component) = (detector.transpose()?, planner::built_in()?);

    tapmend_devices::catch_interrupts();
    let device = arguments.connection.open()?;
    ensure!(
        device.can(Ability::Foreground) || arguments.may_leave_app,
        "this device cannot tell which app is in front, so a link could lead the taps into another app; \
         pair it with the phone (`tapmend device calibrate --pair`), or pass --may-leave-app"
    );
    ensure!(device.can(Ability::Hierarchy) || !arguments.tests, "--tests needs a device with a hierarchy");
    let eyes = Eyes {
        detector,
        planner: Planner::start(&component, &arguments.settings(&device, earlier_model))?,
        checker: Checker::start(&component)?,
        uses_hierarchy: !arguments.pixels_only && device.can(Ability::Hierarchy),
    };
    let phone = Phone::new(device, arguments.app.clone(), is_blind)?;
    let report = Report::new(phone.app(), arguments.strategy, arguments.seed);
    let minutes = arguments.minutes.or(arguments.actions.is_none().then_some(DEFAULT_MINUTES));
    let limits = Limits {
        actions: arguments.actions,
        time: minutes.map(|minutes| Duration::from_secs_f64(minutes * 60.0)),
        replays: arguments.replays,
    };
    let setup = arguments.setup.as_deref().map(|command| phone::shell(command, arguments.connection.written()));
    let mut run = Run::new(phone, eyes, Folder::create(&arguments.out)?, report, limits, setup)?;

    let ending = run.explore();
    let (report, folder) = run.finish(&ending)?;
    output::print(format, |out| report.text(out, &arguments.out), || report.json())?;
    ending?;
    if arguments.tests {
        robot::write_tests(&folder, &report.app)?;
    }
    Ok(Outcome::findings_remain_if(!report.findings.is_empty()))
}

impl Arguments {
    fn settings(&self, device: &Device, earlier_model: Option<String>) -> Settings {
        let risk = |risk: &Risk| match risk {
            Risk::Pay => sight::Risk::Pay,
            Risk::Delete => sight::Risk::Delete,
            Risk::Send => sight::Risk::Send,
            Risk::Call => sight::Risk::Call,
            Risk::LogOut => sight::Risk::LogOut,
        };
        Settings {
            strategy: match self.strategy {
                Strategy::Guided => planning::Strategy::Guided,
                Strategy::Random => planning::Strategy::Random,
                Strategy::Monkey => planning::Strategy::Monkey,
            },
            seed: self.seed,
            abilities: Abilities {
                text: device.can(Ability::Text),
                back_key: device.can(Ability::BackKey),
                menu_key: device.can(Ability::MenuKey),
                key_codes: device.can(Ability::KeyCodes),
            },
            allowed_risks: self.allow.iter().map(risk).collect(),
            allowed_texts: self.allow_text.clone(),
            avoided_texts: self.avoid_text.clone(),
            read_everything: !self.detector.has_text_model(),
            keep_going: self.keep_going,
            earlier_model,
        }
    }
}

fn minutes(written: &str) -> Result<f64, String> {
    let minutes = written.trim().parse().ok().filter(|minutes| *minutes > 0.0 && *minutes <= MAX_MINUTES);
    minutes.ok_or_else(|| format!("give a number above 0 and up to {MAX_MINUTES}, such as 20 or 0.5"))
}
