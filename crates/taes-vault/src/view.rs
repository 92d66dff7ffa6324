//! What a vault holds at one moment, and choosing among its snapshots.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use taes_file::pipeline::lock;
use taes_tree::Time;

use crate::error::{Cause, Error, Result};
use crate::format::{
    DATA, History, INDEX, KEYS, Name, Node, RecordName, Role, SNAPSHOTS, Snapshot,
};
use crate::id::Id;
use crate::memory::Seen;
use crate::observer::{Notice, Observer};
use crate::options::Options;
use crate::store::{Files, Index, Reader, Store};
use crate::tree::{Listing, State, Survey, Walker};
use crate::v1::Legacy;

/// A choice of snapshot.
#[derive(Clone, Debug, Default)]
pub enum At {
    /// The one that was made last.
    #[default]
    Newest,
    /// The one whose id starts with these hex digits.
    Id(String),
    /// The last one that began by this time.
    Time(Time),
}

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
    pub(crate) accepts_loss: bool,
    _held: Option<Box<dyn Sync + 'a>>,
}

impl<'a> View<'a> {
    pub(crate) fn load(store: &'a Store<'a>, options: &Options) -> Result<View<'a>> {
        // A backup writes its packs, its snapshot and its index in that order, so they are listed in the other.
        let files = Files::list(store.storage, &[KEYS, INDEX, SNAPSHOTS, DATA])?;
        let (mut unreadable, mut flawed) = (Vec::new(), Vec::new());
        let (index, history) =
            Index::load(store, &files, |name, error, has_served| match has_served {
                true => flawed.push((name, error)),
                false => unreadable.push((name, error)),
            });
        let (read, mut snapshots) = (Mutex::new(Vec::new()), Vec::new());
        store.budget.share(
            Vec::from_iter(files.records(Role::Snapshot)).into_iter(),
            |names| {
                let each = Vec::from_iter(names.map(|name| {
                    (
                        name,
                        store.read_record(name, |input| Snapshot::decode(input, name)),
                    )
                }));
                lock(&read).extend(each);
            },
        );
        for (name, result) in std::mem::take(&mut *lock(&read)) {
            match result {
                Ok((snapshot, flaw)) => {
                    flawed.extend(flaw.map(|flaw| (name, flaw)));
                    snapshots.push(snapshot);
                }
                Err(error) => unreadable.push((name, error)),
            }
        }
        // A full rekey writes each snapshot again, under the same id.
        let rank = |key| store.keys.ring.keys.iter().position(|each| each.id == key);
        snapshots.sort_by_key(|each| {
            (
                each.id(),
                !store.keys.trusts(each.name.key),
                std::cmp::Reverse(rank(each.name.key)),
            )
        });
        snapshots.dedup_by_key(|each| each.id());
        snapshots.retain(|each| {
            store.keys.trusts(each.name.key) || !history.removed.contains(&each.id())
        });
        let ids = BTreeSet::from_iter(snapshots.iter().map(Snapshot::id));
        let is_replaced = |id: &Id| ids.contains(id) || history.removed.contains(id);
        unreadable.retain(|(name, _)| !is_replaced(&name.id));
        unreadable.sort_by_key(|(name, _)| *name);

