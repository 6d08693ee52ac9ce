//! The host's side of the `detector` world.

use anyhow::{Context, Result, anyhow};
use wasmtime::component::{Component, Linker, ResourceAny};
use wasmtime::{Store, StoreLimits, StoreLimitsBuilder};

use super::{ENGINE, embedded};

mod bindings {
    wasmtime::component::bindgen!({ path: "../wit", world: "detector" });
}

use bindings::exports::tapmend::contract::detection::GuestSession;
pub use bindings::exports::tapmend::contract::detection::{
    Detected, Frame, Kind, Method, Reading, Risk, Scene, Settings, TextModel,
};
pub use bindings::tapmend::contract::ui::Rect;

/// Enough for the embedded models and two frames of the largest size that the host accepts.
const MAX_MEMORY_BYTES: usize = 190 << 20;
/// The user's own models need room according to their size.
const MAX_MEMORY_BYTES_WITH_MODELS: usize = 3 << 30;

/// A running detector. After an error, start another: a trap leaves the instance unusable.
pub struct Detector {
    store: Store<StoreLimits>,
    world: bindings::Detector,
    session: ResourceAny,
}

pub fn built_in() -> Result<Component> {
    embedded!("detector").load()
}

impl Detector {
    pub fn start(component: &Component, settings: &Settings) -> Result<Self> {
        let has_models = settings.element_model.is_some() || settings.text_model.is_some();
        let memory = if has_models { MAX_MEMORY_BYTES_WITH_MODELS } else { MAX_MEMORY_BYTES };
        let mut store = Store::new(&ENGINE, StoreLimitsBuilder::new().memory_size(memory).build());
        store.limiter(|limits| limits);
        let world = bindings::Detector::instantiate(&mut store, component, &Linker::new(&ENGINE))?;
        let session = answer(world.tapmend_contract_detection().session().call_open(&mut store, settings))?;
        Ok(Self { store, world, session })
    }

    pub fn detect(&mut self, frame: &Frame) -> Result<Scene> {
        self.call(|guest, store, session| guest.call_detect(store, session, frame))
    }

    /// The writing in each box of the frame last passed to `detect`.
    pub fn read(&mut self, boxes: &[Rect]) -> Result<Vec<Reading>> {
        self.call(|guest, store, session| guest.call_read(store, session, boxes))
    }

    fn call<T>(
        &mut self,
        method: impl FnOnce(GuestSession, &mut Store<StoreLimits>, ResourceAny) -> wasmtime::Result<Result<T, String>>,
    ) -> Result<T> {
        answer(method(self.world.tapmend_contract_detection().session(), &mut self.store, self.session))
    }
}

fn answer<T>(reply: wasmtime::Result<Result<T, String>>) -> Result<T> {
    let stopped = "the detector stopped: it ran out of memory, or this is a bug in tapmend";
    reply.map_err(anyhow::Error::from).context(stopped)?.map_err(|message| anyhow!(message))
}
