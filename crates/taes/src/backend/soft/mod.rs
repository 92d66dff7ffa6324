//! The backends that need no AES instructions.
//!
//! `bitsliced` is one of three engines, by what the CPU has:
//!
//! | Engine | Runs on | Many blocks | Up to four, and serial modes | GHASH |
//! |---|---|---|---|---|
//! | `Vectors` | SSSE3, NEON, WebAssembly's SIMD | the circuit on 8 blocks, or 16 with AVX2 | byte shuffles | byte shuffles |
//! | `Bitsliced` | other 64-bit CPUs | the circuit on 4 blocks | the circuit | integer products |
//! | `Pair` | other 32-bit CPUs | the circuit on 2 blocks | the circuit | integer products |
//!
//! The circuit's speed depends on how the compiler orders and spills its gates, so time both directions
//! after any change to it.

#[cfg_attr(small, allow(dead_code, reason = "only `Pair` runs there"))]
mod bitsliced;
mod compact;
mod expand;
mod table;
#[cfg(vectors)]
mod vector;

#[cfg(any(test, not(small)))]
pub(super) use bitsliced::Bitsliced;
#[cfg(any(small, test, feature = "internals"))]
pub(super) use bitsliced::Pair;
pub(super) use compact::Compact;
pub(super) use table::Table;

/// The engine of the `bitsliced` backend: on vectors if the CPU can shuffle their bytes, and
/// otherwise on integers.
#[cfg(not(small))]
pub(super) fn constant_time() -> &'static dyn super::Engine {
    #[cfg(vectors)]
    if let Some(engine) = vector::detect() {
        return engine;
    }
    &Bitsliced
}
