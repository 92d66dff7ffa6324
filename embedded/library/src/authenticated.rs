//! GCM and CMAC.

use core::ptr;

use taes::{Aes, mode};

use crate::context::{Context, KeyRef, context};
use crate::pointers::{Span, not_null, store};
use crate::status;
use crate::status::Status;

context!(Gcm = mode::Gcm, "taes_gcm", taes_gcm_wipe);
context!(Cmac = mode::Cmac<KeyRef>, "taes_cmac", taes_cmac_wipe);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_gcm_init(
    key: *const Context<Aes>,
    tag_len: usize,
    gcm: *mut Gcm,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        Gcm::start_secret::<3072>(gcm, ptr::null(), || {
            Ok(mode::Gcm::new(Context::shared(key)?.clone()).tag_len(tag_len)?)
        })
    }
}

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
    status(|| unsafe {
        let (iv, aad) = (Span::new(iv, iv_len)?, Span::new(aad, aad_len)?);
        let data = Span::new(input, len)?.onto(output, &[iv, aad, Span::new(tag, 16)?])?;
        store(
            tag.cast(),
            Gcm::shared(gcm)?.encrypt(iv.read(), aad.read(), data)?,
        )
    })
}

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
    status(|| unsafe {
        let (iv, aad) = (Span::new(iv, iv_len)?, Span::new(aad, aad_len)?);
        let (input, tag) = (Span::new(input, len)?, Span::new(tag, tag_len)?);
        // Two passes, since an interrupt or DMA may read the output before the call returns.
        let mut verifier = mode::GcmVerifier::new(Gcm::shared(gcm)?, iv.read(), aad.read())?;
        verifier.update(input.read())?;
        Ok(verifier
            .verify(tag.read())?
            .update(input.onto(output, &[iv, aad, tag])?)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cmac_init(
    key: *const Context<Aes>,
    tag_len: usize,
    cmac: *mut Cmac,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        Cmac::start_secret::<1024>(cmac, key, || {
            Ok(mode::Cmac::new(KeyRef::of(key)?).tag_len(tag_len)?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cmac_update(cmac: *mut Cmac, input: *const u8, len: usize) -> Status {
    // SAFETY: the contract.
    status(|| unsafe {
        Cmac::exclusive(cmac)?.update(Span::new(input, len)?.read());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cmac_finish(cmac: *mut Cmac, tag: *mut u8) -> Status {
    // SAFETY: the contract.
    status(|| unsafe {
        not_null(tag).and_then(|()| store(tag.cast(), Cmac::exclusive(cmac)?.finish()))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cmac_verify(
    cmac: *mut Cmac,
    tag: *const u8,
    tag_len: usize,
) -> Status {
    // SAFETY: the contract.
    status(|| unsafe { Ok(Cmac::exclusive(cmac)?.verify(Span::new(tag, tag_len)?.read())?) })
}
