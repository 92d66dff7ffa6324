//! What a prune keeps, and what it frees.

use taes_vault::{Backup, Cause, Keep, Prune, Time, TimeZone, Vault};

use crate::common::*;

/// Makes a snapshot at each of these times, and returns those that each of the rules keeps.
fn kept(times: &[&str], zone: &TimeZone, rules: &[Keep]) -> Vec<Vec<usize>> {
    let (shelf, secret, source) = (Shelf::default(), key(1), Source::new());
    let storage = shelf.plain();
    let mut vault = Vault::create(&storage, &secret, options()).unwrap();
    let back_up = |(number, time): (i64, &&str)| {
        let job = Backup {
            time: Time {
                seconds: time.parse::<jiff::Timestamp>().unwrap().as_second(),
                nanoseconds: 0,
            },
            ..source.job()
        };
        let changed = Time {
            seconds: number,
            nanoseconds: 0,
        }
        .to_system()
        .unwrap();
        job.top.with_file(|top| top.set_modified(changed)).unwrap();
        vault.back_up(&job, &Strict).unwrap().snapshot
    };
    let ids = Vec::from_iter((0..).zip(times).map(back_up));
    let places = |&keep: &Keep| {
        let kept = vault
            .preview_prune(
                &Prune {
                    keep,
                    zone: zone.clone(),
                    ..keep_last(0)
                },
                &Strict,
            )
            .unwrap()
            .kept;
        Vec::from_iter(
            kept.iter()
                .map(|each| ids.iter().position(|id| *id == each.id()).unwrap()),
        )
    };
    rules.iter().map(places).collect()
}

#[test]
#[cfg(unix)]
fn each_rule_keeps_the_last_of_its_periods() {
    let times = [
        "2024-06-01T12:00Z",
        "2025-11-30T12:00Z", // a Sunday
        "2025-12-01T12:00Z",
        "2025-12-28T12:00Z", // a Sunday
        "2025-12-29T01:00Z",
        "2025-12-29T23:30Z",
        "2025-12-31T23:30Z",
        "2026-01-02T12:00Z", // in the same week
    ];
    let none = Keep::default();
    let rules = [
        Keep { last: 2, ..none },
        Keep { daily: 4, ..none },
        Keep { weekly: 4, ..none },
        Keep { monthly: 3, ..none },
        Keep { yearly: 9, ..none },
        Keep {
            daily: 1,
            weekly: 2,
            yearly: 2,
            ..none
        },
    ];
    let expected = [
        &[6, 7][..],
        &[3, 5, 6, 7],
        &[1, 2, 3, 7],
        &[1, 6, 7],
        &[0, 6, 7],
        &[3, 6, 7],
    ];
    assert_eq!(kept(&times, &TimeZone::UTC, &rules), expected);
    let an_hour_ahead = TimeZone::fixed(jiff::tz::offset(1));
    assert_eq!(
        kept(&times, &an_hour_ahead, &[rules[1], rules[4]]),
        [&[4, 5, 6, 7][..], &[0, 5, 7]]
    );
}

#[test]
#[cfg(unix)]
fn a_wrong_clock_does_not_hide_the_newest_snapshot() {
    let times = [
        "2026-01-01T00:00Z",
        "2099-01-01T00:00Z",
        "2026-01-02T00:00Z",
        "1970-01-01T00:00Z",
    ];
    let rules = [
        Keep {
            last: 1,
            ..Keep::default()
        },
        Keep {
            daily: 2,
            ..Keep::default()
        },
    ];
    assert_eq!(
        kept(&times, &TimeZone::UTC, &rules),
        [&[3][..], &[0, 1, 2, 3]]
    );
}

