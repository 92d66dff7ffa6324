//! Opening through [`Read`], [`BufRead`] and [`Seek`].

use std::fmt;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use super::chunks::Chunks;
use super::error::Error;
use super::first_error::FirstError;
use super::layout::plaintext_size;
use super::plaintext::Plaintext;
use super::secret::Secret;
use crate::read::fill;

const CHUNK: u64 = Chunks::PLAIN as u64;

/// Reads a sealed file, and hands out only bytes that it has authenticated.
///
/// The file is whole once a read returns 0; until then a later chunk may still fail. A reader that
/// seeks opens only the last chunk and those that it reads, and vouches for no others.
/// After an error in the file or the input, every later call fails too. The plaintext that it
/// holds is wiped on drop.
pub struct Reader<R> {
    input: R,
    chunks: Chunks,
    /// The position of `input` within the sealed file, which need not begin where `input` does.
    input_offset: u64,
    sealed: Vec<u8>,
    /// The plaintext of chunk `held`.
    plain: Plaintext,
    held: Option<u64>,
    /// The plaintext offset of the next read. Its chunk is `held`, or `input` is at that chunk's start.
    position: u64,
    /// Known once the last chunk has been authenticated.
    size: Option<u64>,
    first_error: FirstError,
}

impl<R: Read> Reader<R> {
    /// Reads the header and checks the secret against it. The sealed file runs from where `input`
    /// stands to its end.
    pub fn new(input: R, secret: &Secret) -> io::Result<Self> {
        Self::with_context(input, secret, &[])
    }

    /// The same for a file that was [bound to a context](super::Writer::with_context).
    pub fn with_context(mut input: R, secret: &Secret, context: &[u8]) -> io::Result<Self> {
        let chunks = secret.resume(&mut input, context)?;
        Ok(Reader {
            input,
            input_offset: chunks.start(),
            chunks,
            sealed: vec![0; Chunks::SEALED],
            plain: Plaintext::default(),
            held: None,
            position: 0,
            size: None,
            first_error: FirstError::default(),
        })
    }

    /// Opens chunk `number`. The input must be at its start.
    fn load(&mut self, number: u64) -> io::Result<()> {
        let count = fill(&mut self.input, &mut self.sealed)?;
        self.input_offset += count as u64;
        let last = count < Chunks::SEALED;
        let length = self
            .chunks
            .open(number, &self.sealed[..count], last, self.plain.room())?;
        self.plain.length = length;
        self.held = Some(number);
        if last {
            self.size = Some(number * CHUNK + length as u64);
        }
        Ok(())
    }

    fn at_end(&self) -> bool {
        self.size.is_some_and(|size| self.position >= size)
    }
}

impl<R: Read + Seek> Reader<R> {
    /// The size of the plaintext, proved by authenticating the last chunk.
    pub fn size(&mut self) -> io::Result<u64> {
        self.first_error.check()?;
        let result = self.size.map_or_else(|| self.prove_size(), Ok);
        self.first_error.record(result)
    }

    fn prove_size(&mut self) -> io::Result<u64> {
        let here = self.input.stream_position()?;
        let end = self.input.seek(SeekFrom::End(0))?;
        self.input_offset = (self.input_offset + end).saturating_sub(here);
        let number = plaintext_size(self.input_offset, self.chunks.start())? / CHUNK;
        self.seek_to_chunk(number)?;
        self.load(number)?;
        // A full chunk here means that the file is still growing.
        let size = self.size.ok_or(Error::CutShort)?;
        self.align()?;
        Ok(size)
    }

    /// Puts the input where reading from `position` needs it.
    fn align(&mut self) -> io::Result<()> {
        let number = self.position / CHUNK;
        match self.held {
            _ if self.at_end() => Ok(()),
            Some(held) if held == number && self.plain.length < Chunks::PLAIN => Ok(()),
            Some(held) if held == number => self.seek_to_chunk(number + 1),
            _ => {
                // If a later read found its chunk held, it would not advance the input past it.
                self.held = None;
                self.seek_to_chunk(number)
            }
        }
    }

    fn seek_to_chunk(&mut self, number: u64) -> io::Result<()> {
        let target = self.chunks.offset(number);
        if target != self.input_offset {
            self.input
                .seek_relative(target.wrapping_sub(self.input_offset) as i64)?;
            self.input_offset = target;
        }
        Ok(())
    }
}

impl<R: Read> BufRead for Reader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.first_error.check()?;
        if self.at_end() {
            return Ok(&[]);
        }
        let number = self.position / CHUNK;
        if self.held != Some(number) {
            let result = self.load(number);
            self.first_error.record(result)?;
        }
        let start = (self.position % CHUNK) as usize;
        Ok(self.plain.bytes().get(start..).unwrap_or_default())
    }

    fn consume(&mut self, count: usize) {
        self.position += count as u64;
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: Read + Seek> Seek for Reader<R> {
    /// The first seek authenticates the last chunk. Otherwise a file cut 16 bytes past a chunk
    /// boundary would pass for a whole one, whose last chunk is empty and so never read.
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let size = self.size()?;
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or_else(|| {
            io::Error::new(
                io::ErrorKind::InvalidInput,
                "seek to a negative or overflowing position",
            )
        })?;
        let result = self.align();
        self.first_error.record(result).map(|()| self.position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        Ok(self.position)
    }
}

impl<R> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("position", &self.position)
            .finish_non_exhaustive()
    }
}
