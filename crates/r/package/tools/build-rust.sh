#!/bin/sh
# Builds libgenefill_r.a in src. CRAN asks for the versions in the log, two jobs at most, no download
# and nothing written outside this folder; a package with vendored crates keeps to that.
set -eu

# rustup's folder is not always on the PATH that R starts with.
PATH="$PATH:$HOME/.cargo/bin"
cargo --version && rustc --version || {
    echo "genefill needs Rust 1.100 or later; see https://rustup.rs" >&2
    exit 1
}
target=${CARGO_TARGET_DIR:-$PWD/rust/target}
cd rust
trap 'rm -rf vendor cargo-home target' EXIT
if [ -f vendor.tar.xz ]; then
    tar -xf vendor.tar.xz
    export CARGO_HOME="$PWD/cargo-home"
    set -- --offline --jobs 2 --config 'source.crates-io.replace-with="vendored"' \
        --config 'source.vendored.directory="vendor"'
fi
cargo build --release --locked -p genefill-r --target-dir "$target" "$@"
cp "$target/release/libgenefill_r.a" ..
