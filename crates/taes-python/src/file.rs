//! Python's file objects as `Read`, `Seek` and `Write`, for use with or without the GIL.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyBlockingIOError;
use pyo3::prelude::*;

use crate::atomic::AtomicFile;
use crate::buffer::Input;
use crate::gil::{self, call_method};
use crate::memory;

const LEAST_AHEAD: usize = 2 << 10;
const MOST_AHEAD: usize = 4 << 20;

/// How many more bytes the current call is known to need.
///
/// Fetching them at once takes the GIL, or asks a remote store, once and not for every chunk.
/// Unlike a fixed buffer, it does not reach far past the range that the caller asked for.
#[derive(Clone, Default)]
pub struct ReadHint(Arc<AtomicUsize>);

impl ReadHint {
    pub fn set(&self, bytes: usize) {
        self.0.store(bytes, Relaxed);
    }

    fn take(&self) -> usize {
        self.0.swap(0, Relaxed)
    }
}

pub struct File {
    object: Py<PyAny>,
    pub hint: ReadHint,
    fetched: Cursor<Vec<u8>>,
    /// The least that the next fetch asks for. It doubles while nothing seeks, so that many small
    /// reads in a row become few requests. `None` for a pipe, where asking for more means waiting.
    ahead: Option<usize>,
}

impl File {
    pub fn new(object: Py<PyAny>, read_ahead: bool) -> Self {
        let ahead = read_ahead.then_some(LEAST_AHEAD);
        File {
            object,
            hint: ReadHint::default(),
            fetched: Cursor::default(),
            ahead,
        }
    }

    fn forget_fetched(&mut self) -> &mut Vec<u8> {
        self.fetched.set_position(0);
        self.fetched.get_mut().clear();
        self.fetched.get_mut()
    }

    fn unread(&self) -> usize {
        self.fetched.get_ref().len() - self.fetched.position() as usize
    }
}

/// Not `PyErr::into`, which would have Rust retry, and so swallow, an `InterruptedError`.
fn attached<T>(call: impl FnOnce(Python<'_>) -> PyResult<T>) -> io::Result<T> {
    gil::attach(call).map_err(io::Error::other)
}

fn would_block() -> PyErr {
    PyBlockingIOError::new_err("a sealed file needs a blocking file beneath it")
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread() == 0 {
            let needed = self.hint.take().max(buffer.len());
            let count = needed.max(self.ahead.unwrap_or(0));
            self.ahead = self.ahead.map(|ahead| MOST_AHEAD.min(2 * ahead));
            attached(|py| {
                let count = count.into_bound_py_any(py)?;
                let data = call_method(self.object.bind(py), "read", &[count])?;
                let data: Option<Input<'_>> = data.extract()?;
                let data = data.ok_or_else(would_block)?;
                let fetched = self.forget_fetched();
                memory::reserve(fetched, data.len())?;
                fetched.extend_from_slice(&data);
                Ok(())
            })?;
        }
        self.fetched.read(buffer)
    }
}

impl Seek for File {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let (offset, whence) = match target {
            SeekFrom::Start(offset) => (i128::from(offset), 0),
            SeekFrom::Current(offset) => (i128::from(offset) - self.unread() as i128, 1),
            SeekFrom::End(offset) => (i128::from(offset), 2),
        };
        self.ahead = self.ahead.and(Some(LEAST_AHEAD));
        self.forget_fetched();
        attached(|py| {
            let file = self.object.bind(py);
            let arguments = [offset.into_bound_py_any(py)?, whence.into_bound_py_any(py)?];
            call_method(file, "seek", &arguments)?;
            // Not every file object returns its position from `seek`.
            call_method(file, "tell", &[])?.extract()
        })
    }
}

/// An object whose `write` takes all that it is given: a `taes._targets.Target`, or an [`AtomicFile`].
pub struct Sink(pub Py<PyAny>);

impl Write for Sink {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        attached(|py| {
            let sink = self.0.bind(py);
            if let Ok(ours) = sink.cast::<AtomicFile>() {
                // It needs no copy as `bytes`.
                return ours.get().write(py, data);
            }
            call_method(sink, "write", &[memory::bytes(py, &[data])?.into_any()])?;
            Ok(data.len())
        })
    }

    /// Nothing waits here, and `taes._writer` flushes the target itself.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
