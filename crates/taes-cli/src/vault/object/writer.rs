//! Writes one new object: a large file through the pipeline, or many small ones end to end.

use std::fs;
use std::io::{self, Read, Write};

use taes_file::atomic::AtomicFile;
use taes_file::fill;
use taes_file::pipeline::{BATCH, Input, Pipeline};
use taes_file::sealed::{Chunks, Sealer};
use zeroize::Zeroizing;

use super::{Objects, id_in};
use crate::failure::Failure;
use crate::formats::sealed::seal_chunks;
use crate::vault::index::{Object, ObjectId};

/// One batch in both its forms. A thread keeps them from one object to the next.
pub struct Buffers {
    pub(super) plain: Zeroizing<Box<[u8]>>,
    pub(super) sealed: Box<[u8]>,
}

impl Buffers {
    pub fn new() -> Buffers {
        Buffers {
            plain: Zeroizing::new(vec![0; BATCH].into()),
            sealed: vec![0; Chunks::sealed_len(BATCH, true)].into(),
        }
    }
}

pub struct Writer<'a> {
    output: AtomicFile,
    id: ObjectId,
    sealer: Sealer,
    buffers: &'a mut Buffers,
    /// The plaintext so far. What does not fill a batch is still in the buffers.
    length: u64,
}

impl<'a> Writer<'a> {
    pub fn create(objects: &Objects, buffers: &'a mut Buffers) -> Result<Writer<'a>, Failure> {
        let (sealer, front) = Sealer::new(&objects.key).map_err(Failure::writing)?;
        let id = id_in(&front);
        let path = objects.path(&id);
        let start = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let output = AtomicFile::create_in_swept(&path, 0o666, false)?;
            output.file().write_all(&front).map(|()| output)
        };
        let output = start().map_err(Failure::Write)?;
        Ok(Writer {
            output,
            id,
            sealer,
            buffers,
            length: 0,
        })
    }

    /// Where the next byte will lie.
    pub fn offset(&self) -> u64 {
        self.length
    }

    /// Adds up to `size` bytes of `input`, and returns how many there were.
    pub fn append(&mut self, input: impl Read, size: u64) -> Result<u64, Failure> {
        let (mut input, start) = (input.take(size), self.length);
        while input.limit() > 0 {
            match fill(&mut input, self.room()).map_err(Failure::Read)? {
                0 => break,
                count => self.advance(count).map_err(Failure::writing)?,
            }
        }
        Ok(self.length - start)
    }

    fn room(&mut self) -> &mut [u8] {
        &mut self.buffers.plain[(self.length % BATCH as u64) as usize..]
    }

    fn advance(&mut self, count: usize) -> io::Result<()> {
        self.length += count as u64;
        match count > 0 && self.length.is_multiple_of(BATCH as u64) {
            true => self.emit(BATCH, false),
            false => Ok(()),
        }
    }

    /// Seals the last `count` bytes.
    fn emit(&mut self, count: usize, last: bool) -> io::Result<()> {
        let Buffers { plain, sealed } = self.buffers;
        let first = (self.length - count as u64) / Chunks::PLAIN as u64;
        let written = self.sealer.seal(first, &plain[..count], last, sealed)?;
        self.output.file().write_all(&sealed[..written])
    }

    /// Ends the object. Its file has no name yet.
    pub fn finish(mut self) -> Result<(Object, AtomicFile), Failure> {
        self.emit((self.length % BATCH as u64) as usize, true)
            .map_err(Failure::writing)?;
        Ok((
            Object {
                id: self.id,
                length: self.length,
            },
            self.output,
        ))
    }

    /// Makes all of `input` the whole of a fresh object, and ends it. The caller checks that there were `length` bytes.
    pub fn finish_with(
        self,
        input: Input,
        length: u64,
        pipeline: &mut Pipeline,
    ) -> Result<(Object, AtomicFile), Failure> {
        let mut file = self.output.file();
        seal_chunks(&self.sealer, input, &mut file, pipeline)?;
        // What a file's size promises and what it gives can differ, as in /sys.
        match file.metadata().map_err(Failure::Write)?.len() == super::sealed_size(length) {
            true => Ok((
                Object {
                    id: self.id,
                    length,
                },
                self.output,
            )),
            false => Err(Failure::Read(taes_tree::Stat::changed_error())),
        }
    }
}

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.room().write(bytes)?;
        self.advance(count).map(|()| count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
