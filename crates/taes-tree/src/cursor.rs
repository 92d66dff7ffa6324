//! Reaching the entries of a tree by their paths, one name at a time.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use taes_file::atomic::disk;
use taes_file::folder::{EntryKind, Folder, Stat};

use crate::error::Error;

/// A place in a tree. It holds the folder that it was last in, so the entries of one folder cost one step each.
pub struct Cursor {
    top: Folder,
    here: Folder,
    /// The path of `here` below the top.
    relative: PathBuf,
    visited: Option<Arc<Visited>>,
}

impl Cursor {
    /// Starts at the top of a tree.
    pub fn new(top: &Folder) -> Cursor {
        Cursor {
            top: top.clone(),
            here: top.clone(),
            relative: PathBuf::new(),
            visited: None,
        }
    }

    /// The same for a second pass, which must meet no other folders than the first.
    pub fn among(top: &Folder, visited: &Arc<Visited>) -> Cursor {
        Cursor {
            visited: Some(visited.clone()),
            ..Cursor::new(top)
        }
    }

    /// The folder at this path below the top. The path must consist of plain names.
    pub fn folder(&mut self, relative: &Path) -> io::Result<&Folder> {
        if relative.as_os_str() != self.relative.as_os_str() {
            let (start, steps) = match relative.strip_prefix(&self.relative) {
                Ok(below) => (&self.here, below),
                Err(_) => (&self.top, relative),
            };
            let there = steps
                .iter()
                .try_fold(start.clone(), |folder, name| folder.folder(name))?;
            self.visited
                .iter()
                .try_for_each(|visited| visited.ensure(&there))?;
            self.here = there;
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

/// The folders whose attributes a first pass has noted.
///
/// A second pass must find the same ones. Otherwise, whoever can rename a private folder could have its files taken for
/// those of a public one.
#[derive(Default)]
pub struct Visited {
    /// Hashes of path and inode, since the paths themselves would take too much memory.
    folders: HashSet<u64>,
}

impl Visited {
    fn hash(&self, folder: &Folder, stat: &Stat) -> u64 {
        self.folders.hasher().hash_one((folder.path(), stat.id))
    }

    /// Notes a folder.
    pub fn add(&mut self, folder: &Folder, stat: &Stat) {
        self.folders.insert(self.hash(folder, stat));
    }

    /// Fails if another folder had this one's path. FAT and FUSE renumber their folders, so there it cannot tell.
    fn ensure(&self, folder: &Folder) -> io::Result<()> {
        let is_known = self
            .folders
            .contains(&self.hash(folder, &folder.own_stat()?));
        match is_known || !folder.with_file(|file| Ok(disk::is_local(file)))? {
            true => Ok(()),
            false => Err(replaced_folder()),
        }
    }
}

pub fn replaced_folder() -> io::Error {
    io::Error::other("its folder was replaced during the run; try again when it is not in use")
}
