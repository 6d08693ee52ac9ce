//! Chooses actions that explore an app, and checks what it shows. `Exploration` mirrors the `planning` interface
//! of `wit/`, and `Inspection` the `checking` interface.
//!
//! `scene` turns an observation into controls, `guard` says which are safe, `map` remembers where each led, and
//! `guided` and `baselines` choose among them.

mod baselines;
mod checks;
#[cfg(feature = "component")]
mod component;
mod exploration;
mod guard;
mod guided;
mod map;
mod pixels;
mod resume;
mod scene;
mod shrink;
mod steps;

mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package tapmend:plan;
            world explorer { include tapmend:contract/planner@0.1.0; include tapmend:contract/checker@0.1.0; }",
        world: "tapmend:plan/explorer",
        with: { "tapmend:contract/ui@0.1.0": tapmend_types::ui, "tapmend:contract/sight@0.1.0": generate },
        additional_derives: [PartialEq],
    });

    #[cfg(feature = "component")]
    use crate::component::Explorer;
    #[cfg(feature = "component")]
    export!(Explorer);
}

pub use bindings::exports::tapmend::contract::checking::Defect;
pub use bindings::exports::tapmend::contract::planning::{
    Abilities, Action, Avoided, Cause, Decision, Point, Reading, Reason, Settings, Sighting, Step, Strategy, Traced,
};
pub use bindings::tapmend::contract::sight::{Frame, Hierarchy, Mark, Observation, Risk, Target};
pub use checks::Inspection;
pub use exploration::Exploration;

fn hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}
