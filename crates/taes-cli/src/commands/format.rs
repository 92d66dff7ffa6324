//! Gives a format its secret.

use std::path::Path;

use taes::mode::{Gcm, Hctr2};
use taes::{Aes, Direction};
use taes_file::classic::hash_password;
use taes_file::text::SecretBytes;
use taes_terminal::{Error, Result};

use crate::diagnose::{Diagnosed, Diagnosis};
use crate::failure::Risk;
use crate::files::name_of;
use crate::formats::Format;
use crate::formats::base64::Base64;
use crate::formats::gcm::RawGcm;
use crate::formats::openssl::{DEFAULT_SALT, Openssl, Salt, Settings};
use crate::formats::part::Part;
use crate::formats::prefixed::Prefixed;
use crate::formats::raw::{Disk, Raw, Sectors, Setting, Standard};
use crate::formats::sealed::Sealed;
use crate::job::{Common, FormatChoice, Iv, Mode};
use crate::secrets::{Doubt, Request, Sources};

/// A format that is ready for work.
pub enum Keyed {
    Sealed(Box<Diagnosed<Sealed>>),
    Unsealed(Box<dyn Format>),
}

impl Keyed {
    pub fn format(&self) -> &dyn Format {
        match self {
            Keyed::Sealed(format) => &**format,
            Keyed::Unsealed(format) => &**format,
        }
    }

    pub fn sealed(&self) -> Option<&Sealed> {
        match self {
            Keyed::Sealed(sealed) => Some(&sealed.format),
            Keyed::Unsealed(_) => None,
        }
    }
}

/// The request for the secret that turns `input` into `output`.
pub fn request(
    common: &Common,
    direction: Direction,
    input: Option<&Path>,
    output: Option<&Path>,
) -> Request {
    let input = name_of(input, "input");
    let output = name_of(output, "output");
    let work = match direction {
        Direction::Encrypt => format!("Encrypting {input} to {output}"),
        Direction::Decrypt => format!("Decrypting {input}"),
    };
    common.request(direction, work)
}

/// Reads the secret for a format, of whose plaintext only a `part` may be wanted.
pub fn with_secret(
    choice: &FormatChoice,
    part: Option<Part>,
    secrets: &Sources,
    request: &Request,
    common: &Common,
) -> Result<(Keyed, Doubt)> {
    let allows_odd_input = common.allows(Risk::OddInput);
    match *choice {
        FormatChoice::Sealed { armor } => {
            let (secret, doubt) = secrets.secret(request)?;
            let format = Sealed::new(secret, armor, secrets.is_blind());
            let diagnosed = Diagnosed {
                format,
                allows_odd_input,
            };
            Ok((Keyed::Sealed(Box::new(diagnosed)), doubt))
        }
        FormatChoice::Unsealed {
            ref mode,
            base64,
            one_line,
        } => {
            let mut builder = Builder {
                part,
                secrets,
                request,
                allows_odd_input,
                doubt: Doubt::default(),
            };
            let inner = builder.build(mode)?;
            let format: Box<dyn Format> = match base64 {
                true => Box::new(Base64 { inner, one_line }),
                false => inner,
            };
            Ok((Keyed::Unsealed(format), builder.doubt))
        }
    }
}

struct Builder<'a> {
    part: Option<Part>,
    secrets: &'a Sources,
    request: &'a Request,
    allows_odd_input: bool,
    doubt: Doubt,
}

