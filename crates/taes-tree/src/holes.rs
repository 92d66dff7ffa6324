//! The holes of sparse files: finding them, and making them again.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

/// The first part of a file within `range` that is no hole. It is empty, at the range's end, if there is none. Where the
/// system cannot tell, it is all of the range. This moves the file's position, and takes time in proportion to the data
/// up to the next hole, even beyond the range.
pub fn data_within(file: &File, range: Range<u64>) -> Range<u64> {
    let start = start_of_data(file, range.start).min(range.end);
    let end = seek_next(file, start, false).filter(|&end| end > start);
    start..end.unwrap_or(range.end).min(range.end)
}

/// Where the first byte from `offset` on lies that is not known to be in a hole. That may be past the file's end.
pub fn start_of_data(file: &File, offset: u64) -> u64 {
    seek_next(file, offset, true).unwrap_or(offset).max(offset)
}

/// Where the next data starts, or the next hole.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn seek_next(file: &File, from: u64, is_data: bool) -> Option<u64> {
    use rustix::fs::{SeekFrom, seek};
    let next = match is_data {
        true => SeekFrom::Data(from),
        false => SeekFrom::Hole(from),
    };
    match seek(file, next) {
        Err(rustix::io::Errno::NXIO) => Some(u64::MAX),
        found => found.ok(),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn seek_next(_: &File, _: u64, _: bool) -> Option<u64> {
    None
}

/// The shortest hole. Shorter ones would only scatter the file.
const BLOCK: usize = 16 << 10;

/// Writes a new file, with holes where it has long runs of zeros.
pub struct Sparse<'a> {
    file: &'a File,
    length: u64,
    is_in_hole: bool,
}

impl<'a> Sparse<'a> {
    /// Starts on an empty file.
    pub fn new(file: &'a File) -> Sparse<'a> {
        Sparse {
            file,
            length: 0,
            is_in_hole: false,
        }
    }

    /// Adds a hole.
    pub fn skip(&mut self, length: u64) {
        self.is_in_hole |= length > 0;
        self.length += length;
    }

    /// Gives a file that ends in a hole its length.
    pub fn finish(mut self) -> io::Result<()> {
        if self.is_in_hole {
            // Not `set_len`, which some mounts refuse.
            self.length -= 1;
            self.put(&[0])?;
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        if std::mem::take(&mut self.is_in_hole) {
            self.file.seek(SeekFrom::Start(self.length))?;
        }
        self.file.write_all(bytes)
    }
}

impl Write for Sparse<'_> {
    /// Takes one run: of whole blocks of zeros, or of anything else.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_hole = |block: &[u8]| *block == [0; BLOCK];
        let mut blocks = bytes.chunks(BLOCK).peekable();
        let hole = blocks.peek().is_some_and(|block| is_hole(block));
        let length = blocks
            .take_while(|block| is_hole(block) == hole)
            .map(<[u8]>::len)
            .sum();
        match hole {
            true => self.is_in_hole = true,
            false => self.put(&bytes[..length])?,
        }
        self.length += length as u64;
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
