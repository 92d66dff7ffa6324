//! GCM and CMAC.

use std::slice;
use std::sync::Arc;

use taes::mode::internals::{Adopt, Blank};
use taes::{Aes, Block, Error, InOut, mode};

use crate::boundary::{
    Result, Span, create, create_by, destroy, exclusive, filled, guard, not_null, release, shared,
    store,
};
use crate::key::{Key, loan};
use crate::lender::Lender;
use crate::status::Status;
use crate::usual::{self, Buffer};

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
    unsafe {
        if let Some(call) = usual_call(gcm, (iv, iv_len), (aad, aad_len), input, output, len, tag) {
            let (gcm, iv, aad, data) = call;
            return guard(|| store(tag.cast(), gcm.encrypt(iv, aad, data)?));
        }
        unusual_encrypt(gcm, iv, iv_len, aad, aad_len, input, output, len, tag)
    }
}

/// The parts of a call with an IV of 12 bytes and a tag of 16, if it passes the [`usual`] test.
/// The contract holds for the pointers.
#[inline(always)]
unsafe fn usual_call<'a>(
    gcm: *const Gcm,
    (iv, iv_len): Buffer,
    (aad, aad_len): Buffer,
    input: *const u8,
    output: *mut u8,
    len: usize,
    tag: *const u8,
) -> Option<(&'a mode::Gcm, &'a [u8; 12], &'a [u8], InOut<'a>)> {
    let aad = (if aad_len == 0 { iv } else { aad }, aad_len);
    let (gcm_buffer, out) = ((gcm.cast(), 0), (output.cast_const(), len));
    let fit = iv_len == 12
        && usual::are_sound([gcm_buffer, (iv, 12), aad, (input, len), out, (tag, 16)])
        && usual::are_apart(out, (iv, 12))
        && usual::are_apart(out, aad)
        && usual::are_apart(out, (tag, 16));
    if !fit {
        return None;
    }
    // SAFETY: as the caller promises. No pointer is null, and the output is apart from the others.
    unsafe {
        let (data, aad) = (
            usual::text(input, output, len)?,
            slice::from_raw_parts(aad.0, aad.1),
        );
        Some((&(*gcm).0.own, &*iv.cast(), aad, data))
    }
}

/// [`taes_gcm_encrypt`] with every check.
#[cold]
#[inline(never)]
unsafe extern "C" fn unusual_encrypt(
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
    // SAFETY: the contract.
    unsafe {
        if tag_len == 16
            && let Some(call) =
                usual_call(gcm, (iv, iv_len), (aad, aad_len), input, output, len, tag)
        {
            let ((gcm, iv, aad, data), tag) = (call, &*tag.cast::<Block>());
            return guard(|| zero_if_refused(gcm.decrypt(iv, aad, data, tag), output, len));
        }
        unusual_open(
            gcm, iv, iv_len, aad, aad_len, input, output, len, tag, tag_len,
        )
    }
}

/// Zeroes the `output` of a refused message. The contract holds for it, and it is no longer in use.
#[inline(always)]
unsafe fn zero_if_refused(
    opened: std::result::Result<(), Error>,
    output: *mut u8,
    len: usize,
) -> Result {
    if opened.is_err_and(|error| error != Error::TooLong) {
        // SAFETY: as the caller promises.
        unsafe { Span::new(output, len)?.write(&[])? }.fill(0);
    }
    Ok(opened?)
}

/// [`taes_gcm_open`] with every check.
#[cold]
#[inline(never)]
unsafe extern "C" fn unusual_open(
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
        zero_if_refused(opened, output, len)
    })
}

/// Frees a GCM key. It is wiped once no encryptor or decryptor uses it. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_free(gcm: *mut Gcm) {
    // SAFETY: the contract.
    unsafe { release(gcm) }
}

/// A CMAC in progress.
pub struct Cmac(mode::Cmac<Arc<Aes>>);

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
