//! Python's buffers as slices.
//!
//! An exported buffer can neither move nor shrink, so a slice of it stays in bounds without the
//! GIL. As with `hashlib`, a caller must not let another thread write to it during the call. In a
//! free-threaded build that goes for small buffers too.
//! Nor may a slice of it be held across a call into Python: [`Pieces`] is for such work.

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr;

use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView};
use taes::Block;

use crate::error::ParameterError;

/// A NumPy array of objects holds pointers: reading them loses the data, and writing them crashes.
fn refuse_objects(format: &[u8]) -> PyResult<()> {
    // In a struct's format, field names are between colons, and are skipped.
    let mut codes = format.split(|&byte| byte == b':').step_by(2);
    if codes.any(|codes| codes.contains(&b'O')) {
        return Err(PyTypeError::new_err(
            "this array holds Python objects, so its bytes are only addresses; serialise it first",
        ));
    }
    Ok(())
}

/// A C-contiguous export. Boxed, because an exporter may point into the `Py_buffer`.
pub struct View<'py>(Box<ffi::Py_buffer>, PhantomData<Python<'py>>);

impl<'py> View<'py> {
    fn new(object: &Bound<'py, PyAny>, flags: c_int) -> PyResult<Self> {
        let mut raw = Box::new(ffi::Py_buffer::new());
        // SAFETY: both pointers are valid, and `object` proves that we hold the GIL.
        match unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &mut *raw, flags) } {
            0 => Ok(View(raw, PhantomData)),
            _ => Err(PyErr::fetch(object.py())),
        }
    }

    /// An export that may be overwritten with any bytes.
    pub fn writable(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        let flags = ffi::PyBUF_WRITABLE | ffi::PyBUF_ND | ffi::PyBUF_FORMAT;
        match Self::new(object, flags) {
            Ok(view) if refuse_objects(view.format()).is_ok() => Ok(view),
            refused => {
                let error = PyTypeError::new_err(
                    "the output must be a writable, contiguous buffer, such as a bytearray",
                );
                error.set_cause(object.py(), refused.err());
                Err(error)
            }
        }
    }

    fn format(&self) -> &[u8] {
        // SAFETY: a format is null or a C string that lives as long as the export.
        let format = (!self.0.format.is_null()).then(|| unsafe { CStr::from_ptr(self.0.format) });
        format.unwrap_or_default().to_bytes()
    }

    fn memory(&self) -> *mut [u8] {
        let start = if self.0.len == 0 {
            ptr::dangling_mut()
        } else {
            self.0.buf.cast()
        };
        ptr::slice_from_raw_parts_mut(start, self.len())
    }

    /// The bytes of a [`writable`](Self::writable) export.
    ///
    /// # Safety
    /// While the slice lives, this thread may neither run Python code, which could reach the same
    /// bytes, nor use a slice that [`overlaps`](Self::overlaps) them.
    pub unsafe fn bytes_mut(&mut self) -> &mut [u8] {
        assert_eq!(self.0.readonly, 0);
        // SAFETY: the export is writable and outlives the slice, and the caller keeps it exclusive.
        unsafe { &mut *self.memory() }
    }

    pub fn overlaps(&self, other: &[u8]) -> bool {
        let (ours, theirs) = (self.memory().addr(), other.as_ptr().addr());
        ours.max(theirs) < (ours + self.len()).min(theirs + other.len())
    }

    pub fn starts_at(&self, other: &[u8]) -> bool {
        self.memory().addr() == other.as_ptr().addr()
    }

    pub fn len(&self) -> usize {
        self.0.len as usize
    }

    pub fn pieces(&self) -> Pieces<'_> {
        Pieces {
            rest: self.memory(),
            writable: self.0.readonly == 0,
            export: PhantomData,
        }
    }
}

/// An export from its start to its end, for work that calls into Python on the way. That code may
/// use the same bytes, so they are only ever copied, and no slice of them is held.
pub struct Pieces<'a> {
    rest: *mut [u8],
    writable: bool,
    export: PhantomData<&'a ()>,
}

// SAFETY: the borrowed export keeps the bytes in place, with or without the GIL.
unsafe impl Send for Pieces<'_> {}

impl Pieces<'_> {
    /// Passes over the next `most` bytes, or all that are left.
    fn advance(&mut self, most: usize) -> *mut [u8] {
        let (start, count) = (self.rest.cast::<u8>(), most.min(self.rest.len()));
        self.rest =
            ptr::slice_from_raw_parts_mut(start.wrapping_add(count), self.rest.len() - count);
        ptr::slice_from_raw_parts_mut(start, count)
    }

    /// Fills `piece` with the next bytes, and returns the part that there were bytes for.
    pub fn take<'p>(&mut self, piece: &'p mut [u8]) -> &'p [u8] {
        let source = self.advance(piece.len());
        // SAFETY: `source` is within the export, and no longer than `piece`.
        unsafe { ptr::copy(source.cast(), piece.as_mut_ptr(), source.len()) };
        &piece[..source.len()]
    }

    /// Overwrites the next bytes with `piece`, and returns how many there was room for.
    pub fn put(&mut self, piece: &[u8]) -> usize {
        assert!(self.writable);
        let target = self.advance(piece.len());
        // SAFETY: `target` is within a writable export, and no longer than `piece`.
        unsafe { ptr::copy(piece.as_ptr(), target.cast(), target.len()) };
        target.len()
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        // SAFETY: the export was filled by `new`, and `'py` proves that we hold the GIL.
        unsafe { ffi::PyBuffer_Release(&mut *self.0) }
    }
}

/// An argument that is any buffer.
pub enum Input<'py> {
    Bytes(Bound<'py, PyBytes>),
    View(View<'py>),
}

impl<'py> FromPyObject<'_, 'py> for Input<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(bytes) = object.cast_exact::<PyBytes>() {
            return Ok(Input::Bytes(bytes.to_owned()));
        }
        if let Ok(view) = View::new(&object, ffi::PyBUF_ND | ffi::PyBUF_FORMAT) {
            return refuse_objects(view.format()).map(|()| Input::View(view));
        }
        // Some exporters, such as NumPy's arrays of dates, have bytes but no format to give.
        View::new(&object, ffi::PyBUF_SIMPLE)
            .map(Input::View)
            .or_else(|error| {
                // A strided buffer is gathered into a copy; anything else keeps its error.
                let strided = PyMemoryView::from(&object).map_err(|_| error)?;
                refuse_objects(strided.getattr("format")?.extract::<&str>()?.as_bytes())?;
                Ok(Input::Bytes(strided.call_method0("tobytes")?.cast_into()?))
            })
    }
}

impl Deref for Input<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Input::Bytes(bytes) => bytes.as_bytes(),
            // SAFETY: the export outlives the slice, which no user holds across a call into Python.
            Input::View(view) => unsafe { &*view.memory() },
        }
    }
}

impl Input<'_> {
    /// The argument called `name`, which must be one block.
    pub fn block(&self, name: &str) -> PyResult<Block> {
        Block::try_from(&**self).map_err(|_| {
            ParameterError::new_err(format!("the {name} must be 16 bytes, not {}", self.len()))
        })
    }
}
