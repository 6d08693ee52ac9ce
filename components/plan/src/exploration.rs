//! One exploration: takes in observations, and gives out steps.

use std::collections::VecDeque;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_ui::Rect;

use crate::guard::{Guard, Refusal};
use crate::map::{Lead, Map};
use crate::pixels::Thumbnail;
use crate::scene::{Role, Scene, Sighted};
use crate::shrink::Search;
use crate::steps::{Deed, is_secret};
use crate::{
    Avoided, Cause, Decision, Observation, Reading, Settings, Sighting, Step, Strategy, Traced, baselines, guided,
    hash, resume,
};

/// The app is restarted after this many actions, which bounds a reproduction and a trace.
const MAX_RUN: usize = 500;
/// A route this long is going round in circles.
const MAX_ROUTE: u32 = 12;
const MAX_READINGS: usize = 20_000;
const MAX_AVOIDED: usize = 1_000;
const FROZEN_AFTER: usize = 3;
const LOGIN_WORDS: [&str; 9] =
    ["log in", "login", "sign in", "登录", "登入", "ログイン", "로그인", "anmelden", "iniciar sesión"];

pub struct Exploration {
    settings: Settings,
    guard: Guard,
    map: Map,
    frame: Rect,
    scene: Option<Scene>,
    /// Set from `see` until the scene has been placed on the map.
    unplaced: Option<Cause>,
    view: usize,
    /// What `decide` last gave.
    pending: Option<Taken>,
    /// Since launch.
    run: Vec<Taken>,
    actions: u64,
    /// Steps of routes since anything new was tried.
    travelled: u32,
    /// Deeds whose controls would not keep still, since the last action.
    withheld: Vec<Deed>,
    thumbnail: Thumbnail,
    /// How many actions in a row have changed nothing.
    ignored: usize,
    /// By the digest of the pixels read.
    readings: FxHashMap<u64, Reading>,
    asked: Vec<usize>,
    avoided: Vec<Avoided>,
    avoided_keys: FxHashSet<(usize, u64)>,
    replay: Option<Replay>,
}

#[derive(Clone)]
struct Taken {
    step: Step,
    /// The deed and the view that it was taken on. None for a blind event.
    known: Option<(Deed, usize)>,
    goal: Option<usize>,
    /// Whether it had always been seen to do something.
    is_proven: bool,
}

/// Why there is no step to give.
enum Pause {
    Read(Vec<usize>),
    Finished,
    Frozen,
}

struct Replay {
    run: Vec<Taken>,
    search: Search,
    left: VecDeque<usize>,
    /// For a freeze: how many steps at the end must change nothing.
    ignored: Option<usize>,
}

impl Exploration {
    pub fn open(mut settings: Settings) -> Result<Self, String> {
        let earlier = settings.earlier_model.take().map(|saved| resume::map_of(&saved, settings.abilities));
        Ok(Self {
            guard: Guard::new(&settings),
            map: earlier.transpose()?.unwrap_or_default(),
            settings,
            frame: Rect { x: 0, y: 0, width: 1, height: 1 },
            scene: None,
            unplaced: None,
            view: 0,
            pending: None,
            run: Vec::new(),
            actions: 0,
            travelled: 0,
            withheld: Vec::new(),
            thumbnail: Thumbnail::default(),
            ignored: 0,
            readings: FxHashMap::default(),
            asked: Vec::new(),
            avoided: Vec::new(),
            avoided_keys: FxHashSet::default(),
            replay: None,
        })
    }

    pub fn see(&mut self, observation: &Observation, cause: Cause) {
        self.frame = observation.frame.bounds();
        let pending = self.pending.take();
        if cause == Cause::Time {
            self.withheld.extend(pending.and_then(|it| Some(it.known?.0)));
        } else {
            self.withheld.clear();
            self.commit(pending);
        }
        if cause == Cause::Launch {
            self.run.clear();
        }
        if self.settings.strategy == Strategy::Monkey {
            return;
        }
        let thumbnail = Thumbnail::of(&observation.frame);
        let is_ignored = cause == Cause::Action && !thumbnail.differs_from(&self.thumbnail);
        (self.thumbnail, self.ignored) = (thumbnail, if is_ignored { self.ignored + 1 } else { 0 });
        let mut scene = Scene::new(observation, self.scene.as_ref().filter(|_| cause != Cause::Launch));
        scene.marks.iter_mut().for_each(|mark| mark.reading = self.readings.get(&mark.digest).cloned());
        (self.scene, self.unplaced) = (Some(scene), Some(cause));
    }

    pub fn derailed(&mut self) {
        let pending = self.pending.take();
        if let Some((deed, from)) = pending.as_ref().and_then(|it| it.known).filter(|_| self.replay.is_none()) {
            self.map.learn(from, deed, None);
        }
        self.commit(pending);
        self.ignored = 0;
    }

