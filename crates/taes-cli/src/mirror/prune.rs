//! The outputs whose sources are gone. Only what `taes` would have written is ever removed.

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use taes::Direction::Encrypt;
use taes_file::pipeline::Input;
use taes_terminal::Kind;
use taes_tree::{
    Aliases, Backup, Cursor, Deletion, Entry, EntryKind, Error, Folder, Item, Outcome,
    OutputFolder, Pruning, SYSTEM_FOLDER, kind_of, open_file, relative,
};

use super::job::Mirror;
use super::names;
use crate::failure::Failure;
use crate::files::HEAD;
use crate::formats::openssl;

pub(super) struct Leftovers<'a> {
    mirror: &'a Mirror<'a>,
    /// Whether outputs may be removed, which a wrong secret forbids.
    may_remove: bool,
    /// The outputs of entries that have changed their kind, each with its folder's path below the top. A file and a
    /// folder of one name have outputs of two, and a mirror that held both would not decrypt.
    superseded: Vec<(PathBuf, Item<OsString>)>,
}

/// A folder of the target.
pub(super) struct Place {
    folder: Folder,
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

impl<'a> Leftovers<'a> {
    pub fn new(mirror: &'a Mirror<'a>, may_remove: bool) -> Leftovers<'a> {
        Leftovers {
            mirror,
            may_remove,
            superseded: Vec::new(),
        }
    }

    /// Looks for an output from when `entry` was of the other kind. Fails if there is one that this run cannot remove.
    pub fn note(&mut self, entry: &Entry, parent: &OutputFolder) -> Result<(), Failure> {
        let mirror = self.mirror;
        if !mirror.encrypts() || !parent.state.existed {
            return Ok(());
        }
        let (kind, suffix, option) = match entry.kind {
            EntryKind::Folder => (EntryKind::File, mirror.suffix, "--update"),
            _ => (EntryKind::Folder, "", "--delete"),
        };
        let key = OsString::from_iter([&entry.name, OsStr::new(suffix)]);
        if !parent
            .folder
            .stat(&key)
            .is_ok_and(|found| found.kind == kind)
        {
            return Ok(());
        }
        let old = Item {
            key,
            name: entry.name.clone(),
            kind,
        };
        if mirror.deletion == Deletion::Never
            && !(kind == EntryKind::File && (mirror.updates() || mirror.is_forced()))
        {
            return Err(left_over(
                "skipped: ",
                &parent.folder,
                &old,
                &format!("pass {option} to remove that"),
            ));
        }
        self.superseded
            .push((relative(mirror.source, &entry.folder).to_owned(), old));
        Ok(())
    }

    /// Ends a run, whose target has this `top`.
    pub fn remove_all(&self, top: &Folder) {
        let Mirror {
            source,
            deletion,
            observer,
            ref target,
            ..
        } = *self.mirror;
        // What has failed may be the new name of something that seems to be gone.
        let may_remove = self.may_remove && observer.problems() == 0;
        if may_remove {
            let pruning = Pruning {
                backup: self,
                source,
                filter: self.mirror.filter,
                deletion,
                allows_emptying: self.mirror.allows_emptying,
            };
            pruning.run(&top.clone().into());
        } else if self.may_remove && deletion != Deletion::Never {
            let why = "nothing is deleted from its backup until a run has no failure";
            observer.warn(source.path(), why);
        }
        let mut cursor = Cursor::new(top);
        for (path, old) in &self.superseded {
            let Ok(place) = cursor.folder(path).cloned().map(Place::from) else {
                continue;
            };
            let replaces = may_remove && deletion == Deletion::Never;
            if replaces && self.owns(&place, old, None) {
                self.remove(&place, old);
            }
            // A dry run has removed nothing, and so cannot tell.
            if target.writer().writes() && place.folder.stat(&old.key).is_ok() {
                let remedy = if may_remove {
                    "move that away"
                } else {
                    "it goes once a run has no other failure"
                };
                let failure = left_over("", &place.folder, old, remedy);
                observer.problem(&source.path().join(path).join(&old.name), &failure);
            }
        }
    }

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
    fn item(&self, folder: &Folder, key: OsString, kind: Option<EntryKind>) -> Item<OsString> {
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
}

fn left_over(verdict: &str, folder: &Folder, old: &Item<OsString>, remedy: &str) -> Failure {
    let path = folder.path().join(&old.key);
    let was = match old.kind {
        EntryKind::File => "file",
        _ => "folder",
    };
    let why = format!(
        "{verdict}{} is left from when it was a {was}, and only one of them could be decrypted; {remedy}",
        path.display()
    );
    Failure::Explained(Kind::Exists, why)
}

impl Backup for Leftovers<'_> {
    type Folder = Place;
    type Key = OsString;

    fn items(&self, Place { folder, .. }: &Place) -> impl Iterator<Item = Item<OsString>> {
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

    fn enter(&self, parent: &Place, name: &OsString) -> Option<Place> {
        let opened = parent
            .folder
            .folder(name)
            .map_err(|error| self.problem(&parent.folder.path().join(name), Error::Read(error)));
        opened
            .ok()
            .filter(|folder| !self.mirror.is_source(folder.own_stat()))
            .map(Place::from)
    }

    fn owns(&self, parent: &Place, item: &Item<OsString>, source: Option<&Folder>) -> bool {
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

    fn remove(&self, parent: &Place, item: &Item<OsString>) -> bool {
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

    fn problem(&self, path: &Path, error: Error) {
        self.mirror.observer.problem(path, &error.into());
    }
}
