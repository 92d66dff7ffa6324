//! Which snapshots the rules keep.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use taes_tree::Time;

use crate::format::{Snapshot, Source};
use crate::id::Id;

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

/// Rules for the snapshots to keep. One stays if any rule keeps it, and each source has a history of its own.
///
/// A rule for a period keeps the newest snapshot in each of so many periods, of those that have any. So it never keeps
/// fewer because backups have stopped. Since a clock can be wrong, a snapshot gives way only to those that were made
/// after it, are dated after it, and are not dated in the future.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keep {
    /// So many of the newest.
    pub last: u32,
    /// So many days.
    pub daily: u32,
    /// So many weeks, from Monday to Sunday.
    pub weekly: u32,
    /// So many months.
    pub monthly: u32,
    /// So many years.
    pub yearly: u32,
}

/// Gives the year and the number of the period that a date lies in.
type Period = fn(Date) -> (i16, i16);

impl Keep {
    /// Those that it keeps of these snapshots, which come oldest first. The newest of each source is always among them.
    pub(super) fn pick<'a>(
        &self,
        snapshots: impl DoubleEndedIterator<Item = &'a Snapshot>,
        zone: &TimeZone,
    ) -> BTreeSet<Id> {
        let (mut histories, mut source) = (BTreeMap::<Option<&Source>, Vec<_>>::new(), None);
        for each in snapshots.rev() {
            // The state of a version 1 vault belongs with the snapshot that followed it.
            source = each.source.as_ref().or(source);
            let time = Timestamp::from_second(each.time.seconds).unwrap_or_default();
            histories.entry(source).or_default().push((
                each.id(),
                each.time,
                zone.to_datetime(time).date(),
            ));
        }
        let periods: [(u32, Period); 4] = [
            (self.daily, |date| (date.year(), date.day_of_year())),
            (self.weekly, |date| {
                (
                    date.iso_week_date().year(),
                    date.iso_week_date().week().into(),
                )
            }),
            (self.monthly, |date| (date.year(), date.month().into())),
            (self.yearly, |date| (date.year(), 0)),
        ];
        let (mut kept, now) = (BTreeSet::new(), Time::from(SystemTime::now()));
        for history in histories.values() {
            let newest = history.iter().take(self.last.max(1) as usize);
            kept.extend(newest.map(|&(id, ..)| id));
            // The future begins after the last backup that is not dated later than now.
            let mut times = history.iter().map(|&(_, time, _)| time);
            let present = times.find(|&time| time <= now);
            for (count, period) in periods {
                // The latest time in each period, of the snapshots that were made after the one at hand.
                let mut latest = BTreeMap::new();
                for &(id, time, date) in history {
                    let (period, count) = (period(date), count as usize);
                    if latest.get(&period).is_some_and(|&later| later > time) {
                        continue;
                    }
                    let later = latest.range((Excluded(period), Unbounded));
                    if later.take(count).count() < count {
                        kept.insert(id);
                    }
                    if Some(time) <= present {
                        latest.insert(period, time);
                    }
                }
            }
            // A clock that starts afresh gives many nights one date.
            for (place, &(id, _, date)) in history.iter().enumerate().take(self.daily as usize) {
                if history[place..].iter().any(|&(.., before)| before > date) {
                    kept.insert(id);
                }
            }
        }
        kept
    }
}
