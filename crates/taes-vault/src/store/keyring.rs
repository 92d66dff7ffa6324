//! The keys that a secret reaches.
//!
//! Each key file holds its own key and all earlier ones, so it *supersedes* their files. One that nothing supersedes is a
//! *tip*. There are several only where copies of a vault went their own ways and were then merged.

use std::collections::BTreeMap;
use std::io;

use subtle::ConstantTimeEq;
use taes::Backend;
use taes_file::sealed::{self, Sealer, Secret, Slots};

use super::chunker::Chunker;
use super::files::Files;
use super::key_files::{KeyFile, V1_KEYS, no_keys, open_file, open_version_1};
use super::output::Output;
use crate::error::{Cause, Error, Result};
use crate::format::{KEY_LABEL, KEYS, Key, Name, RecordName, Ring, RingKey, Role};
use crate::id::Id;
use crate::storage::Storage;

pub struct Keyring {
    pub ring: Ring,
    /// The newest first.
    pub tips: Vec<KeyFile>,
    /// The key files that are neither open nor superseded, and why they did not open.
    pub foreign: Vec<(RecordName, Error)>,
    /// All the key files that there were.
    pub listed: Vec<RecordName>,
    pub chunker: Chunker,
    secrets: BTreeMap<Id, Secret>,
    backend: Backend,
}

fn join(ring: &mut Ring, other: Ring) {
    for key in other.naming {
        if !ring
            .naming
            .iter()
            .any(|known| known.0[..].ct_eq(&key.0[..]).into())
        {
            ring.naming.push(key);
        }
    }
    for key in other.keys {
        match ring.keys.iter_mut().find(|known| known.id == key.id) {
            Some(known) => known.is_revoked |= key.is_revoked,
            None => ring.keys.push(key),
        }
    }
}

impl Keyring {
    /// Opens every key file that one of the `secrets` fits and nothing supersedes.
    pub fn open(storage: &dyn Storage, secrets: &[&Secret], backend: Backend) -> Result<Keyring> {
        let listed = Vec::from_iter(Files::list(storage, &[KEYS])?.records(Role::Keys));
        let (mut ring, mut tips, mut refused) = (Ring::default(), Vec::new(), Vec::new());
        for &name in listed.iter().rev() {
            if ring.get(name.id).is_none() {
                match open_file(storage, Some(name), secrets, |plain| {
                    Ring::decode(plain, name)
                }) {
                    Ok((file, more)) => {
                        tips.push(file);
                        join(&mut ring, more);
                    }
                    Err(reasons) => refused.push((name, reasons)),
                }
            }
        }
        if tips.is_empty() {
            let (file, only) = open_version_1(storage, secrets).map_err(|last| {
                let reasons = std::mem::take(&mut refused)
                    .into_iter()
                    .flat_map(|(_, reasons)| reasons);
                no_keys(storage, reasons.chain(last).collect())
            })?;
            (tips, ring) = (vec![file], only);
        }
        refused.retain(|(name, _)| ring.get(name.id).is_none());
        refused
            .iter()
            .flat_map(|(_, reasons)| reasons)
            .try_for_each(Error::ensure_permitted)?;
        let foreign = refused
            .into_iter()
            .map(|(name, mut reasons)| (name, reasons.remove(0)))
            .collect();
        Ok(Keyring {
            tips,
            foreign,
            listed,
            ..Keyring::of(ring, backend)
        })
    }

    /// The keyring of a vault that has no key yet.
    pub fn fresh(storage: &dyn Storage, backend: Backend) -> Result<Keyring> {
        let naming = Key::random().map_err(|error| Cause::Secret(error).at(storage.path("")))?;
        let ring = Ring {
            naming: vec![naming],
            keys: Vec::new(),
        };
        Ok(Keyring::of(ring, backend))
    }

    fn of(ring: Ring, backend: Backend) -> Keyring {
        let secret = |each: &RingKey| {
            Secret::key(&each.key.0[..])
                .expect("it has 32 bytes")
                .with_backend(backend)
        };
        Keyring {
            chunker: Chunker::new(&ring.naming),
            secrets: ring
                .keys
                .iter()
                .map(|each| (each.id, secret(each)))
                .collect(),
            ring,
            tips: Vec::new(),
            foreign: Vec::new(),
            listed: Vec::new(),
            backend,
        }
    }

