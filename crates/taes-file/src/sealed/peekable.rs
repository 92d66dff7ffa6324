//! Looking at the start of a stream, to tell armor from a binary file, without consuming it.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use super::armor::Armored;

/// A stream that gives back, before its other bytes, those that were looked at.
pub struct Peekable<R> {
    peeked: Cursor<Vec<u8>>,
    input: R,
}

impl<R: Read> Peekable<R> {
    /// Also returns whether `input` is armored.
    pub fn detect_armor(mut input: R) -> io::Result<(Self, bool)> {
        let mut head = Vec::new();
        let is_armored = Armored::is_ahead(|count| {
            let more = count.saturating_sub(head.len());
            (&mut input).take(more as u64).read_to_end(&mut head)?;
            Ok(head.clone())
        })?;
        let peeked = Cursor::new(head);
        Ok((Peekable { peeked, input }, is_armored))
    }
}

impl<R> From<R> for Peekable<R> {
    fn from(input: R) -> Self {
        let peeked = Cursor::default();
        Peekable { peeked, input }
    }
}

impl<R: Read> Read for Peekable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.peeked).chain(&mut self.input).read(buffer)
    }
}

impl<R: Seek> Seek for Peekable<R> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let peeked = std::mem::take(&mut self.peeked);
        let unread = peeked.get_ref().len() as i64 - peeked.position() as i64;
        self.input.seek(match target {
            SeekFrom::Current(offset) => SeekFrom::Current(offset.saturating_sub(unread)),
            absolute => absolute,
        })
    }
}
