//! Python files that take values from each other with `import`.

use rustc_hash::{FxHashMap, FxHashSet};
use tapmend_types::files::{Area, Fault, FileName};

use super::VariableFile;
use super::python;
use crate::source::Sources;

/// The modules that wait for the files they import.
#[derive(Default)]
pub(crate) struct Modules {
    /// Each file with the names of the modules it imports.
    waiting: Vec<(usize, Vec<String>)>,
}

impl Modules {
    pub fn add(&mut self, sources: &Sources, file: usize) -> Result<(), Fault> {
        self.waiting.push((file, python::imported_modules(sources, sources.whole(file))?));
        Ok(())
    }

    /// Where the imported modules may be.
    pub fn imports<'a>(&'a self, sources: &'a Sources) -> impl Iterator<Item = String> + 'a {
        self.waiting
            .iter()
            .flat_map(move |(file, names)| names.iter().flat_map(move |name| paths(sources, *file, name)))
    }

    /// Reads the waiting modules into `read`, each after those it imports, and tells which they were.
    pub fn read(&mut self, sources: &Sources, read: &mut FxHashMap<usize, VariableFile>) -> Vec<usize> {
        let locate = |file, name: &str| paths(sources, file, name).find_map(|path| sources.find(&path));
        let waiting: FxHashMap<_, _> = self.waiting.drain(..).collect();
        let mut files: Vec<_> = waiting.keys().copied().collect();
        // Where imports form a cycle, Python starts from the file that the suite named, which came first.
        files.sort_unstable_by(|a, b| b.cmp(a));
        let (mut pending, mut opened) = (files.clone(), FxHashSet::default());
        while let Some(file) = pending.pop() {
            if opened.insert(file) {
                let imports = waiting[&file].iter().filter_map(|name| locate(file, name));
                pending.push(file);
                pending.extend(imports.filter(|it| waiting.contains_key(it) && !opened.contains(it)));
            } else if !read.contains_key(&file) {
                let import = |name: &str| Some(&read.get(&locate(file, name)?)?.values);
                let variables = python::read_module(sources, sources.whole(file), &import);
                read.insert(file, variables);
            }
        }
        files
    }
}

/// Beside the importing file, which Robot puts on Python's path, or from the root.
fn paths(sources: &Sources, importer: usize, module: &str) -> impl Iterator<Item = String> + use<> {
    let name = module.trim_start_matches('.');
    let dots = module.len() - name.len();
    let path = format!("{}{}.py", "../".repeat(dots.saturating_sub(1)), name.replace('.', "/"));
    let beside = FileName::new(Area::Suite, &sources.file(importer).path).sibling(&path);
    beside.map(|file| file.path).into_iter().chain((dots == 0).then_some(path))
}
