//! Walks each flow as Maestro would run it: subflows, hooks, conditions and loops.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_types::files::{Fault, Notice, Place};

use super::env::Env;
use super::project::{Flow, Project, beside, file_of};
use super::selector::Traced;
use super::tree::Node;
use super::write::{Layout, Line, Writer};
use crate::paths::stem;
use crate::source::Span;
use crate::{Call, CallId, Kind, Step, Suite, TargetId, Test};

const MAX_RUN_WORK: usize = 2_000_000;
/// A long command counts as several.
const BYTES_PER_WORK: usize = 1_000;
const MAX_CALL_DEPTH: usize = 100;
/// A loop of more turns is read once, as optional.
const MAX_TURNS: usize = 20;

pub(super) struct Runner<'a> {
    pub project: &'a Project,
    pub suite: &'a mut Suite,
    pub layout: Layout,
    pub env: Env,
    pub targets: FxHashMap<(Span, Traced), TargetId>,
    /// The platform that a `when` around the running command asks for.
    pub platform: Option<String>,
    /// The flows being run, innermost last.
    pub flows: Vec<&'a Flow>,
    pub steps: Vec<Step>,
    pub work: usize,
    pub context: Context,
    calls: Vec<CallId>,
    call_ids: FxHashMap<Span, CallId>,
    noticed: FxHashSet<(Span, String)>,
    visited: FxHashSet<usize>,
}

/// What the commands around the running one make of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub optional: bool,
    pinned: bool,
    unreached: bool,
}

/// Adds the project's flows to the suite. Each that no other flow runs is a test.
pub(crate) fn read(project: Project, suite: &mut Suite) -> Result<Writer, Fault> {
    let mut runner = Runner {
        project: &project,
        suite,
        layout: Layout::default(),
        env: Env::new(&project.command_line),
        targets: FxHashMap::default(),
        platform: None,
        flows: Vec::new(),
        steps: Vec::new(),
        work: 0,
        context: Context::default(),
        calls: Vec::new(),
        call_ids: FxHashMap::default(),
        noticed: FxHashSet::default(),
        visited: FxHashSet::default(),
    };
    for (path, flow) in project.flows.iter().filter(|(path, _)| !project.subflows.contains(*path)) {
        runner.flow(flow);
        let name = flow.header.get("name").and_then(|name| name.text()).unwrap_or(stem(path)).to_owned();
        let (place, steps) = (project.sources.place(flow.header.span), std::mem::take(&mut runner.steps));
        runner.layout.tests.insert(runner.suite.tests.len(), path.clone());
        runner.suite.tests.push(Test { name, place, steps, continues: false });
    }
    runner.context.unreached = true;
    for flow in project.flows.values() {
        if !runner.visited.contains(&flow.header.span.file) {
            runner.flow(flow);
        }
    }
    if runner.work > MAX_RUN_WORK {
        let message = format!("the flows expand to more than {MAX_RUN_WORK} commands; repair them a part at a time");
        return Err(Fault::new(message));
    }
    let Runner { mut layout, env, .. } = runner;
    layout.values.spent.extend(env.spent);
    suite.notices.extend(project.headless.iter().map(|path| Notice {
        place: Some(Place { path: path.clone(), line: 1 }),
        message: "this file is not read: a Maestro flow is its `appId`, then `---`, then a list of commands".into(),
    }));
    Ok(Writer { project, layout })
}

impl<'a> Runner<'a> {
    fn flow(&mut self, flow: &'a Flow) {
        self.visited.insert(flow.header.span.file);
        self.flows.push(flow);
        self.env.enter(&self.project.sources, &flow.header, false);
        flow.header.get("appId").into_iter().for_each(|app| self.env.spend(app));
        let lists = [flow.header.get("onFlowStart"), Some(&flow.body), flow.header.get("onFlowComplete")];
        lists.into_iter().flatten().for_each(|list| self.commands(list));
        self.env.leave();
        self.flows.pop();
    }

    fn commands(&mut self, list: &'a Node) {
        let mut floor = 0;
        for item in list.items() {
            let line =
                Line { item: item.clone(), list: list.span, list_size: list.items().len(), floor, needed: false };
            floor = item.span.end();
            self.work += 1 + self.calls.len() / 4 + (item.span.end() - item.span.start()) / BYTES_PER_WORK;
            if self.work > MAX_RUN_WORK {
                return;
            }
            // A comment on one command of a block does not cover the others.
            let is_block = item.entries().iter().any(|entry| entry.value.get("commands").is_some());
            let own_lines = if is_block { item.span.part(0..0) } else { item.span };
            let outer = self.context;
            self.context.pinned |= self.project.sources.is_pinned(own_lines);
            self.within(item.span, Some(line), |runner| runner.command(item));
            self.context = outer;
        }
    }

