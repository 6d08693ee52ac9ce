use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";

/// Writes `NAME.wasm` and `NAME.digest` to `OUT_DIR`, from the package's `component` feature.
pub fn embed_component(name: &str, package: &str, rustflags: &str) -> Result<()> {
    let module = fs::read(build(package, "guest", &["--features", "component"], rustflags)?)?;
    let component = wit_component::ComponentEncoder::default().module(&module)?.encode()?;
    let mut digest = DefaultHasher::new();
    component.hash(&mut digest);
    fs::write(out_dir()?.join(format!("{name}.digest")), format!("{:016x}", digest.finish()))?;
    Ok(fs::write(out_dir()?.join(format!("{name}.wasm")), component)?)
}

/// Builds a package's library as a core module, in one folder whatever the host's profile.
pub fn build(package: &str, profile: &str, arguments: &[&str], rustflags: &str) -> Result<PathBuf> {
    let folder = out_dir()?.ancestors().nth(4).context("OUT_DIR is not in a target folder")?.join("guests");
    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--locked", "--lib", "--crate-type", "cdylib", "--target", TARGET])
        .args(["--package", package, "--profile", profile])
        .args(arguments)
        .env("CARGO_TARGET_DIR", &folder)
        .env("CARGO_BUILD_BUILD_DIR", &folder)
        .env("RUSTFLAGS", rustflags)
        // The outer build's flags and clippy wrapper are meant for the host.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "{package} did not build for {TARGET}");
    let module = folder.join(TARGET).join(profile).join(package.replace('-', "_")).with_extension("wasm");
    watch_sources(&module.with_extension("d"))?;
    Ok(module)
}

pub fn require_target() -> Result<()> {
    let output = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    let installed = Path::new(String::from_utf8(output.stdout)?.trim()).is_dir();
    ensure!(installed, "Rust's {TARGET} target is missing: run `rustup target add {TARGET}`");
    Ok(())
}

pub fn out_dir() -> Result<PathBuf> {
    Ok(env::var("OUT_DIR")?.into())
}

/// Reruns the build script when a file named in Cargo's dep-info changes.
fn watch_sources(dep_info: &Path) -> Result<()> {
    let rule = fs::read_to_string(dep_info)?.replace("\\ ", "\0");
    let (_, sources) = rule.split_once(": ").context("Cargo's dep-info has no rule")?;
    for source in sources.split_whitespace().chain(["../Cargo.lock", "../Cargo.toml"]) {
        println!("cargo::rerun-if-changed={}", source.replace('\0', " "));
    }
    Ok(())
}
