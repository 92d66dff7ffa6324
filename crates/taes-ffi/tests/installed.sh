#!/bin/sh
# Builds the examples and the C tests against an installed library, and runs them under valgrind
# and AddressSanitizer.
# Usage: installed.sh PREFIX
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
export PKG_CONFIG_PATH="$1/lib/pkgconfig" LD_LIBRARY_PATH="$1/lib"
test "$(ls "$1/bin")" = taes
grep -q '^\.TH' "$1/share/man/man1/taes.1"
mkdir "$1/work"
cd "$1/work"

# The command does its main job away from the checkout: FIPS 197's example is T-AES with no tweak.
key=000102030405060708090a0b0c0d0e0f
printf '\000\021\042\063\104\125\146\167\210\231\252\273\314\335\356\377' |
    "$1/bin/taes" encrypt --mode taes --key $key --tweak 00000000000000000000000000000000 >block
test "$(od -An -tx1 block | tr -d ' ')" = 69c4e0d86a7b0430d8cdb78070b4c55a
test "$("$1/bin/taes" --version)" = "taes $(pkg-config --modversion taes)"
echo "ok taes"

warnings="-Wall -Wextra -Wpedantic -Werror"
shared=$(pkg-config --cflags --libs taes)
static=$(pkg-config --static --cflags --libs taes | sed 's/-ltaes/-l:libtaes.a/')
memcheck="valgrind --quiet --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=all"
sanitizers="-fsanitize=address,undefined -fno-sanitize-recover=all"

${CC:-cc} -std=c99 $warnings "$source/examples/example.c" $shared -o example-c
${CC:-cc} -std=c99 $warnings "$source/examples/example.c" $static -o example-static
${CXX:-c++} -std=c++11 $warnings -x c++ "$source/examples/example.c" $shared -o example-c++
${CC:-cc} -std=c99 $warnings $sanitizers "$source/examples/example.c" $shared -o example-sanitized
readelf -d example-c | grep -q 'libtaes\.so\.0'
if readelf -d example-static | grep libtaes; then exit 1; fi
for run in "$memcheck ./example-c" "$memcheck ./example-static" "$memcheck ./example-c++" \
    ./example-sanitized; do
    $run >example.txt
    diff "$source/examples/example.txt" example.txt
    echo "ok ${run##*/}"
done

# What C seals the command opens, and the reverse.
${CC:-cc} -std=c99 $warnings $sanitizers "$source/examples/seal.c" $shared -o seal
export PASSWORD="crème brûlée"
seq 30000 >plain
./seal <plain >from-c.taes
"$1/bin/taes" decrypt --password-env PASSWORD <from-c.taes >opened
cmp plain opened
"$1/bin/taes" encrypt --password-env PASSWORD <plain >from-command.taes
./seal 0 <from-command.taes >opened
cmp plain opened
./seal 100000 <from-command.taes >opened
tail -c +100001 plain | cmp - opened
if PASSWORD=creme ./seal 0 <from-c.taes >opened 2>error; then exit 1; fi
grep -q 'wrong secret' error
test ! -s opened
echo "ok seal"

for program in answers fork misuse sealed; do
    ${CC:-cc} -std=c99 $warnings "$source/tests/$program.c" $shared -o $program
    ${CC:-cc} -std=c99 $warnings $sanitizers "$source/tests/$program.c" $shared -o $program-sanitized
    # valgrind sees into the library but hides VAES, so only the first run is on the users' backend.
    (cd "$source/../taes-file/tests" && "$1/work/$program-sanitized" && $memcheck "$1/work/$program")
    echo "ok $program"
done
