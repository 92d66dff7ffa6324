//! Files for the `taes` toolkit.

pub mod sealed;
