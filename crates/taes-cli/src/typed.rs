//! Text that is typed or pasted at a terminal, and text that is shown on one.

use std::fs::File;
use std::io::{self, Cursor, Read};

use taes_terminal::{Error, streams};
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

/// Keeps from a terminal all that is not plain text: it would obey an escape sequence.
#[derive(Default)]
pub struct Screen {
    /// The start of a character that the last piece ended in.
    unfinished: Zeroizing<Vec<u8>>,
}

impl Screen {
    pub fn admit(&mut self, piece: &[u8]) -> io::Result<()> {
        let bytes = Zeroizing::new([&self.unfinished, piece].concat());
        let whole = match str::from_utf8(&bytes) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => bytes.len(),
        };
        let is_command =
            |character: char| character.is_control() && !"\t\n\x0c\r".contains(character);
        if str::from_utf8(&bytes[..whole]).is_ok_and(|text| !text.contains(is_command)) {
            self.unfinished = bytes[whole..].to_vec().into();
            return Ok(());
        }
        Err(io::Error::other(Error::usage(
            "the result is not plain UTF-8 text, so it is not written to a terminal; pass -o FILE, or `-o -` to insist",
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_may_span_pieces_and_so_may_a_control() {
        let admits = |bytes: &[u8]| {
            let mut screen = Screen::default();
            bytes.chunks(1).all(|piece| screen.admit(piece).is_ok())
        };
        assert!(admits("gr\u{fc}n\t\u{1f511}\r\n".as_bytes()));
        for bytes in [&b"\x1b[2J"[..], b"\xc2\x9b2J", b"gr\xfcn", b"\0"] {
            assert!(!admits(bytes));
        }
    }
}
