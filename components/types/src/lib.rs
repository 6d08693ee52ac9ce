//! The types of `wit/`, generated once for every library and the page.

#[doc(hidden)]
pub mod generated {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package tapmend:types;
            world types { import tapmend:contract/findings@0.1.0; import tapmend:contract/jobs@0.1.0; }",
        world: "tapmend:types/types",
        generate_all,
        generate_unused_types: true,
        additional_derives: [serde::Serialize, serde::Deserialize, Clone, PartialEq, Eq, Hash],
    });
}

pub use generated::tapmend::contract::{changes, decisions, files, findings, jobs, ui};

mod element;
mod fault;
mod rect;
