//! Writes and deletes Robot lines, in the style of those around them.

use rustc_hash::FxHashMap;
use tapmend_types::files::Edit;
use tapmend_ui::{Action, Direction, Locator, Platform, Strategy};

use super::appium::Removed;
use super::escape::{Position, escape, is_piped, is_space};
use super::project::Project;
use super::syntax::Routine;
use crate::rewrite::{Rewriter, is_text};
use crate::source::{Sources, Span};
use crate::targets::{Notation, Targets};
use crate::{CallId, Editor, Kind, NewStep, Rewrite, Side, TargetId};

/// Where the suite's calls and tests stand, and what its library version allows.
#[derive(Default)]
pub(super) struct Layout {
    /// Indexed by `CallId`.
    pub calls: Vec<CallSite>,
    pub tests: Vec<TestSite>,
    text_calls: FxHashMap<TargetId, Vec<TextCall>>,
    /// By a text keyword's name: its target, or none when it has several.
    text_targets: FxHashMap<Span, Option<TargetId>>,
    /// Whether it calls a keyword that AppiumLibrary has since removed.
    pub has_old_library: bool,
    /// Whether it writes `nsp=`, which became `predicate=`.
    pub has_old_predicates: bool,
    /// By the name of the keyword that is called.
    pub removed: FxHashMap<Span, &'static Removed>,
    pub platforms: Vec<Option<Platform>>,
}

pub(super) struct CallSite {
    pub extent: Span,
    pub slot: Slot,
    /// What a new call beside it starts with, such as `AppiumLibrary.`.
    pub library: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// A statement on lines of its own. It is needed if it sets a variable or asserts something outside the app.
    /// `block` is the first statement of its body or branch.
    Line { needed: bool, block: Span, block_size: usize },
    /// A setting, a template row, or part of a line.
    Fixed,
}

pub(super) struct TestSite {
    pub file: usize,
    pub index: usize,
    pub has_template: bool,
    /// The calls by which the test itself opens the app first, and closes it last.
    pub opening: Option<CallId>,
    pub closing: Option<CallId>,
    /// Whether it relies on an app that was opened before it.
    pub inherits_app: bool,
}

/// A call of `Click Text` or `Wait Until Page Contains`.
pub(super) struct TextCall {
    pub kind: Kind,
    pub call: CallId,
    pub name: Span,
    /// Those that say what to find.
    pub arguments: Span,
}

impl Layout {
    /// `is_passed` tells whether the text came from a caller, whose keyword must go on using its argument.
    pub fn add_text_call(&mut self, target: TargetId, call: TextCall, is_passed: bool) {
        match self.text_targets.get_mut(&call.name) {
            _ if is_passed => _ = self.text_targets.insert(call.name, None),
            Some(only) => *only = only.filter(|only| *only == target),
            None => {
                self.text_targets.insert(call.name, Some(target));
                let calls = self.text_calls.entry(target).or_default();
                // Two on one line, as in `Run Keywords`, cannot be told apart by their call.
                if let Some(twin) = calls.last().filter(|last| last.call == call.call) {
                    self.text_targets.insert(twin.name, None);
                } else {
                    calls.push(call);
                }
            }
        }
    }
}

pub(crate) struct Writer {
    pub(super) project: Project,
    pub(super) layout: Layout,
    pub(super) targets: Targets,
}

impl Editor for Writer {
    fn sources(&self) -> &Sources {
        &self.project.sources
    }

    fn blank_locator(&self) -> Option<Locator> {
        None
    }

    fn rewrites(&self, target: TargetId, locator: &Locator, is_wanted: &dyn Fn(CallId) -> bool) -> Vec<Rewrite> {
        if locator.strategy == Strategy::Maestro {
            return Vec::new();
        }
        let rewriter = Rewriter { sources: self.sources(), targets: &self.targets, target };
        let mut rewrites = rewriter.rewrites(locator, &self.prefixed(locator), is_wanted);
        if let Notation::Only(old) = self.targets.origins[target.0].notation
            && !self.targets.origins[target.0].text.unknown
        {
            rewrites.extend(self.keyword_rewrites(target, old, locator, is_wanted));
        }
        rewrites
    }

