# shellcheck shell=bash disable=SC1090
# Frames docs/recovery.md: python recover.py
taes keygen -o my.key
taes encrypt notes.txt -o notes.taes --key-file my.key
python "$EXAMPLE" notes.taes key my.key | cmp - notes.txt
