//! A file's tree as flat rows, for comparing our parser with Robot's.

use tapmend_types::files::Fault;

use super::parser;
use super::syntax::{Fixtures, Form, Routine, Statement};
use crate::source::{Sources, Span};

/// What each statement is, its line, and its cells. `tests/bench/robot_parser.py` gives the same from Robot's parser.
pub fn outline(path: &str, content: Vec<u8>) -> Result<Vec<(String, u32, Vec<String>)>, Fault> {
    let mut sources = Sources::default();
    let file = sources.add(path.to_owned(), content)?;
    let script = parser::parse(&sources, file)?;
    let mut outline = Outline { sources: &sources, rows: Vec::new() };
    for import in &script.imports {
        outline.row(format!("{:?}", import.kind), import.name, &[&[import.name], &import.arguments[..]].concat());
    }
    script.variables.iter().for_each(|row| outline.row("Variable".into(), row[0], row));
    outline.fixtures("Suite", &script.suite);
    outline.fixtures("Test", &script.defaults);
    script.tests.iter().for_each(|test| outline.routine("TestCase", test));
    script.keywords.iter().for_each(|keyword| outline.routine("Keyword", keyword));
    Ok(outline.rows)
}

struct Outline<'a> {
    sources: &'a Sources,
    rows: Vec<(String, u32, Vec<String>)>,
}

impl Outline<'_> {
    fn row(&mut self, kind: String, at: Span, cells: &[Span]) {
        let cells = cells.iter().map(|&cell| self.sources.text(cell).to_owned()).collect();
        self.rows.push((kind, self.sources.place(at).line, cells));
    }

    fn fixtures(&mut self, owner: &str, fixtures: &Fixtures) {
        for (name, row) in
            [("Setup", &fixtures.setup), ("Teardown", &fixtures.teardown), ("Template", &fixtures.template)]
        {
            row.iter().for_each(|row| self.row(format!("{owner}{name}"), row[0], &row[1..]));
        }
    }

    fn routine(&mut self, kind: &str, routine: &Routine) {
        self.row(kind.into(), routine.name, &[routine.name]);
        self.fixtures("", &routine.fixtures);
        for (name, cells) in [("Arguments", &routine.parameters), ("ReturnSetting", &routine.returns)] {
            cells.first().into_iter().for_each(|&first| self.row(name.into(), first, cells));
        }
        self.body(&routine.body, 0);
    }

    fn body(&mut self, body: &[Statement], depth: usize) {
        for Statement { extent, form, .. } in body {
            match form {
                Form::Call { cells, assigned } => self.row(format!("{depth} Call {assigned}"), *extent, cells),
                Form::Var(cells) => self.row(format!("{depth} Var"), *extent, cells),
                Form::Return(cells) => self.row(format!("{depth} Return"), *extent, cells),
                Form::Break => self.row(format!("{depth} Break"), *extent, &[]),
                Form::Continue => self.row(format!("{depth} Continue"), *extent, &[]),
                Form::Block(branches) => {
                    for branch in branches {
                        self.row(format!("{depth} {:?}", branch.marker), *extent, &branch.header);
                        self.body(&branch.body, depth + 1);
                    }
                }
            }
        }
    }
}
