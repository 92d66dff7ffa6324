//! Making a vault.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use taes::Backend;
use taes_file::atomic::disk;
use taes_file::sealed::Secret;
use taes_terminal::{Error, Kind, Result};
use taes_tree::{Folder, SYSTEM_FOLDER};

use super::change::{commit, draw_key, prepare_keys};
use super::copies::is_vault;

use super::open::Vault;
use crate::failure::Failure;
use crate::tree;

impl Vault {
    /// Makes the keys of a vault, in a folder that is new or unused.
    pub fn create(root: &Path, secret: &Secret, backend: Backend) -> Result<Vault> {
        let failed = |error| Error::writing(root.display(), error);
        match fs::create_dir(root) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(failed(error)),
            _ => {}
        }
        let lock = tree::lock(root, true)?;
        if !is_unused(root)? {
            return Err(Error::about(
                root.display(),
                "another run has just made a vault here; try again",
            ));
        }
        commit(prepare_keys(root, &draw_key()?, secret)?)?;
        disk::flush_folder(&Folder::named(&root.join(".."))).map_err(failed)?;
        Vault::open(root, secret, backend, lock)
    }
}

/// Whether a new vault may be made here. Fails if there is something other than a vault.
pub fn is_unused(root: &Path) -> Result<bool> {
    let failed = |error| Failure::Read(error).about(root.display());
    if is_vault(root) {
        return Ok(false);
    }
    let entries = match Folder::open(root).and_then(|top| top.names()) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
        entries => entries.map_err(failed)?,
    };
    for entry in entries {
        let (name, _) = entry.map_err(failed)?;
        if name != SYSTEM_FOLDER && !name.as_encoded_bytes().starts_with(b".") {
            let why = "it holds other files and is no vault, or one whose keys and index are all lost; \
                       name a new or empty folder";
            return Err(Error::about(root.display(), why).of_kind(Kind::Exists));
        }
    }
    Ok(true)
}
