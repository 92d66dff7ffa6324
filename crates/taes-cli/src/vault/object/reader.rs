//! Reads any range of an object. The index gives its length, so damage costs only the chunks that it touches.

use std::fs::File;
use std::io::{ErrorKind, Seek, SeekFrom};
use std::ops::Range;

use taes_file::pipeline::{BATCH, Input, Output};
use taes_file::sealed::{self, Chunks};
use taes_terminal::Kind;

use super::{ALONE, Buffers, FRONT, Objects, id_in, sealed_size};
use crate::failure::Failure;
use crate::formats::sealed::open_chunks;
use crate::tree::{self, Observer, Pipelines};
use crate::vault::index::Object;

const CHUNK: u64 = Chunks::PLAIN as u64;

pub struct Reader<'a> {
    file: File,
    chunks: Chunks,
    length: u64,
    /// Whether its file is as long as it should be.
    has_its_size: bool,
    buffers: &'a mut Buffers,
    /// The part of the plaintext that the buffers hold.
    held: Range<u64>,
}

fn damaged(why: &str) -> Failure {
    Failure::Explained(Kind::Damaged, why.into())
}

fn fill_at(file: &File, offset: u64, buffer: &mut [u8]) -> Result<(), Failure> {
    let filled = taes_file::fill_at(file, offset, buffer);
    match filled.map_err(Failure::Read)? == buffer.len() {
        true => Ok(()),
        false => Err(sealed::Error::CutShort.into()),
    }
}

impl<'a> Reader<'a> {
    pub fn open(
        objects: &Objects,
        object: Object,
        buffers: &'a mut Buffers,
    ) -> Result<Reader<'a>, Failure> {
        let (file, stat) =
            tree::open_file(&objects.path(&object.id)).map_err(|failure| match failure {
                Failure::Read(error) if error.kind() == ErrorKind::NotFound => {
                    damaged("it is missing")
                }
                failure => failure,
            })?;
        let mut front = [0; FRONT];
        fill_at(&file, 0, &mut front)?;
        let chunks = match objects.key.open(&mut &front[..]) {
            Ok(chunks) if id_in(&front) == object.id => chunks,
            Ok(_) => return Err(damaged("another object has been put in its place")),
            Err(_) => return Err(damaged("its header is damaged, or it is not of this vault")),
        };
        Ok(Reader {
            file,
            chunks,
            length: object.length,
            has_its_size: stat.size == sealed_size(object.length),
            buffers,
            held: 0..0,
        })
    }

    /// Of the plaintext.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Passes on `size` bytes of plaintext from `offset`.
    pub fn copy(
        &mut self,
        (offset, size): (u64, u64),
        output: Output<'_>,
        pipelines: &mut Pipelines<'_>,
        observer: &dyn Observer,
    ) -> Result<(), Failure> {
        if size == self.length && size >= ALONE && self.has_its_size {
            self.file
                .seek(SeekFrom::Start(FRONT as u64))
                .map_err(Failure::Read)?;
            let input = self
                .file
                .try_clone()
                .and_then(Input::file)
                .map_err(Failure::Read)?;
            let input = input.observed(observer.meter());
            return pipelines.with(size, |pipeline| {
                open_chunks(&self.chunks, input, output, pipeline)
            });
        }
        let mut rest = offset..offset + size;
        while !rest.is_empty() {
            let piece = self.piece(&rest)?;
            output.write_all(piece).map_err(Failure::Write)?;
            observer.advance(piece.len() as u64);
            rest.start += piece.len() as u64;
        }
        Ok(())
    }

    /// Checks what no range shows: that the file ends where it should, in a sound chunk, which may be empty.
    pub fn check_end(&mut self) -> Result<(), Failure> {
        self.load(self.length / CHUNK * CHUNK..self.length + 1)?;
        self.has_its_size
            .then_some(())
            .ok_or_else(|| damaged("bytes have been added to its end"))
    }

    /// The start of a range: all of it, if it fits the buffer, so that a small file takes one write.
    fn piece(&mut self, range: &Range<u64>) -> Result<&[u8], Failure> {
        let start = range.start / CHUNK * CHUNK;
        let (ahead, end) = (start + BATCH as u64, range.end.min(start + BATCH as u64));
        if range.start < self.held.start || end > self.held.end {
            // A fault in what is read ahead is not this range's.
            self.load(start..ahead)
                .or_else(|_| self.load(start..end.next_multiple_of(CHUNK)))?;
        }
        let at = |position| (position - self.held.start) as usize;
        Ok(&self.buffers.plain[at(range.start)..at(end)])
    }

    /// Opens the whole chunks of `range`, or all from its start if it goes past the end.
    fn load(&mut self, range: Range<u64>) -> Result<(), Failure> {
        let (first, last) = (range.start / CHUNK, range.end > self.length);
        let end = range.end.min(self.length);
        let sealed =
            &mut self.buffers.sealed[..Chunks::sealed_len((end - range.start) as usize, last)];
        self.held = 0..0;
        fill_at(
            &self.file,
            FRONT as u64 + first * Chunks::SEALED as u64,
            sealed,
        )?;
        self.chunks
            .open(first, sealed, last, &mut self.buffers.plain)?;
        self.held = range.start..end;
        Ok(())
    }
}
