//! Parsers for the values of options.

use taes::mode::Stealing;

/// A count of bytes, perhaps with a binary suffix: `4096`, `4K` and `4KiB` are the same.
pub fn size(text: &str) -> Result<u64, String> {
    let (digits, unit) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    let shift = match unit.to_ascii_uppercase().as_str() {
        "" => Some(0),
        "K" | "KIB" => Some(10),
        "M" | "MIB" => Some(20),
        "G" | "GIB" => Some(30),
        "T" | "TIB" => Some(40),
        _ => None,
    };
    let bytes = digits
        .parse::<u64>()
        .ok()
        .zip(shift)
        .and_then(|(count, shift)| count.checked_mul(1 << shift));
    bytes.ok_or_else(|| {
        "give a whole number of bytes below 2^64, such as 4096, 4K, 10M or 1G".into()
    })
}

/// IEEE 1619 allows 1 to 2^20 blocks in a data unit.
pub fn sector_size(text: &str) -> Result<usize, String> {
    match size(text)? {
        bytes @ 16..=0x100_0000 => Ok(bytes as usize),
        _ => Err("a sector has from 16 bytes to 16 MiB".into()),
    }
}

pub fn bits(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|bits| [128, 192, 256].contains(bits))
        .ok_or_else(|| "AES keys have 128, 192 or 256 bits".into())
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
