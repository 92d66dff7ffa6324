//! Text files in UTF-8 and UTF-16, with a byte-order mark or without.

use std::borrow::Cow;

pub use taes_file::text::*;

/// How a text file's characters are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Bytes,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding of a file that starts with `head`, and the length of its byte-order mark. Without a mark, UTF-16
    /// shows in the zero half of an ASCII first character.
    pub fn detect(head: &[u8]) -> (Encoding, usize) {
        match head {
            [0xef, 0xbb, 0xbf, ..] => (Encoding::Bytes, 3),
            [0xff, 0xfe, ..] => (Encoding::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16Be, 2),
            [1..=0x7f, 0, ..] => (Encoding::Utf16Le, 0),
            [0, 1..=0x7f, ..] => (Encoding::Utf16Be, 0),
            _ => (Encoding::Bytes, 0),
        }
    }

    /// A byte for each character of ASCII text. Any other becomes one that is not ASCII.
    pub fn narrow(self, text: &[u8]) -> Cow<'_, [u8]> {
        if self == Encoding::Bytes {
            return text.into();
        }
        let (pairs, odd) = text.as_chunks();
        let characters = pairs
            .iter()
            .map(|&pair| u8::try_from(self.unit(pair)).unwrap_or(0xff));
        characters.chain(odd.iter().copied()).collect()
    }

    fn unit(self, pair: [u8; 2]) -> u16 {
        if self == Encoding::Utf16Be {
            u16::from_be_bytes(pair)
        } else {
            u16::from_le_bytes(pair)
        }
    }
}

/// The start of a text file, without its byte-order mark and with a byte for each character.
pub fn narrowed(head: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark) = Encoding::detect(head);
    encoding.narrow(&head[mark..])
}
