//! Which snapshots the rules keep.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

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
/// fewer because backups have stopped. Nor does a snapshot with a wrong date take the place of one with a right date.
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
            histories
                .entry(source)
                .or_default()
                .push((each.id(), zone.to_datetime(time).date()));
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
        let mut kept = BTreeSet::new();
        for history in histories.values() {
            kept.extend(
                history
                    .iter()
                    .take(self.last.max(1) as usize)
                    .map(|&(id, _)| id),
            );
            // After a wrong clock it is not known which dates are right. So the rules apply to all, and also to those
            // that are in order with all earlier ones, and to those that are with all later ones.
            let mut by_earlier = in_order(history.iter().rev(), Date::le);
            by_earlier.reverse();
            let by_later = in_order(history.iter(), Date::ge);
            for dated in [history, &by_earlier, &by_later] {
                for (count, period) in periods {
                    let mut met = BTreeSet::new();
                    let last_ones = dated.iter().filter(|&&(_, date)| met.insert(period(date)));
                    kept.extend(last_ones.take(count as usize).map(|&(id, _)| id));
                }
            }
            // A clock that has stopped gives many nights one date.
            let recent = history.iter().take(self.daily as usize);
            kept.extend(
                recent
                    .filter(|each| !by_earlier.contains(each))
                    .map(|&(id, _)| id),
            );
        }
        kept
    }
}

/// Those whose dates `follow` on all before them.
fn in_order<'a>(
    history: impl Iterator<Item = &'a (Id, Date)>,
    follow: fn(&Date, &Date) -> bool,
) -> Vec<(Id, Date)> {
    let mut dated = Vec::from_iter(history.copied());
    dated.dedup_by(|(_, next), (_, last)| !follow(last, next));
    dated
}
