//! What the fuzz targets share: awkward inputs, and plain models to compare the parsers with.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use taes::Direction;
use taes_cli::internals::{Failure, Format, Input, Pipeline};

/// A long message for a few bytes of fuzz input. No two of its blocks are equal.
pub fn message(length: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(length + 16);
    for block in 1..=length.div_ceil(16) as u128 {
        bytes.extend(block.wrapping_mul(u128::MAX / 0x1_0003).to_le_bytes());
    }
    bytes.truncate(length);
    bytes
}

/// An input that behaves like a slow pipe: every other read is interrupted, and the rest are short.
pub struct Trickle {
    data: Cursor<Vec<u8>>,
    most: usize,
    interrupted: bool,
}

impl Trickle {
    /// Gives at most `step + 1` bytes at a time, or more if the data would take very many reads.
    pub fn new(data: &[u8], step: u8) -> Trickle {
        let most = usize::from(step) + 1 + data.len() / 64;
        Trickle {
            data: Cursor::new(data.to_vec()),
            most,
            interrupted: false,
        }
    }
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.interrupted = !self.interrupted;
        if self.interrupted {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let length = buffer.len().min(self.most);
        self.data.read(&mut buffer[..length])
    }
}

impl Seek for Trickle {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.data.seek(target)
    }
}

/// Decrypts `file` as the command would from a pipe. Returns all that was written, even on failure.
pub fn decrypt(format: &dyn Format, file: &[u8], step: u8) -> (Vec<u8>, Result<(), Failure>) {
    thread_local! {
        // Making and wiping its buffers for every input would take most of the time.
        static PIPELINE: std::cell::RefCell<Pipeline> = Pipeline::new(1).into();
    }
    let (input, mut output) = (Input::stream(Trickle::new(file, step)), Vec::new());
    let result = PIPELINE
        .with_borrow_mut(|pipeline| format.run(Direction::Decrypt, input, &mut output, pipeline));
    (output, result)
}

/// A text file in UTF-8, without its byte-order mark; `None` if it is broken UTF-16.
pub fn text_of(file: &[u8]) -> Option<Vec<u8>> {
    let (body, unit): (_, fn([u8; 2]) -> u16) = match file {
        [0xef, 0xbb, 0xbf, body @ ..] => return Some(body.to_vec()),
        [0xff, 0xfe, body @ ..] => (body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => (body, u16::from_be_bytes),
        _ => return Some(file.to_vec()),
    };
    let (pairs, []) = body.as_chunks() else {
        return None;
    };
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    String::from_utf16(&units).ok().map(String::into_bytes)
}

/// RFC 4648 on a whole text file, with any white space, and with or without its padding.
pub fn base64_of(file: &[u8]) -> Option<Vec<u8>> {
    // A shell appends a line end as one byte, even to UTF-16.
    let mut symbols = text_of(file).or_else(|| text_of(file.strip_suffix(b"\n")?))?;
    symbols.retain(|symbol| !symbol.is_ascii_whitespace());
    let length = symbols
        .iter()
        .rposition(|&symbol| symbol != b'=')
        .map_or(0, |last| last + 1);
    if length % 4 == 1 || symbols.len() > length.next_multiple_of(4) {
        return None;
    }
    let (mut bytes, mut bits, mut count) = (Vec::new(), 0u32, 0);
    for &symbol in &symbols[..length] {
        let value = match symbol {
            b'A'..=b'Z' => symbol - b'A',
            b'a'..=b'z' => symbol - b'a' + 26,
            b'0'..=b'9' => symbol - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => return None,
        };
        (bits, count) = (bits << 6 | u32::from(value), count + 6);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
            bits &= (1 << count) - 1;
        }
    }
    (bits == 0).then_some(bytes)
}

/// `data` with PKCS#7 padding.
pub fn padded(data: &[u8]) -> Vec<u8> {
    let count = 16 - data.len() % 16;
    [data, &vec![count as u8; count]].concat()
}
