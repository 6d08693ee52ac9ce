//! The variables in force at one point of a run.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::project::{Definition, Project};
use super::reference::normalize;
use crate::source::Span;
use crate::targets::is_plainly_locator;
use crate::value::Value;

/// By normalized name. Shared until written to, so that a branch can be tried and undone cheaply.
pub(super) type Table = Rc<FxHashMap<String, Value>>;

/// One table for each `Level`.
pub(super) type Tables = [Table; 4];

#[derive(Clone, Copy)]
pub(super) enum Level {
    Local,
    Test,
    Suite,
    Global,
}

pub(super) struct Scope<'a> {
    pub project: &'a Project,
    pub tables: Tables,
    /// The local variables of the keywords that wait for this one.
    callers: Vec<Table>,
    /// The files that the suite has imported. Where two define a name, the lower rank wins.
    pub ranks: FxHashMap<usize, i64>,
    /// The values of those files' variables, worked out on first use.
    pub imported: FxHashMap<String, Value>,
    /// Sites used as something other than a locator.
    pub spent: Vec<Span>,
    /// How many references are being resolved inside one another.
    pub depth: usize,
    /// Whether a Variables section is being evaluated, which happens before any test sets a variable.
    defining: bool,
}

impl<'a> Scope<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut scope = Self {
            project,
            tables: Tables::default(),
            callers: Vec::new(),
            ranks: FxHashMap::default(),
            imported: FxHashMap::default(),
            spent: Vec::new(),
            depth: 0,
            defining: false,
        };
        for variable in &project.command_line {
            scope.set(Level::Global, normalize(&variable.name), Value::fixed(&variable.value));
        }
        scope
    }

    /// Starts a test or a suite, with none of the last one's variables.
    pub fn begin(&mut self, level: Level) {
        self.tables[..=level as usize].fill_with(Table::default);
    }

    pub fn enter_keyword(&mut self) {
        self.callers.push(std::mem::take(&mut self.tables[Level::Local as usize]));
    }

    pub fn leave_keyword(&mut self) {
        self.tables[Level::Local as usize] = self.callers.pop().unwrap_or_default();
    }

    pub fn get(&mut self, key: &str) -> Option<Value> {
        let first = if self.defining { Level::Global } else { Level::Local };
        let set = self.tables[first as usize..].iter().find_map(|table| table.get(key));
        if let Some(value) = set.or_else(|| self.imported.get(key)) {
            return Some(value.clone());
        }
        let definitions = self.project.variables.get(key)?.iter();
        let (_, definition) = definitions.filter_map(|it| Some((self.ranks.get(&it.0)?, *it))).min()?;
        // A variable that refers to itself finds this.
        self.imported.insert(key.to_owned(), Value::unknown());
        let value = self.defined_by(definition);
        self.imported.insert(key.to_owned(), value.clone());
        Some(value)
    }

    fn defined_by(&mut self, (file, index): Definition) -> Value {
        let project = self.project;
        let Some(script) = project.scripts.get(&file) else {
            return project.variable_files[&file].values[index].clone();
        };
        let row = &script.variables[index];
        let was_defining = std::mem::replace(&mut self.defining, true);
        let value = self.declared(self.text(row[0]).as_bytes()[0], &row[1..]);
        self.defining = was_defining;
        value
    }

    /// A wider level overrides the narrower ones, as in Robot.
    pub fn set(&mut self, level: Level, key: String, value: Value) {
        let (narrower, own) = self.tables.split_at_mut(level as usize);
        let callers = if narrower.is_empty() { &mut [] } else { &mut self.callers[..] };
        for table in narrower.iter_mut().chain(callers).filter(|table| table.contains_key(&key)) {
            Rc::make_mut(table).remove(&key);
        }
        Rc::make_mut(&mut own[0]).insert(key, value);
    }

    /// Makes unknown every variable that differs between the two, since either may hold.
    pub fn blur(&mut self, before: &Tables, after: &Tables) {
        for level in [Level::Global, Level::Suite, Level::Test, Level::Local] {
            let (before, after) = (&before[level as usize], &after[level as usize]);
            if Rc::ptr_eq(before, after) {
                continue;
            }
            for (key, value) in after.iter().filter(|(key, new)| !before.get(*key).is_some_and(|old| old.is(new))) {
                for value in [Some(value.clone()), self.get(key)].into_iter().flatten() {
                    self.lose(&value);
                }
                self.set(level, key.clone(), Value::unknown());
            }
        }
    }

    /// Makes a list or dictionary unknown under every name it has, because it was changed in place.
    pub fn forget(&mut self, changed: &Value) {
        self.lose(changed);
        let holders = self.tables.iter_mut().chain(&mut self.callers).filter(|it| it.values().any(|it| it.is(changed)));
        for table in holders.map(Rc::make_mut).chain([&mut self.imported]) {
            table.values_mut().filter(|value| value.is(changed)).for_each(|value| *value = Value::unknown());
        }
    }

    /// For a value that goes where we cannot follow. Unless it is plainly a locator it may be anything, so it stays.
    pub fn lose(&mut self, value: &Value) {
        value.each_text(&mut |text| {
            if !is_plainly_locator(&text.string) {
                self.spent.extend(text.marks.iter().map(|mark| mark.site.span));
            }
        });
    }

    pub fn spend(&mut self, value: &Value) {
        value.spend(&mut self.spent);
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.project.sources.text(span)
    }
}
