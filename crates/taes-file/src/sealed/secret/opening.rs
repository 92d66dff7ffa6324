//! Trying a secret on a file's header and commitment.

use std::io::{self, Read};

use super::Secret;
use crate::sealed::chunks::Chunks;
use crate::sealed::context::{Context, VAULT_MARK};
use crate::sealed::credential::{Credential, open_slot};
use crate::sealed::error::Error;
use crate::sealed::header::{Lock, Slots, field};
use crate::sealed::layout::{PREAMBLE, SLOT_MARK};
use crate::sealed::master::MasterKey;

/// Reads a stream's salt and commitment. A slot that was cut out of a header is a well-formed file too, but its
/// plaintext is the master key of other files, so it is refused here, where every reader starts.
fn read_preamble(input: &mut impl Read) -> io::Result<[u8; PREAMBLE]> {
    let preamble: [u8; PREAMBLE] = field(input)?;
    match preamble.starts_with(SLOT_MARK) {
        true => Err(Error::LoneSlot.into()),
        false => Ok(preamble),
    }
}

impl Secret {
    /// Reads exactly the bytes before chunk 0, and checks the secret and the context against them.
    pub(in crate::sealed) fn resume(
        &self,
        input: &mut impl Read,
        context: &[u8],
    ) -> io::Result<Chunks> {
        self.resume_then(input, context, |chunks, _| chunks)
    }

    /// The same, and returns what `then` makes of the chunks and the file's master key.
    pub(super) fn resume_then<T>(
        &self,
        input: &mut impl Read,
        context: &[u8],
        then: impl Fn(Chunks, &MasterKey) -> T,
    ) -> io::Result<T> {
        let context = Context::any(context);
        // The commitment covers the context too, so any mismatch may be its fault.
        let has_context = !context.bytes().is_empty() && !context.is_label();
        let or_context = |error| match has_context {
            true => Error::WrongContext,
            false => error,
        };
        if self.bare {
            let key = self.bare_key_alone()?;
            let chunks = Chunks::resume(key, &[], context, &read_preamble(input)?, self.backend);
            return Ok(then(chunks.ok_or(or_context(Error::WrongSecret))?, key));
        }
        let slots = Slots::read(input)?;
        if !self.could_open(&slots) {
            return Err(slots.needs().into());
        }
        let preamble = read_preamble(input)?;
        if preamble.starts_with(VAULT_MARK) && !context.is_label() {
            return Err(Error::InVault.into());
        }
        let resume = |master: &MasterKey| {
            let chunks = Chunks::resume(master, slots.bytes(), context, &preamble, self.backend);
            chunks.map(|chunks| then(chunks, master))
        };
        // A slot that opens has proved the secret right, so a mismatch after it is damage or the context's fault.
        let mismatch = match context.is_label() {
            true => Error::DamagedHeader,
            false => or_context(Error::DamagedOrBound),
        };
        let unwrapped = |master| Ok(resume(&master).ok_or(mismatch)?);

        let mut failure = Error::WrongIdentity;
        // The cheapest go first: keys, then passwords, which take a hash, then identities, which may ask the user.
        let (keys, passwords): (Vec<_>, Vec<_>) =
            slots.iter().partition(|&(lock, _)| lock == Lock::Key);
        for (lock, body) in keys.into_iter().chain(passwords) {
            for credential in &self.credentials {
                // A hash that finds no memory must not keep a cheaper slot from being tried.
                let key = credential
                    .key_for(lock)
                    .inspect_err(|error| failure = *error);
                let Ok(Some(key)) = key else {
                    continue;
                };
                if failure == Error::WrongIdentity {
                    failure = if body.is_empty() {
                        or_context(Error::WrongSecret)
                    } else {
                        Error::WrongSecret
                    };
                }
                // A version 1 header has no slot: the key itself is the master key.
                if body.is_empty() {
                    if let Some(opened) = resume(&key) {
                        return Ok(opened);
                    }
                } else if let Some(master) = open_slot(&key, lock, body, context, self.backend)? {
                    return unwrapped(master);
                }
            }
        }
        if let Some((_, body)) = slots.iter().find(|&(lock, _)| lock == Lock::Age)
            && let Some(master) = self.public_keys.unwrap(body)?
        {
            return unwrapped(master);
        }
        Err(failure.into())
    }

    /// Whether it has a secret of a kind that one of `slots` takes.
    fn could_open(&self, slots: &Slots) -> bool {
        let is_key = |credential| matches!(credential, &Credential::Key(_));
        slots.locks().any(|lock| match lock {
            Lock::Key => self.credentials.iter().any(is_key),
            Lock::Password(_) => self.passwords().next().is_some(),
            Lock::Age => self.public_keys.opens(),
        })
    }
}
