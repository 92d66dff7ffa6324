#!/bin/sh
# Runs nginx, curl, Node and Python's `cryptography` with and without the manual's configuration.
# Each must load the provider when told to, and do just what it does without it.
# Usage: programs.sh NGINX MODULESDIR
set -eu
tests=$(cd "$(dirname "$0")" && pwd)
nginx=$1
scratch=$(mktemp -d)
server=
trap 'test -z "$server" || kill $server; rm -r "$scratch"' EXIT
cd "$scratch"
# Each program has an OpenSSL of its own, so only the configuration can say where the module is.
unset OPENSSL_MODULES
"$tests/configuration.sh" "$2" >with.cnf
: >without.cnf

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
    -noenc -keyout key.pem -out cert.pem 2>/dev/null
seq 40000 >long

# Starts nginx, with its default ciphers, on a free port.
serve() {
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    cat >nginx.conf <<END
daemon off; pid nginx.pid;
$(test "$(id -u)" != 0 || echo "user root;")
events {}
http {
    access_log off;
    $(for kind in client_body proxy fastcgi scgi uwsgi; do echo "${kind}_temp_path temporary;"; done)
    server { listen 127.0.0.1:$port ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; root .; }
}
END
    rm -f nginx.pid
    OPENSSL_CONF=$1.cnf "$nginx" -p "$scratch/" -c nginx.conf -e nginx.log &
    server=$!
    until test -s nginx.pid; do
        kill -0 $server
        sleep 0.02
    done
}

# fetch CONFIGURATION SUITE OPTION...: gets a file, and checks that SUITE was chosen.
fetch() {
    configuration=$1 suite=$2
    shift 2
    OPENSSL_CONF=$configuration.cnf curl --disable --noproxy '*' --max-time 60 --silent --verbose --fail --cacert cert.pem \
        "$@" -o fetched "https://127.0.0.1:$port/long" 2>curl.log || { cat curl.log nginx.log && exit 1; }
    cmp fetched long
    grep -q "SSL connection using .* / $suite" curl.log
}

gcm=ECDHE-ECDSA-AES256-GCM-SHA384
for server_side in with without; do
    serve $server_side
    test "$(grep -q '/taes\.so$' /proc/$server/maps && echo with || echo without)" = $server_side
    for client_side in with without; do
        fetch $client_side TLS_AES_128_GCM_SHA256 --tlsv1.3 --tls13-ciphers TLS_AES_128_GCM_SHA256
        for first in $gcm ECDHE-ECDSA-AES256-SHA384 ECDHE-ECDSA-AES128-SHA256 ECDHE-ECDSA-AES128-SHA; do
            fetch $client_side $first --tls-max 1.2 --ciphers $first:$gcm
        done
    done
    kill $server
    wait $server
    server=
    test ! -s nginx.log || { cat nginx.log && exit 1; }
done
echo "ok nginx and curl"

# Each script first prints whether the module is loaded, and then what it saw.
for program in "node $tests/program.js" "/usr/bin/python3 $tests/program.py"; do
    for side in with without; do
        OPENSSL_CONF=$side.cnf $program >$side.log
        test "$(head -n 1 $side.log)" = $side
    done
    tail -n +2 with.log >seen
    tail -n +2 without.log | diff - seen
    echo "ok ${program%% *}"
done