    /// Runs `body` as the call at `span`, which has lines of its own if it is a command.
    fn within(&mut self, span: Span, line: Option<Line>, body: impl FnOnce(&mut Self)) {
        let call = *self.call_ids.entry(span).or_insert_with(|| {
            let call = CallId(self.suite.calls.len());
            self.suite.calls.push(Call { place: self.project.sources.place(span) });
            self.layout.lines.extend(line.map(|line| (call, line)));
            call
        });
        self.calls.push(call);
        body(self);
        self.calls.pop();
    }

    /// `runFlow` and `retry`.
    pub fn run_flow(&mut self, argument: &'a Rc<Node>) {
        let (sources, platform) = (&self.project.sources, self.platform.clone());
        argument.get("when").into_iter().for_each(|when| self.condition(when));
        if argument.get("env").is_some() {
            // Its lines may hold a password, which the diff of its removal would show.
            self.keep_calls();
        }
        self.env.enter(sources, argument, true);
        match (file_of(argument), argument.get("commands")) {
            (Some(file), _) => self.subflow(argument.span, file),
            (None, Some(commands)) => self.commands(commands),
            (None, None) => self.defect(argument.span, "this command needs a `file` or `commands`".into()),
        }
        self.env.leave();
        self.platform = platform;
    }

    fn subflow(&mut self, at: Span, file: &str) {
        let path = beside(&self.project.sources.file(at.file).path, file);
        match path.as_ref().and_then(|path| self.project.flows.get(path)) {
            Some(flow) if self.flows.iter().any(|running| std::ptr::eq(*running, flow)) => {
                self.defect(
                    at,
                    format!("{file} is already running here, and Maestro cannot load a flow within itself"),
                );
            }
            Some(flow) if self.calls.len() < MAX_CALL_DEPTH => return self.flow(flow),
            Some(_) => {
                self.notice(at, format!("flows nest more than {MAX_CALL_DEPTH} deep here; the rest is not followed"))
            }
            None if path.is_some() => self.defect(at, format!("{file} does not exist")),
            None => {
                self.notice(at, format!("{file} is outside the suite's root and is not followed; widen it with --root"))
            }
        }
        self.step(Kind::Opaque, None);
    }

    pub fn repeat(&mut self, argument: &'a Node) {
        let platform = self.platform.clone();
        argument.get("while").into_iter().for_each(|condition| self.condition(condition));
        let times = argument.get("times").and_then(|times| self.env.evaluate(times, false).string.trim().parse().ok());
        let turns = times.filter(|times| (1..=MAX_TURNS).contains(times) && argument.get("while").is_none());
        self.context.optional |= turns.is_none();
        self.context.unreached |= times == Some(0);
        for _ in 0..turns.unwrap_or(1) {
            argument.get("commands").into_iter().for_each(|commands| self.commands(commands));
        }
        self.platform = platform;
    }

    /// Makes the rest of the running command optional, or unreached, unless known values settle that it runs.
    pub fn condition(&mut self, condition: &'a Node) {
        self.keep_calls();
        if let Some(wanted) = condition.get("platform").and_then(|it| it.text()) {
            match self.env.get("maestro.platform") {
                Some(given) => self.context.unreached |= !given.string.eq_ignore_ascii_case(wanted),
                None => (self.context.optional, self.platform) = (true, Some(wanted.to_lowercase())),
            }
        }
        if let Some(script) = condition.get("true") {
            self.env.spend(script);
            let text = self.env.evaluate(script, false);
            let value = text.string.trim().to_lowercase();
            self.context.optional |= text.unknown;
            self.context.unreached |=
                ["", "false", "undefined", "null"].contains(&value.as_str()) || value.parse() == Ok(0.0);
        }
        for (name, kind) in [("visible", Kind::Wait), ("notVisible", Kind::CheckAbsent)] {
            if let Some(entry) = condition.entry(name) {
                self.context.optional = true;
                let outer = self.context;
                self.context.pinned |= self.project.sources.is_pinned(entry.span());
                self.within(entry.key.span, None, |runner| runner.find(kind, entry));
                self.context = outer;
            }
        }
    }

    pub fn step(&mut self, kind: Kind, target: Option<TargetId>) {
        let Context { optional, pinned, unreached } = self.context;
        let step = Step { kind, target, calls: self.calls.clone(), optional, pinned };
        if unreached { self.suite.unreached.extend(target.map(|_| step)) } else { self.steps.push(step) }
    }

    /// Notes that the running commands do more than their steps show, so that none of them is removed.
    pub fn keep_calls(&mut self) {
        for call in &self.calls {
            self.layout.lines.entry(*call).and_modify(|line| line.needed = true);
        }
    }

    pub fn notice(&mut self, at: Span, message: String) {
        if self.noticed.insert((at, message.clone())) {
            self.suite.notices.push(self.project.sources.notice(at, message));
        }
    }

    pub fn defect(&mut self, at: Span, message: String) {
        if self.noticed.insert((at, message.clone())) {
            self.suite.defects.push(self.project.sources.notice(at, message));
        }
    }
}
