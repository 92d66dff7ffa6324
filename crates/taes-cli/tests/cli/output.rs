//! An output is whole or absent, and never costs the user the input.

#![cfg(unix)]

use std::fs;
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::*;

/// Mounts in a private namespace, which any user may do on most Linux systems.
const PRIVATE_MOUNTS: &str = "unshare -Urm mount -t tmpfs none /proc";

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    fs::metadata(sandbox.path(name))
        .unwrap()
        .permissions()
        .mode()
        & 0o777
}

/// Sends `signal` once the command has consumed, and so has been writing, more than a pipe can hold.
fn interrupt(command: &mut Command, signal: Signal, meanwhile: impl FnOnce()) {
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(&data(3 << 20)).unwrap();
    meanwhile();
    kill_process(Pid::from_child(&child), signal).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
}

#[test]
fn an_existing_file_is_replaced_only_by_force_and_success() {
    let sandbox = Sandbox::new();
    sandbox.write("out", "precious");
    sandbox
        .pipe("encrypt --key-file key -o out", "new")
        .fails(1, "out exists; pass --force");
    sandbox
        .pipe("decrypt --key-file key --bare -o out --force", data(99))
        .fails(1, "wrong secret");
    assert_eq!(sandbox.read("out"), b"precious");
    sandbox
        .sh("ln -s out link && printf new | taes encrypt --key-file key -o link --force")
        .ok();
    sandbox.taes("decrypt out --key-file key").gives("new");
    assert_eq!(sandbox.list("."), "key link out");
}

#[test]
fn a_file_that_appears_meanwhile_is_not_replaced() {
    let sandbox = Sandbox::new();
    let script =
        "(head -c 3000000 /dev/zero; printf precious >out) | taes encrypt --key-file key -o out";
    sandbox.sh(script).fails(1, "--force");
    assert_eq!(sandbox.read("out"), b"precious");
}

#[test]
fn the_input_is_replaced_only_when_it_can_be_had_back() {
    let sandbox = Sandbox::new();
    sandbox.write("file", data(100));
    sandbox
        .taes("encrypt file -o file --key-file key")
        .fails(1, "--force");
    for options in [
        "--key-file key".into(),
        format!("--key-file key --mode gcm --iv {IV}"),
    ] {
        sandbox
            .taes(&format!("encrypt file -o file --force {options}"))
            .ok();
        sandbox
            .taes(&format!("decrypt file -o ./file --force {options}"))
            .ok();
        assert_eq!(sandbox.read("file"), data(100));
    }

    sandbox
        .sh("taes encrypt file -o file --force --key-file key && ln file hard && ln -s file soft")
        .ok();
    let before = sandbox.read("file");
    for script in [
        "taes decrypt file -o file --force --mode taes --password pw",
        "taes decrypt file -o hard --force --mode cbc --password pw",
        "taes decrypt file -o soft --force --mode xts --key-file key",
        "taes decrypt -o file --force --mode taes --password pw <file",
        "taes decrypt file -o file --force --key-file key --length 1",
        "taes encrypt file --key-file key >>file",
    ] {
        sandbox.sh(script).fails(2, "is also the input");
        assert_eq!(sandbox.read("file"), before);
    }
    sandbox
        .taes("encrypt file -o key --force --key-file key")
        .fails(2, "holds the secret");
}

#[test]
fn secrets_are_for_their_owner_alone() {
    let sandbox = Sandbox::new();
    let script = "umask 022 && taes keygen -o k && taes schedule --key-file k -o rounds && touch plain &&
        taes encrypt key --key-file k -o sealed && taes decrypt sealed --key-file k -o plain --force";
    sandbox.sh(script).ok();
    assert_eq!(
        ["k", "rounds", "plain", "sealed"].map(|name| mode(&sandbox, name)),
        [0o600, 0o600, 0o600, 0o644]
    );
}

#[test]
fn devices_and_fifos_are_written_to() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkfifo fifo; taes encrypt key --key-file key -o fifo & taes decrypt fifo --key-file key").gives(KEY);
    assert!(
        fs::metadata(sandbox.path("fifo"))
            .unwrap()
            .file_type()
            .is_fifo()
    );
    sandbox
        .taes("encrypt key --key-file key -o /dev/null")
        .gives("");
    sandbox
        .sh("taes rand 5 -o /dev/stdout >out && taes rand 5 -o - >>out")
        .ok();
    assert_eq!(sandbox.read("out").len(), 10);
}