    fn insert(&self, call: CallId, side: Side, steps: &[NewStep]) -> Option<Edit> {
        let site = self.editable(call)?;
        let style = Style::of(self.sources(), site.extent);
        let text = self.lines(steps, &style, site.library.as_deref())?;
        let lines = self.sources().lines(site.extent);
        Some(match side {
            Side::Before => self.sources().edit(lines.part(0..0), text),
            Side::After => self.append(lines, text, style.ending),
        })
    }

    /// A body that would be left empty keeps a `No Operation`, since Robot fails an empty one.
    fn remove(&self, calls: &[CallId]) -> Option<Vec<Edit>> {
        let mut removed: FxHashMap<Span, usize> = FxHashMap::default();
        let remove = |call: &CallId| {
            let site = self.editable(*call)?;
            let Slot::Line { needed: false, block, block_size } = site.slot else { return None };
            let count = removed.entry(block).or_default();
            *count += 1;
            Some(match *count == block_size {
                true => self.sources().edit(site.extent, "No Operation".into()),
                false => self.sources().edit(self.sources().lines(site.extent), String::new()),
            })
        };
        calls.iter().map(remove).collect()
    }

    /// `call` is the line in the test.
    fn truncate(&self, test: usize, call: CallId, reason: &str) -> Option<Edit> {
        let (sources, site) = (self.sources(), &self.layout.tests[test]);
        let body = &self.routine(site).body;
        let dropped = &body[self.statement_of(site, call).filter(|_| !site.has_template)?..];
        let (first, last) = (dropped.first()?.extent, dropped.last()?.extent);
        if sources.is_pinned(first.through(last)) {
            return None;
        }
        let style = Style::of(sources, first);
        let mut text = format!("Skip{}{}", style.separator, style.arguments(&[reason.to_owned()]));
        // Settings such as `[Teardown]` may stand between statements.
        for [before, after] in dropped.array_windows() {
            let between = sources.lines(before.extent).end()..sources.lines(after.extent).start();
            let between = sources.file(first.file).text.get(between).unwrap_or("");
            if between.lines().any(|line| line.trim_start_matches(|c| is_space(c) || c == '|').starts_with('[')) {
                text += style.ending;
                text += between.trim_end();
            }
        }
        Some(sources.edit(first.through(last), text))
    }

    fn add_tests(&self, like: usize, tests: &[(String, Vec<NewStep>)]) -> Option<Vec<Edit>> {
        let (sources, site) = (self.sources(), &self.layout.tests[like]);
        let (script, model) = (&self.project.scripts[&site.file], self.routine(site));
        let style = Style::of(sources, model.body.iter().find(|it| !it.inline).map_or(model.name, |it| it.extent));
        let library =
            self.layout.calls.iter().find(|it| it.extent.file == site.file).and_then(|it| it.library.as_deref());
        let copy = |span: Span| style.line(sources.text(span));
        let copy_row = |row: &[Span]| copy(row[0].through(row[row.len() - 1]));
        let statement = |call: Option<CallId>| self.statement_of(site, call?);

        let mut opening = model.fixtures.setup.as_deref().map(copy_row).unwrap_or_default();
        if script.defaults.template.is_some() {
            opening += &style.line(&format!("[Template]{}NONE", style.separator));
        }
        if site.inherits_app {
            // The suite opens the app once, so a new test must open it again to start from its first screen.
            let launch = script.suite.setup.as_deref()?.get(1..).filter(|call| !call.is_empty())?;
            opening += &style.line(&format!("{}Close All Applications", library.unwrap_or("")));
            opening += &copy_row(launch);
        } else if let Some(last) = statement(site.opening) {
            if site.has_template {
                return None;
            }
            opening.extend(model.body[..=last].iter().map(|statement| copy(statement.extent)));
        }
        let closing = statement(site.closing).filter(|&at| !site.has_template && Some(at) != statement(site.opening));
        let mut closing = closing.map(|at| copy(model.body[at].extent)).unwrap_or_default();
        closing.extend(model.fixtures.teardown.as_deref().map(copy_row));

        let mut text = String::new();
        for (name, steps) in tests.iter().filter(|(name, steps)| !name.trim().is_empty() && !steps.is_empty()) {
            let name = escape(&name.split_whitespace().collect::<Vec<_>>().join(" "), Position::CELL, style.piped);
            let margin = if style.piped {
                "| "
            } else if name.starts_with(['*', '|']) {
                "\\"
            } else {
                ""
            };
            let guard = if style.piped && name.starts_with('*') { "\\" } else { "" };
            text += &format!("{0}{margin}{guard}{name}{0}{opening}", style.ending);
            text += &(self.lines(steps, &style, library)? + &closing);
        }
        let end = sources.lines(script.tests.last()?.end);
        (!text.is_empty()).then(|| vec![self.append(end, text, style.ending)])
    }
}

