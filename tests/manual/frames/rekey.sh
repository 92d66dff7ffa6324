# shellcheck shell=bash disable=SC1090
# Frames docs/public-keys.md: taes rekey notes.taes
cp notes.taes before.taes
. "$EXAMPLE"
if cmp -s notes.taes before.taes; then exit 1; fi
taes decrypt notes.taes --password-env PASSWORD | cmp - notes.txt
taes decrypt db.taes --key-file recovery.key | cmp - db.sql
