# shellcheck shell=bash disable=SC1090
# Frames README.md: cargo run --release
. "$EXAMPLE"
if cmp -s readme.bin README.md; then exit 1; fi
taes decrypt readme.bin --mode taes --password pw --tweak-password tweak | cmp - README.md
