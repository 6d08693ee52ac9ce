//! The page's state, and everything that changes it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use tapmend_messages::{Picture, Progress, Request, Roles, SavedReport, Sources};
use tapmend_types::changes::AppChanges;
use tapmend_types::decisions::Decision;
use tapmend_types::files::Area;
use tapmend_types::findings::{Finding, Report, Status};
use tapmend_types::jobs::{Options, Variable};
use wasm_bindgen::prelude::Closure;
use web_sys::Url;

use crate::shell::{self, Files, Shell};

pub const PATCH_FILE: &str = "tapmend.patch";

/// None until the worker has answered.
pub type Awaited<T> = ArcRwSignal<Option<Arc<T>>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Findings,
    Map,
    Tests,
    Patch,
}

#[derive(Clone, Copy)]
pub struct Session {
    /// None in an HTML report, where nothing can be recomputed.
    shell: StoredValue<Option<Shell>, LocalStorage>,
    pub choices: RwSignal<BTreeMap<String, usize>>,
    pub roles: RwSignal<Roles>,
    /// One `NAME:VALUE` to a line.
    pub variables: RwSignal<String>,

    pub reviewing: RwSignal<bool>,
    /// The roles that `report` was made from.
    reviewed_roles: StoredValue<Roles>,
    pub report: RwSignal<Option<Arc<Report>>>,
    /// What the user has asked for, which `report` follows.
    pub options: RwSignal<Option<Options>>,
    /// The options before each change, for undoing.
    history: RwSignal<Vec<Options>>,
    /// The decisions as they were last read from a file or written to one.
    saved_decisions: StoredValue<Vec<Decision>>,
    pub changes: RwSignal<Option<Arc<AppChanges>>>,
    /// The pairings that `changes` was last asked for.
    changes_pairings: StoredValue<Option<Vec<Decision>>>,
    pictures: StoredValue<HashMap<u32, Awaited<Picture>>>,

    pub tab: RwSignal<Tab>,
    pub finding: RwSignal<usize>,
    /// Whether the list of elements to choose from is open.
    pub choosing: RwSignal<bool>,
    /// The test whose route the map shows.
    pub test: RwSignal<Option<usize>>,

    /// Tasks that the worker has not finished.
    tasks: StoredValue<usize>,
    pub progress: RwSignal<Option<Progress>>,
    pub error: RwSignal<Option<String>>,
    pub announcement: RwSignal<Option<String>>,
}

impl Session {
    pub fn with_worker(shell: Shell) -> Self {
        let session = Self::new(Some(shell.clone()));
        let listener = move |json: String| session.progress.set(serde_json::from_str(&json).ok());
        shell.set_onprogress(Closure::<dyn Fn(String)>::new(listener).into_js_value());
        window_event_listener(leptos::ev::beforeunload, move |event| {
            if session.has_unsaved_decisions() {
                event.prevent_default();
            }
        });
        session
    }

    pub fn from_report(saved: SavedReport) -> Self {
        let session = Self::new(None);
        let awaited = |(index, picture)| (index, ArcRwSignal::new(Some(Arc::new(picture))));
        session.pictures.set_value(saved.pictures.into_iter().map(awaited).collect());
        session.reviewed_roles.set_value(saved.roles);
        session.changes.set(Some(Arc::new(saved.changes)));
        session.begin_review(saved.report);
        session
    }

    fn new(shell: Option<Shell>) -> Self {
        Self {
            shell: StoredValue::new_local(shell),
            choices: Default::default(),
            roles: Default::default(),
            variables: Default::default(),
            reviewing: Default::default(),
            reviewed_roles: Default::default(),
            report: Default::default(),
            options: Default::default(),
            history: Default::default(),
            saved_decisions: Default::default(),
            changes: Default::default(),
            changes_pairings: Default::default(),
            pictures: Default::default(),
            tab: RwSignal::new(Tab::Findings),
            finding: Default::default(),
            choosing: Default::default(),
            test: Default::default(),
            tasks: Default::default(),
            progress: Default::default(),
            error: Default::default(),
            announcement: Default::default(),
        }
    }

    pub fn is_editable(self) -> bool {
        self.shell.with_value(Option::is_some)
    }

    pub fn is_busy(self) -> bool {
        self.progress.with(Option::is_some)
    }

