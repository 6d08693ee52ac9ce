//! A suite and its evidence on disk, fed to the repairer.

mod arguments;
mod folders;
mod write;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use crate::sandbox::repairer::decisions::Decision;
use crate::sandbox::repairer::files::{Area, Fault, File, FileName};
use crate::sandbox::repairer::jobs::Inputs;
use crate::sandbox::repairer::{Answer, Repairer};
pub use arguments::{DecisionArguments, SuiteArguments};
pub use folders::Folders;

const DECISIONS_FILE: &str = "tapmend-decisions.json";

/// Files go to the repairer in batches of about this size, so that neither side holds them all.
const BATCH_BYTES: usize = 1 << 20;

pub struct Project {
    pub folders: Folders,
    pub repairer: Repairer,
    /// The scripts as they were read, to notice one that changes before it is written.
    scripts: HashMap<String, Vec<u8>>,
}

impl Project {
    pub fn open(suite: Option<&SuiteArguments>, old: Option<&Path>, new: Option<&Path>) -> Result<Self> {
        let folders = Folders::list(suite.map(|suite| (suite.suite.as_path(), suite.root.as_deref())), old, new)?;
        let variables = suite.map(|suite| suite.variable.clone()).unwrap_or_default();
        let repairer = Repairer::start(&Inputs { files: folders.files(), variables })?;
        let mut project = Self { folders, repairer, scripts: HashMap::new() };
        loop {
            let wanted = project.ask(Repairer::wanted)?;
            if wanted.is_empty() {
                return Ok(project);
            }
            project.supply(wanted)?;
        }
    }

    /// Calls the repairer, and words a fault with the file's name as the user knows it.
    pub fn ask<T>(&mut self, call: impl FnOnce(&mut Repairer) -> Answer<T>) -> Result<T> {
        call(&mut self.repairer)?.map_err(|fault| {
            let file = fault.file.as_ref().map(|file| self.folders.shown(file.area, &file.path));
            describe(file, &fault)
        })
    }

    /// Those in the decisions file, then those on the command line.
    pub fn decisions(&mut self, arguments: &DecisionArguments) -> Result<Vec<Decision>> {
        let file = arguments.decisions.clone().or_else(|| self.folders.nearest_in_suite(DECISIONS_FILE));
        let mut decisions = Vec::new();
        if let Some(path) = file {
            let shown = path.display().to_string();
            let content = folders::read_bounded(&path).with_context(|| format!("cannot read {shown}"))?;
            decisions = self.repairer.read_decisions(&content)?.map_err(|fault| describe(Some(shown), &fault))?;
        }
        decisions.extend(arguments.pair.iter().cloned().map(Decision::Pair));
        Ok(decisions)
    }

    fn supply(&mut self, wanted: Vec<FileName>) -> Result<()> {
        let mut wanted = wanted.into_iter().peekable();
        while wanted.peek().is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while let Some(name) = wanted.next_if(|_| bytes < BATCH_BYTES) {
                let content = self.folders.read(&name)?;
                bytes += content.as_ref().map_or(0, Vec::len);
                if let (Area::Suite, Some(content)) = (name.area, &content) {
                    self.scripts.insert(name.path.clone(), content.clone());
                }
                batch.push(File { name, content });
            }
            self.ask(|repairer| repairer.add(&batch))?;
        }
        Ok(())
    }
}

fn describe(file: Option<String>, fault: &Fault) -> anyhow::Error {
    match (file, fault.line) {
        (Some(file), Some(line)) => anyhow!("{file}:{line}: {}", fault.message),
        (Some(file), None) => anyhow!("{file}: {}", fault.message),
        (None, _) => anyhow!("{}", fault.message),
    }
}
