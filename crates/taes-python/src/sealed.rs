//! Sealed files over Python file objects; `taes._reader` and `taes._writer` make real files of these.

use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};

use pyo3::prelude::*;
use taes_file::sealed::{self, Armored, Chunks, PASSWORD_HEADER, PREAMBLE, Peekable};
use zeroize::Zeroizing;

use crate::buffer::{Input, View};
use crate::error;
use crate::file::{File, ReadHint, Sink};
use crate::gil::{detach, run};
use crate::memory;
use crate::secret::Secret;

/// Where one `readinto` stops, to within a chunk. It bounds the ciphertext held in memory.
const LONGEST_READ: usize = 8 << 20;
/// A write looks for Ctrl-C after each run of this many bytes, so a shorter one is never left half done.
const LONGEST_WRITE: usize = 8 << 20;
/// As much as `sealed::Writer` hands to the file at once.
const LONGEST_PIECE: usize = 8 * Chunks::PLAIN;

/// The size of the plaintext in a whole file of `stored` bytes, `front` of them before chunk 0.
#[pyfunction]
pub fn plaintext_size(stored: u64, front: u64) -> Option<u64> {
    sealed::plaintext_size(stored, front).ok()
}

/// The size of the chunks that hold `plain` bytes.
#[pyfunction]
pub fn chunks_size(plain: usize) -> usize {
    Chunks::sealed_len(plain, true)
}

#[pyclass(module = "taes._native")]
pub struct Reader {
    reader: sealed::Reader<Peekable<File>>,
    hint: ReadHint,
}

#[pymethods]
impl Reader {
    #[new]
    fn new(
        py: Python<'_>,
        file: Py<PyAny>,
        secret: &Secret,
        seekable: bool,
        context: Input<'_>,
    ) -> PyResult<Self> {
        let context = memory::copy(&context)?;
        let file = File::new(file, seekable);
        let hint = file.hint.clone();
        hint.set(PASSWORD_HEADER + PREAMBLE);
        let (mut file, is_armored) = match secret.bare {
            true => (file.into(), false),
            false => Peekable::detect_armor(file).map_err(error::io)?,
        };
        if is_armored {
            // Text cannot be read from the middle, so it is held in memory.
            let mut bytes = Vec::new();
            Armored::new(&mut file)
                .read_to_end(&mut bytes)
                .map_err(error::io)?;
            let bytes = memory::bytes(py, &[&bytes])?;
            let in_memory = py.import("io")?.call_method1("BytesIO", (bytes,))?;
            file = File::new(in_memory.unbind(), true).into();
        }
        let open = || sealed::Reader::with_context(file, &secret.sealed, &context);
        let reader = detach(py, open).map_err(error::io)?;
        Ok(Reader { reader, hint })
    }

    fn readinto(&mut self, py: Python<'_>, out: &Bound<'_, PyAny>) -> PyResult<usize> {
        let view = View::writable(out)?;
        let (mut out, wanted) = (view.pieces(), view.len().min(LONGEST_READ));
        self.hint
            .set(wanted.div_ceil(Chunks::PLAIN) * Chunks::SEALED);
        let result = run(py, wanted, || {
            let mut filled = 0;
            while filled < wanted {
                let count = out.put(self.reader.fill_buf()?);
                if count == 0 {
                    break;
                }
                self.reader.consume(count);
                filled += count;
            }
            io::Result::Ok(filled)
        });
        self.hint.set(0);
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
    /// A copy of part of the caller's buffer, which the file's `write` could change during the call.
    piece: Zeroizing<Vec<u8>>,
}

#[pymethods]
impl Writer {
    #[new]
    fn new(py: Python<'_>, sink: Py<PyAny>, secret: &Secret, context: Input<'_>) -> PyResult<Self> {
        let (secret, context) = (secret.for_sealing()?, memory::copy(&context)?);
        let start = || sealed::Writer::with_context(Sink(sink), secret, &context);
        Ok(Writer {
            writer: Some(detach(py, start).map_err(error::io)?),
            piece: Zeroizing::default(),
        })
    }

    fn write(&mut self, py: Python<'_>, data: Input<'_>) -> PyResult<usize> {
        let writer = self.writer.as_mut().ok_or_else(error::finished)?;
        let length = data.len();
        let piece = &mut self.piece;
        let mut pieces = match &data {
            Input::Bytes(_) => None,
            Input::View(view) => Some(view.pieces()),
        };
        if pieces.is_some() && piece.len() < length.min(LONGEST_PIECE) {
            *piece = vec![0; length.next_power_of_two().min(LONGEST_PIECE)].into();
        }
        for start in (0..length).step_by(LONGEST_WRITE) {
            if start > 0 {
                py.check_signals()?;
            }
            let count = LONGEST_WRITE.min(length - start);
            let result = match &mut pieces {
                None => {
                    let immutable = &data[start..][..count];
                    run(py, count, || writer.write_all(immutable))
                }
                Some(pieces) => run(py, count, || {
                    (0..count.div_ceil(piece.len()))
                        .try_for_each(|_| writer.write_all(pieces.take(piece)))
                }),
            };
            result.map_err(error::io)?;
        }
        Ok(length)
    }

    fn finish(&mut self) -> PyResult<()> {
        let writer = self.writer.take().ok_or_else(error::finished)?;
        writer.finish().map(drop).map_err(error::io)
    }
}
