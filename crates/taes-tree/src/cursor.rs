//! Reaching the entries of a tree by their paths, one name at a time.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use taes_file::folder::{EntryKind, Folder, Stat};

use crate::error::Error;

/// A place in a tree. It holds the folder that it was last in, so the entries of one folder cost one step each.
pub struct Cursor {
    top: Folder,
    here: Folder,
    /// The path of `here` below the top.
    relative: PathBuf,
}

impl Cursor {
    /// Starts at the top of a tree.
    pub fn new(top: &Folder) -> Cursor {
        Cursor {
            top: top.clone(),
            here: top.clone(),
            relative: PathBuf::new(),
        }
    }

    /// The folder at this path below the top. The path must consist of plain names.
    pub fn folder(&mut self, relative: &Path) -> io::Result<&Folder> {
        if relative.as_os_str() != self.relative.as_os_str() {
            let (start, steps) = match relative.strip_prefix(&self.relative) {
                Ok(below) => (&self.here, below),
                Err(_) => (&self.top, relative),
            };
            self.here = steps
                .iter()
                .try_fold(start.clone(), |folder, name| folder.folder(name))?;
            relative.clone_into(&mut self.relative);
        }
        Ok(&self.here)
    }

    pub(crate) fn top(&self) -> &Folder {
        &self.top
    }

    /// Opens the regular file at this path below the top.
    pub fn file(&mut self, relative: &Path) -> Result<(File, Stat), Error> {
        let (folder, name) = (
            relative.parent().unwrap_or(relative),
            relative.file_name().unwrap_or_default(),
        );
        open_file(self.folder(folder).map_err(Error::Read)?, name)
    }
}

/// The kind of an entry. Where the listing has not told it, this takes a look.
pub fn kind_of(folder: &Folder, name: &OsStr, listed: Option<EntryKind>) -> Option<EntryKind> {
    listed.or_else(|| Some(folder.stat(name).ok()?.kind))
}

/// Opens what was a regular file when it was listed.
pub fn open_file(folder: &Folder, name: &OsStr) -> Result<(File, Stat), Error> {
    let file = folder.file(name).map_err(Error::Read)?;
    match Stat::of(&file).map_err(Error::Read)? {
        found if found.kind == EntryKind::File => Ok((file, found)),
        _ => Err(Error::NotAFile),
    }
}
