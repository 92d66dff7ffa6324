# shellcheck shell=bash disable=SC1090
# Frames docs/hardware.md: taes schedule
. "$EXAMPLE" >shown
# Each comment line of the example, but for the dots, is a line of its output.
sed -n 's/^# \([0-9a-f]\{32\}\).*/\1/p' "$EXAMPLE" | cmp - <(head -n 2 shown)
