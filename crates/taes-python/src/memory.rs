//! Allocations whose size the caller chooses.
//!
//! Where memory runs out, `Vec` aborts the process and `PyBytes::new` panics. These raise `MemoryError`.

use std::io::Write;
use std::{ptr, slice};

use pyo3::exceptions::PyMemoryError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::gil::run;

/// The result of a call that returns `bytes`.
pub type Bytes<'py> = PyResult<Bound<'py, PyBytes>>;

/// Makes room for `more` bytes.
pub fn reserve(bytes: &mut Vec<u8>, more: usize) -> PyResult<()> {
    bytes
        .try_reserve(more)
        .map_err(|_| PyMemoryError::new_err(format!("there is no memory for {more} more bytes")))
}

pub fn copy(bytes: &[u8]) -> PyResult<Vec<u8>> {
    let mut copy = Vec::new();
    reserve(&mut copy, bytes.len())?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

/// The `pieces` joined.
pub fn bytes<'py>(py: Python<'py>, pieces: &[&[u8]]) -> Bytes<'py> {
    let length = pieces.iter().map(|piece| piece.len()).sum();
    let fill = |mut rest: &mut [u8]| pieces.iter().try_for_each(|piece| rest.write_all(piece));
    // SAFETY: the pieces make up `length`.
    Ok(unsafe { new_bytes(py, length, 0, fill) }??)
}

/// New `bytes` of `length`, written in one pass by `fill`, which works through `effort` bytes.
///
/// # Safety
/// `fill` gets uninitialised memory. It may read no byte before it has written it, and must have
/// written all when it returns `Ok`.
#[inline]
pub unsafe fn new_bytes<'py, E: Send>(
    py: Python<'py>,
    length: usize,
    effort: usize,
    fill: impl Send + FnOnce(&mut [u8]) -> Result<(), E>,
) -> PyResult<Result<Bound<'py, PyBytes>, E>> {
    // SAFETY: a null source asks for a new `bytes` with `length` bytes of room, which its creator
    // may write until it shares the object. The caller vouches that none is read uninitialised.
    let (bytes, memory) = unsafe {
        let bytes = ffi::PyBytes_FromStringAndSize(ptr::null(), length as isize);
        let bytes = Bound::from_owned_ptr_or_err(py, bytes)?.cast_into_unchecked::<PyBytes>();
        let start = ffi::PyBytes_AsString(bytes.as_ptr()).cast();
        (bytes, slice::from_raw_parts_mut(start, length))
    };
    Ok(run(py, effort, || fill(memory)).map(|()| bytes))
}
