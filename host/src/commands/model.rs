use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::Outcome;
use crate::project::Project;
use crate::sandbox::repairer::files::Area;

#[derive(Args)]
#[command(after_help = "Example:\n  tapmend model runs/1.5 --out model-1.5.json")]
pub struct Arguments {
    /// Traces, dumps, DroidBot output or an earlier model
    evidence: PathBuf,
    /// A new file for the model, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let mut project = Project::open(None, None, Some(&arguments.evidence))?;
    let model = project.ask(|repairer| repairer.save_model(Area::New))?;
    match &arguments.out {
        // An existing model may hold corrections that took someone a long time.
        Some(path) => File::create_new(path)
            .and_then(|mut file| file.write_all(model.as_bytes()))
            .with_context(|| format!("cannot create {}", path.display()))?,
        None => std::io::stdout().write_all(model.as_bytes())?,
    }
    Ok(Outcome::Done)
}
