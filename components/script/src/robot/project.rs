//! The files of a Robot suite: which are wanted, and what each defines.

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_types::files::Fault;
use tapmend_types::jobs::Variable;

use super::embedded::{self, Pattern};
use super::parser;
use super::reference::{assigned, lone, normalize, untyped};
use super::syntax::Script;
use crate::data::{self, Modules, VariableFile};
use crate::paths::{extension, folder, stem};
use crate::source::Sources;

/// A file, and the position of a variable or keyword among those it defines.
pub(super) type Definition = (usize, usize);

#[derive(Default)]
pub(crate) struct Project {
    pub sources: Sources,
    /// The files to run, in Robot's order.
    pub(super) suites: Vec<String>,
    /// The `__init__` file of each folder that has one. A folder's path ends with `/`, and the root's is empty.
    pub(super) initializers: FxHashMap<String, String>,
    /// The listed paths, by their lower case.
    pub(super) listed: FxHashMap<String, Vec<String>>,
    pub(super) missing: FxHashSet<String>,
    pub(super) command_line: Vec<Variable>,
    pub(super) scripts: FxHashMap<usize, Script>,
    pub(super) variable_files: FxHashMap<usize, VariableFile>,
    modules: Modules,
    /// By normalized name.
    pub(super) variables: FxHashMap<String, Vec<Definition>>,
    pub(super) keywords: FxHashMap<String, Vec<Definition>>,
    /// Keywords with embedded arguments, by `embedded::first_word`.
    pub(super) patterns: FxHashMap<String, Vec<(Definition, Pattern)>>,
    pub(super) bdd_prefixes: Vec<&'static str>,
    /// Whether some file may import others with a keyword, so that only a run tells which.
    pub(super) imports_by_keyword: bool,
}

impl Project {
    pub fn new(listed: &[String], command_line: Vec<Variable>) -> Self {
        let mut project = Self { command_line, ..Self::default() };
        for path in listed {
            project.listed.entry(path.to_lowercase()).or_default().push(path.clone());
        }
        for path in choose_suites(listed) {
            if stem(path).eq_ignore_ascii_case("__init__") {
                project.initializers.insert(folder(path).to_owned(), path.clone());
            } else {
                project.suites.push(path.clone());
            }
        }
        project.suites.sort_by_cached_key(|path| path.split('/').map(str::to_lowercase).collect::<Vec<_>>());
        project.suites.dedup();
        project
    }

    pub fn add(&mut self, path: String, content: Option<Vec<u8>>) -> Result<(), Fault> {
        let Some(content) = content else {
            self.missing.insert(path);
            return Ok(());
        };
        if self.sources.find(&path).is_some() {
            return Ok(());
        }
        let extension = extension(&path);
        let file = self.sources.add(path, content)?;
        let variables = match extension.as_str() {
            "py" => return self.modules.add(&self.sources, file),
            "json" => data::read_json(&self.sources, self.sources.whole(file))?,
            "yaml" | "yml" => data::read_yaml(&self.sources, self.sources.whole(file))?,
            _ => {
                let script = parser::parse(&self.sources, file)?;
                self.index(file, &script);
                self.scripts.insert(file, script);
                return Ok(());
            }
        };
        self.variable_files.insert(file, variables);
        self.index_variable_file(file);
        Ok(())
    }

    /// The files that Python files import and that are still to come. Once there are none, those files are read.
    pub(super) fn settle_modules(&mut self) -> Vec<String> {
        let wanted: Vec<_> = self.modules.imports(&self.sources).filter(|path| !self.has_asked(path)).collect();
        if wanted.is_empty() {
            self.modules
                .read(&self.sources, &mut self.variable_files)
                .into_iter()
                .for_each(|file| self.index_variable_file(file));
        }
        wanted
    }

    fn index_variable_file(&mut self, file: usize) {
        for (index, name) in self.variable_files[&file].values.keys().enumerate() {
            self.variables.entry(normalize(name)).or_default().push((file, index));
        }
    }

    fn index(&mut self, file: usize, script: &Script) {
        for (index, row) in script.variables.iter().enumerate() {
            let cell = self.sources.text(row[0]);
            let Some(variable) = assigned(cell) else { continue };
            self.variables.entry(normalize(untyped(&cell[variable.name]))).or_default().push((file, index));
        }
        for (index, keyword) in script.keywords.iter().enumerate() {
            let name = self.sources.text(keyword.name);
            match Pattern::new(name).filter(|_| lone(name).is_none()) {
                Some(pattern) => {
                    self.patterns.entry(embedded::first_word(name)).or_default().push(((file, index), pattern));
                }
                None => self.keywords.entry(normalize(name)).or_default().push((file, index)),
            }
        }
        self.bdd_prefixes.extend(script.languages.prefixes());
        self.bdd_prefixes.sort_by_key(|prefix| (std::cmp::Reverse(prefix.len()), *prefix));
        self.bdd_prefixes.dedup();
        let text = &self.sources.file(file).text;
        self.imports_by_keyword |=
            ["mport", "MPORT"].iter().flat_map(|word| text.match_indices(word)).any(|(at, _)| {
                let next = normalize(&text[at + 5..].chars().take(10).collect::<String>());
                next.starts_with("resource") || next.starts_with("variables")
            });
    }

    /// Whether it has `.robot` files, and not just text files that could be anything.
    pub fn has_suites(&self) -> bool {
        self.suites.iter().any(|path| extension(path) == "robot")
    }

    pub(super) fn has_asked(&self, path: &str) -> bool {
        self.sources.find(path).is_some() || self.missing.contains(path)
    }

    /// The `__init__` files above a suite, outermost first.
    pub(super) fn initializers_of<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a String> {
        folders_above(path).filter_map(|folder| self.initializers.get(folder))
    }
}

/// Robot runs a folder's `.robot` files. Older formats count where there are none, and then resource files.
fn choose_suites(listed: &[String]) -> Vec<&String> {
    let shared = listed.first().map_or(0, |first| {
        let is_shared = |folder: &&str| listed.iter().all(|path| path.starts_with(folder));
        folders_above(first).take_while(is_shared).last().map_or(0, str::len)
    });
    let is_run = |path: &str| {
        let is_hidden = |name: &str| name.starts_with(['.', '_']) && !stem(name).eq_ignore_ascii_case("__init__");
        let unrelated = ["requirements", "constraints", "license", "readme", "cmakelists"];
        let is_unrelated =
            extension(path) == "txt" && unrelated.iter().any(|it| stem(path).to_lowercase().contains(it));
        listed.len() == 1 || !(is_unrelated || path[shared..].split('/').any(is_hidden))
    };
    let with = |extensions: &[&str]| -> Vec<_> {
        listed.iter().filter(|path| extensions.contains(&extension(path).as_str()) && is_run(path)).collect()
    };
    let choices: [&[&str]; 2] = [&["robot"], &["txt", "tsv", "resource"]];
    choices.into_iter().map(with).find(|paths| !paths.is_empty()).unwrap_or_default()
}

pub(super) fn is_variable_file(extension: &str) -> bool {
    ["py", "yaml", "yml", "json"].contains(&extension)
}

/// From the root down to the file's own.
pub(super) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[..=at]))
}
