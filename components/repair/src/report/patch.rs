//! Applies edits to the suite's text, and writes them as a patch. The edits say what changed, so nothing is searched for.

use std::cell::RefCell;
use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapmend_script::Suite;
use tapmend_types::files::Edit;
use tapmend_types::findings::ChangedFile;

const CONTEXT_LINES: usize = 3;

pub struct Sources<'a> {
    suite: &'a Suite,
    indexed: RefCell<FxHashMap<String, Rc<Source<'a>>>>,
}

pub struct Source<'a> {
    pub text: &'a str,
    /// Where each line starts, and then the text's length.
    starts: Vec<usize>,
}

/// Whole lines, counted from 0, and what replaces them.
pub struct Change {
    pub old: Range<usize>,
    pub new: Vec<String>,
    /// How many bytes at the end of the last line no edit touches.
    pub untouched_tail: usize,
}

/// Sorted, without repeats, and without those that lie in text which another edit removes.
pub fn in_order<'a>(edits: impl Iterator<Item = &'a Edit>) -> Vec<Edit> {
    let mut edits: Vec<Edit> = edits.cloned().collect();
    // At one place, an insertion comes first and the longest replacement next.
    edits.sort_by_key(|edit| (edit.path.clone(), edit.start, edit.end != edit.start, u32::MAX - edit.end));
    edits.dedup_by(|next, kept| next == kept || (next.path == kept.path && next.start < kept.end));
    edits
}

impl<'a> Sources<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        Self { suite, indexed: RefCell::default() }
    }

    pub fn get(&self, path: &str) -> Rc<Source<'a>> {
        let index = || Rc::new(Source::new(self.suite.text(path).unwrap_or_default()));
        self.indexed.borrow_mut().entry(path.to_owned()).or_insert_with(index).clone()
    }

    /// The changed files and their patch. `edits` are as `in_order` gives them.
    pub fn apply(&self, edits: &[Edit]) -> (Vec<ChangedFile>, String) {
        let (mut files, mut patch) = (Vec::new(), String::new());
        for edits in edits.chunk_by(|a, b| a.path == b.path) {
            let (path, source) = (&edits[0].path, self.get(&edits[0].path));
            let content = splice(source.text, 0..source.text.len(), edits).into_bytes();
            files.push(ChangedFile { path: path.clone(), content });
            let context = |lines: &Range<usize>| {
                lines.start.saturating_sub(CONTEXT_LINES)..(lines.end + CONTEXT_LINES).min(source.lines())
            };
            write_file(&mut patch, path, &source.changes(edits), context, |line| source.line(line).to_owned());
        }
        (files, patch)
    }
}

impl<'a> Source<'a> {
    fn new(text: &'a str) -> Self {
        let mut starts: Vec<usize> = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        starts.extend((starts.last() != Some(&text.len())).then_some(text.len()));
        Self { text, starts }
    }

    pub fn lines(&self) -> usize {
        self.starts.len() - 1
    }

    /// With its line ending.
    pub fn line(&self, line: usize) -> &'a str {
        &self.text[self.starts[line]..self.starts[line + 1]]
    }

    pub fn line_at(&self, offset: u32) -> usize {
        (self.starts.partition_point(|&start| start <= offset as usize) - 1).min(self.lines().saturating_sub(1))
    }

    pub fn changes(&self, edits: &[Edit]) -> Vec<Change> {
        let groups = edits.chunk_by(|a, b| self.line_at(b.start) <= self.line_at(a.end));
        let changes = groups.map(|group| {
            let last = &group[group.len() - 1];
            let mut old = self.line_at(group[0].start)..(self.line_at(last.end) + 1).min(self.lines());
            let replaced = splice(self.text, self.starts[old.start]..self.starts[old.end], group);
            let mut new: Vec<&str> = replaced.split_inclusive('\n').collect();
            while !old.is_empty() && new.pop_if(|line| *line == self.line(old.end - 1)).is_some() {
                old.end -= 1;
            }
            let same = new.iter().zip(old.clone()).take_while(|(line, was)| **line == self.line(*was)).count();
            old.start += same;
            let untouched_tail = self.starts[old.end].saturating_sub(last.end as usize);
            Change { old, new: new[same..].iter().map(|line| (*line).to_owned()).collect(), untouched_tail }
        });
        changes.filter(|change| !(change.old.is_empty() && change.new.is_empty())).collect()
    }
}

/// A unified diff of one file. `context` widens a change's lines to those shown with it.
pub fn write_file(
    out: &mut String,
    path: &str,
    changes: &[Change],
    context: impl Fn(&Range<usize>) -> Range<usize>,
    old_line: impl Fn(usize) -> String,
) {
    // A tab ends a name that has spaces in it.
    let end = if path.contains(' ') { "\t" } else { "" };
    let _ = writeln!(out, "--- a/{path}{end}\n+++ b/{path}{end}");
    let mut growth = 0;
    for hunk in changes.chunk_by(|a, b| context(&b.old).start <= context(&a.old).end) {
        let shown = context(&hunk[0].old).start..context(&hunk[hunk.len() - 1].old).end;
        let added: isize = hunk.iter().map(|change| change.new.len() as isize - change.old.len() as isize).sum();
        let span = |start: usize, length: usize| format!("{},{length}", start + usize::from(length > 0));
        let after = span(shown.start.saturating_add_signed(growth), shown.len().saturating_add_signed(added));
        let _ = writeln!(out, "@@ -{} +{after} @@", span(shown.start, shown.len()));
        growth += added;
        let mut next = shown.start;
        for change in hunk {
            (next..change.old.start).for_each(|line| write_line(out, ' ', &old_line(line)));
            change.old.clone().for_each(|line| write_line(out, '-', &old_line(line)));
            change.new.iter().for_each(|line| write_line(out, '+', line));
            next = change.old.end;
        }
        (next..shown.end).for_each(|line| write_line(out, ' ', &old_line(line)));
    }
}

fn write_line(out: &mut String, sign: char, line: &str) {
    let ending = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
    let _ = write!(out, "{sign}{line}{ending}");
}

fn splice(text: &str, within: Range<usize>, edits: &[Edit]) -> String {
    let (mut result, mut next) = (String::with_capacity(within.len()), within.start);
    for edit in edits {
        result.push_str(&text[next..edit.start as usize]);
        result.push_str(&edit.text);
        next = edit.end as usize;
    }
    result + &text[next..within.end]
}
