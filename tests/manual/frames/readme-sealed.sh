# shellcheck shell=bash disable=SC1090
# Frames README.md: taes keygen
. "$EXAMPLE"
cmp readme.txt README.md
diff -r restored docs
