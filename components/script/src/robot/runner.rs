//! The state of a walk through the suite, and what it has found.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_types::files::Notice;

use super::callee::Callee;
use super::imports::Libraries;
use super::project::Project;
use super::reference::references;
use super::scope::{Level, Scope};
use super::write::{CallSite, Layout, Slot};
use crate::source::Span;
use crate::targets::{Notation, Origin, Targets};
use crate::value::{Role, Value};
use crate::{CallId, Kind, Step, TargetId, Test};

/// Keywords that call each other twice double the work at each level, so it is counted.
pub(super) const MAX_TEST_WORK: usize = 50_000;
pub(super) const MAX_RUN_WORK: usize = 5_000_000;
/// Keywords, blocks and wrappers inside one another. It keeps within WebAssembly's 1 MiB of stack.
pub(super) const MAX_DEPTH: usize = 100;

/// Reasons why a step may not run, as bits of `Runner::doubt`.
pub(super) mod doubt {
    pub const BRANCH: u8 = 1;
    /// A branch before it may have left the iteration, the loop, the keyword or the test.
    pub const CONTINUED: u8 = 2;
    pub const BROKEN: u8 = 4;
    pub const RETURNED: u8 = 8;
    pub const ENDED: u8 = 16;
}

/// How a statement leaves the ordinary order.
pub(super) enum Exit {
    Continue,
    Break,
    Return(Value),
    /// The test is skipped or passed, or has grown too long to follow.
    End,
}

pub(super) type Flow = Result<Value, Exit>;

pub(super) struct Runner<'a> {
    pub project: &'a Project,
    pub scope: Scope<'a>,
    pub standard_keywords: FxHashSet<&'static str>,

    pub suite: usize,
    pub libraries: Libraries,
    /// Normalized names given to `Set Library Search Order`.
    pub search_order: Vec<String>,
    /// What a name means in a calling file, for this suite.
    pub callees: FxHashMap<(usize, &'a str), Rc<Callee<'a>>>,
    /// Imports that mean the same file in every suite.
    pub located: FxHashMap<Span, Option<usize>>,
    /// Whether the suite's imports would come out the same for any suite that names them.
    pub has_constant_imports: bool,
    /// For each file, the first suite that imported it.
    pub homes: FxHashMap<usize, usize>,
    pub wanted: Vec<String>,

    pub template: Option<Span>,
    pub calls: Vec<CallId>,
    /// The cells that called the user keywords now running.
    pub keywords: Vec<Span>,
    pub doubt: u8,
    pub pinned: bool,
    /// Whether this code is only being looked at, and no test runs it.
    pub is_aside: bool,
    pub app_is_running: bool,
    pub in_web_view: bool,
    depth: usize,
    test_work: usize,
    pub run_work: usize,

    steps: Vec<Step>,
    pub tests: Vec<Test>,
    pub unreached: Vec<Step>,
    pub targets: Targets,
    pub layout: Layout,
    call_ids: FxHashMap<Span, CallId>,
    /// Keywords, by name, and branches that have been walked at least once.
    pub tried: FxHashSet<Span>,
    pub notices: Vec<Notice>,
    noticed: FxHashSet<(Span, String)>,
    /// The keywords we cannot see into that have been reported, by normalized name.
    pub foreign: FxHashSet<String>,
}

