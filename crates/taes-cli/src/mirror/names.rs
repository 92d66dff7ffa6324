//! The name of a file's counterpart. Decryption undoes encryption for every name, and no two files get the same one.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use taes::Direction;

/// The longest name that common file systems take, in bytes.
const MAX_NAME: usize = 255;

/// The name that the output of `source` gets, or why it can have none.
pub(super) fn counterpart(
    source: &Path,
    direction: Direction,
    suffix: &str,
) -> Result<OsString, String> {
    let name = source.file_name().unwrap_or_default();
    let mut suffixed = name.to_owned();
    suffixed.push(suffix);
    let sibling = || fs::symlink_metadata(source.with_file_name(&suffixed));
    match (direction, without_suffix(name, suffix)) {
        // Folders keep their names, so one may hold the name that this file would get.
        (Direction::Encrypt, _)
            if suffixed.len() <= MAX_NAME && !sibling().is_ok_and(|entry| entry.is_dir()) =>
        {
            Ok(suffixed)
        }
        (Direction::Encrypt, None) => Ok(name.to_owned()),
        (Direction::Encrypt, Some(_)) => Err(format!(
            "skipped: with another {suffix} its name would be too long, or that of a folder; rename it"
        )),
        (Direction::Decrypt, Some(stem)) => Ok(stem.to_owned()),
        (Direction::Decrypt, None) if sibling().is_ok_and(|entry| entry.is_file()) => Err(format!(
            "skipped: {} decrypts to the same name; rename one of them",
            suffixed.display()
        )),
        (Direction::Decrypt, None) => Ok(name.to_owned()),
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
