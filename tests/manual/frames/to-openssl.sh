# shellcheck shell=bash disable=SC1090
# Frames docs/openssl-enc.md: -in shared.enc
. "$EXAMPLE" >shown
cmp shown notes.txt
