//! Lists a tree in the order of an index, and pairs each entry with the index's.

use std::borrow::Borrow;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::iter::Peekable;
use std::path::{Path, PathBuf};

use walkdir::DirEntry;

use super::index::{Attributes, Body, Contents, Entry};
use crate::failure::Failure;
use crate::os::Identity;
use crate::tree::{self, Filter, MAX_DEPTH, Tally, native};

/// Why a scan has nothing for an entry of the index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    Gone,
    /// A file or a link has taken the place of a folder above it.
    Displaced,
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
    pub tally: &'a Tally<'a>,
}

impl Scan<'_> {
    /// Calls `visit` with each path that is in the tree or among the `old` entries, in order.
    pub fn run<Old: Borrow<Entry>>(
        &self,
        old: impl Iterator<Item = Old>,
        visit: impl FnMut(&Path, Pair<Old>),
    ) -> Result<(), Failure> {
        let metadata = fs::read_dir(self.root)
            .and_then(|_| fs::metadata(self.root))
            .map_err(Failure::Read)?;
        let mut merge = Merge {
            old: old.peekable(),
            visit,
            path: self.root.to_owned(),
            depth: 0,
            shadow: None,
            unlisted: None,
        };
        merge.meet(0, b"", Ok(entry(0, b"", &metadata, Body::Folder)));
        // Within a folder, paths are in the order of their names.
        let by_name = |a: &DirEntry, b: &DirEntry| bytes(a.path()).cmp(bytes(b.path()));
        let mut entries = tree::levels(self.root).sort_by(by_name).into_iter();
        while let Some(listed) = entries.next() {
            match listed.map_err(|error| tree::unlisted(error, self.root)) {
                // A folder's errors are sorted before its entries.
                Err((path, failure)) => {
                    self.report(&path, &failure);
                    merge.unlisted = merge.unlisted.or(Some(merge.depth));
                }
                Ok(listed) => {
                    let found = self
                        .look_at(&listed)
                        .unwrap_or_else(|failure| Err(self.report(listed.path(), &failure)));
                    if listed.file_type().is_dir() && !found.as_ref().is_ok_and(Entry::is_folder) {
                        entries.skip_current_dir();
                    }
                    merge.meet(
                        listed.depth() as u16,
                        listed.file_name().as_encoded_bytes(),
                        found,
                    );
                    self.tally.progress.advance(1);
                }
            }
        }
        merge.pass(0, b"");
        Ok(())
    }

    /// What vanishes while a tree is in use is no fault.
    fn report(&self, path: &Path, failure: &Failure) -> Absence {
        if matches!(failure, Failure::Read(error) if error.kind() == ErrorKind::NotFound) {
            return Absence::Gone;
        }
        self.tally.problem(path, failure);
        Absence::Unknown
    }

    fn look_at(&self, listed: &DirEntry) -> Result<Result<Entry, Absence>, Failure> {
        let (path, is_folder) = (listed.path(), listed.file_type().is_dir());
        if self
            .filter
            .excludes(path.strip_prefix(self.root).unwrap_or(path), is_folder)
            || is_folder && self.vault.is(&Identity::at(path))
        {
            return Ok(Err(Absence::Excluded));
        }
        let metadata = fs::symlink_metadata(path).map_err(Failure::Read)?;
        let body = match metadata.file_type() {
            kind if kind.is_dir() != is_folder => {
                return Err(Failure::Read(crate::input::changed()));
            }
            kind if kind.is_dir() && listed.depth() > MAX_DEPTH => return Err(tree::too_deep()),
            kind if kind.is_dir() => Body::Folder,
            kind if kind.is_file() => Body::File(Contents::of(&metadata)),
            kind if kind.is_symlink() => {
                Body::Link(bytes(&fs::read_link(path).map_err(Failure::Read)?).into())
            }
            _ => {
                self.tally.warn(
                    path,
                    "a socket, FIFO or device has no contents to keep, and is left out",
                );
                return Ok(Err(Absence::Gone));
            }
        };
        Ok(Ok(entry(
            listed.depth() as u16,
            listed.file_name().as_encoded_bytes(),
            &metadata,
            body,
        )))
    }
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

fn entry(depth: u16, name: &[u8], metadata: &Metadata, body: Body) -> Entry {
    let (name, attributes) = (name.into(), Attributes::of(metadata));
    Entry {
        depth,
        name,
        attributes,
        body,
    }
}

/// Keeps the index's entries in step with a listing.
struct Merge<I: Iterator, V> {
    old: Peekable<I>,
    visit: V,
    /// Of the last entry on either side.
    path: PathBuf,
    depth: u16,
    /// What has become of all below the last entry that was listed, which has this depth.
    shadow: Option<(u16, Absence)>,
    /// The depth of an enclosing folder that could not be listed whole.
    unlisted: Option<u16>,
}

impl<Old: Borrow<Entry>, I: Iterator<Item = Old>, V: FnMut(&Path, Pair<Old>)> Merge<I, V> {
    fn meet(&mut self, depth: u16, name: &[u8], found: Result<Entry, Absence>) {
        self.pass(depth, name);
        let old = self
            .old
            .next_if(|old| (old.borrow().depth, &*old.borrow().name) == (depth, name));
        self.go_to(depth, name);
        self.shadow = match &found {
            Ok(entry) => (!entry.is_folder()).then_some((depth, Absence::Displaced)),
            Err(absence) => Some((depth, *absence)),
        };
        let pair = match (old, found) {
            (None, Ok(new)) => Pair::New(new),
            (Some(old), Ok(new)) => Pair::Both(old, new),
            (Some(old), Err(absence)) => Pair::Old(old, absence),
            (None, Err(_)) => return,
        };
        (self.visit)(&self.path, pair);
    }

    /// Visits the old entries that come before this name, in the folder that is open at its depth.
    fn pass(&mut self, depth: u16, name: &[u8]) {
        let is_before = |old: &Entry| old.depth > depth || old.depth == depth && *old.name < *name;
        while let Some(old) = self.old.next_if(|old| is_before(old.borrow())) {
            self.go_to(old.borrow().depth, &old.borrow().name);
            let absence = match (self.shadow, self.unlisted) {
                (Some((_, absence)), _) => absence,
                (_, Some(_)) => Absence::Unknown,
                _ => Absence::Gone,
            };
            (self.visit)(&self.path, Pair::Old(old, absence));
        }
    }

    fn go_to(&mut self, depth: u16, name: &[u8]) {
        self.shadow = self.shadow.filter(|&(above, _)| above < depth);
        self.unlisted = self.unlisted.filter(|&above| above < depth);
        if depth > 0 {
            (depth..=self.depth).for_each(|_| _ = self.path.pop());
            self.path.push(native::name_from(name));
        }
        self.depth = depth;
    }
}
