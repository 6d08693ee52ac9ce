//! Passes arguments to keywords, and runs user keywords.

use std::ops::Range;
use std::rc::Rc;

use super::embedded::Pattern;
use super::escape::Position;
use super::reference::{equals_sign, lone, normalize, references, untyped};
use super::runner::{Exit, Flow, Runner, doubt};
use super::scope::Level;
use super::syntax::Routine;
use crate::Kind;
use crate::quote::Syntax;
use crate::source::Span;
use crate::targets::is_strategy;
use crate::value::{Role, Value};

#[derive(Default)]
pub(super) struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(String, Value)>,
    /// Whether an unknown list or dictionary may have added more.
    vague: bool,
}

impl Arguments {
    /// The argument given by this name or at this position.
    pub fn get(&self, position: usize, name: &str) -> Option<Value> {
        let named = self.named.iter().rev().find(|(given, _)| given == name).map(|(_, value)| value);
        named.or(self.positional.get(position)).cloned().or_else(|| self.vague.then(Value::unknown))
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}

struct Parameter<'a> {
    sigil: u8,
    name: &'a str,
    default: Option<Span>,
}

impl<'a> Runner<'a> {
    /// `is_named` tells the names that the keyword takes, and `takes_any_name` whether `id=save` could be one.
    pub fn arguments(&mut self, cells: &[Span], is_named: &dyn Fn(&str) -> bool, takes_any_name: bool) -> Arguments {
        let mut arguments = Arguments::default();
        for &cell in cells {
            let written = self.scope.text(cell);
            if self.scope.spread(cell) == Some(b'@') {
                match self.scope.items(&[cell]) {
                    Some(items) if !arguments.vague => arguments.positional.extend(items),
                    _ => arguments.vague = true,
                }
            } else if self.scope.spread(cell) == Some(b'&') && !written.ends_with(']') {
                match self.scope.entries(&[cell]) {
                    Some(entries) => arguments.named.extend(entries),
                    None => arguments.vague = true,
                }
            } else if let Some(equals) = equals_sign(written).filter(|&at| is_named(&written[..at])) {
                arguments
                    .named
                    .push((written[..equals].to_owned(), self.argument(cell.after(equals + 1), Position::CELL)));
            } else {
                let value = self.argument(cell, Position { takes_any_name, ..Position::CELL });
                if arguments.vague { self.scope.lose(&value) } else { arguments.positional.push(value) }
            }
        }
        arguments
    }

    /// Where a variable first enters a call, that call could be given a literal in its place.
    pub fn argument(&mut self, cell: Span, position: Position) -> Value {
        let is_variable = lone(self.scope.text(cell)).is_some();
        match (self.scope.cell_at(cell, position), self.calls.last()) {
            (value, _) if !is_variable => value,
            (Value::Text(text), Some(&call)) if !text.passed => {
                Rc::unwrap_or_clone(text).marked(cell, Syntax::Robot(position), Role::Argument(call)).into()
            }
            (value, _) => {
                self.scope.spent.push(cell);
                value
            }
        }
    }

    /// `computed` is the keyword's name where that came from a variable.
    pub fn embedded_arguments(
        &mut self,
        pattern: &'a Pattern,
        parts: &[Range<usize>],
        name: Span,
        computed: Option<&str>,
    ) -> Vec<(&'a str, Value)> {
        let mut arguments = Vec::new();
        for (index, (hole, part)) in pattern.holes.iter().zip(parts).enumerate() {
            let cell = name.part(part.clone());
            let mut value = match computed {
                Some(computed) => Value::fixed(&computed[part.clone()]),
                None => self.argument(cell, Position::CELL),
            };
            // New text must leave the name matching the same keyword in the same way.
            if let Value::Text(text) = &mut value {
                let is_inside =
                    |span: Span| span.file == cell.file && (cell.start()..cell.end()).contains(&span.start());
                for mark in Rc::make_mut(text).marks.iter_mut().filter(|mark| is_inside(mark.site.span)) {
                    if hole.custom.is_some() {
                        self.scope.spent.push(mark.site.span);
                    } else if index + 1 < parts.len() {
                        mark.avoid
                            .push(Some(hole.then.trim()).filter(|it| !it.is_empty()).unwrap_or(&hole.then).into());
                    }
                }
            }
            arguments.push((hole.name.as_str(), value));
        }
        arguments
    }

