//! GCM-SIV with its tag apart. Joining or splitting the two would take longer than the cipher.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use taes::Block;

use crate::aead::GcmSiv;
use crate::aes::expand;
use crate::buffer::Input;
use crate::error;
use crate::mode::direction;
use crate::output::transform_exactly;

/// Decrypts if there is a `tag`, and otherwise encrypts. Returns the result as `Message.apply` does,
/// and the tag.
#[pyfunction]
#[allow(unsafe_code)]
pub fn gcm_siv<'py>(
    py: Python<'py>,
    key: Input<'_>,
    nonce: [u8; 12],
    aad: &[u8],
    data: Input<'py>,
    tag: Option<Block>,
    out: Option<&Bound<'py, PyAny>>,
) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyBytes>)> {
    let mode = GcmSiv::new(expand(&key)?).map_err(error::cipher)?;
    let (way, mut tag) = (direction(tag.is_some()), tag.unwrap_or_default());
    // SAFETY: the crate's counter mode writes the whole output, before the hash reads any of it.
    let result = unsafe {
        transform_exactly(py, data, out, |it| {
            mode.detached(way, &nonce, aad, it.for_rust_crypto(), &mut tag)
        })
    }?;
    Ok((result, PyBytes::new(py, &tag)))
}
