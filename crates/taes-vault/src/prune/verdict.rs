//! Which snapshots a prune removes, and what is known of those that stay.

use std::collections::BTreeSet;

use super::rules::{Keep, Prune};
use crate::error::{Cause, Error, Result};
use crate::format::Snapshot;
use crate::id::Id;
use crate::observer::Observer;
use crate::tree::{State, Survey};
use crate::view::View;

/// What becomes of each snapshot.
pub struct Verdict {
    /// The snapshots that go, readable or not.
    pub doomed: BTreeSet<Id>,
    /// The state of the worst snapshot that stays.
    pub state: State,
    /// For each place in the index, whether any snapshot needs its chunk.
    pub met: Vec<bool>,
    /// Whether no unused data is to stay, since a snapshot may have been named for a secret that it holds.
    pub is_thorough: bool,
    pub takes_recent: bool,
}

impl Verdict {
    /// Each snapshot that stays and is not whole is a problem.
    pub fn on(view: &View<'_>, job: &Prune, observer: &dyn Observer) -> Result<Verdict> {
        let named = job.remove.iter().map(|digits| view.id_starting(digits));
        let named: BTreeSet<Id> = named.collect::<Result<_>>()?;
        let mut survey = Survey::new(view.store, &view.index);
        let snapshots = Vec::from_iter(view.snapshots.iter().zip(view.states(&mut survey)));
        let kept = kept(view, job, &snapshots, &named)?;
        let all = view.snapshots.iter().map(Snapshot::id);
        let mut doomed = BTreeSet::from_iter(all.filter(|id| !kept.contains(id)));
        doomed.extend(named.iter().copied().chain(view.given_up()));

        view.tell_of_losses(observer);
        let mut worst = State::Whole;
        let mut tell = |id: Id, state: State, error: &Error| {
            if state > State::Whole && !doomed.contains(&id) {
                observer.problem(error);
                if state == State::Blind {
                    observer.problem(&view.store.error(match error.cause {
                        Cause::UnknownKey => Cause::Unreached(id),
                        _ => Cause::Unprunable(id),
                    }));
                }
                worst = worst.max(state);
            }
        };
        for (each, state) in snapshots {
            tell(
                each.id(),
                state,
                &view.store.error(Cause::Incomplete(each.id())),
            );
        }
        for (name, error) in view.unreadable_snapshots() {
            tell(name.id, State::Blind, error);
        }
        for id in view.missing() {
            tell(
                id,
                State::Blind,
                &view.store.error(Cause::SnapshotMissing(id)),
            );
        }
        Ok(Verdict {
            doomed,
            state: worst,
            met: survey.into_met(),
            is_thorough: !named.is_empty(),
            takes_recent: job.takes_recent,
        })
    }
}

/// The snapshots that the rules keep, of those that are not `named`.
fn kept(
    view: &View<'_>,
    job: &Prune,
    snapshots: &[(&Snapshot, State)],
    named: &BTreeSet<Id>,
) -> Result<BTreeSet<Id>> {
    let is_sound = |each: &Snapshot, state| state == State::Whole && !view.is_revoked(each);
    let newest = snapshots
        .iter()
        .rfind(|&&(each, state)| is_sound(each, state));
    if let Some((newest, _)) = newest.filter(|(each, _)| named.contains(&each.id())) {
        return Err(view.store.error(Cause::Newest(newest.id())));
    }
    let has_no_rule = job.keep == Keep::default();
    let last = if has_no_rule { u32::MAX } else { job.keep.last };
    let pick = |counts: &dyn Fn(&Snapshot, State) -> bool| {
        let counted = snapshots
            .iter()
            .filter(|&&(each, state)| !named.contains(&each.id()) && counts(each, state));
        Keep { last, ..job.keep }.pick(counted.map(|&(each, _)| each), &job.zone)
    };
    // A snapshot that lacks data, or may be forged, can be kept by a rule. But it takes no sound one's place there.
    let mut kept = pick(&is_sound);
    kept.extend(pick(&|each, _| !view.is_revoked(each)));
    kept.extend(pick(&|_, _| true));

    // What a later snapshot lacks of the state of version 1 may yet come back there.
    let lacks_data = snapshots
        .iter()
        .any(|&(each, state)| state > State::Whole && kept.contains(&each.id()));
    kept.extend(
        view.legacy
            .snapshot()
            .filter(|_| lacks_data)
            .map(Snapshot::id),
    );
    Ok(kept)
}
