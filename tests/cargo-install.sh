#!/usr/bin/env bash
# `cargo install` from a path and from a git URL gives `taes` alone, and it does its job elsewhere.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cargo install --locked --root by-path --target-dir "$project/target" --path "$project/crates/taes-cli"
"$project/tests/warm-build.sh" build
cargo install --locked --root by-git --target-dir build --config build/quick.toml --git "file://$project" taes-cli

# The first block is FIPS 197's appendix C.1, and the second is under the tweak 1.
key=000102030405060708090a0b0c0d0e0f
expected=69c4e0d86a7b0430d8cdb78070b4c55a987887743de30fd8b495359415dc3b7c
for root in by-path by-git; do
    test "$(ls $root/bin)" = taes
    for _ in 1 2; do
        printf '\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff'
    done | $root/bin/taes encrypt --mode taes --key $key --tweak "$(printf '%032d' 0)" > $root.bin
    test "$(od -An -v -tx1 $root.bin | tr -d ' \n')" = $expected
    echo "cargo install $root: ok"
done
