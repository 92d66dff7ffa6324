//! The ciphers on offer, under OpenSSL's names.

use std::ffi::c_int;
use std::panic::catch_unwind;

use super::context::{self, Context};
use super::{Algorithm, Dispatch, Provider};
use crate::cipher::{Kind, Spec};
use crate::gcm::Gcm;
use crate::param::Param;
use crate::plain::{Blocks, Plain, Stream, Tweaked, Xts};
use crate::release::Walk;

extern "C" fn gettable_params(provider: &Provider) -> *const Param {
    Spec::shown(provider.queue.release).as_ptr()
}

/// OpenSSL passes no provider to this call, so a failure cannot go on the error queue. The contract
/// holds for `params`.
unsafe fn describe(spec: Spec, params: *mut Param) -> c_int {
    let answer = |name: &[u8], param: &mut Param| spec.get(name, param);
    // SAFETY: as the caller promises.
    let all = || unsafe { Param::answer_each(params, Spec::SERVED, Walk::AsGiven, answer) };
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
            Algorithm::new($names, FUNCTIONS)
        },)* Algorithm::END]
    };
}

pub(super) const ALGORITHMS: &[Algorithm] = algorithms! {
    Plain<Tweaked>, Taes, 128, c"T-AES-128";
    Plain<Tweaked>, Taes, 192, c"T-AES-192";
    Plain<Tweaked>, Taes, 256, c"T-AES-256";
    Plain<Blocks>, Ecb, 128, c"AES-128-ECB:2.16.840.1.101.3.4.1.1";
    Plain<Blocks>, Ecb, 192, c"AES-192-ECB:2.16.840.1.101.3.4.1.21";
    Plain<Blocks>, Ecb, 256, c"AES-256-ECB:2.16.840.1.101.3.4.1.41";
    Plain<Blocks>, Cbc, 128, c"AES-128-CBC:AES128:2.16.840.1.101.3.4.1.2";
    Plain<Blocks>, Cbc, 192, c"AES-192-CBC:AES192:2.16.840.1.101.3.4.1.22";
    Plain<Blocks>, Cbc, 256, c"AES-256-CBC:AES256:2.16.840.1.101.3.4.1.42";
    Plain<Stream>, Ofb, 128, c"AES-128-OFB:2.16.840.1.101.3.4.1.3";
    Plain<Stream>, Ofb, 192, c"AES-192-OFB:2.16.840.1.101.3.4.1.23";
    Plain<Stream>, Ofb, 256, c"AES-256-OFB:2.16.840.1.101.3.4.1.43";
    Plain<Stream>, Cfb, 128, c"AES-128-CFB:2.16.840.1.101.3.4.1.4";
    Plain<Stream>, Cfb, 192, c"AES-192-CFB:2.16.840.1.101.3.4.1.24";
    Plain<Stream>, Cfb, 256, c"AES-256-CFB:2.16.840.1.101.3.4.1.44";
    Plain<Stream>, Cfb8, 128, c"AES-128-CFB8";
    Plain<Stream>, Cfb8, 192, c"AES-192-CFB8";
    Plain<Stream>, Cfb8, 256, c"AES-256-CFB8";
    Plain<Stream>, Ctr, 128, c"AES-128-CTR";
    Plain<Stream>, Ctr, 192, c"AES-192-CTR";
    Plain<Stream>, Ctr, 256, c"AES-256-CTR";
    Xts, Xts, 128, c"AES-128-XTS:1.3.111.2.1619.0.1.1";
    Xts, Xts, 256, c"AES-256-XTS:1.3.111.2.1619.0.1.2";
    Gcm, Gcm, 128, c"AES-128-GCM:id-aes128-GCM:2.16.840.1.101.3.4.1.6";
    Gcm, Gcm, 192, c"AES-192-GCM:id-aes192-GCM:2.16.840.1.101.3.4.1.26";
    Gcm, Gcm, 256, c"AES-256-GCM:id-aes256-GCM:2.16.840.1.101.3.4.1.46";
};
