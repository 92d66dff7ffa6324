# shellcheck shell=bash disable=SC1090
# Frames docs/public-keys.md: taes rekey notes.taes
. "$EXAMPLE"
taes decrypt notes.taes --password-env PASSWORD | cmp - notes.txt
if taes verify notes.taes --key-file recovery.key; then exit 1; fi
taes decrypt db.taes --key-file recovery.key | cmp - db.sql
