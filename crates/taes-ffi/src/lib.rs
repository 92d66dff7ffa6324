//! The C interface. `include/taes.h` is generated from this crate, comments included.
//!
//! # Safety
//! Every function has the same contract, which heads the header (see `cbindgen.toml`): pointers
//! are null or valid for their lengths, and handles are null or live. "The contract" in a safety
//! comment means that.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod authenticated;
mod boundary;
mod key;
mod mode;
mod status;
mod stream;
