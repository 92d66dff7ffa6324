//! The snapshots and records that a vault lacks, or cannot read.

use std::collections::BTreeSet;

use super::View;
use crate::error::{Cause, Error};
use crate::format::{Name, RecordName, Role, Snapshot};
use crate::id::Id;
use crate::observer::{Notice, Observer};

impl View<'_> {
    /// Whether a file that lacks its first copy may be the last that a stopped run wrote.
    pub(crate) fn may_be_unfinished(&self, name: RecordName) -> bool {
        let mut others = self.readable_records();
        matches!(self.files.sizes(Name::Record(name)), [None, Some(_)])
            && match name.role {
                Role::Keys => others.all(|other| other.key != name.id),
                // A prune removes the first copy first.
                _ => {
                    self.history.removed.contains(&name.id)
                        || name.order > self.seen.order
                            && others.all(|other| other.order <= name.order)
                }
            }
    }

    fn lacks<'s>(&self, ids: impl IntoIterator<Item = &'s Id>) -> Vec<Id> {
        let there = self
            .snapshots
            .iter()
            .map(Snapshot::id)
            .chain(self.unreadable.iter().map(|(name, _)| name.id));
        let there = BTreeSet::from_iter(there);
        ids.into_iter()
            .copied()
            .filter(|id| !there.contains(id) && !self.history.removed.contains(id))
            .collect()
    }

    /// The snapshots that an index names, and that are neither there, nor removed by a prune, nor given up.
    pub(crate) fn missing(&self) -> impl Iterator<Item = Id> + use<> {
        self.lacks(self.history.present.difference(&self.seen.given_up))
            .into_iter()
    }

    /// The snapshots that this machine has given up, and that no index lists as removed yet.
    pub(crate) fn given_up(&self) -> impl Iterator<Item = Id> + use<> {
        self.lacks(&self.seen.given_up).into_iter()
    }

    /// Those that this machine has seen, and of which nothing is left.
    pub(crate) fn gone(&self) -> impl Iterator<Item = Id> + use<> {
        self.lacks(self.seen.snapshots.difference(&self.history.present))
            .into_iter()
    }

    /// Why no copy of a snapshot or an index can be read, if none can.
    pub(crate) fn why_unreadable(&self, name: RecordName) -> Option<&Error> {
        let found = self.unreadable.iter().find(|(other, _)| *other == name);
        found.map(|(_, error)| error)
    }

    /// The indexes that are there, and cannot be read.
    pub(crate) fn unreadable_indexes(&self) -> impl Iterator<Item = &(RecordName, Error)> {
        self.unreadable
            .iter()
            .filter(|(name, _)| name.role == Role::Index)
    }

    /// The snapshots that are there, and cannot be read.
    pub(crate) fn unreadable_snapshots(&self) -> impl Iterator<Item = &(RecordName, Error)> {
        self.unreadable
            .iter()
            .filter(|(name, _)| name.role == Role::Snapshot)
    }

    /// The snapshots that should be there, and cannot be read or are missing.
    pub fn unavailable(&self) -> Vec<Id> {
        self.unreadable_snapshots()
            .map(|(name, _)| name.id)
            .chain(self.missing())
            .collect()
    }

    /// Tells why each [unavailable](Self::unavailable) snapshot is so.
    pub fn tell_of_unavailable(&self, observer: &dyn Observer) {
        for (name, error) in self.unreadable_snapshots() {
            observer.notice(&error.path, &Notice::Unavailable(name.id, &error.cause));
        }
        for id in self.missing() {
            observer.notice(
                &self.store.path(),
                &Notice::Unavailable(id, &Cause::Missing),
            );
        }
    }

    /// Tells of what a run that only reads can do without, and of all that this machine misses.
    pub fn tell_of_flaws(&self, observer: &dyn Observer) {
        let first_keys = self
            .store
            .keys
            .tips
            .iter()
            .filter_map(|tip| Some((tip.name?, self.store.audit(tip.name?)[0].take()?)));
        let first_keys = Vec::from_iter(first_keys);
        let indexes = self.unreadable_indexes();
        let of_records = self.flawed.iter().chain(indexes).chain(&first_keys);
        let of_records = of_records
            .filter(|(name, _)| !self.may_be_unfinished(*name))
            .map(|(_, error)| error);
        for error in of_records.chain(self.legacy.flaws().iter().map(|flaw| &flaw.error)) {
            observer.notice(&error.path, &Notice::Flawed(&error.cause));
        }
        self.tell_of_losses(observer);
    }

    pub(crate) fn tell_of_losses(&self, observer: &dyn Observer) {
        for id in self.gone() {
            observer.notice(&self.store.path(), &Notice::SnapshotGone(id));
        }
        self.tell_of_revoked(observer);
    }

    /// Tells of the snapshots that would be the newest, were their key not given up.
    pub(crate) fn tell_of_revoked(&self, observer: &dyn Observer) {
        let newest_first = self.snapshots.iter().rev();
        for each in newest_first.take_while(|each| self.is_revoked(each)) {
            observer.notice(&self.store.path(), &Notice::Revoked(each.id()));
        }
    }
}
