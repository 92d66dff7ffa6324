//! Where OpenSSL's pointers become Rust's references, and where panics stop.
//!
//! # Safety
//! libcrypto calls each `extern` function here as provider-base(7) or provider-cipher(7) lays down.
//! "The contract" in a safety comment means that. The numbers and layouts are those of its
//! `core.h` and `core_dispatch.h`, which do not change between versions.

mod algorithms;
mod buffers;
mod context;
mod param;
mod provider;
mod queue;

pub use buffers::Buffers;
pub use param::Param;

use std::ffi::c_int;
use std::ptr;

/// `OSSL_DISPATCH`: a function, and the number that says which it is.
#[repr(C)]
struct Dispatch(c_int, *const ());

impl Dispatch {
    const END: Self = Self(0, ptr::null());
}
