//! OpenSSL's side of the comparison, by its cheapest calls.
//!
//! `EVP_Cipher` skips the buffering of `EVP_CipherUpdate`, and `CMAC_*` the parameter lists of
//! `EVP_MAC`. XTS keeps one sector number for the batch: OpenSSL encrypts it again in each call, so
//! a new one would add no cryptographic work, only the cost of `EVP_CipherInit_ex`.

use super::{OpenSsl, Pointer};
use crate::speed::batch::{Batch, Call};
use crate::speed::case::{Case, Task, XTS_UNIT};
use std::ffi::{CString, c_int, c_uint};
use std::ptr::{null, null_mut};
use taes::{Block, Direction};
use taes_terminal::Error;

const GET_TAG: c_int = 0x10;
const SET_TAG: c_int = 0x11;
const SAME_DIRECTION: c_int = -1;

/// OpenSSL returned an error. It is as small as a status, to keep the timed loops lean.
struct Refused;

fn check(status: c_int) -> Result<(), Refused> {
    if status > 0 { Ok(()) } else { Err(Refused) }
}

/// A context of OpenSSL's, and the function that frees it.
struct Context(Pointer, unsafe extern "C" fn(Pointer));

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: each context is made with its own freeing function, which also accepts null.
        unsafe { self.1(self.0) }
    }
}

impl OpenSsl {
    /// Sets the key, and then times the batch.
    pub fn time(&self, case: Case, batch: &mut Batch) -> Result<f64, Error> {
        let mode = match case.task {
            Task::Cmac => Task::Cbc,
            Task::KeySetup => Task::Ecb,
            mode => mode,
        };
        let name = format!("aes-{}-{}", case.bits, mode.name());
        let c_name = CString::new(name.as_str()).map_err(Error::failed)?;
        // SAFETY: the name is a C string.
        let cipher = unsafe { (self.functions.EVP_get_cipherbyname)(c_name.as_ptr()) };
        let time = match case.task {
            _ if cipher.is_null() => Err(Refused),
            Task::Cmac => self.time_cmac(cipher, case, batch),
            _ => self.time_cipher(cipher, case, batch),
        };
        time.map_err(|Refused| {
            Error::failed(format!(
                "OpenSSL refused {name}; name another library with --openssl"
            ))
        })
    }

    fn time_cipher(&self, cipher: Pointer, case: Case, batch: &mut Batch) -> Result<f64, Refused> {
        let f = &self.functions;
        // SAFETY: it takes no arguments.
        let context = Context(unsafe { (f.EVP_CIPHER_CTX_new)() }, f.EVP_CIPHER_CTX_free);
        check((!context.0.is_null()).into())?;
        let init = |cipher, key: Option<&[u8; 64]>, iv: Option<&Block>, direction| {
            let key = key.map_or(null(), |key| key.as_ptr());
            let iv = iv.map_or(null(), |iv| iv.as_ptr());
            // SAFETY: no AES mode reads more than 64 bytes of key or 16 of IV, and null keeps
            // what was set before.
            check(unsafe {
                (f.EVP_CipherInit_ex)(context.0, cipher, null_mut(), key, iv, direction)
            })
        };
        let apply = |input: Option<&[u8]>, output: &mut [u8]| {
            let length = input.map_or(output.len(), |input| input.len().min(output.len()));
            let output = output.as_mut_ptr();
            let input = input.map_or(output.cast_const(), <[u8]>::as_ptr);
            // SAFETY: it reads and writes `length` bytes, which both sides have, in place or apart.
            check(unsafe { (f.EVP_Cipher)(context.0, output, input, length as c_uint) })
        };
        let exchange_tag = |request, tag: &mut Block| {
            // SAFETY: both requests touch the 16 bytes that we name.
            check(unsafe { (f.EVP_CIPHER_CTX_ctrl)(context.0, request, 16, tag.as_mut_ptr()) })
        };
        // SAFETY: it writes one block at most, and a length.
        let finish =
            || check(unsafe { (f.EVP_CipherFinal_ex)(context.0, [0; 16].as_mut_ptr(), &mut 0) });

        let mut key = batch.key();
        let encrypting = case.direction == Direction::Encrypt;
        init(cipher, Some(&key), Some(&batch.iv()), encrypting.into())?;
        match case.task {
            Task::KeySetup => batch.time(|call| {
                key[..16].copy_from_slice(call.tweak);
                init(null_mut(), Some(&key), None, SAME_DIRECTION)
            }),
            Task::Gcm if encrypting => batch.time(|call| {
                init(null_mut(), None, Some(call.tweak), SAME_DIRECTION)?;
                apply(None, call.data)?;
                finish()?;
                exchange_tag(GET_TAG, call.tag)
            }),
            Task::Gcm => batch.time(|call| {
                init(null_mut(), None, Some(call.tweak), SAME_DIRECTION)?;
                apply(Some(call.sealed), call.data)?;
                exchange_tag(SET_TAG, call.tag)?;
                finish()
            }),
            Task::Xts if case.bytes > XTS_UNIT => batch.time(|call| {
                call.data
                    .chunks_mut(XTS_UNIT)
                    .try_for_each(|unit| apply(None, unit))
            }),
            _ => batch.time(|call| apply(None, call.data)),
        }
    }

    fn time_cmac(&self, cipher: Pointer, case: Case, batch: &mut Batch) -> Result<f64, Refused> {
        let f = &self.functions;
        // SAFETY: it takes no arguments.
        let context = Context(unsafe { (f.CMAC_CTX_new)() }, f.CMAC_CTX_free);
        check((!context.0.is_null()).into())?;
        let key = &batch.key()[..case.bits / 8];
        // SAFETY: the key has the length that we give.
        check(unsafe { (f.CMAC_Init)(context.0, key.as_ptr(), key.len(), cipher, null_mut()) })?;
        // SAFETY: null arguments start again under the same key, the data has the length that we
        // give, and the tag is one block.
        batch.time(|Call { data, tag, .. }| unsafe {
            check((f.CMAC_Init)(context.0, null(), 0, null_mut(), null_mut()))?;
            check((f.CMAC_Update)(context.0, data.as_ptr(), data.len()))?;
            check((f.CMAC_Final)(context.0, tag.as_mut_ptr(), &mut 0))
        })
    }
}
