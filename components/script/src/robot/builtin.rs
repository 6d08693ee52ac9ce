//! Robot's own keywords, as far as they run other keywords or make values.

use super::control::{Body, count, level_named};
use super::reference::normalize;
use super::runner::{Exit, Flow, Runner, doubt};
use super::syntax::ImportKind;
use super::write::Slot;
use crate::data::format;
use crate::source::Span;
use crate::value::Value;

impl<'a> Runner<'a> {
    /// `keyword` is normalized.
    pub fn standard(&mut self, keyword: &str, name: Span, cells: &'a [Span]) -> Flow {
        let after = |skipped: usize| Body::Call(cells.get(skipped..).unwrap_or_default());
        if keyword.contains("should") || keyword == "fail" {
            self.keep_calls();
        }
        match keyword {
            "runkeyword" | "runkeywordandcontinueonfailure" => self.run(after(0)),
            "waituntilkeywordsucceeds" => self.run(after(2)),
            "runkeywordandreturn" => {
                self.share_line();
                Err(Exit::Return(self.run(after(0))?))
            }
            "runkeywordandignoreerror" | "runkeywordandreturnstatus" | "runkeywordandwarnonfailure" => {
                self.optionally(after(0)).map(|_| Value::unknown())
            }
            "runkeywordandexpecterror" => self.optionally(after(1)).map(|_| Value::unknown()),
            "runkeywordif" | "runkeywordunless" | "runkeywordandreturnif" | "runkeywords" | "repeatkeyword" => {
                self.share_line();
                self.compound(keyword, cells)
            }
            // Tests are followed as they pass.
            "runkeywordiftestpassed" | "runkeywordifalltestspassed" => self.run(after(0)),
            "runkeywordiftestfailed" | "runkeywordifanytestsfailed" | "runkeywordiftimeoutoccurred" => {
                self.skip(after(0))
            }

            "returnfromkeyword" => Err(Exit::Return(self.returned(cells))),
            "exitforloop" => Err(Exit::Break),
            "continueforloop" => Err(Exit::Continue),
            "skip" | "passexecution" => Err(Exit::End),
            "returnfromkeywordif" => {
                let value = self.returned(cells.get(1..).unwrap_or_default());
                self.scope.lose(&value);
                self.exit_if(cells, Exit::Return(value), doubt::RETURNED)
            }
            "exitforloopif" => self.exit_if(cells, Exit::Break, doubt::BROKEN),
            "continueforloopif" => self.exit_if(cells, Exit::Continue, doubt::CONTINUED),
            "skipif" | "passexecutionif" => self.exit_if(cells, Exit::End, doubt::ENDED),

            "comment" | "nooperation" | "sleep" | "log" | "logmany" | "logtoconsole" | "fail" | "fatalerror" => {
                Ok(Value::None)
            }
            "run" | "runandreturnrc" | "runandreturnrcandoutput" | "runprocess" | "startprocess"
                if cells.iter().any(|&cell| self.mentions_device(cell)) =>
            {
                Ok(self.foreign(name, cells, "this command may act on the device, and is not followed"))
            }
            "callmethod" => {
                Ok(self.foreign(name, cells, "this calls Python, which is never run, so it is not followed"))
            }
            _ => Ok(self.value_of(keyword, cells).unwrap_or_else(|| {
                for &cell in cells {
                    let value = self.scope.cell(cell);
                    self.scope.spend(&value);
                }
                Value::unknown()
            })),
        }
    }

    /// The line runs its keyword on a condition, or with others, so lines beside it would not run just when it does.
    fn share_line(&mut self) {
        if let Some(site) = self.site() {
            site.slot = Slot::Fixed;
        }
    }