    pub fn decide(&mut self) -> Decision {
        if let Some(cause) = self.unplaced {
            let unread = self.to_read_first();
            if !unread.is_empty() {
                return self.ask(unread);
            }
            self.unplaced = None;
            self.place(cause);
        }
        match self.choose() {
            Ok(taken) => Decision::Act(self.pending.insert(taken).step.clone()),
            Err(Pause::Read(marks)) => self.ask(marks),
            Err(Pause::Finished) => Decision::Finished,
            Err(Pause::Frozen) => Decision::Frozen,
        }
    }

    pub fn read(&mut self, readings: Vec<Reading>) {
        let Some(scene) = &mut self.scene else { return };
        if self.readings.len() >= MAX_READINGS {
            self.readings.clear();
        }
        let readings = readings.into_iter().chain(std::iter::repeat(Reading::Unread));
        for (mark, reading) in self.asked.drain(..).zip(readings) {
            self.readings.insert(scene.marks[mark].digest, reading.clone());
            scene.marks[mark].reading = Some(reading);
        }
    }

    pub fn sighting(&self) -> Option<Sighting> {
        let scene = self.scene.as_ref().filter(|_| self.unplaced.is_none())?;
        let traced = |mark: &Sighted| Traced {
            bounds: mark.bounds,
            kind: mark.kind.clone(),
            // What an input holds may be a secret.
            text: Some(mark.text().to_owned()).filter(|text| !text.is_empty() && mark.kind != "input"),
            tappable: mark.tappable,
            look: mark.look.to_string(),
        };
        let lines = scene.marks.iter().filter(|mark| mark.kind == "text").filter_map(|mark| mark.reading.as_ref());
        let (unread, read): (Vec<_>, Vec<_>) = lines.partition(|reading| **reading == Reading::Unread);
        let asks_secret = scene.controls.iter().any(|it| it.role == Role::Input && is_secret(scene, it));
        let says_login = |(_, words): (Rect, &str)| LOGIN_WORDS.contains(&words.to_lowercase().as_str());
        let page = self.map.views[self.view].page;
        Some(Sighting {
            screen: page as u32,
            name: self.map.pages[page].name.clone(),
            elements: scene.describing_tree().is_none().then(|| scene.marks.iter().map(traced).collect()),
            asks_login: asks_secret && scene.captions().any(says_login),
            is_unreadable: unread.len() > read.len().max(1),
        })
    }

    pub fn avoided(&self) -> &[Avoided] {
        &self.avoided
    }

    pub fn answer_alert(&self, text: &str, buttons: &[String]) -> Option<String> {
        self.guard.answer_alert(text, buttons)
    }

    pub fn reproduce(&mut self, attempts: u32) {
        let ignored = self.is_frozen().then_some(self.ignored);
        let run = std::mem::take(&mut self.run);
        let views: Vec<_> = run.iter().map(|taken| taken.known.map(|(_, view)| view)).collect();
        // What froze the app is the first action that it ignored, or the one before.
        let search = Search::new(&views, ignored.map_or(1, |ignored| ignored + 1), attempts);
        self.replay = Some(Replay { run, search, left: VecDeque::new(), ignored });
    }

    pub fn attempt(&mut self, last_worked: bool) -> bool {
        self.pending = None;
        self.replay = self.replay.take().and_then(|mut replay| {
            replay.left = replay.search.next_attempt(last_worked)?.iter().copied().collect();
            Some(replay)
        });
        self.replay.is_some()
    }

    fn commit(&mut self, taken: Option<Taken>) {
        let Some(taken) = taken else { return };
        if let Some(replay) = &mut self.replay {
            replay.left.pop_front();
            return;
        }
        self.actions += 1;
        self.travelled = if taken.goal.is_some() { self.travelled + 1 } else { 0 };
        if let Some(goal) = taken.goal.filter(|_| self.travelled.is_multiple_of(MAX_ROUTE)) {
            self.map.views[goal].setbacks += 2;
        }
        self.run.push(taken);
    }

    /// The marks whose words go into recognising the screen.
    fn to_read_first(&self) -> Vec<usize> {
        let Some(scene) = &self.scene else { return Vec::new() };
        let (opaque, heading) = (scene.opaque_areas(), scene.headings().next());
        let is_wanted = |&index: &usize| {
            let mark = &scene.marks[index];
            let is_opaque = opaque.iter().any(|area| area.contains(mark.bounds.centre()));
            let is_worth_it = (self.settings.read_everything && mark.kind != "image") || heading == Some(index);
            mark.reading.is_none() && is_opaque && is_worth_it && mark.may_hold_words(scene.frame)
        };
        (0..scene.marks.len()).filter(is_wanted).collect()
    }

    fn ask(&mut self, marks: Vec<usize>) -> Decision {
        let boxes = self.scene.iter().flat_map(|scene| marks.iter().map(|&mark| scene.marks[mark].bounds)).collect();
        self.asked = marks;
        Decision::Read(boxes)
    }

