//! From the paths that a user gives to what is held open.

use std::path::{Path, PathBuf};

use taes_terminal::{Kind, Result};
use taes_tree::{Folder, Lock, Stat};
use taes_vault::{Directory, Vault};

use crate::failure::Failure;

/// Holds the top of a tree that is to be read.
pub fn open_folder(path: &Path) -> Result<Folder> {
    let listable = |folder: Folder| folder.names().map(|_| folder);
    Folder::open(path)
        .and_then(listable)
        .map_err(|error| Failure::Read(error).about(path.display()))
}

/// Fails for a folder within a tree of sealed files that is a vault, whose files do not open one by one.
pub fn refuse_vault(folder: &Folder) -> Result<(), Failure> {
    match folder.stat("data".as_ref()).is_ok() && Vault::exists(&Directory::new(folder.path())) {
        true => Err(Failure::Explained(
            Kind::WrongFormat,
            "skipped: it is a vault; name it as the input".into(),
        )),
        false => Ok(()),
    }
}

pub fn lock(top: &Path, to_change: bool) -> Result<Lock> {
    Lock::take(top, to_change).map_err(|error| Failure::from(error).about(top.display()))
}

/// If `path`, which need not exist yet, is `folder` or lies inside it by whatever name, its path below that.
pub fn path_within(folder: &Path, path: &Path) -> Option<PathBuf> {
    let folder = Stat::at(folder).ok()?;
    let path = std::path::absolute(path).ok()?;
    let resolve = |start: &Path| {
        Some(
            start
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(start).ok()?),
        )
    };
    let real = path.ancestors().find_map(resolve)?;
    let top = real
        .ancestors()
        .find(|above| Stat::at(above).is_ok_and(|above| above.is_same_file(&folder)))?;
    Some(real.strip_prefix(top).ok()?.to_owned())
}
