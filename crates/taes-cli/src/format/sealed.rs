//! Sealed files through the pipeline.

use std::io::{BufRead, Read, Seek, SeekFrom};

use taes::Direction;
use taes_file::sealed::{Chunks, Error, Header, Reader, Sealer, Secret};
use taes_terminal::Progress;

use super::Format;
use crate::failure::Failure;
use crate::input::Input;
use crate::pipeline::{BATCH, Output, Pipeline, Shape};

const CHUNKS_PER_BATCH: usize = BATCH / Chunks::PLAIN;

impl Format for Secret {
    fn run(
        &self,
        direction: Direction,
        mut input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure> {
        match direction {
            Direction::Encrypt => {
                let (sealer, front) = Sealer::new(self)?;
                output.write_all(&front).map_err(Failure::Write)?;
                in_chunks(
                    Chunks::PLAIN,
                    input,
                    output,
                    pipeline,
                    |first, data, last, result| sealer.seal(first, data, last, result),
                )
            }
            Direction::Decrypt => {
                let chunks = Chunks::read(&mut input, self).map_err(Failure::reading)?;
                in_chunks(
                    Chunks::SEALED,
                    input,
                    output,
                    pipeline,
                    |first, data, last, result| chunks.open(first, data, last, result),
                )
            }
        }
    }

    fn resume_from(&self, head: &[u8]) -> Option<bool> {
        if let Err(error) = Chunks::read(&mut &*head, self) {
            let cause = Error::find(&error)?;
            return matches!(
                cause,
                Error::WrongSecret | Error::NeedsKey | Error::NeedsPassword
            )
            .then_some(false);
        }
        if let Ok(header) = Header::read(&mut &*head) {
            self.share_salt(&header);
        }
        Some(true)
    }

    fn is_authenticated(&self) -> bool {
        true
    }
}

/// Passes `input` through `convert` in batches of whole chunks of `chunk_size` bytes.
fn in_chunks(
    chunk_size: usize,
    input: Input,
    output: Output<'_>,
    pipeline: &mut Pipeline,
    convert: impl Fn(u64, &[u8], bool, &mut [u8]) -> Result<usize, Error> + Sync,
) -> Result<(), Failure> {
    // The input lies at the start of a buffer, and the result is made after it.
    let size = CHUNKS_PER_BATCH * chunk_size;
    let shape = Shape {
        batch: size,
        lookahead: 0,
        room: CHUNKS_PER_BATCH * Chunks::SEALED,
        parallel: true,
    };
    pipeline.run(input, output, shape, |batch, buffer| {
        let (data, result) = buffer.split_at_mut(size);
        let first = batch.offset / chunk_size as u64;
        Ok(size..size + convert(first, &data[..batch.length], batch.last, result)?)
    })
}

/// Decrypts `length` bytes from `offset`, or as many as there are, reading only the chunks that hold them and the last.
pub fn open_range(
    secret: &Secret,
    input: Input,
    output: Output<'_>,
    offset: u64,
    length: u64,
    progress: &Progress,
) -> Result<(), Failure> {
    let file = input.into_file().map_err(Failure::Read)?.ok_or_else(|| {
        Failure::Invalid("a range needs a sealed file that can seek, not a pipe; name the file, or decrypt all of it".into())
    })?;
    let mut reader = Reader::new(file, secret).map_err(Failure::reading)?;
    let size = reader.size().map_err(Failure::reading)?;
    if offset > size {
        return Err(Failure::Invalid(format!(
            "--offset {offset} is past the end: the plaintext has {size} bytes"
        )));
    }
    reader
        .seek(SeekFrom::Start(offset))
        .map_err(Failure::reading)?;
    let mut range = reader.take(length);
    loop {
        let piece = range.fill_buf().map_err(Failure::reading)?;
        if piece.is_empty() {
            return Ok(());
        }
        output.write_all(piece).map_err(Failure::Write)?;
        let written = piece.len();
        range.consume(written);
        progress.advance(written as u64);
    }
}
