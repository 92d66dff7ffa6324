//! The methods of a secret that only the toolkit's own crates call.

use std::io::{self, Read};

use subtle::ConstantTimeEq;

use super::Secret;
use crate::sealed::chunks::Chunks;
use crate::sealed::context::Context;
use crate::sealed::credential::{Credential, open_slot};
use crate::sealed::error::Error;
use crate::sealed::header::{Lock, Slots};
use crate::sealed::layout::Salt;

impl Credential {
    /// In constant time, but for the lengths of passwords.
    fn equals(&self, other: &Credential) -> bool {
        match (self, other) {
            (Self::Key(one), Self::Key(other)) => one[..].ct_eq(&other[..]).into(),
            (Self::Password(one), Self::Password(other)) => {
                one.text.as_bytes().ct_eq(other.text.as_bytes()).into()
            }
            _ => false,
        }
    }
}

#[doc(hidden)]
impl Secret {
    /// Reads exactly the bytes before chunk 0, and checks the secret against them.
    pub fn open(&self, input: &mut impl Read) -> io::Result<Chunks> {
        self.resume(input, &[])
    }

    /// The same for a file that is bound to `context`.
    pub fn open_with_context(&self, input: &mut impl Read, context: &[u8]) -> io::Result<Chunks> {
        self.resume(input, context)
    }

    /// Starts a file whose chunks the caller will seal, each number once. Also returns the bytes that go before chunk 0.
    #[cfg(target_family = "wasm")]
    pub fn create_for_caller(&self, context: &[u8]) -> io::Result<(Chunks, Vec<u8>)> {
        self.create(Context::new(context)?)
    }

    /// Opens the file under this key whose `salt` is known from elsewhere, so that damage before its chunk 0 costs
    /// nothing. Also returns the bytes that should stand there.
    pub fn open_by_salt(&self, salt: &Salt, context: &[u8]) -> Result<(Chunks, Vec<u8>), Error> {
        let (key, context) = (self.bare_key_alone()?, Context::any(context));
        Ok(Chunks::with_salt(
            key,
            &Lock::Key.to_bytes(),
            context,
            salt,
            self.backend,
        ))
    }

    /// Starts a file with the header, and so for all the readers, of the labelled `file`, which this secret opens.
    pub(in crate::sealed) fn create_like(
        &self,
        file: &[u8],
        label: &[u8],
    ) -> io::Result<(Chunks, Vec<u8>)> {
        let (slots, context) = (Slots::read(&mut &*file)?, Context::any(label));
        Ok(self.resume_then(&mut &*file, label, |_, master| {
            Chunks::create(master, slots.bytes(), context, context.mark(), self.backend)
        })??)
    }

    /// Keeps only the first of equal keys, passwords and recipients.
    #[must_use]
    pub fn distinct(mut self) -> Secret {
        for credential in std::mem::take(&mut self.credentials) {
            if !self.credentials.iter().any(|kept| kept.equals(&credential)) {
                self.credentials.push(credential);
            }
        }
        #[cfg(feature = "age")]
        self.public_keys.drop_repeats();
        self.sealing = Default::default();
        self
    }

    /// How many keys, passwords and recipients it seals for.
    pub fn readers(&self) -> usize {
        self.credentials.len() + self.public_keys.recipient_count()
    }

    /// Whether each of its keys and passwords opens one of the `slots` of a version 2 file.
    pub fn all_fit(&self, slots: &Slots, context: &[u8]) -> bool {
        let context = Context::any(context);
        let fits = |credential: &Credential, (lock, body)| {
            let key = credential.key_for(lock).ok()??;
            open_slot(&key, lock, body, context, self.backend).ok()?
        };
        let opens_one = |credential| slots.iter().any(|slot| fits(credential, slot).is_some());
        self.credentials.iter().all(opens_one)
    }

    /// Seals with the Argon2id salts of `slots`, unless a file has been sealed already.
    /// A folder that is finished by a second run thus keeps its salts.
    pub fn share_salts(&self, slots: &Slots) {
        for (password, hashing) in self.passwords().zip(slots.hashings()) {
            password.salt.get_or_init(|| hashing.salt);
        }
    }
}
