//! Lists a tree in the order of an index, and pairs each entry with the index's.

use std::borrow::Borrow;
use std::io::{self, ErrorKind};
use std::iter::Peekable;
use std::path::Path;

use taes_tree::{EntryKind, Error, Filter, Folder, Order, Stat, Visited, Walk, name_from};

use super::index::{Attributes, Body, Contents, Entry};
use crate::failure::Failure;
use crate::tree::Observer;

/// Why a scan has nothing for an entry of the index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    Gone,
    /// A file or a link has taken the place of a folder above it.
    Displaced,
    /// Whether or not it is still there.
    Excluded,
    /// It could not be looked at, which has been reported.
    Unknown,
}

pub enum Pair<Old> {
    New(Entry),
    Both(Old, Entry),
    Old(Old, Absence),
}

pub struct Scan<'a> {
    pub top: &'a Folder,
    pub filter: &'a Filter,
    /// A mount can put it inside the tree.
    pub vault: Option<Stat>,
    /// Whether to look for an access list even on a file whose permissions are those in the index.
    pub is_thorough: bool,
    pub observer: &'a dyn Observer,
}

impl Scan<'_> {
    /// Calls `visit` with each path that is in the tree or among the `old` entries, in order.
    pub fn run<Old: Borrow<Entry>>(
        &self,
        old: impl Iterator<Item = Old>,
        visit: impl FnMut(&Path, Pair<Old>),
    ) -> Result<Visited, Failure> {
        let (attributes, stat) =
            taes_tree::Attributes::of_folder(self.top).map_err(Failure::Read)?;
        let walk = Walk::new(self.top, Order::Sorted)?;
        let mut merge = Merge {
            scan: self,
            walk,
            visited: Visited::default(),
            old: old.peekable(),
            visit,
        };
        merge.visited.add(self.top, &stat);
        let old = merge.old.next();
        merge.meet(
            self.top.path(),
            old,
            Ok(Entry {
                depth: 0,
                name: [].into(),
                attributes: attributes.into(),
                body: Body::Folder,
            }),
        );
        merge.folder(self.top.path(), 1);
        Ok(merge.visited)
    }

    fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        !self.filter.is_empty()
            && self.filter.excludes(
                path.strip_prefix(self.top.path()).unwrap_or(path),
                is_folder,
            )
    }

    /// What vanishes while a tree is in use is no fault.
    fn report(&self, path: &Path, error: Error) -> Absence {
        if matches!(&error, Error::Read(error) if error.kind() == ErrorKind::NotFound) {
            return Absence::Gone;
        }
        self.observer.problem(path, &error.into());
        Absence::Unknown
    }

    /// Looks at anything but a folder. `old` is what the index has under its name.
    fn look_at(
        &self,
        found: &taes_tree::Entry,
        old: Option<&Entry>,
    ) -> io::Result<Option<(Attributes, Body)>> {
        let stat = found.stat()?;
        let mut attributes = Attributes::new((&stat).into(), stat.modified);
        let body = match stat.kind {
            EntryKind::Folder => return Err(Stat::changed_error()),
            EntryKind::Other => return Ok(None),
            EntryKind::Link => Body::Link(
                found
                    .folder
                    .read_link(&found.name)?
                    .as_encoded_bytes()
                    .into(),
            ),
            EntryKind::File => {
                // An access list narrows the permissions that are stored. Otherwise it is read along with the contents.
                let differs = |old: &Entry| self.is_thorough || old.attributes.mode != stat.mode;
                let is_as_it_was = old.is_some_and(
                    |old| matches!(old.body, Body::File(was) if was.changed == stat.changed),
                );
                if (old.is_some_and(differs) || stat.size == 0 && !is_as_it_was)
                    && let Ok((file, _)) = found.open()
                {
                    attributes = taes_tree::Attributes::of(&file, &stat)?.into();
                }
                Body::File(Contents::of(&stat))
            }
        };
        Ok(Some((attributes, body)))
    }
}

/// Keeps the index's entries in step with the listing.
struct Merge<'a, I: Iterator, V> {
    scan: &'a Scan<'a>,
    walk: Walk,
    visited: Visited,
    old: Peekable<I>,
    visit: V,
}

