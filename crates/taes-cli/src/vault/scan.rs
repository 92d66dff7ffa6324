//! Lists a tree in the order of an index, and pairs each entry with the index's.

use std::borrow::Borrow;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::iter::Peekable;
use std::path::Path;

use super::index::{Attributes, Body, Contents, Entry};
use crate::failure::Failure;
use crate::os::Identity;
use crate::tree::{self, Filter, MAX_DEPTH, Observer, native};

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
    pub root: &'a Path,
    pub filter: &'a Filter,
    /// A mount can put it inside the tree.
    pub vault: Identity,
    pub observer: &'a dyn Observer,
}

/// A folder's names in order, each with whether it is a folder. Whole paths, which `walkdir` would sort, take too much
/// memory in a folder of a million files.
type Listing = Vec<(Box<OsStr>, bool)>;

fn list(folder: &Path) -> io::Result<Listing> {
    let name = |entry: fs::DirEntry| Ok((entry.file_name().into(), entry.file_type()?.is_dir()));
    let mut names: Listing = fs::read_dir(folder)?
        .map(|entry| name(entry?))
        .collect::<io::Result<_>>()?;
    names.sort_unstable_by(|(a, _), (b, _)| a.as_encoded_bytes().cmp(b.as_encoded_bytes()));
    Ok(names)
}

impl Scan<'_> {
    /// Calls `visit` with each path that is in the tree or among the `old` entries, in order.
    pub fn run<Old: Borrow<Entry>>(
        &self,
        old: impl Iterator<Item = Old>,
        visit: impl FnMut(&Path, Pair<Old>),
    ) -> Result<(), Failure> {
        let names = list(self.root).map_err(Failure::Read)?;
        let metadata = fs::metadata(self.root).map_err(Failure::Read)?;
        let mut merge = Merge {
            scan: self,
            old: old.peekable(),
            visit,
        };
        merge.meet(self.root, 0, b"", Ok((metadata, Body::Folder)));
        merge.folder(self.root, 1, names);
        Ok(())
    }

    fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        !self.filter.is_empty()
            && self
                .filter
                .excludes(path.strip_prefix(self.root).unwrap_or(path), is_folder)
    }

    /// What vanishes while a tree is in use is no fault.
    fn report(&self, path: &Path, failure: Failure) -> Absence {
        if matches!(&failure, Failure::Read(error) if error.kind() == ErrorKind::NotFound) {
            return Absence::Gone;
        }
        self.observer.problem(path, &failure);
        Absence::Unknown
    }

    fn look_at(
        &self,
        path: &Path,
        depth: u16,
        is_folder: bool,
    ) -> Result<(Metadata, Body), Absence> {
        if self.excludes(path, is_folder) || is_folder && self.vault.is(&Identity::at(path)) {
            return Err(Absence::Excluded);
        }
        let unreadable = |error| self.report(path, Failure::Read(error));
        let metadata = fs::symlink_metadata(path).map_err(unreadable)?;
        let body = match metadata.file_type() {
            kind if kind.is_dir() != is_folder => {
                return Err(unreadable(taes_file::atomic::changed()));
            }
            kind if kind.is_dir() && usize::from(depth) > MAX_DEPTH => {
                return Err(self.report(path, tree::too_deep()));
            }
            kind if kind.is_dir() => Body::Folder,
            kind if kind.is_file() => Body::File(Contents::of(&metadata)),
            kind if kind.is_symlink() => {
                let target = fs::read_link(path).map_err(unreadable)?;
                Body::Link(target.as_os_str().as_encoded_bytes().into())
            }
            _ => {
                self.observer.warn(
                    path,
                    "a socket, FIFO or device has no contents to keep, and is left out",
                );
                return Err(Absence::Gone);
            }
        };
        Ok((metadata, body))
    }
}

/// Keeps the index's entries in step with the listing.
struct Merge<'a, I: Iterator, V> {
    scan: &'a Scan<'a>,
    old: Peekable<I>,
    visit: V,
}

impl<Old: Borrow<Entry>, I: Iterator<Item = Old>, V: FnMut(&Path, Pair<Old>)> Merge<'_, I, V> {
    /// Visits all within a folder, whose entries have this `depth`.
    fn folder(&mut self, folder: &Path, depth: u16, names: Listing) {
        for (name, is_folder) in names {
            let (path, name) = (&folder.join(&*name), name.as_encoded_bytes());
            self.pass(folder, depth, Some(name), Absence::Gone);
            let found = self.scan.look_at(path, depth, is_folder);
            let within = match &found {
                Ok((_, Body::Folder)) => {
                    list(path).map_err(|error| self.scan.report(path, Failure::Read(error)))
                }
                Ok(_) => Err(Absence::Displaced),
                Err(absence) => Err(*absence),
            };
            self.meet(path, depth, name, found);
            match within {
                Ok(names) => self.folder(path, depth + 1, names),
                Err(absence) => self.pass(path, depth + 1, None, absence),
            }
            self.scan.observer.advance(1);
        }
        self.pass(folder, depth, None, Absence::Gone);
    }

    fn meet(
        &mut self,
        path: &Path,
        depth: u16,
        name: &[u8],
        found: Result<(Metadata, Body), Absence>,
    ) {
        let old = self
            .old
            .next_if(|old| old.borrow().depth == depth && *old.borrow().name == *name);
        let new = found.map(|(metadata, body)| Entry {
            depth,
            name: name.into(),
            attributes: Attributes::of(&metadata),
            body,
        });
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
            let path = &folder.join(native::name_from(&old.borrow().name));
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
