#!/bin/sh
# Tests the installed provider under one OpenSSL: through EVP, and with its unchanged programs.
# Usage: openssl.sh OPENSSL_PREFIX MODULESDIR RELEASE, where RELEASE has `taes` and libtaes_ffi.a.
set -eu
tests=$(cd "$(dirname "$0")" && pwd)
release=$(cd "$3" && pwd)
openssl="$1/bin/openssl"
export OPENSSL_MODULES="$2" OPENSSL_CONF=/dev/null
scratch=$(mktemp -d)
server=
trap 'test -z "$server" || kill $server; rm -r "$scratch"' EXIT
cd "$scratch"
"$openssl" version

for program in differential refusals; do
    ${CC:-cc} -std=gnu11 -O1 -Wall -Wextra -Werror -fsanitize=address -I"$1/include" \
        -I"$tests/../../taes-ffi/include" "$tests/$program.c" "$release/libtaes_ffi.a" \
        -L"$1/lib" -Wl,-rpath,"$1/lib" -Wl,-z,now -lcrypto -lm -o $program
    ./$program
    echo "ok $program"
done

# Lazy binding would save the registers on the stack. The emulated CPU has no AES instructions.
${CC:-cc} -std=gnu11 -O1 -Wall -Wextra -Werror -I"$1/include" "$tests/stack.c" \
    -L"$1/lib" -Wl,-rpath,"$1/lib" -Wl,-z,now -lcrypto -o stack
./stack
test "$(uname -m)" != x86_64 || qemu-x86_64 -cpu Nehalem ./stack
echo "ok stack"

# The configuration is the manual's.
sed -n '/^```ini/,/^```$/{/^```/!p}' "$tests/../../../docs/provider.md" >preferred.cnf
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
grep -q 'taes.*at least 16 bytes' error
for mode in ecb cbc cfb cfb8 ofb ctr; do
    ours enc -aes-256-$mode -pbkdf2 -iter 1 -k word -in long | theirs enc -d -aes-256-$mode -pbkdf2 -iter 1 -k word | cmp - long
    theirs enc -aes-256-$mode -pbkdf2 -iter 1 -k word -in long | ours enc -d -aes-256-$mode -pbkdf2 -iter 1 -k word | cmp - long
done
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

# fetch SERVER_CONF CLIENT_CONF OPTION...: gets a file over loopback, into `fetched`.
fetch() {
    server_conf=$1 client_conf=$2
    shift 2
    : >server.log
    OPENSSL_CONF=$server_conf timeout 60 "$openssl" s_server -accept 127.0.0.1:0 -naccept 1 -WWW \
        -cert cert.pem -key key.pem "$@" >server.log 2>&1 </dev/null &
    server=$!
    until address=$(grep -o '127\.0\.0\.1:[0-9]*$' server.log); do
        kill -0 $server
        sleep 0.02
    done
    printf 'GET /long HTTP/1.0\r\n\r\n' | OPENSSL_CONF=$client_conf timeout 60 "$openssl" s_client -quiet \
        -connect "$address" -CAfile cert.pem "$@" 2>client.log | tail -c "$(wc -c <long)" >fetched
    wait $server || true
    server=
}
for sides in "preferred.cnf /dev/null" "/dev/null preferred.cnf"; do
    for suite in "-tls1_3 -ciphersuites TLS_AES_128_GCM_SHA256" "-tls1_3 -ciphersuites TLS_AES_256_GCM_SHA384" \
        "-tls1_2 -cipher ECDHE-ECDSA-AES128-GCM-SHA256" "-tls1_2 -cipher ECDHE-ECDSA-AES256-GCM-SHA384"; do
        fetch $sides $suite
        cmp fetched long || { cat server.log client.log && exit 1; }
    done
    # CBC records are refused. That also shows that libssl takes its ciphers from us.
    fetch $sides -tls1_2 -cipher ECDHE-ECDSA-AES256-SHA384
    test ! -s fetched
    grep -q 'does not serve TLS records in CBC' server.log client.log
done
# The manual's configuration offers no such suite.
if ours ciphers -s -v | grep 'Enc=AES('; then exit 1; fi
echo "ok TLS"
