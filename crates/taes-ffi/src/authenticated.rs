//! GCM and CMAC.

use taes::mode::internals::{Adopt, Blank};
use taes::{Aes, Error, mode};

use crate::boundary::{
    Span, create, create_by, destroy, exclusive, filled, guard, not_null, release, shared, store,
};
use crate::key::{Key, loan};
use crate::lender::{Lender, Loan};
use crate::status::Status;

/// A key prepared for GCM. One serves any number of messages.
pub struct Gcm(pub(crate) Lender<mode::Gcm>);

/// Prepares a key for GCM. `tag_len` is the one length of tag that decryption accepts: 16, unless
/// your protocol fixes 12 to 15, 8 or 4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_new(
    key: *const Key,
    tag_len: usize,
    gcm: *mut *mut Gcm,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        create_by(gcm, || {
            let aes = &shared(key)?.0.own;
            let blank = || mode::Gcm::blank(aes.backend());
            filled(
                || Gcm(Lender::new(blank())),
                |Gcm(gcm)| {
                    // Setting the length moves a large value, so it is skipped for the usual length.
                    if tag_len != 16 {
                        gcm.own = blank().tag_len(tag_len)?;
                    }
                    gcm.own.adopt(aes);
                    Ok(())
                },
            )
        })
    }
}

/// Replaces the key as taes_key_set() does, and keeps the length of tags. Encryptors and decryptors
/// that were made before keep the old key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_set_key(gcm: *mut Gcm, bytes: *const u8, len: usize) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let (Gcm(gcm), bytes) = (exclusive(gcm)?, Span::new(bytes, len)?.read());
        gcm.replace(|gcm| Ok(gcm.set_key(bytes)?))
    })
}

/// Encrypts a message of `len` bytes. The IV is best 12 bytes long, and must never be used twice
/// with one key. `tag` covers `aad` too, and always gets 16 bytes: a shorter tag is their start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_encrypt(
    gcm: *const Gcm,
    iv: *const u8,
    iv_len: usize,
    aad: *const u8,
    aad_len: usize,
    input: *const u8,
    output: *mut u8,
    len: usize,
    tag: *mut u8,
) -> Status {
    // SAFETY: the contract. The tag is stored after the last use of any other buffer.
    guard(|| unsafe {
        let (iv, aad) = (Span::new(iv, iv_len)?, Span::new(aad, aad_len)?);
        not_null(tag)?;
        let data = Span::new(input, len)?.onto(output, &[iv, aad, Span::new(tag, 16)?])?;
        let computed = shared(gcm)?.0.own.encrypt(iv.read(), aad.read(), data)?;
        store(tag.cast(), computed)
    })
}

/// Checks the tag, and only then decrypts `len` bytes: on failure `output` is untouched. The input
/// is read twice, and must not change during the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_decrypt(
    gcm: *const Gcm,
    iv: *const u8,
    iv_len: usize,
    aad: *const u8,
    aad_len: usize,
    input: *const u8,
    output: *mut u8,
    len: usize,
    tag: *const u8,
    tag_len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let (iv, aad) = (Span::new(iv, iv_len)?, Span::new(aad, aad_len)?);
        let tag = Span::new(tag, tag_len)?;
        // Two passes, since the output may be mapped or shared, and seen before the call returns.
        let (gcm, input) = (&shared(gcm)?.0.own, Span::new(input, len)?);
        let mut verifier = mode::GcmVerifier::new(gcm, iv.read(), aad.read())?;
        verifier.update(input.read())?;
        let mut decryptor = verifier.verify(tag.read())?;
        Ok(decryptor.update(input.onto(output, &[iv, aad, tag])?)?)
    })
}

/// Decrypts `len` bytes and checks the tag in one pass, which is faster than taes_gcm_decrypt().
/// On failure `output` is zeroed, even if it is `input`; only TAES_ERROR_NULL, _OVERLAP and
/// _TOO_LONG leave it untouched. It holds unchecked plaintext during the call, so nothing else may
/// read it then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_open(
    gcm: *const Gcm,
    iv: *const u8,
    iv_len: usize,
    aad: *const u8,
    aad_len: usize,
    input: *const u8,
    output: *mut u8,
    len: usize,
    tag: *const u8,
    tag_len: usize,
) -> Status {
    // SAFETY: the contract. The output is zeroed after the last use of `data`.
    guard(|| unsafe {
        let (iv, aad) = (Span::new(iv, iv_len)?, Span::new(aad, aad_len)?);
        let tag = Span::new(tag, tag_len)?;
        let data = Span::new(input, len)?.onto(output, &[iv, aad, tag])?;
        let gcm = &shared(gcm)?.0.own;
        let opened = gcm.decrypt(iv.read(), aad.read(), data, tag.read());
        if opened.is_err_and(|error| error != Error::TooLong) {
            Span::new(output, len)?.write(&[])?.fill(0);
        }
        Ok(opened?)
    })
}

/// Frees a GCM key. It is wiped once no encryptor or decryptor uses it. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_free(gcm: *mut Gcm) {
    // SAFETY: the contract.
    unsafe { release(gcm) }
}

/// A CMAC in progress.
pub struct Cmac(mode::Cmac<Loan<Aes>>);

/// Starts a CMAC. `tag_len` is the one length of tag that taes_cmac_verify() accepts: 16, unless
/// your protocol fixes 4 to 15.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cmac_new(
    key: *const Key,
    tag_len: usize,
    cmac: *mut *mut Cmac,
) -> Status {
    let new = |aes| Ok(Cmac(mode::Cmac::new(aes).tag_len(tag_len)?));
    // SAFETY: the contract.
    unsafe { create(cmac, || new(loan(key)?)) }
}

/// Takes a piece of the message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cmac_update(cmac: *mut Cmac, input: *const u8, len: usize) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        exclusive(cmac)?.0.update(Span::new(input, len)?.read());
        Ok(())
    })
}

/// Writes 16 bytes to `tag`, and starts a new message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cmac_finish(cmac: *mut Cmac, tag: *mut u8) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        not_null(tag)?;
        store(tag.cast(), exclusive(cmac)?.0.finish())
    })
}

/// Compares a tag in constant time, and starts a new message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cmac_verify(
    cmac: *mut Cmac,
    tag: *const u8,
    tag_len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe { Ok(exclusive(cmac)?.0.verify(Span::new(tag, tag_len)?.read())?) })
}

/// Wipes and frees a CMAC. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cmac_free(cmac: *mut Cmac) {
    // SAFETY: the contract.
    unsafe { destroy(cmac) }
}
