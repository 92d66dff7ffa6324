//! Parsers for the values of options.

use std::ffi::OsStr;

use taes::Backend;
use zeroize::Zeroizing;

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

/// The bytes that an option's hex stands for.
pub fn hex_option(option: &str, value: &OsStr) -> Result<Zeroizing<Vec<u8>>, Error> {
    hex(value.as_encoded_bytes())
        .map_err(|error| Error::usage(format_args!("{option} takes hex, and {error}")))
}

/// Decodes hex in either case, with any `0x`, spaces, colons and line ends. Branches see only the layout, never
/// which digit a digit is, and an error quotes none.
pub fn hex(text: &[u8]) -> Result<Zeroizing<Vec<u8>>, String> {
    const ODD: &str = "it has an odd number of hex digits";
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
                return Err(ODD.into());
            }
        } else {
            return Err(format!("character {} is not a hex digit", index + 1));
        }
    }
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    base16ct::mixed::decode(&*digits, &mut bytes).map_err(|_| ODD)?;
    Ok(bytes)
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
