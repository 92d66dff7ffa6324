//! What a backup makes good before it starts.

use std::collections::BTreeSet;

use crate::error::{Cause, Error, Result};
use crate::format::{Name, RecordName, Role};
use crate::id::Id;
use crate::observer::{Notice, Observer};
use crate::store::{Pack, Store, Unsound, scrub};
use crate::view::View;

/// What the next index is to say.
#[derive(Default)]
pub struct Findings {
    /// The numbers of the packs that have been found damaged, or sound again.
    pub packs: BTreeSet<usize>,
    /// The indexes that are damaged beyond mending, and so given up.
    pub indexes: Vec<Id>,
}

/// Replaces each bad copy of a file that has a sound one, and finds out what the other damage costs. It looks at the
/// files that are known to be wrong or have the wrong size, or if it `is_thorough` at all of them.
pub fn mend(view: &mut View<'_>, is_thorough: bool, observer: &dyn Observer) -> Result<Findings> {
    let store = view.store;
    let is_suspect = |name: &RecordName| {
        let [first, spare] = view.files.sizes(Name::Record(*name));
        let is_flawed = first != spare || view.flawed.iter().any(|(flawed, _)| flawed == name);
        is_thorough || is_flawed || name.role == Role::Keys
    };
    let keys = store.keys.tips.iter().filter_map(|tip| tip.name);
    for name in keys.chain(view.readable_records()).filter(is_suspect) {
        let is_news = !view.may_be_unfinished(name);
        replace_bad_copy(
            store,
            Name::Record(name),
            &store.audit(name),
            is_news.then_some(observer),
        )?;
    }
    view.tell_of_unavailable(observer);
    let mut findings = Findings::default();
    for (name, error) in view.unreadable_indexes() {
        if !matches!(
            error.cause,
            Cause::Read(_) | Cause::UnknownKey | Cause::Newer
        ) {
            observer.notice(&error.path, &Notice::Flawed(&error.cause));
            findings.indexes.push(name.id);
        }
    }

    let is_suspect = |_, pack: &Pack| is_thorough || !pack.seems_sound() && !pack.is_known_damaged;
    let found = scrub(store, &mut view.index, is_suspect, observer)?;
    if is_thorough {
        // A sound file may have been put in the place of a damaged one.
        for (number, pack) in view.index.packs.iter_mut().enumerate() {
            if std::mem::take(&mut pack.is_known_damaged) {
                findings.packs.insert(number);
            }
        }
    }
    // A prune on another machine has removed these since the listing. Were they noted as damaged, the index would say so
    // of sound packs in any copy of the vault that still has them.
    let is_gone = |unsound: &Unsound| {
        let is_missing = |fault: &Option<Error>| {
            fault
                .as_ref()
                .is_some_and(|error| matches!(error.cause, Cause::Missing))
        };
        unsound.faults.iter().all(is_missing)
    };
    for unsound in found.into_iter().filter(|unsound| !is_gone(unsound)) {
        let pack = &mut view.index.packs[unsound.pack];
        // A pack that no index has may be the last that a stopped run wrote.
        if !replace_bad_copy(
            store,
            Name::Pack(pack.name),
            &unsound.faults,
            pack.is_indexed.then_some(observer),
        )? {
            for error in unsound.faults.iter().flatten() {
                observer.notice(&error.path, &Notice::StoredAnew(&error.cause));
            }
            pack.is_known_damaged = true;
            findings.packs.insert(unsound.pack);
        }
    }
    for (number, pack) in view.index.packs.iter_mut().enumerate() {
        if is_thorough
            && let Some(error) = &pack.unreadable
            && store.keys.secret(pack.name.key).is_some()
        {
            observer.notice(&error.path, &Notice::StoredAnew(&error.cause));
            pack.is_known_damaged = true;
            findings.packs.insert(number);
        }
    }
    Ok(findings)
}

/// If just one of two copies has a fault, replaces that by the other. Returns whether it has.
fn replace_bad_copy(
    store: &Store<'_>,
    name: Name,
    faults: &[Option<Error>],
    observer: Option<&dyn Observer>,
) -> Result<bool> {
    let ([Some(error), None] | [None, Some(error)]) = faults else {
        return Ok(false);
    };
    error.ensure_permitted()?;
    store.mend(name, usize::from(faults[0].is_none()))?;
    if let Some(observer) = observer {
        observer.notice(&error.path, &Notice::Mended(&error.cause));
    }
    Ok(true)
}
