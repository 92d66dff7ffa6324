//! Keys and single blocks.

use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::sync::Arc;

use taes::{Aes, Backend, Block};

use crate::boundary::{Result, Span, create, destroy, guard, shared, store};
use crate::status::Status;

/// An expanded key, on one backend.
pub struct Key {
    aes: Arc<Aes>,
    backend: CString,
}

impl Key {
    fn new(aes: Aes) -> Self {
        Self {
            backend: CString::new(aes.backend().name()).expect("names have no zero byte"),
            aes: Arc::new(aes),
        }
    }

    /// A share in the key schedule, which outlives the handle. `key` is null or live.
    pub(crate) unsafe fn share(key: *const Key) -> Result<Arc<Aes>> {
        // SAFETY: as the caller promises.
        Ok(unsafe { shared(key) }?.aes.clone())
    }
}

/// Expands a key of 16, 24 or 32 bytes. `backend` is NULL for the automatic choice, or one of the
/// names that `taes backends` lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_new(
    bytes: *const u8,
    len: usize,
    backend: *const c_char,
    key: *mut *mut Key,
) -> Status {
    // SAFETY: the contract, and `backend` is a C string.
    unsafe {
        create(key, || {
            let backend = match backend.is_null() {
                true => Backend::auto(),
                false => Backend::by_name(&CStr::from_ptr(backend).to_string_lossy())?,
            };
            let bytes = Span(bytes, len).read()?;
            Ok(Key::new(Aes::with_backend(bytes, backend)?))
        })
    }
}

/// Makes the key of the T-AES block cipher under one 16-byte tweak. Every mode takes it, but that
/// is for study: a tweak is neither a nonce nor an independent key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_tweaked(
    key: *const Key,
    tweak: *const u8,
    tweak_len: usize,
    tweaked: *mut *mut Key,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        create(tweaked, || {
            let tweak = Span(tweak, tweak_len).block()?;
            Ok(Key::new(shared(key)?.aes.tweaked(&tweak)))
        })
    }
}

/// The name of the key's backend, valid until the key is freed. NULL if `key` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_backend(key: *const Key) -> *const c_char {
    // SAFETY: the contract.
    unsafe { shared(key) }.map_or(ptr::null(), |key| key.backend.as_ptr())
}

/// Frees a key. Its schedule is wiped once no mode uses it. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_free(key: *mut Key) {
    // SAFETY: the contract.
    unsafe { destroy(key) }
}

/// The contract holds for the pointers, each with a length of 16.
unsafe fn one_block(
    key: *const Key,
    input: *const u8,
    output: *mut u8,
    cipher: fn(&Aes, &mut Block),
) -> Status {
    // SAFETY: as the caller promises. The input is copied before the output is borrowed.
    guard(|| unsafe {
        let (key, output) = (shared(key)?, output.cast::<Block>());
        store(output, Span(input, 16).block()?)?;
        cipher(&key.aes, &mut *output);
        Ok(())
    })
}

/// Encrypts one block of 16 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_block_encrypt(
    key: *const Key,
    input: *const u8,
    output: *mut u8,
) -> Status {
    // SAFETY: the contract.
    unsafe { one_block(key, input, output, Aes::encrypt_block) }
}

/// Decrypts one block of 16 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_block_decrypt(
    key: *const Key,
    input: *const u8,
    output: *mut u8,
) -> Status {
    // SAFETY: the contract.
    unsafe { one_block(key, input, output, Aes::decrypt_block) }
}
