//! Writes and deletes commands, in the style of those around them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_types::files::Edit;
use tapmend_ui::Locator;
use tapmend_ui::locator::maestro::{Condition, Key, Selector};

use super::commands::KEYS;
use super::project::Project;
use super::selector::Site;
use super::tree::Node;
use crate::paths::folder;
use crate::quote::quoted;
use crate::source::{Sources, Span};
use crate::targets::Targets;
use crate::{CallId, Editor, NewStep, Rewrite, Side, TargetId};

/// Where the selectors, commands and tests stand.
#[derive(Default)]
pub(super) struct Layout {
    /// Every value in a selector, with the source behind it.
    pub values: Targets,
    /// For each of `values`, the targets that hold it.
    pub users: FxHashMap<TargetId, Vec<TargetId>>,
    pub sites: FxHashMap<TargetId, Site>,
    /// The targets that one selector makes, with the variables of each caller.
    pub twins: FxHashMap<Span, Vec<TargetId>>,
    pub lines: FxHashMap<CallId, Line>,
    /// The path of each test.
    pub tests: FxHashMap<usize, String>,
}

/// A command.
pub(super) struct Line {
    pub item: Rc<Node>,
    pub list: Span,
    pub list_size: usize,
    /// Where the command before it ends.
    pub floor: usize,
    /// Whether it does more than its steps show.
    pub needed: bool,
}

impl Layout {
    pub fn add_site(&mut self, target: TargetId, site: Site) {
        site.traced.values().into_iter().for_each(|value| self.users.entry(value).or_default().push(target));
        self.twins.entry(site.node.span).or_default().push(target);
        self.sites.insert(target, site);
    }
}

pub(crate) struct Writer {
    pub(super) project: Project,
    pub(super) layout: Layout,
}

impl Editor for Writer {
    fn sources(&self) -> &Sources {
        &self.project.sources
    }

    fn blank_locator(&self) -> Option<Locator> {
        Some(Selector::default().locator())
    }

    /// A selector is written at its command, so no rewrite holds for one caller alone.
    fn rewrites(&self, target: TargetId, locator: &Locator, _: &dyn Fn(CallId) -> bool) -> Vec<Rewrite> {
        locator.selector().map(|wanted| self.relocations(target, &wanted)).unwrap_or_default()
    }

    fn insert(&self, call: CallId, side: Side, steps: &[NewStep]) -> Option<Edit> {
        let (sources, (line, indent)) = (self.sources(), self.editable(call)?);
        let (span, file) = (line.item.span, sources.file(line.item.span.file));
        let lines: Vec<String> = commands(steps)?.iter().map(|line| format!("{indent}{line}")).collect();
        if side == Side::After {
            return Some(self.after(span, &lines));
        }
        // The comments above a command are about that command.
        let above = (1..file.line_of(span.start())).rev().map(|line| file.line_range(line));
        let comments =
            above.take_while(|it| it.start > line.floor && file.text[it.clone()].trim_start().starts_with('#'));
        let start = comments.last().map_or(sources.lines(span).start(), |comment| comment.start);
        let ending = file.line_ending(span.start());
        Some(sources.edit(Span::new(span.file, start..start), lines.join(ending) + ending))
    }

    /// Maestro refuses a list with no commands.
    fn remove(&self, calls: &[CallId]) -> Option<Vec<Edit>> {
        let mut removed: FxHashMap<Span, usize> = FxHashMap::default();
        let remove = |call: &CallId| {
            let (line, _) = self.editable(*call)?;
            let count = removed.entry(line.list).or_default();
            *count += 1;
            let lines = self.sources().lines(line.item.span);
            (!line.needed && *count < line.list_size).then(|| self.sources().edit(lines, String::new()))
        };
        calls.iter().map(remove).collect()
    }

    /// Maestro has no way to skip the rest of a flow, so a cut one would pass.
    fn truncate(&self, _: usize, _: CallId, _: &str) -> Option<Edit> {
        None
    }

    /// Each is a new file beside `like`, for the same app.
    fn add_tests(&self, like: usize, tests: &[(String, Vec<NewStep>)]) -> Option<Vec<Edit>> {
        let (sources, path) = (self.sources(), &self.layout.tests[&like]);
        let header = &self.project.flows[path].header;
        let app = header.entry("appId").or_else(|| header.entry("url"))?;
        let ending = sources.file(header.span.file).line_ending(header.span.start());
        let mut taken: FxHashSet<String> = self.project.listed.iter().map(|path| path.to_lowercase()).collect();
        let mut edits = Vec::new();
        for (name, steps) in tests {
            let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let stem =
                format!("{}{}", folder(path), words.join("-").to_lowercase().chars().take(60).collect::<String>());
            let numbered = (2..).map(|number| format!("{stem}-{number}.yaml"));
            let path =
                std::iter::once(format!("{stem}.yaml")).chain(numbered).find(|it| taken.insert(it.to_lowercase()))?;
            let name = quoted(&name.replace("${", "$ {"), '"');
            let start = [format!("{}: {}", app.name(), quoted(app.value.text()?, '"')), format!("name: {name}")];
            let lines = [&start[..], &["---".into(), "- launchApp".into()], &commands(steps)?].concat();
            edits.push(Edit { path, start: 0, end: 0, text: lines.join(ending) + ending });
        }
        Some(edits)
    }
}

