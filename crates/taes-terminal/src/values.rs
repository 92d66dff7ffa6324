//! Parsers for the values of options.

use std::ffi::OsStr;

use taes::Backend;
use taes_file::text::{SecretBytes, hex};

use crate::error::Error;

#[allow(missing_docs)] // A comment here would become the help text of each command that has the option.
#[derive(clap::Args, Debug)]
pub struct BackendArg {
    /// The implementation of AES: `auto`, or one that `taes backends` lists
    #[arg(long = "backend", env = "TAES_BACKEND", value_name = "B")]
    #[arg(default_value = "auto")]
    name: String,
}

impl BackendArg {
    /// The backend that the option or the environment names.
    pub fn get(&self) -> Result<Backend, Error> {
        backend(&self.name)
    }
}

/// The backend called `name`. A variable that is set but empty is commonly meant as unset.
pub fn backend(name: &str) -> Result<Backend, Error> {
    Backend::by_name(if name.is_empty() { "auto" } else { name }).map_err(|error| {
        let available = Vec::from_iter(Backend::available().map(Backend::name)).join(", ");
        Error::usage(format_args!(
            "backend `{name}`: {error}. This CPU runs {available}"
        ))
    })
}

/// The bytes that an option's hex stands for.
pub fn hex_option(option: &str, value: &OsStr) -> Result<SecretBytes, Error> {
    hex(value.as_encoded_bytes(), option.trim_start_matches('-'))
        .map_err(|error| Error::usage(format_args!("{option} takes hex, and {error}")))
}

/// The sizes of AES keys.
pub const KEY_BITS: [usize; 3] = [128, 192, 256];

/// The value of `--bits`.
pub fn bits(text: &str) -> Result<usize, &'static str> {
    let bits = text.parse().ok().filter(|bits| KEY_BITS.contains(bits));
    bits.ok_or("AES keys have 128, 192 or 256 bits")
}

/// A count of bytes, perhaps with a binary suffix: `4096`, `4K` and `4KiB` are the same.
pub fn size(text: &str) -> Result<u64, String> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let shift = match text[digits.len()..].to_ascii_uppercase().as_str() {
        "" | "B" => Some(0),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_whole_binary_and_below_2_to_the_64() {
        assert_eq!(size("0"), Ok(0));
        assert_eq!(size("3T"), Ok(3 << 40));
        assert_eq!(size("2tib"), Ok(2 << 40));
        assert_eq!(size("18446744073709551615"), Ok(u64::MAX));
        for text in [
            "",
            "K",
            "-1",
            "1.5M",
            "4 K",
            "4KB",
            "4P",
            "4é",
            "0x10",
            "16777216T",
        ] {
            assert!(size(text).is_err(), "{text}");
        }
    }
}
