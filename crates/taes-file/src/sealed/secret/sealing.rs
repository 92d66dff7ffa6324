//! The front of a new file: a version 1 header for one key or password, and slots for anything more.

use std::io;
use std::sync::Arc;

use super::Secret;
use crate::sealed::chunks::Chunks;
use crate::sealed::context::Context;
use crate::sealed::error::Error;
use crate::sealed::header::{Slots, check_passwords};
use crate::sealed::master::{MasterKey, random_key};

impl Secret {
    /// Starts a new file. Also returns the bytes that go before chunk 0.
    pub(in crate::sealed) fn create(&self, context: Context<'_>) -> io::Result<(Chunks, Vec<u8>)> {
        Ok(match (&self.holders[..], self.has_recipients()) {
            _ if self.bare => {
                Chunks::create(self.bare_key_alone()?, &[], context, &[], self.backend)
            }
            ([], false) => Err(Error::OnlyIdentities),
            ([only], false) => only.create(context, context.mark(), self.backend),
            _ => {
                let draw = || self.draw(context).map(Arc::new);
                let (master, slots) = &*match context.is_label() {
                    true => draw()?,
                    false => self.sealing.get((), draw)?,
                };
                Chunks::create(master, slots.bytes(), context, context.mark(), self.backend)
            }
        }?)
    }

    /// A new master key, and the header that gives it to each reader.
    fn draw(&self, context: Context<'_>) -> io::Result<(MasterKey, Slots)> {
        let seals = self.has_recipients();
        let mut slots = Slots::expecting(self.holders.len() + usize::from(seals))?;
        check_passwords(self.passwords().count())?;
        let master = random_key()?;
        if seals {
            slots.push(&self.public_keys.wrap(&master)?)?;
        }
        for holder in &self.holders {
            slots.push(&holder.wrap(&master, context, self.backend)?)?;
        }
        Ok((master, slots))
    }

    /// Seals with the Argon2id salts of `slots`, unless a file has been sealed already.
    /// A folder that is finished by a second run thus keeps its salts.
    #[cfg(any(test, feature = "internals"))]
    #[doc(hidden)]
    pub fn share_salts(&self, slots: &Slots) {
        for (password, hashing) in self.passwords().zip(slots.hashings()) {
            password.salt.get_or_init(|| hashing.salt);
        }
    }
}
