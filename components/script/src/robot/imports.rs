//! Follows a suite's imports.

use tapmend_types::files::{Area, FileName};

use super::evaluate::{ROOT, START};
use super::project::{folders_above, is_variable_file};
use super::reference::normalize;
use super::runner::{Runner, unresolved_names};
use super::scope::Level;
use super::syntax::{Import, ImportKind};
use crate::paths::{extension, folder};
use crate::source::Span;

/// The libraries that a suite has imported.
#[derive(Default)]
pub(super) struct Libraries {
    /// The names that AppiumLibrary goes by, as written.
    pub appium: Vec<String>,
    /// Whether one for browsers is there, whose keywords have the same names.
    pub web: bool,
}

impl Runner<'_> {
    /// Makes `file` the running suite, with its variables and keywords and those it imports.
    pub fn enter_suite(&mut self, file: usize) {
        self.scope.begin(Level::Suite);
        self.search_order.clear();
        let previous = std::mem::replace(&mut self.suite, file);
        // Most suites import one shared resource that imports all the others, and that walk need not be repeated.
        if self.has_constant_imports && !self.scope.ranks.contains_key(&file) && self.import_alike(previous, file) {
            self.scope.ranks.remove(&previous);
            self.scope.ranks.insert(file, 0);
            self.homes.entry(file).or_insert(file);
            self.scope.imported.clear();
            self.callees.clear();
        } else {
            self.scope.ranks.clear();
            self.libraries = Libraries::default();
            self.has_constant_imports = true;
            self.include(file, 0);
        }
    }

    /// Whether both files name the same imports, in the same order.
    fn import_alike(&mut self, previous: usize, next: usize) -> bool {
        let project = self.project;
        let [before, after] = [previous, next].map(|file| &project.scripts[&file].imports);
        let cells = |import: &'_ Import| {
            [import.name].iter().chain(&import.arguments).map(|&it| project.sources.text(it)).collect::<Vec<_>>()
        };
        before.len() == after.len()
            && before.iter().zip(after).all(|(a, b)| {
                let is_same_file = |runner: &mut Self| runner.locate(a.kind, a.name) == runner.locate(b.kind, b.name);
                a.kind == b.kind && cells(a) == cells(b) && (a.kind == ImportKind::Library || is_same_file(self))
            })
    }

    /// `Import Resource` and `Import Variables`, which override what is there already.
    pub fn import_now(&mut self, kind: ImportKind, name: Span) {
        let Some(file) = self.locate(kind, name) else { return };
        if kind == ImportKind::Variables {
            self.scope.ranks.remove(&file);
        }
        let lowest = self.scope.ranks.values().min().copied().unwrap_or(0);
        self.include(file, lowest - (1 << 24));
    }

    /// Depth first, as Robot does, so that the first definition of a name wins.
    fn include(&mut self, file: usize, first_rank: i64) {
        let mut pending = Vec::new();
        let (mut next, mut rank) = (Some(file), first_rank);
        loop {
            if let Some(file) = next.take().filter(|file| !self.scope.ranks.contains_key(file)) {
                self.scope.ranks.insert(file, rank);
                rank += 1;
                self.homes.entry(file).or_insert(self.suite);
                pending.extend(self.project.scripts.get(&file).into_iter().flat_map(|it| it.imports.iter().rev()));
            }
            match pending.pop() {
                Some(import) if import.kind == ImportKind::Library => {
                    self.import_library(import.name, &import.arguments)
                }
                Some(import) => {
                    next = self.locate(import.kind, import.name);
                    self.has_constant_imports &= next != Some(self.suite);
                }
                None => break,
            }
        }
        self.scope.imported.clear();
        self.callees.clear();
    }

    pub fn import_library(&mut self, name: Span, arguments: &[Span]) {
        if self.scope.text(name) == "DataDriver" {
            self.notice(name, "the tests that DataDriver makes from its data file are not read");
            self.has_constant_imports = false;
        }
        let name = self.scope.text(name);
        let key = normalize(name);
        self.libraries.web |= key.starts_with("selenium") || key == "browser";
        if key.contains("appium") || key.ends_with("mobilelibrary") {
            let alias = match arguments {
                [.., marker, alias] if ["AS", "WITH NAME"].contains(&self.scope.text(*marker)) => {
                    self.scope.text(*alias)
                }
                _ => name,
            };
            if !self.libraries.appium.iter().any(|known| known == alias) {
                self.libraries.appium.push(alias.to_owned());
            }
        }
    }

    /// None where the file is not there, or not there yet.
    fn locate(&mut self, kind: ImportKind, name: Span) -> Option<usize> {
        if let Some(&known) = self.located.get(&name) {
            return known;
        }
        let written = self.scope.text(name);
        let is_constant = !["${CURDIR}", "${EXECDIR}", "${/}"]
            .iter()
            .fold(written.to_owned(), |it, name| it.replace(name, ""))
            .contains('{');
        // Later imports may define what earlier ones lacked.
        self.scope.imported.clear();
        let found = self.search(kind, name).unwrap_or_else(|problem| {
            self.notice(name, problem);
            None
        });
        self.has_constant_imports &= is_constant;
        if is_constant {
            self.located.insert(name, found);
        }
        found
    }

    fn search(&mut self, kind: ImportKind, name: Span) -> Result<Option<usize>, String> {
        let text = self.scope.cell(name).to_text();
        if text.unknown {
            let names = unresolved_names(&text.string);
            return Err(format!("this import depends on {names}, which is not known here; set it with --variable"));
        }
        let mut path = text.string.replace('\\', "/");
        let is_variables = is_variable_file(&extension(&path));
        if kind == ImportKind::Variables && !is_variables && !path.contains('/') {
            path = path.replace('.', "/") + ".py";
        } else if is_variables != (kind == ImportKind::Variables)
            || ["rst", "rest", "html"].contains(&&*extension(&path))
        {
            return Err("this kind of file is not read, so what it defines is unknown".into());
        }

        // Robot looks beside the importing file, then on a search path that often holds the folder it starts in.
        let importer = &self.project.sources.file(name.file).path;
        let (path, folders): (_, Vec<_>) = match (path.strip_prefix(ROOT), path.strip_prefix(START)) {
            (Some(rest), _) => (rest.trim_start_matches('/'), vec![""]),
            (_, Some(rest)) => (rest.trim_start_matches('/'), folders_above(importer).collect()),
            _ if path.starts_with("../") => (&path[..], vec![folder(importer)]),
            _ => (&path[..], [folder(importer)].into_iter().chain(folders_above(importer)).collect()),
        };
        let candidates = folders.iter().filter_map(|folder| FileName::new(Area::Suite, *folder).sibling(path));
        let mut inside_root = false;
        for candidate in candidates.filter(|it| !it.path.is_empty() && !it.path.contains('\0')) {
            inside_root = true;
            // Suites written on Windows or macOS get away with the wrong case.
            let listed =
                self.project.listed.get(&candidate.path.to_lowercase()).filter(|it| !it.contains(&candidate.path));
            let path = listed.map_or(candidate.path, |paths| paths[0].clone());
            if !self.project.has_asked(&path) {
                self.wanted.push(path);
                return Ok(None);
            }
            if let Some(file) = self.project.sources.find(&path) {
                return Ok(Some(file));
            }
        }
        let written = self.scope.text(name);
        Err(if inside_root {
            format!(
                "`{written}` was not found, so what it defines is unknown; if it lies above the suite, widen --root"
            )
        } else {
            format!(
                "`{written}` lies outside the suite's root and is not read; name a folder that holds it with --root"
            )
        })
    }
}
