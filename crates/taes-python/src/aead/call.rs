//! What every class of `taes.aead` does with a call's arguments and its result.

use pyo3::prelude::*;
use taes::Direction::{self, Decrypt, Encrypt};
use taes::Error;

use crate::buffer::View;
use crate::error::{self, LengthError, ParameterError};
use crate::gcm::TAG;
use crate::gil::run;
use crate::memory::{self, Bytes, new_bytes};

/// The arguments of one call.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub direction: Direction,
    /// The nonce and then the associated data; or, in SIV, each piece of associated data.
    pub headers: &'a [&'a [u8]],
    pub data: &'a [u8],
}

/// An authenticated cipher under one key.
///
/// # Safety
/// `run` gets uninitialised memory. It may read no byte of `out` before it has written it, and must
/// have written all when it returns `Ok`.
pub unsafe trait Scheme: Sync {
    fn tag_len(&self) -> usize {
        TAG
    }

    /// Refuses a nonce or a length that the cipher does not take.
    fn check(&self, call: Call<'_>) -> PyResult<()>;

    /// Writes the ciphertext with its tag; or the plaintext, perhaps even if the tag is wrong.
    fn run(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error>;
}

impl Call<'_> {
    /// The bytes to work through, which decide whether the GIL is released.
    fn effort(self) -> usize {
        self.data.len() + self.headers.iter().map(|it| it.len()).sum::<usize>()
    }

    #[inline(always)]
    fn result_len(self, scheme: &impl Scheme) -> PyResult<usize> {
        scheme.check(self)?;
        match self.direction {
            Encrypt => Ok(self.data.len() + scheme.tag_len()),
            Decrypt => (self.data.len().checked_sub(scheme.tag_len()))
                .ok_or_else(|| error::aead(Error::Tag)),
        }
    }

    #[inline(always)]
    fn fill(self, scheme: &impl Scheme, out: &mut [u8]) -> Result<(), Error> {
        scheme.run(self, out).inspect_err(|_| out.fill(0))
    }

    /// The result as new `bytes`.
    #[inline(always)]
    pub fn answer<'py>(self, py: Python<'py>, scheme: &impl Scheme) -> Bytes<'py> {
        let length = self.result_len(scheme)?;
        let fill = |out: &mut _| self.fill(scheme, out);
        // SAFETY: `Scheme` promises of `run` what `new_bytes` asks of `fill`.
        unsafe { new_bytes(py, length, self.effort(), fill) }?.map_err(error::aead)
    }

    /// Writes the result to the caller's `buf`, which must have its length, and returns that.
    #[inline]
    pub fn answer_into(self, scheme: &impl Scheme, buf: &Bound<'_, PyAny>) -> PyResult<usize> {
        let (py, mut buf) = (buf.py(), View::writable(buf)?);
        let length = self.result_len(scheme)?;
        if buf.len() != length {
            let message = format!("the buffer must be {length} bytes, not {}", buf.len());
            return Err(LengthError::new_err(message));
        }
        if buf.overlaps(self.data) {
            let message = "data and buf must not overlap; taes.GCM can work in place";
            return Err(ParameterError::new_err(message));
        }
        let (copies, apart): (Vec<_>, Vec<_>);
        let mut call = self;
        if self.headers.iter().any(|header| buf.overlaps(header)) {
            copies = (self.headers.iter().map(|header| memory::copy(header)))
                .collect::<PyResult<_>>()?;
            apart = copies.iter().map(Vec::as_slice).collect();
            call.headers = &apart;
        }
        // SAFETY: nothing in `call` overlaps it, and a cipher runs no Python code.
        let out = unsafe { buf.bytes_mut() };
        run(py, call.effort(), || call.fill(scheme, out)).map_err(error::aead)?;
        Ok(length)
    }
}
