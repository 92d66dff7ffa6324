//! Choosing a snapshot, `prune`, and what a machine remembers.

use super::*;

/// A vault with three snapshots, in which `in/f` holds 1, 2 and 3.
fn three_nights() -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    for night in 1..=3 {
        sandbox.write("in/f", night.to_string());
        sandbox.write("in/large", data(LARGE + night));
        sandbox.taes(UPDATE).ok();
    }
    let ids = ids(&sandbox);
    (sandbox, ids)
}

#[test]
fn snapshots_are_listed_and_picked_by_id() {
    let (sandbox, ids) = three_nights();
    let listed = &sandbox
        .taes("list v --snapshots --json --key-file key")
        .json()["snapshots"][1];
    assert_eq!([&listed["files"], &listed["size"]], [2, LARGE + 3]);
    assert!(listed["source"].as_str().unwrap().ends_with("/in") && listed["complete"] == true);
    assert!((LARGE as u64..LARGE as u64 + 120_000).contains(&listed["added"].as_u64().unwrap()));
    let table = sandbox.taes("list v --snapshots --key-file key").text();
    assert!(
        table.lines().skip(1).map(|line| &line[..16]).eq(&ids),
        "{table}"
    );

    for (night, id) in (1..).zip(&ids) {
        file_at(&sandbox, &id[..8].to_uppercase(), "f").gives(night.to_string());
        assert_eq!(
            sandbox
                .taes(&format!("list v --key-file key --json --at {id}"))
                .json()["size"],
            LARGE + night + 1
        );
    }
    sandbox
        .taes("decrypt v --key-file key --only large -o -")
        .gives(data(LARGE + 3));
    let beside = sandbox
        .taes("decrypt v --key-file key --only ./f -o - --json")
        .ends(0, &ids[2]);
    assert_eq!(beside.stdout, b"3");

    // Each night has a pack of its own, so damage to one leaves the others verified.
    let before = packs(&sandbox);
    sandbox.write("in/large", data(LARGE));
    sandbox.taes(&format!("{UPDATE} --threads 1")).ok();
    flip(
        &sandbox,
        packs(&sandbox)
            .iter()
            .find(|pack| !before.contains(pack))
            .unwrap(),
        500_000,
    );
    sandbox
        .taes(VERIFY)
        .fails(1, "1 of 4 snapshots cannot be restored whole");
    assert!(
        sandbox
            .taes(&format!("{VERIFY} --at {}", ids[2]))
            .text()
            .starts_with("v: OK, 1 snapshot; it has 2 files")
    );
}

#[test]
fn a_date_picks_the_last_snapshot_by_the_end_of_that_local_day() {
    let sandbox = Sandbox::new();
    let storage = taes_vault::Directory::new(sandbox.path("v"));
    let secret = taes_file::sealed::Secret::key(&hex(KEY)).unwrap();
    let mut vault = taes_vault::Vault::create(&storage, &secret, Default::default()).unwrap();
    struct Strict;
    impl taes_vault::Observer for Strict {
        fn problem(&self, error: &taes_vault::Error) {
            panic!("{error}");
        }
    }
    for time in [
        "2020-12-21T02:30:00.5Z",
        "2020-12-22T02:30:00.5Z",
        "2020-12-22T23:30:00Z",
        "2020-12-24T02:30:00Z",
    ] {
        sandbox.write("in/f", &time[8..13]);
        let time = std::time::SystemTime::from(time.parse::<jiff::Timestamp>().unwrap()).into();
        vault
            .back_up(
                &taes_vault::Backup {
                    time,
                    ..taes_vault::Backup::of(&sandbox.path("in")).unwrap()
                },
                &Strict,
            )
            .unwrap();
    }
    for (zone, at, expected) in [
        ("UTC0", "2020-12-21", "21T02"),
        ("UTC0", "2020-12-22", "22T23"),
        ("CET-1", "2020-12-22", "22T02"),
        ("UTC0", "2020-12-23", "22T23"),
        ("UTC0", "2020-12-22 02:29", "21T02"),
        ("CET-1", "2020-12-22T03:30", "22T02"),
        ("CET-1", "2020-12-22T02:30:00Z", "22T02"),
        ("UTC0", "2020-12-22T03:29:59+01:00", "21T02"),
        ("UTC0", "2999-01-01", "24T02"),
    ] {
        let found = sandbox
            .sh(&format!(
                "TZ={zone} taes decrypt v --key-file key --only f -o - --at '{at}'"
            ))
            .text();
        assert_eq!(found, expected, "{at} in {zone}");
    }
    for (zone, kept) in [("UTC0", 3), ("CET-1", 4)] {
        let report = sandbox
            .sh(&format!(
                "TZ={zone} taes {PRUNE} --keep-daily 7 --dry-run --json"
            ))
            .json();
        assert_eq!(report["kept"].as_array().unwrap().len(), kept);
    }
}

