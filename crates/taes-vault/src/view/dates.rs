//! Snapshots whose dates are out of order, because a clock was wrong. The order in which they were made is never in doubt.

use std::time::SystemTime;

use taes_tree::Time;

use super::View;
use crate::error::{Cause, Result};
use crate::format::{Snapshot, Source};
use crate::observer::{Notice, Observer};

const DAY: i64 = 24 * 60 * 60;

impl View<'_> {
    /// Other sources may have other clocks.
    fn history_of<'s>(&'s self, source: Option<&'s Source>) -> impl Iterator<Item = &'s Snapshot> {
        self.trusted()
            .filter(move |each| each.source.as_ref() == source)
    }

    /// Tells if a backup that begins `now` would be dated before an earlier one.
    pub(crate) fn tell_of_clock(&self, source: &Source, now: Time, observer: &dyn Observer) {
        let latest = self.history_of(Some(source)).max_by_key(|each| each.time);
        if let Some(latest) = latest.filter(|latest| latest.time > now) {
            observer.notice(&self.store.path(), &Notice::ClockBehind(latest.id()));
        }
    }

    /// Fails if the snapshot that has the latest date by `time` may not be the last that was made by then.
    pub(super) fn ensure_dated(&self, chosen: &Snapshot, time: Time) -> Result {
        let history = || self.history_of(chosen.source.as_ref());
        // A date that is yet to come is the wrong one, unless the time that is asked for shows this clock to be behind.
        let now = Time::from(SystemTime::now());
        let is_wrong = |each: &Snapshot| each.time > now && time.seconds <= now.seconds + DAY;
        let mut before = history().take_while(|each| each.id() != chosen.id());
        let after = history().skip_while(|each| each.id() != chosen.id()).nth(1);
        let (first, second) = match (
            before.find(|each| each.time > time && !is_wrong(each)),
            after,
        ) {
            (Some(before), _) => (before, chosen),
            (None, Some(after)) if after.time < chosen.time => (chosen, after),
            _ => return Ok(()),
        };
        Err(self.store.error(Cause::OutOfOrder(first.id(), second.id())))
    }
}
