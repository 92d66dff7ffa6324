# shellcheck shell=bash disable=SC1090
# Frames README.md: cargo install
. "$EXAMPLE"
test "$(command -v taes)" = ~/.cargo/bin/taes
cmp readme.txt README.md
diff -r restored docs
