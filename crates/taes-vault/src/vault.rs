//! Making and opening a vault.

use std::io::{ErrorKind, Read};

use taes_file::sealed::{Sealer, Secret, Slots, VAULT_MARK};

use crate::error::{Cause, Result};
use crate::format::{DATA, INDEX, KEY_LABEL, KEYS, Name, Role, SNAPSHOTS};
use crate::lock::hold;
use crate::memory::Memory;
use crate::options::Options;
use crate::storage::{Purpose, Storage};
use crate::store::{self, Files, Keyring, Sequential, Store, V1_INDEX, V1_KEYS};
use crate::view::View;

/// A vault whose keys are open.
///
/// Change one only if a key or a password has opened it. Anyone who knows a reader's public key can plant keys that
/// open with its identity, and could then read what is added. The one safe change is a full [rekey](Self::rekey).
pub struct Vault<'a> {
    pub(crate) store: Store<'a>,
    pub(crate) secret: &'a Secret,
    pub(crate) options: Options,
}

/// What a vault shows without its secret. None of it is authenticated.
pub struct Inventory {
    /// The version of its format.
    pub version: u8,
    /// The header of its newest keys.
    #[doc(hidden)]
    pub slots: Slots,
    /// How many snapshots it has.
    pub snapshots: usize,
    /// How many files lie under `data`.
    pub objects: usize,
    /// The bytes in those.
    pub size: u64,
    /// The files whose other copy is there without them.
    pub missing: Vec<String>,
}

impl<'a> Vault<'a> {
    /// Whether the storage holds a vault, or what is left of one.
    pub fn exists(storage: &dyn Storage) -> bool {
        let [keys, snapshots] = [KEYS, SNAPSHOTS].map(|folder| {
            let files = storage.list(folder).map_err(|error| error.kind());
            files.map(|files| files.iter().any(|file| Name::parse(&file.name).is_some()))
        });
        // A mirrored folder with the files `keys` and `index` has the names of version 1 too, but no spares or marks.
        let is_marked = |name| {
            let mut file = Sequential::new(storage.open(name).ok()?);
            let mut start = [0; VAULT_MARK.len()];
            Slots::read(&mut file)
                .and_then(|_| file.read_exact(&mut start))
                .ok()?;
            Some(start == *VAULT_MARK)
        };
        let is_there = |[first, spare]: [&'static str; 2]| {
            storage.open(spare).is_ok() || is_marked(first) == Some(true)
        };
        let is_forbidden = |name| {
            storage
                .open(name)
                .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
        };
        matches!((keys, snapshots), (Ok(true), _) | (_, Ok(true)))
            || [V1_KEYS, V1_INDEX].into_iter().any(is_there)
            || [keys, snapshots] == [Err(ErrorKind::PermissionDenied); 2]
            || is_forbidden(V1_KEYS[1])
    }

    /// The headers of its key files, the newest first. They tell what kinds of secret open it.
    #[doc(hidden)]
    pub fn headers_in(storage: &dyn Storage) -> Result<Vec<Slots>> {
        store::headers(storage)
    }

    /// Looks at a vault without opening it.
    pub fn inspect(storage: &dyn Storage) -> Result<Inventory> {
        let files = Files::list(storage, &[KEYS, SNAPSHOTS, INDEX, DATA])?;
        let sizes = Vec::from_iter(
            files
                .packs()
                .flat_map(|name| files.sizes(Name::Pack(name)))
                .flatten(),
        );
        let is_version_1 = files.records(Role::Keys).next().is_none();
        let copies = files
            .named
            .iter()
            .flat_map(|(name, copies)| name.copies().into_iter().zip(copies.sizes));
        let of_version_1 = [V1_KEYS, V1_INDEX]
            .into_iter()
            .flatten()
            .filter(|name| is_version_1 && storage.open(name).is_err());
        Ok(Inventory {
            version: if is_version_1 { 1 } else { 2 },
            slots: store::headers(storage)?.swap_remove(0),
            snapshots: files.records(Role::Snapshot).count() + usize::from(is_version_1),
            objects: sizes.len(),
            size: sizes.into_iter().fold(0, u64::saturating_add),
            missing: copies
                .filter(|(_, size)| size.is_none())
                .map(|(name, _)| name)
                .chain(of_version_1.map(String::from))
                .collect(),
        })
    }

    /// Fails if this machine has seen a vault where one is to be made, unless the options accept its loss.
    pub fn ensure_none_is_lost(storage: &dyn Storage, options: &Options) -> Result {
        match !options.accepts_loss
            && options.memory.as_ref().is_some_and(Memory::knows_place)
            && !Vault::exists(storage)
        {
            true => Err(Cause::VaultGone.at(storage.path(""))),
            false => Ok(()),
        }
    }

    /// Makes a vault that each of the keys, passwords and public keys in `secret` opens.
    pub fn create(
        storage: &'a dyn Storage,
        secret: &'a Secret,
        options: Options,
    ) -> Result<Vault<'a>> {
        Vault::ensure_none_is_lost(storage, &options)?;
        let _held = hold(storage, Purpose::Add)?;
        if Vault::exists(storage) {
            return Err(Cause::Overtaken.at(storage.path("")));
        }
        let mut keys = Keyring::fresh(storage, options.backend)?;
        keys.add(
            storage,
            0,
            |label| Sealer::labelled(secret, label),
            |_| false,
        )?;
        Ok(Vault {
            store: Store::new(storage, keys, options.threads),
            secret,
            options,
        })
    }

    /// Opens a vault of version 1 or 2.
    pub fn open(
        storage: &'a dyn Storage,
        secret: &'a Secret,
        options: Options,
    ) -> Result<Vault<'a>> {
        let keys = Keyring::open(storage, &[secret], options.backend)?;
        Ok(Vault {
            store: Store::new(storage, keys, options.threads),
            secret,
            options,
        })
    }

    /// The context of its key files.
    #[doc(hidden)]
    pub const KEY_LABEL: &'static [u8] = KEY_LABEL;

    /// The header of the keys that have opened.
    #[doc(hidden)]
    pub fn header(&self) -> &Slots {
        &self.store.keys.tips[0].slots
    }

    /// Reads what it holds now. No prune on this machine starts while the view lives.
    pub fn view(&self) -> Result<View<'_>> {
        let held = hold(self.store.storage, Purpose::Read)?;
        Ok(View::load(&self.store, &self.options)?.holding(held))
    }

    /// Lends such a view to `work`, and only then has the machine remember it. A restore may fill the very folder that
    /// the memory lies in.
    pub fn with_view<T>(&self, work: impl FnOnce(&View<'_>) -> T) -> Result<T> {
        let (keys, _held) = (&self.store.keys, hold(self.store.storage, Purpose::Read)?);
        let view = View::read(&self.store, &self.options)?;
        let (done, seen) = (work(&view), view.to_remember());
        // A backup may have gone further meanwhile.
        if self.options.recall(keys).order <= seen.order {
            self.options.remember(keys, seen);
        }
        Ok(done)
    }

    /// Fails if anyone but its present readers might read what is written next.
    pub(crate) fn ensure_writable(&self) -> Result {
        self.store.keys.ensure_current(self.store.storage)?;
        self.ensure_remembered_key()
    }

    pub(crate) fn ensure_remembered_key(&self) -> Result {
        let keys = &self.store.keys;
        match self.options.recall(keys).has_lost_key(keys) {
            true => Err(self.store.error(Cause::KeyGone)),
            false => Ok(()),
        }
    }
}
