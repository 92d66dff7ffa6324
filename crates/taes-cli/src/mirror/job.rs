//! What is to be mirrored.

use std::io;
use std::path::Path;

use taes::Direction;
use taes_tree::{Deletion, Filter, Folder, Replace, Stat, Target};

use crate::formats::Format;
use crate::formats::sealed::Sealed;
use crate::tree::Observer;

/// A tree to encrypt or decrypt.
pub struct Mirror<'a> {
    /// It is held from the start of the run, so that a disk which goes missing later does not look like an empty one.
    pub source: &'a Folder,
    pub filter: &'a Filter,
    pub deletion: Deletion,
    /// Whether a folder that is empty is meant to be.
    pub allows_emptying: bool,
    /// The path of the target.
    pub root: &'a Path,
    pub target: Target<'a>,
    pub direction: Direction,
    /// Must give each file its own key or IV.
    pub format: &'a dyn Format,
    /// The format again, if it is that of sealed files, which can tell a rerun whom they are for.
    pub sealed: Option<&'a Sealed>,
    /// Whether a wrong secret always shows as a failure.
    pub is_authenticated: bool,
    /// Added to each file's name by encryption, and removed by decryption.
    pub suffix: &'a str,
    /// Whether the user vouches that existing outputs are for these age keys.
    pub trusts_keys: bool,
    pub threads: usize,
    pub observer: &'a dyn Observer,
}

impl Mirror<'_> {
    pub(super) fn encrypts(&self) -> bool {
        self.direction == Direction::Encrypt
    }

    pub(super) fn is_forced(&self) -> bool {
        self.target.policy().replace == Replace::Always
    }

    pub(super) fn updates(&self) -> bool {
        self.target.policy().replace == Replace::Older
    }

    /// Whether this is the top of the source, which may lie inside the target.
    pub(super) fn is_source(&self, found: io::Result<Stat>) -> bool {
        is_folder(self.source, found)
    }
}

/// Whether a look has `found` this very folder.
pub(super) fn is_folder(folder: &Folder, found: io::Result<Stat>) -> bool {
    found.is_ok_and(|found| folder.own_stat().is_ok_and(|own| own.is_same_file(&found)))
}
