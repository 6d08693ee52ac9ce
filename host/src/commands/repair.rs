use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Outcome;
use crate::output::{self, Format};
use crate::project::{DecisionArguments, Project, SuiteArguments};
use crate::sandbox::repairer::findings::Status;
use crate::sandbox::repairer::jobs::Options;

#[derive(Args)]
#[command(after_help = "Examples:
  tapmend repair tests/ --old runs/1.4 --new runs/1.5            show the repairs
  tapmend repair tests/ --old runs/1.4 --new runs/1.5 --write    apply the sure ones")]
pub struct Arguments {
    #[command(flatten)]
    suite: SuiteArguments,
    /// The app before the update: traces, dumps, a saved model or DroidBot output. Without it no repair is sure
    #[arg(long, value_name = "EVIDENCE")]
    old: Option<PathBuf>,
    /// The app after the update: the same kinds, or a red run's output.xml
    #[arg(long, value_name = "EVIDENCE")]
    new: PathBuf,
    /// Which repairs to apply
    #[arg(long, value_enum, default_value_t = Accept::Sure)]
    accept: Accept,
    /// Change the suite in place: all files or none
    #[arg(long)]
    write: bool,
    /// Write the whole suite, repaired, to this folder
    #[arg(long, value_name = "DIR", conflicts_with = "write")]
    output: Option<PathBuf>,
    /// Write the repairs to this file as a patch, for `git apply` in the suite's root
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Also write the findings, with their pictures, as one HTML file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the findings as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Also write the findings as Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Cut a test that has no repair, and end it with a skip that gives the reason
    #[arg(long)]
    truncate: bool,
    /// Write new tests for added controls and screens
    #[arg(long)]
    extend: bool,
    /// The most actions in a replacement route
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=12))]
    max_path: u32,
    #[command(flatten)]
    decisions: DecisionArguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Accept {
    /// Only those that the evidence settles
    Sure,
    /// Those marked for review too
    All,
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    let mut project = Project::open(Some(&arguments.suite), arguments.old.as_deref(), Some(&arguments.new))?;
    let options = Options {
        accept_all: arguments.accept == Accept::All,
        truncate: arguments.truncate,
        extend: arguments.extend,
        max_path: arguments.max_path,
        decisions: project.decisions(&arguments.decisions)?,
    };
    let report = project.ask(|repairer| repairer.repair(&options))?;
    let written = arguments.write || arguments.output.is_some();
    let results: [(_, &dyn Fn() -> String); 4] = [
        (&arguments.patch, &|| report.patch.clone()),
        (&arguments.junit, &|| output::ci::junit(&report, &project.folders, written)),
        (&arguments.sarif, &|| output::ci::sarif(&report)),
        (&arguments.markdown, &|| output::ci::markdown(&report, &project.folders)),
    ];
    for (path, content) in results {
        path.iter().try_for_each(|path| project.write_result(path, content().as_bytes()))?;
    }
    if let Some(path) = &arguments.report {
        let html = output::html::render(&mut project, &report, &options.decisions)?;
        project.write_result(path, html.as_bytes())?;
    }
    if arguments.write {
        project.write_in_place(&report.files)?;
    } else if let Some(folder) = &arguments.output {
        project.write_copy(&report.files, folder)?;
    }

    output::print(
        format,
        |out| output::report::text(out, &report, &project.folders, written),
        || output::report::json(&report, &project.folders, written),
    )?;
    let is_settled = |status| written && status == Status::Applied;
    Ok(Outcome::findings_remain_if(!report.findings.iter().all(|finding| is_settled(finding.status))))
}
