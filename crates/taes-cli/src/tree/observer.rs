//! How the work on a tree tells of its progress and its problems. It prints nothing itself.

use std::io;
use std::path::Path;
use std::sync::Arc;

use taes_file::pipeline::Meter;

use crate::failure::Failure;

/// What became of an entry.
#[derive(Clone, Copy)]
pub enum Outcome {
    /// Its output is on disk under its final name.
    Written,
    /// Its output was there already, and matches it.
    UpToDate,
    /// Its output differs, and stays because it is the newer of the two.
    Newer,
    /// It has left the source, and now the output.
    Deleted,
    FolderDeleted,
    /// The storage had damaged it, and the run has made that good.
    Mended,
}

impl Outcome {
    pub const COUNT: usize = Outcome::Mended as usize + 1;
}

/// What progress is counted in.
pub enum Stage {
    /// Entries, of which nobody knows the number yet.
    Listing,
    /// This many bytes.
    Bytes(u64),
}

pub trait Observer: Sync {
    fn record(&self, path: &Path, outcome: Outcome);
    /// An entry was skipped or failed. The others go on.
    fn problem(&self, path: &Path, failure: &Failure);
    /// How many there have been.
    fn problems(&self) -> u64;
    fn mended(&self, path: &Path, what: &str);
    fn warn(&self, path: &Path, message: &str);
    /// The file system of the tree at `root` has refused a time, an owner or permissions.
    fn attributes_refused(&self, root: &Path, error: &io::Error);
    /// Entries of the tree at `root` have been made private, to make up for a folder that is more open than its
    /// original.
    fn shielded(&self, root: &Path);
    fn start(&self, stage: Stage);
    fn advance(&self, more: u64);
    /// A handle to [`advance`](Self::advance), for an input to keep.
    fn meter(&self) -> Arc<dyn Meter>;
}
