//! Keys and passwords as people type them and as editors save them.

use std::io::{self, Read};

use zeroize::Zeroizing;

use crate::read::fill;

/// Bytes that are wiped on drop.
pub type SecretBytes = Zeroizing<Vec<u8>>;

/// The most that a key or password file may hold.
pub const MAX_SECRET_FILE: usize = 64 << 10;

/// Why a key or password cannot be read. Never holds any part of it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum TextError {
    #[error("character {0} is not a hex digit")]
    NotHex(usize),
    #[error("it has an odd number of hex digits")]
    OddHex,
    #[error("it starts as UTF-16 text but is not; save it as UTF-8")]
    BadUtf16,
    #[error("it is not text; --raw-password-file takes its bytes as they are")]
    NotText,
}

/// Reads a whole key or password file, but no more than the limit: the name could be `/dev/zero`.
pub fn read_secret_file(mut file: impl Read) -> io::Result<SecretBytes> {
    let mut bytes = Zeroizing::new(vec![0; MAX_SECRET_FILE + 1]);
    let length = fill(&mut file, &mut bytes)?;
    if length > MAX_SECRET_FILE {
        let limit = MAX_SECRET_FILE >> 10;
        return Err(io::Error::other(format!(
            "it is past the limit of {limit} KiB for a key or password file; check the name"
        )));
    }
    bytes.truncate(length);
    Ok(bytes)
}

/// How a text file's characters are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    Bytes,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding of a file that starts with `head`, and the length of its byte-order mark. Without a mark, UTF-16
    /// shows in the zero half of an ASCII first character.
    pub(crate) fn detect(head: &[u8]) -> (Encoding, usize) {
        match head {
            [0xef, 0xbb, 0xbf, ..] => (Encoding::Bytes, 3),
            [0xff, 0xfe, ..] => (Encoding::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16Be, 2),
            [1..=0x7f, 0, ..] => (Encoding::Utf16Le, 0),
            [0, 1..=0x7f, ..] => (Encoding::Utf16Be, 0),
            _ => (Encoding::Bytes, 0),
        }
    }

    pub(crate) fn unit(self, pair: [u8; 2]) -> u16 {
        if self == Encoding::Utf16Be {
            u16::from_be_bytes(pair)
        } else {
            u16::from_le_bytes(pair)
        }
    }
}

/// A text file without its byte-order mark, and in UTF-8 if it was in UTF-16.
fn decode(file: &[u8]) -> Result<SecretBytes, TextError> {
    let (encoding, mark) = Encoding::detect(file);
    let body = &file[mark..];
    if encoding == Encoding::Bytes {
        return Ok(body.to_vec().into());
    }
    let (pairs, []) = body.as_chunks() else {
        return Err(TextError::BadUtf16);
    };
    // Sized for the worst case: a vector that grows leaves copies behind.
    let mut text = Zeroizing::new(Vec::with_capacity(3 * pairs.len()));
    for character in char::decode_utf16(pairs.iter().map(|&pair| encoding.unit(pair))) {
        let character = character.map_err(|_| TextError::BadUtf16)?;
        text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    }
    Ok(text)
}

/// The password in a password file: its first line, however the file was saved.
pub fn password_line(file: &[u8]) -> Result<SecretBytes, TextError> {
    let mut text = decode(file)?;
    let end = text
        .iter()
        .position(|byte| matches!(byte, b'\r' | b'\n'))
        .unwrap_or(text.len());
    text.truncate(end);
    if text.contains(&0) {
        Err(TextError::NotText)
    } else {
        Ok(text)
    }
}

/// The password as `openssl` reads it on Unix: every byte before the first LF.
pub fn raw_password_line(file: &[u8]) -> SecretBytes {
    file[..file
        .iter()
        .position(|&byte| byte == b'\n')
        .unwrap_or(file.len())]
        .to_vec()
        .into()
}

/// The bytes that a key file's hex stands for.
pub fn hex_file(file: &[u8]) -> Result<SecretBytes, TextError> {
    hex(&decode(file)?)
}

/// Decodes hex in either case, with any `0x`, spaces, colons and line ends. Branches see only the layout, never
/// which digit a digit is.
pub fn hex(text: &[u8]) -> Result<SecretBytes, TextError> {
    let is_separator = |byte: u8| (byte == b':') | (byte == b' ') | (byte.wrapping_sub(b'\t') < 5);
    let mut digits = Zeroizing::new(Vec::with_capacity(text.len()));
    let mut group = 0;
    for (index, &byte) in text.iter().enumerate() {
        let is_digit = (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6);
        if std::hint::black_box(is_digit) {
            digits.push(byte);
            group += 1;
        } else if is_separator(byte) {
            group = 0;
        } else if byte | 0x20 == b'x' && group == 1 && digits.pop() == Some(b'0') {
            // `0x1 0x2` is two bytes to its author, and must not be read as the one byte 0x12.
            if digits.len() % 2 == 1 {
                return Err(TextError::OddHex);
            }
        } else {
            return Err(TextError::NotHex(index + 1));
        }
    }
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    base16ct::mixed::decode(&*digits, &mut bytes).map_err(|_| TextError::OddHex)?;
    Ok(bytes)
}
