//! The tree that a backup reads, and which of a vault's snapshots are of it.

use std::path::Path;
use std::time::SystemTime;

use taes_tree::{Deletion, Filter, Folder, Order, Time, entries, is_mount_point, size_of_files};

use crate::error::{Cause, Result};
use crate::format::{Snapshot, Source};

use crate::tree::{State, Survey};
use crate::view::View;

/// What to back up, and how.
pub struct Backup {
    /// The top of the tree. It is held, so that a disk which goes missing later does not look like an empty one.
    pub top: Folder,
    /// Where that is.
    pub source: Source,
    /// The time that the snapshot gets.
    pub time: Time,
    /// What is left out.
    pub filter: Filter,
    /// What the snapshot drops of the one before.
    pub deletion: Deletion,
    /// Whether what is mounted below the top counts as excluded.
    pub stays_on_one_mount: bool,
    /// Whether to read all of the vault and of the source, and store anew what is damaged or differs.
    pub repairs: bool,
    /// Whether a folder that was a mount point, and is none now, is meant to be so.
    pub allows_unmounted: bool,
    /// Whether the vault may take this source beside others. Each then has a history of its own.
    pub allows_other_source: bool,
}

impl Backup {
    /// A backup, now, of all that is in a folder. It keeps what has left that folder.
    pub fn of(path: &Path) -> Result<Backup> {
        let top = Folder::open(path).map_err(|error| Cause::Read(error).at(path))?;
        Ok(Backup {
            top,
            source: Source::at(path)?,
            time: SystemTime::now().into(),
            filter: Filter::default(),
            deletion: Deletion::Never,
            stays_on_one_mount: false,
            repairs: false,
            allows_unmounted: false,
            allows_other_source: false,
        })
    }

    /// The bytes in the files that it covers, for a progress bar. That takes a walk of its own, which another thread can
    /// do beside the backup, for as long as it `is_wanted`.
    pub fn size(&self, is_wanted: impl Fn() -> bool) -> u64 {
        let is_mount = |folder: &Folder| {
            folder.path() != self.top.path()
                && is_mount_point(folder, ".".as_ref()).unwrap_or(false)
        };
        let found = entries(&self.top, Order::Listed, &self.filter, |folder| {
            !(self.stays_on_one_mount && is_mount(folder))
        });
        size_of_files(found.take_while(|_| is_wanted()))
    }

    /// The source as the vault knows it.
    pub(super) fn source_in(&self, view: &View<'_>) -> Result<Source> {
        match (
            self.source.known_to(view),
            view.trusted().rev().find_map(|each| each.source.as_ref()),
        ) {
            (Some(known), _) => Ok(known.clone()),
            (None, Some(other)) if !self.allows_other_source => {
                Err(view.store.error(Cause::OtherSource(other.to_string())))
            }
            (None, _) => Ok(self.source.clone()),
        }
    }

    /// Fails if the source's path no longer leads to the folder that was read, and that would drop anything.
    pub(super) fn ensure_in_place(&self) -> Result {
        match self.deletion == Deletion::Never || self.top.is_in_place() {
            true => Ok(()),
            false => Err(Cause::Tree(taes_tree::Error::SourceMoved).at(self.top.path())),
        }
    }
}

/// The snapshot that a backup of this source goes on from.
///
/// It is the newest whose listings can all be read. The files that it keeps of those which have left the source would
/// otherwise be lost to every later one.
pub fn parent_of<'v>(source: &Source, view: &'v View<'_>) -> Option<&'v Snapshot> {
    let is_unnamed = view.trusted().all(|each| each.source.is_none());
    let ours = || {
        view.trusted()
            .rev()
            .filter(|each| each.source.as_ref().map_or(is_unnamed, |its| its == source))
    };
    let mut survey = Survey::new(view.store, &view.index).of_lists_alone();
    let is_readable =
        |each: &&Snapshot| each.is_version_1() || survey.of(each.root.pieces()) < State::Blind;
    ours().find(is_readable).or_else(|| ours().next())
}
