//! The entries of a target, as far as removing them goes. Only what `taes` would have written is ever removed.

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

use taes::Direction::Encrypt;
use taes_file::pipeline::Input;
use taes_tree::{Aliases, EntryKind, Error, Folder, Outcome, SYSTEM_FOLDER, kind_of, open_file};

use super::job::Mirror;
use super::names;
use crate::files::HEAD;
use crate::formats::openssl;

pub(super) struct Outputs<'a> {
    pub mirror: &'a Mirror<'a>,
}

/// An entry of the target.
pub(super) struct Item {
    /// Its own name.
    pub key: OsString,
    /// The name and the kind of its original.
    pub name: OsString,
    pub kind: EntryKind,
}

/// A folder of the target.
pub(super) struct Place {
    pub folder: Folder,
    aliases: OnceCell<io::Result<Aliases>>,
}

impl From<Folder> for Place {
    fn from(folder: Folder) -> Place {
        Place {
            folder,
            aliases: OnceCell::new(),
        }
    }
}

impl Outputs<'_> {
    /// Whether a file is one that these options and secrets are known to have written.
    fn is_ours(&self, folder: &Folder, name: &OsStr) -> Option<bool> {
        let (mirror, (file, stat)) = (self.mirror, open_file(folder, name).ok()?);
        mirror.target.spare_protected(folder, name, &stat).ok()?;
        let mut input = Input::file(file).ok()?;
        Some(match mirror.sealed {
            Some(sealed)
                if sealed.is_blind && sealed.has_anonymous_readers() && !mirror.trusts_keys =>
            {
                false
            }
            Some(sealed) => sealed.resume_from(input) == Some(true),
            None => {
                !mirror.is_authenticated && openssl::Header::find(&input.peek(HEAD).ok()?).is_some()
            }
        })
    }

    /// Whether the target's file system takes `name` for the output of something that is still in `source`.
    fn is_alias(&self, place: &Place, name: &OsStr, source: &Folder) -> bool {
        let output = |(name, kind): (OsString, Option<EntryKind>)| {
            let kind = kind_of(source, &name, kind)?;
            names::output(source, &name, kind, Encrypt, self.mirror.suffix)
        };
        let find = || {
            Aliases::find(
                &place.folder,
                source
                    .names()?
                    .filter_map(|entry| entry.map(output).transpose()),
            )
        };
        place
            .aliases
            .get_or_init(find)
            .as_ref()
            .map_or(true, |aliases| aliases.contains(name))
    }

    /// What an entry stands for. One that can be no output is of no known kind.
    fn item(&self, folder: &Folder, key: OsString, kind: Option<EntryKind>) -> Item {
        let suffix = self.mirror.suffix;
        let keeps_its_name =
            || names::counterpart(folder, &key, Encrypt, suffix).is_ok_and(|output| output == key);
        let (name, kind) = match (
            kind_of(folder, &key, kind),
            names::without_suffix(&key, suffix),
        ) {
            (Some(EntryKind::Folder), _) => (&*key, EntryKind::Folder),
            (Some(EntryKind::File), Some(stem)) => (stem, EntryKind::File),
            (Some(EntryKind::File), None) if keeps_its_name() => (&*key, EntryKind::File),
            _ => (&*key, EntryKind::Other),
        };
        Item {
            name: name.to_owned(),
            key,
            kind,
        }
    }

    /// The entries of a folder.
    pub fn items(&self, Place { folder, .. }: &Place) -> impl Iterator<Item = Item> {
        let (names, failure) = folder.names().map_or_else(
            |error| (None, Some(Err(error))),
            |names| (Some(names), None),
        );
        names
            .into_iter()
            .flatten()
            .chain(failure)
            .map(|entry| match entry {
                Ok((name, kind)) => self.item(folder, name, kind),
                // What cannot be listed counts as a stranger's, so that its folder stays.
                Err(error) => {
                    self.problem(folder.path(), Error::Read(error));
                    self.item(folder, OsString::new(), Some(EntryKind::Other))
                }
            })
    }

    /// Opens an entry that is a folder.
    pub fn enter(&self, parent: &Place, name: &OsString) -> Option<Place> {
        let opened = parent
            .folder
            .folder(name)
            .map_err(|error| self.problem(&parent.folder.path().join(name), Error::Read(error)));
        opened
            .ok()
            .filter(|folder| !self.mirror.is_source(folder.own_stat()))
            .map(Place::from)
    }

    /// Whether an entry that has no original is ours to remove. `source` is the folder that the original was in, if
    /// that still exists.
    pub fn owns(&self, parent: &Place, item: &Item, source: Option<&Folder>) -> bool {
        match item.kind {
            EntryKind::Link | EntryKind::Other => false,
            _ if source.is_some_and(|source| self.is_alias(parent, &item.key, source)) => false,
            EntryKind::Folder => item.key != SYSTEM_FOLDER,
            EntryKind::File => {
                let is_ours = self.is_ours(&parent.folder, &item.key);
                if is_ours == Some(false) {
                    let why = "it has no source, but is not deleted: nothing shows that these options and secrets wrote it. With age keys, --allow=unproven-keys vouches for that";
                    self.mirror
                        .observer
                        .warn(&parent.folder.path().join(&item.key), why);
                }
                is_ours == Some(true)
            }
        }
    }

    /// Removes a file or an empty folder. Returns whether it is gone.
    pub fn remove(&self, parent: &Place, item: &Item) -> bool {
        let path = parent.folder.path().join(&item.key);
        let is_folder = item.kind == EntryKind::Folder;
        let outcome = if is_folder {
            Outcome::FolderDeleted
        } else {
            Outcome::Deleted
        };
        let removed = self
            .mirror
            .target
            .remove(&parent.folder, &item.key, is_folder);
        match removed {
            Ok(()) => {
                self.mirror.observer.record(&path, outcome);
                true
            }
            Err(error) => {
                self.problem(&path, error);
                false
            }
        }
    }

    /// Tells why what lies at this path stays.
    pub fn problem(&self, path: &Path, error: Error) {
        self.mirror.observer.problem(path, &error.into());
    }
}
