//! Blocks as pyaes passes them: any sequence of 16 integers in, a list out.
//!
//! Converting costs ten times as much as the cipher, so lists go through the C API directly.

use pyo3::exceptions::PyValueError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::{PyByteArray, PyBytes, PyInt, PyList};
use taes::Block;

pub fn read(sequence: &Bound<'_, PyAny>) -> PyResult<Block> {
    let quick = if let Ok(list) = sequence.cast_exact::<PyList>() {
        with_critical_section(sequence, || read_shared_ints(list))
    } else if let Ok(bytes) = sequence.cast_exact::<PyBytes>() {
        bytes.as_bytes().try_into().ok()
    } else if let Ok(array) = sequence.cast_exact::<PyByteArray>() {
        // SAFETY: the bytes are copied before any Python code can run, in this thread or another.
        with_critical_section(sequence, || unsafe { array.as_bytes() }.try_into().ok())
    } else {
        None
    };
    quick.map_or_else(|| read_any(sequence), Ok)
}

#[cold]
fn read_any(sequence: &Bound<'_, PyAny>) -> PyResult<Block> {
    if sequence.len()? != 16 {
        return Err(PyValueError::new_err("wrong block length"));
    }
    let mut block = Block::default();
    for (i, byte) in block.iter_mut().enumerate() {
        *byte = u8::try_from(sequence.get_item(i)?.extract::<i64>()?)
            .map_err(|_| PyValueError::new_err("a block's values must be in range(0, 256)"))?;
    }
    Ok(block)
}

pub fn shared_ints(py: Python<'_>) -> &'static [Py<PyInt>; 256] {
    static INTS: PyOnceLock<[Py<PyInt>; 256]> = PyOnceLock::new();
    INTS.get_or_init(py, || std::array::from_fn(|i| PyInt::new(py, i).unbind()))
}

/// CPython keeps one object for each small integer, in an array, so an item's address suggests its
/// value. The guess is checked by identity: another layout costs only speed.
fn read_shared_ints(list: &Bound<'_, PyList>) -> Option<Block> {
    const STRIDE: usize = 4 * size_of::<usize>();
    let ints = shared_ints(list.py());
    if list.len() != 16 {
        return None;
    }
    let mut block = Block::default();
    for (i, byte) in (0..).zip(&mut block) {
        // SAFETY: `list` is a list with an item `i`, whose pointer is only compared.
        let item = unsafe { ffi::PyList_GetItem(list.as_ptr(), i) };
        *byte = (item.addr().wrapping_sub(ints[0].as_ptr().addr()) / STRIDE) as u8;
        if item != ints[usize::from(*byte)].as_ptr() {
            return None;
        }
    }
    Some(block)
}

pub fn to_list(py: Python<'_>, block: Block) -> PyResult<Bound<'_, PyAny>> {
    // SAFETY: we hold the GIL. Each slot of the new list takes over a new reference to a small
    // integer, which needs no allocation and so cannot fail.
    unsafe {
        let list = Bound::from_owned_ptr_or_err(py, ffi::PyList_New(16))?;
        for (i, byte) in (0..).zip(block) {
            ffi::PyList_SetItem(list.as_ptr(), i, ffi::PyLong_FromLong(byte.into()));
        }
        Ok(list)
    }
}
