//! What is to be mirrored.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use taes::Direction;

use crate::formats::Format;
use crate::formats::sealed::Sealed;
use crate::os;
use crate::tree::{Deletion, Filter, Observer, Overwrite, Writer};

/// A tree to encrypt or decrypt.
pub struct Mirror<'a> {
    pub source: &'a Path,
    pub target: &'a Path,
    pub direction: Direction,
    /// Must give each file its own key or IV.
    pub format: &'a dyn Format,
    /// The same, if it is for sealed files, which can tell a rerun whom they are for.
    pub sealed: Option<&'a Sealed>,
    /// Whether a wrong secret always shows as a failure.
    pub is_authenticated: bool,
    /// Added to each file's name by encryption, and removed by decryption.
    pub suffix: &'a str,
    pub overwrite: Overwrite,
    pub update: bool,
    pub deletion: Deletion,
    pub filter: &'a Filter,
    pub threads: usize,
    pub writer: &'a dyn Writer,
    pub observer: &'a dyn Observer,
    /// Whether the user vouches that existing outputs are for these age keys.
    pub trusts_keys: bool,
}

impl Mirror<'_> {
    /// Whether the patterns leave out the entry that has this `path` in the source, but with its plaintext's name.
    pub(super) fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let relative = path.strip_prefix(self.source).unwrap_or(path);
        self.filter.excludes(relative, is_folder)
    }

    /// The path in the target that stands for one in the source.
    pub(super) fn mirrored(&self, source: &Path) -> PathBuf {
        self.target
            .join(source.strip_prefix(self.source).unwrap_or(source))
    }

    /// Gives `file` the modification time of `original` and the permission bits `mode`.
    pub(super) fn copy_attributes(
        &self,
        original: &Metadata,
        mode: u32,
        file: &File,
    ) -> io::Result<()> {
        let excuse = |result| self.observer.excuse_attribute(self.target, result);
        excuse(file.set_modified(original.modified()?))?;
        excuse(os::set_mode(file, mode))
    }
}
