//! The holes of sparse files: finding them, and making them again.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

/// The parts of a file of this `size` that are not holes, in order. Where the system cannot tell, that is all of it.
/// This moves the file's position.
pub fn data_ranges(file: &File, size: u64) -> impl Iterator<Item = Range<u64>> {
    let mut reached = 0;
    std::iter::from_fn(move || {
        let next = next_data(file, reached).unwrap_or(reached..size);
        let range = next.start..next.end.min(size);
        reached = range.end;
        (!range.is_empty()).then_some(range)
    })
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn next_data(file: &File, from: u64) -> Option<Range<u64>> {
    use rustix::fs::{SeekFrom, seek};
    match seek(file, SeekFrom::Data(from)) {
        Err(rustix::io::Errno::NXIO) => Some(from..from),
        start => Some(start.ok()?..seek(file, SeekFrom::Hole(start.ok()?)).ok()?),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn next_data(_: &File, _: u64) -> Option<Range<u64>> {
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
