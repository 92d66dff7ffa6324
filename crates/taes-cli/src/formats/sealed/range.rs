//! A range of a sealed file's plaintext.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use taes_file::pipeline::{Input, Meter, Output};
use taes_file::sealed::{Reader, Secret};

use crate::failure::Failure;
use crate::formats::part::Part;

/// Decrypts a `part` of the plaintext, reading only the chunks that hold it and the last.
/// What was `armored` cannot seek, and is read from its start.
pub fn open_range(
    secret: &Secret,
    input: Input,
    armored: bool,
    output: Output<'_>,
    part: Part,
    progress: &dyn Meter,
) -> Result<(), Failure> {
    let Part { offset, length } = part;
    if armored {
        let mut reader = Reader::new(input, secret).map_err(Failure::reading)?;
        let passed = io::copy(&mut reader.by_ref().take(offset), &mut io::sink());
        part.check(passed.map_err(Failure::reading)?)?;
        return pass_on(reader.take(length), output, progress);
    }
    let file = input.into_file().map_err(Failure::Read)?.ok_or_else(|| {
        Failure::Invalid("a range needs a sealed file that can seek, not a pipe; name the file, or decrypt all of it".into())
    })?;
    let mut reader = Reader::new(file, secret).map_err(Failure::reading)?;
    let size = reader.size().map_err(Failure::reading)?;
    part.check(size)?;
    reader
        .seek(SeekFrom::Start(offset))
        .map_err(Failure::reading)?;
    pass_on(reader.take(length), output, progress)
}

fn pass_on(
    mut range: impl BufRead,
    output: Output<'_>,
    progress: &dyn Meter,
) -> Result<(), Failure> {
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
