# shellcheck shell=bash disable=SC1090
# Frames docs/openssl-enc.md: -out notes.enc
. "$EXAMPLE"
cmp notes.copy notes.txt
