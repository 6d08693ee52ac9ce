//! Runs the embedded components under wasmtime. They import nothing, so they can only compute.

mod cache;
pub mod detector;
pub mod planner;
pub mod repairer;

use std::sync::LazyLock;

use anyhow::Result;
use wasmtime::component::Component;
use wasmtime::{Config, Engine};

/// A component that the build script embedded.
pub struct Embedded {
    pub name: &'static str,
    pub wasm: &'static [u8],
    /// Taken at build time, so that finding the compiled code does not mean reading the component.
    pub digest: &'static str,
}

macro_rules! embedded {
    ($name:literal) => {
        $crate::sandbox::Embedded {
            name: $name,
            wasm: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".wasm")),
            digest: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".digest")),
        }
    };
}
pub(crate) use embedded;

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut config = Config::new();
    // Unwind tables serve native debuggers only, and registering them slows every start.
    config.native_unwind_info(cfg!(windows));
    Engine::new(&config).expect("wasmtime accepts this configuration on every platform it supports")
});

impl Embedded {
    pub fn load(&self) -> Result<Component> {
        cache::load_or_compile(&ENGINE, self)
    }
}