    fn compound(&mut self, keyword: &str, cells: &'a [Span]) -> Flow {
        let sources = &self.project.sources;
        let [first, rest @ ..] = cells else { return Ok(Value::None) };
        match keyword {
            "runkeywords" if cells.iter().any(|&cell| sources.text(cell) == "AND") => {
                cells.split(|&cell| sources.text(cell) == "AND").try_fold(Value::None, |_, it| self.run(Body::Call(it)))
            }
            "runkeywords" => cells.chunks(1).try_fold(Value::None, |_, call| self.run(Body::Call(call))),
            "repeatkeyword" => {
                let times = self.scope.cell(*first).known_string().map(|times| normalize(&times));
                let times = times.and_then(|it| it.trim_end_matches("times").trim_end_matches('x').parse().ok());
                self.repeat(times.and_then(|times| count(&[times])), true, &[], Body::Call(rest))
            }
            "runkeywordunless" => self.choose(&[(Some(*first), Body::Call(&[])), (None, Body::Call(rest))]),
            "runkeywordandreturnif" => match self.scope.condition(*first) {
                Some(true) => Err(Exit::Return(self.run(Body::Call(rest))?)),
                Some(false) => self.skip(Body::Call(rest)),
                None => self.perhaps(&[Body::Call(rest)]).inspect(|_| self.doubt |= doubt::RETURNED),
            },
            _ => {
                let (mut arms, mut has_condition) = (Vec::new(), true);
                for arm in cells.split_inclusive(|&cell| ["ELSE", "ELSE IF"].contains(&sources.text(cell))) {
                    let next = arm.last().map(|&cell| sources.text(cell)).filter(|it| ["ELSE", "ELSE IF"].contains(it));
                    let arm = &arm[..arm.len() - usize::from(next.is_some())];
                    let (condition, call) = arm.split_at(usize::from(has_condition).min(arm.len()));
                    arms.push((condition.first().copied(), Body::Call(call)));
                    has_condition = next == Some("ELSE IF");
                }
                self.choose(&arms)
            }
        }
    }

    fn exit_if(&mut self, cells: &[Span], exit: Exit, doubt: u8) -> Flow {
        match cells.first().and_then(|&condition| self.scope.condition(condition)) {
            Some(true) => return Err(exit),
            Some(false) => {}
            None => self.doubt |= doubt,
        }
        Ok(Value::None)
    }

    fn mentions_device(&mut self, cell: Span) -> bool {
        let command = self.scope.cell(cell).to_text().string.to_lowercase();
        command.split(|c: char| !c.is_alphanumeric()).any(|word| ["adb", "simctl", "idb"].contains(&word))
    }

    /// None where the keyword's result is beyond us.
    fn value_of(&mut self, keyword: &str, cells: &'a [Span]) -> Option<Value> {
        let level = keyword.strip_prefix("set").and_then(|it| it.strip_suffix("variable"));
        let level = level.filter(|it| ["local", "test", "task", "suite", "global"].contains(it));
        match (keyword, cells) {
            (_, [name, values @ ..]) if level.is_some() => self.set_wider(level?, *name, values),
            ("setvariable", []) => Some(Value::fixed("")),
            ("setvariable", _) => Some(self.returned(cells)),
            ("setvariableif", _) => self.first_that_holds(cells),
            ("getvariablevalue", [name, default @ ..]) => {
                let (key, _) = self.variable_key(*name).filter(|(key, has_items)| !has_items && !key.contains('.'))?;
                Some(self.scope.get(&key).unwrap_or_else(|| self.returned(default)))
            }
            ("catenate", _) => Some(self.scope.catenated(cells)),
            ("createlist", _) => self.scope.items(cells).map(Value::list),
            ("createdictionary", _) => self.dictionary(cells),
            ("evaluate", [code, ..]) => {
                let code = self.scope.fixed(self.scope.text(*code), code.file)?;
                Some(self.scope.python(&code))
            }
            ("formatstring", [template, rest @ ..]) => {
                let template = self.scope.cell(*template).to_text();
                let arguments = self.arguments(rest, &|_| true, true);
                format::call(&template, &arguments.positional, &arguments.named, &mut self.scope.spent)
            }
            ("importresource" | "importvariables" | "importlibrary" | "setlibrarysearchorder", [name, rest @ ..]) => {
                match keyword {
                    _ if self.is_aside => {}
                    "importlibrary" => self.import_library(*name, rest),
                    "setlibrarysearchorder" => {
                        self.search_order =
                            self.scope.items(cells)?.iter().filter_map(Value::as_str).map(normalize).collect();
                    }
                    _ if self.doubt != 0 => {
                        self.notice(
                            *name,
                            "this import depends on a condition that is not known; settle it with --variable",
                        );
                    }
                    "importresource" => self.import_now(ImportKind::Resource, *name),
                    _ => self.import_now(ImportKind::Variables, *name),
                }
                self.callees.clear();
                self.has_constant_imports = false;
                Some(Value::None)
            }
            (_, [first, ..]) => self.computed(keyword, cells, first.file),
            _ => None,
        }
    }

