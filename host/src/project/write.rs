//! Writes repaired scripts, in place or as a copy of the suite.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::{Builder, TempPath};

use super::Project;
use crate::sandbox::repairer::files::Area;
use crate::sandbox::repairer::findings::ChangedFile;

impl Project {
    /// Changes all the files or none. Everything that can fail for lack of space or rights happens before the
    /// first file is replaced, and a replacement that fails undoes those before it.
    pub fn write_in_place(&self, files: &[ChangedFile]) -> Result<()> {
        let mut staged = Vec::new();
        for file in files {
            let shown = self.folders.shown(Area::Suite, &file.path);
            let path = self.folders.resolve(Area::Suite, &file.path)?;
            let failed = || format!("cannot write {shown}, so nothing was changed");
            let Some(original) = self.scripts.get(&file.path) else {
                ensure!(fs::symlink_metadata(&path).is_err(), "{shown} already exists, so nothing was changed");
                staged.push((stage(&path, &file.content).with_context(failed)?, None, path));
                continue;
            };
            ensure!(!fs::metadata(&path)?.permissions().readonly(), "{shown} is read-only, so nothing was changed");
            ensure!(fs::read(&path)? == *original, "{shown} changed after it was read, so nothing was written");
            let backup = stage(&path, original).with_context(failed)?;
            staged.push((stage(&path, &file.content).with_context(failed)?, Some(backup), path));
        }
        let mut replaced: Vec<(Option<TempPath>, PathBuf)> = Vec::new();
        for (repaired, backup, path) in staged {
            if let Err(error) = repaired.persist(&path) {
                replaced.into_iter().try_for_each(|(backup, path)| match backup {
                    Some(backup) => backup.persist(path).map_err(|failure| failure.error),
                    None => fs::remove_file(path),
                })?;
                return Err(error)
                    .with_context(|| format!("cannot replace {}, so nothing was changed", path.display()));
            }
            replaced.push((backup, path));
        }
        Ok(())
    }

    /// Copies the suite and what it imports, keeping their layout below the folder that holds them all.
    pub fn write_copy(&self, files: &[ChangedFile], output: &Path) -> Result<()> {
        let root = self.folders.base(Area::Suite)?;
        let listed = self.folders.files().into_iter().filter(|file| file.area == Area::Suite).map(|file| file.path);
        let paths: BTreeSet<String> =
            listed.chain(self.scripts.keys().chain(files.iter().map(|file| &file.path)).cloned()).collect();
        let holds_all = |folder: &&Path| paths.iter().all(|path| root.join(path).starts_with(folder));
        let top = self.folders.named_folder(Area::Suite)?.ancestors().find(holds_all).unwrap_or(root);

        fs::create_dir_all(output).with_context(|| format!("cannot create {}", output.display()))?;
        let output = dunce::canonicalize(output)?;
        let inputs = self.inputs();
        let mut copies = Vec::new();
        for path in &paths {
            let copy = output.join(root.join(path).strip_prefix(top)?);
            let is_input = dunce::canonicalize(&copy).is_ok_and(|real| inputs.contains(&real));
            ensure!(!is_input, "--output would overwrite {}; name another folder, or use --write", copy.display());
            copies.push((path, copy));
        }

        let repaired: HashMap<&String, &[u8]> = files.iter().map(|file| (&file.path, &file.content[..])).collect();
        for (path, copy) in copies {
            let failed = || format!("cannot write {}", copy.display());
            fs::create_dir_all(copy.parent().unwrap_or(&output)).with_context(failed)?;
            match repaired.get(path) {
                Some(content) => fs::write(&copy, content),
                None => fs::write(&copy, fs::read(self.folders.resolve(Area::Suite, path)?)?),
            }
            .with_context(failed)?;
        }
        Ok(())
    }

    /// Writes a patch or a report, but never over a script or a recording.
    pub fn write_result(&self, path: &Path, content: &[u8]) -> Result<()> {
        let is_earlier_result =
            path.extension().is_some_and(|it| ["patch", "diff", "html", "sarif"].iter().any(|kind| it == *kind));
        let is_input = !is_earlier_result && dunce::canonicalize(path).is_ok_and(|real| self.inputs().contains(&real));
        ensure!(!is_input, "{} is one of the inputs; name another file", path.display());
        fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
    }

    /// The real paths of the suite's files and the evidence.
    fn inputs(&self) -> BTreeSet<PathBuf> {
        let listed = self.folders.files().into_iter().map(|file| (file.area, file.path));
        let imported = self.scripts.keys().map(|path| (Area::Suite, path.clone()));
        listed.chain(imported).filter_map(|(area, path)| self.folders.resolve(area, &path).ok()).collect()
    }
}

/// A file beside `path` with its permissions, ready to take its place.
fn stage(path: &Path, content: &[u8]) -> Result<TempPath> {
    let folder = path.parent().context("it has no folder")?;
    // A new script gets the usual permissions, and not a temporary file's private ones.
    let mut file = Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(metadata) = fs::metadata(path) {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(content)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}