impl<Old: Borrow<Entry>, I: Iterator<Item = Old>, V: FnMut(&Path, Pair<Old>)> Merge<'_, I, V> {
    /// Visits all within the folder that the walk has just entered, whose entries have this `depth`.
    fn folder(&mut self, folder: &Path, depth: u16) {
        let mut rest = Absence::Gone;
        while let Some(found) = self.walk.next_in_folder() {
            match found {
                Ok(found) => self.entry(folder, depth, found),
                Err((path, error)) => rest = self.scan.report(&path, error),
            }
            self.scan.observer.advance(1);
        }
        self.pass(folder, depth, None, rest);
    }

    fn entry(&mut self, folder: &Path, depth: u16, found: taes_tree::Entry) {
        let (scan, path, name) = (
            self.scan,
            &found.path(),
            Box::from(found.name.as_encoded_bytes()),
        );
        self.pass(folder, depth, Some(&name), Absence::Gone);
        let old = self
            .old
            .next_if(|old| old.borrow().depth == depth && old.borrow().name == name);
        let seen = match found.kind == EntryKind::Folder {
            is_folder if scan.excludes(path, is_folder) => Err(Absence::Excluded),
            true => self
                .enter(&found)
                .map_err(|error| scan.report(path, error))
                .and_then(|seen| seen.ok_or(Absence::Excluded)),
            false => scan
                .look_at(&found, old.as_ref().map(Old::borrow))
                .map_err(|error| scan.report(path, Error::Read(error)))
                .and_then(|seen| {
                    seen.ok_or_else(|| {
                        scan.observer.warn(
                            path,
                            "a socket, FIFO or device has no contents to keep, and is left out",
                        );
                        Absence::Gone
                    })
                }),
        };
        // The walk decides how many folders stay open.
        drop(found);
        let within = match &seen {
            Ok((_, Body::Folder)) => None,
            Ok(_) => Some(Absence::Displaced),
            Err(absence) => Some(*absence),
        };
        self.meet(
            path,
            old,
            seen.map(|(attributes, body)| Entry {
                depth,
                name,
                attributes,
                body,
            }),
        );
        match within {
            None => self.folder(path, depth + 1),
            Some(absence) => self.pass(path, depth + 1, None, absence),
        }
    }

    /// Has the walk enter a folder, unless that is the vault.
    fn enter(&mut self, found: &taes_tree::Entry) -> Result<Option<(Attributes, Body)>, Error> {
        let folder = self.walk.open(found)?;
        let (attributes, stat) = taes_tree::Attributes::of_folder(&folder).map_err(Error::Read)?;
        if self
            .scan
            .vault
            .is_some_and(|vault| vault.is_same_file(&stat))
        {
            return Ok(None);
        }
        self.visited.add(&folder, &stat);
        self.walk.enter(found, &folder)?;
        Ok(Some((attributes.into(), Body::Folder)))
    }

    fn meet(&mut self, path: &Path, old: Option<Old>, new: Result<Entry, Absence>) {
        let pair = match (old, new) {
            (None, Ok(new)) => Pair::New(new),
            (Some(old), Ok(new)) => Pair::Both(old, new),
            (Some(old), Err(absence)) => Pair::Old(old, absence),
            (None, Err(_)) => return,
        };
        (self.visit)(path, pair);
    }

    /// Visits the old entries of a folder that come `before` a name, or all that are left, with what is in them.
    fn pass(&mut self, folder: &Path, depth: u16, before: Option<&[u8]>, absence: Absence) {
        let is_due =
            |old: &Entry| old.depth == depth && before.is_none_or(|name| *old.name < *name);
        while let Some(old) = self.old.next_if(|old| is_due(old.borrow())) {
            let path = &folder.join(name_from(&old.borrow().name));
            let is_spared =
                absence == Absence::Gone && self.scan.excludes(path, old.borrow().is_folder());
            let absence = if is_spared {
                Absence::Excluded
            } else {
                absence
            };
            (self.visit)(path, Pair::Old(old, absence));
            self.pass(path, depth + 1, None, absence);
        }
    }
}
