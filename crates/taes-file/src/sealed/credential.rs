//! One key or one password. It seals a version 1 file, or one slot of a version 2 file.

use taes::Backend;

use super::chunks::Chunks;
use super::context::Context;
use super::error::Error;
use super::header::Lock;
use super::layout::{PREAMBLE, SLOT_MARK};
use super::master::MasterKey;
use super::password::Password;

pub(super) enum Credential {
    Key(MasterKey),
    Password(Password),
}

impl Credential {
    pub fn password(&self) -> Option<&Password> {
        match self {
            Credential::Key(_) => None,
            Credential::Password(password) => Some(password),
        }
    }

    /// Its key for `lock`, if it is of that kind.
    pub fn key_for(&self, lock: Lock) -> Result<Option<MasterKey>, Error> {
        match (self, lock) {
            (Credential::Key(key), Lock::Key) => Ok(Some(key.clone())),
            (Credential::Password(password), Lock::Password(hashing)) => {
                password.master_key(hashing).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Starts a version 1 file. Also returns the bytes that go before chunk 0.
    pub fn create(
        &self,
        context: Context<'_>,
        mark: &[u8],
        backend: Backend,
    ) -> Result<(Chunks, Vec<u8>), Error> {
        let (lock, key) = match self {
            Credential::Key(key) => (Lock::Key, key.clone()),
            Credential::Password(password) => {
                let hashing = password.hashing()?;
                (Lock::Password(hashing), password.master_key(hashing)?)
            }
        };
        Chunks::create(&key, &lock.to_bytes(), context, mark, backend)
    }

    /// The body of a slot that holds `master`.
    pub fn wrap(
        &self,
        master: &MasterKey,
        context: Context<'_>,
        backend: Backend,
    ) -> Result<Vec<u8>, Error> {
        let (chunks, mut body) = self.create(context.of_slots(), SLOT_MARK, backend)?;
        let mut sealed = [0; Chunks::sealed_len(32, true)];
        chunks.seal(0, &master[..], true, &mut sealed)?;
        body.extend(sealed);
        Ok(body)
    }
}

/// The master key in the `body` of a slot, if `key` is the one for its `lock`.
pub(super) fn open_slot(
    key: &MasterKey,
    lock: Lock,
    body: &[u8],
    context: Context<'_>,
    backend: Backend,
) -> Result<Option<MasterKey>, Error> {
    let (header, rest) = body
        .split_at_checked(lock.to_bytes().len())
        .ok_or(Error::DamagedHeader)?;
    let (preamble, sealed) = rest
        .split_first_chunk::<PREAMBLE>()
        .ok_or(Error::DamagedHeader)?;
    let Some(chunks) = Chunks::resume(key, header, context.of_slots(), preamble, backend) else {
        return Ok(None);
    };
    let mut master = MasterKey::default();
    chunks
        .open(0, sealed, true, &mut master[..])
        .map_err(|_| Error::DamagedHeader)?;
    Ok(Some(master))
}
