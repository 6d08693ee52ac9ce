//! What a run has found so far, as text, JSON and a page.

mod html;
mod pictures;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::Strategy;
use super::eyes::Seen;
use super::folder::Folder;
use crate::output::{BOLD, DIM, RED, YELLOW, count, plain};
use crate::sandbox::planner::Rect;
use crate::sandbox::planner::planning::{Action, Avoided, Reason, Step};
use crate::sandbox::planner::sight::Risk;

pub const UNREADABLE: &str = "most of the writing on some screens could not be read, and what is not read is not \
    tapped. For Chinese, Japanese and other scripts, name a PP-OCR recognition model with --text-model";

/// These keep the report's size level in a long run.
const MAX_FINDINGS_OF_KIND: usize = 200;
const MAX_ACTIVITIES: usize = 10_000;
const AVOIDED_IN_TEXT: usize = 8;

#[derive(Serialize)]
pub struct Report {
    format: &'static str,
    version: u32,
    pub app: String,
    strategy: Strategy,
    seed: u64,
    /// None while it runs.
    pub stopped: Option<String>,
    pub seconds: f64,
    pub actions: u64,
    pub launches: u64,
    pub times_left: u64,
    frames: u64,
    cached_frames: u64,
    screens: BTreeMap<u32, Screen>,
    /// Each with the number of actions after which it was first seen.
    activities: BTreeMap<String, u64>,
    pub findings: Vec<Finding>,
    avoided: Vec<Avoidance>,
    pub unreadable_screens: BTreeSet<u32>,
    #[serde(skip)]
    finding_keys: HashMap<String, usize>,
    #[serde(skip)]
    last_screen: Option<u32>,
}

#[derive(Serialize)]
struct Screen {
    name: String,
    picture: Option<String>,
    found_after: u64,
    found_from: Option<u32>,
    visits: u64,
    /// The screens that it leads to, each with the first action that did.
    leads: BTreeMap<u32, String>,
}

#[derive(Clone, Serialize)]
pub struct Finding {
    pub kind: String,
    pub summary: String,
    pub screen: Option<String>,
    pub times: u64,
    /// Whether a replay of the steps brought it back. None for a checker's finding, which its picture shows.
    pub confirmed: Option<bool>,
    pub steps: Vec<Moment>,
    pub log: String,
}

/// A step of a finding, with the screen that it was taken on.
#[derive(Clone, Serialize)]
pub struct Moment {
    action: String,
    picture: Option<String>,
    /// Left, top, width and height, as shares of the picture.
    #[serde(rename = "box")]
    bounds: Option<[f32; 4]>,
}

#[derive(Serialize)]
struct Avoidance {
    screen: String,
    control: String,
    reason: String,
}

impl Report {
    pub fn new(app: &str, strategy: Strategy, seed: u64) -> Self {
        Self {
            format: "tapmend-exploration",
            version: 1,
            app: app.to_owned(),
            strategy,
            seed,
            stopped: None,
            seconds: 0.0,
            actions: 0,
            launches: 0,
            times_left: 0,
            frames: 0,
            cached_frames: 0,
            screens: BTreeMap::new(),
            activities: BTreeMap::new(),
            findings: Vec::new(),
            avoided: Vec::new(),
            unreadable_screens: BTreeSet::new(),
            finding_keys: HashMap::new(),
            last_screen: None,
        }
    }

    /// `way` is the screen and the action that led here.
    pub fn saw(&mut self, seen: &Seen, picture: &Option<String>, way: Option<(u32, &str)>) {
        if let Some(activity) = seen.activity.clone().filter(|_| self.activities.len() < MAX_ACTIVITIES) {
            self.activities.entry(activity).or_insert(self.actions);
        }
        let Some(sighting) = &seen.sighting else { return };
        self.frames += 1;
        self.cached_frames += u64::from(seen.was_cached);
        let before = self.last_screen.replace(sighting.screen);
        let screen = self.screens.entry(sighting.screen).or_insert_with(|| Screen {
            // A screen whose words were not read has no title.
            name: seen
                .activity
                .clone()
                .filter(|_| sighting.name == "Untitled")
                .unwrap_or_else(|| sighting.name.clone()),
            picture: picture.clone(),
            found_after: self.actions,
            found_from: way.map(|(from, _)| from),
            visits: 0,
            leads: BTreeMap::new(),
        });
        screen.visits += u64::from(before != Some(sighting.screen));
        if let Some((from, action)) = way.filter(|(from, _)| *from != sighting.screen)
            && let Some(from) = self.screens.get_mut(&from)
        {
            from.leads.entry(sighting.screen).or_insert_with(|| action.to_owned());
        }
    }

    pub fn last_screen(&self) -> Option<String> {
        self.last_screen.map(|screen| self.screen_name(screen))
    }

    /// A finding that is not new is counted once more.
    pub fn is_new(&mut self, key: &str) -> bool {
        self.finding_keys.get(key).map(|&known| self.findings[known].times += 1).is_none()
    }

