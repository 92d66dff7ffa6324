//! File systems that fail late, or lack what a local disk has.

#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::*;
use crate::mount::{Habits, Mount};

/// A sandbox with the mount `mnt`, the file `p`, and a folder `in` of eight files.
fn mounted(set: impl FnOnce(&mut Habits)) -> Option<(Sandbox, Mount)> {
    let (sandbox, mut habits) = (Sandbox::new(), Habits::default());
    set(&mut habits);
    sandbox.write("p", data(1000));
    (0..8).for_each(|number| sandbox.write(format!("in/{number}"), data(number + 1)));
    Mount::at(&sandbox.path("mnt"), habits).map(|mount| (sandbox, mount))
}

#[test]
fn a_disk_that_turns_out_full_is_an_error() {
    for (full_at_fsync, full_at_close) in [(true, true), (true, false), (false, true)] {
        let Some((sandbox, mount)) = mounted(|_| ()) else {
            return;
        };
        sandbox.write("mnt/old", "precious");
        mount.change(Habits {
            full_at_fsync,
            full_at_close,
            ..Habits::default()
        });
        let _ = sandbox
            .taes("encrypt in -o mnt/out --key-file key")
            .ends(1, "No space left")
            .ends(1, "0 files encrypted");
        for call in [
            "encrypt p --key-file key -o mnt/new",
            "encrypt mnt/old --key-file key -o mnt/old --force",
            "keygen -o mnt/old --force",
            "encrypt p --key-file key >mnt/redirected",
            "rand 9 -o /dev/fd/3 3>mnt/redirected",
        ] {
            sandbox
                .sh(&format!("taes {call}"))
                .fails(1, "No space left");
        }
        if full_at_close {
            sandbox
                .sh("taes mac p --key-file key >mnt/redirected")
                .fails(1, "No space left");
        }
        assert_eq!(
            (
                sandbox.list("mnt"),
                sandbox.list("mnt/out"),
                sandbox.read("mnt/old")
            ),
            ("old out redirected".into(), "".into(), b"precious".into())
        );
    }
}

#[test]
fn neither_hard_links_nor_flags_to_rename_are_needed() {
    let Some((sandbox, _mount)) = mounted(|_| ()) else {
        return;
    };
    sandbox.taes("encrypt p --key-file key -o mnt/s").ok();
    sandbox
        .taes("decrypt mnt/s --key-file key -o mnt/s --force")
        .ok();
    assert_eq!(sandbox.read("mnt/s"), data(1000));
    sandbox
        .sh("taes encrypt in -o mnt/out --key-file key && taes decrypt mnt/out -o back --key-file key && diff -r in back")
        .ok();
    sandbox
        .sh("(head -c 3000000 /dev/zero; printf precious >mnt/late) | taes encrypt --key-file key -o mnt/late")
        .fails(1, "--force");
    assert_eq!(
        (sandbox.list("mnt"), sandbox.read("mnt/late")),
        ("late out s".into(), b"precious".into())
    );
}

#[test]
fn the_only_copy_is_kept_when_a_rename_fails_halfway() {
    let Some((sandbox, _mount)) = mounted(|habits| habits.fails_halfway_at_rename = true) else {
        return;
    };
    sandbox.write("mnt/f", "precious");
    let run = sandbox.taes("encrypt mnt/f -o mnt/f --force --key-file key");
    let kept = sandbox.list("mnt");
    run.ends(1, "the old file is gone").fails(1, &kept);
    sandbox.taes("keygen -o mnt/next").ok();
    sandbox
        .taes(&format!("decrypt mnt/{kept} --key-file key"))
        .gives("precious");
}

#[test]
fn names_that_the_target_confuses_are_listed() {
    let Some((sandbox, _mount)) = mounted(|habits| habits.ignores_case = true) else {
        return;
    };
    // Equal contents must not pass for an output that is up to date. The mount does tell the last two apart.
    for name in [
        "README", "readme", "Sub/a", "sub/b", "x", "X.TAES/c", "\u{e9}", "\u{c9}",
    ] {
        sandbox.write(format!("twins/{name}"), name);
    }
    sandbox.sh("touch twins/same twins/SAME").ok();
    for (options, summary) in [
        ("", "6 files encrypted, 0 already up to date, 4 skipped"),
        (
            "--force",
            "0 files encrypted, 6 already up to date, 4 skipped",
        ),
    ] {
        let run = sandbox.taes(&format!(
            "encrypt twins -o mnt/out --key-file key {options}"
        ));
        assert_eq!(run.ends(1, summary).stderr.matches("clashes").count(), 4);
        assert_eq!(sandbox.list("mnt/out").split(' ').count(), 6);
    }
    let _ = sandbox
        .taes("encrypt twins -o exact --key-file key")
        .ends(0, "10 files");
    let _ = sandbox
        .taes("decrypt exact -o mnt/back --key-file key --force")
        .ends(1, "7 files decrypted, 0 already up to date, 3 skipped");
}

