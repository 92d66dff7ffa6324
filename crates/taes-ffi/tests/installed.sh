#!/bin/sh
# Builds the example and the C tests against an installed library, and runs them under valgrind.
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
echo "ok taes"

warnings="-Wall -Wextra -Wpedantic -Werror"
shared=$(pkg-config --cflags --libs taes)
static=$(pkg-config --static --cflags --libs taes | sed 's/-ltaes/-l:libtaes.a/')
memcheck="valgrind --quiet --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=all"

${CC:-cc} -std=c99 $warnings "$source/examples/example.c" $shared -o example-c
${CC:-cc} -std=c99 $warnings "$source/examples/example.c" $static -o example-static
${CXX:-c++} -std=c++11 $warnings -x c++ "$source/examples/example.c" $shared -o example-c++
readelf -d example-c | grep -q 'libtaes\.so\.0'
if readelf -d example-static | grep libtaes; then exit 1; fi
for program in example-c example-static example-c++; do
    $memcheck ./$program >$program.txt
    diff "$source/examples/example.txt" $program.txt
    echo "ok $program"
done

for program in answers misuse; do
    ${CC:-cc} -std=c99 $warnings "$source/tests/$program.c" $shared -o $program
    # valgrind hides VAES, so only the first run is on the backend that users get.
    ./$program
    $memcheck ./$program
    echo "ok $program"
done
