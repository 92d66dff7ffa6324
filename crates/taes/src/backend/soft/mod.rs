//! The backends that need no AES instructions.

mod bitsliced;
mod compact;
mod table;

pub(super) use bitsliced::Bitsliced;
pub(super) use compact::Compact;
pub(super) use table::Table;
