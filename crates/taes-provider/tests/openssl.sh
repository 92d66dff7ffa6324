#!/bin/sh
# Tests the installed provider under one OpenSSL: through EVP, and with its unchanged programs.
# Usage: openssl.sh OPENSSL_PREFIX MODULESDIR RELEASE, where RELEASE has `taes` and libtaes_ffi.a.
set -eu
tests=$(cd "$(dirname "$0")" && pwd)
release=$(cd "$3" && pwd)
prefix=$1 openssl="$1/bin/openssl"
export OPENSSL_MODULES="$2" OPENSSL_CONF=/dev/null
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
"$openssl" version

# build PROGRAM OPTION...
build() {
    program=$1
    shift
    ${CC:-cc} -std=gnu11 -Wall -Wextra -Werror -I"$prefix/include" "$tests/$program.c" "$@" \
        -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -Wl,-z,now -lcrypto -o "$program"
}

# The first two export a getrandom of their own.
build differential -fsanitize=address -rdynamic -I"$tests/../../taes-ffi/include" "$release/libtaes_ffi.a" -lm
build unruly -rdynamic
build refusals -O1 -fsanitize=address
for program in differential unruly refusals; do
    ./$program
    echo "ok $program"
done

build records
valgrind --quiet --error-limit=no --log-file=valgrind.log ./records || { cat valgrind.log && exit 1; }
echo "ok records"

# Lazy binding would save the registers on the stack. The emulated CPU has no AES instructions.
build stack -O1
./stack
test "$(uname -m)" != x86_64 || qemu-x86_64 -cpu Nehalem ./stack
echo "ok stack"

"$tests/configuration.sh" "$OPENSSL_MODULES" >preferred.cnf
ours() { OPENSSL_CONF=preferred.cnf "$openssl" "$@"; }
theirs() { "$openssl" "$@"; }

ours list -providers -verbose | grep -q 'build info: backend'
ours list -cipher-algorithms -verbose | grep '@ taes' >ciphers
test "$(wc -l <ciphers)" = 26
# Each AES cipher has just the names that the default provider gives it.
theirs list -cipher-algorithms | sed -n 's/ @ default//p' >names
test "$(sed 's/ @ taes//' ciphers | grep -cxFf names)" = 23
echo "ok list"

seq 40000 >long
key=603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4
iv=f0f1f2f3f4f5f6f7fffffffffffffffe
for bits in 128 192 256; do
    short_key=$(echo $key | cut -c 1-$((bits / 4)))
    for length in 0 16 17 31 32 8197 100001; do
        head -c $length long >plain
        "$release/taes" encrypt --quiet --mode taes --key $short_key --tweak $iv <plain >expected
        theirs enc -provider taes -T-AES-$bits -K $short_key -iv $iv -in plain | cmp - expected
        ours enc -d -T-AES-$bits -K $short_key -iv $iv -nopad -bufsize 81 -in expected | cmp - plain
    done
done
if head -c 15 long | ours enc -T-AES-256 -K $key -iv $iv >/dev/null 2>error; then exit 1; fi
grep -q 'wrong final block length.*at least 16 bytes' error
for mode in ecb cbc cfb cfb8 ofb ctr; do
    ours enc -aes-256-$mode -pbkdf2 -iter 1 -k word -in long | theirs enc -d -aes-256-$mode -pbkdf2 -iter 1 -k word | cmp - long
    theirs enc -aes-256-$mode -pbkdf2 -iter 1 -k word -in long | ours enc -d -aes-256-$mode -pbkdf2 -iter 1 -k word | cmp - long
done
if "$openssl" enc -help 2>&1 | grep -q skeymgmt; then
    theirs enc -aes-256-cbc -K $key -iv $iv -in long >expected
    ours enc -aes-256-cbc -skeymgmt AES -skeyopt hexraw-bytes:$key -iv $iv -in long | cmp - expected
    # The manual's remedy for a mode that we lack.
    theirs enc -aes-256-cfb1 -K $key -iv $iv -in plain >expected
    ours enc -aes-256-cfb1 -propquery provider=default -skeymgmt AES -skeyopt hexraw-bytes:$key -iv $iv -in plain | cmp - expected
fi
echo "ok enc"

# OpenSSL's own users of a cipher: MACs, and formats that carry its IV.
for mac in "-cipher AES-256-CBC CMAC" "-cipher AES-256-GCM -macopt hexiv:$iv GMAC"; do
    theirs mac -macopt hexkey:$key -in long $mac >expected
    ours mac -macopt hexkey:$key -in long $mac | cmp - expected
done
theirs req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -noenc -keyout key.pem -out cert.pem 2>/dev/null
for sides in "ours theirs" "theirs ours"; do
    writer=${sides% *} reader=${sides#* }
    $writer pkey -aes256 -passout pass:word -in key.pem | $reader pkey -passin pass:word | cmp - key.pem
    for cipher in -aes-128-cbc -aes-256-gcm; do
        $writer cms -encrypt -binary $cipher -in long cert.pem | $reader cms -decrypt -binary -inkey key.pem | cmp - long
    done
done
echo "ok mac, pkey and cms"

# Only that they run: `make bench-provider` does the timing.
for options in "T-AES-128" "aes-128-gcm -decrypt" "aes-128-gcm -aead"; do
    ours speed -elapsed -seconds 1 -bytes 1024 -evp $options >speed 2>&1
    tail -n 1 speed | grep -q ' [1-9][0-9.]*k$'
    if grep -i ':error:\|fail' speed; then exit 1; fi
done
echo "ok speed"

# With AES-NI, libssl leaves some suites to a cipher of its own that also makes the MAC.
build tls -lssl
./tls preferred.cnf cert.pem key.pem
OPENSSL_ia32cap='~0x200000000000000' ./tls preferred.cnf cert.pem key.pem
echo "ok TLS and DTLS"
