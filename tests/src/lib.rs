//! What the end-to-end tests and the benchmarks share.

pub mod updates;

use std::path::{Path, PathBuf};
use std::process::Command;

/// The release binary, which `scripts/test` builds first.
pub fn tapmend() -> Command {
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| repository().join("target"), PathBuf::from);
    let binary = target.join("release").join(format!("tapmend{}", std::env::consts::EXE_SUFFIX));
    assert!(binary.is_file(), "{} is missing: run `cargo build --release`", binary.display());
    Command::new(binary)
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package lies in the repository")
}
