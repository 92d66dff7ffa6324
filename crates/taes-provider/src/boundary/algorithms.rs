//! The ciphers on offer, under OpenSSL's names.

use std::ffi::{c_char, c_int};
use std::panic::catch_unwind;
use std::ptr;

use super::context::{self, Context};
use super::{Dispatch, Provider};
use crate::cipher::{Kind, Spec};
use crate::gcm::Gcm;
use crate::param::Param;
use crate::plain::Plain;

/// `OSSL_ALGORITHM`.
#[repr(C)]
pub struct Algorithm {
    names: *const c_char,
    properties: *const c_char,
    functions: *const Dispatch,
    description: *const c_char,
}

extern "C" fn gettable_params(_: *const Provider) -> *const Param {
    Spec::GETTABLE.as_ptr()
}

/// OpenSSL passes no provider to this call, so a failure cannot go on the error queue. The contract
/// holds for `params`.
unsafe fn describe(spec: Spec, params: *mut Param) -> c_int {
    // SAFETY: as the caller promises.
    let all = || unsafe { Param::answer_each(params, |name, param| spec.get(name, param)) };
    catch_unwind(all).is_ok_and(|result| result.is_ok()).into()
}

/// OpenSSL does not tell `newctx` and `get_params` which cipher it means, so each has its own.
macro_rules! algorithms {
    ($($cipher:ty, $kind:ident, $bits:literal, $names:literal;)*) => {
        &[$({
            const SPEC: Spec = Spec { kind: Kind::$kind, bits: $bits };
            extern "C" fn new(provider: &Provider) -> *mut Context<$cipher> {
                context::new(provider, SPEC)
            }
            unsafe extern "C" fn get_params(params: *mut Param) -> c_int {
                // SAFETY: the contract.
                unsafe { describe(SPEC, params) }
            }
            const FUNCTIONS: &[Dispatch] = &[
                Dispatch(1, new as _),
                Dispatch(2, context::init::<$cipher, true> as _),
                Dispatch(3, context::init::<$cipher, false> as _),
                Dispatch(4, context::update::<$cipher> as _),
                Dispatch(5, context::finish::<$cipher> as _),
                Dispatch(6, context::raw::<$cipher> as _),
                Dispatch(7, context::free::<$cipher> as _),
                Dispatch(8, context::duplicate::<$cipher> as _),
                Dispatch(9, get_params as _),
                Dispatch(10, context::get::<$cipher> as _),
                Dispatch(11, context::set::<$cipher> as _),
                Dispatch(12, gettable_params as _),
                Dispatch(13, context::gettable::<$cipher> as _),
                Dispatch(14, context::settable::<$cipher> as _),
                Dispatch::END,
            ];
            Algorithm {
                names: $names.as_ptr(),
                properties: c"provider=taes".as_ptr(),
                functions: FUNCTIONS.as_ptr(),
                description: ptr::null(),
            }
        },)* Algorithm {
            names: ptr::null(),
            properties: ptr::null(),
            functions: ptr::null(),
            description: ptr::null(),
        }]
    };
}

pub const ALGORITHMS: &[Algorithm] = algorithms! {
    Plain, Taes, 128, c"T-AES-128";
    Plain, Taes, 192, c"T-AES-192";
    Plain, Taes, 256, c"T-AES-256";
    Plain, Ecb, 128, c"AES-128-ECB:2.16.840.1.101.3.4.1.1";
    Plain, Ecb, 192, c"AES-192-ECB:2.16.840.1.101.3.4.1.21";
    Plain, Ecb, 256, c"AES-256-ECB:2.16.840.1.101.3.4.1.41";
    Plain, Cbc, 128, c"AES-128-CBC:AES128:2.16.840.1.101.3.4.1.2";
    Plain, Cbc, 192, c"AES-192-CBC:AES192:2.16.840.1.101.3.4.1.22";
    Plain, Cbc, 256, c"AES-256-CBC:AES256:2.16.840.1.101.3.4.1.42";
    Plain, Ofb, 128, c"AES-128-OFB:2.16.840.1.101.3.4.1.3";
    Plain, Ofb, 192, c"AES-192-OFB:2.16.840.1.101.3.4.1.23";
    Plain, Ofb, 256, c"AES-256-OFB:2.16.840.1.101.3.4.1.43";
    Plain, Cfb, 128, c"AES-128-CFB:2.16.840.1.101.3.4.1.4";
    Plain, Cfb, 192, c"AES-192-CFB:2.16.840.1.101.3.4.1.24";
    Plain, Cfb, 256, c"AES-256-CFB:2.16.840.1.101.3.4.1.44";
    Plain, Cfb8, 128, c"AES-128-CFB8";
    Plain, Cfb8, 192, c"AES-192-CFB8";
    Plain, Cfb8, 256, c"AES-256-CFB8";
    Plain, Ctr, 128, c"AES-128-CTR";
    Plain, Ctr, 192, c"AES-192-CTR";
    Plain, Ctr, 256, c"AES-256-CTR";
    Plain, Xts, 128, c"AES-128-XTS:1.3.111.2.1619.0.1.1";
    Plain, Xts, 256, c"AES-256-XTS:1.3.111.2.1619.0.1.2";
    Gcm, Gcm, 128, c"AES-128-GCM:id-aes128-GCM:2.16.840.1.101.3.4.1.6";
    Gcm, Gcm, 192, c"AES-192-GCM:id-aes192-GCM:2.16.840.1.101.3.4.1.26";
    Gcm, Gcm, 256, c"AES-256-GCM:id-aes256-GCM:2.16.840.1.101.3.4.1.46";
};
