//! A whole sealed file in memory, each chunk going straight to its place in the result.

use std::io::Read;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use taes_file::sealed::{Armored, Chunks, Sealer, Slots};
use zeroize::Zeroize;

use crate::buffer::Input;
use crate::error;
use crate::gcm::TAG;
use crate::memory::new_bytes;
use crate::sealed::LONGEST_FRONT;
use crate::secret::Secret;

#[pyfunction]
pub fn seal<'py>(
    py: Python<'py>,
    data: Input<'py>,
    secret: &Secret,
) -> PyResult<Bound<'py, PyBytes>> {
    let (sealer, front) = py
        .detach(|| Sealer::new(&secret.sealed))
        .map_err(error::io)?;
    let plain = &*data;
    let length = front.len() + Chunks::sealed_len(plain.len(), true);
    let fill = |out: &mut [u8]| {
        let (start, body) = out.split_at_mut(front.len());
        start.copy_from_slice(&front);
        sealer.seal(0, plain, true, body).map(drop)
    };
    // SAFETY: the front and the chunks make up `length`, and GCM reads no output before writing it.
    unsafe { new_bytes(py, length, length, fill) }?.map_err(error::sealed)
}

#[pyfunction]
pub fn unseal<'py>(
    py: Python<'py>,
    data: Input<'py>,
    secret: &Secret,
) -> PyResult<Bound<'py, PyBytes>> {
    let mut unarmored = Vec::new();
    let mut data = &*data;
    if !secret.bare && Armored::is(data) {
        Armored::new(data)
            .read_to_end(&mut unarmored)
            .map_err(error::io)?;
        data = &unarmored;
    }
    // A copy, as other threads run while a password is hashed.
    let front = match Slots::read(&mut &*data) {
        Ok(slots) => slots.bytes().len() + LONGEST_FRONT,
        // A bare stream, or a fault that may lie anywhere in a long header.
        Err(_) if data.starts_with(b"TAES") => 2 << 20,
        Err(_) => LONGEST_FRONT,
    };
    let front = data[..front.min(data.len())].to_vec();
    let chunks = py
        .detach(|| secret.sealed.open(&mut &front[..]))
        .map_err(error::io)?;
    let body = &data[chunks.start() as usize..];
    let (full, rest) = (body.len() / Chunks::SEALED, body.len() % Chunks::SEALED);
    let length = full * Chunks::PLAIN + rest.saturating_sub(TAG);
    let fill = |out: &mut [u8]| {
        let result = chunks.open(0, body, true, out);
        result
            .map(|count| assert_eq!(count, length))
            .inspect_err(|_| out.zeroize())
    };
    // SAFETY: `open` has written `length` bytes, and GCM reads no output before writing it.
    unsafe { new_bytes(py, length, length, fill) }?.map_err(error::sealed)
}
