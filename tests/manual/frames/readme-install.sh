# shellcheck shell=bash disable=SC1090
# Frames README.md: cargo install
. "$EXAMPLE"
test "$(command -v taes)" = ~/.cargo/bin/taes