        let legacy = Legacy::load(store, &files, is_replaced);
        snapshots.extend(legacy.snapshot().cloned());
        snapshots.sort_by_key(|each| (each.name.order, each.id()));
        let (seen, accepts_loss) = (options.recall(&store.keys), options.accepts_loss);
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
            accepts_loss,
            _held: None,
        };
        if view.snapshots.is_empty() && store.keys.newest().is_none() {
            view.legacy.take_error()?;
        }
        options.remember(&store.keys, view.to_remember());
        Ok(view)
    }

    pub(crate) fn holding(self, held: Box<dyn Sync + 'a>) -> View<'a> {
        View {
            _held: Some(held),
            ..self
        }
    }

    /// What this machine is to remember of the vault as it stands.
    pub(crate) fn to_remember(&self) -> Seen {
        let newest = self
            .trusted()
            .rfind(|each| each.name.key != Id::VERSION_1)
            .map(Snapshot::id);
        let is_finished = |&name: &RecordName| self.files.sizes(Name::Record(name))[0].is_some();
        let order = self
            .readable_records()
            .filter(is_finished)
            .map(|name| name.order)
            .max();
        Seen {
            snapshots: self.gone().chain(newest).collect(),
            order: order.unwrap_or(0).max(self.seen.order),
            ..self.seen
        }
    }

    /// The snapshots that can be read, the oldest first.
    pub fn snapshots(&self) -> &[Snapshot] {
        &self.snapshots
    }

    /// Those that are not under a key which a full rekey has given up.
    pub(crate) fn trusted(&self) -> impl DoubleEndedIterator<Item = &Snapshot> {
        self.snapshots
            .iter()
            .filter(|each| self.store.keys.trusts(each.name.key))
    }

    /// The snapshots and indexes that have been read, and that the vault needs.
    pub(crate) fn readable_records(&self) -> impl Iterator<Item = RecordName> {
        let is_read = |name: &RecordName| {
            self.store.keys.trusts(name.key)
                && !self.history.removed.contains(&name.id)
                && self.unreadable.iter().all(|(other, _)| other != name)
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

    /// The snapshots that an index names, and that are neither there nor were removed by a prune.
    pub(crate) fn missing(&self) -> impl Iterator<Item = Id> + use<> {
        self.lacks(&self.history.present).into_iter()
    }

    /// The same of those that this machine has seen.
    pub(crate) fn gone(&self) -> impl Iterator<Item = Id> + use<> {
        self.lacks(&self.seen.snapshots).into_iter()
    }

    /// The snapshots that are there, and cannot be read.
    pub(crate) fn unreadable_snapshots(&self) -> impl Iterator<Item = &(RecordName, Error)> {
        self.unreadable
            .iter()
            .filter(|(name, _)| name.role == Role::Snapshot)
    }

    /// Tells of what a run that only reads can do without.
    pub fn tell_of_flaws(&self, observer: &dyn Observer) {
        let first_keys = self
            .store
            .keys
            .tips
            .iter()
            .filter_map(|tip| Some((tip.name?, self.store.audit(tip.name?)[0].take()?)));
        let first_keys = Vec::from_iter(first_keys);
        let of_records = self
            .flawed
            .iter()
            .chain(&self.unreadable)
            .chain(&first_keys);
        let of_records = of_records
            .filter(|(name, _)| !self.may_be_unfinished(*name))
            .map(|(_, error)| error);
        for error in of_records.chain(self.legacy.flaws().iter().map(|flaw| &flaw.error)) {
            observer.notice(&error.path, &Notice::Flawed(&error.cause));
        }
        self.missing().for_each(|id| {
            observer.notice(
                &self.store.storage.path(""),
                &Notice::Flawed(&Cause::SnapshotMissing(id)),
            )
        });
        self.tell_of_losses(observer);
    }

    pub(crate) fn tell_of_losses(&self, observer: &dyn Observer) {
        let vault = &self.store.storage.path("");
        self.gone()
            .for_each(|id| observer.notice(vault, &Notice::SnapshotGone(id)));
        self.tell_of_revoked(observer);
    }

    pub(crate) fn tell_of_revoked(&self, observer: &dyn Observer) {
        let vault = &self.store.storage.path("");
        let revoked = self
            .snapshots
            .iter()
            .filter(|each| !self.store.keys.trusts(each.name.key));
        revoked.for_each(|each| observer.notice(vault, &Notice::Revoked(each.id())));
    }

    /// Picks a snapshot. It is a problem if one that cannot be read may be the right one.
    pub fn choose(&self, at: &At, observer: &dyn Observer) -> Result<&Snapshot> {
        let chosen = match at {
            At::Id(digits) => {
                let id = self.id_starting(digits)?;
                let unreadable = self
                    .unreadable_snapshots()
                    .filter(|(name, _)| name.id == id);
                unreadable.for_each(|(_, error)| observer.problem(error));
                return self
                    .snapshots
                    .iter()
                    .find(|each| each.id() == id)
                    .ok_or_else(|| self.store.error(Cause::SnapshotMissing(id)));
            }
            At::Newest => self.trusted().next_back(),
            At::Time(time) => self
                .trusted()
                .filter(|each| each.time <= *time)
                .max_by_key(|each| each.time),
        };
        let latest = if let At::Time(time) = at {
            RecordName::order_at(*time)
        } else {
            u64::MAX
        };
        let rivals = self.unreadable_snapshots().filter(|(name, _)| {
            (chosen.map_or(0, |chosen| chosen.name.order)..=latest).contains(&name.order)
        });
        let has_rivals = rivals.inspect(|(_, error)| observer.problem(error)).count() > 0;
        // An index comes just after its snapshot, so one that is later than the chosen snapshot's may name a later one.
        let has_later = |chosen: &Snapshot| {
            self.readable_records()
                .any(|name| name.order > chosen.name.order.saturating_add(1))
        };
        if matches!(at, At::Newest) && !self.accepts_loss && chosen.is_none_or(has_later) {
            self.missing()
                .for_each(|id| observer.problem(&self.store.error(Cause::SnapshotMissing(id))));
        }
        let is_empty = self.snapshots.is_empty() && !has_rivals && self.missing().count() == 0;
        chosen.ok_or_else(|| {
            self.store.error(if is_empty {
                Cause::Empty
            } else {
                Cause::NoSuchSnapshot
            })
        })
    }

    /// The one snapshot whose id starts with these digits, of all that are there or should be.
    pub(crate) fn id_starting(&self, digits: &str) -> Result<Id> {
        let (digits, unreadable) = (
            digits.to_ascii_lowercase(),
            self.unreadable_snapshots().map(|(name, _)| name.id),
        );
        let all = self
            .snapshots
            .iter()
            .map(Snapshot::id)
            .chain(unreadable)
            .chain(self.missing())
            .chain(self.gone());
        let fitting = BTreeSet::from_iter(all.filter(|id| id.to_string().starts_with(&digits)));
        match (fitting.first(), fitting.len()) {
            (Some(&id), 1) => Ok(id),
            (Some(_), _) => Err(self.store.error(Cause::AmbiguousSnapshot)),
            (None, _) => Err(self.store.error(Cause::NoSuchSnapshot)),
        }
    }

    /// The index that has a snapshot's chunks.
    pub(crate) fn index_of(&self, snapshot: &Snapshot) -> &Index {
        self.legacy
            .index()
            .filter(|_| snapshot.name.key == Id::VERSION_1)
            .unwrap_or(&self.index)
    }

    pub(crate) fn reader(&self, snapshot: &Snapshot) -> Reader<'_> {
        Reader::new(self.store, self.index_of(snapshot))
    }

    /// The state of each of the snapshots. `survey` is one of the vault's own index.
    pub(crate) fn states(&self, survey: &mut Survey<'_>) -> Vec<State> {
        let state = |each: &Snapshot| match each.name.key {
            Id::VERSION_1 => Survey::new(self.store, self.index_of(each)).of(each.root.pieces()),
            _ => survey.of(each.root.pieces()),
        };
        self.snapshots.iter().map(state).collect()
    }

    /// For each of the [snapshots](Self::snapshots), whether all its data is there. This reads only listings.
    pub fn are_complete(&self) -> Vec<bool> {
        let states = self.states(&mut Survey::new(self.store, &self.index));
        states
            .into_iter()
            .map(|state| state == State::Whole)
            .collect()
    }

    /// The same for one.
    pub fn is_complete(&self, snapshot: &Snapshot) -> bool {
        Survey::new(self.store, self.index_of(snapshot)).of(snapshot.root.pieces()) == State::Whole
    }

    /// The entries of a snapshot with their paths, each folder before all that is in it. After an error for a folder
    /// whose listing is lost, the others follow.
    pub fn entries(
        &self,
        snapshot: &Snapshot,
    ) -> impl Iterator<Item = Result<(PathBuf, Node)>> + use<'_, 'a> {
        let (mut reader, mut walker) = (self.reader(snapshot), Walker::new(&snapshot.root));
        std::iter::from_fn(move || {
            let node = walker
                .next(&mut reader)?
                .map_err(|error| error.costs(Path::new(".").join(walker.path())));
            Some(node.map(|node| {
                walker.enter(&node);
                (walker.path().to_owned(), node)
            }))
        })
    }

    /// The entry of a snapshot at this path below its top.
    pub fn find(&self, snapshot: &Snapshot, path: &Path) -> Result<Node> {
        let (mut reader, mut node) = (self.reader(snapshot), snapshot.root.clone());
        for name in below_top(path).iter().map(|name| name.as_encoded_bytes()) {
            let (mut listing, mut lost) = (Listing::of(Some(&node)), None);
            node = loop {
                match listing.next(&mut reader) {
                    Ok(Some(next)) if *next.name < *name => lost = None,
                    Ok(Some(next)) if next.name == name => break next,
                    Ok(_) => {
                        return Err(lost
                            .unwrap_or_else(|| self.store.error(Cause::NoSuchPath(path.into()))));
                    }
                    Err(error) => lost = Some(error.costs(path)),
                }
            };
        }
        Ok(node)
    }
}

/// A path within a snapshot, however it was typed.
pub fn below_top(path: &Path) -> PathBuf {
    path.components()
        .filter(|step| !matches!(step, Component::CurDir | Component::RootDir))
        .collect()
}
