//! All the secrets of a call, before any has been read.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;

use taes_file::sealed::{self, Cost, Lock, Secret, Slots};
use taes_file::text::SecretBytes;
use taes_terminal::{Error, Kind, Result};

use super::file::path_of;
use super::key::KeySource;
use super::password::{Password, PasswordSource};
use super::public_keys::{self, User};
use super::request::{Doubt, Request};

#[derive(Default)]
pub struct Sources {
    pub keys: Vec<KeySource>,
    /// The size that a key must have, or that a password's key is to have.
    pub bits: Option<usize>,
    pub passwords: Vec<PasswordSource>,
    pub recipients: Vec<OsString>,
    pub recipients_files: Vec<PathBuf>,
    pub identity_files: Vec<PathBuf>,
    pub cost: CostSettings,
    /// Whether the key is for a Cobblestone stream without our header.
    pub is_bare: bool,
}

/// Those settings of the password hash that the user has chosen.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct CostSettings {
    pub memory_kib: Option<u32>,
    pub passes: Option<u32>,
    pub lanes: Option<u32>,
}

impl CostSettings {
    /// The cost that has these settings, and otherwise those of `base`.
    pub fn over(self, base: Cost) -> Result<Cost> {
        let cost = Cost::new(
            self.memory_kib.unwrap_or(base.memory_kib()),
            self.passes.unwrap_or(base.passes()),
            self.lanes.unwrap_or(base.lanes()),
        );
        cost.map_err(Error::usage)
    }
}

impl Sources {
    /// The files that hold secrets.
    pub fn private_files(&self) -> Vec<PathBuf> {
        (self.keys.iter().filter_map(KeySource::file))
            .chain(self.passwords.iter().filter_map(PasswordSource::file))
            .chain(self.identity_files.iter().map(|file| path_of(file)))
            .collect()
    }

    /// The files that hold secrets or public keys.
    pub fn files(&self) -> Vec<PathBuf> {
        let public = self.recipients_files.iter().map(|file| path_of(file));
        self.private_files().into_iter().chain(public).collect()
    }

    /// Whether it can seal files, but not read them back.
    pub fn is_blind(&self) -> bool {
        self.keys.is_empty() && self.passwords.is_empty() && self.identity_files.is_empty()
    }

    /// The bytes in the key that a bare mode derives from a password.
    pub fn derived_key_length(&self) -> usize {
        self.bits.unwrap_or(256) / 8
    }

    /// Reads a password that stands before the data on standard input, as `openssl` allows.
    pub fn with_leading_line(self) -> Result<Sources> {
        let passwords = self
            .passwords
            .into_iter()
            .map(PasswordSource::take_from_standard_input);
        Ok(Sources {
            passwords: passwords.collect::<Result<_>>()?,
            ..self
        })
    }

    /// Fails unless one of them is of a kind that opens the file called `name`. This is known before anyone has to
    /// type.
    pub fn ensure_kind_fits(&self, slots: &Slots, name: impl Display) -> Result {
        let mut remedies = Vec::new();
        for lock in slots.locks() {
            let (is_absent, remedy) = match lock {
                Lock::Key => (self.keys.is_empty(), "--key-file"),
                Lock::Password(_) if self.keys.is_empty() => {
                    (self.passwords.is_empty(), "--password-file")
                }
                Lock::Password(_) => (
                    self.passwords.is_empty(),
                    "no key, and the password will be asked for",
                ),
                Lock::Age => (
                    self.identity_files.is_empty(),
                    "-i and an identity file or SSH private key",
                ),
            };
            if !is_absent {
                return Ok(());
            } else if !remedies.contains(&remedy) {
                remedies.push(remedy);
            }
        }
        let why = format_args!("{}; pass {}", slots.needs(), remedies.join(", or "));
        Err(Error::about(name, why).of_kind(Kind::WrongSecret))
    }

    /// The one key of a bare mode, which is `parts` AES keys of one size in a row.
    pub fn key(&self, parts: usize, trial: Option<&Request>) -> Result<SecretBytes> {
        match &self.keys[..] {
            [only] => only.read(parts, self.bits, trial),
            [] => Err(Error::usage(
                "this needs a key: pass --key-file, --key-env, --raw-key-file or --key. `taes keygen` makes one",
            )),
            _ => Err(Error::usage(
                "only a sealed file takes several keys; give one --key-file",
            )),
        }
    }

    /// The one password of a bare mode.
    pub fn password(&self, request: &Request) -> Result<Password> {
        self.passwords
            .first()
            .unwrap_or(&PasswordSource::Terminal)
            .read(request)
    }

    /// All of them, as one secret for sealed files.
    pub fn secret(&self, request: &Request) -> Result<(Secret, Doubt)> {
        self.add_passwords(self.read_keys(request)?, Cost::DEFAULT, request)
    }

    /// Reads all but the passwords, so that no mistake shows only after one has been typed.
    pub fn read_keys(&self, request: &Request) -> Result<Vec<Secret>> {
        let new = if self.is_bare {
            Secret::bare_key
        } else {
            Secret::key
        };
        let trial = (!request.is_encryption()).then_some(request);
        let key =
            |source: &KeySource| new(&source.read(1, self.bits, trial)?).map_err(Error::usage);
        let recipient = |(number, value): (usize, &OsString)| public_keys::recipient(value, number);
        let recipients_file = |path: &PathBuf| public_keys::recipients_file(path);
        let identity_file = |path: &PathBuf| public_keys::identity_file(path);
        (self.keys.iter().map(key))
            .chain((1..).zip(&self.recipients).map(recipient))
            .chain(self.recipients_files.iter().map(recipients_file))
            .chain(self.identity_files.iter().map(identity_file))
            .collect()
    }

    /// Completes what [`read_keys`](Self::read_keys) gave. `usual` is the cost of the hash where the user has set none.
    pub fn add_passwords(
        &self,
        mut secrets: Vec<Secret>,
        usual: Cost,
        request: &Request,
    ) -> Result<(Secret, Doubt)> {
        let (cost, mut doubt) = (self.cost.over(usual)?, None);
        for source in &self.passwords {
            let password = source.read(request)?;
            if password.bytes.is_empty() && request.is_encryption() {
                return Err(Error::usage(sealed::Error::EmptyPassword));
            }
            let not_text = |_| {
                Error::usage("the password of a sealed file must be Unicode text; give it in UTF-8")
            };
            secrets.push(Secret::password(
                str::from_utf8(&password.bytes).map_err(not_text)?,
            ));
            doubt = doubt.or(password.doubt(false).0);
        }
        let secret = secrets
            .into_iter()
            .reduce(Secret::or)
            .expect("with no other secret, a password is asked for");
        let secret = secret
            .distinct()
            .with_cost(cost)
            .with_backend(request.backend)
            .with_prompt(User {
                quiet: request.quiet,
            });
        Ok((secret, Doubt(doubt)))
    }
}