    /// Its index, unless there are too many of its kind.
    pub fn add(&mut self, key: String, finding: Finding) -> Option<usize> {
        let has_room = self.findings.iter().filter(|it| it.kind == finding.kind).count() < MAX_FINDINGS_OF_KIND;
        has_room.then(|| {
            self.finding_keys.insert(key, self.findings.len());
            self.findings.push(finding);
            self.findings.len() - 1
        })
    }

    pub fn set_avoided(&mut self, avoided: Vec<Avoided>) {
        let avoidance = |Avoided { screen, label, reason }| {
            let reason = match reason {
                Reason::Risky(Risk::Pay) => "pay",
                Reason::Risky(Risk::Delete) => "delete",
                Reason::Risky(Risk::Send) => "send",
                Reason::Risky(Risk::Call) => "call",
                Reason::Risky(Risk::LogOut) => "log-out",
                Reason::Listed(_) => "listed",
                Reason::Unread => "unread",
            };
            Avoidance { screen: self.screen_name(screen), control: label, reason: reason.to_owned() }
        };
        let mut avoided: Vec<Avoidance> = avoided.into_iter().map(avoidance).collect();
        avoided.sort_by_key(|it| it.reason == "unread");
        self.avoided = avoided;
    }

    pub fn save(&self, folder: &Folder) -> Result<()> {
        folder.write("report.json", &serde_json::to_vec_pretty(self)?)?;
        folder.write("report.html", html::page(self)?.as_bytes())
    }

    pub fn json(&self) -> Value {
        json!(self)
    }

    pub fn totals(&self) -> String {
        let screens = (self.strategy != Strategy::Monkey).then(|| count(self.screens.len(), "screen"));
        let activities = match self.activities.len() {
            0 => None,
            1 => Some("1 activity or page".to_owned()),
            many => Some(format!("{many} activities or pages")),
        };
        let [actions, findings] = [count(self.actions as usize, "action"), count(self.findings.len(), "finding")];
        [Some(actions), screens, activities, Some(findings)].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    pub fn text(&self, out: &mut impl Write, folder: &Path) -> io::Result<()> {
        for finding in self.ranked_findings() {
            let colour = if finding.confirmed.is_some() { RED } else { YELLOW };
            let place =
                finding.screen.as_ref().map(|name| format!(" {DIM}on {}{DIM:#}", plain(name))).unwrap_or_default();
            writeln!(out, "{colour}{}{colour:#}: {}{place}", plain(&finding.kind), plain(&finding.summary))?;
            match finding.confirmed {
                Some(true) => {
                    let steps = finding.steps.iter().map(|step| format!(", {}", plain(&step.action)));
                    writeln!(out, "  confirmed by replay: launch the app{}", String::from_iter(steps))?;
                }
                Some(false) => {
                    writeln!(out, "  not confirmed; it came {} after launch", count(finding.steps.len(), "action"))?
                }
                None => {}
            }
        }
        if !self.avoided.is_empty() {
            let named =
                self.avoided.iter().take(AVOIDED_IN_TEXT).map(|it| format!("{} ({})", plain(&it.control), it.reason));
            let rest = if self.avoided.len() > AVOIDED_IN_TEXT { ", and more" } else { "" };
            writeln!(
                out,
                "Avoided {}: {}{rest}",
                count(self.avoided.len(), "control"),
                Vec::from_iter(named).join(", ")
            )?;
        }
        writeln!(out, "{BOLD}{}{BOLD:#} in {:.0} s", self.totals(), self.seconds)?;
        writeln!(out, "Stopped: {}", plain(self.stopped.as_deref().unwrap_or_default()))?;
        writeln!(out, "Report: {}", folder.join("report.html").display())
    }

    /// Failures come before a checker's findings.
    fn ranked_findings(&self) -> Vec<&Finding> {
        let mut findings: Vec<&Finding> = self.findings.iter().collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.confirmed));
        findings
    }

    fn screen_name(&self, screen: u32) -> String {
        self.screens.get(&screen).map_or("a screen outside the run", |screen| &screen.name).to_owned()
    }
}

impl Finding {
    pub fn new(kind: &str, summary: &str) -> Self {
        let (kind, summary) = (kind.to_owned(), summary.to_owned());
        Self { kind, summary, screen: None, times: 1, confirmed: None, steps: Vec::new(), log: String::new() }
    }
}

impl Moment {
    pub fn of(step: &Step, picture: Option<String>, size: (u32, u32)) -> Self {
        let bounds = match (&step.target, &step.action) {
            (Some(target), _) => Some(target.bounds),
            (None, Action::Tap(at)) => Some(Rect { x: at.x - 16, y: at.y - 16, width: 32, height: 32 }),
            (None, _) => None,
        };
        Self::at(&step.description, picture, bounds, size)
    }

    pub fn at(caption: &str, picture: Option<String>, bounds: Option<Rect>, (width, height): (u32, u32)) -> Self {
        let share = |length: i32, whole: u32| length as f32 / whole.max(1) as f32;
        let shares =
            |it: Rect| [share(it.x, width), share(it.y, height), share(it.width, width), share(it.height, height)];
        Self { action: caption.to_owned(), picture, bounds: bounds.map(shares) }
    }
}