    /// Takes in files, and goes straight on to repair where their names settle their roles.
    pub fn add_files(self, area: Option<Area>, list: impl FnOnce(&Shell) -> Files) {
        let Some(files) = self.shell.with_value(|shell| shell.as_ref().map(list)) else { return };
        self.run("Listing files", async move |shell| {
            let request = move |paths| Request::Add { paths, area, roles: self.roles.get_untracked() };
            let (sources, _): (Sources, _) = shell.ask_with_files(files, request).await?;
            self.choices.set(sources.choices);
            self.roles.set(sources.roles);
            if sources.settled {
                self.open();
            }
            Ok(())
        });
    }

    /// Reads the files in their present roles, and repairs the suite.
    pub fn open(self) {
        if !self.may_discard_decisions() {
            return;
        }
        self.run("Reading files", async move |shell| {
            let variables = self.variables.with_untracked(|lines| variables(lines))?;
            self.forget_results();
            let roles = self.roles.get_untracked();
            self.reviewed_roles.set_value(roles.clone());
            let (options, _): (Options, _) = shell.ask(&Request::Open { roles, variables }).await?;
            let (report, _) = shell.ask(&Request::Repair(options.clone())).await?;
            self.saved_decisions.set_value(options.decisions.clone());
            self.options.set(Some(options));
            self.begin_review(report);
            Ok(())
        });
    }

    pub fn show_review(self) {
        self.roles.set(self.reviewed_roles.get_value());
        self.reviewing.set(true);
    }

    pub fn start_over(self) {
        if !self.may_discard_decisions() {
            return;
        }
        self.shell.with_value(|shell| shell.as_ref().map(Shell::restart));
        self.forget_results();
        self.tasks.set_value(0);
        self.progress.set(None);
        self.error.set(None);
        self.choices.set(BTreeMap::new());
        self.roles.set(Roles::default());
    }

    /// Changes the options or decisions, recomputes the repair, and then announces `done`.
    pub fn revise(self, done: &str, change: impl FnOnce(&mut Options)) {
        let Some(before) = self.options.get_untracked() else { return };
        let mut options = before.clone();
        change(&mut options);
        if options != before {
            self.history.update(|history| history.push(before));
            self.recompute(options, done.to_owned());
        }
    }

    pub fn can_undo(self) -> bool {
        self.history.with(|history| !history.is_empty())
    }

    pub fn undo(self) {
        if let Some(options) = self.history.try_update(Vec::pop).flatten() {
            self.recompute(options, "Undone".to_owned());
        }
    }

    fn recompute(self, options: Options, done: String) {
        self.options.set(Some(options.clone()));
        self.choosing.set(false);
        self.announcement.set(None);
        self.run("Recomputing the repair", async move |shell| {
            let answer = shell.ask::<Report>(&Request::Repair(options)).await;
            // What is on show must never be older than the decisions, or the patch would ignore them.
            let (report, _) = answer.inspect_err(|_| self.report.set(None))?;
            let key = untrack(|| self.selected_finding()).map(|finding| finding.key);
            let same = report.findings.iter().position(|finding| Some(&finding.key) == key.as_ref());
            let nearest = self.finding.get_untracked().min(report.findings.len().saturating_sub(1));
            self.finding.set(same.unwrap_or(nearest));
            self.report.set(Some(Arc::new(report)));
            self.announcement.set(Some(done));
            Ok(())
        });
    }

    pub fn selected_finding(self) -> Option<Finding> {
        self.report.get()?.findings.get(self.finding.get()).cloned()
    }

    pub fn decisions(self) -> Vec<Decision> {
        self.options.with(|options| options.iter().flat_map(|options| options.decisions.clone()).collect())
    }

    /// Brings `changes` up to date. Only the map needs them, so they are not computed before it is opened.
    pub fn load_changes(self) {
        let mut pairings = self.decisions();
        pairings.retain(|decision| matches!(decision, Decision::Pair(_) | Decision::Split(_)));
        if self.changes_pairings.with_value(|asked| asked.as_ref() != Some(&pairings)) {
            self.changes_pairings.set_value(Some(pairings.clone()));
            self.run("Drawing the map", async move |shell| {
                let (changes, _) = shell.ask(&Request::Diff(pairings)).await?;
                self.changes.set(Some(Arc::new(changes)));
                Ok(())
            });
        }
    }

