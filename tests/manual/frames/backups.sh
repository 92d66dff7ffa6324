# shellcheck shell=bash disable=SC1090
# Frames docs/backups.md: taes list backup
. "$EXAMPLE"
diff -r restored docs
