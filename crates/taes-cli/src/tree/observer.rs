//! How the work on a tree tells of its progress and its problems. It prints nothing itself.

use std::path::Path;
use std::sync::Arc;

use taes_file::pipeline::Meter;
use taes_tree::Outcome;

use crate::failure::Failure;

pub trait Observer: Sync {
    fn record(&self, path: &Path, outcome: Outcome);
    /// An entry was skipped or failed. The others go on.
    fn problem(&self, path: &Path, failure: &Failure);
    /// How many problems there have been.
    fn problems(&self) -> u64;

    fn warn(&self, path: &Path, message: &str);
    /// Entries of the tree at `root` have been made private, to make up for a folder that is more open than its
    /// original.
    fn shielded(&self, root: &Path);

    fn advance(&self, more: u64);
    /// A handle to [`advance`](Self::advance), for an input to keep.
    fn meter(&self) -> Arc<dyn Meter>;
}
