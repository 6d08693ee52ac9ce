//! The text of a suite's files, and positions in it.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tapmend_types::files::{Area, Edit, Fault, FileName, Notice, Place};

const MAX_FILE_MIB: usize = 64;

/// Bytes of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: usize,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(file: usize, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// `range` counts from this span's start.
    pub fn part(self, range: Range<usize>) -> Self {
        Self::new(self.file, self.start() + range.start..self.start() + range.end)
    }

    pub fn after(self, offset: usize) -> Self {
        Self::new(self.file, self.start() + offset..self.end())
    }

    pub fn through(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }
}

pub(crate) struct Source {
    pub path: String,
    pub text: String,
    line_starts: Vec<u32>,
    /// Lines opted out of repair, in order.
    pinned_lines: Vec<usize>,
    pinned: bool,
}

impl Source {
    fn new(path: String, text: String) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |at: usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let mut line_starts = vec![if text.starts_with('\u{feff}') { 3 } else { 0 }];
        line_starts.extend((0..bytes.len()).filter(|&at| ends_line(at)).map(|at| at as u32 + 1));
        let mut source = Self { path, text, line_starts, pinned_lines: Vec::new(), pinned: false };
        source.find_pins();
        source
    }

    /// The comment covers its own line, the next one when it stands alone, and the file when it comes first.
    fn find_pins(&mut self) {
        let (mut in_heading, mut pending) = (true, false);
        for line in 1..=self.line_starts.len() {
            let text = self.text[self.line_range(line)].trim();
            let marked = text.split('#').skip(1).any(is_opt_out);
            if text.is_empty() || text.starts_with('#') {
                self.pinned |= marked && in_heading;
                pending |= marked;
                continue;
            }
            if marked || pending {
                self.pinned_lines.push(line);
            }
            (in_heading, pending) = (false, false);
        }
    }

    /// Where the text begins, past a byte order mark.
    pub fn start(&self) -> usize {
        self.line_starts[0] as usize
    }

    /// Counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= offset).max(1)
    }

    /// With its line ending.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        self.line_starts[line - 1] as usize..self.line_starts.get(line).map_or(self.text.len(), |&end| end as usize)
    }

    /// The ending of the line at `offset`, or of the one before where it has none.
    pub fn line_ending(&self, offset: usize) -> &'static str {
        let line = self.line_of(offset).min(self.line_starts.len() - 1).max(1);
        let text = &self.text[self.line_range(line)];
        ["\r\n", "\r"].into_iter().find(|ending| text.ends_with(ending)).unwrap_or("\n")
    }
}

fn is_opt_out(comment: &str) -> bool {
    let starts_with = |text: &str, word: &str| text.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    comment
        .split_once(':')
        .is_some_and(|(tool, order)| tool.trim().eq_ignore_ascii_case("tapmend") && starts_with(order.trim(), "ignore"))
}

#[derive(Default)]
pub(crate) struct Sources {
    files: Vec<Source>,
    by_path: FxHashMap<String, usize>,
}

impl Sources {
    /// Returns the file's number.
    pub fn add(&mut self, path: String, content: Vec<u8>) -> Result<usize, Fault> {
        if content.len() > MAX_FILE_MIB << 20 {
            return Err(fault(&path, format!("the file is larger than {MAX_FILE_MIB} MiB")));
        }
        let not_text = |content: &[u8], offset: usize, cause: &str| {
            let line = 1 + content[..offset].iter().filter(|&&byte| byte == b'\n').count();
            fault(&path, format!("{cause}; save the file as plain UTF-8 text")).at_line(line)
        };
        let text = String::from_utf8(content)
            .map_err(|it| not_text(it.as_bytes(), it.utf8_error().valid_up_to(), "this is not UTF-8"))?;
        if let Some(offset) = text.find('\0') {
            return Err(not_text(text.as_bytes(), offset, "this line holds a NUL character"));
        }
        self.by_path.insert(path.clone(), self.files.len());
        self.files.push(Source::new(path, text));
        Ok(self.files.len() - 1)
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    pub fn file(&self, file: usize) -> &Source {
        &self.files[file]
    }

    /// All of a file but its byte order mark.
    pub fn whole(&self, file: usize) -> Span {
        Span::new(file, self.files[file].start()..self.files[file].text.len())
    }

    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file].text[span.start()..span.end()]
    }

    /// The whole lines that `span` touches, with the last one's ending.
    pub fn lines(&self, span: Span) -> Span {
        let file = self.file(span.file);
        let line_at = |offset| file.line_range(file.line_of(offset));
        Span::new(span.file, line_at(span.start()).start..line_at(span.end()).end)
    }

    /// Whether a `# tapmend: ignore` comment covers any of `span`.
    pub fn is_pinned(&self, span: Span) -> bool {
        let file = self.file(span.file);
        if file.pinned || file.pinned_lines.is_empty() {
            return file.pinned;
        }
        let first = file.line_of(span.start());
        let next = file.pinned_lines.partition_point(|&line| line < first);
        file.pinned_lines.get(next).is_some_and(|&line| line <= file.line_of(span.end()))
    }

    pub fn place(&self, span: Span) -> Place {
        let file = self.file(span.file);
        Place { path: file.path.clone(), line: file.line_of(span.start()) as u32 }
    }

    pub fn edit(&self, span: Span, text: String) -> Edit {
        Edit { path: self.file(span.file).path.clone(), start: span.start, end: span.end, text }
    }

    pub fn notice(&self, span: Span, message: impl Into<String>) -> Notice {
        Notice { place: Some(self.place(span)), message: message.into() }
    }

    pub fn fault(&self, span: Span, message: impl ToString) -> Fault {
        let file = self.file(span.file);
        fault(&file.path, message).at_line(file.line_of(span.start()))
    }
}

pub(crate) fn fault(path: &str, message: impl ToString) -> Fault {
    Fault::new(message).in_file(&FileName::new(Area::Suite, path))
}
