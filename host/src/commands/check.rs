use anyhow::Result;
use clap::Args;

use super::Outcome;
use crate::output::{self, Format};
use crate::project::{Project, SuiteArguments};

#[derive(Args)]
#[command(after_help = "Example:\n  tapmend check tests/ --variable PLATFORM:android")]
pub struct Arguments {
    #[command(flatten)]
    suite: SuiteArguments,
}

pub fn run(arguments: Arguments, format: Format) -> Result<Outcome> {
    let mut project = Project::open(Some(&arguments.suite), None, None)?;
    let inventory = project.ask(|repairer| repairer.check())?;
    output::print(
        format,
        |out| output::inventory::text(out, &inventory, &project.folders),
        || output::inventory::json(&inventory, &project.folders),
    )?;
    Ok(Outcome::findings_remain_if(!inventory.notices.is_empty()))
}
