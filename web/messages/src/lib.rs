//! What the repair page and its worker say to each other, and what an HTML report holds. All of it travels as JSON.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use tapmend_types::changes::{AppChanges, Observation};
use tapmend_types::decisions::Decision;
use tapmend_types::files::Area;
use tapmend_types::findings::Report;
use tapmend_types::jobs::{Options, Variable};

/// A question for the worker. Each names its answer.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Takes in the files that come with the request, for `area` or for wherever they seem to belong: [`Sources`].
    Add { paths: Vec<String>, area: Option<Area>, roles: Roles },
    /// Reads the suite and its evidence: the default [`Options`], with the suite's saved decisions.
    Open { roles: Roles, variables: Vec<Variable> },
    /// A [`Report`], without the edits and the files' content, which its diffs show.
    Repair(Options),
    /// [`AppChanges`], without the unchanged elements.
    Diff(Vec<Decision>),
    /// A [`Picture`], with its screenshot attached if it has one.
    Look(u32),
    /// A file name, with the files that the last repair changed attached as a zip.
    RepairedFiles,
    /// A file name, with the decisions file attached.
    DecisionsFile(Vec<Decision>),
}

/// What the worker is busy with. `total` is zero when the work cannot be counted.
#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    pub task: String,
    pub done: usize,
    pub total: usize,
}

/// The folder or file that serves as each area.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roles {
    pub suite: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Index<Area> for Roles {
    type Output = Option<String>;

    fn index(&self, area: Area) -> &Option<String> {
        match area {
            Area::Suite => &self.suite,
            Area::Old => &self.old,
            Area::New => &self.new,
        }
    }
}

impl IndexMut<Area> for Roles {
    fn index_mut(&mut self, area: Area) -> &mut Option<String> {
        match area {
            Area::Suite => &mut self.suite,
            Area::Old => &mut self.old,
            Area::New => &mut self.new,
        }
    }
}

/// Everything that the user has handed in so far.
#[derive(Serialize, Deserialize)]
pub struct Sources {
    /// The folders and files that could serve as an area, each with its number of files.
    pub choices: BTreeMap<String, usize>,
    pub roles: Roles,
    /// Whether the names of the latest files settled all three roles, so that the user need not be asked.
    pub settled: bool,
}

/// The data inlined in an HTML report.
#[derive(Serialize, Deserialize)]
pub struct SavedReport {
    pub roles: Roles,
    pub report: Report,
    pub changes: AppChanges,
    pub pictures: BTreeMap<u32, Picture>,
}

#[derive(Serialize, Deserialize)]
pub struct Picture {
    pub observation: Observation,
    /// The screenshot, as a `data:` or `blob:` URL.
    pub url: Option<String>,
    /// The elements that a step could mean. A report has none.
    #[serde(default)]
    pub candidates: Vec<Candidate>,
}

#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub element: u32,
    pub label: String,
    pub path: String,
}
