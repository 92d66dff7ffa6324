//! Removing snapshots, and then the data that no other needs.

mod packs;
mod rules;

use std::collections::BTreeSet;
use std::time::SystemTime;

use jiff::tz::TimeZone;

pub use self::rules::Keep;
use crate::error::{Cause, Error, Result};
use crate::format::{History, INDEX, Name, RecordName, Role, SNAPSHOTS, Snapshot};
use crate::id::Id;
use crate::lock::Lock;
use crate::observer::{Notice, Observer};
use crate::repack::Repacking;
use crate::store::Files;
use crate::tree::{State, Survey};
use crate::v1::Legacy;
use crate::vault::Vault;
use crate::view::View;

/// What to remove.
pub struct Prune {
    /// The rules. With none, all snapshots stay but those that are named.
    pub keep: Keep,
    /// The zone whose days, weeks, months and years the rules mean.
    pub zone: TimeZone,
    /// The first digits of the ids of snapshots that go whatever the rules say. They may be unreadable or missing.
    pub remove: Vec<String>,
    /// Whether to remove recent data that no snapshot needs too. It is what a backup that failed has left, or else part
    /// of a backup or a copy that is under way, which then fails.
    pub takes_recent: bool,
}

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

/// What becomes of each snapshot.
struct Verdict {
    /// The snapshots that go, readable or not.
    doomed: BTreeSet<Id>,
    /// That of the worst snapshot that stays.
    state: State,
    /// For each place in the index, whether any snapshot needs its chunk.
    met: Vec<bool>,
    /// Whether no unused data is to stay, since a snapshot may have been named for a secret that it holds.
    is_thorough: bool,
    takes_recent: bool,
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
            let verdict = view.judge(job, observer)?;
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
        let verdict = view.judge(job, observer)?;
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
    fn judge(&self, job: &Prune, observer: &dyn Observer) -> Result<Verdict> {
        let named: BTreeSet<Id> = job
            .remove
            .iter()
            .map(|digits| self.id_starting(digits))
            .collect::<Result<_>>()?;
        let mut survey = Survey::new(self.store, &self.index);
        let states = self.states(&mut survey);

        let whole = || {
            self.snapshots
                .iter()
                .zip(&states)
                .filter(|&(each, &state)| state == State::Whole && !self.is_revoked(each))
                .map(|(each, _)| each)
        };
        if let Some(newest) = whole()
            .next_back()
            .filter(|newest| named.contains(&newest.id()))
        {
            return Err(self.store.error(Cause::Newest(newest.id())));
        }
        let is_unnamed = |each: &&Snapshot| !named.contains(&each.id());
        let keep = if job.keep == Keep::default() {
            Keep {
                last: u32::MAX,
                ..job.keep
            }
        } else {
            job.keep
        };
        let mut kept = keep.pick(self.trusted().filter(is_unnamed), &job.zone);
        kept.extend(keep.pick(whole().filter(is_unnamed), &job.zone));
        // Those under a key that has been given up may be forged, so they too never take the place of another.
        let all = keep.pick(self.snapshots.iter().filter(is_unnamed), &job.zone);
        kept.extend(
            self.snapshots
                .iter()
                .filter(|each| self.is_revoked(each) && all.contains(&each.id()))
                .map(Snapshot::id),
        );
        // What a later snapshot lacks of the state of version 1 may yet come back there.
        let lacks_data = self
            .snapshots
            .iter()
            .zip(&states)
            .any(|(each, &state)| kept.contains(&each.id()) && state != State::Whole);
        kept.extend(
            self.legacy
                .snapshot()
                .filter(|_| lacks_data)
                .map(Snapshot::id),
        );
        let unkept = self
            .snapshots
            .iter()
            .map(Snapshot::id)
            .filter(|id| !kept.contains(id));
        let doomed =
            BTreeSet::from_iter(unkept.chain(named.iter().copied()).chain(self.given_up()));

        self.tell_of_losses(observer);
        let mut state = State::Whole;
        let mut tell = |id: Id, its: State, error: &Error| {
            if !doomed.contains(&id) && its != State::Whole {
                observer.problem(error);
                if its == State::Blind {
                    observer.problem(&self.store.error(Cause::Unprunable(id)));
                }
                state = state.max(its);
            }
        };
        self.snapshots.iter().zip(states).for_each(|(each, its)| {
            tell(
                each.id(),
                its,
                &self.store.error(Cause::Incomplete(each.id())),
            )
        });
        self.unreadable_snapshots()
            .for_each(|(name, error)| tell(name.id, State::Blind, error));
        self.missing().for_each(|id| {
            tell(
                id,
                State::Blind,
                &self.store.error(Cause::SnapshotMissing(id)),
            )
        });
        Ok(Verdict {
            doomed,
            state,
            met: survey.into_met(),
            is_thorough: !named.is_empty(),
            takes_recent: job.takes_recent,
        })
    }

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
        let kept = self
            .staying(verdict)
            .filter(|each| each.name.key != Id::VERSION_1);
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
            !verdict.doomed.contains(&name.id)
                && self.unreadable.iter().any(|(other, _)| other == name)
        };
        // Those that a full rekey has written again go too.
        let going = self
            .files
            .records(Role::Snapshot)
            .filter(|name| !staying.contains(name) && !is_unreadable(name));
        lock.remove(going.flat_map(|name| Name::Record(name).copies()))?;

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
            observer.notice(&self.store.storage.path(""), &Notice::NoRoom(plan.room));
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
                    self.store
                        .read_record(name, |input| {
                            History::decode(input).map(|history| history.present)
                        })
                        .is_ok_and(|(present, _)| !present.is_disjoint(doomed))
                };
                lock.remove(
                    self.files
                        .records(Role::Index)
                        .filter(names_any)
                        .flat_map(|name| Name::Record(name).copies()),
                )
                .map(|()| None)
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
        now.named
            .keys()
            .all(is_known)
            .then_some(())
            .ok_or_else(|| self.store.error(Cause::Overtaken))
    }
}

/// Whether there was room for a step that the vault can do without.
fn or_no_room(result: Result) -> Result<bool> {
    match result {
        Err(error) if error.is_no_room() => Ok(false),
        result => result.map(|()| true),
    }
}
