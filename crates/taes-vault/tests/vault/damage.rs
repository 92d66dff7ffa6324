//! What the storage can do to a vault's files: each in turn is changed, cut, swapped and removed.

use std::path::PathBuf;

use taes_vault::{Backup, Vault};

use crate::common::*;

/// Three nights, each of which adds a file with a pack of its own.
fn three_nights() -> (Contents, Source) {
    let (shelf, mut source) = (Shelf::default(), Source::new());
    for (night, size) in (0..).zip([60_000, 60_000, 100]) {
        source.write(&format!("folder/{night}"), noise(night, size));
        source.back_up(&shelf.plain()).unwrap();
    }
    (shelf.contents(), source)
}

/// Calls `check` with each way in which one file can be changed or removed, or two can be swapped.
fn each_damage(sound: &Contents, check: impl Fn(&Shelf, &[&String], &str)) {
    for (number, (name, bytes)) in sound.iter().enumerate() {
        let last = bytes.len() - 1;
        let flipped =
            |offset: usize| [&bytes[..offset], &[bytes[offset] ^ 1], &bytes[offset + 1..]].concat();
        let cut = |length: usize| bytes[..length.min(last)].to_vec();
        let changes = [0, 6, 7, 8, 20, 40, 64, last / 2, last]
            .map(flipped)
            .into_iter()
            .chain([0, 64 + 16_400, last].map(cut));
        for (which, changed) in changes.chain([[&bytes[..], &[0]].concat()]).enumerate() {
            let shelf = Shelf::with(sound);
            shelf.put(name, &changed);
            check(&shelf, &[name], &format!("change {which}"));
        }
        let shelf = Shelf::with(sound);
        shelf.take(name);
        check(&shelf, &[name], "removal");
        for (other, theirs) in sound
            .iter()
            .take(number)
            .filter(|(_, theirs)| *theirs != bytes)
        {
            let shelf = Shelf::with(sound);
            shelf.put(name, theirs);
            shelf.put(other, bytes);
            check(&shelf, &[name, other], "swap");
        }
    }
}

fn is_data(name: &str) -> bool {
    name.starts_with("data/") && !name.contains(".lists")
}

#[test]
fn each_damaged_file_is_named_and_costs_only_what_needs_it() {
    let (sound, _) = three_nights();
    let whole = read_all(&Shelf::with(&sound));
    let last_index = sound
        .keys()
        .rfind(|name| name.starts_with("index/") && !name.ends_with(".spare"))
        .unwrap();
    each_damage(&sound, |shelf, names, what| {
        let log = verify(shelf);
        let (own, lost): (Vec<_>, Vec<_>) = log
            .blamed()
            .into_iter()
            .filter(|path| !path.is_empty())
            .partition(|path| sound.contains_key(path));
        // Without a memory, the lack of the very last file looks like a run that was stopped.
        let is_excused = what == "removal" && names == [last_index] && log.has(last_index);
        assert!(
            is_excused || names.iter().all(|name| own.contains(name)),
            "{what} of {names:?}: {log:?}"
        );
        assert!(
            own.iter().all(|path| names.contains(&path)),
            "{what} of {names:?}: {log:?}"
        );
        assert!(
            lost.len() <= names.iter().filter(|name| is_data(name)).count(),
            "{what} of {names:?}: {log:?}"
        );
        for (id, tree) in read_all(shelf) {
            let mut expected = whole[&id].clone();
            let named = |path: &PathBuf| lost.iter().any(|lost| path.as_os_str() == &**lost);
            expected.retain(|path, _| !named(path));
            assert!(tree == expected, "{what} of {names:?}");
        }
    });
}

#[test]
fn a_repair_makes_every_snapshot_whole_again_and_a_prune_clears_up() {
    let (sound, source) = three_nights();
    let whole = read_all(&Shelf::with(&sound));
    each_damage(&sound, |shelf, names, what| {
        if what == "swap" {
            return;
        }
        let (storage, secret, log) = (shelf.plain(), key(1), Log::default());
        let mut vault = Vault::open(&storage, &secret, options()).unwrap();
        let done = vault
            .back_up(
                &Backup {
                    repairs: true,
                    ..source.job()
                },
                &log,
            )
            .unwrap();
        assert!(
            !done.is_new && log.blamed().is_empty() && read_all(shelf) == whole,
            "{what} of {names:?}: {log:?}"
        );
        assert_eq!(verify(shelf).blamed(), [""; 0], "{what} of {names:?}");
        prune(&storage, 9, &Strict).unwrap();
        assert_eq!(
            format!("{:?}", verify(shelf)),
            format!("{:?}", Log::default()),
            "{what} of {names:?}"
        );
    });
}

#[test]
fn a_plain_backup_mends_what_is_missing_or_cut_short() {
    let (sound, source) = three_nights();
    for (name, bytes) in &sound {
        for is_missing in [false, true] {
            let shelf = Shelf::with(&sound);
            if is_missing {
                shelf.take(name)
            } else {
                shelf.put(name, &bytes[..bytes.len() / 2])
            }
            source.back_up(&shelf.plain()).unwrap();
            assert_eq!(verify(&shelf).blamed(), [""; 0], "{name}");
        }
    }
}

#[test]
fn the_index_is_only_a_cache() {
    let (sound, source) = three_nights();
    let shelf = Shelf::with(&sound);
    sound
        .keys()
        .filter(|name| name.starts_with("index/"))
        .for_each(|name| shelf.take(name));
    assert!(read_all(&shelf) == read_all(&Shelf::with(&sound)));
    let before = shelf.contents();
    source.back_up(&shelf.plain()).unwrap();
    assert!(
        shelf
            .contents()
            .keys()
            .filter(|name| !before.contains_key(*name))
            .map(|name| &name[..6])
            .eq(["index/"; 2])
    );
}

#[test]
fn a_snapshot_that_loses_both_copies_is_missed_and_stops_the_removal_of_data() {
    let (sound, _) = three_nights();
    let (shelf, log) = (Shelf::with(&sound), Log::default());
    let middle = Vec::from_iter(
        sound
            .keys()
            .filter(|name| name.starts_with("snapshots/"))
            .skip(2)
            .take(2),
    );
    middle.iter().for_each(|name| shelf.take(name));
    let id = &middle[0]["snapshots/".len() + 17..][..16];
    assert!(verify(&shelf).has(&format!("snapshot {id} is missing")));
    assert!(prune(&shelf.plain(), 1, &log).unwrap().freed == 0 && log.has("no data is removed"));
    let job = taes_vault::Prune {
        remove: vec![id.into()],
        ..keep_last(1)
    };
    assert!(
        Vault::open(&shelf.plain(), &key(1), options())
            .unwrap()
            .prune(&job, &Strict)
            .unwrap()
            .freed
            > 0
    );
    assert_eq!(verify(&shelf).blamed(), [""; 0]);
}

#[test]
fn no_size_gives_away_that_of_a_file() {
    let sizes = |size| {
        let (shelf, mut source) = (Shelf::default(), Source::new());
        source.write("file", noise(1, size));
        source.back_up(&shelf.plain()).unwrap();
        let mut sizes = Vec::from_iter(shelf.contents().values().map(|bytes| bytes.len()));
        sizes.sort();
        sizes
    };
    for (one, other) in [(1, 16_000), (100_400, 102_000), (2_100_000, 2_150_000)] {
        assert_eq!(sizes(one), sizes(other));
    }
}
