//! Removing snapshots, and then the data that no other needs.

mod packs;
mod rules;
mod verdict;

use std::collections::BTreeSet;
use std::time::SystemTime;

pub use self::rules::{Keep, Prune};
use self::verdict::Verdict;
use crate::error::{Cause, Result};
use crate::format::{History, INDEX, Name, RecordName, Role, SNAPSHOTS, Snapshot};
use crate::id::Id;
use crate::lock::Lock;
use crate::observer::{Notice, Observer};
use crate::repack::Repacking;
use crate::store::Files;
use crate::tree::State;
use crate::v1::Legacy;
use crate::vault::Vault;
use crate::view::View;

/// What a prune has done, or would do.
#[derive(Debug, Default)]
pub struct Pruned {
    /// The snapshots that stay, the oldest first.
    pub kept: Vec<Snapshot>,
    /// Those that go.
    pub removed: Vec<Snapshot>,
    /// The bytes by which the packs shrink. For a preview it is an estimate.
    pub freed: u64,
    /// The bytes of recent data that no snapshot needs yet, which stay.
    pub spared: u64,
}

impl Vault<'_> {
    /// Removes the snapshots that no rule keeps, and the data that only they needed. It needs no free room.
    ///
    /// A snapshot that lacks data is a problem, and never takes the place of a whole one in a rule. While it is not known
    /// what some snapshot needs, no data is removed.
    pub fn prune(&self, job: &Prune, observer: &dyn Observer) -> Result<Pruned> {
        self.ensure_prunable(job)?;
        let lock = Lock::take(&self.store)?;
        lock.during(|| {
            let view = View::load(&self.store, &self.options)?;
            let verdict = Verdict::on(&view, job, observer)?;
            let mut pruned = view.outcome(&verdict);
            if self.store.keys.newest().is_some() {
                (pruned.freed, pruned.spared) = view.carry_out(&verdict, &lock, observer)?;
            }
            Ok(pruned)
        })
    }

    /// What [`prune`](Self::prune) would do.
    pub fn preview_prune(&self, job: &Prune, observer: &dyn Observer) -> Result<Pruned> {
        self.ensure_prunable(job)?;
        let view = self.view()?;
        let verdict = Verdict::on(&view, job, observer)?;
        let plan = view.plan(&verdict, &view.index.by_pack(), SystemTime::now());
        let of_version_1: u64 = view
            .objects_of_version_1()
            .map(|(_, size)| size)
            .filter(|_| view.is_done_with_version_1(&verdict))
            .sum();
        Ok(Pruned {
            freed: plan.as_ref().map_or(0, |plan| plan.freed + of_version_1),
            spared: plan.map_or(0, |plan| plan.awaiting),
            ..view.outcome(&verdict)
        })
    }

    fn ensure_prunable(&self, job: &Prune) -> Result {
        match job.keep == Keep::default() && job.remove.is_empty() {
            true => Err(self.store.error(Cause::NoRule)),
            false => self.ensure_writable(),
        }
    }
}

