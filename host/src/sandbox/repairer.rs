//! The host's side of the `repairer` world.

use anyhow::{Context, Result};
use wasmtime::component::{Linker, ResourceAny};
use wasmtime::{Store, StoreLimits, StoreLimitsBuilder};

use super::{ENGINE, embedded};

mod bindings {
    wasmtime::component::bindgen!({
        path: "../wit",
        world: "repairer",
        additional_derives: [serde::Serialize, PartialEq, Eq, Hash],
    });
}

use bindings::exports::tapmend::contract::repair::GuestProject;
pub use bindings::tapmend::contract::{changes, decisions, files, findings, jobs};
use changes::{AppChanges, Observation};
use decisions::Decision;
use files::{Area, Fault, File, FileName};

const MAX_MEMORY_BYTES: usize = 3 << 30;

/// The outer error is a trap; the inner one is the repairer's word on the user's input.
pub type Answer<T> = Result<Result<T, Fault>>;

/// A running repairer with one project in it.
pub struct Repairer {
    store: Store<StoreLimits>,
    world: bindings::Repairer,
    project: ResourceAny,
}

impl Repairer {
    pub fn start(inputs: &jobs::Inputs) -> Result<Self> {
        let component = embedded!("repairer").load()?;
        let mut store = Store::new(&ENGINE, StoreLimitsBuilder::new().memory_size(MAX_MEMORY_BYTES).build());
        store.limiter(|limits| limits);
        // The reply to a large job is large, and the memory limit already bounds it.
        store.set_hostcall_fuel(usize::MAX);
        let world = bindings::Repairer::instantiate(&mut store, &component, &Linker::new(&ENGINE))?;
        let project = world.tapmend_contract_repair().project().call_constructor(&mut store, inputs)?;
        Ok(Self { store, world, project })
    }

    pub fn wanted(&mut self) -> Answer<Vec<FileName>> {
        self.call(|guest, store, project| guest.call_wanted(store, project))
    }

    pub fn add(&mut self, files: &[File]) -> Answer<()> {
        self.call(|guest, store, project| guest.call_add(store, project, files))
    }

    pub fn repair(&mut self, options: &jobs::Options) -> Answer<findings::Report> {
        self.call(|guest, store, project| guest.call_repair(store, project, options))
    }

    pub fn diff(&mut self, decisions: &[Decision]) -> Answer<AppChanges> {
        self.call(|guest, store, project| guest.call_diff(store, project, decisions))
    }

    pub fn check(&mut self, appium_library: Option<(u32, u32)>) -> Answer<jobs::Inventory> {
        self.call(|guest, store, project| guest.call_check(store, project, appium_library))
    }

    pub fn save_model(&mut self, version: Area) -> Answer<String> {
        self.call(|guest, store, project| guest.call_save_model(store, project, version))
    }

    pub fn observation(&mut self, index: u32) -> Result<Option<Observation>> {
        self.call(|guest, store, project| guest.call_observation(store, project, index))
    }

    pub fn read_decisions(&mut self, content: &[u8]) -> Answer<Vec<Decision>> {
        Ok(self.world.tapmend_contract_repair().call_read_decisions(&mut self.store, content)?)
    }

    fn call<T>(
        &mut self,
        method: impl FnOnce(GuestProject, &mut Store<StoreLimits>, ResourceAny) -> wasmtime::Result<T>,
    ) -> Result<T> {
        method(self.world.tapmend_contract_repair().project(), &mut self.store, self.project)
            .map_err(anyhow::Error::from)
            .context("the repairer stopped: it ran out of memory, or this is a bug in tapmend")
    }
}
