//! A whole sealed file in memory, each chunk going straight to its place in the result.

use std::io::Read;

use pyo3::prelude::*;
use taes_file::sealed::{Armored, Chunks, PREAMBLE, Sealer, Slots, plaintext_size};
use zeroize::Zeroize;

use crate::buffer::Input;
use crate::memory::{self, Bytes, new_bytes};
use crate::secret::Secret;
use crate::{error, gil};

#[pyfunction]
pub fn seal<'py>(
    py: Python<'py>,
    data: Input<'py>,
    secret: &Secret,
    context: Input<'py>,
) -> Bytes<'py> {
    let (secret, context) = (secret.for_sealing()?, memory::copy(&context)?);
    let (sealer, front) =
        gil::detach(py, || Sealer::with_context(secret, &context)).map_err(error::io)?;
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
    context: Input<'py>,
) -> Bytes<'py> {
    let mut unarmored = Vec::new();
    let mut data = &*data;
    if !secret.bare && Armored::is(data) {
        Armored::new(data)
            .read_to_end(&mut unarmored)
            .map_err(error::io)?;
        data = &unarmored;
    }
    let header = match secret.bare {
        true => 0,
        false => Slots::read(&mut &*data).map_err(error::io)?.bytes().len(),
    };
    // Copies, as other threads run while a password is hashed.
    let front = data[..data.len().min(header + PREAMBLE)].to_vec();
    let context = memory::copy(&context)?;
    let open = || secret.sealed.open_with_context(&mut &front[..], &context);
    let chunks = gil::detach(py, open).map_err(error::io)?;
    let body = &data[front.len()..];
    let length = plaintext_size(data.len() as u64, chunks.start()).map_err(error::sealed)? as usize;
    let fill = |out: &mut [u8]| {
        let result = chunks.open(0, body, true, out);
        result
            .map(|count| assert_eq!(count, length))
            .inspect_err(|_| out.zeroize())
    };
    // SAFETY: `open` has written `length` bytes, and GCM reads no output before writing it.
    unsafe { new_bytes(py, length, length, fill) }?.map_err(error::sealed)
}