impl View<'_> {
    fn outcome(&self, verdict: &Verdict) -> Pruned {
        let (removed, kept) = self
            .snapshots
            .iter()
            .cloned()
            .partition(|each| verdict.doomed.contains(&each.id()));
        Pruned {
            kept,
            removed,
            freed: 0,
            spared: 0,
        }
    }

    fn staying<'s>(&'s self, verdict: &'s Verdict) -> impl Iterator<Item = &'s Snapshot> {
        self.snapshots
            .iter()
            .filter(|each| !verdict.doomed.contains(&each.id()))
    }

    fn plan(&self, verdict: &Verdict, places: &[Vec<u32>], now: SystemTime) -> Option<packs::Plan> {
        let kept = self.staying(verdict).filter(|each| !each.is_version_1());
        (verdict.state < State::Blind).then(|| packs::plan(self, places, verdict, kept, now))
    }

    /// The files of version 1 stay while they might be all that a snapshot has of some data.
    fn is_done_with_version_1(&self, verdict: &Verdict) -> bool {
        let is_doomed = self
            .legacy
            .snapshot()
            .is_some_and(|old| verdict.doomed.contains(&old.id()));
        is_doomed || matches!(self.legacy, Legacy::Replaced) && verdict.state == State::Whole
    }

    /// Returns the bytes that it has freed, and those that it has spared.
    fn carry_out(
        &self,
        verdict: &Verdict,
        lock: &Lock<'_>,
        observer: &dyn Observer,
    ) -> Result<(u64, u64)> {
        let intent = self.announce(&verdict.doomed, lock)?;
        // These go before the snapshot that stands for them, or their state would show again.
        let of_version_1 = if self.is_done_with_version_1(verdict) {
            self.remove_version_1(lock)?
        } else {
            0
        };
        let staying = BTreeSet::from_iter(self.staying(verdict).map(|each| each.name));
        let is_unreadable = |name: &RecordName| {
            !verdict.doomed.contains(&name.id) && self.why_unreadable(*name).is_some()
        };
        // Those that a full rekey has written again go too.
        let going = self
            .files
            .records(Role::Snapshot)
            .filter(|name| !staying.contains(name) && !is_unreadable(name));
        lock.remove_records(going)?;

        let mut repacking = Repacking::new(self, lock, observer);
        let Some(plan) = self.plan(verdict, &repacking.places, lock.time) else {
            return Ok((of_version_1, 0));
        };

        lock.remove(self.store.keys.superseded())?;
        let emptied = repacking.empty(
            &plan.leaving,
            |place| plan.needed[place],
            || self.ensure_nothing_arrived(intent),
        );
        let has_room = or_no_room(emptied.map(drop))?;

        let freed = repacking.net_freed() + of_version_1;
        let is_missed = Vec::from_iter(repacking.places.iter().map(|places| {
            places.iter().any(|&place| {
                plan.needed[place as usize]
                    && !self
                        .index
                        .has(self.store, &self.index.chunks[place as usize].id)
            })
        }));
        let entry = |number: usize| {
            (self.index.packs[number].is_present() || is_missed[number])
                .then_some(!plan.spared[number])
        };
        let is_tidy = verdict.doomed.is_empty()
            && plan.leaving.is_empty()
            && self.files.records(Role::Index).count() == 1;
        let history = History {
            present: staying
                .iter()
                .filter(|name| name.key != Id::VERSION_1)
                .map(|name| name.id)
                .collect(),
            removed: &self.history.removed | &verdict.doomed,
        };
        let is_indexed = is_tidy || or_no_room(repacking.replace_indexes(history, intent, entry))?;
        if !has_room && freed < plan.freed / 2 {
            observer.problem(&self.store.error(Cause::NoRoom(plan.room)));
        } else if !(is_indexed && has_room) {
            observer.notice(&self.store.path(), &Notice::NoRoom(plan.room));
        }
        Ok((freed, plan.awaiting))
    }

    /// Notes which snapshots are to go, so that they are not missed if the run is stopped. Where there is no room for
    /// that, it removes the indexes that would miss them.
    fn announce(&self, doomed: &BTreeSet<Id>, lock: &Lock<'_>) -> Result<Option<RecordName>> {
        if doomed.is_empty() {
            return Ok(None);
        }
        let history = History {
            removed: doomed.clone(),
            ..History::default()
        };
        match self.store.write_index(
            self.next_order(SystemTime::now().into()),
            &history,
            std::iter::empty(),
        ) {
            Err(error) if error.is_no_room() => {
                let names_any = |&name: &RecordName| {
                    let read = self
                        .store
                        .read_record(name, |input| Ok(History::decode(input)?.present));
                    read.is_ok_and(|(present, _)| !present.is_disjoint(doomed))
                };
                lock.remove_records(self.files.records(Role::Index).filter(names_any))?;
                Ok(None)
            }
            written => written.map(Some),
        }
    }

    /// Fails if a snapshot, or an index that may tell of one, has come since the view was loaded.
    fn ensure_nothing_arrived(&self, intent: Option<RecordName>) -> Result {
        let now = Files::list(self.store.storage, &[INDEX, SNAPSHOTS])?;
        let is_known = |name: &Name| {
            self.files.named.contains_key(name) || intent.map(Name::Record) == Some(*name)
        };
        match now.named.keys().all(is_known) {
            true => Ok(()),
            false => Err(self.store.error(Cause::Overtaken)),
        }
    }
}

/// Whether there was room for a step that the vault can do without.
fn or_no_room(result: Result) -> Result<bool> {
    match result {
        Err(error) if error.is_no_room() => Ok(false),
        result => result.map(|()| true),
    }
}
