//! Checking the vault's own files.

use std::collections::BTreeSet;

use crate::error::{Cause, Error, Result};
use crate::format::{Class, Name, RecordName, Role, Snapshot};
use crate::id::Id;
use crate::observer::{Notice, Observer};
use crate::store::{Index, Pack, Store, V1_INDEX, scrub};
use crate::tree::Survey;
use crate::v1::Legacy;
use crate::view::View;

impl View<'_> {
    /// Checks all but the packs' contents.
    pub(super) fn check_records(&self, observer: &dyn Observer) {
        let (store, keys) = (self.store, &self.store.keys);
        for &(name, ref why) in &keys.foreign {
            let path = store.storage.path(&Name::Record(name).to_string());
            let is_earlier = keys.newest().is_some_and(|ours| ours.order > name.order);
            match is_earlier {
                true => observer.notice(&path, &Notice::Flawed(&Cause::UnknownKey)),
                false if !matches!(why.cause, Cause::Secret(_)) => observer.problem(why),
                false if name.order == 0 => observer.problem(&Cause::OtherVault.at(path)),
                false => observer.problem(&Cause::Rekeyed.at(path)),
            }
        }
        let needed = BTreeSet::from_iter(
            keys.tips
                .iter()
                .filter_map(|tip| tip.name)
                .chain(self.readable_records())
                .chain(self.unreadable.iter().map(|(name, _)| *name)),
        );
        store.budget.share(needed.iter(), |names| {
            names.for_each(|&name| self.check_record(name, observer))
        });
        for flaw in self.legacy.flaws() {
            match flaw.is_from_a_kill {
                true => observer.notice(&flaw.error.path, &Notice::Flawed(&flaw.error.cause)),
                false => observer.problem(&flaw.error),
            }
        }
        if let Legacy::Unreadable(error) = &self.legacy {
            observer.problem(error);
        }

        if self.seen.has_lost_key(keys) && keys.foreign.is_empty() {
            observer.problem(&store.error(Cause::KeyGone));
        }
        let lost = self
            .missing()
            .map(Cause::SnapshotMissing)
            .chain(self.gone().map(Cause::SnapshotGone));
        lost.for_each(|cause| observer.problem(&store.error(cause)));
        self.tell_of_revoked(observer);

        let objects = BTreeSet::from_iter(
            self.legacy
                .index()
                .into_iter()
                .flat_map(|index| &index.packs)
                .map(|pack| pack.name),
        );
        let is_leftover = |name: Name| match name {
            Name::Record(name) => {
                !needed.contains(&name) && (name.role != Role::Keys || keys.is_superseded(name))
            }
            Name::Pack(name) => name.key == Id::VERSION_1 && !objects.contains(&name),
        };
        let leftovers = self
            .files
            .named
            .iter()
            .filter(|(name, _)| is_leftover(**name));
        let leftovers = leftovers
            .flat_map(|(_, copies)| copies.sizes)
            .flatten()
            .count();
        let of_version_1 = matches!(self.legacy, Legacy::Replaced).then_some(V1_INDEX.len());
        if let count @ 1.. = leftovers + of_version_1.unwrap_or(0) {
            observer.notice(&store.path(), &Notice::Leftovers(count));
        }
        for name in &self.files.strangers {
            observer.notice(&store.storage.path(name), &Notice::Stranger);
        }
    }

    pub(super) fn check_record(&self, name: RecordName, observer: &dyn Observer) {
        let faults = self.store.audit(name);
        match (&faults, self.why_unreadable(name)) {
            ([Some(first), None], None) if self.may_be_unfinished(name) => {
                observer.notice(&first.path, &Notice::Unfinished)
            }
            // Both copies authenticate, and cannot be decoded.
            ([None, None], Some(error)) => observer.problem(error),
            _ => faults
                .iter()
                .flatten()
                .for_each(|error| observer.problem(error)),
        }
    }
}

/// Reads the packs that these snapshots need, or all of them.
pub fn check_packs(
    store: &Store<'_>,
    index: &mut Index,
    snapshots: &[&Snapshot],
    is_all: bool,
    observer: &dyn Observer,
) -> Result {
    let mut survey = Survey::new(store, index);
    for each in snapshots {
        survey.of(each.root.pieces());
    }
    let met = survey.into_met();
    let mut is_needed = vec![false; index.packs.len()];
    // For each pack, whether it has a needed listing that no sound pack has.
    let mut is_sole = vec![false; index.packs.len()];
    for (chunk, _) in index.chunks.iter().zip(&met).filter(|&(_, met)| *met) {
        is_needed[chunk.pack as usize] = true;
        if index.pack_of(chunk).name.class == Class::Lists {
            let mut copies = index.copies(&chunk.id).iter();
            is_sole[chunk.pack as usize] |= copies.all(|copy| !index.pack_of(copy).seems_sound());
        }
    }

    // Damage that a backup has made good, as far as it could, is no news. What it still costs is told with the entries.
    let tell = |error: &Error, is_news: bool| match is_news {
        true => observer.problem(error),
        false => observer.notice(&error.path, &Notice::Flawed(&error.cause)),
    };
    for unsound in scrub(
        store,
        index,
        |number, _: &Pack| is_all || is_needed[number],
        observer,
    )? {
        let pack = &index.packs[unsound.pack];
        // A run that is stopped as it writes or removes a pack of listings leaves the spare alone.
        let is_unfinished = match &unsound.faults[..] {
            [Some(first), None] => matches!(first.cause, Cause::Missing) && !is_sole[unsound.pack],
            _ => false,
        };
        for error in unsound.faults.iter().flatten() {
            tell(error, !pack.is_known_damaged && !is_unfinished);
        }
    }
    let mut is_missed = vec![false; index.packs.len()];
    for (chunk, _) in index
        .chunks
        .iter()
        .zip(met)
        .filter(|&(chunk, met)| met && chunk.is_lost)
    {
        is_missed[chunk.pack as usize] |= index.copies(&chunk.id).iter().all(|copy| copy.is_lost);
    }
    for (pack, is_missed) in index.packs.iter().zip(is_missed) {
        match &pack.unreadable {
            Some(error) if is_all => tell(error, !pack.is_known_damaged),
            None if !pack.is_present() && (is_missed || is_all && pack.length > 0) => tell(
                &store.fault(Name::Pack(pack.name), 0, Cause::Missing),
                is_missed,
            ),
            _ => {}
        }
    }
    Ok(())
}
