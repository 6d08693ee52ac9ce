//! Statements: calls, assignments, branches and loops.

use super::escape::Position;
use super::reference::{assigned, equals_sign, normalize, untyped};
use super::runner::{Exit, Flow, Runner, doubt};
use super::scope::Level;
use super::syntax::{Branch, Form, Marker, Statement};
use super::write::Slot;
use crate::source::Span;
use crate::value::{Entries, Value};

/// A longer count is walked once, as a loop of unknown length is.
const MAX_UNROLLED: usize = 200;

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Statements(&'a [Statement]),
    /// A keyword and its arguments.
    Call(&'a [Span]),
}

impl<'a> Runner<'a> {
    pub fn statements(&mut self, statements: &'a [Statement]) -> Flow {
        for statement in statements {
            self.deeper(statement.extent, |runner| runner.statement(statement, statements))?;
        }
        Ok(Value::None)
    }

    fn statement(&mut self, statement: &'a Statement, block: &'a [Statement]) -> Flow {
        match &statement.form {
            Form::Call { cells, assigned } => {
                if let Some(template) = self.template.take() {
                    let flow = self.calling(statement.extent, Slot::Fixed, |runner| runner.templated(template, cells));
                    self.template = Some(template);
                    return flow;
                }
                let (variables, call) = cells.split_at(*assigned);
                let slot = match statement.inline {
                    true => Slot::Fixed,
                    false => Slot::Line { needed: *assigned > 0, block: block[0].extent, block_size: block.len() },
                };
                let value = self.calling(statement.extent, slot, |runner| runner.run(Body::Call(call)))?;
                self.assign(variables, value);
            }
            Form::Var(cells) => self.declare(cells),
            Form::Return(cells) => return Err(Exit::Return(self.returned(cells))),
            Form::Break => return Err(Exit::Break),
            Form::Continue => return Err(Exit::Continue),
            Form::Block(branches) => {
                let opening = statement.extent.part(0..0);
                let was_pinned = self.pinned;
                self.pinned |= self.project.sources.is_pinned(opening);
                let flow = self.block(branches);
                self.pinned = was_pinned;
                return flow;
            }
        }
        Ok(Value::None)
    }

    fn block(&mut self, branches: &'a [Branch]) -> Flow {
        let first = &branches[0];
        let body = Body::Statements(&first.body);
        match first.marker {
            Marker::If => {
                let arms = branches.iter().map(|it| (it.header.first().copied(), Body::Statements(&it.body)));
                self.choose(&arms.collect::<Vec<_>>())
            }
            Marker::For => self.each(first),
            Marker::While if first.header.first().and_then(|&it| self.scope.condition(it)) == Some(false) => {
                self.skip(body)
            }
            Marker::While => self.looping(|runner| runner.perhaps(&[body])),
            Marker::Try => self.attempt(branches),
            _ => self.run(body),
        }
    }

    pub fn run(&mut self, body: Body<'a>) -> Flow {
        match body {
            Body::Statements(statements) => self.statements(statements),
            Body::Call([name, arguments @ ..]) => self.deeper(*name, |runner| runner.keyword(*name, arguments)),
            Body::Call([]) => Ok(Value::None),
        }
    }

    /// Runs the first arm whose condition holds, or every arm that may be that one.
    pub fn choose(&mut self, arms: &[(Option<Span>, Body<'a>)]) -> Flow {
        let (mut possible, mut settled) = (Vec::new(), false);
        for &(condition, body) in arms {
            let holds = if settled { Some(false) } else { condition.map_or(Some(true), |it| self.scope.condition(it)) };
            settled |= holds == Some(true);
            match holds {
                Some(false) => _ = self.skip(body),
                _ => possible.push(body),
            }
        }
        match possible[..] {
            [] => Ok(Value::None),
            [body] if settled => self.run(body),
            _ => self.perhaps(&possible),
        }
    }

    /// Passes over code that does not run, with one look at what it would do.
    pub fn skip(&mut self, body: Body<'a>) -> Flow {
        let start = match body {
            Body::Statements(statements) => statements.first().map(|it| it.extent),
            Body::Call(cells) => cells.first().copied(),
        };
        if start.is_some_and(|start| self.tried.insert(start)) {
            self.aside(|runner| _ = runner.run(body));
        }
        Ok(Value::None)
    }

    /// Runs alternatives of which one or none is taken. What they assign is unknown afterwards.
    pub fn perhaps(&mut self, bodies: &[Body<'a>]) -> Flow {
        let before = self.scope.tables.clone();
        let mut outcomes = Vec::new();
        for &body in bodies {
            let (value, doubt) = match self.optionally(body) {
                Ok(value) => (value, 0),
                Err(Exit::Return(value)) => (value, doubt::RETURNED),
                Err(Exit::Continue) => (Value::None, doubt::CONTINUED),
                Err(Exit::Break) => (Value::None, doubt::BROKEN),
                Err(Exit::End) => (Value::None, doubt::ENDED),
            };
            self.doubt |= doubt;
            self.scope.lose(&value);
            outcomes.push(std::mem::replace(&mut self.scope.tables, before.clone()));
        }
        outcomes.iter().for_each(|after| self.scope.blur(&before, after));
        Ok(Value::unknown())
    }

    /// Runs code whose failure does not fail the test.
    pub fn optionally(&mut self, body: Body<'a>) -> Flow {
        let outer = self.doubt;
        self.doubt |= doubt::BRANCH;
        let flow = self.run(body);
        self.doubt = outer | (self.doubt & !doubt::BRANCH);
        flow
    }

    fn attempt(&mut self, branches: &'a [Branch]) -> Flow {
        let bodies = |markers: &'static [Marker]| {
            branches.iter().filter(|it| markers.contains(&it.marker)).map(|it| Body::Statements(&it.body))
        };
        let flow = if bodies(&[Marker::Except]).next().is_some() {
            self.perhaps(&bodies(&[Marker::Try, Marker::Except, Marker::Else]).collect::<Vec<_>>())
        } else {
            self.statements(&branches[0].body)
        };
        for body in bodies(&[Marker::Finally]) {
            self.run(body)?;
        }
        flow
    }

    /// Keeps `BREAK` and `CONTINUE` inside a loop.
    fn looping(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        const LOOP: u8 = doubt::BROKEN | doubt::CONTINUED;
        let outer = self.doubt;
        // The doubts of an outer loop hold throughout this one.
        self.doubt = (outer & !LOOP) | if outer & LOOP == 0 { 0 } else { doubt::BRANCH };
        let flow = run(self);
        self.doubt = outer | (self.doubt & (doubt::RETURNED | doubt::ENDED));
        match flow {
            Ok(_) | Err(Exit::Break | Exit::Continue) => Ok(Value::None),
            exit => exit,
        }
    }

    fn each(&mut self, branch: &'a Branch) -> Flow {
        let is_flavour = |cell: &Span| self.scope.text(*cell).split_whitespace().next() == Some("IN");
        let (variables, rest) = branch.header.split_at(branch.header.iter().take_while(|it| !is_flavour(it)).count());
        let flavour = rest.first().map_or(String::new(), |&cell| normalize(self.scope.text(cell)));
        let rounds = self.rounds(&flavour, rest.get(1..).unwrap_or_default(), variables.len());
        self.repeat(rounds, flavour == "inrange", variables, Body::Statements(&branch.body))
    }

    /// `rounds` holds the values of `variables` for each iteration, where they are known.
    pub fn repeat(
        &mut self,
        rounds: Option<Vec<Vec<Value>>>,
        counts: bool,
        variables: &[Span],
        body: Body<'a>,
    ) -> Flow {
        self.looping(|runner| {
            let Some(rounds) = rounds else {
                runner.assign(variables, Value::unknown());
                return runner.perhaps(&[body]);
            };
            if rounds.is_empty() || matches!(body, Body::Statements([])) {
                runner.assign(variables, Value::unknown());
                return runner.skip(body);
            }
            for mut round in rounds {
                let before = runner.scope.tables.clone();
                let value = if round.len() == 1 { round.swap_remove(0) } else { Value::list(round) };
                runner.assign(variables, value);
                match runner.run(body) {
                    Ok(_) | Err(Exit::Continue) => {}
                    exit => return exit,
                }
                if runner.doubt & (doubt::BROKEN | doubt::CONTINUED) != 0 {
                    let after = runner.scope.tables.clone();
                    runner.scope.blur(&before, &after);
                }
                runner.doubt &= !doubt::CONTINUED;
                // A count that may be cut short is a retry loop, whose later rounds tell nothing new.
                if counts && runner.doubt & (doubt::BROKEN | doubt::RETURNED) != 0 {
                    break;
                }
            }
            Ok(Value::None)
        })
    }

    fn rounds(&mut self, flavour: &str, cells: &[Span], width: usize) -> Option<Vec<Vec<Value>>> {
        let start = cells.last().filter(|_| flavour == "inenumerate").and_then(|&it| self.scope.option(it, "start"));
        let cells = &cells[..cells.len() - usize::from(start.is_some())];
        let (values, per_round) = match cells.iter().any(|&cell| self.scope.spread(cell) == Some(b'&')) {
            true => (self.scope.entries(cells)?.into_iter().flat_map(|(key, it)| [Value::fixed(key), it]).collect(), 2),
            false => (self.scope.items(cells)?, width.saturating_sub(usize::from(flavour == "inenumerate")).max(1)),
        };
        let rounds = values.chunks(per_round).map(<[Value]>::to_vec);
        match flavour {
            "in" => Some(rounds.collect()),
            "inenumerate" => {
                let numbers = start.map_or(Some(0), |it| it.as_int()).filter(|it| it.unsigned_abs() < 1 << 32)?..;
                Some(numbers.zip(rounds).map(|(number, round)| [vec![Value::Int(number)], round].concat()).collect())
            }
            "inrange" => count(&values.iter().map(Value::as_int).collect::<Option<Vec<_>>>()?),
            "inzip" => {
                let lists = values.iter().map(|it| if let Value::List(list) = it { Some(&list.items) } else { None });
                let lists = lists.collect::<Option<Vec<_>>>()?;
                let length = lists.iter().map(|list| list.len()).min()?;
                Some((0..length).map(|index| lists.iter().map(|list| list[index].clone()).collect()).collect())
            }
            _ => None,
        }
    }

    pub fn returned(&mut self, cells: &[Span]) -> Value {
        match cells {
            [] => Value::None,
            [cell] if self.scope.spread(*cell) != Some(b'@') => self.scope.cell(*cell),
            _ => self.scope.items(cells).map_or_else(Value::unknown, Value::list),
        }
    }

    fn assign(&mut self, variables: &[Span], value: Value) {
        if let [variable] = variables {
            return self.set_variable(Level::Local, *variable, value);
        }
        let is_plain = variables.iter().all(|&cell| self.scope.text(cell).starts_with('$'));
        for (index, &variable) in variables.iter().enumerate() {
            let item = value.item(&Value::Int(index as i64)).filter(|_| is_plain);
            self.set_variable(Level::Local, variable, item.unwrap_or_else(Value::unknown));
        }
    }

    /// `VAR`.
    fn declare(&mut self, cells: &[Span]) {
        let [name, values @ ..] = cells else { return };
        let mut values = values.to_vec();
        let is_level = |cell: &Span| self.scope.text(*cell).starts_with("scope=");
        let level = values.iter().rposition(is_level).filter(|at| at + 2 >= values.len()).map(|at| values.remove(at));
        let level = level.and_then(|cell| self.scope.option(cell, "scope")?.known_string());
        let sigil = self.scope.text(*name).bytes().next().unwrap_or(b'$');
        let value = self.scope.declared(sigil, &values);
        self.set_variable(level.map_or(Level::Local, |it| level_named(&it.to_lowercase())), *name, value);
    }

    /// `cell` is `${name}`, `${name} =` or `${name}[key]`, or `$name` or `\${name}` as `Set Suite Variable` takes it.
    pub fn set_variable(&mut self, level: Level, cell: Span, value: Value) {
        if !matches!(level, Level::Local) {
            self.keep_calls();
        }
        let Some((key, has_items)) = self.variable_key(cell) else { return self.scope.lose(&value) };
        if !has_items {
            return self.scope.set(level, key, value);
        }
        self.scope.lose(&value);
        if let Some(changed) = self.scope.get(&key) {
            self.scope.forget(&changed);
        }
    }

    /// The normalized name in such a cell, and whether an item follows it.
    pub fn variable_key(&mut self, cell: Span) -> Option<(String, bool)> {
        let written = self.scope.text(cell).trim_start_matches('\\');
        match assigned(written) {
            Some(it) => {
                Some((normalize(untyped(&self.scope.fixed(&written[it.name], cell.file)?)), !it.items.is_empty()))
            }
            None => Some((normalize(written.strip_prefix(['$', '@', '&'])?), false)),
        }
    }

    /// `Create Dictionary`, which also takes keys and values in turn.
    pub fn dictionary(&mut self, cells: &[Span]) -> Option<Value> {
        let is_separate =
            |cell: &&Span| equals_sign(self.scope.text(**cell)).is_none() && self.scope.spread(**cell) != Some(b'&');
        let (separate, joined) = cells.split_at(cells.iter().take_while(is_separate).count());
        let mut entries = Entries::default();
        for pair in separate.chunks(2) {
            let [key, value] = *pair else { return None };
            let value = self.scope.cell_at(value, Position { takes_any_name: true, ..Position::CELL });
            entries.insert(self.scope.fixed(self.scope.text(key), key.file)?, value);
        }
        entries.extend(self.scope.entries(joined)?);
        Some(Value::dict(entries))
    }
}

/// The rounds of Python's `range`.
pub(super) fn count(limits: &[i64]) -> Option<Vec<Vec<Value>>> {
    let (start, end, step) = match *limits {
        [end] => (0, end, 1),
        [start, end] => (start, end, 1),
        [start, end, step] if step != 0 => (start, end, step),
        _ => return None,
    };
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    let within = numbers.take_while(|&number| if step > 0 { number < end } else { number > end });
    let rounds: Vec<_> = within.take(MAX_UNROLLED + 1).map(|number| vec![Value::Int(number)]).collect();
    (rounds.len() <= MAX_UNROLLED).then_some(rounds)
}

pub(super) fn level_named(name: &str) -> Level {
    match name {
        "test" | "task" => Level::Test,
        "suite" => Level::Suite,
        "suites" | "global" => Level::Global,
        _ => Level::Local,
    }
}
