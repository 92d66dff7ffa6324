//! What the storage lists.

use std::collections::BTreeMap;
use std::time::SystemTime;

use crate::error::{Cause, Result};
use crate::format::{KEYS, Name, PackName, RecordName, Role};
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

impl Files {
    /// Lists these folders, in this order.
    pub fn list(storage: &dyn Storage, folders: &[&str]) -> Result<Files> {
        let mut files = Files::default();
        for folder in folders {
            let listing = storage
                .list(folder)
                .map_err(|error| Cause::Read(error).at(storage.path(folder)))?;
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
