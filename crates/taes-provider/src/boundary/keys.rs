//! AES keys as `EVP_SKEY` objects, by provider-skeymgmt(7).
//!
//! libcrypto gives such a key only to a cipher of the same provider. It gets the bytes through
//! [`export`], and calls the cipher's ordinary `init` with them.

use std::ffi::{c_int, c_void};

use zeroize::Zeroizing;

use super::{Algorithm, Dispatch, Provider};
use crate::param::Param;

/// `OSSL_SKEYMGMT_SELECT_SECRET_KEY`.
const SECRET: c_int = 2;

const RAW_BYTES: Param = Param::octets(c"raw-bytes");
const SETTABLE: &[Param] = &[RAW_BYTES, Param::END];

const FUNCTIONS: &[Dispatch] = &[
    Dispatch(1, free as _),
    Dispatch(2, import as _),
    Dispatch(3, export as _),
    Dispatch(6, settable as _),
    Dispatch::END,
];

pub(super) const MANAGERS: &[Algorithm] = &[
    Algorithm::new(c"AES:2.16.840.1.101.3.4.1", FUNCTIONS),
    Algorithm::END,
];

type Key = Zeroizing<Vec<u8>>;

extern "C" fn free(_: Option<Box<Key>>) {}

unsafe extern "C" fn import(
    Provider { queue, .. }: &Provider,
    selection: c_int,
    params: *const Param,
) -> Option<Box<Key>> {
    let mut key = None;
    let take = |name: &[u8], param: &Param| {
        if let (b"raw-bytes", Ok(bytes)) = (name, param.bytes(32))
            && matches!(bytes.len(), 16 | 24 | 32)
        {
            key = Some(Box::new(Key::new(bytes.to_vec())));
        }
        Ok(())
    };
    if selection & SECRET != 0 {
        let walk = queue.release.walk();
        // SAFETY: the contract.
        let all = || unsafe { Param::take_each(params, SETTABLE, walk, take) };
        queue.guard(c"import", all);
    }
    key
}

unsafe extern "C" fn export(
    key: &Key,
    selection: c_int,
    receive: unsafe extern "C" fn(*const Param, *mut c_void) -> c_int,
    receiver: *mut c_void,
) -> c_int {
    if selection & SECRET == 0 {
        return 0;
    }
    // SAFETY: the contract. The receiver only reads the bytes, which last as long as the key.
    unsafe {
        let bytes = RAW_BYTES.with(key.as_ptr().cast_mut(), key.len());
        receive([bytes, Param::END].as_ptr(), receiver)
    }
}

extern "C" fn settable(_: *const Provider) -> *const Param {
    SETTABLE.as_ptr()
}
