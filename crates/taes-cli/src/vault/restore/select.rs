//! Which entries of a vault `--only` and `--exclude` leave.

use std::path::{Component, Path, PathBuf};

use taes_terminal::{Error, Kind, Result};

use crate::tree::Filter;
use crate::vault::index::{Entry, Outline};
use crate::vault::open::Vault;

/// For each entry, whether it is wanted. The folders above one that is, are too.
pub fn select(
    vault: &Vault,
    outline: &Outline,
    only: &[PathBuf],
    filter: &Filter,
) -> Result<Vec<bool>> {
    let entries = &vault.index.entries;
    let mut wanted = vec![only.is_empty(); entries.len()];
    for path in only {
        let mut number = find(entries, outline, path).ok_or_else(|| {
            let why = format_args!(
                "it holds no {}; `taes list` shows the paths that it does",
                path.display()
            );
            Error::about(vault.root.display(), why).of_kind(Kind::NotFound)
        })?;
        wanted[outline.subtree(number)].fill(true);
        while number > 0 {
            number = outline.parent(number);
            wanted[number as usize] = true;
        }
    }
    for (number, entry) in (0..).zip(entries).skip(1).filter(|_| !filter.is_empty()) {
        if wanted[number as usize]
            && filter.excludes(
                &outline.path(entries, Path::new(""), number),
                entry.is_folder(),
            )
        {
            wanted[outline.subtree(number)].fill(false);
        }
    }
    Ok(wanted)
}

fn find(entries: &[Entry], outline: &Outline, path: &Path) -> Option<u32> {
    path.components().try_fold(0, |folder, step| match step {
        Component::Normal(name) => outline
            .children(folder)
            .find(|&child| *entries[child as usize].name == *name.as_encoded_bytes()),
        Component::CurDir | Component::RootDir => Some(folder),
        _ => None,
    })
}
