//! Input that comes as it is made, such as text that is typed or pasted at a terminal.

use std::fs::File;
use std::io::{self, Cursor, Read};

use taes_terminal::streams;
use zeroize::Zeroizing;

use crate::os;

/// A terminal cuts a longer line without a word. This is Linux's limit; macOS takes no more keys instead.
const LINE: usize = 4096;

/// How much is gathered before any is handed on, so that no prompt takes the rest of a paste for a password.
const GATHERED: usize = 1 << 20;

/// A pipe, a socket or a terminal. It waits where the descriptor does not block, and its first end is final: a
/// terminal would want Ctrl-D again for each read.
pub struct Stream {
    file: File,
    is_typed: bool,
    gathered: Cursor<Zeroizing<Vec<u8>>>,
    ended: bool,
}

impl Stream {
    pub fn new(file: File) -> Stream {
        Stream {
            is_typed: os::edits_lines(&file),
            file,
            gathered: Cursor::default(),
            ended: false,
        }
    }

    fn gather(&mut self) -> io::Result<()> {
        let mut text = Zeroizing::new(vec![0; GATHERED + LINE]);
        let mut length = 0;
        while !self.ended && length < GATHERED {
            let count = streams::read(&self.file, &mut text[length..][..LINE])?;
            if count == LINE {
                return Err(io::Error::other(
                    "a terminal cuts a line after 4095 characters; put the text in a file, or pipe it in",
                ));
            }
            length += count;
            // Only Ctrl-D sends a line without its end.
            self.ended = count == 0 || text[length - 1] != b'\n';
        }
        text.truncate(length);
        self.gathered = Cursor::new(text);
        Ok(())
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.gathered.read(buffer)?;
        if length > 0 || self.ended || buffer.is_empty() {
            return Ok(length);
        }
        if self.is_typed {
            self.gather()?;
            return self.gathered.read(buffer);
        }
        let length = streams::read(&self.file, buffer)?;
        self.ended = length == 0;
        Ok(length)
    }
}
