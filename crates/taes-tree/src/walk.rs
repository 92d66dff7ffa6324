//! The one walk: each folder comes just before all that is in it, and memory grows only with the depth.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use taes_file::folder::{EntryKind, Folder, Names, Stat};

use crate::cursor::{Cursor, kind_of, open_file};
use crate::error::Error;
use crate::filter::Filter;
use crate::limits::{MAX_DEPTH, open_levels};

/// A folder with no more names than this is listed at once, and needs no second descriptor.
const SHORT: usize = 512;

/// The order of a folder's entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// As the file system lists them.
    Listed,
    /// By the bytes of their names. Each folder is listed whole before any of its entries is given out.
    Sorted,
}

/// Something that a walk has found.
#[derive(Clone)]
pub struct Entry {
    /// The folder that it is in.
    pub folder: Folder,
    /// Its name there.
    pub name: OsString,
    /// What it was when it was listed.
    pub kind: EntryKind,
    /// How many folders lie above it, the top included.
    pub depth: usize,
}

impl Entry {
    /// Its path, for messages.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join(&self.name)
    }

    /// Its present attributes.
    pub fn stat(&self) -> io::Result<Stat> {
        self.folder.stat(&self.name)
    }

    /// Opens it, if it is still a regular file.
    pub fn open(&self) -> Result<(File, Stat), Error> {
        open_file(&self.folder, &self.name)
    }
}

type Listed = (Box<OsStr>, Option<EntryKind>);

/// A folder that the walk is in.
struct Level {
    /// Absent while the walk is too far below it to hold it open.
    folder: Option<Folder>,
    name: OsString,
    read: std::vec::IntoIter<Listed>,
    unread: Option<Names>,
}

impl Level {
    fn start(folder: Folder, name: &OsStr, order: Order) -> io::Result<Level> {
        let mut names = folder.names()?;
        let most = if order == Order::Sorted {
            usize::MAX
        } else {
            SHORT
        };
        let mut read = names
            .by_ref()
            .take(most)
            .map(listed)
            .collect::<io::Result<Vec<_>>>()?;
        if order == Order::Sorted {
            read.sort_unstable_by(|(a, _), (b, _)| a.as_encoded_bytes().cmp(b.as_encoded_bytes()));
        }
        let unread = (read.len() == most).then_some(names);
        Ok(Level {
            folder: Some(folder),
            name: name.into(),
            read: read.into_iter(),
            unread,
        })
    }

    /// Lets go of its descriptors.
    fn close(&mut self) -> io::Result<()> {
        if let Some(unread) = self.unread.take() {
            let all: io::Result<Vec<_>> = self
                .read
                .by_ref()
                .map(Ok)
                .chain(unread.map(listed))
                .collect();
            self.read = all?.into_iter();
        }
        self.folder = None;
        Ok(())
    }
}

fn listed(entry: io::Result<(OsString, Option<EntryKind>)>) -> io::Result<Listed> {
    entry.map(|(name, kind)| (name.into(), kind))
}

/// A walk that enters only the folders that it is told to. An error comes with the path that it is about.
pub struct Walk {
    top: Folder,
    order: Order,
    levels: Vec<Level>,
    open_levels: usize,
}

impl Walk {
    /// Starts in the top folder.
    pub fn new(top: &Folder, order: Order) -> Result<Walk, Error> {
        let level = Level::start(top.clone(), OsStr::new(""), order).map_err(Error::Read)?;
        Ok(Walk {
            top: top.clone(),
            order,
            levels: vec![level],
            open_levels: open_levels(),
        })
    }

    /// Opens the folder that the walk has just given out, without entering it yet.
    pub fn open(&self, entry: &Entry) -> Result<Folder, Error> {
        if entry.depth > MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        entry.folder.folder(&entry.name).map_err(Error::Read)
    }

    /// Goes on with the entries of that `folder`.
    pub fn enter(&mut self, entry: &Entry, folder: &Folder) -> Result<(), Error> {
        if let Some(outermost) = self.levels.len().checked_sub(self.open_levels) {
            self.levels[outermost].close().map_err(Error::Read)?;
        }
        self.levels
            .push(Level::start(folder.clone(), &entry.name, self.order).map_err(Error::Read)?);
        Ok(())
    }

