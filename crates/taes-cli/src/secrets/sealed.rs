//! All the secrets of a call, as one for sealed files.

use std::path::PathBuf;

use taes::{Backend, Direction};
use taes_file::sealed::{self, Cost, Lock, Secret, Slots};
use taes_terminal::{Error, Result};

use super::password::{Occasion, password};
use super::{key, path_of, public_keys};
use crate::args::{ConvertArgs, KeyArgs, PasswordArgs, ReaderArgs, SealingArgs};

/// The options that name secrets. Nothing has been read yet.
pub struct Given<'a> {
    pub key: &'a KeyArgs,
    pub password: &'a PasswordArgs,
    pub identities: &'a [PathBuf],
    pub sealing: &'a SealingArgs,
    pub bare: bool,
}

impl<'a> Given<'a> {
    pub fn of(args: &'a ConvertArgs) -> Given<'a> {
        Given {
            key: &args.key,
            password: &args.password,
            identities: &args.identities.files,
            sealing: &args.sealing,
            bare: args.cipher.bare,
        }
    }

    pub fn of_reader(args: &'a ReaderArgs, bare: bool) -> Given<'a> {
        Given {
            key: &args.key,
            password: &args.password,
            identities: &args.identities.files,
            sealing: &args.sealing,
            bare,
        }
    }

    /// The files that hold secrets.
    pub fn private_files(&self) -> Vec<PathBuf> {
        let identities = Vec::from_iter(self.identities.iter().map(|file| path_of(file)));
        [self.key.files(), self.password.files(), identities].concat()
    }

    /// Those, and the files of public keys.
    pub fn files(&self) -> Vec<PathBuf> {
        let public = self
            .sealing
            .recipients_files
            .iter()
            .map(|file| path_of(file));
        [self.private_files(), public.collect()].concat()
    }

    fn asks(&self) -> bool {
        let any = self.key.is_given() || self.password.is_given() || !self.identities.is_empty();
        self.sealing.ask_password || !any && !self.sealing.has_recipients()
    }

    fn has_password(&self) -> bool {
        self.password.is_given() || self.asks()
    }

    /// How many passwords it has or will ask for.
    pub fn passwords(&self) -> usize {
        self.password.each().len() + usize::from(self.asks())
    }

    /// Whether it can seal files, but not read them back.
    pub fn is_blind(&self) -> bool {
        !self.key.is_given() && !self.has_password() && self.identities.is_empty()
    }

    /// Why none of it can open a file with these slots, and what would. This is known before anyone has to type.
    pub fn misfit(&self, slots: &Slots) -> Option<String> {
        let option = |lock| match lock {
            Lock::Key => (self.key.is_given(), "--key-file"),
            Lock::Password(_) if self.key.is_given() => (
                self.has_password(),
                "no key, and the password will be asked for",
            ),
            Lock::Password(_) => (self.has_password(), "--password-file"),
            Lock::Age => (
                !self.identities.is_empty(),
                "-i and an identity file or SSH private key",
            ),
        };
        let mut remedies = Vec::new();
        for (fits, remedy) in slots.locks().map(option) {
            if fits {
                return None;
            } else if !remedies.contains(&remedy) {
                remedies.push(remedy);
            }
        }
        Some(format!(
            "{}; pass {}",
            slots.needs(),
            remedies.join(", or ")
        ))
    }

    /// Reads all but the passwords, so that no mistake shows only after one has been typed.
    pub fn read_keys(&self, occasion: &Occasion<'_>) -> Result<Vec<Secret>> {
        if let Some(bits @ ..256) = self.key.bits {
            return Err(Error::usage(format_args!(
                "--bits {bits} would be ignored: sealed files have 256-bit keys. Drop it, or pass --mode"
            )));
        }
        if self.bare && !self.key.is_given() {
            return Err(Error::usage(
                "--bare takes a key, not a password: pass --key-file, or drop --bare",
            ));
        }
        if let Some(option) = self.sealing.cost_option().filter(|_| !self.has_password()) {
            return Err(Error::usage(format_args!(
                "{option} would be ignored: only a password is hashed. Drop it"
            )));
        }
        self.sealing.cost(Cost::DEFAULT)?;
        let new = if self.bare {
            Secret::bare_key
        } else {
            Secret::key
        };
        let keys = self.key.each().into_iter();
        let keys = keys.map(|args| {
            new(&key(&args, 1, occasion.direction, occasion.report)?).map_err(Error::usage)
        });
        let recipients = (1..).zip(&self.sealing.recipients);
        keys.chain(recipients.map(|(number, value)| public_keys::recipient(value, number)))
            .chain(
                self.sealing
                    .recipients_files
                    .iter()
                    .map(|path| public_keys::recipients_file(path)),
            )
            .chain(
                self.identities
                    .iter()
                    .map(|path| public_keys::identity_file(path)),
            )
            .collect()
    }

    /// Adds the passwords to what [`read_keys`](Self::read_keys) gave.
    pub fn complete(
        &self,
        mut secrets: Vec<Secret>,
        backend: Backend,
        occasion: &Occasion<'_>,
    ) -> Result<Secret> {
        let asked = self.asks().then(PasswordArgs::default);
        for args in self.password.each().into_iter().chain(asked) {
            let password = password(&args, occasion)?.bytes;
            if password.is_empty() && occasion.direction == Direction::Encrypt {
                return Err(Error::usage(sealed::Error::EmptyPassword));
            }
            let not_text = |_| {
                Error::usage("the password of a sealed file must be Unicode text; give it in UTF-8")
            };
            secrets.push(Secret::password(
                str::from_utf8(&password).map_err(not_text)?,
            ));
        }
        let secret = secrets
            .into_iter()
            .reduce(Secret::or)
            .expect("with no other, a password is asked for");
        Ok(secret
            .with_cost(self.sealing.cost(Cost::DEFAULT)?)
            .with_backend(backend)
            .with_prompt(public_keys::User))
    }

    pub fn read(&self, backend: Backend, occasion: &Occasion<'_>) -> Result<Secret> {
        self.complete(self.read_keys(occasion)?, backend, occasion)
    }
}