impl Writer {
    /// `locator` with its strategy named, in the suite's version of the library.
    fn prefixed(&self, locator: &Locator) -> String {
        match locator.strategy.prefix() {
            _ if locator.strategy == Strategy::Predicate && self.layout.has_old_predicates => {
                format!("nsp={}", locator.value)
            }
            Some(prefix) => format!("{prefix}={}", locator.value),
            None => format!("xpath={}", text_xpath(locator)),
        }
    }

    /// Changes of keyword, for a target of a text keyword whose new locator that keyword cannot express.
    fn keyword_rewrites(
        &self,
        target: TargetId,
        old: Strategy,
        locator: &Locator,
        is_wanted: &dyn Fn(CallId) -> bool,
    ) -> Vec<Rewrite> {
        let calls = self.layout.text_calls.get(&target).map_or(&[][..], Vec::as_slice);
        let is_own = |call: &&TextCall| is_wanted(call.call) && self.layout.text_targets[&call.name].is_some();
        let rewrite = |call: &TextCall| {
            let cells = match call.kind {
                _ if locator.strategy == old || self.sources().is_pinned(call.name.through(call.arguments)) => {
                    return None;
                }
                Kind::Wait if is_text(locator) => return None,
                Kind::Wait => self.cells(&NewStep::Wait(locator.clone()))?,
                _ if is_text(locator) && (locator.value.contains('"') || locator.strategy == Strategy::PageText) => {
                    return None;
                }
                _ => self.cells(&NewStep::Tap(locator.clone()))?,
            };
            let style = Style::of(self.sources(), call.name);
            let piped = is_piped(self.sources().text(self.sources().lines(call.arguments)));
            let mut edits = vec![self.sources().edit(call.arguments, Style { piped, ..style }.arguments(&cells[1..]))];
            if !is_text(locator) {
                edits.insert(0, self.sources().edit(call.name, cells[0].clone()));
            }
            Some(Rewrite { edits, effects: vec![(target, Ok(locator.clone()))], only_through: Some(call.call) })
        };
        calls.iter().filter(is_own).filter_map(rewrite).collect()
    }

    fn editable(&self, call: CallId) -> Option<&CallSite> {
        let site = &self.layout.calls[call.0];
        (matches!(site.slot, Slot::Line { .. }) && !self.sources().is_pinned(site.extent)).then_some(site)
    }

    fn routine(&self, site: &TestSite) -> &Routine {
        &self.project.scripts[&site.file].tests[site.index]
    }

    /// The statement of the test's own body that holds `call`.
    fn statement_of(&self, site: &TestSite, call: CallId) -> Option<usize> {
        let call = self.layout.calls[call.0].extent;
        let holds = |extent: Span| extent.file == call.file && (extent.start()..extent.end()).contains(&call.start());
        self.routine(site).body.iter().position(|statement| holds(statement.extent))
    }

    /// Puts whole lines after `lines`. A file that ended without a line ending still does.
    fn append(&self, lines: Span, text: String, ending: &str) -> Edit {
        let is_ended = self.sources().text(lines).ends_with(['\n', '\r']);
        let text = if is_ended { text } else { format!("{ending}{}", text.strip_suffix(ending).unwrap_or(&text)) };
        self.sources().edit(Span::new(lines.file, lines.end()..lines.end()), text)
    }

    fn lines(&self, steps: &[NewStep], style: &Style, library: Option<&str>) -> Option<String> {
        let line = |step| {
            let cells = self.cells(step)?;
            let separator = if cells.len() > 1 { style.separator } else { "" };
            Some(style.line(&format!(
                "{}{}{separator}{}",
                library.unwrap_or(""),
                cells[0],
                style.arguments(&cells[1..])
            )))
        };
        steps.iter().map(line).collect()
    }

