//! Options that several commands share.

use std::path::PathBuf;

use clap::Args;

use crate::sandbox::repairer::decisions::ScreenPair;
use crate::sandbox::repairer::jobs::Variable;

#[derive(Args)]
pub struct SuiteArguments {
    /// A Robot Framework file or a Maestro flow, or a folder of them
    pub suite: PathBuf,
    /// No script outside this folder is read or edited [default: the suite's git repository, else the current
    /// folder if it holds the suite, else the suite's own folder]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// A value that the test run gets from its command line, as in `robot --variable` or `maestro test --env`
    #[arg(long, short, value_name = "NAME:VALUE", value_parser = variable)]
    pub variable: Vec<Variable>,
}

#[derive(Args)]
pub struct DecisionArguments {
    /// Choices made earlier [default: tapmend-decisions.json in or above the suite's folder]
    #[arg(long, value_name = "FILE")]
    pub decisions: Option<PathBuf>,
    /// Two screens that are the same, each by its name, its id or one of its dumps
    #[arg(long, value_name = "OLD=NEW", value_parser = screen_pair)]
    pub pair: Vec<ScreenPair>,
}

fn variable(written: &str) -> Result<Variable, &'static str> {
    let (name, value) = written.split_once(':').ok_or("write it as NAME:VALUE")?;
    Ok(Variable { name: name.to_owned(), value: value.to_owned() })
}

fn screen_pair(written: &str) -> Result<ScreenPair, &'static str> {
    let (old, new) = written.split_once('=').ok_or("write it as OLD=NEW")?;
    Ok(ScreenPair { old: old.trim().to_owned(), new: new.trim().to_owned() })
}
