//! Sealed files over Python file objects; `taes._files` makes real files of these.

use std::io::{self, Read, Seek, SeekFrom, Write};

use pyo3::prelude::*;
use taes_file::sealed::{self, Chunks};

use crate::buffer::{Input, View, run};
use crate::error;
use crate::file::{Demand, File};

/// A password's header and Cobblestone's: the most that stands before chunk 0.
const LONGEST_FRONT: usize = 36 + 56;
/// The most that one `readinto` decrypts, which bounds the ciphertext held in memory.
const LONGEST_READ: usize = 8 << 20;

#[pyclass(module = "taes._native", frozen)]
pub struct Secret(sealed::Secret);

#[pymethods]
impl Secret {
    #[staticmethod]
    fn key(key: Input<'_>, bare: bool) -> PyResult<Self> {
        let new = if bare {
            sealed::Secret::bare_key
        } else {
            sealed::Secret::key
        };
        new(&key).map(Secret).map_err(error::sealed)
    }

    #[staticmethod]
    fn password(password: &str) -> Self {
        Secret(sealed::Secret::password(password))
    }
}

#[pyclass(module = "taes._native")]
pub struct Reader {
    reader: sealed::Reader<File>,
    demand: Demand,
}

#[pymethods]
impl Reader {
    #[new]
    fn new(py: Python<'_>, file: Py<PyAny>, secret: &Secret, seekable: bool) -> PyResult<Self> {
        let file = File::new(file, seekable);
        let demand = file.demand.clone();
        demand.set(LONGEST_FRONT);
        let reader = py
            .detach(|| sealed::Reader::new(file, &secret.0))
            .map_err(error::io)?;
        Ok(Reader { reader, demand })
    }

    fn readinto(&mut self, out: &Bound<'_, PyAny>) -> PyResult<usize> {
        let mut view = View::writable(out)?;
        let buffer = view.bytes_mut();
        let wanted = buffer.len().min(LONGEST_READ);
        self.demand
            .set(wanted.div_ceil(Chunks::PLAIN) * Chunks::SEALED);
        let result = run(out.py(), wanted, || {
            let mut filled = 0;
            while filled < wanted {
                match self.reader.read(&mut buffer[filled..wanted])? {
                    0 => break,
                    count => filled += count,
                }
            }
            io::Result::Ok(filled)
        });
        self.demand.set(0);
        result.map_err(error::io)
    }

    fn seek(&mut self, position: u64) -> PyResult<u64> {
        self.reader
            .seek(SeekFrom::Start(position))
            .map_err(error::io)
    }

    fn tell(&mut self) -> PyResult<u64> {
        self.reader.stream_position().map_err(error::io)
    }

    fn size(&mut self) -> PyResult<u64> {
        self.reader.size().map_err(error::io)
    }
}

#[pyclass(module = "taes._native")]
pub struct Writer(Option<sealed::Writer<File>>);

#[pymethods]
impl Writer {
    #[new]
    fn new(py: Python<'_>, file: Py<PyAny>, secret: &Secret) -> PyResult<Self> {
        let writer = py.detach(|| sealed::Writer::new(File::new(file, false), &secret.0));
        Ok(Writer(Some(writer.map_err(error::io)?)))
    }

    fn write(&mut self, py: Python<'_>, data: Input<'_>) -> PyResult<usize> {
        let (writer, data) = (self.0.as_mut().ok_or_else(error::finished)?, &*data);
        run(py, data.len(), || writer.write_all(data)).map_err(error::io)?;
        Ok(data.len())
    }

    fn finish(&mut self) -> PyResult<()> {
        self.0
            .take()
            .ok_or_else(error::finished)?
            .finish()
            .map(drop)
            .map_err(error::io)
    }
}
