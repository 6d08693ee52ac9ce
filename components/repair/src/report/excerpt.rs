//! A finding's diff, for reading. Reports end up in CI logs, so it leaves out whatever could be a password or token.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tapmend_script::{Kind, Suite};
use tapmend_types::files::Edit;

use super::patch::{Sources, write_file};

const CONTEXT_LINES: usize = 2;

/// The lines of the suite whose purpose is known, and whether each may hold typed text or capabilities.
pub struct Sensitivity<'a>(FxHashMap<(&'a str, usize), bool>);

impl<'a> Sensitivity<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        let mut calls: Vec<Option<bool>> = vec![None; suite.calls.len()];
        for step in suite.tests.iter().flat_map(|test| &test.steps) {
            let may_hold_secret = matches!(step.kind, Kind::Type | Kind::Launch | Kind::Opaque | Kind::Check);
            step.calls.iter().for_each(|call| *calls[call.0].get_or_insert_default() |= may_hold_secret);
        }
        let definitions = suite.targets.iter().map(|target| (&target.definition, false));
        let calls = suite.calls.iter().zip(calls).filter_map(|(call, sensitive)| Some((&call.place, sensitive?)));
        let mut lines = FxHashMap::default();
        for (place, sensitive) in definitions.chain(calls) {
            *lines.entry((place.path.as_str(), (place.line as usize).saturating_sub(1))).or_default() |= sensitive;
        }
        Self(lines)
    }

    fn is_harmless(&self, path: &str, line: usize) -> bool {
        self.0.get(&(path, line)) == Some(&false)
    }
}

pub fn diff(sources: &Sources, sensitivity: &Sensitivity, edits: &[Edit]) -> String {
    let mut diff = String::new();
    for edits in edits.chunk_by(|a, b| a.path == b.path) {
        let (path, source) = (edits[0].path.as_str(), sources.get(&edits[0].path));
        let is_harmless = |line: &usize| sensitivity.is_harmless(path, *line);
        let mut changes = source.changes(edits);
        let mut masked = FxHashMap::default();
        for change in &mut changes {
            let is_rewritten = change.old.len() == change.new.len();
            for line in change.old.clone().filter(|line| !is_harmless(line)) {
                let text = source.line(line);
                if is_rewritten && line + 1 == change.old.end {
                    let tail = change.untouched_tail.min(text.len());
                    masked.insert(line, without_tail(text, tail));
                    if let Some(new) = change.new.last_mut() {
                        *new = without_tail(new, tail);
                    }
                } else if !is_rewritten {
                    masked.insert(line, without_tail(text, text.len() - first_cell_end(text)));
                }
            }
        }
        let context = |lines: &Range<usize>| {
            let before = (0..lines.start).rev().take(CONTEXT_LINES).take_while(is_harmless).count();
            lines.start - before
                ..lines.end + (lines.end..source.lines()).take(CONTEXT_LINES).take_while(is_harmless).count()
        };
        write_file(&mut diff, path, &changes, context, |line| {
            masked.get(&line).cloned().unwrap_or_else(|| source.line(line).to_owned())
        });
    }
    diff
}

fn first_cell_end(line: &str) -> usize {
    let indent = line.len() - line.trim_start_matches([' ', '\t', '|']).len();
    ["  ", "\t", " | "].iter().filter_map(|gap| line[indent..].find(gap)).min().map_or(line.len(), |gap| indent + gap)
}

/// Replaces the line's last `tail` bytes with an ellipsis, unless they are only punctuation.
fn without_tail(line: &str, tail: usize) -> String {
    match line.split_at_checked(line.len().saturating_sub(tail)) {
        Some((kept, hidden)) if hidden.chars().any(char::is_alphanumeric) => format!("{kept}    …\n"),
        _ => line.to_owned(),
    }
}
