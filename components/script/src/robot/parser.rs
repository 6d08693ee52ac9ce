//! Builds a file's tree from its rows.

use std::iter::Peekable;

use tapmend_types::files::Fault;

use super::language::{Section, Setting};
use super::reference::{assigned, normalize};
use super::syntax::{Branch, Fixtures, Form, Import, ImportKind, Marker, Routine, Script, Statement};
use super::{escape, lexer};
use crate::source::{Sources, Span};

const MAX_BLOCK_DEPTH: usize = 32;

/// The rows of a body without their indentation, each with whether it shares its line with the routine's name.
type Rows = Peekable<std::vec::IntoIter<(Vec<Span>, bool)>>;

pub(super) fn parse(sources: &Sources, file: usize) -> Result<Script, Fault> {
    let mut parser = Parser { sources, script: Script::default(), last_cell: Span::new(file, 0..0) };
    let is_header = |row: &Vec<Span>| sources.text(row[0]).starts_with('*');
    let mut rows = lexer::rows(sources.file(file), file).into_iter().peekable();
    while let Some(row) = rows.next_if(|row| !is_header(row)) {
        parser.preamble(&row);
    }
    while let Some(header) = rows.next() {
        let section = parser.script.languages.section(sources.text(header[0]));
        if section.is_none() {
            parser.script.problems.push((header[0], "Robot does not know this section, so its content is not read"));
        }
        while let Some(row) = rows.next_if(|row| !is_header(row)) {
            match section {
                Some(Section::Settings) => parser.setting(row),
                Some(Section::Variables) => parser.variable(row),
                Some(Section::Tests | Section::Keywords) => {
                    let routine =
                        parser.routine(row, &mut std::iter::from_fn(|| rows.next_if(|it| it[0].is_empty())))?;
                    let script = &mut parser.script;
                    if section == Some(Section::Tests) { &mut script.tests } else { &mut script.keywords }
                        .push(routine);
                }
                Some(Section::Comments) | None => {}
            }
        }
    }
    Ok(parser.script)
}

struct Parser<'a> {
    sources: &'a Sources,
    script: Script,
    last_cell: Span,
}