#[test]
fn a_prune_does_what_its_dry_run_said() {
    let (sandbox, all) = three_nights();
    let before = snapshot(&sandbox.path("v"));
    let table = sandbox
        .taes(&format!("{PRUNE} --keep-last 2 --dry-run"))
        .ends(0, "1 snapshot removed, 2 kept, 1.0")
        .text();
    assert!(
        table
            .lines()
            .skip(1)
            .map(|line| line.rsplit(' ').next().unwrap())
            .eq(["(remove)", "(keep)", "(keep)"])
    );
    assert_equal(&snapshot(&sandbox.path("v")), &before, "");

    let size = stored_size(&sandbox);
    assert_eq!(
        sandbox
            .taes(&format!("{PRUNE} --keep-last 2 --json"))
            .json()["removed"][0],
        all[0]
    );
    assert!(ids(&sandbox) == all[1..] && stored_size(&sandbox) < size - LARGE);
    sandbox
        .taes(&format!("{PRUNE} --remove {}", all[2]))
        .fails(2, "always stays");
    sandbox.taes(&format!("{PRUNE} --remove {}", all[1])).ok();
    assert_eq!(
        (ids(&sandbox), sandbox.taes(VERIFY).ends(0, "").stderr),
        (all[2..].to_vec(), String::new())
    );
    assert_restores(&sandbox, "--key-file key");
}

#[test]
fn on_a_full_disk_a_backup_fails_cleanly_and_a_prune_makes_room() {
    if !have("unshare -Urm mount -t tmpfs none /proc") {
        return;
    }
    let (sandbox, _) = three_nights();
    let script = format!(
        "mount -t tmpfs -o size=4m none disk && cp -r v disk && cd disk && ln -s ../in ../key . && ! cat /dev/zero >filler; \
         head -c 900000 /dev/urandom >in/new && ! taes {UPDATE} && taes {VERIFY} -q && taes {PRUNE} --keep-last 1 && \
         taes {UPDATE} && taes {VERIFY} --against in"
    );
    let run = sandbox.sh(&format!("mkdir disk && unshare -Urm sh -c '{script}'"));
    assert!(
        run.ends(0, "No space left")
            .ends(0, "2 snapshots removed")
            .text()
            .contains("OK, 2 snapshots")
    );
}

#[test]
fn storage_that_goes_back_is_noticed_until_the_loss_is_accepted() {
    let sandbox = small_vault();
    sandbox
        .sh(&format!(
            "cp -r v older && echo new >in/new && taes {UPDATE}"
        ))
        .ok();
    let gone = format!(
        "snapshot {}, which this machine has seen here, is gone",
        ids(&sandbox)[1]
    );
    // Another copy may lag behind.
    sandbox.taes("verify older --key-file key").ok();
    sandbox.sh("rm -r v && mv older v").ok();
    sandbox.taes(VERIFY).fails(1, &gone);
    restore(&sandbox, "--key-file key -q").ends(0, &gone).ok();
    // Backups go on, and do not cover it up.
    update(&sandbox, "-q").ends(0, &gone).ok();
    sandbox.taes(VERIFY).fails(1, "--allow=lost-history");
    for nowhere in [
        "XDG_STATE_HOME=$PWD/key",
        "XDG_STATE_HOME= HOME=/proc",
        "XDG_STATE_HOME=$PWD/fresh",
    ] {
        assert_eq!(
            sandbox
                .sh(&format!(
                    "export {nowhere}; taes {UPDATE} -q && taes {VERIFY}"
                ))
                .ends(0, "")
                .stderr,
            ""
        );
    }
    sandbox.taes(&format!("{VERIFY} --allow=lost-history")).ok();
    sandbox.taes(VERIFY).ok();
}

