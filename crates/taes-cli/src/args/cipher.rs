//! The options that choose a format, and which of them go together.

use std::ffi::OsString;
use std::fmt;

use clap::{Args, ValueEnum};
use taes::mode::Stealing;
use taes_terminal::{Error, Result};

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
    pub one_line: bool,
    /// A Cobblestone-256 stream without our header; needs a key
    #[arg(long)]
    pub bare: bool,

    /// The IV or first counter, 16 bytes; for gcm any length, usually 12
    #[arg(long, value_name = "HEX", help_heading = "Standard modes")]
    pub iv: Option<OsString>,
    /// The IV stands before the ciphertext; to encrypt, a random one is drawn
    #[arg(long, conflicts_with = "iv", help_heading = "Standard modes")]
    pub iv_prefix: bool,
    /// No PKCS#7 padding in ecb and cbc
    #[arg(long, help_heading = "Standard modes")]
    pub no_padding: bool,

    /// Data that is authenticated but not encrypted
    #[arg(long, value_name = "HEX", help_heading = "GCM")]
    pub aad: Option<OsString>,
    /// The bytes in the tag: 4, 8, or 12 to 16 [default: 16]
    #[arg(long, value_name = "N", value_parser = values::tag_length, help_heading = "GCM")]
    pub tag_len: Option<usize>,
    /// The bytes in the IV of --iv-prefix, 8 to 64 [default: 12]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(8..=64), help_heading = "GCM")]
    pub iv_len: Option<u8>,

    /// The bytes in a sector [default: 512]
    #[arg(long, value_name = "N", value_parser = values::sector_size, help_heading = "XTS and HCTR2")]
    pub sector_size: Option<usize>,
    /// The number of the first sector [default: 0]
    #[arg(long, value_name = "N", help_heading = "XTS and HCTR2")]
    pub first_sector: Option<u128>,
    /// Number sectors in units of 512 bytes, as dm-crypt and LUKS2 do
    #[arg(long, help_heading = "XTS and HCTR2")]
    pub plain64: bool,

    /// How the password becomes a key: legacy is openssl without -pbkdf2 [default: pbkdf2]
    #[arg(long, help_heading = "Files of `openssl enc`")]
    pub kdf: Option<KdfName>,
    /// Its digest (openssl's -md): md5, sha1, sha512, sha3-256 and others [default: sha256]
    #[arg(
        long,
        value_name = "DIGEST",
        ignore_case = true,
        hide_possible_values = true
    )]
    #[arg(help_heading = "Files of `openssl enc`")]
    pub md: Option<Digest>,
    /// The iterations of pbkdf2, up to 100000000 [default: 10000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_ITERATIONS))]
    #[arg(help_heading = "Files of `openssl enc`")]
    pub iter: Option<u32>,
    /// The bytes in the salt of pbkdf2, up to 16 (openssl's -saltlen) [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    #[arg(conflicts_with = "no_salt", help_heading = "Files of `openssl enc`")]
    pub salt_len: Option<u8>,
    /// Use this salt, and write no header (openssl's -S)
    #[arg(long, value_name = "HEX", help_heading = "Files of `openssl enc`")]
    pub salt: Option<OsString>,
    /// Write the header with --salt too, as LibreSSL and OpenSSL 1 do
    #[arg(
        long,
        conflicts_with = "no_salt",
        help_heading = "Files of `openssl enc`"
    )]
    pub salt_header: bool,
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
        let disk = (is(&[Xts, Hctr2]), "--mode xts or hctr2");
        let openssl = (
            self.mode.is_some_and(ModeName::is_in_openssl_enc) && !with_key,
            "a password with --mode ecb, cbc, cfb, cfb8, ofb or ctr",
        );
        let gcm = (is(&[Gcm]), "--mode gcm");
        let takes_iv = is(&[Cbc, Cfb, Cfb8, Ofb, Ctr, Gcm]);
        let iv = (takes_iv, "--mode cbc, cfb, cfb8, ofb, ctr or gcm");
        let keyed_iv = (
            takes_iv && with_key,
            "a key with --mode cbc, cfb, cfb8, ofb, ctr or gcm",
        );
        let pbkdf2 = (
            matches!(self.kdf, None | Some(KdfName::Pbkdf2)),
            "--kdf pbkdf2",
        );
        let sealed = (self.mode.is_none(), "sealed files, which have no --mode");
        let seeks = (
            sealed.0 || is(&[Xts, Hctr2, Ctr, Taes]),
            "sealed files and --mode xts, hctr2, ctr or taes",
        );
        #[rustfmt::skip]
        let rules = [
            ("--tweak", self.tweak.is_some(), taes),
            ("--tweak-password", self.tweak_password.is_some(), taes),
            ("--stealing", self.stealing.is_some(), taes),
            ("--fixed-tweak", self.fixed_tweak, taes),
            ("--iv", self.iv.is_some(), iv),
            ("--iv-prefix", self.iv_prefix, keyed_iv),
            ("--iv-len", self.iv_len.is_some(), (gcm.0 && self.iv_prefix, "--mode gcm with --iv-prefix")),
            ("--aad", self.aad.is_some(), gcm),
            ("--tag-len", self.tag_len.is_some(), gcm),
            ("--no-padding", self.no_padding, (is(&[Ecb, Cbc]), "--mode ecb or cbc")),
            ("--sector-size", self.sector_size.is_some(), disk),
            ("--first-sector", self.first_sector.is_some(), disk),
            ("--plain64", self.plain64, disk),
            ("--kdf", self.kdf.is_some(), openssl),
            ("--md", self.md.is_some(), openssl),

            ("--iter", self.iter.is_some(), openssl),
            ("--iter", self.iter.is_some(), pbkdf2),
            ("--salt", self.salt.is_some(), openssl),
            ("--salt-len", self.salt_len.is_some(), openssl),
            ("--salt-len", self.salt_len.is_some_and(|length| length != 8), pbkdf2),
            ("--salt-header", self.salt_header, (self.salt.is_some(), "use with --salt")),
            ("--no-salt", self.no_salt, openssl),
            ("--base64", self.base64, (self.mode.is_some(), "use with --mode")),
            ("--one-line", self.one_line, (self.base64, "use with --base64")),
            ("--bare", self.bare, sealed),
            ("--offset or --length", with_range, seeks),
        ];
        if let Some(mode @ (Xts | Hctr2 | Gcm)) = self.mode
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
            !self.iv_prefix
                && (with_key || !mode.is_in_openssl_enc() || self.salt.is_some() || self.no_salt)
        })
    }
}
