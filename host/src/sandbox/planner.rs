//! The host's side of the `planner` and `checker` worlds.

use anyhow::{Context, Result, anyhow};
use wasmtime::component::{Component, Linker, ResourceAny};
use wasmtime::{Store, StoreLimits, StoreLimitsBuilder};

use super::{ENGINE, embedded};

mod planner_bindings {
    wasmtime::component::bindgen!({ path: "../wit", world: "planner" });
}

mod checker_bindings {
    wasmtime::component::bindgen!({
        path: "../wit",
        world: "checker",
        with: {
            "tapmend:contract/ui": super::planner_bindings::tapmend::contract::ui,
            "tapmend:contract/sight": super::planner_bindings::tapmend::contract::sight,
        },
    });
}

pub use checker_bindings::exports::tapmend::contract::checking::Defect;
pub use planner_bindings::exports::tapmend::contract::planning;
pub use planner_bindings::tapmend::contract::{sight, ui::Rect};
use planning::{Avoided, Cause, Decision, GuestExploration, Reading, Settings, Sighting};
use sight::{Observation, Target};

/// Most of it is for an earlier model, which holds every dump of its run.
const MAX_MEMORY_BYTES: usize = 2 << 30;

/// A running planner with one exploration in it.
pub struct Planner {
    store: Store<StoreLimits>,
    world: planner_bindings::Planner,
    exploration: ResourceAny,
}

/// A running checker with one inspection in it.
pub struct Checker {
    store: Store<StoreLimits>,
    world: checker_bindings::Checker,
    inspection: ResourceAny,
}

/// It exports both worlds.
pub fn built_in() -> Result<Component> {
    embedded!("planner").load()
}

impl Planner {
    pub fn start(component: &Component, settings: &Settings) -> Result<Self> {
        let mut store = limited_store();
        let world = planner_bindings::Planner::instantiate(&mut store, component, &Linker::new(&ENGINE))?;
        let opened = world.tapmend_contract_planning().exploration().call_open(&mut store, settings);
        let exploration = unless_stopped("planner", opened)?.map_err(|message| anyhow!(message))?;
        Ok(Self { store, world, exploration })
    }

    pub fn see(&mut self, observation: &Observation, cause: Cause) -> Result<()> {
        self.call(|guest, store, it| guest.call_see(store, it, observation, cause))
    }

    pub fn derailed(&mut self) -> Result<()> {
        self.call(|guest, store, it| guest.call_derailed(store, it))
    }

    pub fn next(&mut self) -> Result<Decision> {
        self.call(|guest, store, it| guest.call_next(store, it))
    }

    pub fn read(&mut self, readings: &[Reading]) -> Result<()> {
        self.call(|guest, store, it| guest.call_read(store, it, readings))
    }

    pub fn sighting(&mut self) -> Result<Option<Sighting>> {
        self.call(|guest, store, it| guest.call_sighting(store, it))
    }

    pub fn avoided(&mut self) -> Result<Vec<Avoided>> {
        self.call(|guest, store, it| guest.call_avoided(store, it))
    }

    pub fn answer_alert(&mut self, text: &str, buttons: &[String]) -> Result<Option<String>> {
        self.call(|guest, store, it| guest.call_answer_alert(store, it, text, buttons))
    }

    pub fn reproduce(&mut self, attempts: u32) -> Result<()> {
        self.call(|guest, store, it| guest.call_reproduce(store, it, attempts))
    }

    pub fn attempt(&mut self, last_worked: bool) -> Result<bool> {
        self.call(|guest, store, it| guest.call_attempt(store, it, last_worked))
    }

    fn call<T>(
        &mut self,
        method: impl FnOnce(GuestExploration, &mut Store<StoreLimits>, ResourceAny) -> wasmtime::Result<T>,
    ) -> Result<T> {
        let guest = self.world.tapmend_contract_planning().exploration();
        unless_stopped("planner", method(guest, &mut self.store, self.exploration))
    }
}

impl Checker {
    pub fn start(component: &Component) -> Result<Self> {
        let mut store = limited_store();
        let world = checker_bindings::Checker::instantiate(&mut store, component, &Linker::new(&ENGINE))?;
        let inspection = world.tapmend_contract_checking().inspection().call_constructor(&mut store)?;
        Ok(Self { store, world, inspection })
    }

    pub fn check(&mut self, observation: &Observation, tapped: Option<&Target>) -> Result<Vec<Defect>> {
        let guest = self.world.tapmend_contract_checking().inspection();
        unless_stopped("checker", guest.call_check(&mut self.store, self.inspection, observation, tapped))
    }
}

fn limited_store() -> Store<StoreLimits> {
    let mut store = Store::new(&ENGINE, StoreLimitsBuilder::new().memory_size(MAX_MEMORY_BYTES).build());
    store.limiter(|limits| limits);
    store
}

fn unless_stopped<T>(role: &str, reply: wasmtime::Result<T>) -> Result<T> {
    let stopped = || format!("the {role} stopped: it ran out of memory, or this is a bug in tapmend");
    reply.map_err(anyhow::Error::from).with_context(stopped)
}
