#!/bin/sh
# Checks that `make install` takes its files from CARGO_TARGET_DIR. Stand-ins spare a second build.
# Usage: target-dir.sh SCRATCH, from the top of the checkout.
set -eu
mkdir -p "$1/release"
for file in taes libtaes_ffi.a libtaes_ffi.so; do
    printf '#!/bin/sh\necho stand-in\n' | install /dev/stdin "$1/release/$file"
done
CARGO_TARGET_DIR="$1" MAKEFLAGS='' make -s install BUILD_FOR_INSTALL=true PREFIX="$1/prefix"
for file in bin/taes lib/libtaes.a lib/libtaes.so share/man/man1/taes.1; do
    grep -q stand-in "$1/prefix/$file"
done
# A space in the prefix must not split a flag.
prefix="$1/prefix"
eval "set -- $(PKG_CONFIG_PATH="$prefix/lib/pkgconfig" pkg-config --cflags --libs taes)"
test "$1|$2" = "-I$prefix/include|-L$prefix/lib"
echo "ok CARGO_TARGET_DIR"
