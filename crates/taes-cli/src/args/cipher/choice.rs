//! From the options of a format, once they have been checked, to its settings.

use std::ffi::OsStr;

use taes::Block;
use taes::mode::Stealing;
use taes_file::classic::tweak_from_password;
use taes_terminal::{Error, Result};

use super::{CipherArgs, KdfName, ModeName};
use crate::args::secret::for_sealed_files;
use crate::args::values::{hex_block, hex_option, optional_block};
use crate::formats::openssl::{self, DEFAULT_SALT, Digest, Kdf, Salt};
use crate::formats::raw::{Sectors, Standard};
use crate::job::{FormatChoice, Iv, Mode};
use crate::secrets::Sources;

impl CipherArgs {
    /// The format, and the secrets as it needs them.
    pub fn choose(&self, secrets: Sources, armor: bool) -> Result<(FormatChoice, Sources)> {
        let Some(name) = self.mode else {
            let secrets = for_sealed_files(secrets, self.bare)?;
            return Ok((FormatChoice::Sealed { armor }, secrets));
        };
        let padding = !self.no_padding;
        let mode = match name {
            ModeName::Taes => self.taes()?,
            ModeName::Xts => Mode::Xts(self.sectors()?),
            ModeName::Hctr2 => Mode::Hctr2(self.sectors()?),
            ModeName::Gcm => self.gcm()?,
            ModeName::Ecb => self.standard(Standard::Ecb { padding }, &secrets)?,
            ModeName::Cbc => self.standard(Standard::Cbc { padding }, &secrets)?,
            ModeName::Cfb => self.standard(Standard::Cfb, &secrets)?,
            ModeName::Cfb8 => self.standard(Standard::Cfb8, &secrets)?,
            ModeName::Ofb => self.standard(Standard::Ofb, &secrets)?,
            ModeName::Ctr => self.standard(Standard::Ctr, &secrets)?,
        };
        let format = FormatChoice::Unsealed {
            mode,
            base64: self.base64,
            one_line: self.one_line,
        };
        Ok((format, secrets))
    }

    fn taes(&self) -> Result<Mode> {
        let tweak = match (&self.tweak, &self.tweak_password) {
            (Some(tweak), _) => Some(hex_block("--tweak", tweak)?),
            (_, Some(password)) => Some(tweak_from_password(password.as_encoded_bytes())),
            (None, None) => None,
        };
        Ok(Mode::Taes {
            tweak,
            fixed: self.fixed_tweak,
            stealing: self.stealing.unwrap_or(Stealing::Cs2),
        })
    }

    fn sectors(&self) -> Result<Sectors> {
        let size = self.sector_size.unwrap_or(512);
        let first = self.first_sector.unwrap_or(0);
        if self.plain64 && (!size.is_multiple_of(512) || first > u64::MAX.into()) {
            return Err(Error::usage(
                "--plain64 counts 512 bytes in 64 bits: --sector-size must be a multiple of 512, and --first-sector below 2^64",
            ));
        }
        Ok(Sectors {
            size,
            first,
            plain64: self.plain64,
        })
    }

    fn given_iv(&self) -> Result<&OsStr> {
        const MISSING: &str = "with a key this mode needs --iv HEX, or --iv-prefix to keep a random one before the \
            ciphertext. There is no default, and none may be used twice";
        self.iv.as_deref().ok_or_else(|| Error::usage(MISSING))
    }

    fn gcm(&self) -> Result<Mode> {
        let iv = match self.iv_prefix {
            true => Iv::Prefix(self.iv_len.unwrap_or(12).into()),
            false => Iv::Given(hex_option("--iv", self.given_iv()?)?.to_vec()),
        };
        if matches!(&iv, Iv::Given(iv) if iv.is_empty()) {
            return Err(Error::usage(
                "--iv is empty; GCM usually takes 12 bytes (24 hex digits)",
            ));
        }
        let aad = hex_option("--aad", self.aad.as_deref().unwrap_or_default())?.to_vec();
        Ok(Mode::Gcm {
            iv,
            aad,
            tag_length: self.tag_len.unwrap_or(16),
        })
    }

    fn standard(&self, mode: Standard, secrets: &Sources) -> Result<Mode> {
        if secrets.keys.is_empty() {
            return self
                .openssl(mode, secrets.derived_key_length())
                .map(Mode::Openssl);
        }
        let iv = match mode {
            _ if self.iv_prefix => Iv::Prefix(16),
            Standard::Ecb { .. } => Iv::Given(Block::default().into()),
            _ => Iv::Given(hex_block("--iv", self.given_iv()?)?.into()),
        };
        Ok(Mode::Standard { mode, iv })
    }

    fn openssl(&self, mode: Standard, key_length: usize) -> Result<openssl::Settings> {
        let digest = self.md.unwrap_or(Digest::Sha256);
        let kdf = match self.kdf.unwrap_or(KdfName::Pbkdf2) {
            KdfName::Pbkdf2 => Kdf::Pbkdf2(digest, self.iter.unwrap_or(Kdf::DEFAULT_ITERATIONS)),
            KdfName::Legacy => Kdf::Legacy(digest),
        };
        let iv = optional_block("--iv", self.iv.as_deref())?;
        Ok(openssl::Settings {
            mode,
            key_length,
            kdf,
            salt: self.salt()?,
            iv,
        })
    }

    fn salt(&self) -> Result<Salt> {
        let length = self.salt_len.map_or(DEFAULT_SALT, usize::from);
        let salt = match &self.salt {
            None if self.no_salt => return Ok(Salt::None),
            None => return Ok(Salt::Random(length)),
            Some(salt) => hex_option("--salt", salt)?.to_vec(),
        };
        if salt.len() != length {
            return Err(Error::usage(format_args!(
                "--salt needs {length} bytes ({} hex digits), and this has {}. `openssl` cuts -S to that length or fills it \
                 with zeros, so do the same; only if it had -saltlen, pass --salt-len",
                2 * length,
                salt.len()
            )));
        }
        Ok(Salt::Given {
            salt,
            header: self.salt_header,
        })
    }
}
