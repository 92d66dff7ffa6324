//! The one way to change an output tree. A dry run puts a writer that changes nothing in its place.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Mutex;

use taes_file::atomic::{AtomicFile, NameTrial};
use taes_file::pipeline::lock;

use crate::failure::Failure;

/// Writes a new file's contents and attributes.
pub type Fill<'a> = Box<dyn FnOnce(&File) -> Result<(), Failure> + 'a>;

pub trait Writer: Sync {
    /// Makes a folder, unless something has its name. Returns whether anything had.
    fn make_folder(&self, path: &Path) -> io::Result<bool>;
    /// Makes a file, which will get its name once it has been flushed. `None` stands for one that needs no more work.
    fn create(
        &self,
        path: &Path,
        replaces: bool,
        fill: Fill<'_>,
    ) -> Result<Option<AtomicFile>, Failure>;
    /// Removes a file, or an empty folder.
    fn remove(&self, path: &Path, is_folder: bool) -> io::Result<()>;
    /// Whether something that is still on the disk is to count as removed.
    fn has_removed(&self, path: &Path) -> bool;
    /// Makes any other `change`, such as one to attributes.
    fn alter(&self, change: &dyn Fn() -> io::Result<()>) -> io::Result<()>;
    /// A place in which to learn which names `folder` tells apart, if anything can be written there.
    fn try_names(&self, folder: &Path) -> io::Result<Option<NameTrial>>;
}

pub struct Disk;

impl Writer for Disk {
    fn make_folder(&self, path: &Path) -> io::Result<bool> {
        match fs::create_dir(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(true),
            made => made.map(|()| false),
        }
    }

    fn create(
        &self,
        path: &Path,
        replaces: bool,
        fill: Fill<'_>,
    ) -> Result<Option<AtomicFile>, Failure> {
        let output = AtomicFile::create_in_swept(path, 0o600, replaces).map_err(Failure::Write)?;
        fill(output.file()).map(|()| Some(output))
    }

    fn remove(&self, path: &Path, is_folder: bool) -> io::Result<()> {
        if is_folder {
            fs::remove_dir(path)
        } else {
            fs::remove_file(path)
        }
    }

    fn has_removed(&self, _: &Path) -> bool {
        false
    }

    fn alter(&self, change: &dyn Fn() -> io::Result<()>) -> io::Result<()> {
        change()
    }

    fn try_names(&self, folder: &Path) -> io::Result<Option<NameTrial>> {
        match NameTrial::start(folder) {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
                ) =>
            {
                Ok(None)
            }
            started => started.map(Some),
        }
    }
}

#[derive(Default)]
pub struct DryRun {
    /// Hashes of the paths, which would take too much memory themselves.
    removed: Mutex<BTreeSet<u64>>,
    hasher: RandomState,
}

impl Writer for DryRun {
    fn make_folder(&self, path: &Path) -> io::Result<bool> {
        Ok(fs::symlink_metadata(path).is_ok() && !self.has_removed(path))
    }

    fn create(&self, _: &Path, _: bool, _: Fill<'_>) -> Result<Option<AtomicFile>, Failure> {
        Ok(None)
    }

    fn remove(&self, path: &Path, _: bool) -> io::Result<()> {
        lock(&self.removed).insert(self.hasher.hash_one(path));
        Ok(())
    }

    fn has_removed(&self, path: &Path) -> bool {
        lock(&self.removed).contains(&self.hasher.hash_one(path))
    }

    fn alter(&self, _: &dyn Fn() -> io::Result<()>) -> io::Result<()> {
        Ok(())
    }

    fn try_names(&self, _: &Path) -> io::Result<Option<NameTrial>> {
        Ok(None)
    }
}
