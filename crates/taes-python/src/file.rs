//! A Python file object as `Read`, `Write` and `Seek`, for use without the GIL.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::exceptions::PyBlockingIOError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::atomic::AtomicFile;
use crate::buffer::Input;

const LEAST_AHEAD: usize = 2 << 10;
const MOST_AHEAD: usize = 4 << 20;

/// How many more bytes the current call is known to need.
///
/// Fetching them at once takes the GIL, or asks a remote store, once and not for every chunk.
/// Unlike a fixed buffer, it does not reach far past the range that the caller asked for.
#[derive(Clone, Default)]
pub struct Demand(Arc<AtomicUsize>);

impl Demand {
    pub fn set(&self, bytes: usize) {
        self.0.store(bytes, Relaxed);
    }

    fn take(&self) -> usize {
        self.0.swap(0, Relaxed)
    }
}

pub struct File {
    object: Py<PyAny>,
    pub demand: Demand,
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
            demand: Demand::default(),
            fetched: Cursor::default(),
            ahead,
        }
    }

    fn unread(&self) -> usize {
        self.fetched.get_ref().len() - self.fetched.position() as usize
    }
}

/// Not `PyErr::into`, which would have Rust retry, and so swallow, an `InterruptedError`.
fn attached<T>(call: impl FnOnce(Python<'_>) -> PyResult<T>) -> io::Result<T> {
    Python::attach(call).map_err(io::Error::other)
}

fn would_block() -> PyErr {
    PyBlockingIOError::new_err("a sealed file needs a blocking file beneath it")
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread() == 0 {
            let count = self
                .demand
                .take()
                .max(buffer.len())
                .max(self.ahead.unwrap_or(0));
            self.ahead = self.ahead.map(|ahead| MOST_AHEAD.min(2 * ahead));
            attached(|py| {
                let data = self
                    .object
                    .bind(py)
                    .call_method1(intern!(py, "read"), (count,))?;
                let data = data
                    .extract::<Option<Input<'_>>>()?
                    .ok_or_else(would_block)?;
                data[..].clone_into(self.fetched.get_mut());
                self.fetched.set_position(0);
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
        self.fetched.get_mut().clear();
        self.fetched.set_position(0);
        attached(|py| {
            // Not every file object returns its position from `seek`.
            self.object
                .call_method1(py, intern!(py, "seek"), (offset, whence))?;
            self.object
                .call_method0(py, intern!(py, "tell"))?
                .extract(py)
        })
    }
}

impl Write for File {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        attached(|py| {
            let file = self.object.bind(py);
            if let Ok(ours) = file.cast::<AtomicFile>() {
                // It needs no copy as `bytes`.
                return ours.get().write(py, data);
            }
            let count = file.call_method1(intern!(py, "write"), (PyBytes::new(py, data),))?;
            match count.extract::<Option<usize>>()? {
                Some(count) => Ok(count.min(data.len())),
                // From a raw file `None` means that nothing was written; from others, everything.
                None if file.is_instance(&py.import("io")?.getattr("RawIOBase")?)? => {
                    Err(would_block())
                }
                None => Ok(data.len()),
            }
        })
    }

    /// Nothing waits here, and `taes._files` flushes the object itself.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
