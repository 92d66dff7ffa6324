//! Choosing among a vault's snapshots.

use std::collections::BTreeSet;

use taes_tree::Time;

use super::View;
use crate::error::{Cause, Result};
use crate::format::{RecordName, Snapshot, Source};
use crate::id::Id;
use crate::observer::{Notice, Observer};

/// A choice of snapshot.
#[derive(Clone, Debug, Default)]
pub enum At {
    /// The one that was made last.
    #[default]
    Newest,
    /// The one whose id starts with these hex digits.
    Id(String),
    /// The last one that began by this time. It is an error if a wrong clock leaves that in doubt.
    Time(Time),
}

impl View<'_> {
    /// Picks a snapshot. It is a problem if one that cannot be read may be the right one.
    pub fn choose(&self, at: &At, observer: &dyn Observer) -> Result<&Snapshot> {
        self.choose_of(None, at, observer)
    }

    /// The same among those of one source, if that is given.
    pub(crate) fn choose_of(
        &self,
        source: Option<&Source>,
        at: &At,
        observer: &dyn Observer,
    ) -> Result<&Snapshot> {
        let time = match at {
            At::Id(digits) => return self.with_id(self.id_starting(digits)?, observer),
            At::Newest => None,
            At::Time(time) => Some(*time),
        };
        let is_due = |each: &&Snapshot| {
            time.is_none_or(|time| each.time <= time)
                && source
                    .zip(each.source.as_ref())
                    .is_none_or(|(wanted, its)| wanted == its)
        };
        // Without a time all keys are equal, and `max_by_key` takes the last.
        let when = |each: &&Snapshot| time.map(|_| each.time);
        let chosen = self.trusted().filter(is_due).max_by_key(when);
        if let Some((chosen, time)) = chosen.zip(time) {
            self.ensure_dated(chosen, time)?;
        }
        let vault = &self.store.path();
        if let Some(passed) = self
            .snapshots
            .iter()
            .filter(is_due)
            .max_by_key(when)
            .filter(|each| time.is_some() && self.is_revoked(each))
        {
            observer.notice(vault, &Notice::Revoked(passed.id()));
        }
        let has_others = |its: &&Source| {
            source.is_none()
                && self
                    .trusted()
                    .any(|each| each.source.as_ref().is_some_and(|other| other != *its))
        };
        if let Some(its) = chosen
            .and_then(|chosen| chosen.source.as_ref())
            .filter(has_others)
        {
            observer.notice(vault, &Notice::OneOfSeveral(its));
        }

        let orders = chosen.map_or(0, |chosen| chosen.name.order)
            ..=time.map_or(u64::MAX, RecordName::order_at);
        let rivals = self
            .unreadable_snapshots()
            .filter(|(name, _)| orders.contains(&name.order));
        rivals.for_each(|(_, error)| observer.problem(error));
        // An index comes just after its snapshot, so one that is later than the chosen snapshot's may name a later one.
        let has_later = |chosen: &Snapshot| {
            self.readable_records()
                .any(|name| name.order > chosen.name.order.saturating_add(1))
        };
        if time.is_none() && chosen.is_none_or(has_later) {
            self.missing()
                .for_each(|id| observer.problem(&self.store.error(Cause::SnapshotMissing(id))));
        }
        let is_empty = self.snapshots.is_empty() && self.unavailable().is_empty();
        chosen.ok_or_else(|| {
            self.store.error(if is_empty {
                Cause::Empty
            } else {
                Cause::NoSuchSnapshot
            })
        })
    }

    fn with_id(&self, id: Id, observer: &dyn Observer) -> Result<&Snapshot> {
        self.unreadable_snapshots()
            .filter(|(name, _)| name.id == id)
            .for_each(|(_, error)| observer.problem(error));
        self.snapshots
            .iter()
            .find(|each| each.id() == id)
            .ok_or_else(|| self.store.error(Cause::SnapshotMissing(id)))
    }

    /// The one snapshot whose id starts with these digits, of all that are there or should be.
    pub(crate) fn id_starting(&self, digits: &str) -> Result<Id> {
        let digits = digits.to_ascii_lowercase();
        let all = self
            .snapshots
            .iter()
            .map(Snapshot::id)
            .chain(self.unavailable())
            .chain(self.gone());
        let fitting = BTreeSet::from_iter(all.filter(|id| id.to_string().starts_with(&digits)));
        match (fitting.first(), fitting.len()) {
            (Some(&id), 1) => Ok(id),
            (Some(_), _) => Err(self.store.error(Cause::AmbiguousSnapshot)),
            (None, _) => Err(self.store.error(Cause::NoSuchSnapshot)),
        }
    }
}
