//! The lock of a run that removes files. It lies in the vault, so that other machines see it.
//!
//! A backup takes none. It looks for one after it has written its snapshot, and then checks that its packs are still
//! there. A prune looks for new snapshots after it has taken the lock. So one of the two always sees the other.

use std::io::ErrorKind;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use taes_file::pipeline::lock;

use crate::error::{Cause, Result};
use crate::format::{INDEX, KEYS, Name, RecordName, Role};
use crate::id::Id;
use crate::storage::{Listed, Purpose, Storage};
use crate::store::{Files, Store};

/// How often a run renews its lock.
const RENEWAL: Duration = Duration::from_secs(5 * 60);
/// A run that has not renewed it for this long, as on a machine that was asleep, removes nothing more.
const VALIDITY: Duration = Duration::from_secs(15 * 60);
/// After this long, others take it for dead.
const LAPSE: Duration = Duration::from_secs(30 * 60);

/// Keeps other runs on this machine from a conflicting use.
pub fn hold(storage: &dyn Storage, purpose: Purpose) -> Result<Box<dyn Sync + '_>> {
    storage.hold(purpose).map_err(|error| match error.kind() {
        ErrorKind::WouldBlock => Cause::Tree(taes_tree::Error::Busy).at(storage.path("")),
        _ => Cause::Write(error).at(storage.path("")),
    })
}

/// The prefix of the lock files of all runs that [`hold`] keeps apart from this one. Any such file is a dead run's.
fn own_prefix(storage: &dyn Storage) -> Option<String> {
    Some(Files::lock_name(
        &Id::derived("taes vault 2 scope of a lock", &storage.scope()?).to_string(),
    ))
}

/// Fails if one of these `locks` may be that of a live run.
fn ensure_dead<'a>(
    storage: &dyn Storage,
    locks: impl IntoIterator<Item = &'a Listed>,
    now: SystemTime,
) -> Result {
    let is_live = |file: &&Listed| {
        let has_lapsed = now
            .duration_since(file.arrived)
            .is_ok_and(|age| age > LAPSE);
        !has_lapsed && !own_prefix(storage).is_some_and(|prefix| file.name.starts_with(&prefix))
    };
    locks.into_iter().find(is_live).map_or(Ok(()), |file| {
        Err(Cause::Locked.at(storage.path(&file.name)))
    })
}

/// Fails if the vault has gained keys since it was opened.
fn ensure_same_keys(store: &Store<'_>, files: &Files) -> Result {
    match files
        .records(Role::Keys)
        .all(|name| store.keys.listed.contains(&name))
    {
        true => Ok(()),
        false => Err(store.error(Cause::Overtaken)),
    }
}

/// Fails if a prune or a rekey is under way, or a rekey has come since the vault was opened.
pub fn ensure_undisturbed(store: &Store<'_>) -> Result {
    let files = Files::list(store.storage, &[KEYS])?;
    ensure_dead(store.storage, &files.locks, SystemTime::now())?;
    ensure_same_keys(store, &files)
}

pub struct Lock<'a> {
    storage: &'a dyn Storage,
    prefix: String,
    /// Each renewal is a further file. Were the one before removed, a listing could miss both.
    files: Mutex<Vec<String>>,
    renewed: Mutex<SystemTime>,
    /// When it was taken, by the storage's clock.
    pub time: SystemTime,
    _held: Box<dyn Sync + 'a>,
}

impl<'a> Lock<'a> {
    pub fn take(store: &Store<'a>) -> Result<Lock<'a>> {
        let (storage, now) = (store.storage, SystemTime::now());
        let _held = hold(storage, Purpose::Remove)?;
        let prefix = own_prefix(storage).unwrap_or_else(|| Files::lock_name(""));
        let mut taken = Lock {
            storage,
            prefix,
            files: Mutex::default(),
            renewed: now.into(),
            time: now,
            _held,
        };
        if let Err(error) = taken.renew() {
            // Where there is not even room for an empty file, an index gives up its own. It is only a cache.
            let index = Files::list(storage, &[INDEX])?
                .records(Role::Index)
                .next()
                .filter(|_| error.is_no_room());
            taken.remove_records([index.ok_or(error)?])?;
            taken.renew()?;
        }
        let (files, ours) = (Files::list(storage, &[KEYS])?, lock(&taken.files).clone());
        let (ours, others): (Vec<_>, Vec<_>) = files
            .locks
            .iter()
            .partition(|file| ours.contains(&file.name));
        taken.time = ours.first().map_or(now, |file| file.arrived);
        ensure_dead(storage, others.iter().copied(), taken.time)?;
        ensure_same_keys(store, &files)?;
        taken.remove(others.iter().map(|dead| &dead.name))?;
        Ok(taken)
    }

    fn renew(&self) -> Result {
        let now = SystemTime::now();
        self.ensure_held()?;
        let failed = |error| Cause::Write(error).at(self.storage.path(KEYS));
        let name = format!("{}-{}", self.prefix, Id::random().map_err(failed)?);
        lock(&self.files).push(name.clone());
        self.storage
            .create(&name)
            .and_then(|file| file.commit())
            .map_err(failed)?;
        *lock(&self.renewed) = now;
        Ok(())
    }

    /// Runs `work`, and meanwhile renews the lock.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        let (working, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            // If this fails, so does the next removal after the lock's validity.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                while ended.recv_timeout(RENEWAL) == Err(RecvTimeoutError::Timeout) {
                    let _ = self.renew();
                }
            });
            let _until_done = working;
            work()
        })
    }

    fn ensure_held(&self) -> Result {
        match lock(&self.renewed)
            .elapsed()
            .is_ok_and(|age| age > VALIDITY)
        {
            true => Err(Cause::Overtaken.at(self.storage.path(""))),
            false => Ok(()),
        }
    }

    /// Removes both copies of each of these records.
    pub fn remove_records(&self, names: impl IntoIterator<Item = RecordName>) -> Result {
        self.remove(
            names
                .into_iter()
                .flat_map(|name| Name::Record(name).copies()),
        )
    }

    /// Removes these files, in this order.
    pub fn remove<S: AsRef<str>>(&self, names: impl IntoIterator<Item = S>) -> Result {
        names.into_iter().try_for_each(|name| {
            self.ensure_held()?;
            self.storage
                .remove(name.as_ref())
                .map_err(|error| Cause::Write(error).at(self.storage.path(name.as_ref())))
        })
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        for name in lock(&self.files).iter() {
            let _ = self.storage.remove(name);
        }
    }
}
