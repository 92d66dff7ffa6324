//! The name of a file's counterpart. Decryption undoes encryption for every name, and no two files get the same one.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use taes::Direction;
use taes_tree::{EntryKind, Folder};

/// The longest name that common file systems take, in bytes.
const MAX_NAME: usize = 255;

/// The name that the output of a file in `folder` gets, or why it can have none.
pub(super) fn counterpart(
    folder: &Folder,
    name: &OsStr,
    direction: Direction,
    suffix: &str,
) -> Result<OsString, String> {
    let mut suffixed = name.to_owned();
    suffixed.push(suffix);
    let has_sibling = |kind| folder.stat(&suffixed).is_ok_and(|found| found.kind == kind);
    match (direction, without_suffix(name, suffix)) {
        // Folders keep their names, so one may hold the name that this file would get.
        (Direction::Encrypt, _)
            if suffixed.len() <= MAX_NAME && !has_sibling(EntryKind::Folder) =>
        {
            Ok(suffixed)
        }
        (Direction::Encrypt, None) => Ok(name.to_owned()),
        (Direction::Encrypt, Some(_)) => Err(format!(
            "skipped: with another {suffix} its name would be too long, or that of a folder; rename it"
        )),
        (Direction::Decrypt, Some(stem)) => Ok(stem.to_owned()),
        (Direction::Decrypt, None) if has_sibling(EntryKind::File) => Err(format!(
            "skipped: {} decrypts to the same name; rename one of them",
            suffixed.display()
        )),
        (Direction::Decrypt, None) => Ok(name.to_owned()),
    }
}

/// The name of the output for an entry of any kind, if it is to have one.
pub(super) fn output(
    folder: &Folder,
    name: &OsStr,
    kind: EntryKind,
    direction: Direction,
    suffix: &str,
) -> Option<OsString> {
    match kind {
        EntryKind::Folder => Some(name.to_owned()),
        EntryKind::File => counterpart(folder, name, direction, suffix).ok(),
        EntryKind::Link | EntryKind::Other => None,
    }
}

/// `name` less its suffix, if it has one and a usable name remains.
pub(super) fn without_suffix<'a>(name: &'a OsStr, suffix: &str) -> Option<&'a OsStr> {
    let name = Path::new(name);
    let stem = name
        .file_stem()
        .filter(|&stem| stem != "." && stem != "..")?;
    (name.extension()? == suffix.trim_start_matches('.')).then_some(stem)
}
