# shellcheck shell=bash disable=SC1090
# Frames docs/public-keys.md: taes keygen --identity
. "$EXAMPLE"
cmp db.copy db.sql
taes decrypt notes.taes -i ~/.ssh/id_ed25519 | cmp - notes.txt