#[test]
fn places_that_cannot_be_read_or_written() {
    let sandbox = Sandbox::new();
    sandbox
        .taes("encrypt absent --key-file key -o out")
        .fails(1, "absent: cannot read");
    sandbox
        .taes("encrypt key --key-file key -o absent/out")
        .fails(1, "create its folder");
    sandbox
        .taes("encrypt key --key-file key -o absent/")
        .fails(1, "absent/");
    sandbox
        .taes("encrypt key --key-file key -o .")
        .fails(2, "is a folder");
    sandbox
        .sh("taes encrypt --key-file key -o out <.")
        .fails(1, "cannot read");
    assert_eq!(sandbox.list("."), "key");
}

#[test]
fn a_full_disk_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("in", data(2 * THREADED));
    sandbox
        .sh("trap '' XFSZ; ulimit -f 3000; taes encrypt in --key-file key -o out")
        .fails(1, "make room");
    assert_eq!(sandbox.list("."), "in key");
    if have(PRIVATE_MOUNTS) {
        let script = "mount -t tmpfs -o size=2m none disk && taes encrypt in --key-file key -o disk/out; s=$?; ls -A disk; exit $s";
        sandbox
            .sh(&format!("mkdir disk && unshare -Urm sh -c '{script}'"))
            .fails(1, "No space left");
    }
}

#[test]
fn a_signal_in_mid_write_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    sandbox.write("out", "precious");
    for signal in [Signal::TERM, Signal::KILL] {
        interrupt(
            sandbox
                .command(TAES)
                .args(["encrypt", "--key-file", "key", "-o", "out", "--force"]),
            signal,
            || (),
        );
        assert_eq!(sandbox.read("out"), b"precious");
        // Only a file without a name can vanish after SIGKILL.
        assert!(
            sandbox.list(".") == "key out" || signal == Signal::KILL && !cfg!(target_os = "linux")
        );
    }
}

/// Without /proc a nameless file cannot be given a name, so this takes the path of other systems.
#[test]
fn named_temporary_files_are_cleaned_up() {
    if !have(PRIVATE_MOUNTS) {
        return;
    }
    let sandbox = Sandbox::new();
    let without_proc = |call: &str| {
        let mut command = sandbox.command("unshare");
        command.args([
            "-Urm",
            "sh",
            "-c",
            &format!("mount -t tmpfs none /proc && exec env --default-signal=INT taes {call} --key-file key -o out"),
        ]);
        command
    };
    for signal in [Signal::INT, Signal::TERM] {
        interrupt(&mut without_proc("encrypt"), signal, || {
            assert!(sandbox.list(".").starts_with(".taes-"))
        });
        assert_eq!(sandbox.list("."), "key");
    }
    run(&mut without_proc("decrypt --bare"), &data(99)).fails(1, "wrong secret");
    run(&mut without_proc("encrypt"), b"first").ok();
    run(&mut without_proc("encrypt --force"), b"second").ok();
    sandbox.taes("decrypt out --key-file key").gives("second");
    assert_eq!(sandbox.list("."), "key out");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    for call in ["encrypt /dev/zero --key-file key", "rand 1T"] {
        let run = sandbox.sh(&format!(
            "(taes {call}; echo $? >status) | head -c 3000000 >/dev/null"
        ));
        assert_eq!(
            (run.ends(0, "").stderr, sandbox.read("status")),
            (String::new(), b"141\n".to_vec())
        );
    }
}

#[test]
fn small_inputs_start_no_threads_and_outputs_are_flushed_before_they_are_named() {
    if !have("strace -o /dev/null true") {
        return;
    }
    let sandbox = Sandbox::new();
    let calls = |input: &str| {
        let traced = "strace -f -o trace -e trace=clone,clone3,fsync,syncfs,linkat";
        sandbox
            .sh(&format!(
                "{traced} taes encrypt {input} --key-file key --threads 4 -o {input}.out"
            ))
            .ok();
        String::from_utf8(sandbox.read("trace")).unwrap()
    };
    sandbox.write("small", data(1 << 20));
    sandbox.write("large", data(THREADED));
    (0..8).for_each(|number| sandbox.write(format!("folder/{number}"), "x"));
    for trace in [calls("small"), calls("folder")] {
        assert!(
            !trace.contains("clone") && trace.find("sync").unwrap() < trace.find("linkat").unwrap(),
            "{trace}"
        );
    }
    assert!(calls("large").contains("clone"));
}

#[test]
fn an_input_that_changes_meanwhile_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.write("in", data(4 << 20));
    // The pipe holds less than the file, so the reader acts while the work is under way.
    let script = "(taes encrypt in --key-file key; echo $? >status) | (head -c 99 && echo more >>in && cat) >/dev/null";
    let _ = sandbox
        .sh(script)
        .ends(0, "changed while it was being read");
    assert_eq!(sandbox.read("status"), b"1\n");
    sandbox
        .sh("taes encrypt in --key-file key >in")
        .fails(2, "a shell's `>` empties");
}
