//! What is to be mirrored, and how the work is reported.

use std::path::Path;
use std::sync::Arc;

use taes::Direction;
use taes_terminal::Progress;

use crate::format::Format;
use crate::os::Identity;

/// What became of one entry of the tree.
pub enum Outcome {
    /// Its output is on disk under its final name.
    Written,
    /// Its output was there already, and matches it.
    UpToDate,
    /// It was skipped or failed, for this reason.
    Problem(String),
}

/// A tree to encrypt or decrypt.
pub struct Mirror<'a> {
    pub source: &'a Path,
    pub target: &'a Path,
    pub direction: Direction,
    /// Must give each file its own key or IV.
    pub format: &'a dyn Format,
    /// Added to each file's name by encryption, and removed by decryption.
    pub suffix: &'a str,
    pub force: bool,
    /// The file that holds the secret, which not even `force` replaces.
    pub protected: Identity,
    pub threads: usize,
    /// Follows the reading of the sources.
    pub progress: &'a Arc<Progress>,
    /// Is told of every file, and of anything else that goes wrong.
    pub report: &'a (dyn Fn(&Path, Outcome) + Sync),
}

impl Mirror<'_> {
    pub(super) fn problem(&self, path: &Path, why: impl ToString) {
        (self.report)(path, Outcome::Problem(why.to_string()));
    }
}
