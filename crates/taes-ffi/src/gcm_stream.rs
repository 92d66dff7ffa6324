//! GCM in pieces: one pass to encrypt, and two to decrypt.

use std::sync::Arc;

use taes::mode;
use taes_file::Origin;

use crate::authenticated::Gcm;
use crate::boundary::{
    Result, Span, create, destroy, exclusive, guard, not_forked, not_null, shared, store,
};
use crate::status::Status::{self, TAES_ERROR_FINISHED, TAES_ERROR_UNVERIFIED};

/// One GCM message, being encrypted in pieces of any size.
pub struct GcmEncryptor {
    /// `None` once the message has ended.
    state: Option<mode::GcmEncryptor<Arc<mode::Gcm>>>,
    origin: Origin,
}

impl GcmEncryptor {
    fn state(&mut self) -> Result<&mut Option<mode::GcmEncryptor<Arc<mode::Gcm>>>> {
        not_forked(Some(&self.origin)).map(|()| &mut self.state)
    }
}

/// Starts a message. `iv` and `aad` are as for taes_gcm_encrypt().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_encryptor_new(
    gcm: *const Gcm,
    iv: *const u8,
    iv_len: usize,
    aad: *const u8,
    aad_len: usize,
    encryptor: *mut *mut GcmEncryptor,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        create(encryptor, || {
            let (iv, aad) = (Span::new(iv, iv_len)?, Span::new(aad, aad_len)?);
            let encryptor = mode::GcmEncryptor::new(shared(gcm)?.0.lend(), iv.read(), aad.read())?;
            Ok(GcmEncryptor {
                state: Some(encryptor),
                origin: Origin::here(),
            })
        })
    }
}

/// Encrypts the next `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_encryptor_update(
    encryptor: *mut GcmEncryptor,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let encryptor = exclusive(encryptor)?.state()?.as_mut();
        let encryptor = encryptor.ok_or(TAES_ERROR_FINISHED)?;
        Ok(encryptor.update(Span::new(input, len)?.onto(output, &[])?)?)
    })
}

/// Ends the message, and writes 16 bytes to `tag`. The encryptor must still be freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_encryptor_finish(
    encryptor: *mut GcmEncryptor,
    tag: *mut u8,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        not_null(tag)?;
        let encryptor = exclusive(encryptor)?.state()?.take();
        let encryptor = encryptor.ok_or(TAES_ERROR_FINISHED)?;
        store(tag.cast(), encryptor.finish())
    })
}

/// Wipes and frees an encryptor. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_encryptor_free(encryptor: *mut GcmEncryptor) {
    // SAFETY: the contract.
    unsafe { destroy(encryptor) }
}

/// One GCM message, being decrypted in pieces of any size. So that no plaintext comes out
/// unchecked, it takes the ciphertext twice: _authenticate() all of it, _verify(), then _update().
/// Keep the bytes where nobody can change them in between. A sealed file needs only one pass.
pub struct GcmDecryptor {
    first_pass: Option<mode::GcmVerifier<Arc<mode::Gcm>>>,
    second_pass: Option<mode::GcmDecryptor<Arc<mode::Gcm>>>,
}

/// Starts a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_decryptor_new(
    gcm: *const Gcm,
    iv: *const u8,
    iv_len: usize,
    aad: *const u8,
    aad_len: usize,
    decryptor: *mut *mut GcmDecryptor,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        create(decryptor, || {
            let (iv, aad) = (Span::new(iv, iv_len)?, Span::new(aad, aad_len)?);
            let verifier = mode::GcmVerifier::new(shared(gcm)?.0.lend(), iv.read(), aad.read())?;
            Ok(GcmDecryptor {
                first_pass: Some(verifier),
                second_pass: None,
            })
        })
    }
}

/// Takes the next `len` bytes of ciphertext in the first pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_decryptor_authenticate(
    decryptor: *mut GcmDecryptor,
    input: *const u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let verifier = exclusive(decryptor)?.first_pass.as_mut();
        let verifier = verifier.ok_or(TAES_ERROR_FINISHED)?;
        Ok(verifier.update(Span::new(input, len)?.read())?)
    })
}

/// Ends the first pass, and checks the tag in constant time. There is one try.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_decryptor_verify(
    decryptor: *mut GcmDecryptor,
    tag: *const u8,
    tag_len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let (decryptor, tag) = (exclusive(decryptor)?, Span::new(tag, tag_len)?);
        let verifier = decryptor.first_pass.take().ok_or(TAES_ERROR_FINISHED)?;
        decryptor.second_pass = Some(verifier.verify(tag.read())?);
        Ok(())
    })
}

/// Decrypts the next `len` bytes in the second pass, which starts again at the first byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_decryptor_update(
    decryptor: *mut GcmDecryptor,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let decryptor = exclusive(decryptor)?.second_pass.as_mut();
        let decryptor = decryptor.ok_or(TAES_ERROR_UNVERIFIED)?;
        Ok(decryptor.update(Span::new(input, len)?.onto(output, &[])?)?)
    })
}

/// Wipes and frees a decryptor. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_decryptor_free(decryptor: *mut GcmDecryptor) {
    // SAFETY: the contract.
    unsafe { destroy(decryptor) }
}
