//! Emptying packs and removing them, for a prune or a full rekey.
//!
//! A pack goes only once each chunk that is needed of it has been read from a pack that stays, or written to a new one.

use std::collections::BTreeSet;
use std::time::SystemTime;

use crate::error::{Error, Result};
use crate::format::{Class, History, Name, PackEntry, RecordName, Role};
use crate::id::Id;
use crate::lock::Lock;
use crate::observer::Observer;
use crate::store::{Added, Chunk, Packer, Reader, V1_INDEX};
use crate::view::View;

/// The least and the most that is copied before the packs that it came from go. Between them it is what has been
/// freed so far, so that a disk which is nearly full has room for it.
const BATCH: [u64; 2] = [256 << 10, 128 << 20];

pub struct Repacking<'a> {
    view: &'a View<'a>,
    lock: &'a Lock<'a>,
    observer: &'a dyn Observer,
    /// For each pack, the places of its chunks in the index.
    pub places: Vec<Vec<u32>>,
    added: Added,
    /// The numbers of the packs that have been removed.
    removed: BTreeSet<usize>,
    /// The bytes of their files.
    freed: u64,
}

impl<'a> Repacking<'a> {
    pub fn new(
        view: &'a View<'a>,
        lock: &'a Lock<'a>,
        observer: &'a dyn Observer,
    ) -> Repacking<'a> {
        Repacking {
            view,
            lock,
            observer,
            places: view.index.by_pack(),
            added: Added::default(),
            removed: BTreeSet::new(),
            freed: 0,
        }
    }

    /// The bytes of the packs that it has removed, less those of the packs that it has written.
    pub fn net_freed(&self) -> u64 {
        self.freed.saturating_sub(self.added.bytes())
    }

    /// Empties and removes these packs, in this order. `is_needed` is asked by a chunk's place in the index. `may_remove`
    /// is asked before each batch of removals, and ends the work if it fails.
    ///
    /// A pack with a needed chunk that cannot be read from anywhere is a problem, and stays. Returns whether none did.
    pub fn empty(
        &mut self,
        leaving: &[usize],
        is_needed: impl Fn(usize) -> bool,
        may_remove: impl Fn() -> Result,
    ) -> Result<bool> {
        let (View { store, index, .. }, mut is_all) = (self.view, true);
        let mut stays = Vec::from_iter(
            index
                .packs
                .iter()
                .map(|pack| store.keys.trusts(pack.name.key)),
        );
        leaving.iter().for_each(|&number| stays[number] = false);
        let mut packers =
            [Class::Data, Class::Lists].map(|class| Packer::new(store, index, &self.added, class));
        let (mut reader, mut emptied, mut copied) = (Reader::new(store, index), Vec::new(), 0);
        let size = |number: usize| index.packs[number].sizes.iter().flatten().sum::<u64>();
        let needed = |number: usize| {
            self.places[number]
                .iter()
                .map(|&place| place as usize)
                .filter(|&place| is_needed(place))
        };
        self.observer
            .start(Some(leaving.iter().map(|&number| size(number)).sum()));

        for (done, &number) in leaving.iter().enumerate() {
            let packer = &mut packers[usize::from(index.packs[number].name.class == Class::Lists)];
            let mut lost = None::<Error>;
            for Chunk { id, .. } in needed(number).map(|place| &index.chunks[place]) {
                if !self.added.has(id)
                    && reader
                        .fetch(id, |other| stays[other.pack as usize])
                        .is_err()
                {
                    match reader.fetch(id, |other| !self.removed.contains(&(other.pack as usize))) {
                        Ok(chunk) => {
                            packer.put_stored(*id, reader.stored(chunk), chunk.size)?;
                            copied += u64::from(chunk.stored);
                        }
                        Err(error) => lost = lost.or(Some(error)),
                    }
                }
            }
            match lost {
                Some(error) => {
                    self.observer.problem(&error);
                    is_all = false;
                }
                None => emptied.push(number),
            }
            self.observer.advance(size(number));
            // What needs no room goes before anything that does.
            let frees_room = copied == 0
                && leaving
                    .get(done + 1)
                    .is_some_and(|&next| needed(next).next().is_some());
            let batch = self.net_freed().clamp(BATCH[0], BATCH[1]);
            if frees_room || copied >= batch || done + 1 == leaving.len() {
                packers.iter_mut().try_for_each(Packer::flush)?;
                may_remove()?;
                for number in emptied.drain(..) {
                    self.lock
                        .remove(Name::Pack(index.packs[number].name).copies())?;
                    self.removed.insert(number);
                    self.freed += size(number);
                }
                copied = 0;
            }
        }
        Ok(is_all)
    }

    /// Puts one index in the place of all the others. It has the packs that are new, and those of the old ones for which
    /// `entry` gives whether they are settled.
    pub fn replace_indexes(
        self,
        mut history: History,
        also: Option<RecordName>,
        entry: impl Fn(usize) -> Option<bool>,
    ) -> Result {
        let Repacking {
            view,
            lock,
            places,
            added,
            removed,
            ..
        } = self;
        let is_unknown = |name: &RecordName| {
            view.why_unreadable(*name).is_some() && view.is_recent(Name::Record(*name), lock.time)
        };
        let old = Vec::from_iter(
            view.files
                .records(Role::Index)
                .filter(|name| !is_unknown(name))
                .chain(also),
        );
        history.removed.extend(old.iter().map(|name| name.id));
        let kept = view
            .index
            .packs
            .iter()
            .enumerate()
            .filter(|(number, pack)| {
                !removed.contains(number) && (pack.unreadable.is_none() || pack.is_known_damaged)
            });
        let kept = kept.filter_map(|(number, pack)| {
            Some(PackEntry {
                is_settled: entry(number)?,
                ..view.index.entry(pack, &places[number])
            })
        });
        let order = view
            .next_order(SystemTime::now().into())
            .max(also.map_or(0, |name| name.order.saturating_add(1)));
        view.store
            .write_index(order, &history, kept.chain(added.into_packs()))?;
        lock.remove_records(old)
    }
}

impl View<'_> {
    /// Whether a file came so lately that the rest of what its run wrote, or of its copy, may be yet to come.
    pub(crate) fn is_recent(&self, name: Name, now: SystemTime) -> bool {
        const WEEK: u64 = 7 * 24 * 60 * 60;
        let age = self
            .files
            .named
            .get(&name)
            .and_then(|copies| now.duration_since(copies.arrived).ok());
        age.is_none_or(|age| age.as_secs() < WEEK)
    }

    /// Removes the objects and then the index of version 1, and returns the objects' bytes.
    pub(crate) fn remove_version_1(&self, lock: &Lock<'_>) -> Result<u64> {
        lock.remove(
            self.objects_of_version_1()
                .map(|(name, _)| name.to_string())
                .chain(V1_INDEX.map(String::from)),
        )?;
        Ok(self.objects_of_version_1().map(|(_, size)| size).sum())
    }

    pub(crate) fn objects_of_version_1(&self) -> impl Iterator<Item = (Name, u64)> {
        let objects = self
            .files
            .packs()
            .filter(|name| name.key == Id::VERSION_1)
            .map(Name::Pack);
        objects.map(|name| (name, self.files.sizes(name)[0].unwrap_or(0)))
    }
}
