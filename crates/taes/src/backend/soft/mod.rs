//! The backends that need no AES instructions.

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
