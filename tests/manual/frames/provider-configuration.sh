# shellcheck shell=bash disable=SC1090
# Frames docs/provider.md: openssl_conf = init
sed "s|^module = .*/|module = $MODULESDIR/|" "$EXAMPLE" >openssl.cnf
OPENSSL_CONF=openssl.cnf openssl enc -d -T-AES-256 -K "$(cat key)" -iv "$(cat tweak)" -in notes.bin | cmp - notes.txt