    pub fn user_keyword(
        &mut self,
        keyword: &'a Routine,
        embedded: Vec<(&str, Value)>,
        name: Span,
        cells: &[Span],
    ) -> Flow {
        if self.doubt != 0 && self.keywords.contains(&name) {
            self.notice(name, "this keyword calls itself until something happens at run time; that is not followed");
            self.step(Kind::Opaque, None);
            return Ok(Value::unknown());
        }
        let parameters = self.parameters(keyword);
        let has_rest = parameters.iter().any(|it| it.sigil == b'&');
        let is_named = |name: &str| has_rest || parameters.iter().any(|it| it.sigil == b'$' && it.name == name);
        let arguments = self.arguments(cells, &is_named, has_rest || parameters.iter().any(|it| is_strategy(it.name)));
        self.scope.enter_keyword();
        embedded.into_iter().for_each(|(key, value)| self.scope.set(Level::Local, key.to_owned(), value.passed(true)));
        self.bind(&parameters, &arguments);
        self.keywords.push(name);
        let flow = self.keyword_body(keyword);
        self.keywords.pop();
        flow
    }

    /// Runs a keyword that nothing calls.
    pub fn try_keyword(&mut self, keyword: &'a Routine) {
        self.scope.enter_keyword();
        for hole in Pattern::new(self.scope.text(keyword.name)).into_iter().flat_map(|pattern| pattern.holes) {
            self.scope.set(Level::Local, hole.name, Value::unknown());
        }
        self.bind(&self.parameters(keyword), &Arguments::default());
        _ = self.keyword_body(keyword);
    }

    fn parameters(&self, keyword: &Routine) -> Vec<Parameter<'a>> {
        let parameter = |&cell: &Span| {
            let written = self.scope.text(cell);
            let variable = references(written).next()?;
            let default = written[variable.whole.end..].starts_with('=').then(|| cell.after(variable.whole.end + 1));
            Some(Parameter { sigil: variable.sigil, name: untyped(&written[variable.name]), default })
        };
        keyword.parameters.iter().filter_map(parameter).collect()
    }

    fn bind(&mut self, parameters: &[Parameter], arguments: &Arguments) {
        let positional = parameters.iter().take_while(|it| it.sigil == b'$').count();
        for (index, parameter) in parameters.iter().enumerate() {
            let value = match parameter.sigil {
                b'$' => {
                    let given = arguments.get(if index < positional { index } else { usize::MAX }, parameter.name);
                    given.or_else(|| Some(self.scope.cell(parameter.default?))).unwrap_or_else(Value::unknown)
                }
                _ if arguments.vague => Value::unknown(),
                b'@' => Value::list(
                    arguments.positional.iter().skip(positional).map(|it| it.clone().passed(true)).collect(),
                ),
                _ => {
                    let is_spare = |name: &str| !parameters.iter().any(|it| it.sigil == b'$' && it.name == name);
                    Value::dict(arguments.named.iter().filter(|(name, _)| is_spare(name)).cloned().collect())
                }
            };
            self.scope.set(Level::Local, normalize(parameter.name), value.passed(true));
        }
    }

    /// Runs in the scope that the caller has entered, and leaves it.
    fn keyword_body(&mut self, keyword: &'a Routine) -> Flow {
        self.tried.insert(keyword.name);

        let (outer, was_pinned) = (self.doubt, self.pinned);
        self.doubt = if outer == 0 { 0 } else { doubt::BRANCH };
        self.pinned |= self.project.sources.is_pinned(keyword.name);
        self.fixture(keyword.fixtures.setup.as_deref());
        let mut flow = match self.statements(&keyword.body) {
            Ok(_) => Ok(self.returned(&keyword.returns)),
            Err(Exit::Return(value)) => Ok(value),
            exit => exit,
        };
        if let (Ok(value), true) = (&mut flow, self.doubt & doubt::RETURNED != 0) {
            self.scope.lose(&std::mem::replace(value, Value::unknown()));
        }
        self.doubt = outer | (self.doubt & !(doubt::RETURNED | doubt::BRANCH));
        self.fixture(keyword.fixtures.teardown.as_deref());
        self.pinned = was_pinned;

        self.scope.leave_keyword();
        flow.map(|value| value.passed(false))
    }
}
