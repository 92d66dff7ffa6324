//! From options to a format with its secret.

use taes::mode::{Gcm, Stealing};
use taes::{Aes, Backend, Block, Direction};
use taes_terminal::values::hex_option;
use taes_terminal::{Error, Result};

use crate::args::{ConvertArgs, KdfName, ModeName};
use crate::format::Format;
use crate::format::base64::Base64;
use crate::format::gcm::RawGcm;
use crate::format::openssl::{Kdf, Openssl, Salt};
use crate::format::raw::{Raw, Setting, Standard, hash_password, tweak_from_password};
use crate::format::sealed::Sealed;
use crate::secret::{self, Given, Occasion, hex_array};
use crate::source::name_of;

const DEFAULT_BITS: usize = 256;

pub fn occasion(args: &ConvertArgs, direction: Direction) -> Occasion<'_> {
    let (input, output) = (args.input.as_deref(), args.output.path.as_deref());
    let (input, output) = (name_of(input, "input"), name_of(output, "output"));
    Occasion {
        direction,
        work: match direction {
            Direction::Encrypt => format!("Encrypting {input} to {output}"),
            Direction::Decrypt => format!("Decrypting {input}"),
        },
        report: &args.run.report,
    }
}

/// The format that `args`, which have been checked, ask for. Every other option is read before a password is asked for.
pub fn format(args: &ConvertArgs, direction: Direction) -> Result<Box<dyn Format>> {
    let choice = Choice {
        args,
        direction,
        backend: args.run.backend.get()?,
    };
    let padding = !args.cipher.no_padding;
    let format = match args.cipher.mode {
        None => Box::new(sealed(args, direction)?),
        Some(ModeName::Taes) => choice.taes()?,
        Some(ModeName::Xts) => choice.xts()?,
        Some(ModeName::Gcm) => choice.gcm()?,
        Some(ModeName::Ecb) => choice.standard(Standard::Ecb { padding })?,
        Some(ModeName::Cbc) => choice.standard(Standard::Cbc { padding })?,
        Some(ModeName::Cfb) => choice.standard(Standard::Cfb)?,
        Some(ModeName::Cfb8) => choice.standard(Standard::Cfb8)?,
        Some(ModeName::Ofb) => choice.standard(Standard::Ofb)?,
        Some(ModeName::Ctr) => choice.standard(Standard::Ctr)?,
    };
    Ok(if args.cipher.base64 {
        Box::new(Base64(format))
    } else {
        format
    })
}

pub fn sealed(args: &ConvertArgs, direction: Direction) -> Result<Sealed> {
    let given = Given::of(args);
    let secret = given.read(args.run.backend.get()?, &occasion(args, direction))?;
    Ok(Sealed::new(secret, args.sealing.armor, given.is_blind()))
}

struct Choice<'a> {
    args: &'a ConvertArgs,
    direction: Direction,
    backend: Backend,
}

