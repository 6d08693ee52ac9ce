//! Builds the WebAssembly parts from source, for the binary to embed.

mod guest;

fn main() -> anyhow::Result<()> {
    guest::require_target()?;
    guest::embed_component("repairer", "tapmend-repair", "-C target-feature=+simd128")?;
    Ok(())
}