    /// The keyword and its arguments, not yet escaped. None for a key that has no code.
    fn cells(&self, step: &NewStep) -> Option<Vec<String>> {
        let cells = |cells: &[&str]| Some(cells.iter().map(|&cell| cell.to_owned()).collect());
        match step {
            // `Click Text` puts its text between double quotes in an XPath.
            NewStep::Tap(locator) if is_text(locator) && !locator.value.contains('"') => match locator.strategy {
                Strategy::Text => cells(&["Click Text", &locator.value, "exact_match=True"]),
                _ => cells(&["Click Text", &locator.value]),
            },
            NewStep::Tap(locator) => cells(&["Click Element", &self.prefixed(locator)]),
            NewStep::LongPress(locator) if self.layout.has_old_library || self.layout.has_old_predicates => {
                cells(&["Long Press", &self.prefixed(locator)])
            }
            NewStep::LongPress(locator) => cells(&["Tap", &self.prefixed(locator), "duration=2s"]),
            NewStep::Wait(locator) if locator.strategy == Strategy::PageText => {
                cells(&["Wait Until Page Contains", &locator.value])
            }
            NewStep::Wait(locator) => cells(&["Wait Until Page Contains Element", &self.prefixed(locator)]),
            NewStep::Key(key) if key == "back" => cells(&["Go Back"]),
            NewStep::Key(key) => cells(&["Press Keycode", &Action::key_code(key)?.to_string()]),
            NewStep::Swipe(Direction::Up) => cells(&["Swipe By Percent", "50", "75", "50", "25"]),
            NewStep::Swipe(Direction::Down) => cells(&["Swipe By Percent", "50", "25", "50", "75"]),
            NewStep::Swipe(Direction::Left) => cells(&["Swipe By Percent", "80", "50", "20", "50"]),
            NewStep::Swipe(Direction::Right) => cells(&["Swipe By Percent", "20", "50", "80", "50"]),
        }
    }
}

/// A text locator for a keyword that takes only elements: Android's text, or iOS's label.
fn text_xpath(locator: &Locator) -> String {
    let text = &locator.value;
    let literal = match (text.contains('"'), text.contains('\'')) {
        (false, _) => format!("\"{text}\""),
        (true, false) => format!("'{text}'"),
        (true, true) => format!("concat(\"{}\")", text.replace('"', "\", '\"', \"")),
    };
    match locator.strategy {
        Strategy::Text => format!("//*[@text={literal} or @label={literal}]"),
        _ => format!("//*[contains(@text, {literal}) or contains(@label, {literal})]"),
    }
}

/// How a line is laid out.
#[derive(Clone, Copy)]
struct Style<'a> {
    indent: &'a str,
    separator: &'a str,
    /// A closing pipe.
    tail: &'a str,
    ending: &'static str,
    piped: bool,
}

impl<'a> Style<'a> {
    /// That of the line on which `span` starts.
    fn of(sources: &'a Sources, span: Span) -> Self {
        let line = sources.text(sources.lines(span.part(0..0))).trim_end_matches(is_space);
        let ending = sources.file(span.file).line_ending(span.start());
        let piped = is_piped(line);
        let content = line.trim_start_matches(|c| is_space(c) || (piped && c == '|'));
        let indent = &line[..line.len() - content.len()];
        if piped {
            let indent = if indent.matches('|').count() > 1 { indent } else { "|    | " };
            return Self {
                indent,
                separator: " | ",
                tail: if line.ends_with(" |") { " |" } else { "" },
                ending,
                piped,
            };
        }
        let is_separator = |gap: &&str| gap.len() > 1 || *gap == "\t";
        let indent = Some(indent).filter(is_separator).unwrap_or("    ");
        let code = content.split(" #").next().unwrap_or(content).trim_end();
        let gap = code.split(|c| c != ' ' && c != '\t').find(is_separator);
        let separator = gap.unwrap_or(if indent.len() <= 4 { indent } else { "    " });
        Self { indent, separator, tail: "", ending, piped }
    }

    /// Only the first comes from outside; the rest are options of our own.
    fn arguments(&self, values: &[String]) -> String {
        let Some((first, options)) = values.split_first() else { return String::new() };
        [&[escape(first, Position::CELL, self.piped)], options].concat().join(self.separator)
    }

    fn line(&self, content: &str) -> String {
        format!("{}{content}{}{}", self.indent, self.tail, self.ending)
    }
}
