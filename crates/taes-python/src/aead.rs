//! `taes.aead`: a key that takes a nonce with each message, as `cryptography`'s classes do.

use std::borrow::Cow;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use taes::mode::Gcm;
use taes::{Aes, Error, InOut};

use crate::buffer::{Input, View};
use crate::error::{self, LengthError, ParameterError};
use crate::gcm::TAG;
use crate::gil::{call_method, run};
use crate::memory::{self, new_bytes};

/// The arguments of one call.
#[derive(Clone, Copy)]
struct Call<'a> {
    nonce: &'a [u8],
    data: &'a [u8],
    aad: &'a [u8],
}

impl<'a> Call<'a> {
    #[inline]
    fn new(nonce: &'a [u8], data: &'a [u8], aad: Option<&'a [u8]>) -> PyResult<Self> {
        let aad = aad.unwrap_or_default();
        match nonce.len() {
            8..=128 => Ok(Call { nonce, data, aad }),
            length => Err(ParameterError::new_err(format!(
                "the nonce must be between 8 and 128 bytes, best 12, not {length}"
            ))),
        }
    }

    fn effort(self) -> usize {
        self.data.len() + self.aad.len()
    }

    fn plain_len(self) -> PyResult<usize> {
        let length = self.data.len().checked_sub(TAG);
        length.ok_or_else(|| error::aead(Error::Tag))
    }

    /// Runs `work` into the caller's `buf`, which must have `length` bytes, and returns that.
    fn write_to(
        self,
        py: Python<'_>,
        mut buf: View<'_>,
        length: usize,
        work: impl Send + FnOnce(Call<'_>, &mut [u8]) -> Result<(), Error>,
    ) -> PyResult<usize> {
        if buf.len() != length {
            let message = format!("the buffer must be {length} bytes, not {}", buf.len());
            return Err(LengthError::new_err(message));
        }
        if buf.overlaps(self.data) {
            let message = "data and buf must not overlap; taes.GCM can work in place";
            return Err(ParameterError::new_err(message));
        }
        let [nonce, aad] = [self.nonce, self.aad].map(|bytes| match buf.overlaps(bytes) {
            true => memory::copy(bytes).map(Cow::Owned),
            false => Ok(Cow::Borrowed(bytes)),
        });
        let call = Call {
            nonce: &nonce?,
            aad: &aad?,
            ..self
        };
        // SAFETY: nothing in `call` overlaps it, and `work` is a cipher, which runs no Python code.
        let out = unsafe { buf.bytes_mut() };
        run(py, call.effort(), || work(call, out)).map_err(error::aead)?;
        Ok(length)
    }
}

/// AES-GCM under a key of 16, 24 or 32 bytes. A nonce must never be used twice with one key.
#[pyclass(module = "taes.aead", name = "AESGCM", frozen)]
pub struct AesGcm(Box<Gcm>);

impl AesGcm {
    /// Writes all of `out`: the ciphertext, and then the tag.
    fn seal(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        let (body, tag) = out.split_at_mut(call.data.len());
        let data = InOut::new(call.data, body)?;
        tag.copy_from_slice(&self.0.encrypt(call.nonce, call.aad, data)?);
        Ok(())
    }

    /// Writes all of `out`: the plaintext, or zeros.
    fn open(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        let (body, tag) = call.data.split_at(out.len());
        let result = self
            .0
            .decrypt(call.nonce, call.aad, InOut::new(body, out)?, tag);
        result.inspect_err(|_| out.fill(0))
    }
}

#[pymethods]
impl AesGcm {
    #[new]
    fn new(key: Input<'_>) -> PyResult<Self> {
        let aes = Aes::new(&key).map_err(error::cipher)?;
        Ok(AesGcm(Box::new(Gcm::new(aes))))
    }

    /// A random key of 128, 192 or 256 bits.
    #[staticmethod]
    fn generate_key(py: Python<'_>, bit_length: usize) -> PyResult<Bound<'_, PyAny>> {
        if !matches!(bit_length, 128 | 192 | 256) {
            let message = format!("bit_length must be 128, 192, or 256, not {bit_length}");
            return Err(ParameterError::new_err(message));
        }
        let (os, length) = (py.import("os")?, (bit_length / 8).into_bound_py_any(py)?);
        call_method(&os, "urandom", &[length])
    }

    /// The ciphertext of `data`, and then a 16-byte tag over it and `associated_data`.
    #[pyo3(signature = (nonce, data, associated_data))]
    fn encrypt<'py>(
        &self,
        py: Python<'py>,
        nonce: Input<'_>,
        data: Input<'_>,
        associated_data: Option<Input<'_>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let call = Call::new(&nonce, &data, associated_data.as_deref())?;
        let (length, fill) = (call.data.len() + TAG, |out: &mut _| self.seal(call, out));
        // SAFETY: `seal` writes every byte, and GCM reads no output before writing it.
        unsafe { new_bytes(py, length, call.effort(), fill) }?.map_err(error::aead)
    }

    /// The plaintext of what `encrypt` returned. Raises `InvalidTag` if anything differs.
    #[pyo3(signature = (nonce, data, associated_data))]
    fn decrypt<'py>(
        &self,
        py: Python<'py>,
        nonce: Input<'_>,
        data: Input<'_>,
        associated_data: Option<Input<'_>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let call = Call::new(&nonce, &data, associated_data.as_deref())?;
        let (length, fill) = (call.plain_len()?, |out: &mut _| self.open(call, out));
        // SAFETY: `open` writes every byte, and GCM reads no output before writing it.
        unsafe { new_bytes(py, length, call.effort(), fill) }?.map_err(error::aead)
    }

    /// As `encrypt`, but fills `buf`, which must be just long enough, and returns its length.
    #[pyo3(signature = (nonce, data, associated_data, buf))]
    fn encrypt_into(
        &self,
        nonce: Input<'_>,
        data: Input<'_>,
        associated_data: Option<Input<'_>>,
        buf: &Bound<'_, PyAny>,
    ) -> PyResult<usize> {
        let (py, buf) = (buf.py(), View::writable(buf)?);
        let call = Call::new(&nonce, &data, associated_data.as_deref())?;
        call.write_to(py, buf, call.data.len() + TAG, |call, out| {
            self.seal(call, out)
        })
    }

    /// As `decrypt`, but fills `buf`, which must be just long enough, and returns its length.
    ///
    /// Nothing else may read `buf` during the call. If the tag is wrong, it is left as zeros.
    #[pyo3(signature = (nonce, data, associated_data, buf))]
    fn decrypt_into(
        &self,
        nonce: Input<'_>,
        data: Input<'_>,
        associated_data: Option<Input<'_>>,
        buf: &Bound<'_, PyAny>,
    ) -> PyResult<usize> {
        let (py, buf) = (buf.py(), View::writable(buf)?);
        let call = Call::new(&nonce, &data, associated_data.as_deref())?;
        call.write_to(py, buf, call.plain_len()?, |call, out| self.open(call, out))
    }
}
