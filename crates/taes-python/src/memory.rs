//! Allocations whose size the caller chooses.
//!
//! Where memory runs out, `Vec` aborts the process and `PyBytes::new` panics. These raise `MemoryError`.

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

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
pub fn bytes<'py>(py: Python<'py>, pieces: &[&[u8]]) -> PyResult<Bound<'py, PyBytes>> {
    let length = pieces.iter().map(|piece| piece.len()).sum();
    PyBytes::new_with(py, length, |mut rest| {
        for piece in pieces {
            let start;
            (start, rest) = rest.split_at_mut(piece.len());
            start.copy_from_slice(piece);
        }
        Ok(())
    })
}
