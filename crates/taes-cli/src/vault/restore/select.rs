//! Which entries of a vault `--only` and `--exclude` leave.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use taes_terminal::{Error, Kind, Result};
use taes_tree::{Filter, Role, name_from};

use crate::vault::index::Outline;
use crate::vault::open::Vault;

/// For each entry, why it is to be written, if it is.
pub fn select(
    vault: &Vault,
    outline: &Outline,
    only: &[PathBuf],
    filter: &Filter,
) -> Result<Vec<Option<Role>>> {
    let entries = &vault.index.entries;
    if only.is_empty() && filter.is_empty() {
        return Ok(vec![Some(Role::Wanted); entries.len()]);
    }
    let mut unfound = HashSet::<PathBuf>::from_iter(only.iter().map(|path| below_top(path)));
    let mut roles = vec![None; entries.len()];
    roles[0] = Some(if only.is_empty() || unfound.remove(Path::new("")) {
        Role::Wanted
    } else {
        Role::OnTheWay
    });
    let (mut path, mut depth, mut excluded) = (PathBuf::new(), 0, 0..0);
    for (number, entry) in (0..).zip(entries).skip(1) {
        (entry.depth..=depth).for_each(|_| _ = path.pop());
        path.push(name_from(&entry.name));
        depth = entry.depth;
        let (is_named, mut above) = (unfound.remove(&path), outline.parent(number));
        if excluded.contains(&(number as usize)) {
            continue;
        } else if filter.excludes(&path, entry.is_folder()) {
            excluded = outline.subtree(number);
        } else if is_named || roles[above as usize] == Some(Role::Wanted) {
            roles[number as usize] = Some(Role::Wanted);
            while roles[above as usize].is_none() {
                (roles[above as usize], above) = (Some(Role::OnTheWay), outline.parent(above));
            }
        }
    }
    let Some(path) = only.iter().find(|path| unfound.contains(&below_top(path))) else {
        return Ok(roles);
    };
    let why = format_args!(
        "it holds no {}; `taes list` shows the paths that it does",
        path.display()
    );
    Err(Error::about(vault.root.display(), why).of_kind(Kind::NotFound))
}

fn below_top(path: &Path) -> PathBuf {
    path.components()
        .filter(|step| !matches!(step, Component::CurDir | Component::RootDir))
        .collect()
}
