//! Decides which keyword a name means, and calls it.

use std::ops::Range;
use std::rc::Rc;

use super::appium::{self, Keyword};
use super::control::Body;
use super::embedded::{self, Pattern};
use super::escape::Position;
use super::project::Definition;
use super::reference::{normalize, references};
use super::runner::{Flow, Runner};
use super::syntax::Routine;
use super::write::Slot;
use crate::Kind;
use crate::paths::stem;
use crate::source::Span;
use crate::targets::{Notation, is_plainly_locator};
use crate::value::Value;

const STANDARD_LIBRARIES: [&str; 8] =
    ["builtin", "collections", "string", "operatingsystem", "process", "datetime", "xml", "screenshot"];

/// Ranges count bytes of the name as it was called.
pub(super) enum Callee<'a> {
    User(&'a Routine),
    Embedded(&'a Routine, &'a Pattern, Vec<Range<usize>>),
    /// `library` is a prefix such as `AppiumLibrary.`, or the empty range where one would go.
    Appium {
        keyword: Keyword,
        library: Range<usize>,
    },
    /// One of Robot's own, by its normalized name.
    Standard(&'static str),
    /// Written in Python, or defined nowhere.
    Foreign,
    /// Several resource files define it, and Robot refuses to choose.
    Ambiguous,
}

impl<'a> Runner<'a> {
    /// Runs a setup or a teardown from its row.
    pub fn fixture(&mut self, row: Option<&'a [Span]>) {
        if let Some(row) = self.enabled(row) {
            _ = self
                .calling(row[0].through(row[row.len() - 1]), Slot::Fixed, |runner| runner.run(Body::Call(&row[1..])));
        }
    }

    /// A setting's row, unless it turns the setting off.
    pub fn enabled(&mut self, row: Option<&'a [Span]>) -> Option<&'a [Span]> {
        let name = self.scope.cell(*row?.get(1)?).known_string();
        row.filter(|_| !name.is_some_and(|name| name.is_empty() || name.eq_ignore_ascii_case("none")))
    }

    /// Runs one row of a template. Where the template's name has a hole for each cell, the cells fill them.
    pub fn templated(&mut self, template: Span, cells: &'a [Span]) -> Flow {
        let holes: Vec<_> = references(self.scope.text(template)).map(|it| it.whole).collect();
        let callee = self.callee(template);
        let Callee::Embedded(keyword, pattern, parts) = &*callee else { return self.keyword(template, cells) };
        if holes.len() != cells.len() {
            return self.keyword(template, cells);
        }
        let mut embedded = self.embedded_arguments(pattern, parts, template, None);
        for (hole, &cell) in holes.iter().zip(cells) {
            let value = self.argument(cell, Position::CELL);
            match parts.iter().position(|part| part == hole) {
                Some(index) => embedded[index].1 = value,
                None => self.scope.lose(&value),
            }
        }
        self.user_keyword(keyword, embedded, template, &[])
    }

    fn callee(&mut self, name: Span) -> Rc<Callee<'a>> {
        let written = self.scope.text(name);
        self.callees.get(&(name.file, written)).cloned().unwrap_or_else(|| {
            let callee = Rc::new(self.resolve(written, name.file));
            self.callees.insert((name.file, written), callee.clone());
            callee
        })
    }

    pub fn keyword(&mut self, name: Span, cells: &'a [Span]) -> Flow {
        let written = self.scope.text(name);
        let mut callee = self.callee(name);
        let mut computed = None;
        if matches!(*callee, Callee::Foreign) && written.contains('{') {
            computed = self.scope.fixed(written, name.file);
            callee = computed.as_ref().map_or(callee, |computed| Rc::new(self.resolve(computed, name.file)));
        }
        match &*callee {
            Callee::User(keyword) => self.user_keyword(keyword, Vec::new(), name, cells),
            Callee::Embedded(keyword, pattern, parts) => {
                let embedded = self.embedded_arguments(pattern, parts, name, computed.as_deref());
                self.user_keyword(keyword, embedded, name, cells)
            }
            Callee::Appium { keyword, library } => {
                let own_name = computed.is_none().then(|| name.after(library.end));
                if let Some(site) = self.site().filter(|_| own_name.is_some() && !library.is_empty()) {
                    site.library.get_or_insert_with(|| written[library.clone()].to_owned());
                }
                Ok(self.appium(keyword, name, own_name, cells))
            }
            Callee::Standard(keyword) => self.standard(keyword, name, cells),
            Callee::Foreign => {
                let why = "this keyword is written in Python, chosen at run time or not defined, so its calls are not followed";
                Ok(self.foreign(name, cells, why))
            }
            Callee::Ambiguous => {
                Ok(self.foreign(name, cells, "several files define this keyword, so its calls are not followed"))
            }
        }
    }

    /// The notice leaves out the keyword's name, which may have a password embedded in it.
    pub fn foreign(&mut self, name: Span, cells: &[Span], why: &str) -> Value {
        if !self.is_aside && !self.pinned && self.foreign.insert(normalize(self.scope.text(name))) {
            self.notice(name, why);
        }
        let arguments = self.arguments(cells, &|name| name == "locator", false);
        arguments.values().for_each(|value| self.scope.lose(value));
        let is_ours = !self.in_web_view && !self.libraries.web;
        let locators = arguments.values().filter(|it| is_ours && it.as_str().is_some_and(is_plainly_locator));
        let targets: Vec<_> = locators.filter_map(|locator| self.target(locator, Notation::Prefixed, name)).collect();
        if targets.is_empty() {
            self.step(Kind::Opaque, None);
        }
        targets.into_iter().for_each(|target| self.step(Kind::Opaque, Some(target)));
        Value::unknown()
    }

    fn resolve(&self, name: &str, caller: usize) -> Callee<'a> {
        let after_prefix = self.project.bdd_prefixes.iter().find_map(|prefix| {
            let end = embedded::starts_with(name, prefix)?;
            name[end..].starts_with(' ').then_some(end + 1)
        });
        let find = |start: usize| self.find_qualified(name, start).or_else(|| self.find(name, start, caller, None));
        // A keyword may have Given in its own name; a pattern must not swallow it into an argument.
        let exact = self.pick(self.project.keywords.get(&normalize(name)), caller, None);
        exact.or_else(|| find(after_prefix?)).or_else(|| find(0)).unwrap_or(Callee::Foreign)
    }

    /// `Owner.Keyword`, where the owner is a library or a resource file.
    fn find_qualified(&self, name: &str, start: usize) -> Option<Callee<'a>> {
        name[start..].match_indices('.').take(8).find_map(|(at, _)| {
            let (owner, own) = (normalize(&name[start..start + at]), start + at + 1);
            let is_appium = owner == "appiumlibrary" || self.libraries.appium.iter().any(|it| normalize(it) == owner);
            let key = normalize(&name[own..]);
            if is_appium {
                appium::keyword(&key).map(|keyword| Callee::Appium { keyword, library: start..own })
            } else if STANDARD_LIBRARIES.contains(&owner.as_str()) {
                self.standard_keywords.get(key.as_str()).map(|keyword| Callee::Standard(keyword))
            } else {
                self.find(name, own, usize::MAX, Some(&owner))
            }
        })
    }

    fn find(&self, name: &str, start: usize, caller: usize, owner: Option<&str>) -> Option<Callee<'a>> {
        let key = normalize(&name[start..]);
        let user =
            self.pick(self.project.keywords.get(&key), caller, owner).or_else(|| self.find_pattern(name, start, owner));
        if user.is_some() || owner.is_some() {
            return user;
        }
        let web_comes_first = self.search_order.first().is_some_and(|it| it.starts_with("selenium") || it == "browser");
        let is_web = self.libraries.web && (self.libraries.appium.is_empty() || web_comes_first);
        let appium =
            appium::keyword(&key).filter(|_| !is_web).map(|keyword| Callee::Appium { keyword, library: start..start });
        appium.or_else(|| self.standard_keywords.get(key.as_str()).map(|keyword| Callee::Standard(keyword)))
    }

    /// The suite's own keyword wins, then the calling file's, then the one earliest in the search order.
    fn pick(&self, definitions: Option<&Vec<Definition>>, caller: usize, owner: Option<&str>) -> Option<Callee<'a>> {
        let rank = |&(file, _): &Definition| {
            let searched = self.search_order.iter().position(|name| *name == self.owner_name(file));
            (file != self.suite, file != caller, searched.unwrap_or(usize::MAX))
        };
        let visible = definitions?.iter().filter(|it| self.is_visible(it.0, owner));
        let best = visible.clone().min_by_key(|it| rank(it))?;
        let has_rival = visible.into_iter().any(|it| it.0 != best.0 && rank(it) == rank(best));
        Some(if has_rival { Callee::Ambiguous } else { Callee::User(self.routine(*best)) })
    }

    fn find_pattern(&self, name: &str, start: usize, owner: Option<&str>) -> Option<Callee<'a>> {
        let patterns = &self.project.patterns;
        let candidates = [patterns.get(&embedded::first_word(&name[start..])), patterns.get("")];
        let visible = candidates.into_iter().flatten().flatten().filter(|it| self.is_visible(it.0.0, owner));
        let matches =
            visible.filter_map(|(definition, pattern)| Some((*definition, pattern, pattern.find(&name[start..])?)));
        let (definition, pattern, parts) = matches.max_by_key(|it| (it.0.0 == self.suite, it.1.narrowness()))?;
        let parts = parts.into_iter().map(|part| part.start + start..part.end + start).collect();
        Some(Callee::Embedded(self.routine(definition), pattern, parts))
    }

    fn is_visible(&self, file: usize, owner: Option<&str>) -> bool {
        self.scope.ranks.contains_key(&file) && owner.is_none_or(|owner| self.owner_name(file) == owner)
    }

    fn owner_name(&self, file: usize) -> String {
        normalize(stem(&self.project.sources.file(file).path))
    }

    fn routine(&self, (file, index): Definition) -> &'a Routine {
        &self.project.scripts[&file].keywords[index]
    }
}
