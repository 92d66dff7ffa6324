//! The functions that OpenSSL calls. They turn its pointers into references, and catch panics.
//!
//! # Safety
//! libcrypto calls each `extern` function here as provider-base(7) or provider-cipher(7) lays down.
//! "The contract" in a safety comment means that. The numbers and layouts are those of its
//! `core.h` and `core_dispatch.h`, which do not change between versions.

mod algorithms;
mod context;
mod provider;
mod queue;

use std::ffi::{CString, c_int};
use std::ptr;

/// One loading of the module. OpenSSL keeps it until the last cipher context is gone.
struct Provider {
    queue: queue::Queue,
    build: CString,
}

/// `OSSL_DISPATCH`: a function, and the number that says which it is.
#[repr(C)]
struct Dispatch(c_int, *const ());

impl Dispatch {
    const END: Self = Self(0, ptr::null());
}
