//! Objects: version 1 sealed files under the vault key, each named by its salt.

mod reader;
mod writer;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use taes_file::sealed::{Chunks, KEY_HEADER, PREAMBLE, Secret};
use taes_tree::{EntryKind, Folder, Order, Walk};

pub use self::reader::Reader;
pub use self::writer::{Buffers, Writer};
use super::index::{Object, ObjectId};
use crate::failure::Failure;

/// A file of this size has an object to itself, and passes through the pipeline.
pub const ALONE: u64 = 1 << 20;

/// The bytes before an object's first chunk: the header, the salt, and the commitment.
const FRONT: usize = KEY_HEADER + PREAMBLE;

/// The salt in such a front. The commitment authenticates it.
fn id_in(front: &[u8]) -> ObjectId {
    std::array::from_fn(|i| front[KEY_HEADER + i])
}

/// The size of an object's file.
fn sealed_size(length: u64) -> u64 {
    let tags = length / Chunks::PLAIN as u64 + 1;
    FRONT as u64 + length + tags * (Chunks::SEALED - Chunks::PLAIN) as u64
}

/// The folder `data`, and the key to what is in it.
pub struct Objects {
    pub folder: PathBuf,
    pub key: Secret,
}

/// What is in that folder, whatever the index says.
#[derive(Default)]
pub struct Inventory {
    /// The size of each file that is named as an object.
    pub sizes: BTreeMap<ObjectId, u64>,
    pub strangers: Vec<PathBuf>,
}

pub fn folder_in(vault: &Path) -> PathBuf {
    vault.join("data")
}

impl Objects {
    pub fn path(&self, id: &ObjectId) -> PathBuf {
        let name = base16ct::lower::encode_string(id);
        self.folder.join(&name[..2]).join(&name[2..])
    }

    /// Its folder stays: some mounts would remove one that is not empty.
    pub fn remove(&self, id: &ObjectId) -> io::Result<()> {
        match fs::remove_file(self.path(id)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }
}

impl Inventory {
    pub fn of(vault: &Path) -> Result<Inventory, Failure> {
        let mut inventory = Inventory::default();
        let mut walk = match Folder::open(&folder_in(vault)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(inventory),
            opened => Walk::new(&opened.map_err(Failure::Read)?, Order::Listed)?,
        };
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|(_, error)| error)?;
            match (entry.kind, id_named(&walk.relative(&entry))) {
                (EntryKind::File, Some(id)) => drop(
                    inventory
                        .sizes
                        .insert(id, entry.stat().map_err(Failure::Read)?.size),
                ),
                (EntryKind::Folder, _) if entry.depth == 1 => {
                    walk.enter(&entry, &walk.open(&entry)?)?
                }
                _ => inventory.strangers.push(entry.path()),
            }
        }
        Ok(inventory)
    }

    /// Crosses off the `objects`, and tells of each whether it is there with the right size. The unused ones remain.
    pub fn claim(&mut self, objects: &[Object]) -> Vec<bool> {
        let is_there =
            |object: &Object| self.sizes.remove(&object.id) == Some(sealed_size(object.length));
        objects.iter().map(is_there).collect()
    }
}

fn id_named(relative: &Path) -> Option<ObjectId> {
    let (first, rest) = (
        relative.parent()?.to_str()?,
        relative.file_name()?.to_str()?,
    );
    let id = base16ct::lower::decode_vec([first, rest].concat()).ok()?;
    id.try_into().ok().filter(|_| first.len() == 2)
}
