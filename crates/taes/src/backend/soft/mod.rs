//! The backends that need no AES instructions.

#[cfg_attr(small, allow(dead_code, reason = "only `Pair` runs there"))]
mod bitsliced;
mod compact;
mod expand;
mod table;

#[cfg(any(test, not(small)))]
pub(super) use bitsliced::Bitsliced;
#[cfg(any(small, test, feature = "internals"))]
pub(super) use bitsliced::Pair;
pub(super) use compact::Compact;
pub(super) use table::Table;
