#!/bin/sh
# Makes $1 a build folder that has the checkout's compiled dependencies, and none of our own crates: cargo would take
# the checkout's results for those of a clone. With `--config $1/quick.toml` ours are then not optimised, which would
# take minutes and show nothing more about a package.
set -eu
built=$(dirname "$0")/../target/release
mkdir -p "$1"
if [ -d "$built" ]; then
    cp -pR "$built" "$1"
    rm -rf "$1"/release/.fingerprint/taes*
fi
for crate in taes taes-file taes-tree taes-vault taes-terminal taes-study taes-lab taes-cli taes-python; do
    echo "profile.release.package.$crate.opt-level = 0"
done >"$1/quick.toml"
