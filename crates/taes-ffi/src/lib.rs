//! The C interface. `include/taes.h` is generated from this crate, comments included.
//!
//! # Safety
//! Every function has the same contract, which heads the header (see `cbindgen.toml`): pointers
//! are null or valid for their lengths, and handles are null or live. "The contract" in a safety
//! comment means that.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod authenticated;
mod boundary;
mod callback;
mod gcm_stream;
mod hctr2;
mod key;
mod lender;
mod many;
mod mode;
mod pointers;
mod sealed;
mod sealed_status;
mod sealed_stream;
mod status;
mod stream;
mod usual;

use std::ffi::c_char;

/// The version of the library that is running, such as "0.2.0". TAES_VERSION is the header's.
#[unsafe(no_mangle)]
pub extern "C" fn taes_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
