#!/usr/bin/env bash
# Runs a command with a Wine of its own, which has the tests' helpers, and ends that Wine afterwards.
set -euo pipefail
here=$(dirname "$0")
WINEPREFIX=$(mktemp -d)
# Without these three, Wine offers to download Mono and Gecko, and adds to the user's menus.
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY
trap 'wineserver --kill && wineserver --wait; rm -rf "$WINEPREFIX"' EXIT

wineserver --persistent >/dev/null 2>&1
wineboot --init >/dev/null 2>&1
system=$WINEPREFIX/drive_c/windows/system32
compile() { x86_64-w64-mingw32-gcc -O1 -Wall -Wextra -Werror "$@"; }
compile -shared "$here/prng.c" -o "$system/bcryptprimitives.dll"
compile -municode "$here/parent.c" -o "$system/parent.exe"
"$@"
