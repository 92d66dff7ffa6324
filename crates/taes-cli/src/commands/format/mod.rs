//! From options to a format with its secret.

mod openssl;

use taes::mode::{Gcm, Hctr2, Stealing};
use taes::{Aes, Backend, Block, Direction};
use taes_terminal::values::hex_option;
use taes_terminal::{Error, Result};

use crate::args::{ConvertArgs, ModeName};
use crate::files::name_of;
use crate::formats::Format;
use crate::formats::base64::Base64;
use crate::formats::gcm::RawGcm;
use crate::formats::part::Part;
use crate::formats::prefixed::Prefixed;
use crate::formats::raw::{
    Disk, Raw, Sectors, Setting, Standard, hash_password, tweak_from_password,
};
use crate::formats::sealed::Sealed;
use crate::secrets::{self, Given, Occasion, hex_array};
use crate::text;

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
        allowed: &args.allow,
    }
}

/// The format that `args`, which have been checked, ask for. Every other option is read before a password is asked for.
pub fn format(args: &ConvertArgs, direction: Direction) -> Result<Box<dyn Format>> {
    format_for_part(args, direction, None)
}

/// The same, for a `--mode` of which only a `part` may be wanted.
pub fn format_for_part(
    args: &ConvertArgs,
    direction: Direction,
    part: Option<Part>,
) -> Result<Box<dyn Format>> {
    let choice = Choice {
        args,
        direction,
        part,
        backend: args.run.backend.get()?,
    };
    let padding = !args.cipher.no_padding;
    let format = match args.cipher.mode {
        None => Box::new(sealed(args, direction)?),
        Some(ModeName::Taes) => choice.taes()?,
        Some(ModeName::Xts) => choice.xts()?,
        Some(ModeName::Hctr2) => choice.hctr2()?,
        Some(ModeName::Gcm) => choice.gcm()?,
        Some(ModeName::Ecb) => choice.standard(Standard::Ecb { padding })?,
        Some(ModeName::Cbc) => choice.standard(Standard::Cbc { padding })?,
        Some(ModeName::Cfb) => choice.standard(Standard::Cfb)?,
        Some(ModeName::Cfb8) => choice.standard(Standard::Cfb8)?,
        Some(ModeName::Ofb) => choice.standard(Standard::Ofb)?,
        Some(ModeName::Ctr) => choice.standard(Standard::Ctr)?,
    };
    Ok(if args.cipher.base64 {
        Box::new(Base64 {
            inner: format,
            one_line: args.cipher.one_line,
        })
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
    part: Option<Part>,
    backend: Backend,
}

impl Choice<'_> {
    fn expand(&self, key: &[u8]) -> Result<Aes> {
        Aes::with_backend(key, self.backend).map_err(Error::usage)
    }

    fn key(&self) -> Result<Aes> {
        self.expand(&secrets::key(
            &self.args.key,
            1,
            self.direction,
            &self.args.run.report,
        )?)
    }

    fn password(&self) -> Result<secrets::Password> {
        let password =
            secrets::password(&self.args.password, &occasion(self.args, self.direction))?;
        if password.bytes.is_empty() {
            occasion(self.args, self.direction)
                .refuse_odd("the password is empty, so anyone could decrypt this")?;
        }
        let cipher = &self.args.cipher;
        let is_checked =
            matches!(cipher.mode, Some(ModeName::Ecb | ModeName::Cbc)) && !cipher.no_padding;
        if let Some(finding) = text::stray_ends(&password.bytes)
            .filter(|_| self.direction == Direction::Decrypt && !is_checked)
        {
            self.args.run.report.warn(format_args!(
                "the password {finding}; if that is a mistake, the result is garbage"
            ));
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

    fn warn_of_tampering(&self, format: &str) {
        self.warn_on_encrypting(&format!(
            "{format} cannot detect tampering; drop --mode for a sealed file, which can"
        ));
    }

    fn iv(&self) -> Result<&std::ffi::OsStr> {
        let missing = || {
            Error::usage(
                "with a key this mode needs --iv HEX, or --iv-prefix to keep a random one before the ciphertext. There is no default, and none may be used twice",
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
        if key.bits() == 128 {
            self.warn_on_encrypting(
                "under a counting tweak, a 128-bit T-AES key can be recovered from the ciphertext of repeated data, such as \
                 zeros (see `taes stat square`); drop --mode for a sealed file, or use --mode hctr2 for a disk",
            );
        }
        self.warn_of_tampering("--mode taes");
        if tweak.is_none() {
            self.warn_on_encrypting("without a tweak T-AES is ECB, so equal blocks will show; drop --mode for a sealed file");
        } else if cipher.fixed_tweak {
            self.warn_on_encrypting("with --fixed-tweak equal blocks will show");
        }
        let setting = Setting::taes(
            tweak,
            cipher.fixed_tweak,
            cipher.stealing.unwrap_or(Stealing::Cs2),
        );
        Ok(Box::new(Raw {
            key,
            setting,
            part: self.part,
        }))
    }

    fn sectors(&self) -> Result<Sectors> {
        let cipher = &self.args.cipher;
        let sectors = Sectors {
            size: cipher.sector_size.unwrap_or(512),
            first: cipher.first_sector.unwrap_or(0),
            plain64: cipher.plain64,
        };
        if sectors.plain64 && (!sectors.size.is_multiple_of(512) || sectors.first > u64::MAX.into())
        {
            return Err(Error::usage(
                "--plain64 counts 512 bytes in 64 bits: --sector-size must be a multiple of 512, and --first-sector below 2^64",
            ));
        }
        Ok(sectors)
    }

    fn xts(&self) -> Result<Box<dyn Format>> {
        let sectors = self.sectors()?;
        let both = secrets::key(&self.args.key, 2, self.direction, &self.args.run.report)?;
        let (data_key, tweak_key) = both.split_at(both.len() / 2);
        let tweak_key = Box::new(self.expand(tweak_key)?);
        self.disk(self.expand(data_key)?, Disk::Xts { tweak_key }, sectors)
    }

    fn hctr2(&self) -> Result<Box<dyn Format>> {
        let (sectors, key) = (self.sectors()?, self.key()?);
        let mode = Disk::Hctr2(Box::new(Hctr2::new(key.clone())));
        self.disk(key, mode, sectors)
    }

    fn disk(&self, key: Aes, mode: Disk, sectors: Sectors) -> Result<Box<dyn Format>> {
        let raw = Raw {
            key,
            setting: Setting::Disk { mode, sectors },
            part: self.part,
        };
        raw.check(self.direction).map_err(Error::usage)?;
        Ok(Box::new(raw))
    }

    /// The format that `with_iv` makes: with `iv`, or else with one of `length` bytes before each ciphertext.
    fn with_iv<F: Format + 'static>(
        iv: Option<Vec<u8>>,
        length: usize,
        with_iv: impl Fn(&[u8]) -> F + Sync + 'static,
    ) -> Box<dyn Format> {
        match iv {
            Some(iv) => Box::new(with_iv(&iv)),
            None => Box::new(Prefixed { length, with_iv }),
        }
    }

    fn gcm(&self) -> Result<Box<dyn Format>> {
        let cipher = &self.args.cipher;
        let iv = match cipher.iv_prefix {
            true => None,
            false => Some(hex_option("--iv", self.iv()?)?.to_vec()),
        };
        if iv.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::usage(
                "--iv is empty; GCM usually takes 12 bytes (24 hex digits)",
            ));
        }
        let aad = hex_option("--aad", cipher.aad.as_deref().unwrap_or_default())?.to_vec();
        let (iv_length, tag_length) = (
            cipher.iv_len.unwrap_or(12).into(),
            cipher.tag_len.unwrap_or(16),
        );
        let key = Gcm::new(self.key()?)
            .tag_len(tag_length)
            .map_err(Error::usage)?;
        if tag_length < 12 {
            self.warn_on_encrypting(
                "a tag of under 12 bytes can be forged, the sooner the longer the message is",
            );
        }
        if iv_length < 12 {
            self.warn_on_encrypting(
                "a random IV of under 12 bytes repeats too soon, and a repeat breaks GCM",
            );
        }
        Ok(Self::with_iv(iv, iv_length, move |iv| RawGcm {
            key: key.clone(),
            iv: iv.into(),
            aad: aad.clone(),
            tag_length,
        }))
    }

    fn standard(&self, mode: Standard) -> Result<Box<dyn Format>> {
        let is_ecb = matches!(mode, Standard::Ecb { .. });
        let format: Box<dyn Format> = if self.args.key.is_given() {
            let iv = match self.args.cipher.iv_prefix {
                true => None,
                false if is_ecb => Some(Block::default()),
                false => Some(hex_array("--iv", self.iv()?)?),
            };
            let (key, part) = (self.key()?, self.part);
            Self::with_iv(iv.map(Vec::from), 16, move |iv| {
                let iv = iv.try_into().expect("it has 16 bytes");
                Raw {
                    key: key.clone(),
                    setting: Setting::Standard { mode, iv },
                    part,
                }
            })
        } else {
            Box::new(self.openssl(mode)?)
        };
        if is_ecb {
            self.warn_on_encrypting("in ECB equal blocks will show");
        }
        Ok(format)
    }
}