#[test]
#[cfg(unix)]
fn a_wrong_date_takes_the_place_of_no_right_one() {
    let none = Keep::default();
    let (daily, yearly) = (Keep { daily: 3, ..none }, Keep { yearly: 2, ..none });
    for (days, rule, expected) in [
        // A clock that starts afresh each night, is wrong once, or goes back a day.
        (
            "2026-01-01 1970-01-01 1970-01-01 1970-01-01",
            daily,
            &[0, 1, 2, 3][..],
        ),
        (
            "2024-06-01 2025-06-01 2000-01-01 2026-06-01",
            yearly,
            &[1, 2, 3],
        ),
        (
            "2024-06-01 2025-06-01 2099-01-01 2026-06-01",
            yearly,
            &[1, 2, 3],
        ),
        (
            "2026-01-01 2026-01-02 2026-01-03 2026-01-04 2026-01-03",
            daily,
            &[0, 1, 2, 3, 4],
        ),
        // It runs ahead: still, both ways, or to a date that has come by now.
        (
            "2020-12-19 2020-12-20 2020-12-21 2020-12-22 2400-01-01 2400-01-02 2400-01-03",
            daily,
            &[1, 2, 3, 4, 5, 6],
        ),
        (
            "2020-12-20 2020-12-21 2400-01-01 2020-12-23 2020-12-24 2001-01-01 2020-12-26 2020-12-27",
            daily,
            &[2, 4, 5, 6, 7],
        ),
        (
            "2020-01-01 2020-01-02 2020-01-03 2025-01-01 2020-01-05",
            daily,
            &[1, 2, 3, 4],
        ),
    ] {
        let times = Vec::from_iter(days.split(' ').map(|day| format!("{day}T00:00Z")));
        let times = Vec::from_iter(times.iter().map(String::as_str));
        assert_eq!(kept(&times, &TimeZone::UTC, &[rule]), [expected], "{days}");
    }
    let afresh = [
        "2020-01-01T00:00Z",
        "1970-01-01T00:01Z",
        "1970-01-01T00:02Z",
    ];
    assert_eq!(kept(&afresh, &TimeZone::UTC, &[daily]), [[0, 1, 2]]);
}

/// Snapshots that each replace one half of the files that a pack holds together.
fn nights(count: u64) -> (Shelf, Source) {
    let (shelf, mut source) = (Shelf::default(), Source::new());
    for night in 0..count {
        (0..8)
            .filter(|number| night == 0 || number % 2 == 0)
            .for_each(|number| {
                source.write(&number.to_string(), noise(night * 8 + number, 100_000))
            });
        source.back_up(&shelf.plain()).unwrap();
    }
    (shelf, source)
}

#[test]
fn it_frees_what_only_the_removed_snapshots_needed_even_on_a_full_disk() {
    for is_full in [false, true] {
        let (shelf, source) = nights(4);
        let before = shelf.size();
        *shelf.capacity.lock().unwrap() = is_full.then_some(before);
        let pruned = prune(&shelf.plain(), 1, &Strict).unwrap();
        assert!(
            (800_000..900_000).contains(&shelf.size())
                && pruned.freed.abs_diff((before - shelf.size()) as u64) < 20_000
        );
        assert!(read_all(&shelf).into_values().eq([source.tree]));
        assert_eq!(
            format!("{:?}", verify(&shelf)),
            format!("{:?}", Log::default())
        );
    }
}

#[test]
fn where_nothing_can_be_written_it_still_removes_what_it_can() {
    let ((shelf, source), log) = (nights(4), Log::default());
    *shelf.capacity.lock().unwrap() = Some(0);
    assert!(prune(&shelf.plain(), 1, &log).unwrap().freed > 800_000 && log.has("of free room"));
    assert!(read_all(&shelf).into_values().eq([source.tree]));
    assert_eq!(verify(&shelf).blamed(), [""; 0]);
}

#[test]
fn it_takes_a_rule_and_spares_the_newest() {
    let (shelf, _) = nights(2);
    let before = shelf.contents();
    let ids = Vec::from_iter(read_all(&shelf).into_keys());
    assert!(matches!(
        prune(&shelf.plain(), 0, &Strict).unwrap_err().cause,
        Cause::NoRule
    ));
    let job = Prune {
        remove: ids.iter().map(ToString::to_string).collect(),
        ..keep_last(0)
    };
    let refusal = Vault::open(&shelf.plain(), &key(1), options())
        .unwrap()
        .prune(&job, &Strict)
        .unwrap_err();
    assert!(matches!(refusal.cause, Cause::Newest(_)) && shelf.contents() == before);
}

