//! The `tapmend` command.

mod commands;
mod output;
mod project;
mod sandbox;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use commands::Outcome;
use output::Format;

/// Keeps mobile GUI tests working when the app changes.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 nothing left to do, 1 findings remain, 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How results are printed
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Subcommand)]
enum Command {
    /// Repair a suite after an app update
    Repair(commands::repair::Arguments),
    /// Show what changed between two dumps, or between two versions' evidence
    Diff(commands::diff::Arguments),
    /// List a suite's locators, and faults that need no device
    Check(commands::check::Arguments),
    /// Write traces while your tests run through Appium
    Record(commands::record::Arguments),
    /// Save evidence as an app model that you can correct by hand
    Model(commands::model::Arguments),
    /// Serve the repair page on this computer, or write it as static files
    Web(commands::web::Arguments),
    /// Find the elements in screenshots
    Detect(commands::detect::Arguments),
    /// Explore an app: find crashes and defects, and record evidence for repair
    Explore(Box<commands::explore::Arguments>),
    /// Look at, touch and set up phones, browsers and robot arms
    Device(commands::device::Arguments),
    /// Say which devices this machine can drive, and how to get the rest
    Doctor(commands::doctor::Arguments),
}

fn main() -> ExitCode {
    let Cli { command, format } = Cli::parse();
    let outcome = match command {
        Command::Repair(arguments) => commands::repair::run(arguments, format),
        Command::Device(arguments) => commands::device::run(arguments, format),
        Command::Doctor(arguments) => commands::doctor::run(arguments, format),
        Command::Diff(arguments) => commands::diff::run(arguments, format),
        Command::Check(arguments) => commands::check::run(arguments, format),
        Command::Record(arguments) => commands::record::run(arguments, format),
        Command::Model(arguments) => commands::model::run(arguments),
        Command::Web(arguments) => commands::web::run(arguments, format),
        Command::Detect(arguments) => commands::detect::run(arguments, format),
        Command::Explore(arguments) => commands::explore::run(*arguments, format),
    };
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::FindingsRemain) => ExitCode::from(1),
        Ok(Outcome::PassedOn(status)) => status,
        Err(error) => {
            let reader_left =
                error.downcast_ref().is_some_and(|io: &std::io::Error| io.kind() == ErrorKind::BrokenPipe);
            if !reader_left {
                output::print_error(&error);
            }
            ExitCode::from(2)
        }
    }
}
