# shellcheck shell=bash disable=SC1090
# Frames docs/modes.md: --mode hctr2
. "$EXAMPLE"
taes decrypt disk.enc --mode hctr2 --sector-size 4096 --key-file disk.key | cmp - disk.img
