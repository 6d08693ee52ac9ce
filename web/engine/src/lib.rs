//! The page's worker: it keeps the user's files and runs the repair library on them.

mod archive;
mod paths;
mod roles;
mod store;

use std::collections::VecDeque;

use js_sys::{Promise, Uint8Array};
use tapmend_messages::{Candidate, Picture, Progress, Request, Roles, Sources};
use tapmend_repair::{DECISIONS_FILE, DEFAULT_MAX_PATH, Project, read_decisions, write_decisions};
use tapmend_types::changes::{Change, Observation};
use tapmend_types::decisions::Decision;
use tapmend_types::files::{Area, Fault, File, FileName};
use tapmend_types::findings::ChangedFile;
use tapmend_types::jobs::{Inputs, Options, Variable};
use tapmend_ui::{Platform, Screen};
use wasm_bindgen::prelude::*;

use crate::store::Store;

/// Files that the browser reads as one blob.
const BATCH: usize = 100;
/// The browser reads these while the repairer parses an earlier batch.
const BATCHES_AHEAD: usize = 6;

#[wasm_bindgen]
extern "C" {
    /// The browser's side, in `worker.js`.
    pub type Browser;

    /// Resolves to a `Uint8Array` for each of the page's files.
    #[wasm_bindgen(method)]
    fn read(this: &Browser, handles: Vec<u32>) -> Promise;

    #[wasm_bindgen(method)]
    fn progress(this: &Browser, progress: &str);
}

/// An answer's JSON, and the text or bytes that go with it.
#[wasm_bindgen(getter_with_clone)]
pub struct Answer {
    pub json: String,
    pub attachment: JsValue,
}

#[wasm_bindgen]
pub struct Engine {
    browser: Browser,
    store: Store,
    roles: Roles,
    project: Option<Project>,
    repaired: Vec<ChangedFile>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(browser: Browser) -> Self {
        Self { browser, store: Store::default(), roles: Roles::default(), project: None, repaired: Vec::new() }
    }

    /// Answers a [`Request`], or fails with a message for the user. One call must end before the next starts.
    pub async fn answer(&mut self, request: String, handles: Vec<u32>) -> Result<Answer, String> {
        let request = serde_json::from_str(&request).map_err(|error| error.to_string())?;
        self.dispatch(request, handles).await.map_err(|fault| self.describe(&fault))
    }
}

impl Engine {
    async fn dispatch(&mut self, request: Request, handles: Vec<u32>) -> Result<Answer, Fault> {
        use serde_json::to_string as json;

        let mut attachment = JsValue::UNDEFINED;
        let json = match request {
            Request::Add { paths, area, roles } => json(&self.add(paths, handles, area, roles).await?),
            Request::Open { roles, variables } => json(&self.open(roles, variables).await?),
            Request::Repair(options) => {
                let mut report = self.project()?.repair(&options)?;
                self.repaired.clone_from(&report.files);
                report.files.iter_mut().for_each(|file| file.content.clear());
                report.findings.iter_mut().for_each(|finding| finding.edits.clear());
                json(&report)
            }
            Request::Diff(decisions) => {
                let mut changes = self.project()?.diff(&decisions)?;
                for screen in &mut changes.screens {
                    screen.elements.retain(|element| element.change != Change::Unchanged);
                }
                json(&changes)
            }
            Request::Look(index) => {
                let observation = self.project()?.observation(index).ok_or_else(|| Fault::new("no such screen"))?;
                if let Some(screenshot) = &observation.screenshot {
                    // The page draws a wireframe in place of a screenshot that cannot be read.
                    let read = self.store.read(&self.browser, vec![self.locate(screenshot)]).await.unwrap_or_default();
                    attachment = read.into_iter().flatten().next().map(|bytes| Uint8Array::from(&bytes[..])).into();
                }
                json(&Picture { candidates: candidates(&observation), observation, url: None })
            }
            Request::RepairedFiles => {
                attachment = Uint8Array::from(&archive::pack(&self.repaired).map_err(Fault::new)?[..]).into();
                json("tapmend-repaired.zip")
            }
            Request::DecisionsFile(decisions) => {
                attachment = write_decisions(&decisions).into();
                json(DECISIONS_FILE)
            }
        };
        Ok(Answer { json: json.map_err(Fault::new)?, attachment })
    }

    async fn add(
        &mut self,
        paths: Vec<String>,
        handles: Vec<u32>,
        area: Option<Area>,
        mut roles: Roles,
    ) -> Result<Sources, Fault> {
        let top = self.store.add(&self.browser, paths.into_iter().zip(handles).collect()).await?;
        if !self.store.listed(&top).any(roles::is_usable) {
            let kinds =
                "tapmend reads Robot Framework files, Maestro flows, hierarchy dumps (.xml) and traces (.jsonl)";
            self.store.remove(&top);
            return Err(Fault::new(format!("{top} holds no test script, dump or trace. {kinds}.")));
        }
        let settled = match area {
            Some(area) => {
                roles[area] = Some(top);
                false
            }
            None => roles::guess(&self.store.listed(&top).collect::<Vec<_>>(), &mut roles),
        };
        let mut choices = roles::choices(self.store.paths());
        for path in [&roles.suite, &roles.old, &roles.new].into_iter().flatten() {
            choices.insert(path.clone(), self.store.listed(path).count());
        }
        Ok(Sources { choices, roles, settled })
    }

