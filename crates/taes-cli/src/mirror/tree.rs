//! Listing a tree in bounded memory.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::os::{self, Identity};

/// How many levels of folders a tree may have below its root.
pub const MAX_DEPTH: usize = 256;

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
pub fn total_size(folder: &Path) -> u64 {
    let files = entries(folder)
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| file.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}
