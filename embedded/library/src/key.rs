//! Keys, and single blocks.

use core::ptr;

use taes::{Aes, Backend, Block};

use crate::context::context;
use crate::pointers::{Span, not_null, store};
use crate::status;
use crate::status::Status;

context!(Key = Aes, "taes_key", taes_key_wipe);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_init(bytes: *const u8, len: usize, key: *mut Key) -> Status {
    #[cfg(feature = "compact")]
    let backend = Backend::compact();
    #[cfg(not(feature = "compact"))]
    let backend = Backend::auto();
    // SAFETY: the contract.
    unsafe {
        Key::start_secret::<2304>(key, ptr::null(), || {
            Ok(Aes::with_backend(Span::new(bytes, len)?.read(), backend)?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_key_tweaked(
    key: *const Key,
    tweak: *const u8,
    tweak_len: usize,
    tweaked: *mut Key,
) -> Status {
    if !key.is_null() && ptr::eq(key, tweaked) {
        return Status::TAES_ERROR_OVERLAP;
    }
    // SAFETY: the contract.
    unsafe {
        Key::start_secret::<2304>(tweaked, ptr::null(), || {
            Ok(Key::shared(key)?.tweaked(&Span::new(tweak, tweak_len)?.block()?))
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_block_encrypt(
    key: *const Key,
    input: *const u8,
    output: *mut u8,
) -> Status {
    // SAFETY: the contract.
    unsafe { one_block(key, input, output, Aes::encrypt_block) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_block_decrypt(
    key: *const Key,
    input: *const u8,
    output: *mut u8,
) -> Status {
    // SAFETY: the contract.
    unsafe { one_block(key, input, output, Aes::decrypt_block) }
}

/// The contract holds for the pointers.
#[inline(always)]
unsafe fn one_block(
    key: *const Key,
    input: *const u8,
    output: *mut u8,
    cipher: impl Fn(&Aes, &mut Block),
) -> Status {
    // SAFETY: as the caller promises. The input is read before the output is borrowed.
    status(|| unsafe {
        not_null(output)?;
        let (aes, output) = (Key::shared(key)?, output.cast::<Block>());
        store(output, Span::new(input, 16)?.block()?)?;
        cipher(aes, &mut *output);
        Ok(())
    })
}
