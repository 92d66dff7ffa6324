//! The entries of an index that the source no longer gives: which of them go, and what is said of the others.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use taes_terminal::Kind;
use taes_tree::{Backup, Deletion, EntryKind, Error, Folder, Item, name_from};

use super::index::{Body, Entry, Outline};
use super::scan::Absence;
use crate::failure::Failure;
use crate::tree::{Observer, Outcome, SourceTree};

/// One such entry.
pub struct Missing {
    pub number: u32,
    pub absence: Absence,
    /// Whether its contents cannot be read from the vault either.
    pub is_lost: bool,
    /// The entry of another kind that has its name. Only one of the two can stay.
    pub successor: Option<u32>,
}

/// How many files stay in the vault although the source no longer gives them.
#[derive(Clone, Copy, Default)]
pub struct Kept {
    pub gone: u64,
    pub excluded: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Stays,
    /// A folder that stays, with something in it that may go.
    Holds,
    MayGo,
    Dropped,
}

/// An index as a [`Backup`].
struct Marked<'a> {
    source: &'a SourceTree,
    entries: &'a [Entry],
    outline: Outline,
    marks: Vec<Cell<Mark>>,
    observer: &'a dyn Observer,
}

/// Returns the numbers of the entries that are to be dropped, and counts the `missing` ones that stay.
pub fn prune(
    source: &SourceTree,
    entries: &[Entry],
    missing: &[Missing],
    observer: &dyn Observer,
) -> (Vec<u32>, Kept) {
    // Most runs miss nothing, and need to know only of the top.
    let entries = if missing.is_empty() {
        &entries[..1]
    } else {
        entries
    };
    let (outline, marks) = (
        Outline::of(entries),
        vec![Cell::new(Mark::Stays); entries.len()],
    );
    let index = Marked {
        source,
        entries,
        outline,
        marks,
        observer,
    };
    for entry in missing {
        if entry.absence != Absence::Excluded || source.deletion == Deletion::GoneAndExcluded {
            index.offer(entry.number);
        }
    }
    source.prune(&index, &0, observer);

    let (mut dropped, mut kept) = (Vec::new(), Kept::default());
    for &Missing {
        number,
        absence,
        is_lost,
        successor,
    } in missing
    {
        if index.mark(number).get() == Mark::Dropped {
            dropped.push(number);
            continue;
        } else if is_lost {
            let why = "its copy in the vault is lost, and cannot be stored anew. Take its object from another copy \
                       of the vault, or give it up with --delete";
            observer.problem(
                &index.path(number),
                &Failure::Explained(Kind::Damaged, why.into()),
            );
        }
        if let Some(new) = successor {
            dropped.extend(index.outline.subtree(new).map(|number| number as u32));
            let remedy = "a run has no other failure, and --delete or --delete-excluded can remove all of it";
            observer.problem(
                &index.path(number),
                &changed_kind(&entries[number as usize], &entries[new as usize], remedy),
            );
        }
        let is_file = !entries[number as usize].is_folder();
        kept.gone += u64::from(is_file && absence == Absence::Gone);
        kept.excluded += u64::from(is_file && absence == Absence::Excluded);
    }
    (dropped, kept)
}

/// What is said of an `old` entry that stays in the place of a `new` one, `until` something happens.
pub fn changed_kind(old: &Entry, new: &Entry, until: &str) -> Failure {
    let (was, is) = (old.body.kind(), new.body.kind());
    let unfollowed = if matches!(new.body, Body::Link(_)) {
        ", which is not followed"
    } else {
        ""
    };
    Failure::Explained(
        Kind::Exists,
        format!(
            "it was a {was} and is now a {is}{unfollowed}. The vault keeps the {was} as it was, until {until}"
        ),
    )
}

impl Marked<'_> {
    fn mark(&self, number: u32) -> &Cell<Mark> {
        &self.marks[number as usize]
    }

    fn path(&self, number: u32) -> PathBuf {
        self.outline.path(self.entries, self.source.path(), number)
    }

    /// Marks an entry as one that may go, and the way to it.
    fn offer(&self, mut number: u32) {
        self.mark(number).set(Mark::MayGo);
        while self.mark(self.outline.parent(number)).get() == Mark::Stays {
            number = self.outline.parent(number);
            self.mark(number).set(Mark::Holds);
        }
    }
}

impl Backup for Marked<'_> {
    type Folder = u32;
    type Key = u32;

    fn items(&self, &folder: &u32) -> impl Iterator<Item = Item<u32>> {
        // A folder that may go must show all that is in it.
        let shows_all = self.mark(folder).get() == Mark::MayGo;
        let is_shown = move |&child: &u32| match self.mark(child).get() {
            Mark::Stays => shows_all,
            mark => mark != Mark::Dropped,
        };
        self.outline.children(folder).filter(is_shown).map(|key| {
            let Entry { name, body, .. } = &self.entries[key as usize];
            let kind = match body {
                Body::Folder => EntryKind::Folder,
                Body::File(_) => EntryKind::File,
                Body::Link(_) => EntryKind::Link,
            };
            Item {
                key,
                name: name_from(name).into_owned(),
                kind,
            }
        })
    }

    fn enter(&self, _: &u32, &key: &u32) -> Option<u32> {
        Some(key)
    }

    fn owns(&self, _: &u32, item: &Item<u32>, _: Option<&Folder>) -> bool {
        self.mark(item.key).get() == Mark::MayGo
    }

    fn remove(&self, _: &u32, item: &Item<u32>) -> bool {
        self.mark(item.key).set(Mark::Dropped);
        let outcome = if item.kind == EntryKind::Folder {
            Outcome::FolderDeleted
        } else {
            Outcome::Deleted
        };
        self.observer.record(&self.path(item.key), outcome);
        true
    }

    fn problem(&self, path: &Path, error: Error) {
        self.observer.problem(path, &error.into());
    }
}
