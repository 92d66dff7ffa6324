//! Parsers for the values of options.

use std::ffi::OsStr;

use clap::ValueEnum;
use clap::builder::PossibleValue;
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

impl ValueEnum for Digest {
    fn value_variants<'a>() -> &'a [Digest] {
        Digest::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, others) = self.names().split_first()?;
        Some(PossibleValue::new(name).aliases(others))
    }
}

impl ValueEnum for Risk {
    fn value_variants<'a>() -> &'a [Risk] {
        use Risk::*;
        &[EmptyInput, HardLinks, OddPassword, OddInput, UnprovenKeys]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(match self {
            Risk::EmptyInput => {
                "An empty input may replace a file, and an empty folder may be the input"
            }
            Risk::HardLinks => {
                "A file may be replaced although another hard link keeps its old contents"
            }
            Risk::OddPassword => "Encrypt with a password that looks like a mistake",
            Risk::OddInput => "Decrypt with --mode an input that looks like something else",
            Risk::UnprovenKeys => {
                "Trust that an existing folder or vault is for the age keys that are given"
            }
        }))
    }
}