impl Builder<'_> {
    fn build(&mut self, mode: &Mode) -> Result<Box<dyn Format>> {
        let part = self.part;
        let format = match *mode {
            Mode::Taes {
                tweak,
                fixed,
                stealing,
            } => {
                let key = self.taes_key()?;
                let setting = Setting::taes(tweak, fixed, stealing);
                self.diagnosed(Raw { key, setting, part })
            }
            Mode::Xts(sectors) => {
                let both = self.secrets.key(2, None)?;
                let (data_key, tweak_key) = both.split_at(both.len() / 2);
                let key = self.expand(data_key)?;
                let tweak_key = Box::new(self.expand(tweak_key)?);
                self.disk(key, Disk::Xts { tweak_key }, sectors)?
            }
            Mode::Hctr2(sectors) => {
                let key = self.key()?;
                self.disk(key.clone(), Disk::Hctr2(Box::new(Hctr2::new(key))), sectors)?
            }
            Mode::Gcm {
                ref iv,
                ref aad,
                tag_length,
            } => {
                let key = Gcm::new(self.key()?);
                let key = key.tag_len(tag_length).map_err(Error::usage)?;
                let aad = aad.clone();
                self.with_iv(iv, move |iv| RawGcm {
                    key: key.clone(),
                    iv: iv.into(),
                    aad: aad.clone(),
                    tag_length,
                })
            }
            Mode::Standard { mode, ref iv } => {
                let key = self.key()?;
                self.with_iv(iv, move |iv| {
                    let iv = iv.try_into().expect("it has 16 bytes");
                    Raw {
                        key: key.clone(),
                        setting: Setting::Standard { mode, iv },
                        part,
                    }
                })
            }
            Mode::Openssl(ref settings) => self.openssl(settings)?,
        };
        if self.request.is_encryption() {
            for weakness in weaknesses(mode) {
                self.request.warn(weakness);
            }
        }
        Ok(format)
    }

    fn diagnosed(&self, format: impl Diagnosis + 'static) -> Box<dyn Format> {
        Box::new(Diagnosed {
            format,
            allows_odd_input: self.allows_odd_input,
        })
    }

    fn with_iv<F: Diagnosis + 'static>(
        &self,
        iv: &Iv,
        with_iv: impl Fn(&[u8]) -> F + Sync + 'static,
    ) -> Box<dyn Format> {
        match iv {
            Iv::Given(iv) => self.diagnosed(with_iv(iv)),
            Iv::Prefix(length) => self.diagnosed(Prefixed {
                length: *length,
                with_iv,
            }),
        }
    }

    fn expand(&self, key: &[u8]) -> Result<Aes> {
        Aes::with_backend(key, self.request.backend).map_err(Error::usage)
    }

    fn key(&self) -> Result<Aes> {
        self.expand(&self.secrets.key(1, None)?)
    }

    /// No mode that takes a password is sure to notice a wrong one, so one that is in doubt is refused.
    fn password(&mut self, for_openssl: bool) -> Result<SecretBytes> {
        let password = self.secrets.password(self.request)?;
        if password.bytes.is_empty() {
            self.request
                .refuse_odd("the password is empty, so anyone could decrypt this")?;
        }
        self.doubt = password.doubt(for_openssl);
        if let Some(reason) = &self.doubt.0
            && password.is_ambiguous(for_openssl)
            && !self.request.allows_odd_password
        {
            return Err(Error::usage(format_args!(
                "with --mode a wrong password can give garbage and no error. {reason}. To use it as it is read here, pass {}",
                Risk::OddPassword
            )));
        }
        Ok(password.bytes)
    }

    fn taes_key(&mut self) -> Result<Aes> {
        let key = if self.secrets.keys.is_empty() {
            let hash = hash_password(&self.password(false)?);
            self.expand(&hash[..self.secrets.derived_key_length()])?
        } else {
            self.key()?
        };
        if key.bits() == 128 && self.request.is_encryption() {
            self.request.warn(
                "under a counting tweak, a 128-bit T-AES key can be recovered from the ciphertext of repeated data, such as \
                 zeros (see `taes stat square`); drop --mode for a sealed file, or use --mode hctr2 for a disk",
            );
        }
        Ok(key)
    }

    fn disk(&self, key: Aes, mode: Disk, sectors: Sectors) -> Result<Box<dyn Format>> {
        let raw = Raw {
            key,
            setting: Setting::Disk { mode, sectors },
            part: self.part,
        };
        raw.check(self.request.direction).map_err(Error::usage)?;
        Ok(self.diagnosed(raw))
    }

    fn openssl(&mut self, settings: &Settings) -> Result<Box<dyn Format>> {
        let password = self.password(true)?;
        Ok(self.diagnosed(Openssl {
            settings: settings.clone(),
            password,
            backend: self.request.backend,
            part: self.part,
        }))
    }
}

/// What someone who encrypts in this mode should know of it.
fn weaknesses(mode: &Mode) -> Vec<&'static str> {
    const ECB: &str = "in ECB equal blocks will show";
    let cases = match *mode {
        Mode::Taes { tweak, fixed, .. } => vec![
            (
                true,
                "--mode taes cannot detect tampering; drop --mode for a sealed file, which can",
            ),
            (
                tweak.is_none(),
                "without a tweak T-AES is ECB, so equal blocks will show; drop --mode for a sealed file",
            ),
            (
                tweak.is_some() && fixed,
                "with --fixed-tweak equal blocks will show",
            ),
        ],
        Mode::Xts(_) | Mode::Hctr2(_) => Vec::new(),
        Mode::Gcm {
            ref iv, tag_length, ..
        } => vec![
            (
                tag_length < 12,
                "a tag of under 12 bytes can be forged, the sooner the longer the message is",
            ),
            (
                matches!(iv, Iv::Prefix(..12)),
                "a random IV of under 12 bytes repeats too soon, and a repeat breaks GCM",
            ),
        ],
        Mode::Standard { mode, .. } => vec![(matches!(mode, Standard::Ecb { .. }), ECB)],
        Mode::Openssl(Settings { mode, ref salt, .. }) => vec![
            (
                true,
                "`openssl enc` files cannot detect tampering; drop --mode for a sealed file, which can",
            ),
            (
                !matches!(salt, Salt::Random(_))
                    && !matches!(mode, Standard::Ecb { .. } | Standard::Cbc { .. }),
                "files with the same password and salt share a keystream, and reveal each other; drop --salt and --no-salt",
            ),
            (
                matches!(salt, Salt::Random(..DEFAULT_SALT)),
                "a salt of under 8 bytes soon repeats, and files with the same one share a key",
            ),
            (matches!(mode, Standard::Ecb { .. }), ECB),
        ],
    };
    cases
        .into_iter()
        .filter_map(|(applies, weakness)| applies.then_some(weakness))
        .collect()
}
