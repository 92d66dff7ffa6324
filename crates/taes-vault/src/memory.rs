//! What a machine remembers of a vault. Nothing in the storage can show that it has gone back to an older state.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use taes_file::atomic::AtomicFile;
use taes_tree::{Folder, Stat, this_user};

use crate::error::{Cause, Result};
use crate::format::{Decoder, Encoder, Key, encoded};
use crate::id::Id;
use crate::store::Keyring;

const VAULTS: &str = "vaults";

/// A folder of small files, one for each path and one for each vault there. They hold no secret. Where they cannot be
/// read or written, everything works as if nothing had been seen. No backup, restore or comparison enters the folder.
#[derive(Clone, Debug)]
pub struct Memory {
    folder: PathBuf,
    place: Vec<u8>,
}

impl Memory {
    /// Keeps in `folder` what is seen of any vault at this `place`. Each copy of a vault needs a place of its own, since
    /// copies may lag behind each other.
    pub fn new(folder: impl Into<PathBuf>, place: impl Into<Vec<u8>>) -> Memory {
        Memory {
            folder: folder.into(),
            place: place.into(),
        }
    }

    /// The present user's memory of the vault in the folder `vault`, under `XDG_STATE_HOME`.
    pub fn of_user(vault: &Path) -> Option<Memory> {
        let absolute = |path: &PathBuf| path.is_absolute();
        let named = |variable| env::var_os(variable).map(PathBuf::from).filter(absolute);
        let usual = || match cfg!(windows) {
            true => named("LOCALAPPDATA"),
            false => Some(env::home_dir().filter(absolute)?.join(".local/state")),
        };
        // A vault that is yet to be made has no real path of its own.
        let unmade = || {
            let absolute = std::path::absolute(vault).ok()?;
            let above = absolute.parent()?.canonicalize().ok()?;
            Some(above.join(vault.file_name()?))
        };
        let place = vault
            .canonicalize()
            .ok()
            .or_else(unmade)?
            .into_os_string()
            .into_encoded_bytes();
        let folder = named("XDG_STATE_HOME").or_else(usual)?.join("taes");
        Some(Memory::new(folder, place)).filter(Memory::is_own)
    }

    /// `sudo` may hand on a user's home, where folders of root's would shut that user out.
    fn is_own(&self) -> bool {
        let nearest = || {
            self.folder
                .ancestors()
                .find_map(|above| Stat::at(above).ok())
        };
        this_user() != 0 || nearest().is_some_and(|found| found.user == 0)
    }

    /// The attributes of its folder, by which a walk of a tree that holds it can pass it over.
    pub(crate) fn stat(&self) -> Option<Stat> {
        Stat::at(&self.folder).ok()
    }

    fn file(&self, key: &[u8; 32]) -> PathBuf {
        let hash = blake3::keyed_hash(key, &self.place);
        self.folder.join(VAULTS).join(&hash.to_hex()[..32])
    }

    /// An empty file, which says that there has been some vault at the place.
    fn trace(&self) -> PathBuf {
        self.file(&blake3::derive_key("taes vault 2 place", &[]))
    }

    pub(crate) fn knows_place(&self) -> bool {
        self.trace().exists()
    }

    /// The folder above keeps its time, since it may be part of a tree that has just been backed up or restored.
    fn note_place(&self) -> io::Result<()> {
        let above = Folder::open(self.folder.parent().unwrap_or(&self.folder));
        let before = above.and_then(|above| Ok((above.own_stat()?.modified.to_system(), above)));
        let is_new = self.stat().is_none();
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(self.folder.join(VAULTS))?;
        if is_new && let Ok((Some(time), above)) = before {
            let _ = above.with_file(|file| file.set_modified(time));
        }
        fs::File::create(self.trace()).map(drop)
    }

    /// A vault is known by its naming secret, which no rekey changes.
    fn path(&self, naming: &Key) -> PathBuf {
        self.file(&naming.derive("taes vault 2 memory").0)
    }

    pub(crate) fn recall(&self, keys: &Keyring) -> Seen {
        let each = keys
            .ring
            .naming
            .iter()
            .filter_map(|naming| Seen::decode(&fs::read(self.path(naming)).ok()?).ok());
        each.max_by_key(|seen| (seen.rekeys, seen.order))
            .unwrap_or_default()
    }

    pub(crate) fn keep(&self, keys: &Keyring, seen: &Seen) {
        if !self.is_own() || !self.knows_place() && self.note_place().is_err() {
            return;
        }
        if keys.newest().is_none() {
            return;
        }
        let bytes = encoded(|out| seen.encode(out));
        let write = |path: &Path| -> io::Result<()> {
            let file = AtomicFile::create(path, 0o600, true)?;
            file.file().write_all(&bytes)?;
            file.commit()
        };
        for path in keys.ring.naming.iter().map(|naming| self.path(naming)) {
            if !fs::read(&path).is_ok_and(|old| old == bytes) {
                let _ = write(&path);
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Seen {
    /// How many rekeys came before the newest key, and that key.
    pub rekeys: u64,
    pub key: Id,
    /// The order of the last snapshot or index that had both its copies.
    pub order: u64,
    /// The newest snapshot, and any earlier one that has been missed since.
    pub snapshots: BTreeSet<Id>,
    /// The missing ones whose loss has been accepted.
    pub given_up: BTreeSet<Id>,
}

impl Seen {
    /// The first keys of two copies may differ, as where each was converted from version 1. Only a rekey removes readers.
    pub fn has_lost_key(&self, keys: &Keyring) -> bool {
        self.rekeys > 0 && keys.ring.get(self.key).is_none()
    }

    /// Notes the newest key, unless a lost one is to stay in mind.
    pub fn note_key(&mut self, keys: &Keyring) {
        if let Some(newest) = keys.newest().filter(|_| !self.has_lost_key(keys)) {
            (self.rekeys, self.key) = (newest.order, newest.id);
        }
    }

    pub fn encode(&self, out: &mut Encoder<'_>) {
        out.version();
        out.number(self.rekeys);
        out.bytes(&self.key.0);
        out.number(self.order);
        for ids in [&self.snapshots, &self.given_up] {
            out.list(ids, |out, id| out.bytes(&id.0));
        }
    }

    pub fn decode(bytes: &[u8]) -> Result<Seen, Cause> {
        let mut input = Decoder(bytes);
        input.version()?;
        Ok(Seen {
            rekeys: input.number()?,
            key: input.id()?,
            order: input.number()?,
            snapshots: input.list(Decoder::id)?,
            given_up: input.list(Decoder::id)?,
        })
    }
}
