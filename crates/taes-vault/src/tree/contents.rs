//! The contents of a stored file: writing them out, and comparing them with a file on a disk.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Condvar, Mutex, PoisonError};

use subtle::ConstantTimeEq;
use taes_file::fill_at;
use taes_file::pipeline::{lock, run_on_threads};
use taes_tree::{Sparse, start_of_data};

use super::walk::Unfolding;
use crate::error::{Cause, Error, Result};
use crate::format::{Class, FileBody, Part, Piece};
use crate::observer::Observer;
use crate::store::{Buffer, Reader};

const ZEROS: &[u8] = &[0; 64 << 10];

/// Where contents go.
pub trait Sink: Write + Send {
    fn write_zeros(&mut self, count: u64) -> io::Result<()> {
        let length = |start: u64| (count - start).min(ZEROS.len() as u64) as usize;
        (0..count)
            .step_by(ZEROS.len())
            .try_for_each(|start| self.write_all(&ZEROS[..length(start)]))
    }
}

impl Sink for &mut (dyn Write + Send) {}

impl Sink for Sparse<'_> {
    fn write_zeros(&mut self, count: u64) -> io::Result<()> {
        self.skip(count);
        Ok(())
    }
}

/// A stored file that is to be written out.
pub struct Contents<'a> {
    pub file: &'a FileBody,
    /// For messages.
    pub path: &'a Path,
    /// Whether zeros stand in for the chunks that are lost.
    pub salvages: bool,
    pub observer: &'a dyn Observer,
}

/// What the threads that write one file share.
struct Progress<'a> {
    sink: &'a mut dyn Sink,
    /// How much has been written. Each thread waits until that is where its piece starts.
    reached: u64,
    lost: Vec<Range<u64>>,
    why_lost: Option<Error>,
    failure: Option<Error>,
}

impl Contents<'_> {
    /// Writes all of it. This many `threads` read and decompress, and take turns to write. If anything was salvaged,
    /// returns the error that tells what is lost.
    pub fn write(
        &self,
        reader: &mut Reader<'_>,
        sink: &mut dyn Sink,
        threads: usize,
    ) -> Result<Option<Error>> {
        let pieces = Mutex::new((Unfolding::of(&self.file.pieces), 0u64));
        let progress = Mutex::new(Progress {
            sink,
            reached: 0,
            lost: Vec::new(),
            why_lost: None,
            failure: None,
        });
        let turn = Condvar::new();
        let work = |reader: &mut Reader<'_>| {
            let done = (|| {
                while let Some((piece, start)) = self.next(&pieces, reader)? {
                    let bytes = match piece {
                        Piece::Chunk(_, id, size) => Some(reader.chunk(&id, size)),
                        Piece::Hole(_) => None,
                    };
                    let waited = turn.wait_while(lock(&progress), |now| {
                        now.reached < start && now.failure.is_none()
                    });
                    let mut progress = waited.unwrap_or_else(PoisonError::into_inner);
                    if progress.failure.is_some() {
                        break;
                    }
                    self.put(&mut progress, bytes, piece.length())?;
                    if threads > 1 {
                        turn.notify_all();
                    }
                }
                Ok(())
            })();
            if let Err(error) = done {
                lock(&progress).failure.get_or_insert(error);
                turn.notify_all();
            }
        };
        let (store, index) = (reader.store, reader.index);
        match threads {
            ..=1 => work(reader),
            _ => run_on_threads(threads, || work(&mut Reader::new(store, index))),
        }
        let Progress {
            reached,
            lost,
            why_lost,
            failure,
            ..
        } = progress
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        match failure {
            Some(failure) => Err(failure),
            None if reached < self.file.size => Err(store.error(Cause::Malformed).costs(self.path)),
            None => Ok(why_lost.map(|cause| {
                Cause::Salvaged {
                    lost,
                    cause: cause.into(),
                }
                .at(self.path)
            })),
        }
    }

    /// The next piece, and where it starts.
    fn next(
        &self,
        pieces: &Mutex<(Unfolding, u64)>,
        reader: &mut Reader<'_>,
    ) -> Result<Option<(Piece, u64)>> {
        let (pieces, end) = &mut *lock(pieces);
        let Some(piece) = pieces
            .next(reader)
            .map_err(|error| error.costs(self.path))?
        else {
            return Ok(None);
        };
        let fits = (1..=self.file.size - *end).contains(&piece.length());
        if !fits || matches!(piece, Piece::Chunk(Part::Nodes, ..)) {
            return Err(reader.store.error(Cause::Malformed).costs(self.path));
        }
        *end += piece.length();
        Ok(Some((piece, *end - piece.length())))
    }

    fn put(
        &self,
        progress: &mut Progress<'_>,
        bytes: Option<Result<&[u8]>>,
        length: u64,
    ) -> Result {
        let range = progress.reached..progress.reached + length;
        let written = match bytes {
            Some(Ok(bytes)) => progress.sink.write_all(bytes),
            Some(Err(error)) if !self.salvages => return Err(error.costs(self.path)),
            Some(Err(error)) => {
                progress.why_lost.get_or_insert(error);
                let start = progress
                    .lost
                    .pop_if(|last| last.end == range.start)
                    .map_or(range.start, |last| last.start);
                progress.lost.push(start..range.end);
                progress.sink.write_zeros(length)
            }
            None => progress.sink.write_zeros(length),
        };
        written.map_err(|error| Cause::Tree(taes_tree::Error::Write(error)).at(self.path))?;
        progress.reached = range.end;
        self.observer.advance(length);
        Ok(())
    }
}

/// Whether `file` starts with the contents of these pieces. One that cannot be read does not. The ids of the chunks
/// tell that, so only a version 1 vault is read for it.
pub fn has_contents(
    file: &File,
    pieces: &[Piece],
    reader: &mut Reader<'_>,
    buffer: &mut Buffer,
) -> Result<bool> {
    let (mut pieces, mut offset) = (Unfolding::of(pieces), 0u64);
    let is_version_1 = !reader.index.lists.is_empty();
    while let Some(piece) = pieces.next(reader)? {
        let end = offset.saturating_add(piece.length());
        let is_same = match piece {
            Piece::Hole(_) => has_zeros(file, offset..end, buffer),
            Piece::Chunk(_, id, size) => match read(file, offset, size as usize, buffer) {
                Some(found) if is_version_1 => reader.chunk(&id, size)?.ct_eq(found).into(),
                Some(found) => reader.store.keys.chunker.is_named(&id, Class::Data, found),
                None => false,
            },
        };
        if !is_same {
            return Ok(false);
        }
        offset = end;
    }
    Ok(true)
}

fn read<'a>(file: &File, offset: u64, length: usize, buffer: &'a mut Buffer) -> Option<&'a [u8]> {
    let room = buffer.room(length);
    (fill_at(file, offset, room).ok()? == length).then_some(room)
}

fn has_zeros(file: &File, mut range: Range<u64>, buffer: &mut Buffer) -> bool {
    while !range.is_empty() {
        let length = (range.end - range.start).min(ZEROS.len() as u64) as usize;
        if read(file, range.start, length, buffer) != Some(&ZEROS[..length]) {
            return false;
        }
        range.start = start_of_data(file, range.start + length as u64);
    }
    true
}
