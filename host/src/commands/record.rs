use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;
use tapmend_record::{Recorder, Upstream};

use super::Outcome;
use crate::output::{self, Format, count};

const URL_VARIABLE: &str = "APPIUM_URL";

#[derive(Args)]
#[command(after_help = "The command finds the recorder's URL in $APPIUM_URL, and in place of {url} in its arguments.
Its exit status is passed on.

Examples:
  tapmend record --out runs/1.4 -- robot --variable APPIUM_URL:{url} tests/
  tapmend record --out runs/1.4 --port 4723 --upstream http://127.0.0.1:4724 -- mvn test")]
pub struct Arguments {
    /// The folder for the traces. Those already there are kept
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The Appium server, which may be a device cloud
    #[arg(
        long,
        value_name = "URL",
        env = "TAPMEND_UPSTREAM",
        hide_env_values = true,
        default_value = "http://127.0.0.1:4723"
    )]
    upstream: String,
    /// The port to listen on, on this computer only [default: any that is free]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Record hierarchies only, which is quicker
    #[arg(long)]
    no_screenshots: bool,
    /// The command that runs the tests
    #[arg(last = true, required = true, value_name = "TEST_COMMAND")]
    command: Vec<String>,
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    // Parsed here, because clap would quote a bad URL with its credentials.
    let upstream: Upstream = arguments.upstream.parse()?;
    ensure!(
        !upstream.is_at(arguments.port),
        "the recorder would forward to itself: move Appium to another port, and name it with --upstream"
    );
    fs::create_dir_all(&arguments.out).with_context(|| format!("cannot create {}", arguments.out.display()))?;
    let recorder = Recorder::start(arguments.port, upstream, arguments.out.clone(), !arguments.no_screenshots)?;

    let (url, program) = (recorder.url(), &arguments.command[0]);
    let mut tests = Command::new(program);
    tests.args(arguments.command[1..].iter().map(|argument| argument.replace("{url}", &url))).env(URL_VARIABLE, &url);
    if format == Format::Json {
        tests.stdout(std::io::stderr());
    }
    let status = tests.status().with_context(|| format!("cannot run {program}"))?;

    let mut summary = recorder.finish();
    if summary.traces.is_empty() && summary.problems.is_empty() {
        summary
            .problems
            .push(format!("no session came through the recorder: point the tests at ${URL_VARIABLE}, or use --port"));
    }
    output::print(
        format,
        |out| {
            summary.problems.iter().try_for_each(|problem| writeln!(out, "note: {}", output::plain(problem)))?;
            let (actions, traces) = (count(summary.actions, "action"), count(summary.traces.len(), "trace"));
            writeln!(out, "Recorded {actions} in {traces} under {}.", arguments.out.display())
        },
        || json!({"traces": summary.traces, "actions": summary.actions, "notes": summary.problems, "status": status.code()}),
    )?;
    Ok(Outcome::PassedOn(
        status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from),
    ))
}
