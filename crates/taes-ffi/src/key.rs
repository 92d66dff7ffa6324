//! Keys and single blocks.

use std::borrow::Borrow;
use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::Arc;

use taes::{Aes, Backend, Block};

use crate::boundary::{Result, Span, create_by, guard, not_null, shared, store};
use crate::status::Status;

/// An expanded key, on one backend.
pub struct Key(pub(crate) Aes);

/// A mode's share in a key, which outlives C's. A handle is itself such a share.
pub(crate) struct Share(Arc<Key>);

impl Borrow<Aes> for Share {
    fn borrow(&self) -> &Aes {
        &self.0.0
    }
}

impl Key {
    /// `Arc::new` would first copy the schedule once more on the stack.
    #[inline(always)]
    fn handle(aes: Aes) -> *mut Key {
        let handle = Arc::into_raw(Arc::<Key>::new_uninit())
            .cast::<Key>()
            .cast_mut();
        // SAFETY: the memory is new, so it has no other share.
        unsafe { handle.write(Key(aes)) };
        handle
    }

    /// `key` is null or live.
    pub(crate) unsafe fn share(key: *const Key) -> Result<Share> {
        not_null(key)?;
        // SAFETY: a live key came from `Arc::into_raw`, and C keeps the count that it had.
        unsafe {
            Arc::increment_strong_count(key);
            Ok(Share(Arc::from_raw(key)))
        }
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
        create_by(key, || {
            let backend = match backend.is_null() {
                true => Backend::auto(),
                false => Backend::by_name(&CStr::from_ptr(backend).to_string_lossy())?,
            };
            let bytes = Span::new(bytes, len)?.read();
            Ok(Aes::with_backend(bytes, backend).map(Key::handle)?)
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
        create_by(tweaked, || {
            let tweak = Span::new(tweak, tweak_len)?.block()?;
            Ok(Key::handle(shared(key)?.0.tweaked(&tweak)))
        })
    }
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
    let name = unsafe { shared(key) }.map(|key| key.0.backend().name());
    let index = Backend::NAMES
        .iter()
        .position(|&each| name.is_ok_and(|name| name == each));
    index.map_or(ptr::null(), |index| NAMES[index].as_ptr().cast())
}

/// Frees a key. Its schedule is wiped once no mode uses it. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_free(key: *mut Key) {
    if !key.is_null() {
        // SAFETY: the contract, so this is C's share.
        drop(unsafe { Arc::from_raw(key) });
    }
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
        cipher(&key.0, &mut *output);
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
