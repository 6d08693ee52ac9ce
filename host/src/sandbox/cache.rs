//! Keeps compiled components in the user's cache folder, so that only the first start compiles.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use wasmtime::Engine;
use wasmtime::component::Component;

use super::Embedded;

/// Code from other builds is kept this long, since two installed versions may share the folder.
const KEEP_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

pub fn load_or_compile(engine: &Engine, embedded: &Embedded) -> Result<Component> {
    let path = cached_path(engine, embedded);
    // SAFETY: the file is in the user's own cache folder, where only `store` writes it, whole or not at all.
    // This does not guard against someone who can already write to that user's files.
    if let Some(Ok(component)) = path.as_ref().map(|path| unsafe { Component::deserialize_file(engine, path) }) {
        return Ok(component);
    }
    let component = Component::new(engine, embedded.wasm)?;
    // A read-only home only makes each start slower.
    let _ = path.map(|path| store(&component, &path));
    Ok(component)
}

fn cached_path(engine: &Engine, embedded: &Embedded) -> Option<PathBuf> {
    let mut compiler = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut compiler);
    let name = format!("{}-{}-{:016x}.cwasm", embedded.name, embedded.digest, compiler.finish());
    Some(dirs::cache_dir()?.join("tapmend").join("compiled").join(name))
}

fn store(component: &Component, path: &Path) -> Result<()> {
    let folder = path.parent().context("the cache has no folder")?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&component.serialize()?)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEEP_FOR) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
