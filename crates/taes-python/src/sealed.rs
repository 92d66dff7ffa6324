//! Sealed files over Python file objects; `taes._reader` and `taes._writer` make real files of these.

use std::io::{self, BufRead, Seek, SeekFrom, Write};

use pyo3::prelude::*;
use taes_file::sealed::{self, Chunks};
use zeroize::Zeroizing;

use crate::buffer::{Input, View};
use crate::error;
use crate::file::{Demand, File, Sink};
use crate::fork::Origin;
use crate::gil::{detach, run};
use crate::memory;

/// A password's header and Cobblestone's: the most that stands before chunk 0.
pub const LONGEST_FRONT: usize = 36 + 56;
/// Where one `readinto` stops, to within a chunk. It bounds the ciphertext held in memory.
const LONGEST_READ: usize = 8 << 20;
/// As much as `sealed::Writer` hands to the file at once.
const LONGEST_PIECE: usize = 8 * Chunks::PLAIN;
/// Memory for each byte of a password. The worst is a run of combining marks, which NFC holds and sorts.
const NORMALISING: usize = 40;

#[pyclass(module = "taes._native", frozen)]
pub struct Secret(pub sealed::Secret);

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
    fn password(password: &str) -> PyResult<Self> {
        // Normalising would abort if memory ran out, so ask first for as much as it can need.
        memory::reserve(&mut Vec::new(), password.len().saturating_mul(NORMALISING))?;
        Ok(Secret(sealed::Secret::password(password)))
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
        let reader = detach(py, || sealed::Reader::new(file, &secret.0)).map_err(error::io)?;
        Ok(Reader { reader, demand })
    }

    fn readinto(&mut self, py: Python<'_>, out: &Bound<'_, PyAny>) -> PyResult<usize> {
        let view = View::writable(out)?;
        let (mut out, wanted) = (view.pieces(), view.len().min(LONGEST_READ));
        self.demand
            .set(wanted.div_ceil(Chunks::PLAIN) * Chunks::SEALED);
        let result = run(py, wanted, || {
            let mut filled = 0;
            while filled < wanted {
                match out.put(self.reader.fill_buf()?) {
                    0 => break,
                    count => {
                        self.reader.consume(count);
                        filled += count;
                    }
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
pub struct Writer {
    writer: Option<sealed::Writer<Sink>>,
    origin: Origin,
    /// A piece of a buffer that the file's `write` could change.
    piece: Zeroizing<Vec<u8>>,
}

#[pymethods]
impl Writer {
    #[new]
    fn new(py: Python<'_>, sink: Py<PyAny>, secret: &Secret) -> PyResult<Self> {
        let origin = Origin::here();
        let writer = detach(py, || sealed::Writer::new(Sink(sink), &secret.0));
        Ok(Writer {
            writer: Some(writer.map_err(error::io)?),
            origin,
            piece: Zeroizing::default(),
        })
    }

    fn write(&mut self, py: Python<'_>, data: Input<'_>) -> PyResult<usize> {
        self.origin.check()?;
        let writer = self.writer.as_mut().ok_or_else(error::finished)?;
        let length = data.len();
        let result = match &data {
            Input::Bytes(immutable) => {
                let data = immutable.as_bytes();
                run(py, length, || writer.write_all(data))
            }
            Input::View(view) => {
                let (mut pieces, piece) = (view.pieces(), &mut self.piece);
                if piece.len() < length.min(LONGEST_PIECE) {
                    *piece = vec![0; length.next_power_of_two().min(LONGEST_PIECE)].into();
                }
                run(py, length, || {
                    while let plain @ [_, ..] = pieces.take(piece) {
                        writer.write_all(plain)?;
                    }
                    Ok(())
                })
            }
        };
        result.map(|()| length).map_err(error::io)
    }

    fn finish(&mut self) -> PyResult<()> {
        self.origin.check()?;
        let writer = self.writer.take().ok_or_else(error::finished)?;
        writer.finish().map(drop).map_err(error::io)
    }
}
