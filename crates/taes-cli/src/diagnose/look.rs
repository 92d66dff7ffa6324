//! Whether a file without a signature is text, and of what kind.

use base64::prelude::*;
use taes_file::text::{decode, is_text};

use crate::formats::base64::{is_hex, is_symbol, symbols_of_head};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Hex,
    Base64,
    Text,
    /// Without a byte-order mark.
    Utf16,
    Binary,
}

/// Fewer bytes are too few to tell by their characters alone.
const FEWEST: usize = 16;

pub fn look_of(head: &[u8]) -> Look {
    if is_utf16(head) {
        return Look::Utf16;
    }
    let Ok(text) = decode(head) else {
        return Look::Binary;
    };
    let mut symbols = symbols_of_head(head);
    symbols.retain(|symbol| !symbol.is_ascii_whitespace());
    let words = text
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .count();
    let is_numbers = symbols.iter().all(u8::is_ascii_digit);
    let is_base64 =
        symbols.len() >= FEWEST.max(8 * words) && symbols.iter().copied().all(is_symbol);
    if is_hex(&symbols) && !is_numbers {
        Look::Hex
    } else if is_base64 && !is_numbers || is_short_base64(&text) {
        Look::Base64
    } else if text.len() >= FEWEST && is_text(&text) {
        Look::Text
    } else {
        Look::Binary
    }
}

/// Whether it is one well-formed word of base64, which random bytes would be less than once in 2^24.
fn is_short_base64(text: &[u8]) -> bool {
    let bits = |byte: &u8| if b"=\r\n".contains(byte) { 8 } else { 2 };
    text.len() < FEWEST + 2
        && text.iter().map(bits).sum::<usize>() >= 24
        && BASE64_STANDARD
            .decode(text.trim_ascii_end())
            .is_ok_and(|bytes| !bytes.is_empty())
}

/// Whether it is four or more ASCII characters with a NUL beside each, as random bytes are once in 2^36.
fn is_utf16(head: &[u8]) -> bool {
    let (units, _) = head.as_chunks::<2>();
    let has_text_at = |at: usize| {
        units
            .iter()
            .all(|unit| is_text(&unit[at..=at]) && unit[1 - at] == 0)
    };
    units.len() >= 4 && (has_text_at(0) || has_text_at(1))
}
