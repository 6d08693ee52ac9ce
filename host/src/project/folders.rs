//! Maps the repairer's file names to files on disk, and keeps every access inside its folder.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::sandbox::repairer::files::{Area, FileName};

const MAX_FILE_BYTES: u64 = 256 << 20;
const PICTURE_EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "webp"];

pub struct Folders {
    folders: Vec<Folder>,
    current: PathBuf,
}

/// Its paths are canonical.
struct Folder {
    area: Area,
    base: PathBuf,
    /// The file or folder that the user named.
    named: PathBuf,
    files: Vec<String>,
    /// The files that are known to be reached through no link.
    plain: HashSet<String>,
}

impl Folders {
    /// `suite` comes with its root, where the user gave one.
    pub fn list(suite: Option<(&Path, Option<&Path>)>, old: Option<&Path>, new: Option<&Path>) -> Result<Self> {
        let current = canonical(&env::current_dir()?)?;
        let mut folders = Vec::new();
        if let Some((suite, root)) = suite {
            let named = canonical(suite)?;
            let base = root.map_or_else(|| Ok(default_root(&named, &current)), canonical)?;
            ensure!(base.is_dir(), "--root {} is not a folder", base.display());
            ensure!(named.starts_with(&base), "{} is not under --root {}", suite.display(), base.display());
            folders.push(Folder::list(Area::Suite, base, named)?);
        }
        for (area, evidence) in [(Area::Old, old), (Area::New, new)] {
            if let Some(named) = evidence.map(canonical).transpose()? {
                folders.push(Folder::list(area, folder_of(&named).to_owned(), named)?);
            }
        }
        Ok(Self { folders, current })
    }

    pub fn files(&self) -> Vec<FileName> {
        let name = |area, path: &String| FileName { area, path: path.clone() };
        self.folders.iter().flat_map(|folder| folder.files.iter().map(|path| name(folder.area, path))).collect()
    }

    /// None if there is no such file.
    pub fn read(&self, name: &FileName) -> Result<Option<Vec<u8>>> {
        let path = self.resolve(name.area, &name.path)?;
        match read_bounded(&path) {
            Ok(content) => Ok(Some(content)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", self.shown(name.area, &name.path))),
        }
    }

    /// The real file behind a name, which no link may lead out of its folder.
    pub fn resolve(&self, area: Area, path: &str) -> Result<PathBuf> {
        let folder = self.folder(area)?;
        let joined = folder.base.join(path);
        if folder.plain.contains(path) {
            return Ok(joined);
        }
        let is_relative = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let real = dunce::canonicalize(&joined).unwrap_or(joined);
        if !is_relative || !real.starts_with(&folder.base) {
            let advice = if area == Area::Suite { "; pass a --root that holds both" } else { "" };
            bail!("{} leads out of {}{advice}", self.shown(area, path), folder.base.display());
        }
        Ok(real)
    }

    /// A file's path from the current folder where it lies below it, else in full.
    pub fn shown(&self, area: Area, path: &str) -> String {
        let full = self.folder(area).map_or_else(|_| path.into(), |folder| folder.base.join(path));
        full.strip_prefix(&self.current).unwrap_or(&full).display().to_string()
    }

    /// The file of this name that is nearest above the suite, within its root.
    pub fn nearest_in_suite(&self, name: &str) -> Option<PathBuf> {
        let suite = self.folder(Area::Suite).ok()?;
        let within = folder_of(&suite.named).ancestors().take_while(|folder| folder.starts_with(&suite.base));
        within.map(|folder| folder.join(name)).find(|file| file.is_file())
    }

    /// The folder that the user named for an area, or that holds the file they named.
    pub fn named_folder(&self, area: Area) -> Result<&Path> {
        Ok(folder_of(&self.folder(area)?.named))
    }

    pub fn base(&self, area: Area) -> Result<&Path> {
        Ok(&self.folder(area)?.base)
    }

    fn folder(&self, area: Area) -> Result<&Folder> {
        self.folders.iter().find(|folder| folder.area == area).context("the repairer named a folder it was not given")
    }
}

impl Folder {
    fn list(area: Area, base: PathBuf, named: PathBuf) -> Result<Self> {
        let mut roots = vec![named.clone()];
        if area != Area::Suite && named.is_file() {
            let pictures = PICTURE_EXTENSIONS.iter().map(|extension| named.with_extension(extension));
            roots.extend(pictures.filter(|picture| *picture != named && picture.is_file()));
        }
        let (mut files, mut plain) = (Vec::new(), HashSet::new());
        for entry in roots.iter().flat_map(|root| WalkDir::new(root).into_iter().filter_entry(is_users_own)) {
            let entry = entry?;
            let is_plain = entry.file_type().is_file() && !entry.path_is_symlink();
            if is_plain || entry.path().is_file() {
                let parts: Option<Vec<&str>> =
                    entry.path().strip_prefix(&base)?.iter().map(|part| part.to_str()).collect();
                let path =
                    parts.with_context(|| format!("{} is not a Unicode name", entry.path().display()))?.join("/");
                plain.extend(is_plain.then(|| path.clone()));
                files.push(path);
            }
        }
        ensure!(!files.is_empty(), "{} holds no files", named.display());
        files.sort();
        Ok(Self { area, base, named, files, plain })
    }
}

pub fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::NotFound, "it is not a file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    fs::read(path)
}

/// Suites import from beside their own folder, so the root is the project around them.
fn default_root(suite: &Path, current: &Path) -> PathBuf {
    let folder = folder_of(suite);
    let repository = folder.ancestors().find(|folder| folder.join(".git").exists());
    let working = Some(current).filter(|current| folder.starts_with(current) && current.parent().is_some());
    repository.or(working).unwrap_or(folder).to_owned()
}

/// Leaves out hidden entries, except Maestro's usual folder, and installed packages, which can be huge.
fn is_users_own(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_installed =
        entry.file_type().is_dir() && (name == "node_modules" || entry.path().join("pyvenv.cfg").exists());
    entry.depth() == 0 || name == ".maestro" || !(name.starts_with('.') || is_installed)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|_| path.is_file()).unwrap_or(path)
}

fn canonical(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).with_context(|| format!("cannot open {}", path.display()))
}
