# shellcheck shell=bash disable=SC1090
# Frames docs/backups.md: taes list backup --at
# The vault was made today, so that must stand for last Tuesday.
sed "s/2026-12-22/$(date -d tomorrow +%F)/" "$EXAMPLE" >today.sh
. ./today.sh
cmp tuesday.md docs/backups.md
diff -r tuesday/pictures docs/pictures
