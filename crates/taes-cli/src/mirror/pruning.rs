//! Removing from a mirror what has left its source.
//!
//! It is the last step of a run that has had no failure, and it looks at the source afresh. Whatever is in doubt stays.

use std::cell::LazyCell;
use std::io::ErrorKind;
use std::path::Path;

use taes_tree::{Deletion, EntryKind, Error, Folder, MAX_DEPTH};

use super::job::Mirror;
use super::outputs::{Item, Outputs, Place};

pub(super) struct Pruning<'a> {
    mirror: &'a Mirror<'a>,
    outputs: Outputs<'a>,
}

impl<'a> Pruning<'a> {
    /// Does the work, from the target's `top` down.
    pub fn run(mirror: &'a Mirror<'a>, top: &Place) {
        let (source, outputs) = (mirror.source, Outputs { mirror });
        match mirror.deletion {
            Deletion::Never => {}
            _ if source.is_in_place() => {
                Pruning { mirror, outputs }.compare(source, Path::new(""), top)
            }
            _ => outputs.problem(source.path(), Error::SourceMoved),
        }
    }

    /// Compares a folder that is on both sides.
    fn compare(&self, source: &Folder, relative: &Path, folder: &Place) {
        let may_be_emptied = self.mirror.allows_emptying && relative != Path::new("");
        let is_suspect = LazyCell::new(|| {
            !may_be_emptied && self.mirror.filter.leaves_nothing(source, relative)
        });
        for item in self.outputs.items(folder) {
            let (path, is_folder) = (&relative.join(&item.name), item.kind == EntryKind::Folder);
            if self.mirror.filter.excludes(path, is_folder) {
                if self.mirror.deletion == Deletion::GoneAndExcluded
                    && self.outputs.owns(folder, &item, Some(source))
                {
                    self.remove_all(folder, &item, path);
                }
                continue;
            }
            let unreadable = |error| {
                self.outputs
                    .problem(&source.path().join(&item.name), Error::Read(error))
            };
            match source.stat(&item.name) {
                Ok(found) if found.kind == item.kind && !is_folder => {}
                Ok(found) if found.kind == item.kind => {
                    match (source.folder(&item.name), self.enter(folder, &item, path)) {
                        (Ok(source), Some(folder)) => self.compare(&source, path, &folder),
                        (Err(error), _) => unreadable(error),
                        (_, None) => {}
                    }
                }
                Err(error) if error.kind() != ErrorKind::NotFound => unreadable(error),
                _ if !self.outputs.owns(folder, &item, Some(source)) => {}
                _ if *is_suspect && self.holds_files(folder, &item, path) => {
                    return self.outputs.problem(source.path(), Error::Emptied);
                }
                _ => self.remove_all(folder, &item, path),
            }
        }
    }

    fn enter(&self, parent: &Place, item: &Item, path: &Path) -> Option<Place> {
        (item.kind == EntryKind::Folder && path.iter().count() <= MAX_DEPTH)
            .then(|| self.outputs.enter(parent, &item.key))?
    }

    /// Whether an entry is or holds anything but folders.
    fn holds_files(&self, parent: &Place, item: &Item, path: &Path) -> bool {
        let holds = |folder| {
            self.outputs
                .items(&folder)
                .any(|item| self.holds_files(&folder, &item, &path.join(&item.name)))
        };
        self.enter(parent, item, path).is_none_or(holds)
    }

    /// Removes an entry that is the backup's own. Its folders go only if all its files have: a tree with a stranger's
    /// file in it, such as `.git`, may need its empty ones.
    fn remove_all(&self, parent: &Place, item: &Item, path: &Path) {
        if self.remove_files(parent, item, path) {
            self.remove_folders(parent, item, path);
        }
    }

    /// Returns whether no file remains.
    fn remove_files(&self, parent: &Place, item: &Item, path: &Path) -> bool {
        if item.kind != EntryKind::Folder {
            return self.outputs.remove(parent, item);
        }
        let Some(folder) = self.enter(parent, item, path) else {
            return false;
        };
        let mut is_emptied = true;
        for item in self.outputs.items(&folder) {
            let path = &path.join(&item.name);
            let is_spared = self.mirror.deletion == Deletion::Gone
                && self
                    .mirror
                    .filter
                    .excludes(path, item.kind == EntryKind::Folder);
            is_emptied &= !is_spared
                && self.outputs.owns(&folder, &item, None)
                && self.remove_files(&folder, &item, path);
        }
        is_emptied
    }

    fn remove_folders(&self, parent: &Place, item: &Item, path: &Path) {
        if let Some(folder) = self.enter(parent, item, path) {
            self.outputs
                .items(&folder)
                .for_each(|item| self.remove_folders(&folder, &item, &path.join(&item.name)));
            self.outputs.remove(parent, item);
        }
    }
}
