//! The start of a new file: a version 1 header for one key or password, and slots for anything more.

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
        Ok(match (&self.credentials[..], self.has_recipients()) {
            _ if self.bare => {
                Chunks::create(self.bare_key_alone()?, &[], context, &[], self.backend)
            }
            ([], false) => Err(Error::OnlyIdentities),
            ([only], false) => only.create(context, context.mark(), self.backend),
            _ => {
                let generate = || self.new_header(context).map(Arc::new);
                // The slots of a vault's file are bound to its label, so they cannot be shared.
                let (master, slots) = &*match context.is_label() {
                    true => generate()?,
                    false => self.sealing.get((), generate)?,
                };
                Chunks::create(master, slots.bytes(), context, context.mark(), self.backend)
            }
        }?)
    }

    /// A new master key, and the header that gives it to each reader.
    fn new_header(&self, context: Context<'_>) -> io::Result<(MasterKey, Slots)> {
        let seals = self.has_recipients();
        let mut slots = Slots::expecting(self.credentials.len() + usize::from(seals))?;
        check_passwords(self.passwords().count())?;
        let master = random_key()?;
        if seals {
            slots.push(&self.public_keys.wrap(&master)?)?;
        }
        for credential in &self.credentials {
            slots.push(&credential.wrap(&master, context, self.backend)?)?;
        }
        Ok((master, slots))
    }
}
