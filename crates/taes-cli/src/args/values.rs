//! Parsers for the values of options.

use taes::mode::Stealing;
pub use taes_terminal::values::{bits, size};

/// IEEE 1619 allows 1 to 2^20 blocks in a data unit.
pub fn sector_size(text: &str) -> Result<usize, String> {
    match size(text)? {
        bytes @ 16..=0x100_0000 => Ok(bytes as usize),
        _ => Err("a sector has from 16 bytes to 16 MiB".into()),
    }
}

/// The lengths that SP 800-38D allows.
pub fn tag_length(text: &str) -> Result<usize, &'static str> {
    let length = text
        .parse()
        .ok()
        .filter(|length| matches!(length, 4 | 8 | 12..=16));
    length.ok_or("a tag has 4, 8, or 12 to 16 bytes; divide bits by 8")
}

pub fn stealing() -> impl clap::builder::TypedValueParser<Value = Stealing> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(["cs1", "cs2"]).map(|name| {
        if name == "cs1" {
            Stealing::Cs1
        } else {
            Stealing::Cs2
        }
    })
}
