//! The rule of access over random trees, with the kernel as the judge.
//!
//! A seeded test makes trees with random owners, groups, permissions and access lists, and restores them into random
//! existing trees, as root and as another user. The kernel then says what each of 15 or 20 people can read, write and
//! enter. It needs root, and is skipped without it. `make test` tries 150 trees, and `make test-access` 1,350 more.
//!
//! Beside it, `confinement.rs` swaps a folder with a link all through a backup, a restore and a rekey, and
//! `taes-tree/tests/tree/patterns.rs` compares 600 sets of random patterns with `git check-ignore`.

use std::collections::BTreeMap;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use rustix::fs::{Access, Gid, Uid, access};
use rustix::thread::{set_thread_gid, set_thread_groups, set_thread_uid};

use super::*;

const USERS: [u32; 3] = [2001, 2002, 2003];
const GROUPS: [u32; 2] = [3001, 3002];
/// It owns nothing, and no list names it.
const STRANGER: u32 = 2009;
const FOLDERS: [&str; 4] = ["", "a", "a/b", "c"];
const FILES: [&str; 6] = ["f", "a/f", "a/g", "a/b/f", "a/b/g", "c/f"];

/// Gives an entry a random owner, group, permissions and perhaps lists. Wide ones are likely, so that there is access
/// to lose.
fn scramble(random: &mut Rng, path: &Path, runner: u32) {
    let user = random.choice([0, runner, runner, USERS[1], USERS[2]]);
    chown(path, user, random.choice([0, GROUPS[0], GROUPS[1]])).unwrap();
    let mut rights =
        || (random.u16(0..8) | random.u16(0..8) | u16::from(path.is_dir() && random.bool())) & 7;
    let [owner, group, mask, others, first, second] = std::array::from_fn(|_| rights());
    let base = (owner | rights()) << 9 | group << 6 | mask << 3 | others;
    fs::set_permissions(
        path,
        PermissionsExt::from_mode((base >> 3 & 0o770 | others).into()),
    )
    .unwrap();
    for which in [ACCESS_LIST, DEFAULT_LIST] {
        if random.u8(0..4) == 0 && (path.is_dir() || which == ACCESS_LIST) {
            let (users, groups) = (
                [(random.choice(USERS).unwrap(), first)],
                [(random.choice(GROUPS).unwrap(), second)],
            );
            set_list(
                path,
                which,
                base,
                &users[..random.usize(0..2)],
                &groups[..random.usize(0..2)],
            );
        }
    }
}

/// Makes each entry with this `chance` in four.
fn grow(random: &mut Rng, top: &Path, chance: u8, runner: u32) {
    let mut made = Vec::new();
    for name in FOLDERS.iter().chain(&FILES) {
        let path = top.join(name);
        let is_made = random.u8(0..4) < chance
            && match FOLDERS.contains(name) {
                true => fs::create_dir(&path).is_ok(),
                false => fs::write(
                    &path,
                    [["", "stored"][name.len() % 2], "live"]
                        [usize::from(chance < 4 && random.bool())],
                )
                .is_ok(),
            };
        made.extend(is_made.then_some(path));
    }
    for path in made {
        let age = std::time::Duration::from_secs(random.u64(1..1000));
        fs::File::open(&path)
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH + age)
            .unwrap();
        scramble(random, &path, runner);
    }
}

/// For an entry, its inode, and a bit for each way in which each person can use it.
type Rights = BTreeMap<&'static str, (u64, u128)>;

