#!/bin/sh
# Fails if a compiled library holds a copy of an intrinsic or of a kernel's helper. Such a copy was
# compiled without its caller's CPU features, and is called once for each instruction.
set -eu

out_of_line() {
    symbols=$(nm --demangle --defined-only "$1" 2>/dev/null) || true
    case $symbols in
    *::*) ;;
    *) echo "$1 has no Rust symbols to check; build it without stripping" >&2 && exit 2 ;;
    esac
    # Asking what the CPU has is done once, and rightly out of line.
    printf '%s\n' "$symbols" | grep -vE '::_xgetbv$|::init_get::' |
        grep -E ' [tTwW] .*(core_arch::|hardware::(kernel|lanes|gfni|partial)::)' || [ $? = 1 ]
}

# The control, which needs an x86-64 host: this mistake must be seen.
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
rustc --edition 2024 --crate-type lib --emit obj -O -o "$scratch/control.o" - <<'END'
use core::arch::x86_64::{__m128i, _mm_aesenc_si128};
#[inline(never)]
pub unsafe fn round(state: __m128i) -> __m128i { unsafe { _mm_aesenc_si128(state, state) } }
END
if [ -z "$(out_of_line "$scratch/control.o")" ]; then
    echo "the check does not see an intrinsic that is out of line" >&2
    exit 1
fi

for library; do
    found=$(out_of_line "$library")
    if [ -n "$found" ]; then
        printf '%s\n' "$library calls these out of line; see crates/taes/src/backend/hardware/kernel/mod.rs:" "$found" >&2
        exit 1
    fi
    echo "$library: every kernel is inlined"
done
