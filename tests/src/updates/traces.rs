//! The evidence: recordings of the tests on the old version, and an exploration of the new.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::path::Path;

use fastrand::Rng;
use serde_json::json;

use super::app::{App, Look};
use super::render::{self, Data, Node};
use super::route::{Scenario, follow};
use super::write;

/// How many sets of data each version is seen with. Looks that are the same share a dump.
const DATA_SETS: u64 = 3;
/// The explorer restarts the app after about this many actions.
const RUN_LENGTH: usize = 40;

pub fn record_tests(app: &App, scenarios: &[Scenario], folder: &Path, random: &mut Rng) -> io::Result<()> {
    let mut recorder = Recorder::new(app, folder, true);
    scenarios.iter().try_for_each(|scenario| recorder.record(&follow(app, &scenario.intents).controls, random))
}

/// Uses every control that can be reached, always making for the nearest one that is left.
pub fn explore(app: &App, folder: &Path, random: &mut Rng) -> io::Result<()> {
    let mut recorder = Recorder::new(app, folder, false);
    let mut is_tried: Vec<bool> = app.controls.iter().map(|control| control.look == Look::Label).collect();
    loop {
        let (mut run, mut page) = (Vec::new(), 0);
        while run.len() < RUN_LENGTH
            && let Some(way) = way_to_untried(app, page, &is_tried, random)
        {
            let last = way[way.len() - 1];
            (is_tried[last], page) = (true, app.controls[last].leads);
            run.extend(way);
        }
        if run.is_empty() {
            return Ok(());
        }
        recorder.record(&run, random)?;
    }
}

fn way_to_untried(app: &App, start: usize, is_tried: &[bool], random: &mut Rng) -> Option<Vec<usize>> {
    let (mut queue, mut seen) = (VecDeque::from([(start, Vec::new())]), HashSet::from([start]));
    while let Some((page, way)) = queue.pop_front() {
        let controls = &app.pages[page].controls;
        let untried: Vec<usize> = controls.iter().copied().filter(|&control| !is_tried[control]).collect();
        if let Some(control) = random.choice(untried) {
            return Some([way, vec![control]].concat());
        }
        let onward = controls.iter().filter(|&&control| seen.insert(app.controls[control].leads));
        queue.extend(onward.map(|&control| (app.controls[control].leads, [way.as_slice(), &[control]].concat())));
    }
    None
}

struct Recorder<'a> {
    app: &'a App,
    folder: &'a Path,
    by_test: bool,
    runs: usize,
    /// Each look so far, with its dump's name.
    looks: HashMap<(usize, Data), (Node, String)>,
}

impl<'a> Recorder<'a> {
    fn new(app: &'a App, folder: &'a Path, by_test: bool) -> Self {
        Self { app, folder, by_test, runs: 0, looks: HashMap::new() }
    }

    fn record(&mut self, controls: &[usize], random: &mut Rng) -> io::Result<()> {
        let (app, by_test) = (self.app, self.by_test);
        let mut lines = vec![json!({"format": "tapmend-trace", "version": 1, "platform": "android"})];
        let seed = (random.u64(..DATA_SETS) + if by_test { 0 } else { DATA_SETS }) << 32;
        let (mut page, mut filled) = (0, 0);
        for &index in controls {
            let control = &app.controls[index];
            let (tree, dump) = self.look(page, seed, filled)?;
            let element =
                tree.path_to(index, by_test && control.style.uses_text()).map(|path| format!("/hierarchy/*[1]{path}"));
            let action = match control.look {
                Look::BackKey => json!({"kind": "key", "key": "back"}),
                Look::Input => {
                    json!({"kind": "type", "element": element, "text": if by_test { control.sample() } else { "test".into() }})
                }
                _ => json!({"kind": "tap", "element": element}),
            };
            lines.push(json!({"hierarchy": dump, "action": action}));
            filled = app.looking(page, Look::Input).position(|input| input == index).map_or(0, |at| filled.max(at + 1));
            page = control.leads;
        }
        lines.push(json!({"hierarchy": self.look(page, seed, filled)?.1}));
        self.runs += 1;
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        write(&self.folder.join(format!("run-{:05}.jsonl", self.runs)), &text)
    }

    fn look(&mut self, page: usize, seed: u64, filled: usize) -> io::Result<&(Node, String)> {
        let shows_data =
            [Look::KnownRow, Look::Label].iter().any(|&look| self.app.looking(page, look).next().is_some());
        let data = Data { seed: if shows_data { seed } else { 0 }, filled, by_test: self.by_test };
        if !self.looks.contains_key(&(page, data)) {
            let (tree, name) = (render::tree(self.app, page, data), format!("dump-{:05}.xml", self.looks.len() + 1));
            write(&self.folder.join(&name), &tree.dump())?;
            self.looks.insert((page, data), (tree, name));
        }
        Ok(&self.looks[&(page, data)])
    }
}
