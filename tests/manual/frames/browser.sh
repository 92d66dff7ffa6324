# shellcheck shell=bash disable=SC1090
# Frames docs/openssl-enc.md: crypto.subtle
sed -e "s|\"KEY\"|\"$(cat share.key)\"|" -e "s|\"MESSAGE\"|\"$(cat notes.b64)\"|" "$EXAMPLE" >console.mjs
test "$(node console.mjs)" = "$(cat notes.txt)"