#[test]
fn contents_are_written_where_times_are_refused() {
    let Some((sandbox, _mount)) = mounted(|habits| habits.refuses_times = true) else {
        return;
    };
    for summary in ["8 files encrypted", "8 already up to date"] {
        let run = sandbox.taes("encrypt in -o mnt/out --key-file key");
        assert_eq!(run.ends(0, summary).stderr.matches("warning").count(), 1);
    }
    sandbox
        .sh("taes decrypt mnt/out -o back --key-file key && diff -r in back")
        .ok();
}

/// Starts to decrypt into `mnt/out`, and returns once plaintext is in a hidden file, with the rest of the input.
fn start_decrypting(sandbox: &Sandbox, signals: &str) -> (Child, Vec<u8>) {
    let mut sealed = sandbox.pipe("encrypt --key-file key", data(2 << 20)).ok();
    let rest = sealed.split_off(3 << 19);
    let script = format!("ulimit -c 0; exec env {signals} taes decrypt --key-file key -o mnt/out");
    let mut child = sandbox
        .command("sh")
        .args(["-c", &script])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.as_mut().unwrap().write_all(&sealed).unwrap();
    assert!(sandbox.list("mnt").starts_with(".taes-"));
    (child, rest)
}

#[test]
fn every_fatal_signal_removes_the_hidden_file_unless_it_is_ignored() {
    use std::os::unix::process::ExitStatusExt;
    let Some((sandbox, _mount)) = mounted(|_| ()) else {
        return;
    };
    for signal in [
        Signal::HUP,
        Signal::INT,
        Signal::QUIT,
        Signal::TERM,
        Signal::USR1,
        Signal::ALARM,
        Signal::XCPU,
    ] {
        let (mut child, _) = start_decrypting(&sandbox, "--default-signal");
        let _open = child.stdin.take();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(sandbox.list("mnt"), "");
    }
    let (mut child, rest) = start_decrypting(&sandbox, "--ignore-signal=HUP,INT");
    for signal in [Signal::HUP, Signal::INT] {
        kill_process(Pid::from_child(&child), signal).unwrap();
    }
    child.stdin.take().unwrap().write_all(&rest).unwrap();
    assert!(child.wait().unwrap().success() && sandbox.read("mnt/out") == data(2 << 20));
}

#[test]
fn the_next_run_removes_what_a_kill_left_and_nothing_else() {
    let Some((sandbox, _mount)) = mounted(|_| ()) else {
        return;
    };
    let (mut child, _) = start_decrypting(&sandbox, "");
    let hidden = sandbox.list("mnt");
    // The first is another host's, which may be at work; the second is the user's.
    let others = [".taes-000000000000000000000000.tmp", ".taes-backup.tmp"];
    others
        .iter()
        .for_each(|name| sandbox.write(format!("mnt/{name}"), "theirs"));
    sandbox.taes("keygen -o mnt/first").ok();
    assert!(sandbox.list("mnt").contains(&hidden));
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.taes("keygen -o mnt/second").ok();
    assert_eq!(sandbox.list("mnt"), others.join(" ") + " first second");
}

#[test]
fn a_vault_is_kept_on_a_mount_and_restored_to_one() {
    let Some((sandbox, mount)) = mounted(|_| ()) else {
        return;
    };
    let update = "encrypt in -o mnt/v --vault --key-file key";
    ["README", "readme", "Sub/a", "sub/b"]
        .into_iter()
        .for_each(|name| sandbox.write(format!("in/{name}"), name));
    sandbox.taes(update).ok();
    sandbox.write("in/late", "never stored");
    for full_at_close in [false, true] {
        mount.change(Habits {
            full_at_fsync: !full_at_close,
            full_at_close,
            ..Habits::default()
        });
        sandbox.taes(update).fails(1, "No space left");
    }

    mount.change(Habits {
        ignores_case: true,
        refuses_times: true,
        ..Habits::default()
    });
    let run = sandbox.taes("decrypt mnt/v -o mnt/out --key-file key --force");
    let said = run.ends(1, "10 files restored").stderr;
    assert_eq!(
        ["clashes", "cannot be set"].map(|words| said.matches(words).count()),
        [2, 1]
    );
    assert_eq!(sandbox.read("mnt/out/README"), b"README");
    assert_eq!(sandbox.list("mnt/out/Sub"), "a");
}

#[test]
fn a_vault_is_changed_where_files_are_renumbered() {
    let Some((sandbox, _mount)) = mounted(|habits| habits.renumbers = true) else {
        return;
    };
    let update = "encrypt in -o mnt/v --vault --key-file key";
    sandbox.taes(update).ok();
    sandbox.write("in/late", "late");
    sandbox.taes(update).ok();
    sandbox
        .taes("rekey mnt/v --full --key-file key --new-key-file key")
        .ok();
    sandbox
        .taes("verify mnt/v --against in --key-file key")
        .ok();
}

#[test]
fn delete_does_not_take_a_file_whose_name_changed_case_for_gone() {
    let Some((sandbox, _mount)) = mounted(|habits| habits.ignores_case = true) else {
        return;
    };
    let call = "taes encrypt in -o mnt/out --update --delete --key-file key";
    sandbox
        .sh(&format!(
            "echo text >in/README && {call} && mv in/README in/readme && {call}"
        ))
        .ok();
    sandbox
        .taes("decrypt mnt/out/readme.taes --key-file key")
        .gives("text\n");
}
