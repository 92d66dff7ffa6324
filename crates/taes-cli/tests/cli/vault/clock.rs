//! Nights with a wrong clock.

use taes_vault::{Backup, Directory, Error, Observer, Vault};

use super::*;

struct Strict;

impl Observer for Strict {
    fn problem(&self, error: &Error) {
        panic!("{error}");
    }
}

/// A vault with a snapshot of each of these days, whose file `f` holds its number.
fn nights(days: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let storage = Directory::new(sandbox.path("v"));
    let secret = taes_file::sealed::Secret::key(&hex(KEY)).unwrap();
    let mut vault = Vault::create(&storage, &secret, Default::default()).unwrap();
    for (number, day) in days.split(' ').enumerate() {
        sandbox.write("in/f", number.to_string());
        let time: jiff::Timestamp = format!("{day}T02:30Z").parse().unwrap();
        let job = Backup {
            time: std::time::SystemTime::from(time).into(),
            ..Backup::of(&sandbox.path("in")).unwrap()
        };
        vault.back_up(&job, &Strict).unwrap();
    }
    sandbox
}

fn on(sandbox: &Sandbox, day: &str) -> Run {
    file_at(sandbox, &format!("{day}T12:00Z"), "f")
}

#[test]
fn a_backup_tells_of_a_later_date_until_that_snapshot_is_removed() {
    let sandbox = nights("2020-01-01 2400-01-01 2020-01-03");
    let wrong = &ids(&sandbox)[1];
    sandbox
        .taes(&format!("{UPDATE} -q"))
        .fails(0, &format!("snapshot {wrong} is dated later"));
    on(&sandbox, "2020-01-03").gives("2");
    let script = format!("taes {PRUNE} --remove {wrong} -q && taes {UPDATE} -q");
    assert_eq!(sandbox.sh(&script).ends(0, "").stderr, "");
}

#[test]
fn an_unchanged_source_gets_one_snapshot_with_the_right_date() {
    let sandbox = nights("2020-01-01 2400-01-01");
    let advice = format!("prune v --remove {}", ids(&sandbox)[1]);
    for _ in 0..2 {
        sandbox.taes(UPDATE).fails(0, &format!("`taes {advice}`"));
        assert_eq!(ids(&sandbox).len(), 3);
    }
    let script = format!("taes {advice} --key-file key -q && taes {UPDATE} -q");
    assert_eq!(sandbox.sh(&script).ends(0, "").stderr, "");
    assert_eq!(ids(&sandbox).len(), 2);
}

#[test]
fn a_preview_of_a_prune_lists_in_the_order_of_making() {
    let sandbox = nights("2020-01-01 2400-01-01 2000-01-01 2020-01-03");
    let table = sandbox
        .taes(&format!("{PRUNE} --keep-last 2 --dry-run"))
        .text();
    let listed = Vec::from_iter(table.lines().skip(1).map(|line| &line[..16]));
    assert_eq!(listed, ids(&sandbox));
}

#[test]
fn a_date_picks_nothing_that_a_wrong_clock_leaves_in_doubt() {
    let sandbox = nights("2020-01-01 2020-01-02 2000-01-01 2020-01-09");
    let ids = ids(&sandbox);
    on(&sandbox, "2019-12-01").fails(
        1,
        &format!("{} was made before snapshot {}", ids[0], ids[2]),
    );
    on(&sandbox, "2020-01-05").fails(
        1,
        &format!("{} was made before snapshot {}", ids[1], ids[2]),
    );
    on(&sandbox, "2020-01-01").gives("0");
    on(&sandbox, "2020-01-09").gives("3");
}

#[test]
fn a_restore_and_a_comparison_name_their_snapshot() {
    let sandbox = nights("2020-01-01 2020-01-09");
    let named = format!("snapshot {} of 2020-01-01T02:30:00Z", ids(&sandbox)[0]);
    restore(&sandbox, "--key-file key --at 2020-01-05").fails(0, &named);
    on(&sandbox, "2020-01-05").ends(0, &named).gives("0");
    let against = |folder| sandbox.taes(&format!("{VERIFY} --at 2020-01-05 --against {folder}"));
    assert!(against("out").text().contains(&named));
    against("in").fails(1, &named);
}

#[test]
fn the_advice_can_be_pasted_whatever_the_vault_is_called() {
    let sandbox = nights("2020-01-01 2400-01-01");
    let advice = format!("taes prune './-my $vault' --remove {}", ids(&sandbox)[1]);
    sandbox.sh("mv v './-my $vault'").ok();
    let update = "taes encrypt in --vault --output='-my $vault' --key-file key -q";
    sandbox.sh(update).fails(0, &format!("`{advice}`"));
    let script = format!("{advice} --key-file key -q && {update}");
    assert_eq!(sandbox.sh(&script).ends(0, "").stderr, "");
}
