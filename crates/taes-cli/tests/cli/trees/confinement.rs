//! A run stays inside its trees.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::*;

/// Runs `work` again and again, while the two names keep changing places.
fn while_swapping(sandbox: &Sandbox, one: &str, other: &str, work: impl Fn() + Sync) {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                let _ = renameat_with(
                    CWD,
                    sandbox.path(one),
                    CWD,
                    sandbox.path(other),
                    RenameFlags::EXCHANGE,
                );
                std::thread::sleep(std::time::Duration::from_micros(300));
            }
        });
        let result = scope.spawn(|| (0..12).for_each(|_| work())).join();
        is_done.store(true, Relaxed);
        result.unwrap();
    });
}

const TREES: &str = "mkdir -p in/d outside && for n in $(seq 60); do echo in >in/d/$n; echo secret >outside/$n; done";

#[test]
fn a_backup_takes_nothing_through_a_folder_that_becomes_a_link() {
    for_each_kind(
        &format!("{TREES} && echo in >in/f && ln -s ../outside link"),
        |sandbox, back_up| {
            while_swapping(sandbox, "in/d", "link", || {
                let script = format!(
                    "rm -rf b out $XDG_STATE_HOME/taes; taes {back_up}; taes {RESTORE}; [ -f out/f ] && ! grep -r secret out"
                );
                sandbox.sh(&script).ok();
            });
        },
    );
}

#[test]
fn a_vault_takes_nothing_from_a_private_folder_that_gets_the_name_of_a_public_one() {
    let sandbox = &Sandbox::new();
    sandbox
        .sh(&format!("umask 022 && {TREES} && chmod 700 outside"))
        .ok();
    while_swapping(sandbox, "in/d", "outside", || {
        let check = "[ $(stat -c %a out/d) = 700 ] || ! grep -r secret out";
        sandbox.sh(&format!("rm -rf b out $XDG_STATE_HOME/taes; taes encrypt in -o b --vault --key-file key; taes {RESTORE} && {{ {check}; }}")).ok();
    });
}

#[test]
fn a_restore_and_a_rekey_write_nothing_through_a_folder_that_becomes_a_link() {
    for_each_kind(
        &format!("{TREES} && mkdir -p out/d && ln -s ../outside link"),
        |sandbox, back_up| {
            sandbox.taes(back_up).ok();
            let before = crate::snapshot::snapshot(&sandbox.path("outside"));
            while_swapping(sandbox, "out/d", "link", || {
                drop(sandbox.taes(&format!("{RESTORE} --force")))
            });
            crate::snapshot::assert_equal(
                &before,
                &crate::snapshot::snapshot(&sandbox.path("outside")),
                back_up,
            );
        },
    );
    let sandbox = &Sandbox::new();
    sandbox
        .sh("mkdir -p in/d && for n in 1 2 3 4 5; do echo $n >in/d/$n; done; ln -s ../outside link")
        .ok();
    sandbox
        .sh("taes encrypt in -o b --key-file key && cp -r b/d outside")
        .ok();
    let before = crate::snapshot::snapshot(&sandbox.path("outside"));
    while_swapping(sandbox, "b/d", "link", || {
        drop(sandbox.taes("rekey b --key-file key --new-key-file key"))
    });
    crate::snapshot::assert_equal(
        &before,
        &crate::snapshot::snapshot(&sandbox.path("outside")),
        "rekey",
    );
}

#[test]
fn a_place_on_another_machine_is_not_taken_for_a_local_name() {
    let sandbox = Sandbox::new();
    sandbox.write("in/f", "x");
    for input in ["in", "in --vault", "in/f"] {
        for output in ["offsite:backup", "me@10.0.0.1:/srv/b", "s3://bucket/b"] {
            sandbox
                .taes(&format!("encrypt {input} -o {output} --key-file key"))
                .fails(2, "write ./ in front");
        }
    }
    assert_eq!(sandbox.list("."), "in key");
    for output in ["./offsite:backup", "2030-01-02T03:04"] {
        sandbox
            .taes(&format!("encrypt in -o {output} --key-file key"))
            .ok();
        assert_eq!(sandbox.list(output), "f.taes");
    }
}

#[test]
fn the_output_may_lie_in_an_excluded_part_of_the_source() {
    for kind in KINDS {
        let sandbox = Sandbox::new();
        sandbox.sh("mkdir -p top/mnt && echo x >top/f").ok();
        let call = format!("encrypt top -o top/mnt/v {kind} --key-file key --delete");
        sandbox.taes(&call).fails(2, "leave it out with --exclude");
        sandbox.taes(&format!("{call} --exclude /mnt")).ok();
        sandbox
            .taes(&format!("{call} --exclude /mnt"))
            .ends(0, "1 already up to date")
            .ok();
        sandbox.sh("ln -s top/mnt/v b").ok();
        assert_eq!(backed_up(&sandbox), "f");
    }
}

#[test]
fn a_path_from_outside_is_no_pattern_however_the_source_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("work/src/private", "x");
    for source in ["src", "./src/", "$PWD/src", "../work/src"] {
        for pattern in ["src/private", "work/src/private", "$PWD/src/private"] {
            sandbox
                .sh(&format!(
                    "cd work && taes encrypt {source} -o b --key-file ../key --exclude {pattern}"
                ))
                .fails(2, "would match nothing");
        }
    }
    sandbox.sh("mkdir -p b/b && touch b/b/f b/b/g.log b/b/h && mv b source && mkdir top && mv source top/b").ok();
    sandbox
        .taes("encrypt top/b -o b --vault --key-file key --exclude b/*.log")
        .ok();
    sandbox.taes(&format!("{RESTORE} --exclude b/h")).ok();
    assert_eq!(sandbox.list("out/b"), "f");
}
