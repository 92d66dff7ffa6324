//! Writes a new file with holes where it has long runs of zeros.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

/// The shortest hole. Shorter ones would only scatter the file.
const BLOCK: usize = 16 << 10;

pub struct Sparse<'a> {
    file: &'a File,
    length: u64,
    is_in_hole: bool,
}

impl<'a> Sparse<'a> {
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
