# shellcheck shell=bash disable=SC1090
# Frames docs/provider.md: make install-provider
. "$EXAMPLE"
taes decrypt notes.bin --mode taes --key "$KEY" --tweak "$TWEAK" | cmp - notes.txt
echo "$KEY" >key
echo "$TWEAK" >tweak
