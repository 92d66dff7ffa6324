# shellcheck shell=bash disable=SC1090
# Frames docs/command-line.md: tar c photos
. "$EXAMPLE"
cmp notes.copy notes.txt
taes decrypt photos.tar.taes --key-file my.key | tar xO photos/beach.jpg | cmp - photos/beach.jpg
