//! A vault's files under its keys: sealing and opening them, and finding chunks in them.

mod buffer;
mod chunker;
mod compressor;
mod files;
mod index;
mod key_files;
mod keyring;
mod output;
mod packer;
mod reader;
mod records;
mod scrub;
mod stream;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use taes_file::sealed::{Sealer, Secret};
use taes_tree::{Budget, Stat};

pub use self::buffer::Buffer;
pub use self::chunker::Chunker;
pub use self::files::Files;
pub use self::index::{Chunk, Index, Pack};
pub use self::key_files::{V1_INDEX, V1_INDEX_LABEL, V1_KEYS, headers};
pub use self::keyring::Keyring;
pub use self::packer::{Added, Packer};
pub use self::reader::Reader;
pub use self::records::Sequential;
pub use self::scrub::{Unsound, scrub};
pub use self::stream::file_size;
use crate::error::{Cause, Error, Result};
use crate::format::{Name, RecordName, Role};
use crate::id::Id;
use crate::storage::Storage;

/// Each thread has some 10 MiB of buffers, so this bounds the memory.
const MAX_THREADS: usize = 8;

pub struct Store<'a> {
    pub storage: &'a dyn Storage,
    pub keys: Keyring,
    pub budget: Budget,
}

impl<'a> Store<'a> {
    pub fn new(storage: &'a dyn Storage, keys: Keyring, threads: usize) -> Store<'a> {
        Store {
            storage,
            keys,
            budget: Budget::new(threads.min(MAX_THREADS)),
        }
    }

    /// What messages call the vault.
    pub fn path(&self) -> PathBuf {
        self.storage.path("")
    }

    /// The attributes of the vault's folder, by which a walk of a tree that holds it can pass it over.
    pub fn stat(&self) -> Option<Stat> {
        Stat::at(&self.path()).ok()
    }

    /// An error about the vault as a whole.
    pub fn error(&self, cause: Cause) -> Error {
        cause.at(self.path())
    }

    /// An error about one of the copies of a file.
    pub fn fault(&self, name: Name, copy: usize, cause: Cause) -> Error {
        cause.at(self.storage.path(&name.copies()[copy]))
    }

    /// A name for a new snapshot or index, under the current key.
    pub fn new_name(&self, role: Role, order: u64) -> Result<RecordName> {
        let id = Id::random().map_err(|error| self.error(Cause::Secret(error)))?;
        Ok(RecordName {
            role,
            order,
            id,
            key: self.keys.current(),
        })
    }

    /// Starts sealing a file under `key`. Also returns the bytes that go before its first chunk.
    fn sealer(&self, key: Id, label: &[u8]) -> Result<(Sealer, Vec<u8>)> {
        let secret = self.secret(key).map_err(|cause| self.error(cause))?;
        Sealer::labelled(secret, label).map_err(|error| self.error(Cause::Secret(error)))
    }

    fn secret(&self, key: Id) -> Result<&Secret, Cause> {
        self.keys.secret(key).ok_or(Cause::UnknownKey)
    }
}