    fn computed(&mut self, keyword: &str, cells: &[Span], file: usize) -> Option<Value> {
        let changes_collection = [
            "appendtolist",
            "insertintolist",
            "setlistvalue",
            "removefromlist",
            "removevaluesfromlist",
            "reverselist",
            "sortlist",
            "settodictionary",
            "removefromdictionary",
            "keepindictionary",
            "popfromdictionary",
        ];
        let values = self.scope.items(cells)?;
        let spent = &mut self.scope.spent;
        match (keyword, &values[..]) {
            ("replacestring", [Value::Text(template), old, new]) => {
                format::replace(template, old, new, usize::MAX, spent)
            }
            ("replacevariables", [Value::Text(template)]) => Some(self.scope.replace_variables(template, file)),
            ("converttostring", [value]) => Some(Value::Text(value.to_text())),
            ("getfromdictionary" | "getfromlist", [collection, key, ..]) => {
                key.spend(spent);
                collection.item(key)
            }
            ("getlength", [Value::List(list)]) => Some(Value::Int(list.items.len() as i64)),
            ("converttointeger", [value]) => value.as_int().map(Value::Int),
            ("converttolowercase" | "converttouppercase", [value]) => {
                value.spend(spent);
                let convert = if keyword == "converttolowercase" { str::to_lowercase } else { str::to_uppercase };
                Some(Value::fixed(convert(value.as_str()?)))
            }
            (_, [changed, added @ ..]) if changes_collection.contains(&keyword) => {
                self.scope.forget(changed);
                added.iter().for_each(|value| self.scope.lose(value));
                Some(Value::unknown())
            }
            _ => None,
        }
    }

    /// `Set Suite Variable` and its kin.
    fn set_wider(&mut self, level: &str, name: Span, values: &[Span]) -> Option<Value> {
        let children = values.last().filter(|_| level == "suite").and_then(|&it| self.scope.option(it, "children"));
        let values = &values[..values.len() - usize::from(children.is_some())];
        let value = match self.scope.text(name).trim_start_matches('\\').bytes().next()? {
            _ if values.is_empty() => self.variable_key(name).and_then(|(key, _)| self.scope.get(&key))?,
            sigil => self.scope.declared(sigil, values),
        };
        self.set_variable(level_named(if children.is_some() { "suites" } else { level }), name, value);
        Some(Value::None)
    }

    /// `Set Variable If`.
    fn first_that_holds(&mut self, cells: &[Span]) -> Option<Value> {
        let mut arms = cells.chunks(2);
        while let Some(arm) = arms.next() {
            let [condition, value] = *arm else { return Some(self.scope.cell(arm[0])) };
            match self.scope.condition(condition) {
                Some(true) => return Some(self.scope.cell(value)),
                Some(false) => {}
                None => {
                    for &cell in arms.filter_map(<[Span]>::last).chain([&value]) {
                        let value = self.scope.cell(cell);
                        self.scope.lose(&value);
                    }
                    return Some(Value::unknown());
                }
            }
        }
        Some(Value::None)
    }
}
