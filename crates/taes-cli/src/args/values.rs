//! Parsers for the values of options.

use std::ffi::OsStr;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use taes::Block;
use taes::mode::Stealing;
use taes_terminal::Error;
pub use taes_terminal::values::{bits, hex_option, size};

use crate::failure::Risk;
use crate::formats::openssl::Digest;

/// The block that an option's hex stands for.
pub fn hex_block(option: &str, value: &OsStr) -> Result<Block, Error> {
    let bytes = hex_option(option, value)?;
    let wrong_length = |_| {
        Error::usage(format_args!(
            "{option} needs 16 bytes (32 hex digits), and this has {}",
            bytes.len()
        ))
    };
    bytes[..].try_into().map_err(wrong_length)
}

pub fn optional_block(option: &str, value: Option<&OsStr>) -> Result<Option<Block>, Error> {
    value.map(|value| hex_block(option, value)).transpose()
}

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

pub fn stealing() -> impl TypedValueParser<Value = Stealing> {
    PossibleValuesParser::new(["cs1", "cs2"]).map(|name| match &*name {
        "cs1" => Stealing::Cs1,
        _ => Stealing::Cs2,
    })
}

impl ValueEnum for Digest {
    fn value_variants<'a>() -> &'a [Digest] {
        Digest::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, others) = self.names().split_first()?;
        Some(PossibleValue::new(name).aliases(others))
    }
}

/// One of the risks that a command can meet.
pub fn risk(among: &'static [Risk]) -> impl TypedValueParser<Value = Risk> {
    PossibleValuesParser::new(among.iter().map(|risk| risk.name())).try_map(|name| {
        let found = among.iter().find(|risk| risk.name() == name);
        found.copied().ok_or("it does not apply here")
    })
}
