//! Generated app updates with known answers: an app in two versions, a suite written for the first, and traces of both.
//! Nothing here uses the product's code.

mod app;
mod build;
mod change;
mod judge;
mod render;
mod route;
mod suite;
mod traces;
mod vocabulary;

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use change::Change;
use fastrand::Rng;
pub use judge::{Judgement, Share, TestVerdict, judge};
use serde_json::{Value, json};

use app::App;
use route::Scenario;

#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub seed: u64,
    /// At least this many, menus and dialogs included.
    pub screens: usize,
    pub tests: usize,
    /// How many changes to make, of each kind in turn. Fewer are made if the tests use too few fitting controls.
    pub updates: usize,
    pub kinds: &'a [Change],
}

impl Recipe<'_> {
    /// An app that is repaired and judged in a few seconds.
    pub fn small(seed: u64) -> Self {
        Self { seed, screens: 30, tests: 24, updates: 10, kinds: &Change::ORDINARY }
    }

    /// Writes `suite/`, `old/` and `new/`, which are repair's input, and `truth.json`, which is the judge's.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let mut random = Rng::with_seed(self.seed);
        let old = build::app(self.screens, &mut random);
        let scenarios = route::scenarios(&old, self.tests, &mut random);
        let new = change::updated(&old, &scenarios, self, &mut random);
        for (path, text) in suite::files(&old, &scenarios, &mut random) {
            write(&folder.join("suite").join(path), &text)?;
        }
        traces::record_tests(&old, &scenarios, &folder.join("old"), &mut random)?;
        traces::explore(&new, &folder.join("new"), &mut random)?;
        write(&folder.join("truth.json"), &truth(&old, &new, &scenarios).to_string())
    }
}

/// `tapmend repair` for a suite in a written case, with the case's evidence.
pub fn repair(case: &Path, suite: &str) -> Command {
    let mut command = crate::tapmend();
    command.current_dir(case).args(["repair", suite, "--old", "old", "--new", "new"]);
    command
}

/// The text of every file below the folder, by its path from there.
pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).expect("the folder exists").flatten() {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            files.extend(files_under(&entry.path()).into_iter().map(|(path, text)| (name.join(path), text)));
        } else {
            files.insert(name, fs::read_to_string(entry.path()).expect("a case holds only text"));
        }
    }
    files
}

fn truth(old: &App, new: &App, scenarios: &[Scenario]) -> Value {
    let version = |app: &App| {
        let screens: Vec<String> = (0..app.pages.len()).map(|page| render::with_answers(app, page)).collect();
        let routes: serde_json::Map<String, Value> = scenarios
            .iter()
            .map(|scenario| (scenario.name.clone(), json!(route::follow(app, &scenario.intents))))
            .collect();
        let (homes, leads): (Vec<_>, Vec<_>) = app.controls.iter().map(|control| (control.page, control.leads)).unzip();
        json!({"screens": screens, "homes": homes, "leads": leads, "routes": routes})
    };
    let changes: Vec<_> = new.controls.iter().map(|control| control.change.map(Change::name)).collect();
    json!({"version": 1, "old": version(old), "new": version(new), "changes": changes})
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().expect("a file lies in a folder"))?;
    fs::write(path, text)
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}
