# shellcheck shell=bash disable=SC1090
# Frames docs/modes.md: cryptsetup luksDump
# Half of the 32 MiB becomes the header, so the data starts where the example says.
cp disk.img luks.img
truncate -s +32M luks.img
printf %s "$PASSWORD" | cryptsetup reencrypt --encrypt --batch-mode --type luks2 --sector-size 4096 \
    --reduce-device-size 32M --pbkdf pbkdf2 --pbkdf-force-iterations 1000 --key-file - --disable-locks \
    --force-offline-reencrypt luks.img
. "$EXAMPLE"
cmp -n 65536 plain.img disk.img
