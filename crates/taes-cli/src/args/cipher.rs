//! The options that choose a format, and which of them go together.

use std::ffi::OsString;
use std::fmt;

use clap::{Args, ValueEnum};
use taes::mode::Stealing;
use taes_terminal::{Error, Result};

use super::values;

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
    Gcm,
}

impl ModeName {
    pub fn is_in_openssl_enc(self) -> bool {
        !matches!(self, ModeName::Taes | ModeName::Xts | ModeName::Gcm)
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
    Sha256,
    Md5,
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
    /// A Cobblestone-256 stream without our header; needs a key
    #[arg(long)]
    pub bare: bool,

    /// The IV or first counter, 16 bytes; for gcm any length, usually 12
    #[arg(long, value_name = "HEX", help_heading = "Standard modes")]
    pub iv: Option<OsString>,
    /// Data that gcm authenticates but does not encrypt
    #[arg(long, value_name = "HEX", help_heading = "Standard modes")]
    pub aad: Option<OsString>,
    /// No PKCS#7 padding in ecb and cbc
    #[arg(long, help_heading = "Standard modes")]
    pub no_padding: bool,
    /// The bytes in an xts sector [default: 512]
    #[arg(long, value_name = "N", value_parser = values::sector_size, help_heading = "Standard modes")]
    pub sector_size: Option<usize>,
    /// The number of the first xts sector [default: 0]
    #[arg(long, value_name = "N", help_heading = "Standard modes")]
    pub first_sector: Option<u128>,

    /// How the password becomes a key [default: pbkdf2]
    #[arg(long, help_heading = "Files of `openssl enc`")]
    pub kdf: Option<KdfName>,
    /// The iterations of pbkdf2, up to 100000000 [default: 10000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_ITERATIONS))]
    #[arg(help_heading = "Files of `openssl enc`")]
    pub iter: Option<u32>,
    /// Use this 8-byte salt, and write no header (openssl's -S)
    #[arg(long, value_name = "HEX", help_heading = "Files of `openssl enc`")]
    pub salt: Option<OsString>,
    /// Use no salt, and write no header (openssl's -nosalt)
    #[arg(long, conflicts_with = "salt", help_heading = "Files of `openssl enc`")]
    pub no_salt: bool,

    /// The tweak of the first block, 16 bytes
    #[arg(long, value_name = "HEX", help_heading = "T-AES")]
    pub tweak: Option<OsString>,
    /// Take the tweak from the SHA-256 of this text
    #[arg(
        long,
        value_name = "TEXT",
        conflicts_with = "tweak",
        allow_hyphen_values = true,
        help_heading = "T-AES"
    )]
    pub tweak_password: Option<OsString>,
    /// The order of the last two pieces [default: cs2]
    #[arg(long, value_parser = values::stealing(), help_heading = "T-AES")]
    pub stealing: Option<Stealing>,
    /// Use the first tweak for every block
    #[arg(long, help_heading = "T-AES")]
    pub fixed_tweak: bool,
}

impl CipherArgs {
    /// Refuses an option that would be ignored. Without a key, the secret is a password.
    pub fn check(&self, with_key: bool, with_range: bool) -> Result {
        use ModeName::*;
        let is = |modes: &[ModeName]| self.mode.is_some_and(|mode| modes.contains(&mode));
        let taes = (is(&[Taes]), "--mode taes");
        let xts = (is(&[Xts]), "--mode xts");
        let openssl = (
            self.mode.is_some_and(ModeName::is_in_openssl_enc) && !with_key,
            "a password with --mode ecb, cbc, cfb, cfb8, ofb or ctr",
        );
        let iv = (
            is(&[Cbc, Cfb, Cfb8, Ofb, Ctr, Gcm]) && with_key,
            "a key with --mode cbc, cfb, cfb8, ofb, ctr or gcm",
        );
        let rules = [
            ("--tweak", self.tweak.is_some(), taes),
            ("--tweak-password", self.tweak_password.is_some(), taes),
            ("--stealing", self.stealing.is_some(), taes),
            ("--fixed-tweak", self.fixed_tweak, taes),
            ("--iv", self.iv.is_some(), iv),
            ("--aad", self.aad.is_some(), (is(&[Gcm]), "--mode gcm")),
            (
                "--no-padding",
                self.no_padding,
                (is(&[Ecb, Cbc]), "--mode ecb or cbc"),
            ),
            ("--sector-size", self.sector_size.is_some(), xts),
            ("--first-sector", self.first_sector.is_some(), xts),
            ("--kdf", self.kdf.is_some(), openssl),
            ("--iter", self.iter.is_some(), openssl),
            (
                "--iter",
                self.iter.is_some(),
                (
                    matches!(self.kdf, None | Some(KdfName::Pbkdf2)),
                    "--kdf pbkdf2",
                ),
            ),
            ("--salt", self.salt.is_some(), openssl),
            ("--no-salt", self.no_salt, openssl),
            (
                "--base64",
                self.base64,
                (self.mode.is_some(), "use with --mode"),
            ),
            (
                "--bare",
                self.bare,
                (self.mode.is_none(), "sealed files, which have no --mode"),
            ),
            (
                "--offset or --length",
                with_range,
                (self.mode.is_none(), "sealed files, which have no --mode"),
            ),
        ];
        if let Some(mode @ (Xts | Gcm)) = self.mode
            && !with_key
        {
            return Err(Error::usage(format_args!(
                "{mode} takes a key, not a password: pass --key-file, or drop --mode for a sealed file"
            )));
        }
        match rules
            .into_iter()
            .find(|&(_, given, (applies, _))| given && !applies)
        {
            Some((option, _, (_, place))) => Err(Error::usage(format_args!(
                "{option} would be ignored: it is only for {place}. Drop it, or change the rest"
            ))),
            None => Ok(()),
        }
    }

    /// Whether all that was encrypted with these options would share one key and IV or tweak.
    pub fn repeats_across_files(&self, with_key: bool) -> bool {
        self.mode.is_some_and(|mode| {
            with_key || !mode.is_in_openssl_enc() || self.salt.is_some() || self.no_salt
        })
    }
}
