//! Turns cells into values.

use std::ops::Range;

use super::escape::{Position, unescape};
use super::reference::{Reference, equals_sign, lone, normalize, references};
use super::scope::Scope;
use crate::data::expression;
use crate::paths::folder;
use crate::quote::Syntax;
use crate::source::Span;
use crate::value::{Entries, MAX_ITEMS, MAX_NESTING, Role, Text, Value};

/// Stands for the suite's root in `${CURDIR}`. No script holds a NUL.
pub(super) const ROOT: &str = "\0root/";
/// Stands for the folder that Robot is started in.
pub(super) const START: &str = "\0start/";

impl Scope<'_> {
    pub fn cell(&mut self, cell: Span) -> Value {
        self.cell_at(cell, Position::CELL)
    }

    pub fn cell_at(&mut self, cell: Span, position: Position) -> Value {
        let written = self.text(cell);
        if let Some(reference) = lone(written) {
            return self.resolve(written, &reference, cell.file);
        }
        let literal = |part: Range<usize>| {
            let position = Position { starts_cell: part.start == 0, ends_cell: part.end == written.len(), ..position };
            match unescape(&written[part.clone()]) {
                _ if part.is_empty() => Text::default(),
                string => Text::literal(string, cell.part(part), Syntax::Robot(position)),
            }
        };
        let (mut text, mut done) = (Text::default(), 0);
        for reference in references(written) {
            text.push(&literal(done..reference.whole.start));
            text.push(&self.resolve(written, &reference, cell.file).to_text());
            done = reference.whole.end;
        }
        let last = literal(done..written.len());
        if done == 0 {
            return last.into();
        }
        text.push(&last);
        if text.passed {
            // Replacing it whole would make the keyword ignore its argument.
            self.spent.push(cell);
        }
        text.marked(cell, Syntax::Robot(position), Role::Built).into()
    }

    /// Evaluates text that is no locator and no part of one: a name, a key or an expression.
    pub fn fixed(&mut self, written: &str, file: usize) -> Option<String> {
        let (mut text, mut done) = (Text::default(), 0);
        for reference in references(written) {
            let value = self.resolve(written, &reference, file);
            self.spend(&value);
            text.push(&Text::fixed(unescape(&written[done..reference.whole.start])));
            text.push(&value.to_text());
            done = reference.whole.end;
        }
        (!text.unknown).then(|| text.string + &unescape(&written[done..]))
    }

    /// What `Replace Variables` does.
    pub fn replace_variables(&mut self, template: &Text, file: usize) -> Value {
        if template.string.contains('\\') {
            return Value::unknown();
        }
        let holes: Vec<_> = references(&template.string)
            .map(|reference| (reference.whole.clone(), self.resolve(&template.string, &reference, file).to_text()))
            .collect();
        template.fill(&holes, &["{", "\\"], &mut self.spent).into()
    }

    fn resolve(&mut self, written: &str, reference: &Reference, file: usize) -> Value {
        self.depth += 1;
        let mut value = if self.depth > MAX_NESTING { None } else { self.variable(written, reference, file) };
        for item in &reference.items {
            value = value.and_then(|value| value.item(&Value::fixed(self.fixed(&written[item.clone()], file)?)));
        }
        self.depth -= 1;
        let is_nameless = |value: &Value| matches!(value, Value::Text(text) if text.unknown && text.string.is_empty());
        value
            .filter(|value| !is_nameless(value))
            .unwrap_or_else(|| Value::unknown_as(&written[reference.whole.clone()]))
    }

    fn variable(&mut self, written: &str, reference: &Reference, file: usize) -> Option<Value> {
        let name = &written[reference.name.clone()];
        if let Some(code) = name.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
            let code = self.fixed(code, file)?;
            return Some(self.python(&code));
        }
        let nested = if name.contains('{') { Some(self.fixed(name, file)?) } else { None };
        let name = nested.as_deref().unwrap_or(name);
        if reference.sigil == b'%' {
            // Only the default of an environment variable is known.
            return name.split_once('=').map(|(_, default)| Value::fixed(default));
        }
        let key = normalize(name);
        self.get(&key).or_else(|| self.built_in(&key, reference.sigil, file)).or_else(|| self.extended(name))
    }

    fn built_in(&self, key: &str, sigil: u8, file: usize) -> Option<Value> {
        Some(match (key, sigil) {
            ("empty", b'@') => Value::list(Vec::new()),
            ("empty", b'&') => Value::dict(Entries::default()),
            ("empty", _) => Value::fixed(""),
            ("space", _) => Value::fixed(" "),
            ("/", _) => Value::fixed("/"),
            ("\\n", _) => Value::fixed("\n"),
            ("true" | "false", _) => Value::Bool(key == "true"),
            ("none" | "null", _) => Value::None,
            ("curdir", _) => Value::fixed(format!("{ROOT}{}", folder(&self.project.sources.file(file).path))),
            ("execdir", _) => Value::fixed(START),
            _ => Value::Int(key.parse().ok()?),
        })
    }

    /// `${page.save}`, `${template.format('a')}`, `${index + 1}`.
    fn extended(&mut self, name: &str) -> Option<Value> {
        let (base, rest) = name.split_at(name.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ' ')?);
        let base = self.get(&normalize(base))?;
        let mut names = |name: &str| (name == "base").then(|| base.clone());
        Some(expression::evaluate(&format!("base{rest}"), &mut names, &mut self.spent))
    }

    pub fn python(&mut self, code: &str) -> Value {
        // Looked up first, so that the evaluator's stack never lies under another variable's definition.
        let names =
            code.split('$').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        let values: Entries =
            names.filter_map(|name| Some((format!("${name}"), self.get(&normalize(name))?))).collect();
        expression::evaluate(code, &mut |name| values.get(name).cloned(), &mut self.spent)
    }

    /// None where only a run can tell.
    pub fn condition(&mut self, cell: Span) -> Option<bool> {
        let mut value = self.cell(cell);
        self.spend(&value);
        if let Value::Text(_) = value {
            value = self.python(value.as_str()?);
            self.spend(&value);
        }
        expression::truth(&value)
    }

    /// The value that a Variables section or `VAR` gives to a variable with this sigil.
    pub fn declared(&mut self, sigil: u8, cells: &[Span]) -> Value {
        match (sigil, cells) {
            (b'@', _) => self.items(cells).map_or_else(Value::unknown, Value::list),
            (b'&', _) => self.entries(cells).map_or_else(Value::unknown, Value::dict),
            (_, [cell]) if !self.text(*cell).starts_with('@') => self.cell(*cell),
            _ => match cells.split_last().and_then(|(last, rest)| Some((self.option(*last, "separator")?, rest))) {
                Some((separator, rest)) => self.joined(rest, &separator),
                None => self.catenated(cells),
            },
        }
    }

    /// The value of a cell such as `separator=/`.
    pub fn option(&mut self, cell: Span, name: &str) -> Option<Value> {
        self.text(cell).strip_prefix(name)?.strip_prefix('=')?;
        let value = self.cell(cell.after(name.len() + 1));
        self.spend(&value);
        Some(value)
    }

    pub fn catenated(&mut self, cells: &[Span]) -> Value {
        match cells.first().and_then(|&first| self.option(first, "SEPARATOR")) {
            Some(separator) => self.joined(&cells[1..], &separator),
            None => self.joined(cells, &Value::fixed(" ")),
        }
    }

    fn joined(&mut self, cells: &[Span], separator: &Value) -> Value {
        let Some(items) = self.items(cells) else { return Value::unknown() };
        let mut text = Text::default();
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                text.push(&separator.to_text());
            }
            text.push(&item.to_text());
        }
        text.into()
    }

    /// With `@{lists}` spread out. None where one of them is unknown.
    pub fn items(&mut self, cells: &[Span]) -> Option<Vec<Value>> {
        let (mut items, mut complete) = (Vec::new(), true);
        for &cell in cells {
            match (self.spread(cell), self.cell(cell)) {
                (Some(b'@'), Value::List(list)) if items.len() < MAX_ITEMS => items.extend(list.items.iter().cloned()),
                (Some(b'@'), Value::Dict(dict)) => items.extend(dict.items.keys().map(Value::fixed)),
                // Before Robot 4, `@{list}[0]` was one item.
                (Some(b'@'), _) if !self.text(cell).ends_with(']') => complete = false,
                (_, value) => items.push(value),
            }
        }
        if !complete {
            items.iter().for_each(|item| self.lose(item));
        }
        complete.then_some(items)
    }

    /// From `key=value` cells and `&{dictionaries}`.
    pub fn entries(&mut self, cells: &[Span]) -> Option<Entries> {
        let mut entries = Entries::default();
        for &cell in cells {
            let written = self.text(cell);
            if let Some(equals) = equals_sign(written) {
                entries.insert(self.fixed(&written[..equals], cell.file)?, self.cell(cell.after(equals + 1)));
            } else {
                let Value::Dict(dict) = self.cell(cell) else { return None };
                entries.extend(dict.items.iter().map(|(key, value)| (key.clone(), value.clone())));
            }
        }
        Some(entries)
    }

    /// The sigil of a cell that is one `@{list}` or `&{dictionary}`.
    pub fn spread(&self, cell: Span) -> Option<u8> {
        Some(self.text(cell)).filter(|written| written.starts_with(['@', '&'])).and_then(lone).map(|it| it.sigil)
    }
}
