//! `taes.keywrap`: RustCrypto's key wrap over our AES, called as in `cryptography`.

use aes_kw::{AesKw, AesKwp};
use pyo3::prelude::*;
use taes::Aes;
use taes::traits::cipher::common::InnerInit;
use zeroize::Zeroizing;

use crate::aes::expand;
use crate::buffer::Input;
use crate::error::{InvalidUnwrap, LengthError};
use crate::gil::run;
use crate::memory::{self, Bytes};

/// The bytes of AES for each byte of a key: every 8 of them go through the cipher, as a block, six times.
const EFFORT: usize = 12;
/// The padded form holds the key's length in 32 bits.
const LONGEST_PADDED: usize = u32::MAX as usize - 15;

/// Runs `work` on an output of `room` zeros. The padded form leaves its padding as it finds it there.
fn with_output<'py>(
    py: Python<'py>,
    room: usize,
    work: impl Send + FnOnce(&mut [u8]) -> Result<&[u8], aes_kw::Error>,
) -> Bytes<'py> {
    let mut buffer = Zeroizing::new(Vec::new());
    memory::reserve(&mut buffer, room)?;
    buffer.resize(room, 0);
    let result = run(py, room.saturating_mul(EFFORT), || work(&mut buffer)).map_err(|_| {
        InvalidUnwrap::new_err(
            "the key does not unwrap; check the wrapping key, whether it was wrapped with padding, \
             and that it is unchanged",
        )
    })?;
    memory::bytes(py, &[result])
}

/// The cipher that unwraps `wrapped`, which has at least `least` bytes.
fn for_unwrapping(key: &[u8], wrapped: &[u8], least: usize) -> PyResult<Aes> {
    if wrapped.len() < least || !wrapped.len().is_multiple_of(8) {
        return Err(InvalidUnwrap::new_err(format!(
            "a wrapped key has a multiple of 8 bytes and at least {least}, and this has {}",
            wrapped.len()
        )));
    }
    expand(key)
}

/// Wraps a key of 16, 24, 32 or more bytes, in steps of 8 (RFC 3394). `backend` is ignored.
#[pyfunction]
#[pyo3(signature = (wrapping_key, key_to_wrap, backend = None))]
pub fn aes_key_wrap<'py>(
    py: Python<'py>,
    wrapping_key: Input<'_>,
    key_to_wrap: Input<'_>,
    #[allow(unused_variables)] backend: Option<Bound<'_, PyAny>>,
) -> Bytes<'py> {
    let (aes, key) = (expand(&wrapping_key)?, &*key_to_wrap);
    if key.len() < 16 || !key.len().is_multiple_of(8) {
        return Err(LengthError::new_err(format!(
            "the key to wrap must be at least 16 bytes and a multiple of 8, not {}; \
             aes_key_wrap_with_padding takes any",
            key.len()
        )));
    }
    with_output(py, key.len() + 8, |out| {
        AesKw::inner_init(&aes).wrap_key(key, out)
    })
}

/// The key that `aes_key_wrap` wrapped, or `InvalidUnwrap`. `backend` is ignored.
#[pyfunction]
#[pyo3(signature = (wrapping_key, wrapped_key, backend = None))]
pub fn aes_key_unwrap<'py>(
    py: Python<'py>,
    wrapping_key: Input<'_>,
    wrapped_key: Input<'_>,
    #[allow(unused_variables)] backend: Option<Bound<'_, PyAny>>,
) -> Bytes<'py> {
    let wrapped = &*wrapped_key;
    let aes = for_unwrapping(&wrapping_key, wrapped, 24)?;
    with_output(py, wrapped.len() - 8, |out| {
        AesKw::inner_init(&aes).unwrap_key(wrapped, out)
    })
}

/// Wraps a key of any length but 0 (RFC 5649). `backend` is ignored.
#[pyfunction]
#[pyo3(signature = (wrapping_key, key_to_wrap, backend = None))]
pub fn aes_key_wrap_with_padding<'py>(
    py: Python<'py>,
    wrapping_key: Input<'_>,
    key_to_wrap: Input<'_>,
    #[allow(unused_variables)] backend: Option<Bound<'_, PyAny>>,
) -> Bytes<'py> {
    let (aes, key) = (expand(&wrapping_key)?, &*key_to_wrap);
    if !(1..=LONGEST_PADDED).contains(&key.len()) {
        return Err(LengthError::new_err(format!(
            "the key to wrap must be between 1 and {LONGEST_PADDED} bytes, not {}",
            key.len()
        )));
    }
    with_output(py, key.len().next_multiple_of(8) + 8, |out| {
        AesKwp::inner_init(&aes).wrap_key(key, out)
    })
}

/// The key that `aes_key_wrap_with_padding` wrapped, or `InvalidUnwrap`. `backend` is ignored.
#[pyfunction]
#[pyo3(signature = (wrapping_key, wrapped_key, backend = None))]
pub fn aes_key_unwrap_with_padding<'py>(
    py: Python<'py>,
    wrapping_key: Input<'_>,
    wrapped_key: Input<'_>,
    #[allow(unused_variables)] backend: Option<Bound<'_, PyAny>>,
) -> Bytes<'py> {
    let wrapped = &*wrapped_key;
    let aes = for_unwrapping(&wrapping_key, wrapped, 16)?;
    with_output(py, wrapped.len() - 8, |out| {
        AesKwp::inner_init(&aes).unwrap_key(wrapped, out)
    })
}