impl<'a> Runner<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            scope: Scope::new(project),
            standard_keywords: include_str!("standard_keywords.txt").split_whitespace().collect(),
            suite: usize::MAX,
            libraries: Libraries::default(),
            search_order: Vec::new(),
            callees: FxHashMap::default(),
            located: FxHashMap::default(),
            has_constant_imports: false,
            homes: FxHashMap::default(),
            wanted: Vec::new(),
            template: None,
            calls: Vec::new(),
            keywords: Vec::new(),
            doubt: 0,
            pinned: false,
            is_aside: false,
            app_is_running: false,
            in_web_view: false,
            depth: 0,
            test_work: 0,
            run_work: 0,
            steps: Vec::new(),
            tests: Vec::new(),
            unreached: Vec::new(),
            targets: Targets::default(),
            layout: Layout::default(),
            call_ids: FxHashMap::default(),
            tried: FxHashSet::default(),
            notices: Vec::new(),
            noticed: FxHashSet::default(),
            foreign: FxHashSet::default(),
        }
    }

    /// Runs a test, or a suite's setup or teardown, and gives its steps.
    pub fn alone(&mut self, run: impl FnOnce(&mut Self)) -> Vec<Step> {
        self.scope.begin(Level::Test);
        (self.doubt, self.pinned, self.test_work) = (0, false, 0);
        run(self);
        self.targets.spent.extend(self.scope.spent.drain(..));
        std::mem::take(&mut self.steps)
    }

    /// Walks code that does not run, to learn how it uses variables. It leaves the run as it was.
    pub fn aside(&mut self, run: impl FnOnce(&mut Self)) {
        let state = (self.scope.tables.clone(), self.doubt, self.app_is_running, self.in_web_view, self.is_aside);
        let first = self.steps.len();
        self.is_aside = true;
        run(self);
        self.unreached.extend(self.steps.drain(first..).filter(|step| step.target.is_some()));
        (self.scope.tables, self.doubt, self.app_is_running, self.in_web_view, self.is_aside) = state;
    }

    /// Runs something one level further in, unless the test has passed a limit.
    pub fn deeper(&mut self, at: Span, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.test_work += 1;
        self.run_work += 1;
        if self.test_work > MAX_TEST_WORK || self.run_work > MAX_RUN_WORK {
            return Err(Exit::End);
        }
        if self.test_work == MAX_TEST_WORK || self.depth == MAX_DEPTH {
            let limits = format!("more than {MAX_TEST_WORK} calls, or nests them more than {MAX_DEPTH} deep");
            self.notice(at, format!("the test makes {limits}; it is not followed from here"));
            self.test_work = MAX_TEST_WORK;
            return self.calling(at, Slot::Fixed, |runner| {
                runner.step(Kind::Opaque, None);
                Err(Exit::End)
            });
        }
        self.depth += 1;
        let flow = run(self);
        self.depth -= 1;
        flow
    }

    /// Runs the call that is written at `extent`.
    pub fn calling(&mut self, extent: Span, slot: Slot, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (sites, libraries) = (&mut self.layout.calls, &self.libraries);
        let call = *self.call_ids.entry(extent).or_insert_with(|| {
            // Beside a browser library, a new call must say which library it means.
            let library = libraries.appium.first().filter(|_| libraries.web).map(|name| format!("{name}."));
            sites.push(CallSite { extent, slot, library });
            CallId(sites.len() - 1)
        });
        let was_pinned = self.pinned;
        self.pinned |= self.project.sources.is_pinned(extent);
        self.calls.push(call);
        let flow = run(self);
        self.calls.pop();
        self.pinned = was_pinned;
        flow
    }

    /// The running calls do more than their steps show, so they must not be deleted.
    pub fn keep_calls(&mut self) {
        for call in &self.calls {
            if let Slot::Line { needed, .. } = &mut self.layout.calls[call.0].slot {
                *needed = true;
            }
        }
    }

    /// The innermost call.
    pub fn site(&mut self) -> Option<&mut CallSite> {
        self.layout.calls.get_mut(self.calls.last()?.0)
    }

    pub fn step(&mut self, kind: Kind, target: Option<TargetId>) {
        let optional = self.doubt != 0;
        match kind {
            Kind::Launch => (self.app_is_running, self.in_web_view) = (true, false),
            Kind::Close => self.app_is_running &= optional,
            _ => {}
        }
        let mut marks = target.iter().flat_map(|target| self.targets.origins[target.0].definitions());
        let pinned = self.pinned || marks.any(|mark| self.project.sources.is_pinned(mark.site.span));
        self.steps.push(Step { kind, target, calls: self.calls.clone(), optional, pinned });
    }

    /// The target that `value` names when the keyword written at `at` reads it.
    pub fn target(&mut self, value: &Value, notation: Notation, at: Span) -> Option<TargetId> {
        let text = value.to_text();
        if text.unknown && self.is_aside {
            return None;
        } else if text.unknown && !self.pinned {
            let names = unresolved_names(&text.string);
            // The call that passed the variable says more than the keyword that it was handed to.
            let entry = text.marks.iter().find(|mark| matches!(mark.role, Role::Argument(_)));
            self.notice(entry.map_or(at, |mark| mark.site.span),
                format!("the locator depends on {names}, which the suite does not settle; if the run is given it, pass --variable"),
            );
        }
        Some(self.targets.add(Origin { notation, text }, at, &self.calls))
    }

    /// `message` must quote no value, since any of them may be a password.
    pub fn notice(&mut self, at: Span, message: impl Into<String>) {
        let message = message.into();
        if !self.is_aside && self.noticed.insert((at, message.clone())) {
            self.notices.push(self.project.sources.notice(at, message));
        }
    }
}

/// The variables left in a partly resolved text, without the rest of it.
pub(super) fn unresolved_names(text: &str) -> String {
    let name = |reference: super::reference::Reference| {
        let name = text[reference.name].split(|c: char| !c.is_alphanumeric() && !"_ .".contains(c)).next()?;
        (!name.is_empty()).then(|| format!("{}{{{name}}}", reference.sigil as char))
    };
    let mut names: Vec<_> = references(text).filter_map(name).collect();
    names.dedup();
    if names.is_empty() { "a computed value".into() } else { names.join(" and ") }
}
