//! Listing a tree in bounded memory.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use taes_file::atomic::open_entry;
use taes_terminal::Kind;
use walkdir::WalkDir;

use super::filter::Filter;
use crate::failure::Failure;
use crate::os::{self, Identity};

/// How many levels of folders a tree may have below its root.
pub const MAX_DEPTH: usize = 256;

/// Some file systems have this folder at their top from the start.
pub const SYSTEM_FOLDER: &str = "lost+found";

/// As many descriptors as a folder's work may use, and has use for.
pub fn descriptor_limit() -> usize {
    os::descriptor_limit().min(4096) as usize
}

/// How many folders a listing may hold open. To go deeper, it must read the rest of one into memory and close it.
pub fn open_folders() -> usize {
    (descriptor_limit() / 3).clamp(10, MAX_DEPTH + 2)
}

/// Everything below `root`, down to the first level that is too deep.
pub fn entries(root: &Path) -> walkdir::IntoIter {
    let levels = WalkDir::new(root).min_depth(1).max_depth(MAX_DEPTH + 1);
    levels.max_open(open_folders()).into_iter()
}

/// Where a listing of `root` failed, and why.
pub fn unlisted(error: walkdir::Error, root: &Path) -> (PathBuf, Failure) {
    let path = error.path().unwrap_or(root).to_owned();
    let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
    (path, Failure::Read(cause))
}

/// What is said of a folder past [`MAX_DEPTH`].
pub fn too_deep() -> Failure {
    let why = format!("skipped: it is past the limit of {MAX_DEPTH} levels of folders; move it up");
    Failure::Explained(Kind::Limit, why)
}

/// Opens what was a regular file when it was listed.
pub fn open_file(path: &Path) -> Result<(File, Metadata), Failure> {
    let file = open_entry(path).map_err(Failure::Read)?;
    match file.metadata().map_err(Failure::Read)? {
        metadata if metadata.is_file() => Ok((file, metadata)),
        _ => Err(Failure::Invalid(
            "skipped: it is no longer a regular file".into(),
        )),
    }
}

/// Whether a folder holds nothing but what is excluded, as when its disk is new or not mounted.
pub fn is_empty(folder: &Path, filter: &Filter) -> bool {
    let is_nothing = |entry: fs::DirEntry| {
        let (name, is_folder) = (
            entry.file_name(),
            entry.file_type().is_ok_and(|kind| kind.is_dir()),
        );
        name == SYSTEM_FOLDER || filter.excludes(name.as_ref(), is_folder)
    };
    fs::read_dir(folder).is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(is_nothing)))
}

/// Whether `path`, which need not exist yet, is `folder` or lies inside it, by whatever name.
pub fn contains(folder: &Path, path: &Path) -> bool {
    let folder = Identity::at(folder);
    let mut candidates = path.ancestors().chain([Path::new(".")]);
    let nearest = candidates
        .find_map(|ancestor| fs::canonicalize(ancestor).ok())
        .unwrap_or_default();
    nearest
        .ancestors()
        .any(|ancestor| Identity::at(ancestor).is(&folder))
}

/// The bytes in the regular files of a tree, for a progress bar.
pub fn total_size(folder: &Path, filter: &Filter) -> u64 {
    let is_excluded = |path: &Path, is_folder| {
        path.strip_prefix(folder)
            .is_ok_and(|path| filter.excludes(path, is_folder))
    };
    let files = entries(folder)
        .filter_entry(|entry| !is_excluded(entry.path(), entry.file_type().is_dir()))
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| file.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}
