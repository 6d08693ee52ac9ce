//! Builds the WebAssembly parts from source, for the binary to embed.

mod guest;
mod page;

/// No relaxed SIMD, which some browsers lack: the page's worker is built with these flags too.
const REPAIRER_FLAGS: &str = "-C target-feature=+simd128";

fn main() -> anyhow::Result<()> {
    guest::require_target()?;
    guest::embed_component("repairer", "tapmend-repair", REPAIRER_FLAGS)?;
    page::embed(REPAIRER_FLAGS)?;
    // tract links a source of randomness that our models never call.
    let detector_flags = r#"--cfg getrandom_backend="unsupported" -C target-feature=+simd128,+relaxed-simd"#;
    guest::embed_component("detector", "tapmend-detect", detector_flags)?;
    guest::embed_component("planner", "tapmend-plan", REPAIRER_FLAGS)?;
    Ok(())
}