fn rights(top: &Path, runner: u32) -> Rights {
    let inode = |name| Some((name, (fs::metadata(top.join(name)).ok()?.ino(), 0)));
    let mut rights = Rights::from_iter(FOLDERS.into_iter().chain(FILES).filter_map(inode));
    let users = USERS
        .into_iter()
        .chain([STRANGER])
        .filter(|&user| user != runner);
    let people = users.flat_map(|user| {
        [&[][..], &GROUPS[..1], &GROUPS[1..], &GROUPS, &[0]].map(|groups| (user, groups))
    });
    for (person, (user, groups)) in people.enumerate() {
        // On Linux each thread has its own identity.
        let ask = || {
            set_thread_groups(&Vec::from_iter(
                groups.iter().map(|&group| Gid::from_raw(group)),
            ))
            .unwrap();
            set_thread_gid(Gid::from_raw(user)).unwrap();
            set_thread_uid(Uid::from_raw(user)).unwrap();
            for (name, (_, bits)) in &mut rights {
                for (way, kind) in [Access::READ_OK, Access::WRITE_OK, Access::EXEC_OK]
                    .into_iter()
                    .enumerate()
                {
                    *bits |= u128::from(access(top.join(name), kind).is_ok()) << (3 * person + way);
                }
            }
        };
        std::thread::scope(|scope| scope.spawn(ask).join().unwrap());
    }
    rights
}

/// Returns how many rights have come back.
fn check(sandbox: &Sandbox, seed: u64) -> u32 {
    let (random, place) = (&mut Rng::with_seed(seed), &sandbox.path(seed.to_string()));
    let (runner, kind) = (
        random.choice([0, USERS[0]]).unwrap(),
        random.choice(["--vault", "--vault", ""]).unwrap(),
    );
    let [source, target]: [PathBuf; 2] = ["in", "out"].map(|name| place.join(name));
    sandbox.sh(&format!("mkdir -m 777 {seed}")).ok();
    grow(random, &source, 4, runner);
    let chance = random.choice([0, 2, 3, 3]).unwrap();
    grow(random, &target, chance, runner);
    sandbox
        .sh(&format!(
            "cd {seed} && taes encrypt in -o b {kind} --key-file ../key && chmod -R a+rX b"
        ))
        .ok();

    let replacing = random.choice(["", "--update", "--force"]).unwrap();
    let only = random
        .choice(["", "", "--only a/b", "--only a/g"])
        .filter(|_| !kind.is_empty())
        .unwrap_or("");
    let (original, before) = (rights(&source, runner), rights(&target, runner));
    let mut command = sandbox.command(sandbox.path("taes"));
    command
        .current_dir(place)
        .args(format!("decrypt b -o out --key-file ../key {replacing} {only}").split_whitespace());
    let restore = run(
        command
            .uid(runner)
            .gid(if runner == 0 { 0 } else { GROUPS[0] }),
        b"",
    );
    assert!(
        matches!(restore.status, Some(0 | 1)),
        "seed {seed}: {}",
        restore.stderr
    );

    let mut restored = 0;
    for (name, (inode, now)) in rights(&target, runner) {
        let context = format!("seed {seed}, user {runner}, {kind} {replacing} {only}: {name:?}");
        let was = before.get(name);
        if was.is_none_or(|&(old, _)| old != inode) {
            assert_eq!(
                now & !original[name].1,
                0,
                "{context} is wider than its original"
            );
            restored += now.count_ones();
        }
        // An empty folder that is named as the output takes the owner of the tree.
        if let Some((_, was)) = was.filter(|_| replacing != "--force" && before.len() > 1) {
            assert_eq!(now & !was, 0, "{context} is wider than it was");
        }
    }
    restored
}

fn check_all(seeds: std::ops::Range<u64>) {
    if !is_root() {
        return;
    }
    let sandbox = Sandbox::new();
    // A copy by another process, so that no fork of this one holds it open for writing.
    sandbox
        .sh(&format!("cp '{TAES}' taes && chmod a+rx . taes key"))
        .ok();
    let restored: u32 = seeds.clone().map(|seed| check(&sandbox, seed)).sum();
    assert!(
        restored as usize > 10 * seeds.count(),
        "only {restored} rights came back"
    );
}

#[test]
fn a_restore_gives_nobody_a_new_right() {
    check_all(0..150);
}

#[test]
#[ignore = "slow"]
fn a_restore_gives_nobody_a_new_right_in_many_trees() {
    check_all(150..1500);
}