    pub fn picture(self, observation: u32) -> Awaited<Picture> {
        if let Some(picture) = self.pictures.with_value(|pictures| pictures.get(&observation).cloned()) {
            return picture;
        }
        let awaited = Awaited::default();
        self.pictures.update_value(|pictures| _ = pictures.insert(observation, awaited.clone()));
        if let Some(shell) = self.shell.get_value() {
            let awaited = awaited.clone();
            spawn_local(async move {
                match shell.ask::<Picture>(&Request::Look(observation)).await {
                    Ok((picture, screenshot)) => {
                        let url = screenshot.and_then(|blob| Url::create_object_url_with_blob(&blob).ok());
                        awaited.set(Some(Arc::new(Picture { url, ..picture })));
                    }
                    Err(message) => self.error.set(Some(message)),
                }
            });
        }
        awaited
    }

    pub fn download_patch(self) {
        if let Some(report) = self.report.get_untracked() {
            self.error.set(shell::text_blob(&report.patch).and_then(|patch| shell::save(PATCH_FILE, &patch)).err());
        }
    }

    pub fn download_repaired_files(self) {
        self.run("Packing the files", async move |shell| download(&shell, Request::RepairedFiles).await);
    }

    pub fn download_decisions(self) {
        let decisions = self.decisions();
        self.run("Writing the decisions", async move |shell| {
            download(&shell, Request::DecisionsFile(decisions.clone())).await?;
            self.saved_decisions.set_value(decisions);
            Ok(())
        });
    }

    /// Does work that needs the worker, showing its progress and its failure.
    fn run(self, task: &str, work: impl AsyncFnOnce(Shell) -> Result<(), String> + 'static) {
        let Some(shell) = self.shell.get_value() else { return };
        self.tasks.update_value(|tasks| *tasks += 1);
        self.progress.set(Some(Progress { task: task.to_owned(), done: 0, total: 0 }));
        self.error.set(None);
        spawn_local(async move {
            if let Err(message) = work(shell).await {
                self.error.set(Some(message));
            }
            self.tasks.update_value(|tasks| *tasks = tasks.saturating_sub(1));
            if self.tasks.get_value() == 0 {
                self.progress.set(None);
            }
        });
    }

    fn begin_review(self, report: Report) {
        self.finding.set(report.findings.iter().position(|finding| finding.status == Status::Proposed).unwrap_or(0));
        self.report.set(Some(Arc::new(report)));
        self.tab.set(Tab::Findings);
        self.show_review();
    }

    fn forget_results(self) {
        self.reviewing.set(false);
        self.report.set(None);
        self.options.set(None);
        self.history.set(Vec::new());
        self.saved_decisions.set_value(Vec::new());
        self.changes.set(None);
        self.changes_pairings.set_value(None);
        self.choosing.set(false);
        self.test.set(None);
        let pictures = self.pictures.try_update_value(std::mem::take).unwrap_or_default();
        for url in pictures.into_values().filter_map(|picture| picture.get_untracked()?.url.clone()) {
            _ = Url::revoke_object_url(&url);
        }
    }

    fn has_unsaved_decisions(self) -> bool {
        self.saved_decisions.with_value(|saved| *saved != untrack(|| self.decisions()))
    }

    fn may_discard_decisions(self) -> bool {
        let question = "Your decisions have not been downloaded. Discard them?";
        !self.has_unsaved_decisions() || window().confirm_with_message(question).unwrap_or(false)
    }
}

async fn download(shell: &Shell, request: Request) -> Result<(), String> {
    let (name, content): (String, _) = shell.ask(&request).await?;
    shell::save(&name, &content.ok_or("There is nothing to download.")?)
}

fn variables(lines: &str) -> Result<Vec<Variable>, String> {
    let variable = |line: &str| match line.split_once(':') {
        Some((name, value)) => Ok(Variable { name: name.trim().to_owned(), value: value.to_owned() }),
        None => Err(format!("Write each variable as NAME:VALUE. This line has no colon: {line}")),
    };
    lines.lines().filter(|line| !line.trim().is_empty()).map(variable).collect()
}
