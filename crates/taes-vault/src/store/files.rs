//! What the storage lists.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::time::SystemTime;

use crate::error::{Cause, Error, Result};
use crate::format::{DATA, KEYS, Name, PackName, RecordName, Role};
use crate::id::unhex;
use crate::storage::{Listed, Storage};

/// A lock is an empty file whose name starts so. Its folder always exists, so it takes no room on a full disk.
const LOCK: &str = "lock-";

/// Which copies of a file are there.
#[derive(Clone, Copy)]
pub struct Copies {
    pub sizes: [Option<u64>; 2],
    /// When the later one arrived.
    pub arrived: SystemTime,
}

#[derive(Default)]
pub struct Files {
    pub named: BTreeMap<Name, Copies>,
    pub locks: Vec<Listed>,
    pub strangers: Vec<String>,
}

/// Whether this is the name of one of a vault's files, or of a folder of packs.
fn is_ours(name: &str) -> bool {
    Name::parse(name).is_some()
        || matches!(name.split_once('/'), Some((DATA, digits)) if unhex::<1>(digits).is_some())
}

impl Files {
    /// Lists these folders, in this order. Fails if this user may not read all that the vault has in them.
    pub fn list(storage: &dyn Storage, folders: &[&str]) -> Result<Files> {
        let mut files = Files::default();
        for folder in folders {
            let listing = storage.list(folder).map_err(|error| match error.kind() {
                ErrorKind::PermissionDenied => Error::forbidden(storage.path(folder)),
                _ => Cause::Read(error).at(storage.path(folder)),
            })?;
            if let Some(file) = listing
                .iter()
                .find(|file| file.is_forbidden && is_ours(&file.name))
            {
                return Err(Error::forbidden(storage.path(&file.name)));
            }
            listing.into_iter().for_each(|file| files.add(file));
        }
        Ok(files)
    }

    fn add(&mut self, file: Listed) {
        match Name::parse(&file.name) {
            Some((name, copy)) => {
                let copies = self.named.entry(name).or_insert(Copies {
                    sizes: [None; 2],
                    arrived: file.arrived,
                });
                copies.sizes[copy] = Some(file.size);
                copies.arrived = copies.arrived.max(file.arrived);
            }
            None if file.name.starts_with(&Files::lock_name("")) => self.locks.push(file),
            None => self.strangers.push(file.name),
        }
    }

    pub fn lock_name(ending: &str) -> String {
        format!("{KEYS}/{LOCK}{ending}")
    }

    /// The sizes of a file and of its spare, if they are there.
    pub fn sizes(&self, name: Name) -> [Option<u64>; 2] {
        self.named
            .get(&name)
            .map_or([None; 2], |copies| copies.sizes)
    }

    /// Oldest first.
    pub fn records(&self, role: Role) -> impl DoubleEndedIterator<Item = RecordName> {
        self.named.keys().filter_map(move |name| match *name {
            Name::Record(name) if name.role == role => Some(name),
            _ => None,
        })
    }

    pub fn packs(&self) -> impl Iterator<Item = PackName> {
        self.named.keys().filter_map(|name| match *name {
            Name::Pack(name) => Some(name),
            Name::Record(_) => None,
        })
    }
}