impl Writer {
    /// A command on lines of its own, and what stands before its dash.
    fn editable(&self, call: CallId) -> Option<(&Line, &str)> {
        let (sources, line) = (self.sources(), self.layout.lines.get(&call)?);
        let span = line.item.span;
        let indent = sources.text(sources.lines(span).through(span.part(0..0))).trim_end().strip_suffix('-')?;
        (indent.trim().is_empty() && !line.item.is_inline && !sources.is_pinned(span)).then_some((line, indent))
    }

    /// Spaces up to the column at which `span` starts.
    pub(super) fn margin(&self, span: Span) -> String {
        " ".repeat(span.start() - self.sources().lines(span).start())
    }

    /// Adds lines after those of `span`. A file that ended without a line ending still does.
    pub(super) fn after(&self, span: Span, lines: &[String]) -> Edit {
        let (sources, whole) = (self.sources(), self.sources().lines(span));
        let ending = sources.file(span.file).line_ending(span.start());
        let is_ended = sources.text(whole).ends_with(['\n', '\r']);
        let text = if is_ended { lines.join(ending) + ending } else { ending.to_owned() + &lines.join(ending) };
        sources.edit(Span::new(span.file, whole.end()..whole.end()), text)
    }
}

/// None for a key that Maestro cannot press, or a locator that is not a selector.
fn commands(steps: &[NewStep]) -> Option<Vec<String>> {
    let mut lines = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let (name, locator) = match (step, steps.get(index + 1)) {
            // A tap waits for its element.
            (NewStep::Wait(own), Some(NewStep::Tap(next) | NewStep::LongPress(next))) if own == next => continue,
            (NewStep::Wait(locator), _) => ("assertVisible", locator),
            (NewStep::Tap(locator), _) => ("tapOn", locator),
            (NewStep::LongPress(locator), _) => ("longPressOn", locator),
            (NewStep::Key(key), _) => {
                let (_, name) = KEYS.iter().find(|(known, _)| known == key)?;
                lines.push(if key == "back" { "- back".into() } else { format!("- pressKey: {name}") });
                continue;
            }
            (NewStep::Swipe(direction), _) => {
                lines
                    .extend(["- swipe:".into(), format!("    direction: {}", format!("{direction:?}").to_uppercase())]);
                continue;
            }
        };
        let selector = locator.selector()?;
        match only_text(&selector) {
            Some(text) => lines.push(format!("- {name}: {text}")),
            None => {
                lines.push(format!("- {name}:"));
                lines.extend(block(&selector).iter().map(|line| format!("    {line}")));
            }
        }
    }
    Some(lines)
}

/// The lines of a block mapping.
pub(super) fn block(selector: &Selector) -> Vec<String> {
    let lines = |(key, condition): (&Key, &Condition)| match condition {
        Condition::Related(others)
            if *key != Key::ContainsDescendants && others.iter().all(|it| only_text(it).is_none()) =>
        {
            let inner = others.iter().flat_map(block).map(|line| format!("  {line}"));
            std::iter::once(format!("{}:", key.name())).chain(inner).collect()
        }
        _ => vec![entry(*key, condition)],
    };
    selector.0.iter().flat_map(lines).collect()
}

/// The entries of a mapping between braces.
pub(super) fn inline(selector: &Selector) -> Vec<String> {
    selector.0.iter().map(|(key, condition)| entry(*key, condition)).collect()
}

fn entry(key: Key, condition: &Condition) -> String {
    let value = match condition {
        Condition::Value(value) if key.is_bare() && value.parse::<i64>().is_ok() => value.clone(),
        Condition::Value(value) => quoted(value, '"'),
        Condition::Related(others) => {
            let one = |other| only_text(other).unwrap_or_else(|| format!("{{ {} }}", inline(other).join(", ")));
            let all = others.iter().map(one).collect::<Vec<_>>().join(", ");
            if key == Key::ContainsDescendants { format!("[{all}]") } else { all }
        }
    };
    format!("{}: {value}", key.name())
}

/// The short form of a selector that is only a text.
fn only_text(selector: &Selector) -> Option<String> {
    match selector.0.get(&Key::Text) {
        Some(Condition::Value(text)) if selector.0.len() == 1 => Some(quoted(text, '"')),
        _ => None,
    }
}
