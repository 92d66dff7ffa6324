//! HCTR2, which takes each message or sector whole.

use taes::mode;

use crate::boundary::{Span, boxed, create_by, guard, release, shared};
use crate::key::Key;
use crate::status::Status;

/// A key prepared for HCTR2, in which every bit of a message changes all of its ciphertext. One
/// serves any number of messages. It does not detect changes.
pub struct Hctr2(mode::Hctr2);

/// Prepares a key for HCTR2. Give that key to no other mode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_hctr2_new(key: *const Key, hctr2: *mut *mut Hctr2) -> Status {
    // SAFETY: the contract.
    unsafe {
        create_by(hctr2, || {
            let aes = shared(key)?.0.own.clone();
            Ok(Box::into_raw(boxed(|| Hctr2(mode::Hctr2::new(aes)))))
        })
    }
}

/// Encrypts a whole message of at least 16 bytes, under a tweak of any length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_hctr2_encrypt(
    hctr2: *const Hctr2,
    tweak: *const u8,
    tweak_len: usize,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let tweak = Span::new(tweak, tweak_len)?;
        let data = Span::new(input, len)?.onto(output, &[tweak])?;
        Ok(shared(hctr2)?.0.encrypt(tweak.read(), data)?)
    })
}

/// Decrypts a whole message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_hctr2_decrypt(
    hctr2: *const Hctr2,
    tweak: *const u8,
    tweak_len: usize,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let tweak = Span::new(tweak, tweak_len)?;
        let data = Span::new(input, len)?.onto(output, &[tweak])?;
        Ok(shared(hctr2)?.0.decrypt(tweak.read(), data)?)
    })
}

/// Encrypts consecutive sectors. Only the last may be shorter, down to 16 bytes. A sector's tweak
/// is its number in 32 little-endian bytes. By Linux's source, that is dm-crypt's aes-hctr2-plain64
/// for sectors of 512 bytes, or with iv_large_sectors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_hctr2_encrypt_sectors(
    hctr2: *const Hctr2,
    sector_size: usize,
    first_sector: u64,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let data = Span::new(input, len)?.onto(output, &[])?;
        let Hctr2(hctr2) = shared(hctr2)?;
        Ok(hctr2.encrypt_sectors(sector_size, first_sector.into(), data)?)
    })
}

/// Decrypts consecutive sectors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_hctr2_decrypt_sectors(
    hctr2: *const Hctr2,
    sector_size: usize,
    first_sector: u64,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let data = Span::new(input, len)?.onto(output, &[])?;
        let Hctr2(hctr2) = shared(hctr2)?;
        Ok(hctr2.decrypt_sectors(sector_size, first_sector.into(), data)?)
    })
}

/// Wipes and frees an HCTR2 key. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_hctr2_free(hctr2: *mut Hctr2) {
    // SAFETY: the contract.
    unsafe { release(hctr2) }
}
