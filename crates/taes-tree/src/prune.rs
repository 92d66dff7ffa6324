//! Removing from a mirror what has left its source.
//!
//! It is the last step of a run that has had no failure, and it looks at the source afresh. Whatever is in doubt stays.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;

use taes_file::folder::{EntryKind, Folder};

use crate::error::Error;
use crate::filter::Filter;
use crate::limits::MAX_DEPTH;

/// What a run removes from its backup.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deletion {
    /// Nothing.
    Never,
    /// What has left the source. What is excluded stays, whether or not it is still there.
    Gone,
    /// That, and what is excluded.
    GoneAndExcluded,
}

/// An entry of a backup.
pub struct Item<Key> {
    /// How the backup knows it.
    pub key: Key,
    /// The name of its original.
    pub name: OsString,
    /// The kind of its original.
    pub kind: EntryKind,
}

/// A backup, as far as removing from it goes. It tells of its own failures.
pub trait Backup {
    /// One of its folders, open.
    type Folder;
    /// An entry within such a folder.
    type Key;

    /// The entries of a folder. Those that are known to stay, with all that is in them, may be left out.
    fn items(&self, folder: &Self::Folder) -> impl Iterator<Item = Item<Self::Key>>;
    /// Opens an entry that is a folder.
    fn enter(&self, parent: &Self::Folder, key: &Self::Key) -> Option<Self::Folder>;
    /// Whether an entry that has no original is the backup's to remove. `source` is the folder that the original was
    /// in, if that still exists.
    fn owns(&self, parent: &Self::Folder, item: &Item<Self::Key>, source: Option<&Folder>) -> bool;
    /// Removes an entry that is no folder, or an empty one. Returns whether it is gone.
    fn remove(&self, parent: &Self::Folder, item: &Item<Self::Key>) -> bool;
    /// Hears why what lies at this path of the source stays.
    fn problem(&self, path: &Path, error: Error);
}

/// Removes from a backup what has left its source.
pub struct Pruning<'a, B> {
    /// The backup.
    pub backup: &'a B,
    /// The top of the source, as it was opened when the run began.
    pub source: &'a Folder,
    /// What is excluded.
    pub filter: &'a Filter,
    /// What goes.
    pub deletion: Deletion,
    /// Whether a folder below the top may lose its whole backup although it still exists. That is how a mount point
    /// looks when its disk is absent.
    pub allows_emptying: bool,
}

impl<B: Backup> Pruning<'_, B> {
    /// Does the work, from the backup's `top` down.
    pub fn run(&self, top: &B::Folder) {
        if self.deletion == Deletion::Never {
            return;
        }
        match self.source.is_in_place() {
            true => self.compare(self.source, Path::new(""), top),
            false => self.backup.problem(self.source.path(), Error::SourceMoved),
        }
    }

    /// Compares a folder that is on both sides.
    fn compare(&self, source: &Folder, relative: &Path, folder: &B::Folder) {
        let may_be_emptied = self.allows_emptying && relative != Path::new("");
        let is_suspect =
            LazyCell::new(|| !may_be_emptied && self.filter.leaves_nothing(source, relative));
        for item in self.backup.items(folder) {
            let (path, is_folder) = (&relative.join(&item.name), item.kind == EntryKind::Folder);
            if self.filter.excludes(path, is_folder) {
                if self.deletion == Deletion::GoneAndExcluded
                    && self.backup.owns(folder, &item, Some(source))
                {
                    self.remove_all(folder, &item, path);
                }
                continue;
            }
            let unreadable = |error| {
                self.backup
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
                _ if !self.backup.owns(folder, &item, Some(source)) => {}
                _ if *is_suspect && self.holds_files(folder, &item, path) => {
                    return self.backup.problem(source.path(), Error::Emptied);
                }
                _ => self.remove_all(folder, &item, path),
            }
        }
    }

    fn enter(&self, parent: &B::Folder, item: &Item<B::Key>, path: &Path) -> Option<B::Folder> {
        (item.kind == EntryKind::Folder && path.iter().count() <= MAX_DEPTH)
            .then(|| self.backup.enter(parent, &item.key))?
    }

    /// Whether an entry is or holds anything but folders.
    fn holds_files(&self, parent: &B::Folder, item: &Item<B::Key>, path: &Path) -> bool {
        let holds = |folder| {
            self.backup
                .items(&folder)
                .any(|item| self.holds_files(&folder, &item, &path.join(&item.name)))
        };
        self.enter(parent, item, path).is_none_or(holds)
    }

    /// Removes an entry that is the backup's own. Its folders go only if all its files have: a tree with a stranger's
    /// file in it, such as `.git`, may need its empty ones.
    fn remove_all(&self, parent: &B::Folder, item: &Item<B::Key>, path: &Path) {
        if self.remove_files(parent, item, path) {
            self.remove_folders(parent, item, path);
        }
    }

    /// Returns whether no file remains.
    fn remove_files(&self, parent: &B::Folder, item: &Item<B::Key>, path: &Path) -> bool {
        if item.kind != EntryKind::Folder {
            return self.backup.remove(parent, item);
        }
        let Some(folder) = self.enter(parent, item, path) else {
            return false;
        };
        let mut is_emptied = true;
        for item in self.backup.items(&folder) {
            let path = &path.join(&item.name);
            let is_spared = self.deletion == Deletion::Gone
                && self.filter.excludes(path, item.kind == EntryKind::Folder);
            is_emptied &= !is_spared
                && self.backup.owns(&folder, &item, None)
                && self.remove_files(&folder, &item, path);
        }
        is_emptied
    }

    fn remove_folders(&self, parent: &B::Folder, item: &Item<B::Key>, path: &Path) {
        if let Some(folder) = self.enter(parent, item, path) {
            self.backup
                .items(&folder)
                .for_each(|item| self.remove_folders(&folder, &item, &path.join(&item.name)));
            self.backup.remove(parent, item);
        }
    }
}