    /// Writes the key file of a new key, which `start` seals, and makes that the only tip. All keys that `is_revoked`
    /// picks are given up in it.
    pub fn add(
        &mut self,
        storage: &dyn Storage,
        order: u64,
        start: impl FnOnce(&[u8]) -> io::Result<(Sealer, Vec<u8>)>,
        is_revoked: impl Fn(Id) -> bool,
    ) -> Result {
        let failed = |error| Cause::Secret(error).at(storage.path(""));
        let id = Id::random().map_err(failed)?;
        let key = Key::random().map_err(failed)?;
        let mut ring = self.ring.clone();
        for each in &mut ring.keys {
            each.is_revoked |= is_revoked(each.id);
        }
        ring.keys.push(RingKey {
            id,
            is_revoked: false,
            key,
        });
        let name = RecordName {
            role: Role::Keys,
            order,
            id,
            key: id,
        };

        let ((sealer, mut bytes), plain) = (start(KEY_LABEL).map_err(failed)?, ring.encode(name));
        let (slots, front) = (Slots::read(&mut &bytes[..]).map_err(failed)?, bytes.len());
        bytes.resize(front + sealed::Chunks::sealed_len(plain.len(), true), 0);
        sealer
            .seal(0, &plain, true, &mut bytes[front..])
            .map_err(|error| failed(error.into()))?;
        Output::copy(storage, &Name::Record(name).copies(), &mut &bytes[..])?;

        let foreign = std::mem::take(&mut self.foreign);
        let mut listed = std::mem::take(&mut self.listed);
        listed.push(name);
        listed.sort();
        *self = Keyring {
            tips: vec![KeyFile {
                name: Some(name),
                bytes,
                slots,
            }],
            foreign,
            listed,
            ..Keyring::of(ring, self.backend)
        };
        Ok(())
    }

    /// The newest key file, unless the vault is still of version 1.
    pub fn newest(&self) -> Option<RecordName> {
        self.tips.first()?.name
    }

    /// The key that new files go under.
    pub fn current(&self) -> Id {
        self.newest()
            .expect("a vault gets a key of version 2 before anything is written")
            .id
    }

    pub fn secret(&self, key: Id) -> Option<&Secret> {
        self.secrets.get(&key)
    }

    /// Whether nobody but the vault's past and present readers can have written what is under this key.
    pub fn trusts(&self, key: Id) -> bool {
        self.ring.get(key).is_some_and(|each| !each.is_revoked)
    }

    pub fn is_superseded(&self, name: RecordName) -> bool {
        self.ring.get(name.id).is_some() && self.tips.iter().all(|tip| tip.name != Some(name))
    }

    /// The names of the key files that the vault no longer needs, some of which may be absent.
    pub fn superseded(&self) -> Vec<String> {
        let names = self.listed.iter().filter(|&&name| self.is_superseded(name));
        let has_left_version_1 = self.newest().is_some() && self.ring.get(Id::VERSION_1).is_some();
        let of_version_1 = V1_KEYS
            .into_iter()
            .filter(|_| has_left_version_1)
            .map(String::from);
        of_version_1
            .chain(names.flat_map(|&name| Name::Record(name).copies()))
            .collect()
    }

    /// Fails unless it is known that only the vault's present readers could read what is added under the current key.
    pub fn ensure_current(&self, storage: &dyn Storage) -> Result {
        let order = self.newest().map_or(0, |name| name.order);
        let later = self.foreign.iter().max_by_key(|(name, _)| name.order);
        if let Some(&(name, _)) =
            later.filter(|(name, _)| name.order > order || name.order == order && order > 0)
        {
            return Err(Cause::Rekeyed.at(storage.path(&Name::Record(name).to_string())));
        }
        // A header of version 1 has one reader: the secret, which has opened the other tips too.
        let is_within = |tip: &KeyFile| {
            self.tips[0].slots.version() == 1 || self.tips[0].slots.bytes() == tip.slots.bytes()
        };
        match self.tips.iter().all(is_within) {
            true => Ok(()),
            false => Err(Cause::Forked.at(storage.path(""))),
        }
    }
}
