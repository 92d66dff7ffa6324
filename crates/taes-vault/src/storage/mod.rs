//! Where a vault's files lie.

mod disk;
mod owner;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

pub use self::disk::Directory;

/// A place that keeps files by name. It is trusted with nothing: it sees only sealed files, and every byte that it gives
/// back is authenticated.
///
/// A name is relative to the vault's top, with `/` after each folder. Folders exist only as parts of names.
pub trait Storage: Sync {
    /// The files below one of the top's folders, at any depth and in any order. A folder that is absent has none.
    fn list(&self, folder: &str) -> io::Result<Vec<Listed>>;
    /// Opens a file. One that is absent gives `NotFound`.
    fn open(&self, name: &str) -> io::Result<Box<dyn StoredFile + '_>>;
    /// Starts a file. If the name is taken, as it is only when a damaged file is mended, the new file replaces that one.
    fn create(&self, name: &str) -> io::Result<Box<dyn NewFile + '_>>;
    /// Removes a file for good, before it returns. One that is absent is no error.
    fn remove(&self, name: &str) -> io::Result<()>;
    /// What messages call a file, or with an empty name the vault.
    fn path(&self, name: &str) -> PathBuf;

    /// Keeps other runs on this machine from a conflicting use, until the result is dropped. Fails with `WouldBlock` if
    /// one has begun. This only spares work: runs that it cannot see are kept apart by files in the vault.
    fn hold(&self, _purpose: Purpose) -> io::Result<Box<dyn Sync + '_>> {
        Ok(Box::new(()))
    }

    /// A name that is the same for just those runs that [`hold`](Self::hold) keeps apart, if there are any. A lock that
    /// one of them has left behind is then known to be dead, without waiting for it to lapse.
    fn scope(&self) -> Option<Vec<u8>> {
        None
    }
}

/// A file, as a listing shows it.
#[derive(Clone, Debug)]
pub struct Listed {
    /// Its whole name.
    pub name: String,
    /// In bytes.
    pub size: u64,
    /// When it came to be here, by the storage's clock. For a copy that is the time of copying.
    pub arrived: SystemTime,
    /// Whether this user is known not to be allowed to read it. A folder that may not be listed shows as such a file.
    pub is_forbidden: bool,
}

/// A file that is open for reading.
pub trait StoredFile: Send {
    /// In bytes.
    fn size(&self) -> u64;
    /// Fills `buffer` from `offset`, as far as the file goes, and returns the count.
    fn fill_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
}

/// A file that is being written. Dropping it leaves no trace.
pub trait NewFile: Write + Send {
    /// Gives the whole file its name, and returns once a crash can no longer undo that.
    fn commit(self: Box<Self>) -> io::Result<()>;
}

/// What a run does to a vault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It conflicts only with removing.
    Read,
    /// It conflicts with adding and removing.
    Add,
    /// It conflicts with everything.
    Remove,
}
