# shellcheck shell=bash disable=SC1090
# Frames README.md: bin/encrypt_aesni
. "$EXAMPLE"
test "$(head -n 1 distances.csv)" = hamming_distance,count
