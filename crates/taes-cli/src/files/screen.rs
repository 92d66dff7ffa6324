//! Plaintext on its way to a terminal.

use std::io;

use taes_terminal::Error;
use zeroize::Zeroizing;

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
