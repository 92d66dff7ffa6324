//! Giving a vault a new key, for new secrets.

use std::collections::BTreeSet;

use taes_file::sealed::{Sealer, Secret};

use crate::error::Result;
use crate::format::{History, RecordName, Role, Snapshot};
use crate::id::Id;
use crate::lock::Lock;
use crate::memory::Seen;
use crate::observer::Observer;
use crate::repack::Repacking;
use crate::store::Keyring;
use crate::v1::{self, Legacy};
use crate::vault::Vault;
use crate::view::View;

impl Vault<'_> {
    /// Starts a new key for all that is written from now on. The `new` secrets reach it and all earlier keys, and the old
    /// ones no longer open the vault. If the run is stopped, the new ones or the old ones do, and it can be repeated.
    ///
    /// If it is `full`, everything is also written again under the new key, and the earlier keys are no longer trusted.
    /// Returns whether that was done. It is not if anything cannot be read, which is then a problem.
    pub fn rekey(mut self, new: &Secret, full: bool, observer: &dyn Observer) -> Result<bool> {
        let (storage, lock) = (self.store.storage, Lock::take(&self.store)?);
        lock.during(|| {
            if !self.store.keys.foreign.is_empty()
                || self.store.keys.ring.get(Id::VERSION_1).is_some()
            {
                // A run that was stopped may have left a key for the new secrets.
                self.store.keys =
                    Keyring::open(storage, &[self.secret, new], self.options.backend)?;
            }
            if self.store.keys.foreign.is_empty() {
                self.ensure_remembered_key()?;
            }
            let seen = View::load(&self.store, &self.options)?.to_remember();
            self.add_key(new, None)?;
            let is_rewritten = full && self.rewrite(&lock, observer)?;
            if is_rewritten {
                // Until now the earlier keys had to stay trusted, in case the run was stopped.
                self.add_key(new, Some(self.store.keys.current()))?;
            }
            self.options
                .remember(&self.store.keys, Seen { rekeys: 0, ..seen });
            lock.remove(self.store.keys.superseded())?;
            Ok(is_rewritten)
        })
    }

    /// Adds a key for these secrets, and gives up all before it but the one that is `spared`, if there is one.
    fn add_key(&mut self, secret: &Secret, spared: Option<Id>) -> Result {
        let last = self.store.keys.listed.iter().map(|name| name.order).max();
        let order = last.unwrap_or(0).saturating_add(1);
        let is_revoked = |key| spared.is_some_and(|spared| key != spared);
        self.store.keys.add(
            self.store.storage,
            order,
            |label| Sealer::labelled(secret, label),
            is_revoked,
        )
    }

    /// Puts all packs, snapshots and indexes under the current key. Returns whether nothing had to be left.
    fn rewrite(&self, lock: &Lock<'_>, observer: &dyn Observer) -> Result<bool> {
        let (store, key, mut is_all) = (&self.store, self.store.keys.current(), true);
        let mut view = View::load(store, &self.options)?;
        if let Some(old) = view
            .legacy
            .snapshot()
            .filter(|old| store.keys.trusts(old.name.key))
        {
            let converted = v1::convert(store, &view.index, (old, view.index_of(old)), observer)?;
            for error in &converted.faults {
                observer.problem(error);
            }
            drop(view);
            view = View::load(store, &self.options)?;
        }
        let unreadable_packs = view
            .index
            .packs
            .iter()
            .filter(|pack| !pack.is_known_damaged)
            .filter_map(|pack| pack.unreadable.as_ref());
        let of_version_1 = match &view.legacy {
            Legacy::Unreadable(error) => Some(error),
            _ => None,
        };
        for error in view
            .unreadable_snapshots()
            .map(|(_, error)| error)
            .chain(unreadable_packs)
            .chain(of_version_1)
        {
            observer.problem(error);
            is_all = false;
        }
        is_all &= view.trusted().all(|each| !each.is_version_1());

        // Every chunk is copied, needed or not: a snapshot that needs it may be on its way from another copy.
        let packs = view.index.packs.iter().enumerate();
        let leaving = packs.filter(|(_, pack)| {
            pack.name.key != key && pack.is_present() && pack.unreadable.is_none()
        });
        let mut repacking = Repacking::new(&view, lock, observer);
        is_all &= repacking.empty(
            &Vec::from_iter(leaving.map(|(number, _)| number)),
            |_| true,
            || Ok(()),
        )?;

        let snapshots = Vec::from_iter(view.trusted().filter(|each| !each.is_version_1()));
        for each in snapshots.iter().filter(|each| each.name.key != key) {
            store.write_snapshot(&Snapshot {
                name: RecordName { key, ..each.name },
                ..(*each).clone()
            })?;
        }
        let ids = BTreeSet::from_iter(snapshots.iter().map(|each| each.id()));
        let replaced = view
            .files
            .records(Role::Snapshot)
            .filter(|name| name.key != key && ids.contains(&name.id));
        lock.remove_records(replaced)?;
        let history = History {
            present: view.missing().chain(ids).collect(),
            removed: view
                .history
                .removed
                .iter()
                .copied()
                .chain(view.given_up())
                .collect(),
        };
        repacking.replace_indexes(history, None, |number| {
            Some(view.index.packs[number].is_settled)
        })?;
        if is_all && matches!(view.legacy, Legacy::Replaced) {
            view.remove_version_1(lock)?;
        }
        Ok(is_all)
    }
}
