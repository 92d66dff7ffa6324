//! Keys and single blocks.

use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::Arc;

use taes::mode::internals::Blank;
use taes::{Aes, Backend, Block};

use crate::boundary::{
    Result, Span, boxed, create_by, exclusive, filled, guard, release, shared, store,
};
use crate::lender::Lender;
use crate::status::Status;

/// An expanded key, on one backend.
pub struct Key(pub(crate) Lender<Aes>);

/// The key for a mode to keep. The contract holds for the handle.
pub(crate) unsafe fn loan(key: *const Key) -> Result<Arc<Aes>> {
    // SAFETY: as the caller promises.
    Ok(unsafe { shared(key) }?.0.lend())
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
        create_by(key, || {
            let backend = match backend.is_null() {
                true => Backend::auto(),
                false => Backend::by_name(&CStr::from_ptr(backend).to_string_lossy())?,
            };
            let bytes = Span::new(bytes, len)?.read();
            let blank = || Key(Lender::new(Aes::blank(backend)));
            filled(blank, |key| Ok(key.0.own.set_key(bytes)?))
        })
    }
}

/// Replaces the key with one of 16, 24 or 32 bytes, on the same backend. It allocates nothing.
/// Whatever was made from the old key keeps the old key. On failure the handle is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_set(key: *mut Key, bytes: *const u8, len: usize) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let (Key(key), bytes) = (exclusive(key)?, Span::new(bytes, len)?.read());
        key.replace(|aes| Ok(aes.set_key(bytes)?))
    })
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
        create_by(tweaked, || {
            let tweak = Span::new(tweak, tweak_len)?.block()?;
            let aes = &shared(key)?.0.own;
            Ok(Box::into_raw(boxed(|| {
                Key(Lender::new(aes.tweaked(&tweak)))
            })))
        })
    }
}

/// The most bytes that a key's round keys take: AES-256 has 15 of 16 bytes.
#[expect(dead_code, reason = "it is for the header")]
pub const TAES_ROUND_KEYS_MAX: usize = 240;

/// Copies out the 11, 13 or 15 round keys in FIPS 197's order, for hardware that leaves key
/// expansion to its host, and stores their length in `*written`. They are as secret as the key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_round_keys(
    key: *const Key,
    output: *mut u8,
    capacity: usize,
    written: *mut usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        store(written, 0)?;
        let keys = shared(key)?.0.own.round_keys().as_flattened();
        let output = Span::new(output, capacity)?
            .write(&[])?
            .get_mut(..keys.len());
        output
            .ok_or(Status::TAES_ERROR_OUTPUT_LENGTH)?
            .copy_from_slice(keys);
        store(written, keys.len())
    })
}

/// [`Backend::NAMES`] as C strings.
static NAMES: [[u8; 16]; Backend::NAMES.len()] = {
    let (mut names, mut i) = ([[0; 16]; _], 0);
    while i < Backend::NAMES.len() {
        let name = Backend::NAMES[i].as_bytes();
        assert!(name.len() < 16);
        names[i].split_at_mut(name.len()).0.copy_from_slice(name);
        i += 1;
    }
    names
};

/// The name of the key's backend, valid until the key is freed. NULL if `key` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_backend(key: *const Key) -> *const c_char {
    // SAFETY: the contract.
    let name = unsafe { shared(key) }.map(|key| key.0.own.backend().name());
    let index = Backend::NAMES
        .iter()
        .position(|&each| name.is_ok_and(|name| name == each));
    index.map_or(ptr::null(), |index| NAMES[index].as_ptr().cast())
}

/// Frees a key. Its schedule is wiped once no mode uses it. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_free(key: *mut Key) {
    // SAFETY: the contract.
    unsafe { release(key) }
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
        store(output, Span::new(input, 16)?.block()?)?;
        cipher(&key.0.own, &mut *output);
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
