use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::Outcome;
use crate::output::{self, Format};
use crate::project::{DecisionArguments, Project};
use crate::sandbox::repairer::changes::Change;

#[derive(Args)]
#[command(after_help = "Examples:
  tapmend diff login-1.4.xml login-1.5.xml
  tapmend diff runs/1.4 runs/1.5 --pair 'Settings=Preferences'")]
pub struct Arguments {
    /// The app before the update: a dump, traces, a saved model or DroidBot output
    old: PathBuf,
    /// The app after the update
    new: PathBuf,
    #[command(flatten)]
    decisions: DecisionArguments,
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    let mut project = Project::open(None, Some(&arguments.old), Some(&arguments.new))?;
    let decisions = project.decisions(&arguments.decisions)?;
    let changes = project.ask(|repairer| repairer.diff(&decisions))?;
    ensure!(changes.stale_decisions.is_empty(), "{}", changes.stale_decisions.join("; "));
    output::print(format, |out| output::changes::text(out, &changes), || output::changes::json(&changes))?;
    let screens = changes.screens.iter().map(|screen| screen.change);
    let mut all = screens.chain(changes.connections.iter().map(|connection| connection.change));
    Ok(Outcome::findings_remain_if(all.any(|change| change != Change::Unchanged)))
}
