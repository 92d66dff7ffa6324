//! Text is UTF-8, or what its byte-order mark says.

use std::fmt;

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use zeroize::Zeroizing;

use super::SecretBytes;

/// Why a file cannot be read as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotText {
    /// It has the byte-order mark of UTF-16, and is not valid in that encoding.
    BrokenUtf16,
    /// Its first line holds a NUL, as binary data does, and UTF-16 without a byte-order mark.
    Nul,
}

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            NotText::BrokenUtf16 => "it starts as UTF-16 text but is not; save it as UTF-8",
            NotText::Nul => {
                "it is not text. If it is UTF-16 without a byte-order mark, convert it with \
                 `iconv -f UTF-16LE -t UTF-8` (or UTF-16BE)"
            }
        })
    }
}

/// A text file without its byte-order mark, and in UTF-8 if it was in UTF-16. Other bytes stay as they are, since the
/// password of an `openssl enc` file may be in any encoding.
pub fn decode(file: &[u8]) -> Result<SecretBytes, NotText> {
    let (encoding, mark) = Encoding::for_bom(file).unwrap_or((UTF_8, 0));
    let text = match encoding == UTF_8 {
        true => file[mark..].to_vec().into(),
        false => from_utf16(encoding, &file[mark..])?,
    };
    match first_line(&text).contains(&0) {
        true => Err(NotText::Nul),
        false => Ok(text),
    }
}

fn from_utf16(encoding: &'static Encoding, body: &[u8]) -> Result<SecretBytes, NotText> {
    // The buffer has room for the worst case, because one that grows leaves copies of the secret behind.
    let mut text = Zeroizing::new(vec![0; 2 * body.len() + 4]);
    let mut decoder = encoding.new_decoder_without_bom_handling();
    match decoder.decode_to_utf8_without_replacement(body, &mut text, true) {
        (DecoderResult::InputEmpty, _, length) => text.truncate(length),
        _ => return Err(NotText::BrokenUtf16),
    }
    Ok(text)
}

/// All before the first CR or LF.
pub(super) fn first_line(text: &[u8]) -> &[u8] {
    let end = text.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
    &text[..end.unwrap_or(text.len())]
}
