//! Which entries of a snapshot a restore is for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use taes_tree::{Filter, Role};

use super::Restore;
use crate::error::{Cause, Result};
use crate::format::{Node, Snapshot};
use crate::tree::Walker;
use crate::view::{View, below_top};

pub struct Selection<'a> {
    filter: &'a Filter,
    named: HashSet<PathBuf>,
    /// The folders above those of the named entries that are not excluded.
    on_the_way: HashSet<PathBuf>,
    /// The bytes in the files that are wanted.
    pub bytes: u64,
}

impl<'a> Selection<'a> {
    /// Fails if a path that is named is not in the snapshot.
    pub fn new(view: &View<'_>, snapshot: &Snapshot, job: &Restore<'a>) -> Result<Selection<'a>> {
        let everything = job.only.is_empty().then(PathBuf::new);
        let named = HashSet::from_iter(
            job.only
                .iter()
                .map(|path| below_top(path))
                .chain(everything),
        );
        let mut selection = Selection {
            filter: job.filter,
            named,
            on_the_way: HashSet::new(),
            bytes: snapshot.totals.bytes,
        };
        if job.only.is_empty() && job.filter.is_empty() {
            return Ok(selection);
        }
        let above = |path: &Path| Vec::from_iter(path.ancestors().skip(1).map(Path::to_owned));
        let leading =
            HashSet::<PathBuf>::from_iter(selection.named.iter().flat_map(|path| above(path)));
        let mut unfound = selection.named.clone();
        unfound.remove(Path::new(""));
        // For each folder down to the present entry, whether it is excluded and whether it is wanted.
        let mut folders = vec![(false, selection.role_of_top() == Role::Wanted)];
        let mut reader = view.reader(snapshot);
        let mut walker = Walker::new(&snapshot.root);
        let mut bytes = 0u64;
        while let Some(node) = walker.next(&mut reader) {
            let path = walker.path();
            let Ok(node) = node else {
                // The restore itself will tell of this folder.
                let within = unfound.extract_if(|named| named.starts_with(path));
                selection
                    .on_the_way
                    .extend(within.flat_map(|named| above(&named)));
                continue;
            };
            folders.truncate(walker.depth());
            let (is_excluded, is_wanted) = folders[folders.len() - 1];
            let is_named = unfound.remove(path);
            if node.is_placeholder() && (is_named || leading.contains(path)) {
                return Err(Cause::NeverRead.at(path));
            }
            let is_excluded = is_excluded || job.filter.excludes(path, node.is_folder());
            let is_wanted = !is_excluded && (is_wanted || is_named);
            if is_wanted {
                bytes = bytes.saturating_add(node.size());
                if is_named {
                    selection.on_the_way.extend(above(path));
                }
            }
            if is_wanted || leading.contains(path) {
                folders.push((is_excluded, is_wanted));
                walker.enter(&node);
            }
        }
        match job
            .only
            .iter()
            .find(|path| unfound.contains(&below_top(path)))
        {
            Some(path) => Err(view.store.error(Cause::NoSuchPath(path.clone()))),
            None => Ok(Selection { bytes, ..selection }),
        }
    }

    pub fn role_of_top(&self) -> Role {
        if self.named.contains(Path::new("")) {
            Role::Wanted
        } else {
            Role::OnTheWay
        }
    }

    /// Why the entry at this path is written, if it is. `is_within` is whether its folder is wanted.
    pub fn role(&self, path: &Path, node: &Node, is_within: bool) -> Option<Role> {
        match self.filter.excludes(path, node.is_folder()) {
            true => None,
            false if is_within || self.named.contains(path) => Some(Role::Wanted),
            false => (node.is_folder() && self.on_the_way.contains(path)).then_some(Role::OnTheWay),
        }
    }
}