#[test]
fn neither_another_machines_prune_nor_a_new_vault_at_the_same_path_is_a_loss() {
    let sandbox = small_vault();
    sandbox.sh(&format!("export XDG_STATE_HOME=$PWD/other && echo new >in/new && taes {UPDATE} && taes {PRUNE} --keep-last 1")).ok();
    sandbox.taes(VERIFY).ok();
    sandbox.sh(&format!("taes rekey v --key-file key --new-key-file key && rm -r v && taes {UPDATE} --allow=lost-history && taes {VERIFY}")).ok();
}

#[test]
fn a_far_copy_keeps_and_checks_its_longer_history_whatever_the_near_one_does() {
    let (sandbox, all) = three_nights();
    let script = format!(
        "cp -r v far && taes {PRUNE} --keep-last 1 && cp -r v/. far && cp -r far damaged && \
         taes rekey v --full --key-file key --new-key-file key && cp -r v/. far && rm -r v && mv far v"
    );
    sandbox.sh(&script).ok();
    sandbox
        .sh(&format!("taes {PRUNE} --keep-last 3 && taes {VERIFY}"))
        .ok();
    file_at(&sandbox, &all[0], "f").gives("1");
    assert!(
        sandbox
            .taes(&format!("{PRUNE} --keep-last 2 --json"))
            .json()["removed"][0]
            == all[0]
            && ids(&sandbox) == all[1..]
    );

    sandbox
        .sh(&format!("truncate -s 500 damaged/snapshots/*{}*", all[1]))
        .ok();
    sandbox
        .taes("verify damaged --key-file key")
        .fails(1, &all[1]);
    let listed = sandbox
        .taes("list damaged --snapshots --json -q --key-file key")
        .ends(0, &format!("snapshot {} cannot be read", all[1]));
    assert!(listed.stderr.contains("or prune with --remove"));
    assert_eq!(report(listed)["unavailable"][0], all[1]);
    sandbox
        .taes("prune damaged --keep-last 3 --key-file key")
        .fails(1, &format!("pass --remove {}", all[1]));
}

#[test]
fn the_loss_of_a_snapshot_that_an_index_names_can_be_accepted_too() {
    let (sandbox, all) = three_nights();
    sandbox.sh(&format!("rm v/snapshots/*{}*", all[2])).ok();
    sandbox
        .taes(VERIFY)
        .fails(1, &format!("snapshot {} is missing", all[2]));
    assert_eq!(
        restore(&sandbox, "--key-file key")
            .ends(1, "")
            .stderr
            .matches(&all[2])
            .count(),
        2
    );
    sandbox
        .sh(&format!(
            "taes {VERIFY} --allow=lost-history && taes {VERIFY} && taes {UPDATE}"
        ))
        .ok();
    sandbox.forget();
    sandbox.taes(VERIFY).ok();
}

#[test]
fn a_prune_says_what_it_spares_and_what_room_it_needs() {
    if !have("unshare -Urm mount -t tmpfs none /proc") {
        return;
    }
    let sandbox = Sandbox::new();
    (0..20).for_each(|number| sandbox.write(format!("in/{number}"), data(100_000 + number)));
    sandbox.write("large", data(20 << 20));
    let script = format!(
        "mount -t tmpfs -o size=12m none v && taes {UPDATE} --threads 1 && mv large in && ! taes {UPDATE} --threads 1 && \
         rm in/large in/*[02468] && taes {UPDATE} --delete && taes {PRUNE} --keep-last 2 && \
         taes {PRUNE} --keep-last 2 --allow=recent-data && [ $(du -sk v | cut -f1) -lt 3000 ] && ! cat /dev/zero >v/.filler && \
         ! taes {PRUNE} --keep-last 1 && truncate -s -2M v/.filler && taes {PRUNE} --keep-last 1 && taes {VERIFY} --against in"
    );
    let said = sandbox
        .sh(&format!("mkdir v && unshare -Urm sh -c '{script}'"))
        .ends(0, "")
        .stderr;
    for words in [
        "as `taes prune` does",
        "stay for a week",
        "takes 1 MiB of free room",
        "0 snapshots removed, 1 kept, 9",
    ] {
        assert!(said.contains(words), "{said}");
    }
}
