//! The module's entry point, and the provider's own parameters.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr;

use taes::Backend;

use super::algorithms::ALGORITHMS;
use super::keys::MANAGERS;
use super::queue::{Handle, Queue};
use super::{Algorithm, Dispatch, Provider};
use crate::error::Cause;
use crate::param::Param;
use crate::release::{Release, Walk};

const OPERATION_CIPHER: c_int = 2;
const OPERATION_SECRET_KEYS: c_int = 15;

const GETTABLE: &[Param] = &[
    Param::text(c"name"),
    Param::text(c"version"),
    Param::text(c"buildinfo"),
    Param::int(c"status"),
    Param::END,
];

const FUNCTIONS: &[Dispatch] = &[
    Dispatch(1024, teardown as _),
    Dispatch(1025, gettable_params as _),
    Dispatch(1026, get_params as _),
    Dispatch(1027, query_operation as _),
    Dispatch::END,
];

/// Asks libcrypto for its version. The arguments are those of `OSSL_provider_init`.
unsafe fn release(handle: Handle, offered: *const Dispatch) -> Option<Release> {
    type GetParams = unsafe extern "C" fn(Handle, *mut Param) -> c_int;
    let mut version: *const c_char = c"".as_ptr();
    // SAFETY: as the caller promises. The answer is a constant string of libcrypto's.
    unsafe {
        let question = Param::text(c"openssl-version").with(&raw mut version, 0);
        Dispatch::find::<GetParams>(offered, 2)?(handle, [question, Param::END].as_mut_ptr());
        Release::parse(CStr::from_ptr(version).to_str().ok()?)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn OSSL_provider_init(
    handle: Handle,
    offered: *const Dispatch,
    functions: *mut *const Dispatch,
    provider: *mut *mut Provider,
) -> c_int {
    // SAFETY: the contract.
    let queue = unsafe { release(handle, offered).and_then(|r| Queue::new(handle, offered, r)) };
    let Some(queue) = queue else {
        return 0;
    };
    queue.guard(c"OSSL_provider_init", || {
        let build = CString::new(format!("backend {}", Backend::auto().name()));
        let build = build.map_err(|_| Cause::Internal)?;
        // SAFETY: the contract.
        unsafe {
            functions.write(FUNCTIONS.as_ptr());
            provider.write(Box::into_raw(Box::new(Provider { queue, build })));
        }
        Ok(())
    })
}

/// Drops the box that `OSSL_provider_init` made.
extern "C" fn teardown(_: Option<Box<Provider>>) {}

extern "C" fn gettable_params(_: &Provider) -> *const Param {
    GETTABLE.as_ptr()
}

unsafe extern "C" fn get_params(provider: &Provider, params: *mut Param) -> c_int {
    let version = CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes());
    let answer = |name: &[u8], param: &mut Param| match name {
        b"name" => param.set_text(c"T-AES and AES from taes"),
        b"version" => param.set_text(version.unwrap_or_default()),
        b"buildinfo" => param.set_text(&provider.build),
        b"status" => param.set_int(1),
        _ => Ok(()),
    };
    // SAFETY: the contract.
    let all = || unsafe { Param::answer_each(params, GETTABLE, Walk::AsGiven, answer) };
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
        OPERATION_SECRET_KEYS => MANAGERS.as_ptr(),
        _ => ptr::null(),
    }
}
