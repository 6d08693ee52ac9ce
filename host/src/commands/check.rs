use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use crate::output::{self, Format};
use crate::project::{Folders, Project, SuiteArguments};

/// Where a Python project pins its packages.
const REQUIREMENTS: [&str; 3] = ["requirements.txt", "pyproject.toml", "Pipfile"];

#[derive(Args)]
#[command(after_help = "Examples:\n  tapmend check tests/ --variable PLATFORM:android\n  \
    tapmend check .maestro/ --evidence recordings/")]
pub struct Arguments {
    #[command(flatten)]
    suite: SuiteArguments,
    /// Recordings of the app, to find ambiguous and brittle locators and screens that no test visits
    #[arg(long, value_name = "EVIDENCE")]
    evidence: Option<PathBuf>,
    /// The version of AppiumLibrary that runs the suite [default: the one pinned in requirements.txt,
    /// pyproject.toml or Pipfile]
    #[arg(long, value_name = "VERSION", value_parser = version)]
    appium_library: Option<(u32, u32)>,
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    let mut project = Project::open(Some(&arguments.suite), None, arguments.evidence.as_deref())?;
    let library = arguments.appium_library.or_else(|| pinned_library(&project.folders));
    let inventory = project.ask(|repairer| repairer.check(library))?;
    output::print(
        format,
        |out| output::inventory::text(out, &inventory, &project.folders),
        || output::inventory::json(&inventory, &project.folders),
    )?;
    Ok(Outcome::findings_remain_if(inventory.problems.iter().any(output::inventory::is_fault)))
}

fn pinned_library(folders: &Folders) -> Option<(u32, u32)> {
    let pin = |line: &str| {
        let line = line.split('#').next()?.to_lowercase().replace('_', "-");
        let after_name = line.split_once("robotframework-appiumlibrary")?.1.replace([' ', '"', '\''], "");
        let pinned = after_name.strip_prefix("==")?.trim_start_matches('=');
        version(pinned.split([',', ';', ']', '\\']).next()?).ok()
    };
    let mut files = REQUIREMENTS.iter().filter_map(|name| fs::read_to_string(folders.nearest_in_suite(name)?).ok());
    files.find_map(|text| text.lines().find_map(pin))
}

fn version(written: &str) -> Result<(u32, u32), &'static str> {
    let mut numbers = written.split('.').map(|number| number.parse().ok());
    numbers.next().flatten().zip(numbers.next().flatten()).ok_or("write it as MAJOR.MINOR, such as 3.2")
}
