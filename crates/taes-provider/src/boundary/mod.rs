//! The functions that OpenSSL calls. They turn its pointers into references, and catch panics.
//!
//! # Safety
//! libcrypto calls each `extern` function here as provider-base(7) or provider-cipher(7) lays down.
//! "The contract" in a safety comment means that. The numbers and layouts are those of its
//! `core.h` and `core_dispatch.h`, which do not change between versions.

mod algorithms;
mod context;
mod keys;
mod provider;
mod queue;

use std::ffi::{CStr, CString, c_char, c_int};
use std::{mem, ptr};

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

    /// `table` goes on up to its end mark, and `F` is the type of the function with this number.
    unsafe fn find<F>(table: *const Self, number: c_int) -> Option<F> {
        // SAFETY: as the caller promises.
        unsafe {
            let entries = (0..).map(|index| &*table.add(index));
            let mut entries = entries.take_while(|entry| entry.0 != 0);
            let entry = entries.find(|entry| entry.0 == number)?;
            Some(mem::transmute_copy(&entry.1))
        }
    }
}

/// `OSSL_ALGORITHM`.
#[repr(C)]
struct Algorithm {
    names: *const c_char,
    properties: *const c_char,
    functions: *const Dispatch,
    description: *const c_char,
}

impl Algorithm {
    const END: Self = Self {
        names: ptr::null(),
        properties: ptr::null(),
        functions: ptr::null(),
        description: ptr::null(),
    };

    const fn new(names: &'static CStr, functions: &'static [Dispatch]) -> Self {
        Self {
            names: names.as_ptr(),
            properties: c"provider=taes".as_ptr(),
            functions: functions.as_ptr(),
            description: ptr::null(),
        }
    }
}
