# Sourced from the repository root. Puts a Rust that can build WebAssembly on the PATH.

tools="${XDG_CACHE_HOME:-$HOME/.cache}/tapmend/tools"
rust_version=$(sed -n 's/^channel = "\(.*\)"/\1/p' rust-toolchain.toml)

has_wasm_target() {
    [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown 2>/dev/null)" ]
}

PATH="$tools/rust-$rust_version/bin:$tools/python/bin:$PATH"
if ! has_wasm_target; then
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$tools/rust-$rust_version" --channel conda-forge \
            "rust=$rust_version" "rust-std-wasm32-unknown-unknown=$rust_version" >&2
        hash -r
    elif command -v rustup >/dev/null; then
        rustup toolchain install >&2
    else
        echo "tapmend builds with Rust $rust_version and its WebAssembly target: install rustup or micromamba." >&2
        exit 2
    fi
fi

export APPIUM_HOME="$tools/appium"
