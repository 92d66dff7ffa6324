//! Whether a file without a signature is text, and of what kind.

use taes_file::text::{decode, is_text};

use crate::formats::base64::{is_hex, is_symbol, symbols_of_head};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Hex,
    Base64,
    Text,
    Binary,
}

/// Fewer bytes are too few to tell, and count as binary.
const FEWEST: usize = 16;

pub fn look_of(head: &[u8]) -> Look {
    let Ok(text) = decode(head) else {
        return Look::Binary;
    };
    let mut symbols = symbols_of_head(head);
    symbols.retain(|symbol| !symbol.is_ascii_whitespace());
    let words = text
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .count();
    if is_hex(&symbols) {
        Look::Hex
    } else if symbols.len() >= FEWEST.max(8 * words) && symbols.iter().copied().all(is_symbol) {
        Look::Base64
    } else if text.len() >= FEWEST && is_text(&text) {
        Look::Text
    } else {
        Look::Binary
    }
}
