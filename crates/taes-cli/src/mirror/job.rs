//! What is to be mirrored, and how the work is reported.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::sync::{Arc, Once};

use taes::Direction;
use taes_file::atomic::disk;
use taes_terminal::Progress;

use crate::format::Format;
use crate::os::{self, Identity};

/// What became of one entry of the tree.
pub enum Outcome {
    /// Its output is on disk under its final name.
    Written,
    /// Its output was there already, and matches it.
    UpToDate,
    /// It was skipped or failed, for this reason.
    Problem(String),
    /// The work goes on, but the user should know this.
    Warning(String),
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
    /// The files that hold the secrets, which not even `force` replaces.
    pub protected: Vec<Identity>,
    pub threads: usize,
    /// Follows the reading of the sources.
    pub progress: &'a Arc<Progress>,
    /// Is told of every file, and of anything else that goes wrong.
    pub report: &'a (dyn Fn(&Path, Outcome) + Sync),
    /// A file system that refuses one file's attributes refuses them all, so that is said once.
    pub attributes_refused: Once,
    pub readers_unchecked: Once,
}

impl Mirror<'_> {
    pub(super) fn problem(&self, path: &Path, why: impl ToString) {
        (self.report)(path, Outcome::Problem(why.to_string()));
    }

    pub(super) fn warn(&self, message: impl ToString) {
        (self.report)(self.target, Outcome::Warning(message.to_string()));
    }

    /// Gives `file` the modification time of `original` and the permission bits `mode`, where the file system has
    /// such things. FAT and many cloud mounts do not, and the contents matter more.
    pub(super) fn copy_attributes(
        &self,
        original: &Metadata,
        mode: u32,
        file: &File,
    ) -> io::Result<()> {
        for result in [
            file.set_modified(original.modified()?),
            os::set_mode(file, mode),
        ] {
            match result {
                Err(error) if disk::is_refusal(&error) => self.attributes_refused.call_once(|| {
                    self.warn(format_args!(
                        "times or permissions cannot be set here ({error}); the contents are written all the same"
                    ));
                }),
                result => result?,
            }
        }
        Ok(())
    }
}
