//! One run goes whole between any two calls of another, as on a second machine: a prune within a backup, the other way
//! round, and so on.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use taes_vault::{Cause, Storage, Vault};

use crate::common::*;

/// Runs `outer` again and again on a copy of `start`, with `inner` before another of its calls each time.
fn at_each_call<A, B: Send>(
    start: &Contents,
    outer: impl Fn(&dyn Storage) -> A,
    inner: impl Fn(&Shelf) -> B + Sync,
    mut check: impl FnMut(&Shelf, A, B),
) {
    for at in 0.. {
        let (shelf, calls, second) = (Shelf::with(start), AtomicUsize::new(0), Mutex::new(None));
        let first = outer(&shelf.way(|_, _| -> io::Result<()> {
            if calls.fetch_add(1, Relaxed) == at {
                *second.lock().unwrap() = Some(inner(&shelf));
            }
            Ok(())
        }));
        match second.into_inner().unwrap() {
            Some(second) => check(&shelf, first, second),
            None => return assert!(at > 20),
        }
    }
}

/// A vault whose first snapshot alone has the contents that the source has gone back to.
fn reverted() -> (Contents, Source) {
    let (shelf, mut source) = (Shelf::default(), Source::new());
    for seed in [1, 2] {
        source.write("file", noise(seed, 50_000));
        source.back_up(&shelf.plain()).unwrap();
    }
    source.write("file", noise(1, 50_000));
    source.write("new", noise(3, 50_000));
    (shelf.contents(), source)
}

#[test]
fn a_backup_that_reports_a_snapshot_keeps_it_beside_a_prune() {
    let ((start, source), mut outcomes) = (reverted(), [0; 2]);
    let mut check = |shelf: &Shelf, backup: taes_vault::Result<_>| {
        outcomes[usize::from(backup.is_ok())] += 1;
        let id = backup.or_else(|error| {
            assert!(
                matches!(error.cause, Cause::Locked | Cause::Overtaken),
                "{error}"
            );
            source.back_up(&shelf.plain())
        });
        assert!(read_all(shelf)[&id.unwrap()] == source.tree);
    };
    let prune = |storage: &dyn Storage| prune(storage, 1, &Log::default()).map(drop);
    at_each_call(
        &start,
        |storage| source.back_up(storage),
        |shelf| prune(&shelf.plain()),
        |shelf, backup, _| check(shelf, backup),
    );
    at_each_call(
        &start,
        prune,
        |shelf| source.back_up(&shelf.plain()),
        |shelf, _, backup| check(shelf, backup),
    );
    assert!(outcomes[0] > 10 && outcomes[1] > 10, "{outcomes:?}");
}

#[test]
fn a_repair_takes_no_pack_for_damaged_that_a_prune_has_removed() {
    let (start, mut source) = reverted();
    source.remove("file");
    let job = taes_vault::Backup {
        repairs: true,
        ..source.job()
    };
    at_each_call(
        &start,
        |storage| {
            Vault::open(storage, &key(1), options())?
                .back_up(&job, &Log::default())
                .map(drop)
        },
        |shelf| prune(&shelf.plain(), 1, &Log::default()).map(drop),
        |shelf, _, _| {
            // Its index is then copied to where the pack is still in use.
            let (copy, secret) = (Shelf::with(&start), key(1));
            for (name, bytes) in shelf.contents() {
                copy.put(&name, &bytes);
            }
            let storage = copy.plain();
            let vault = Vault::open(&storage, &secret, options()).unwrap();
            assert_eq!(vault.view().unwrap().are_complete()[..2], [true; 2]);
        },
    );
}

#[test]
fn two_backups_at_once_both_stay() {
    let ((start, source), mut other) = (reverted(), Source::new());
    other.write("new", noise(3, 50_000));
    at_each_call(
        &start,
        |storage| source.back_up(storage).unwrap(),
        |shelf| other.back_up(&shelf.plain()).unwrap(),
        |shelf, one, two| {
            let all = read_all(shelf);
            assert!(all.len() == 4 && all[&one] == source.tree && all[&two] == other.tree);
            assert_eq!(verify(shelf).blamed(), [""; 0]);
        },
    );
}

