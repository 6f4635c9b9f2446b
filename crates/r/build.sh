#!/usr/bin/env bash
# Writes the R package's source tarball into the folder given, or into the current one.
# The tarball carries the sources of the genefill crates, so it installs without the repository.
# With --vendor after the folder it carries all other crates too, and installs offline.
set -euo pipefail

out=$(mkdir -p "${1:-.}" && cd "${1:-.}" && pwd)
cd "$(dirname "$0")/../.."
root=$(pwd -P)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

cp -Rp crates/r/package "$stage/genefill"
mkdir -p "$stage/genefill/inst"
cp LICENSE-APACHE LICENSE-MIT "$stage/genefill/inst"
rust=$stage/genefill/src/rust
crates=$(cargo tree -p genefill-r --edges normal --prefix none | sed -n 's/^genefill-[^ ]* [^ ]* (\(.*\))$/\1/p' |
    sed 's/) (\*$//' | sort -u)
while read -r crate; do
    copy=$rust/${crate#"$root"/}
    mkdir -p "$copy"
    cp -Rp "$crate/src" "$copy"
    [ ! -f "$crate/README.md" ] || cp -p "$crate/README.md" "$copy"
    awk '/^\[/ { skip = /^\[dev-dependencies/ } !skip' "$crate/Cargo.toml" >"$copy/Cargo.toml"
done <<<"$crates"
sed -e 's|^members = .*|members = ["crates/r"]|' -e '/^default-members = \[/,/\]/d' Cargo.toml >"$rust/Cargo.toml"
cp Cargo.lock "$rust"
# Any cargo command trims the lock file to the crates that are left.
cargo tree --quiet --manifest-path "$rust/Cargo.toml" >/dev/null

if [ "${2:-}" = --vendor ]; then
    cd "$rust"
    {
        echo "The package includes these Rust crates. Their authors and licences are in their folders in src/rust/vendor.tar.xz."
        cargo tree --quiet -p genefill-r --edges no-dev --prefix none --no-dedupe --format '{p}: {l}; {r}' |
            grep -v '^genefill' | sort -u
    } >"$stage/genefill/inst/AUTHORS"
    cargo vendor --quiet --locked --respect-source-config --versioned-dirs vendor >/dev/null
    built=$(for system in {x86_64,aarch64}-{unknown-linux-gnu,apple-darwin}; do
        cargo tree --quiet -p genefill-r --target "$system" --edges no-dev --prefix none --format '{p}'
    done | awk '{ print $1 "-" substr($2, 2) }' | sort -u)
    for crate in vendor/*; do
        # Cargo needs only the manifest of a crate that no system of the package builds, and no crate's tests.
        if ! grep -qxF "${crate#vendor/}" <<<"$built"; then
            find "$crate" -type f ! -name Cargo.toml ! -name .cargo-checksum.json ! -iname 'licen*' -exec truncate -s 0 {} +
        fi
        rm -rf "$crate"/{tests,benches,examples}
        sed -i 's/"files":{[^}]*}/"files":{}/' "$crate/.cargo-checksum.json"
    done
    tar -cJf vendor.tar.xz --owner 0 --group 0 vendor
    rm -rf vendor
fi

cd "$out"
R CMD build --no-manual "$stage/genefill"
