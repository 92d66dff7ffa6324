//! The module's entry point, and the provider's own parameters and reason strings.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;

use taes::Backend;

use super::algorithms::{ALGORITHMS, Algorithm};
use super::queue::Queue;
use super::{Dispatch, Provider};
use crate::error::Reason;
use crate::param::Param;

const OPERATION_CIPHER: c_int = 2;

const FUNCTIONS: &[Dispatch] = &[
    Dispatch(1024, teardown as _),
    Dispatch(1025, gettable_params as _),
    Dispatch(1026, get_params as _),
    Dispatch(1027, query_operation as _),
    Dispatch(1029, get_reason_strings as _),
    Dispatch::END,
];

#[unsafe(no_mangle)]
unsafe extern "C" fn OSSL_provider_init(
    handle: *const c_void,
    offered: *const Dispatch,
    functions: *mut *const Dispatch,
    provider: *mut *mut Provider,
) -> c_int {
    // SAFETY: the contract.
    let Some(queue) = (unsafe { Queue::new(handle, offered) }) else {
        return 0;
    };
    queue.guard(c"OSSL_provider_init", || {
        let build = CString::new(format!("backend {}", Backend::auto().name()));
        let build = build.map_err(|_| Reason::Internal)?;
        // SAFETY: the contract.
        unsafe {
            functions.write(FUNCTIONS.as_ptr());
            provider.write(Box::into_raw(Box::new(Provider { queue, build })));
        }
        Ok(())
    })
}

unsafe extern "C" fn teardown(provider: *mut Provider) {
    // SAFETY: the contract, so it is the box that `OSSL_provider_init` made.
    drop(unsafe { Box::from_raw(provider) });
}

extern "C" fn gettable_params(_: &Provider) -> *const Param {
    const LIST: &[Param] = &[
        Param::text(c"name"),
        Param::text(c"version"),
        Param::text(c"buildinfo"),
        Param::int(c"status"),
        Param::END,
    ];
    LIST.as_ptr()
}

unsafe extern "C" fn get_params(provider: &Provider, params: *mut Param) -> c_int {
    const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\0");
    let answer = |name: &[u8], param: &mut Param| match name {
        b"name" => param.set_text(b"T-AES and AES from taes\0"),
        b"version" => param.set_text(VERSION.as_bytes()),
        b"buildinfo" => param.set_text(provider.build.as_bytes_with_nul()),
        b"status" => param.set_number(1),
        _ => Ok(()),
    };
    // SAFETY: the contract.
    let all = || unsafe { Param::answer_each(params, answer) };
    provider.queue.guard(c"get_params", all)
}

unsafe extern "C" fn query_operation(
    _: &Provider,
    operation: c_int,
    no_cache: *mut c_int,
) -> *const Algorithm {
    // SAFETY: the contract.
    unsafe { no_cache.write(0) };
    match operation {
        OPERATION_CIPHER => ALGORITHMS.as_ptr(),
        _ => ptr::null(),
    }
}

/// `OSSL_ITEM`.
#[repr(C)]
struct Item(u32, *const c_char);

extern "C" fn get_reason_strings(_: *const Provider) -> *const Item {
    const ITEMS: &[Item; Reason::ALL.len() + 1] = &{
        let (mut items, mut i) = ([const { Item(0, ptr::null()) }; _], 0);
        while i < Reason::ALL.len() {
            items[i] = Item(Reason::ALL[i].0 as u32, Reason::ALL[i].1.as_ptr());
            i += 1;
        }
        items
    };
    ITEMS.as_ptr()
}
