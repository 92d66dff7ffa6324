# shellcheck shell=bash disable=SC1090
# Frames docs/backups.md: taes list backup --snapshots
. "$EXAMPLE"
diff -r restored docs