    /// The next entry of the folder that was last entered. After its last, the walk leaves that folder.
    pub fn next_in_folder(&mut self) -> Option<Result<Entry, (PathBuf, Error)>> {
        let level = self.levels.last_mut()?;
        let Some(next) = level
            .read
            .next()
            .map(Ok)
            .or_else(|| level.unread.as_mut()?.next().map(listed))
        else {
            self.levels.pop();
            return None;
        };
        let entry = next.and_then(|(name, kind)| {
            let folder = self.innermost()?;
            // An entry that cannot be looked at will fail when it is opened, and be named then.
            let kind = kind_of(&folder, &name, kind).unwrap_or(EntryKind::File);
            Ok(Entry {
                folder,
                name: name.into(),
                kind,
                depth: self.levels.len(),
            })
        });
        Some(entry.map_err(|error| {
            let path = self.top.path().join(self.place());
            // The rest of that folder is given up.
            if let Some(level) = self.levels.last_mut() {
                (level.read, level.unread) = Default::default();
            }
            (path, Error::Read(error))
        }))
    }

    fn place(&self) -> PathBuf {
        self.levels
            .iter()
            .skip(1)
            .map(|level| &level.name)
            .collect()
    }

    /// The folder that was last entered, which is opened again if it has been closed.
    fn innermost(&mut self) -> io::Result<Folder> {
        let last = self.levels.len() - 1;
        let folder = match self.levels[last].folder.take() {
            Some(folder) => folder,
            None => Cursor::new(&self.top).folder(&self.place())?.clone(),
        };
        Ok(self.levels[last].folder.insert(folder).clone())
    }

    /// The path of an entry below the top.
    pub fn relative(&self, entry: &Entry) -> PathBuf {
        relative(&self.top, &entry.folder).join(&entry.name)
    }
}

impl Iterator for Walk {
    type Item = Result<Entry, (PathBuf, Error)>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.levels.is_empty() {
            if let Some(next) = self.next_in_folder() {
                return Some(next);
            }
        }
        None
    }
}

/// The path below `top` of a `folder` that was reached from there.
pub fn relative<'a>(top: &Folder, folder: &'a Folder) -> &'a Path {
    folder
        .path()
        .strip_prefix(top.path())
        .unwrap_or(Path::new(""))
}

/// All below `top` that `filter` leaves, but the folders themselves.
///
/// `entering` is shown each folder, the top first, before that is listed, and says
/// whether it is to be.
pub fn entries<'a, F: FnMut(&Folder) -> bool>(
    top: &Folder,
    order: Order,
    filter: &'a Filter,
    mut entering: F,
) -> impl Iterator<Item = Result<Entry, (PathBuf, Error)>> + use<'a, F> {
    let (mut walk, failure) = match entering(top).then(|| Walk::new(top, order)).transpose() {
        Ok(walk) => (walk, None),
        Err(error) => (None, Some(Err((top.path().to_owned(), error)))),
    };
    failure.into_iter().chain(std::iter::from_fn(move || {
        let walk = walk.as_mut()?;
        loop {
            let entry = match walk.next()? {
                Ok(entry) => entry,
                failure => return Some(failure),
            };
            let is_folder = entry.kind == EntryKind::Folder;
            if !filter.is_empty() && filter.excludes(&walk.relative(&entry), is_folder) {
                continue;
            } else if !is_folder {
                return Some(Ok(entry));
            }
            let entered = walk
                .open(&entry)
                .and_then(|folder| match entering(&folder) {
                    true => walk.enter(&entry, &folder),
                    false => Ok(()),
                });
            if let Err(error) = entered {
                return Some(Err((entry.path(), error)));
            }
        }
    }))
}

/// The bytes in the regular files of a tree, for a progress bar.
pub fn total_size(top: &Folder, filter: &Filter) -> u64 {
    size_of_files(entries(top, Order::Listed, filter, |_| true))
}

/// The bytes in the regular files among these [`entries`]. One that cannot be looked at counts as empty.
pub fn size_of_files(entries: impl Iterator<Item = Result<Entry, (PathBuf, Error)>>) -> u64 {
    entries
        .flatten()
        .filter(|entry| entry.kind == EntryKind::File)
        .filter_map(|file| file.stat().ok())
        .fold(0, |sum, file| sum.saturating_add(file.size))
}