    async fn open(&mut self, roles: Roles, variables: Vec<Variable>) -> Result<Options, Fault> {
        self.roles = roles;
        self.project = None;
        let files = [Area::Suite, Area::Old, Area::New].into_iter().flat_map(|area| self.listing(area)).collect();
        let mut project = Project::new(Inputs { files, variables });
        let mut done = 0;
        loop {
            let wanted = project.wanted()?;
            if wanted.is_empty() {
                break;
            }
            let total = done + wanted.len();
            let mut batches = wanted.chunks(BATCH).map(|names| self.read(names));
            let mut reading: VecDeque<_> = batches.by_ref().take(BATCHES_AHEAD).collect();
            while let Some(batch) = reading.pop_front() {
                reading.extend(batches.next());
                self.tell("Reading files", done, total);
                let files = batch.await?;
                done += files.len();
                project.add(files)?;
            }
        }
        self.tell("Comparing the two versions", 0, 0);
        self.project = Some(project);
        let decisions = self.saved_decisions().await?;
        Ok(Options { accept_all: false, truncate: false, extend: false, max_path: DEFAULT_MAX_PATH, decisions })
    }

    /// Those in the file nearest above the suite, which is where the command line looks.
    async fn saved_decisions(&self) -> Result<Vec<Decision>, Fault> {
        let folders = [""].into_iter().chain(paths::lineage(self.roles.suite.as_deref().unwrap_or_default()));
        let files = folders.map(|folder| paths::join(folder, DECISIONS_FILE));
        let root = self.root(Area::Suite);
        let Some(path) = files.filter(|path| paths::is_within(path, root) && self.store.is_file(path)).last() else {
            return Ok(Vec::new());
        };
        let name = self.name(Area::Suite, &path);
        let content = self.store.read(&self.browser, vec![path]).await?.pop().flatten().unwrap_or_default();
        read_decisions(&content).map_err(|fault| fault.in_file(&name))
    }

    /// Starts reading at once, without waiting to be polled.
    fn read(&self, names: &[FileName]) -> impl Future<Output = Result<Vec<File>, Fault>> {
        let contents = self.store.read(&self.browser, names.iter().map(|name| self.locate(name)).collect());
        async { Ok(names.iter().cloned().zip(contents.await?).map(|(name, content)| File { name, content }).collect()) }
    }

    /// The files of an area, leaving out another area that lies inside it.
    fn listing(&self, area: Area) -> Vec<FileName> {
        let Some(source) = &self.roles[area] else { return Vec::new() };
        let others = [&self.roles.suite, &self.roles.old, &self.roles.new].into_iter().flatten();
        let nested: Vec<_> = others.filter(|other| *other != source && paths::is_within(other, source)).collect();
        let mut files: Vec<_> = self.store.listed(source).map(str::to_owned).collect();
        files.retain(|path| !nested.iter().any(|other| paths::is_within(path, other)));
        if area != Area::Suite && self.store.is_file(source) {
            let stem = source.rsplit_once('.').map_or(source.as_str(), |(stem, _)| stem);
            let screenshots = ["png", "jpg", "jpeg", "webp"].map(|extension| format!("{stem}.{extension}"));
            files.extend(screenshots.into_iter().filter(|path| path != source && self.store.is_file(path)));
            files.sort();
        }
        files.iter().map(|path| self.name(area, path)).collect()
    }

    /// The folder that an area's paths are relative to. Suites import from beside their own folder, so
    /// theirs is all that was dropped with them.
    fn root(&self, area: Area) -> &str {
        let source = self.roles[area].as_deref().unwrap_or_default();
        let source = if area == Area::Suite { paths::top(source) } else { source };
        if self.store.is_file(source) { paths::parent(source) } else { source }
    }

    fn name(&self, area: Area, path: &str) -> FileName {
        FileName::new(area, path[self.root(area).len()..].trim_start_matches('/'))
    }

    fn locate(&self, name: &FileName) -> String {
        paths::join(self.root(name.area), &name.path)
    }

    fn project(&mut self) -> Result<&mut Project, Fault> {
        self.project.as_mut().ok_or_else(|| Fault::new("no suite is open"))
    }

    fn tell(&self, task: &str, done: usize, total: usize) {
        if let Ok(progress) = serde_json::to_string(&Progress { task: task.to_owned(), done, total }) {
            self.browser.progress(&progress);
        }
    }

    fn describe(&self, fault: &Fault) -> String {
        match (&fault.file, fault.line) {
            (Some(file), Some(line)) => format!("{}:{line}: {}", self.locate(file), fault.message),
            (Some(file), None) => format!("{}: {}", self.locate(file), fault.message),
            (None, _) => fault.message.clone(),
        }
    }
}

/// What is on show and takes input, says something, or has a name and no parts.
fn candidates(observation: &Observation) -> Vec<Candidate> {
    // Labels and paths are the same on either platform.
    let screen = Screen::new(Platform::Android, String::new(), observation.elements.clone());
    let is_candidate = |&index: &usize| {
        let element = &screen[index];
        let is_control = screen.takes_taps(index) || element.checkable || element.long_clickable || element.is_input();
        let is_named = !element.caption().is_empty() || (!element.id.is_empty() && screen.subtree(index).len() == 1);
        element.visible && element.bounds.area() > 0 && (is_control || is_named)
    };
    let candidate = |index| Candidate { element: index as u32, label: screen.label(index), path: screen.path(index) };
    (0..observation.elements.len()).filter(is_candidate).map(candidate).collect()
}
