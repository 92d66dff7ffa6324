//! The one way to change a target. A dry run puts a writer that changes nothing in its place.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};

use taes_file::atomic::{AtomicFile, NameTrial};
use taes_file::folder::Folder;

/// Makes the changes that a [`Target`](crate::Target) has decided on.
pub trait Writer: Sync {
    /// Whether a later look would show its changes.
    fn writes(&self) -> bool;
    /// Makes a folder that only its owner can use, and holds it. Fails with `AlreadyExists` if the name is taken.
    fn make_folder(&self, parent: &Folder, name: &OsStr) -> io::Result<Folder>;
    /// Starts a file that only its owner can use. `None` stands for one that needs no contents.
    fn create(
        &self,
        folder: &Folder,
        name: &OsStr,
        replaces: bool,
    ) -> io::Result<Option<AtomicFile>>;
    /// Makes any other `change`, such as one to attributes.
    fn alter(&self, change: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()>;
    /// A place in which to learn which names `folder` tells apart, if anything can be written there.
    fn try_names(&self, folder: &Folder) -> io::Result<Option<NameTrial>>;
}

/// The writer that writes.
pub struct Disk;

impl Writer for Disk {
    fn writes(&self) -> bool {
        true
    }

    fn make_folder(&self, parent: &Folder, name: &OsStr) -> io::Result<Folder> {
        parent.make_folder(name, 0o700)?;
        parent.folder(name)
    }

    fn create(
        &self,
        folder: &Folder,
        name: &OsStr,
        replaces: bool,
    ) -> io::Result<Option<AtomicFile>> {
        AtomicFile::create_in(folder, name, 0o600, replaces).map(Some)
    }

    fn alter(&self, change: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()> {
        change()
    }

    fn try_names(&self, folder: &Folder) -> io::Result<Option<NameTrial>> {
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

/// The writer that only pretends to.
pub struct DryRun;

impl Writer for DryRun {
    fn writes(&self) -> bool {
        false
    }

    fn make_folder(&self, parent: &Folder, name: &OsStr) -> io::Result<Folder> {
        match parent.stat(name) {
            Ok(_) => Err(ErrorKind::AlreadyExists.into()),
            Err(_) => Ok(Folder::named(&parent.path().join(name))),
        }
    }

    fn create(&self, _: &Folder, _: &OsStr, _: bool) -> io::Result<Option<AtomicFile>> {
        Ok(None)
    }

    fn alter(&self, _: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()> {
        Ok(())
    }

    fn try_names(&self, _: &Folder) -> io::Result<Option<NameTrial>> {
        Ok(None)
    }
}
