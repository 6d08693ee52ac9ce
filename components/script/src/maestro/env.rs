//! Variables, and the `${…}` that reads them. Whatever needs JavaScript to run is unknown.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapmend_types::jobs::Variable;

use super::tree::{Content, Node};
use crate::quote::Syntax;
use crate::source::{Sources, Span};
use crate::value::{Role, Text};

#[derive(Default)]
pub(super) struct Env {
    /// Innermost last.
    scopes: Vec<FxHashMap<String, Rc<Text>>>,
    /// Sites whose value is also used as something other than a selector.
    pub spent: Vec<Span>,
}

impl Env {
    pub fn new(command_line: &[Variable]) -> Self {
        let given = |it: &Variable| (it.name.clone(), Rc::new(Text { passed: true, ..Text::fixed(&it.value) }));
        Self { scopes: vec![command_line.iter().map(given).collect()], spent: Vec::new() }
    }

    /// Opens a scope with the `env` of a flow or a call. Its values do not see one another.
    pub fn enter(&mut self, sources: &Sources, owner: &Node, is_call: bool) {
        let entries = owner.get("env").map_or(&[][..], |env| env.entries());
        let mut scope = FxHashMap::default();
        for entry in entries {
            let mut text = self.evaluate(&entry.value, false);
            text.passed |= is_call;
            // A diff would show the whole line, and with it a password beside the value.
            if entry.value.is_inline && entries.len() > 1 {
                text.marks.retain(|mark| mark.site.span != entry.value.span);
            }
            if sources.is_pinned(entry.span()) {
                self.spent.push(entry.value.span);
            }
            scope.insert(entry.name().to_owned(), Rc::new(text));
        }
        self.scopes.push(scope);
    }

    pub fn leave(&mut self) {
        self.scopes.pop();
    }

    pub fn get(&self, name: &str) -> Option<&Rc<Text>> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    /// With `may_replace`, an edit may put plain text in place of variables that no caller sets.
    pub fn evaluate(&mut self, node: &Node, may_replace: bool) -> Text {
        let Content::Scalar { text: written, is_exact } = &node.content else {
            return Text { unknown: true, ..Text::default() };
        };
        let syntax = Syntax::Flow { is_inline: node.is_inline };
        let whole = if *is_exact { Text::literal(written.clone(), node.span, syntax) } else { Text::fixed(written) };
        let holes: Vec<_> = scripts(written).map(|at| (at.clone(), self.script(written, at))).collect();
        if holes.is_empty() {
            return whole;
        }
        let text = whole.fill(&holes, &["$", "}", "\\"], &mut self.spent);
        if may_replace && *is_exact && !text.passed { text.marked(node.span, syntax, Role::Built) } else { text }
    }

    /// Bars edits to the variables that anything in `node` mentions.
    pub fn spend(&mut self, node: &Node) {
        node.each(&mut |node| {
            let written = node.text().unwrap_or_default();
            scripts(written).for_each(|at| self.spend_mentions(&written[at]));
        });
    }

    /// For a script file, which can read every variable.
    pub fn spend_all(&mut self) {
        let marks = self.scopes.iter().flat_map(|scope| scope.values()).flat_map(|text| &text.marks);
        self.spent.extend(marks.map(|mark| mark.site.span));
    }

    fn spend_mentions(&mut self, script: &str) {
        let mentioned: Vec<_> = script.split(|c| !is_name(c)).filter_map(|name| self.get(name).cloned()).collect();
        self.spent.extend(mentioned.iter().flat_map(|text| &text.marks).map(|mark| mark.site.span));
    }

    /// A variable, or a variable with a default: `${NAME || "text"}`.
    fn script(&mut self, written: &str, at: Range<usize>) -> Rc<Text> {
        let whole = &written[at];
        if let Some(escaped) = whole.strip_prefix('\\') {
            return Text::fixed(escaped).into();
        }
        let script = whole[2..whole.len() - 1].trim();
        let (name, default) =
            script.split_once("||").map_or((script, None), |(name, rest)| (name.trim(), Some(rest.trim())));
        let is_plain = |text: &&str| !text.contains(['"', '\'', '\\']);
        let unquoted = |it: &str| {
            ['"', '\'']
                .iter()
                .find_map(|&quote| it.strip_prefix(quote)?.strip_suffix(quote).filter(is_plain).map(str::to_owned))
        };
        match (self.get(name), default.and_then(unquoted)) {
            (Some(text), _) if default.is_none() || !text.string.is_empty() => text.clone(),
            (_, Some(default)) if name.chars().all(is_name) => Text { passed: true, ..Text::fixed(default) }.into(),
            _ => {
                self.spend_mentions(script);
                Text { unknown: true, ..Text::fixed(whole) }.into()
            }
        }
    }
}

/// Each `${…}`, with the backslash that escapes it. One reaches to the last `}` before the next `$`.
fn scripts(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("${").filter_map(|(start, _)| {
        let end = text[start + 1..].split('$').next()?.rfind('}')?;
        Some(start - usize::from(text[..start].ends_with('\\'))..start + end + 2)
    })
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
