//! Reading any range of a pack. Its name gives its salt, so damage costs only the 16 KiB chunks of the stream that it
//! touches, even if it is at the start.

use std::ops::Range;

use taes_file::sealed::{Chunks, KEY_HEADER, PREAMBLE, plaintext_size};

use super::Store;
use super::buffer::Buffer;
use crate::error::{Cause, Result};
use crate::format::{Decoder, MAX_PACK, Name, PackName, Row, TRAILER};
use crate::storage::StoredFile;

const CHUNK: u64 = Chunks::PLAIN as u64;

/// The bytes before a pack's first chunk: the header, the salt, and the commitment.
const FRONT: u64 = (KEY_HEADER + PREAMBLE) as u64;

/// How much is read at a time: enough to make that cheap, and little enough to stay in cache.
const BATCH: u64 = 8 * CHUNK;

/// The least that is read, since small files are mostly wanted in the order in which they were stored.
const AHEAD: u64 = 4 * CHUNK;

/// The size of the file of a pack whose plaintext has this length.
pub fn file_size(length: u64) -> u64 {
    FRONT + length + (length / CHUNK + 1) * (Chunks::SEALED - Chunks::PLAIN) as u64
}

/// One copy of a pack.
pub struct Stream<'a> {
    file: Box<dyn StoredFile + 'a>,
    id: (PackName, usize),
    chunks: Chunks,
    front: Vec<u8>,
    /// The length of its plaintext.
    length: u64,
}

/// The part of some stream's plaintext that was last read.
#[derive(Default)]
pub struct Window {
    sealed: Vec<u8>,
    plain: Buffer,
    of: Option<(PackName, usize)>,
    held: Range<u64>,
}

impl Window {
    /// A range that [`Stream::load`] has just loaded.
    pub fn get(&self, range: Range<u64>) -> &[u8] {
        &self.plain.bytes()
            [(range.start - self.held.start) as usize..(range.end - self.held.start) as usize]
    }
}

impl<'a> Stream<'a> {
    /// Opens a copy of a pack. Without a `length`, that is taken from the file's size.
    pub fn open(
        store: &Store<'a>,
        name: PackName,
        copy: usize,
        length: Option<u64>,
    ) -> Result<Stream<'a>, Cause> {
        let file = store
            .storage
            .open(&Name::Pack(name).copies()[copy])
            .map_err(Cause::reading)?;
        let (chunks, front) = store
            .secret(name.key)?
            .open_by_salt(&name.salt, name.class.label())
            .expect("it is one key");
        let length = length
            .or(plaintext_size(file.size(), FRONT).ok())
            .ok_or(Cause::WrongSize)?;
        Ok(Stream {
            file,
            id: (name, copy),
            chunks,
            front,
            length,
        })
    }

    pub fn is(&self, name: PackName, copy: usize) -> bool {
        self.id == (name, copy)
    }

    /// Has the window hold a range of the plaintext.
    pub fn load(&self, range: Range<u64>, window: &mut Window) -> Result<(), Cause> {
        if window.of == Some(self.id)
            && window.held.start <= range.start
            && range.end <= window.held.end
        {
            return Ok(());
        }
        let start = range.start / CHUNK * CHUNK;
        let end = range.end.next_multiple_of(CHUNK);
        match self.load_chunks(start..end.max(start + AHEAD), window) {
            // A fault in what was read ahead is not this range's.
            Err(_) if end < start + AHEAD => self.load_chunks(start..end, window),
            loaded => loaded,
        }
    }

    /// Opens whole chunks. A range that goes past the end takes in the last one, which may be empty.
    fn load_chunks(&self, range: Range<u64>, window: &mut Window) -> Result<(), Cause> {
        let end = range.end.min(self.length);
        window.of = None;
        let plain = window.plain.room((end - range.start) as usize);
        for start in (range.start..range.end.min(self.length + 1)).step_by(BATCH as usize) {
            let (stop, number) = (range.end.min(start + BATCH), start / CHUNK);
            let is_last = stop > self.length;
            window.sealed.resize(
                Chunks::sealed_len((stop.min(end) - start) as usize, is_last),
                0,
            );
            let filled = self
                .file
                .fill_at(FRONT + number * Chunks::SEALED as u64, &mut window.sealed);
            if filled.map_err(Cause::Read)? < window.sealed.len() {
                return Err(Cause::WrongSize);
            }
            let out = &mut plain[(start - range.start) as usize..];
            self.chunks
                .open(number, &window.sealed, is_last, out)
                .map_err(|_| Cause::Damaged)?;
        }
        (window.of, window.held) = (Some(self.id), range.start..end);
        Ok(())
    }

    /// Authenticates a range of the plaintext, of any length.
    pub fn check(&self, range: Range<u64>, window: &mut Window) -> Result<(), Cause> {
        let mut starts = range.clone().step_by(BATCH as usize);
        starts.try_for_each(|start| self.load(start..range.end.min(start + BATCH), window))
    }

    /// Checks what no range shows: the file's size, the bytes before its first chunk, and its last chunk.
    pub fn check_ends(&self, window: &mut Window) -> Result<(), Cause> {
        let mut front = vec![0; self.front.len()];
        self.file.fill_at(0, &mut front).map_err(Cause::Read)?;
        if self.file.size() != file_size(self.length) {
            return Err(Cause::WrongSize);
        } else if front != self.front {
            return Err(Cause::Damaged);
        }
        self.load_chunks(self.length / CHUNK * CHUNK..self.length + 1, window)
    }

    /// The length of the plaintext, and the table at its end.
    pub fn table(&self, window: &mut Window) -> Result<(u64, Vec<Row>), Cause> {
        let end = self
            .length
            .checked_sub(TRAILER as u64)
            .filter(|_| self.length <= MAX_PACK)
            .ok_or(Cause::WrongSize)?;
        // Only the last chunk proves where the file ends.
        self.load_chunks(end / CHUNK * CHUNK..self.length + 1, window)?;
        let trailer = window
            .get(end..self.length)
            .try_into()
            .expect("it has that length");
        let start = end
            .checked_sub(u32::from_le_bytes(trailer).into())
            .ok_or(Cause::Malformed)?;
        self.load(start..end, window)?;
        Ok((
            self.length,
            Row::decode_table(&mut Decoder(window.get(start..end)), start)?,
        ))
    }
}
