//! What a vault holds at one moment.

mod choice;
mod dates;
mod losses;
mod sources;
mod trees;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Mutex;

use taes_file::pipeline::lock;
use taes_tree::{Stat, Time};

pub use self::choice::At;
pub use self::trees::below_top;
use crate::error::{Error, Result};
use crate::format::{DATA, History, INDEX, KEYS, Name, RecordName, Role, SNAPSHOTS, Snapshot};
use crate::id::Id;
use crate::memory::{Memory, Seen};
use crate::options::Options;
use crate::store::{Files, Index, Store};
use crate::v1::Legacy;

/// A vault's snapshots and the places of its chunks.
pub struct View<'a> {
    pub(crate) store: &'a Store<'a>,
    pub(crate) files: Files,
    pub(crate) index: Index,
    pub(crate) history: History,
    pub(crate) snapshots: Vec<Snapshot>,
    /// The snapshots and indexes of which no copy can be read, and which the vault still needs.
    pub(crate) unreadable: Vec<(RecordName, Error)>,
    /// Those that were read from their spares, and what is wrong with the first copy.
    pub(crate) flawed: Vec<(RecordName, Error)>,
    pub(crate) legacy: Legacy,
    /// What this machine had seen before.
    pub(crate) seen: Seen,
    memory: Option<Memory>,
    _held: Option<Box<dyn Sync + 'a>>,
}

impl<'a> View<'a> {
    /// Reads it, and has the machine remember it.
    pub(crate) fn load(store: &'a Store<'a>, options: &Options) -> Result<View<'a>> {
        View::read(store, options).inspect(|view| options.remember(&store.keys, view.to_remember()))
    }

    pub(crate) fn read(store: &'a Store<'a>, options: &Options) -> Result<View<'a>> {
        // A backup writes its packs, its snapshot and its index in that order, so they are listed in the other.
        let files = Files::list(store.storage, &[KEYS, INDEX, SNAPSHOTS, DATA])?;
        let (mut unreadable, mut flawed) = (Vec::new(), Vec::new());
        let (index, history) =
            Index::load(store, &files, |name, error, has_served| match has_served {
                true => flawed.push((name, error)),
                false => unreadable.push((name, error)),
            });
        let (read, mut snapshots) = (Mutex::new(Vec::new()), Vec::new());
        let names = Vec::from_iter(files.records(Role::Snapshot));
        store.budget.share(names.into_iter(), |names| {
            for name in names {
                let result = store.read_record(name, |input| Snapshot::decode(input, name));
                lock(&read).push((name, result));
            }
        });
        for (name, result) in std::mem::take(&mut *lock(&read)) {
            match result {
                Ok(snapshot_and_flaw) => snapshots.push(snapshot_and_flaw),
                Err(error) => unreadable.push((name, error)),
            }
        }
        // A full rekey writes each snapshot again, under the same id. If it was stopped between the two copies, the
        // earlier pair still serves.
        let rank = |key| store.keys.ring.keys.iter().position(|each| each.id == key);
        snapshots.sort_by_key(|(each, _)| {
            (
                each.id(),
                !store.keys.trusts(each.name.key),
                files.sizes(Name::Record(each.name)).contains(&None),
                Reverse(rank(each.name.key)),
            )
        });
        snapshots.dedup_by_key(|(each, _)| each.id());
        let mut snapshots = Vec::from_iter(snapshots.into_iter().map(|(each, flaw)| {
            flawed.extend(flaw.map(|flaw| (each.name, flaw)));
            each
        }));
        let ids = BTreeSet::from_iter(snapshots.iter().map(Snapshot::id));
        // That a prune has removed a snapshot says nothing of one that is here: it may have been of another copy.
        unreadable.retain(|(name, _)| match name.role {
            Role::Index => !history.removed.contains(&name.id),
            _ => !ids.contains(&name.id),
        });
        unreadable.sort_by_key(|(name, _)| *name);

        let is_of_version_1 = snapshots.is_empty() && store.keys.newest().is_none();
        let legacy = match Legacy::load(store, &files, |id| ids.contains(id)) {
            Legacy::Unreadable(error) if is_of_version_1 => return Err(error),
            legacy => legacy,
        };
        let of_records = unreadable.iter().chain(&flawed).map(|(_, error)| error);
        let of_packs = index.packs.iter().flat_map(|pack| &pack.unreadable);
        of_records
            .chain(of_packs)
            .chain(legacy.errors())
            .try_for_each(Error::ensure_permitted)?;
        snapshots.extend(legacy.snapshot().cloned());
        snapshots.sort_by_key(Snapshot::order);
        let seen = options.recall(&store.keys);
        let mut view = View {
            store,
            files,
            index,
            history,
            snapshots,
            unreadable,
            flawed,
            legacy,
            seen,
            memory: options.memory.clone(),
            _held: None,
        };
        if options.accepts_loss {
            view.seen.given_up = view.missing().collect();
        }
        Ok(view)
    }

    pub(crate) fn holding(self, held: Box<dyn Sync + 'a>) -> View<'a> {
        View {
            _held: Some(held),
            ..self
        }
    }

    /// The attributes of the folder in which this machine remembers vaults.
    pub(crate) fn memory_folder(&self) -> Option<Stat> {
        self.memory.as_ref()?.stat()
    }

    /// What this machine is to remember of the vault as it stands.
    pub(crate) fn to_remember(&self) -> Seen {
        let newest = self
            .trusted()
            .rfind(|each| !each.is_version_1())
            .map(Snapshot::id);
        let is_finished = |&name: &RecordName| self.files.sizes(Name::Record(name))[0].is_some();
        let order = self
            .readable_records()
            .filter(is_finished)
            .map(|name| name.order)
            .max();
        Seen {
            snapshots: self.gone().chain(newest).collect(),
            given_up: self.given_up().collect(),
            order: order.unwrap_or(0).max(self.seen.order),
            ..self.seen
        }
    }

    /// The snapshots that can be read, the oldest first.
    pub fn snapshots(&self) -> &[Snapshot] {
        &self.snapshots
    }

    /// Whether a snapshot is under a key that a full rekey has given up. Whoever had an old secret could have written it.
    pub fn is_revoked(&self, snapshot: &Snapshot) -> bool {
        !self.store.keys.trusts(snapshot.name.key)
    }

    /// Those that are not under a key which a full rekey has given up.
    pub(crate) fn trusted(&self) -> impl DoubleEndedIterator<Item = &Snapshot> {
        self.snapshots.iter().filter(|each| !self.is_revoked(each))
    }

    /// The snapshots and indexes that have been read, and that the vault needs.
    pub(crate) fn readable_records(&self) -> impl Iterator<Item = RecordName> {
        let is_read = |name: &RecordName| {
            self.store.keys.trusts(name.key)
                && !self.history.removed.contains(&name.id)
                && self.why_unreadable(*name).is_none()
        };
        let snapshots = self
            .snapshots
            .iter()
            .map(|each| each.name)
            .filter(|name| name.key != Id::VERSION_1);
        snapshots.chain(self.files.records(Role::Index).filter(is_read))
    }

    /// The order of a record that is written at this time.
    pub(crate) fn next_order(&self, time: Time) -> u64 {
        let names = self
            .trusted()
            .map(|each| each.name)
            .chain(self.readable_records());
        let orders = names
            .filter(|name| self.store.keys.trusts(name.key))
            .map(|name| name.order.saturating_add(1));
        orders.fold(RecordName::order_at(time), u64::max)
    }
}