    /// Finds the scene on the map, and learns from how it was reached.
    fn place(&mut self, cause: Cause) {
        let Some(scene) = &mut self.scene else { return };
        let last = self.run.last().and_then(|taken| Some((taken.known?, taken.goal)));
        let arrival = self.map.locate(scene, last.map(|(way, _)| way));
        let has_moved = std::mem::replace(&mut self.view, arrival.view) != arrival.view;
        match last {
            _ if cause == Cause::Launch => self.map.launched(arrival.view),
            // A change that comes late is still the last action's doing.
            Some(((deed, from), goal)) if cause == Cause::Action || has_moved => {
                self.map.learn(from, deed, Some(&arrival));
                let has_failed = self.map.views[from].edges[&deed].lead == Lead::Nowhere;
                if let Some(goal) = goal.filter(|_| has_failed && deed.is_scroll()) {
                    self.map.views[goal].setbacks += 1;
                }
            }
            _ => _ = self.map.moved_to(arrival.view),
        }
    }

    fn choose(&mut self) -> Result<Taken, Pause> {
        let mut random = Rng::with_seed(hash((self.settings.seed, self.actions)));
        if let Some(replay) = &self.replay {
            let has_frozen = replay.ignored.is_some_and(|ignored| self.ignored >= ignored);
            let end = if has_frozen { Pause::Frozen } else { Pause::Finished };
            let taken = replay.run[*replay.left.front().ok_or(end)?].clone();
            let Some((deed, _)) = taken.known else { return Ok(taken) };
            return self.take(deed, None)?.ok_or(Pause::Finished);
        }
        if self.settings.strategy == Strategy::Monkey {
            let step = baselines::monkey(self.frame, self.settings.abilities, &mut random);
            return Ok(Taken { step, known: None, goal: None, is_proven: false });
        }
        if self.run.len() >= MAX_RUN {
            return self.take(Deed::Restart, None)?.ok_or(Pause::Finished);
        }
        loop {
            self.list_choices();
            let Some(scene) = self.scene.as_ref() else { return Err(Pause::Finished) };
            let is_guided = self.settings.strategy == Strategy::Guided;
            let plan = is_guided.then(|| guided::plan(&self.map, scene, self.view, self.settings.seed)).flatten();
            if self.is_frozen() && plan.as_ref().is_none_or(|plan| plan.deed == Deed::Restart || self.ignored > 8) {
                return Err(Pause::Frozen);
            }
            match plan {
                Some(plan) => match self.take(plan.deed, plan.goal)? {
                    Some(taken) => return Ok(taken),
                    None => self.withheld.extend([plan.deed; 2]),
                },
                None if is_guided && !self.settings.keep_going => return Err(Pause::Finished),
                None => {
                    for deed in baselines::random(scene, self.settings.abilities, &mut random) {
                        if let Some(taken) = self.take(deed, None)? {
                            return Ok(taken);
                        }
                    }
                }
            }
        }
    }

    /// Offers the view's controls to the map, less those that the guard refuses as far as they have been read.
    fn list_choices(&mut self) {
        let Some(scene) = &self.scene else { return };
        let page = self.map.views[self.view].page;
        let mut refused = FxHashSet::default();
        for control in &scene.controls {
            let verdict = self.guard.vet(scene, control);
            refused.extend(matches!(verdict, Err(Refusal::Avoid(_) | Refusal::OutOfReach)).then_some(control.key));
            if let Err(Refusal::Avoid(reason)) = verdict
                && self.avoided.len() < MAX_AVOIDED
                && self.avoided_keys.insert((page, control.key))
            {
                self.avoided.push(Avoided { screen: page as u32, label: scene.label(control), reason });
            }
        }
        let is_open = |deed: Deed| {
            let is_refused = match deed {
                Deed::Fill(_) => matches!(deed.step(scene, &self.guard), Err(Refusal::Avoid(_) | Refusal::OutOfReach)),
                _ => deed.control().is_some_and(|key| refused.contains(&key)),
            };
            !is_refused && !self.is_withheld(deed)
        };
        self.map.views[self.view].choices = guided::choices(scene, self.settings.abilities, is_open);
    }

    /// None if the deed cannot be done here.
    fn take(&self, deed: Deed, goal: Option<usize>) -> Result<Option<Taken>, Pause> {
        let Some(scene) = self.scene.as_ref().filter(|_| !self.is_withheld(deed)) else { return Ok(None) };
        match deed.step(scene, &self.guard) {
            Ok(step) => {
                let is_proven = self.map.is_proven(self.view, deed);
                Ok(Some(Taken { step, known: Some((deed, self.view)), goal, is_proven }))
            }
            Err(Refusal::Read(marks)) => Err(Pause::Read(marks)),
            Err(Refusal::Avoid(_) | Refusal::OutOfReach) => Ok(None),
        }
    }

    fn is_withheld(&self, deed: Deed) -> bool {
        self.withheld.iter().filter(|it| **it == deed).count() > 1
    }

    /// A dialog may ignore Back, and a label any tap, so both a tap and a proven action must have been ignored.
    fn is_frozen(&self) -> bool {
        let ignored = &self.run[self.run.len().saturating_sub(self.ignored)..];
        let taps = ignored.iter().filter(|taken| taken.step.target.is_some());
        ignored.len() >= FROZEN_AFTER && taps.count() > 1 && ignored.iter().any(|taken| taken.is_proven)
    }
}