#[test]
fn no_backup_under_the_old_key_is_reported_after_a_rekey() {
    let (start, source) = reverted();
    let rekey = |shelf: &Shelf| {
        Vault::open(&shelf.plain(), &key(1), options())
            .unwrap()
            .rekey(&key(2), true, &Strict)
            .unwrap();
        shelf
            .contents()
            .keys()
            .filter(|name| name.starts_with("snapshots/"))
            .count()
            / 2
    };
    at_each_call(
        &start,
        |storage| source.back_up(storage),
        rekey,
        |shelf, backup, before| {
            let (storage, secret) = (shelf.plain(), key(2));
            let vault = Vault::open(&storage, &secret, options()).unwrap();
            let view = vault.view().unwrap();
            assert!(view.are_complete()[..2] == [true; 2]);
            if let Ok(id) = backup {
                assert!(
                    before == 3
                        && view.snapshots()[2].id() == id
                        && read(&view, &view.snapshots()[2]) == source.tree
                );
            }
        },
    );
}

#[test]
fn a_full_rekey_that_is_stopped_at_any_call_leaves_a_vault_that_verifies() {
    let (start, secret) = (reverted().0, key(1));
    for stop in 0.. {
        let (shelf, calls) = (Shelf::with(&start), AtomicUsize::new(0));
        let storage = shelf.way(|_, _| match calls.fetch_add(1, Relaxed) < stop {
            true => Ok(()),
            false => Err(io::Error::other("stopped")),
        });
        let rekeyed = Vault::open(&storage, &secret, options())
            .and_then(|vault| vault.rekey(&secret, true, &Log::default()));
        assert_eq!(verify(&shelf).blamed(), [""; 0], "at call {stop}");
        if rekeyed.is_ok() {
            return assert!(stop > 20);
        }
    }
}

#[test]
fn a_lock_of_another_machine_holds_until_it_lapses() {
    let (start, source) = reverted();
    let shelf = Shelf::with(&start);
    let stopped = shelf.way(|call, _| {
        if call == "remove" {
            Err(io::Error::other("stopped"))
        } else {
            Ok(())
        }
    });
    prune(&stopped, 1, &Strict).unwrap_err();
    for refused in [
        source.back_up(&shelf.plain()).map(drop),
        prune(&shelf.plain(), 1, &Strict).map(drop),
    ] {
        assert!(matches!(refused.unwrap_err().cause, Cause::Locked));
    }
    assert_eq!(read_all(&shelf).len(), 2);
    shelf.age(1);
    source
        .back_up(&shelf.plain())
        .and_then(|_| prune(&shelf.plain(), 1, &Strict))
        .unwrap();
    assert!(!shelf.contents().keys().any(|name| name.contains("lock")));
}

#[test]
fn vaults_that_were_made_apart_merge() {
    let shelves = [Shelf::default(), Shelf::default()];
    let mut sources = [Source::new(), Source::new()];
    for (seed, (source, shelf)) in (0..).zip(sources.iter_mut().zip(&shelves)) {
        source.write("file", noise(seed, 1000));
        source.back_up(&shelf.plain()).unwrap();
    }
    shelves[1]
        .contents()
        .iter()
        .for_each(|(name, bytes)| shelves[0].put(name, bytes));
    sources[0].write("more", noise(9, 1000));
    let id = sources[0].back_up(&shelves[0].plain()).unwrap();
    assert_eq!(
        prune(&shelves[0].plain(), 1, &Strict)
            .unwrap()
            .removed
            .len(),
        1
    );
    let all = read_all(&shelves[0]);
    assert!(all[&id] == sources[0].tree && all.values().any(|tree| *tree == sources[1].tree));
    assert_eq!(verify(&shelves[0]).blamed(), [""; 0]);
}

#[test]
fn copies_that_were_rekeyed_apart_take_no_backup_until_they_are_joined() {
    let (start, source) = reverted();
    let shelves = [Shelf::with(&start), Shelf::with(&start)];
    let secrets = [key(2).or(key(3)), key(2).or(key(4))];
    for (shelf, secret) in shelves.iter().zip(&secrets) {
        Vault::open(&shelf.plain(), &key(1), options())
            .unwrap()
            .rekey(secret, false, &Strict)
            .unwrap();
    }
    shelves[1]
        .contents()
        .iter()
        .for_each(|(name, bytes)| shelves[0].put(name, bytes));
    let storage = shelves[0].plain();
    let back_up = |byte| {
        Vault::open(&storage, &key(byte), options())
            .unwrap()
            .back_up(&source.job(), &Strict)
            .map_err(|error| error.cause)
    };
    assert!(matches!(
        (back_up(2), back_up(3)),
        (Err(Cause::Forked), Err(Cause::Rekeyed))
    ));
    Vault::open(&storage, &key(2), options())
        .unwrap()
        .rekey(&key(5), false, &Strict)
        .unwrap();
    back_up(5).unwrap();
}