impl Parser<'_> {
    fn preamble(&mut self, row: &[Span]) {
        let line = self.sources.text(row[0].through(row[row.len() - 1]));
        if let Some((option, language)) = line.split_once(':')
            && option.eq_ignore_ascii_case("language")
            && !self.script.languages.enable(language)
        {
            self.script.problems.push((row[0], "Robot has no such language built in"));
        } else if line.trim_start_matches(escape::is_space).starts_with("***") {
            self.script.problems.push((row[0], "Robot ignores an indented section header, and what follows it"));
        }
    }

    fn setting(&mut self, row: Vec<Span>) {
        let script = &mut self.script;
        let mut import = |kind| {
            script.imports.extend(row.get(1).map(|&name| Import { kind, name, arguments: row[2..].to_vec() }));
        };
        let slot = match script.languages.setting(self.sources.text(row[0])) {
            Some(Setting::Library) => return import(ImportKind::Library),
            Some(Setting::Resource) => return import(ImportKind::Resource),
            Some(Setting::Variables) => return import(ImportKind::Variables),
            Some(Setting::SuiteSetup) => &mut script.suite.setup,
            Some(Setting::SuiteTeardown) => &mut script.suite.teardown,
            Some(Setting::TestSetup) => &mut script.defaults.setup,
            Some(Setting::TestTeardown) => &mut script.defaults.teardown,
            Some(Setting::TestTemplate) => &mut script.defaults.template,
            _ => return,
        };
        slot.get_or_insert(row);
    }

    fn variable(&mut self, row: Vec<Span>) {
        match assigned(self.sources.text(row[0])) {
            Some(_) => self.script.variables.push(row),
            None => self.script.problems.push((row[0], "this line does not start with a variable's name")),
        }
    }

    fn routine(&mut self, mut first: Vec<Span>, rest: &mut dyn Iterator<Item = Vec<Span>>) -> Result<Routine, Fault> {
        let name = first.remove(0);
        let (fixtures, parameters, returns) = (Fixtures::default(), Vec::new(), Vec::new());
        let mut routine = Routine { name, end: name, fixtures, parameters, returns, body: Vec::new() };
        let mut rows = Vec::new();
        for (mut row, inline) in [(first, true)].into_iter().chain(rest.map(|row| (row, false))) {
            row.drain(..row.iter().take_while(|cell| cell.is_empty() && !inline).count());
            let Some(&last) = row.last() else { continue };
            routine.end = last;
            let Some(setting) = self.sources.text(row[0]).strip_prefix('[').and_then(|it| it.strip_suffix(']')) else {
                rows.push((row, inline));
                continue;
            };
            match self.script.languages.setting(setting) {
                Some(Setting::Setup) => _ = routine.fixtures.setup.get_or_insert(row),
                Some(Setting::Teardown) => _ = routine.fixtures.teardown.get_or_insert(row),
                Some(Setting::Template) => _ = routine.fixtures.template.get_or_insert(row),
                Some(Setting::Arguments) => routine.parameters = row.split_off(1),
                Some(Setting::Return) => routine.returns = row.split_off(1),
                _ => {}
            }
        }
        let mut rows = rows.into_iter().peekable();
        routine.body = self.body(&mut rows, 0)?;
        while let Some((stray, _)) = rows.next() {
            self.script.problems.push((stray[0], "this line belongs to no block"));
            routine.body.extend(self.body(&mut rows, 0)?);
        }
        Ok(routine)
    }

    /// Statements up to the row that continues or ends the enclosing block.
    fn body(&mut self, rows: &mut Rows, depth: usize) -> Result<Vec<Statement>, Fault> {
        let sources = self.sources;
        let mut body = Vec::new();
        let is_own = |cell: &str| cell != "END" && later_marker(cell).is_none();
        while let Some((row, inline)) = rows.next_if(|(row, _)| is_own(sources.text(row[0]))) {
            let first = row[0];
            self.last_cell = row[row.len() - 1];
            let form = match first_marker(sources.text(first), row.len()) {
                Some(_) if depth == MAX_BLOCK_DEPTH => {
                    return Err(sources.fault(first, format!("blocks are nested more than {MAX_BLOCK_DEPTH} deep")));
                }
                Some(marker) => self.block(marker, row, rows, depth + 1)?,
                None if is_old_loop(sources.text(first)) => self.old_loop(row, rows),
                None => self.inline_if(&row).unwrap_or_else(|| self.simple(row)),
            };
            body.push(Statement { extent: first.through(self.last_cell), inline, form });
        }
        Ok(body)
    }

    fn block(&mut self, mut marker: Marker, mut row: Vec<Span>, rows: &mut Rows, depth: usize) -> Result<Form, Fault> {
        let opening = row[0];
        let mut branches = Vec::new();
        loop {
            branches.push(Branch { marker, header: row.split_off(1), body: self.body(rows, depth)? });
            let Some((next, _)) = rows.next() else {
                self.script.problems.push((opening, "this block has no END"));
                break;
            };
            self.last_cell = next[next.len() - 1];
            let Some(later) = later_marker(self.sources.text(next[0])) else { break };
            (marker, row) = (later, next);
        }
        Ok(Form::Block(branches))
    }

    /// Before Robot 4, a loop began with `:FOR` and each line of its body with a backslash.
    fn old_loop(&mut self, mut row: Vec<Span>, rows: &mut Rows) -> Form {
        let mut body = Vec::new();
        while let Some((line, _)) = rows.next_if(|(line, _)| line.len() > 1 && self.sources.text(line[0]) == "\\") {
            self.last_cell = line[line.len() - 1];
            body.push(self.inline(line[1..].to_vec(), line[1].through(self.last_cell)));
        }
        Form::Block(vec![Branch { marker: Marker::For, header: row.split_off(1), body }])
    }

    fn inline_if(&self, row: &[Span]) -> Option<Form> {
        let (variables, mut rest) = row.split_at(self.count_assigned(row));
        if rest.len() < 3 || self.sources.text(rest[0]) != "IF" {
            return None;
        }
        let marker_of =
            |cell: Span| later_marker(self.sources.text(cell)).filter(|it| matches!(it, Marker::Else | Marker::ElseIf));
        let mut branches = Vec::new();
        while let [first, after @ ..] = rest {
            let marker = marker_of(*first).unwrap_or(Marker::If);
            let (header, after) = after.split_at(usize::from(marker != Marker::Else).min(after.len()));
            let (cells, later) = after.split_at(after.iter().take_while(|&&cell| marker_of(cell).is_none()).count());
            let body = cells.last().map(|&last| self.inline([variables, cells].concat(), cells[0].through(last)));
            branches.push(Branch { marker, header: header.to_vec(), body: body.into_iter().collect() });
            rest = later;
        }
        Some(Form::Block(branches))
    }

    fn inline(&self, cells: Vec<Span>, extent: Span) -> Statement {
        Statement { extent, inline: true, form: self.simple(cells) }
    }

    fn simple(&self, mut cells: Vec<Span>) -> Form {
        match self.sources.text(cells[0]) {
            "VAR" => Form::Var(cells.split_off(1)),
            "RETURN" => Form::Return(cells.split_off(1)),
            "BREAK" => Form::Break,
            "CONTINUE" => Form::Continue,
            _ => Form::Call { assigned: self.count_assigned(&cells), cells },
        }
    }

    fn count_assigned(&self, cells: &[Span]) -> usize {
        cells.iter().take_while(|&&cell| assigned(self.sources.text(cell)).is_some()).count()
    }
}

fn first_marker(cell: &str, cells: usize) -> Option<Marker> {
    match cell {
        "IF" if cells <= 2 => Some(Marker::If),
        "FOR" => Some(Marker::For),
        "WHILE" => Some(Marker::While),
        "TRY" => Some(Marker::Try),
        "GROUP" => Some(Marker::Group),
        _ => None,
    }
}

fn later_marker(cell: &str) -> Option<Marker> {
    match cell {
        "ELSE IF" | "ELSE\u{a0}IF" => Some(Marker::ElseIf),
        "ELSE" => Some(Marker::Else),
        "EXCEPT" => Some(Marker::Except),
        "FINALLY" => Some(Marker::Finally),
        _ => None,
    }
}

fn is_old_loop(cell: &str) -> bool {
    cell.strip_prefix(':').is_some_and(|word| normalize(word) == "for")
}
