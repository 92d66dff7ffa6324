#!/bin/sh
# Makes $1 a build folder that has the checkout's compiled dependencies, and none of our own crates: cargo would take
# the checkout's results for those of a clone.
set -eu
built=$(dirname "$0")/../target/release
mkdir -p "$1"
if [ -d "$built" ]; then
    cp -pR "$built" "$1"
    rm -rf "$1"/release/.fingerprint/taes*
fi
