//! The options that choose a format.

mod choice;
mod rules;

use std::ffi::OsString;
use std::fmt;

use clap::{Args, ValueEnum};
use taes::mode::Stealing;

use super::values;
use crate::formats::openssl::Digest;

const MAX_ITERATIONS: i64 = 100_000_000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ModeName {
    Taes,
    Ecb,
    Cbc,
    Cfb,
    Cfb8,
    Ofb,
    Ctr,
    Xts,
    Hctr2,
    Gcm,
}

impl ModeName {
    pub fn is_in_openssl_enc(self) -> bool {
        !matches!(
            self,
            ModeName::Taes | ModeName::Xts | ModeName::Hctr2 | ModeName::Gcm
        )
    }
}

impl fmt::Display for ModeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "--mode {}",
            self.to_possible_value().ok_or(fmt::Error)?.get_name()
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum KdfName {
    Pbkdf2,
    Legacy,
}

#[derive(Args)]
#[command(next_help_heading = "Format")]
pub struct CipherArgs {
    /// A bare mode instead of a sealed file; of these only gcm detects changes
    #[arg(long, value_name = "M")]
    pub mode: Option<ModeName>,
    /// The ciphertext of a --mode is base64 text (openssl's -a)
    #[arg(long)]
    pub base64: bool,
    /// Write that base64 without line ends (openssl's -A)
    #[arg(long)]
    one_line: bool,
    /// A Cobblestone-256 stream without our header; needs a key
    #[arg(long)]
    pub bare: bool,

    /// The IV or first counter, 16 bytes; for gcm any length, usually 12
    #[arg(long, value_name = "HEX", help_heading = "Standard modes")]
    iv: Option<OsString>,
    /// The IV stands before the ciphertext; to encrypt, a random one is drawn
    #[arg(long, conflicts_with = "iv", help_heading = "Standard modes")]
    iv_prefix: bool,
    /// No PKCS#7 padding in ecb and cbc
    #[arg(long, help_heading = "Standard modes")]
    no_padding: bool,

    /// Data that is authenticated but not encrypted
    #[arg(long, value_name = "HEX", help_heading = "GCM")]
    aad: Option<OsString>,
    /// The bytes in the tag: 4, 8, or 12 to 16 [default: 16]
    #[arg(long, value_name = "N", value_parser = values::tag_length, help_heading = "GCM")]
    tag_len: Option<usize>,
    /// The bytes in the IV of --iv-prefix, 8 to 64 [default: 12]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(8..=64), help_heading = "GCM")]
    iv_len: Option<u8>,

    /// The bytes in a sector [default: 512]
    #[arg(long, value_name = "N", value_parser = values::sector_size, help_heading = "XTS and HCTR2")]
    sector_size: Option<usize>,
    /// The number of the first sector [default: 0]
    #[arg(long, value_name = "N", help_heading = "XTS and HCTR2")]
    first_sector: Option<u128>,
    /// Number sectors in units of 512 bytes, as dm-crypt and LUKS2 do
    #[arg(long, help_heading = "XTS and HCTR2")]
    plain64: bool,

    /// How the password becomes a key: legacy is openssl without -pbkdf2 [default: pbkdf2]
    #[arg(long, help_heading = "Files of `openssl enc`")]
    kdf: Option<KdfName>,
    /// Its digest (openssl's -md): md5, sha1, sha512, sha3-256 and others [default: sha256]
    #[arg(
        long,
        value_name = "DIGEST",
        ignore_case = true,
        hide_possible_values = true
    )]
    #[arg(help_heading = "Files of `openssl enc`")]
    md: Option<Digest>,
    /// The iterations of pbkdf2, up to 100000000 [default: 10000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_ITERATIONS))]
    #[arg(help_heading = "Files of `openssl enc`")]
    iter: Option<u32>,
    /// The bytes in the salt of pbkdf2, up to 16 (openssl's -saltlen) [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    #[arg(conflicts_with = "no_salt", help_heading = "Files of `openssl enc`")]
    salt_len: Option<u8>,
    /// Use this salt, and write no header (openssl's -S)
    #[arg(long, value_name = "HEX", help_heading = "Files of `openssl enc`")]
    salt: Option<OsString>,
    /// Write the header with --salt too, as LibreSSL and OpenSSL 1 do
    #[arg(
        long,
        conflicts_with = "no_salt",
        help_heading = "Files of `openssl enc`"
    )]
    salt_header: bool,
    /// Use no salt, and write no header (openssl's -nosalt)
    #[arg(long, conflicts_with = "salt", help_heading = "Files of `openssl enc`")]
    no_salt: bool,

    /// The tweak of the first block, 16 bytes
    #[arg(long, value_name = "HEX", help_heading = "T-AES")]
    tweak: Option<OsString>,
    /// Take the tweak from the SHA-256 of this text
    #[arg(
        long,
        value_name = "TEXT",
        conflicts_with = "tweak",
        allow_hyphen_values = true,
        help_heading = "T-AES"
    )]
    tweak_password: Option<OsString>,
    /// The order of the last two pieces [default: cs2]
    #[arg(long, value_parser = values::stealing(), help_heading = "T-AES")]
    stealing: Option<Stealing>,
    /// Use the first tweak for every block
    #[arg(long, help_heading = "T-AES")]
    fixed_tweak: bool,
}