/// Whichever of a night's files have arrived, a prune costs neither that snapshot nor the last whole one.
#[test]
fn it_is_safe_beside_a_copy_that_is_half_done() {
    let (origin, mut source) = nights(2);
    let (start, last_whole) = (origin.contents(), source.tree.clone());
    source.write("new", noise(99, 100_000));
    let id = source.back_up(&origin.plain()).unwrap();
    let new = Vec::from_iter(
        origin
            .contents()
            .into_iter()
            .filter(|(name, _)| !start.contains_key(name)),
    );
    for arrived in 0..1 << new.len() {
        let (copy, log) = (Shelf::with(&start), Log::default());
        let files = |are_first: bool| {
            new.iter()
                .enumerate()
                .filter(move |(number, _)| (arrived >> number & 1 == 1) == are_first)
        };
        files(true).for_each(|(_, (name, bytes))| copy.put(name, bytes));
        let was_whole = read_all(&copy).get(&id) == Some(&source.tree);
        prune(&copy.plain(), 1, &log).unwrap();
        assert!(
            was_whole || read_all(&copy).values().any(|tree| *tree == last_whole),
            "{arrived:b}"
        );
        files(false).for_each(|(_, (name, bytes))| copy.put(name, bytes));
        assert!(read_all(&copy)[&id] == source.tree, "{arrived:b}");
    }
}

#[test]
fn the_listings_of_a_snapshot_on_its_way_keep_the_old_chunks_that_it_needs() {
    let (origin, mut source) = nights(2);
    let copy = Shelf::with(&origin.contents());
    source.write("0", noise(0, 100_000));
    let (before, id) = (origin.contents(), source.back_up(&origin.plain()).unwrap());
    let (data, rest): (Vec<_>, Vec<_>) = origin
        .contents()
        .into_iter()
        .filter(|(name, _)| !before.contains_key(name))
        .partition(|(name, _)| name.starts_with("data/"));
    data.iter().for_each(|(name, bytes)| copy.put(name, bytes));
    assert_eq!(prune(&copy.plain(), 1, &Strict).unwrap().removed.len(), 1);
    rest.iter().for_each(|(name, bytes)| copy.put(name, bytes));
    assert!(read_all(&copy)[&id] == source.tree);
}

#[test]
fn what_a_stopped_backup_left_goes_after_a_week() {
    let (shelf, mut source) = nights(1);
    let before = shelf.size();
    source.write("large", noise(9, 1 << 20));
    let stopped = shelf.way(|_, name| {
        if name.starts_with("snapshots/") && !shelf.contents().contains_key(name) {
            Err(std::io::Error::other("stopped"))
        } else {
            Ok(())
        }
    });
    source.back_up(&stopped).unwrap_err();
    for (hours, is_gone) in [(160, false), (10, true)] {
        shelf.age(hours);
        prune(&shelf.plain(), 1, &Strict).unwrap();
        assert_eq!(shelf.size() == before, is_gone);
    }
}

#[test]
fn of_two_copies_of_a_chunk_the_sound_one_survives() {
    let (shelf, mut source) = nights(1);
    let other = Shelf::with(&shelf.contents());
    source.write("twice", noise(9, 100_000));
    let ids = [&shelf, &other].map(|shelf| source.back_up(&shelf.plain()).unwrap());
    other
        .contents()
        .iter()
        .for_each(|(name, bytes)| shelf.put(name, bytes));
    let twins = Vec::from_iter(
        shelf
            .contents()
            .into_iter()
            .filter(|(_, bytes)| (100_000..110_000).contains(&bytes.len())),
    );
    assert_eq!(twins.len(), 2);
    for (name, bytes) in twins {
        let copy = Shelf::with(&shelf.contents());
        copy.put(
            &name,
            &[&bytes[..5000], &[!bytes[5000]], &bytes[5001..]].concat(),
        );
        prune(&copy.plain(), 1, &Strict).unwrap();
        assert!(read_all(&copy)[&ids[1]] == source.tree);
    }
}