impl Choice<'_> {
    fn expand(&self, key: &[u8]) -> Result<Aes> {
        Aes::with_backend(key, self.backend).map_err(Error::usage)
    }

    fn key(&self) -> Result<Aes> {
        self.expand(&secret::key(&self.args.key, 1, &self.args.run.report)?)
    }

    fn password(&self) -> Result<secret::Password> {
        let password = secret::password(&self.args.password, &occasion(self.args, self.direction))?;
        if password.bytes.is_empty() {
            self.warn_on_encrypting("the password is empty, so anyone can decrypt this");
        }
        Ok(password)
    }

    fn derived_key_length(&self) -> usize {
        self.args.key.bits.unwrap_or(DEFAULT_BITS) / 8
    }

    fn warn_on_encrypting(&self, message: &str) {
        if self.direction == Direction::Encrypt {
            self.args.run.report.warn(message);
        }
    }

    fn iv(&self) -> Result<&std::ffi::OsStr> {
        let missing = || {
            Error::usage(
                "with a key this mode needs --iv HEX: there is no default, and none may be used twice",
            )
        };
        self.args.cipher.iv.as_deref().ok_or_else(missing)
    }

    fn taes(&self) -> Result<Box<dyn Format>> {
        let cipher = &self.args.cipher;
        let tweak = match (&cipher.tweak, &cipher.tweak_password) {
            (Some(tweak), _) => Some(hex_array("--tweak", tweak)?),
            (_, password) => password
                .as_ref()
                .map(|password| tweak_from_password(password.as_encoded_bytes())),
        };
        let key = if self.args.key.is_given() {
            self.key()?
        } else {
            let password = self.password()?;
            self.expand(&hash_password(&password.bytes)[..self.derived_key_length()])?
        };
        if tweak.is_none() {
            self.warn_on_encrypting("without a tweak T-AES is ECB, so equal blocks will show; pass --tweak or --tweak-password");
        } else if cipher.fixed_tweak {
            self.warn_on_encrypting("with --fixed-tweak equal blocks will show");
        }
        let setting = Setting::taes(
            tweak,
            cipher.fixed_tweak,
            cipher.stealing.unwrap_or(Stealing::Cs2),
        );
        Ok(Box::new(Raw { key, setting }))
    }

    fn xts(&self) -> Result<Box<dyn Format>> {
        let both = secret::key(&self.args.key, 2, &self.args.run.report)?;
        let (data_key, tweak_key) = both.split_at(both.len() / 2);
        let setting = Setting::Xts {
            tweak_key: Box::new(self.expand(tweak_key)?),
            sector_size: self.args.cipher.sector_size.unwrap_or(512),
            first_sector: self.args.cipher.first_sector.unwrap_or(0),
        };
        let raw = Raw {
            key: self.expand(data_key)?,
            setting,
        };
        raw.check(self.direction).map_err(Error::usage)?;
        Ok(Box::new(raw))
    }

    fn gcm(&self) -> Result<Box<dyn Format>> {
        let iv = hex_option("--iv", self.iv()?)?.to_vec();
        if iv.is_empty() {
            return Err(Error::usage(
                "--iv is empty; GCM usually takes 12 bytes (24 hex digits)",
            ));
        }
        let aad =
            hex_option("--aad", self.args.cipher.aad.as_deref().unwrap_or_default())?.to_vec();
        Ok(Box::new(RawGcm {
            key: Gcm::new(self.key()?),
            iv,
            aad,
        }))
    }

    fn standard(&self, mode: Standard) -> Result<Box<dyn Format>> {
        let is_ecb = matches!(mode, Standard::Ecb { .. });
        let format: Box<dyn Format> = if self.args.key.is_given() {
            let iv = if is_ecb {
                Block::default()
            } else {
                hex_array("--iv", self.iv()?)?
            };
            Box::new(Raw {
                key: self.key()?,
                setting: Setting::Standard { mode, iv },
            })
        } else {
            Box::new(self.openssl(mode)?)
        };
        if is_ecb {
            self.warn_on_encrypting("in ECB equal blocks will show");
        }
        Ok(format)
    }

    fn openssl(&self, mode: Standard) -> Result<Openssl> {
        let cipher = &self.args.cipher;
        let kdf = match cipher.kdf.unwrap_or(KdfName::Pbkdf2) {
            KdfName::Pbkdf2 => Kdf::Pbkdf2(cipher.iter.unwrap_or(Kdf::DEFAULT_ITERATIONS)),
            KdfName::Sha256 => Kdf::Sha256,
            KdfName::Md5 => Kdf::Md5,
        };
        let salt = match &cipher.salt {
            Some(salt) => Salt::Given(hex_array("--salt", salt)?),
            None if cipher.no_salt => Salt::None,
            None => Salt::Random,
        };
        let password = self.password()?;
        self.warn_on_encrypting(
            "`openssl enc` files cannot detect tampering; drop --mode for a sealed file, which can",
        );
        if salt != Salt::Random && !matches!(mode, Standard::Ecb { .. } | Standard::Cbc { .. }) {
            self.warn_on_encrypting("files with the same password and salt share a keystream, and reveal each other; drop --salt and --no-salt");
        }
        if !self.args.password.files().is_empty()
            && (password.bytes.len() > 1023 || password.bytes.contains(&0))
        {
            self.args.run.report.warn("`openssl` cuts a password file's line at a NUL or after 1023 bytes; to agree with it, cut yours too");
        }
        // Where padding is checked, its failure gives this hint. Elsewhere the result would just be garbage.
        let padding_will_tell = mode.is_padded() && self.direction == Direction::Decrypt;
        if password.other_reading.is_some()
            && !self.args.password.password_file.is_empty()
            && !padding_will_tell
        {
            self.args.run.report.warn(
                "`openssl` on Unix takes this password file's CR, byte-order mark or UTF-16 as part of the password; \
                 to agree with it, use --raw-password-file",
            );
        }
        Ok(Openssl {
            mode,
            key_length: self.derived_key_length(),
            kdf,
            salt,
            password: password.bytes,
            other_password: password.other_reading,
            backend: self.backend,
        })
    }
}
