//! Only what was read may be replaced, and only if that loses and leaks nothing.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::MetadataExt;

use rustix::fs::{XattrFlags, getxattr, setxattr};

use crate::common::*;

const IN_PLACE: &str = "taes encrypt f -o f --force --key-file key";

/// Runs `script` while `call` is stopped, just after its `number`th system call of this `kind`.
fn meanwhile(sandbox: &Sandbox, call: &str, (kind, number): (&str, u32), script: &str) -> Run {
    sandbox.sh(&format!(
        "rm -f trace; strace -f -o trace --inject={kind}:signal=STOP:when={number} {call} &
         until grep -qs 'stopped by' trace; do grep -qs exited trace && exit 99; sleep 0.01; done
         {script}; kill -CONT $(head -n 1 trace | cut -d ' ' -f 1); wait $!"
    ))
}

#[test]
fn a_change_up_to_the_rename_is_kept_and_fails_the_run() {
    if !have("strace -o /dev/null true") {
        return;
    }
    let sandbox = Sandbox::new();
    let (writing, flushing, renaming) = (("write", 1), ("fsync", 1), ("flock", 2));
    let behind_its_time = "touch -r f time; printf NEW 1<>f; touch -r time f";
    for (script, moments, expected) in [
        (
            "printf NEW >n; mv n f",
            &[writing, flushing, renaming][..],
            "NEW",
        ),
        (
            "mv f n; printf NEW >f; rm n",
            &[writing, flushing, renaming],
            "NEW",
        ),
        ("printf NEW >>f", &[writing, flushing, renaming], "oldNEW"),
        (behind_its_time, &[writing, flushing], "NEW"),
        ("chmod 600 f", &[writing, flushing, renaming], "old"),
    ] {
        for &moment in moments {
            sandbox.sh("rm -f f; umask 022; printf old >f").ok();
            meanwhile(&sandbox, IN_PLACE, moment, script).fails(1, "it changed");
            assert_eq!(
                sandbox.read("f"),
                expected.as_bytes(),
                "{script} at {moment:?}"
            );
            assert!(!sandbox.list(".").contains(".taes-"));
        }
    }
    // A mix of old and new is worth no more under another name. A file that is only removed was still read whole.
    let to_another = "taes encrypt f -o s --key-file key";
    meanwhile(&sandbox, to_another, writing, behind_its_time).fails(1, "it changed");
    meanwhile(&sandbox, to_another, writing, "rm f").ok();
    sandbox.taes("decrypt s --key-file key").gives("NEW");
}

#[test]
fn a_pipe_may_come_from_the_file_that_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("f", data(3 << 20));
    sandbox
        .sh("(cat f; printf NEW >f) | taes encrypt -o f --force --key-file key")
        .fails(1, "it changed");
    assert_eq!(sandbox.read("f"), b"NEW");
    sandbox
        .sh("(head -c 1 >/dev/null; taes encrypt -o f --force --key-file key) <f")
        .fails(2, "would be lost");
    sandbox
        .sh("cat f | taes encrypt -o f --force --key-file key")
        .ok();
    sandbox.taes("decrypt f --key-file key").gives("NEW");
}

#[test]
fn the_owner_and_the_permissions_are_kept() {
    let sandbox = Sandbox::new();
    let (path, is_root) = (sandbox.path("f"), rustix::process::geteuid().is_root());
    let attributes = || {
        fs::metadata(&path)
            .map(|f| (f.uid(), f.gid(), f.mode() & 0o7777))
            .unwrap()
    };
    sandbox.write("f", "text");
    if is_root {
        sandbox.sh("chown 65534:65534 f").ok();
    }
    sandbox.sh("chmod 660 f").ok();
    let (owner, group, _) = attributes();
    assert_eq!(
        sandbox
            .sh(&format!("umask 027; {IN_PLACE}"))
            .ends(0, "")
            .stderr,
        ""
    );
    assert_eq!(attributes(), (owner, group, 0o660));
    sandbox.taes("decrypt f -o f --force --key-file key").ok();
    assert_eq!(attributes(), (owner, group, 0o600));

    // Version 2; then the owner, user 7, the group with no rights, the mask and others.
    let list = hex(
        "0200000001000600ffffffff020006000700000004000000ffffffff10000600ffffffff20000000ffffffff",
    );
    for (name, value) in [
        ("user.note", &b"mine"[..]),
        ("system.posix_acl_access", &list),
    ] {
        if setxattr(&path, name, value, XattrFlags::empty()).is_ok() {
            sandbox.sh(IN_PLACE).ok();
            let mut kept = [0; 64];
            let length = getxattr(&path, name, &mut kept).unwrap();
            assert_eq!(&kept[..length], value);
        }
    }

    sandbox.taes("keygen -o f --force").ok();
    assert_eq!(attributes().0, rustix::process::geteuid().as_raw());
    if is_root && have("strace -o /dev/null true") {
        sandbox.sh("chown 0:65534 f && chmod 664 f").ok();
        let call = format!("strace -o /dev/null --inject=fchown:error=EPERM {IN_PLACE}");
        let before = sandbox.read("f");
        sandbox.sh(&call).fails(1, "cannot be given its owner");
        assert_eq!(
            (attributes(), sandbox.read("f")),
            ((0, 65534, 0o664), before)
        );
    }
}

#[test]
fn a_replacement_that_would_lose_or_leak_is_refused() {
    const OVER: &str = "-q --key-file key -o f --force";
    const REKEY: &str = "taes rekey f -q --key-file key --new-key-file key";
    for (before, call, refusal) in [
        (
            "",
            format!("false | taes encrypt {OVER}"),
            "--allow=empty-input",
        ),
        (
            IN_PLACE,
            format!("false | taes encrypt {OVER}"),
            "--allow=empty-input",
        ),
        (
            ": >dump",
            format!("taes encrypt dump --armor {OVER}"),
            "--allow=empty-input",
        ),
        (
            "",
            format!("false | taes decrypt --mode ctr --iv {IV} {OVER}"),
            "--allow=empty-input",
        ),
        (
            "",
            format!("false | taes rekey --mode taes --new-key-file key {OVER}"),
            "--allow=empty-input",
        ),
        ("ln f other", IN_PLACE.into(), "--allow=hard-links"),
        (
            &format!("{IN_PLACE} && ln f other"),
            REKEY.into(),
            "--allow=hard-links",
        ),
        ("", format!("{IN_PLACE} 3>>f"), "open for writing"),
        (
            "",
            format!("taes encrypt key.txt {OVER} 3>>f"),
            "open for writing",
        ),
        (
            IN_PLACE,
            format!("taes decrypt f {OVER} 3>>f"),
            "open for writing",
        ),
        (IN_PLACE, format!("{REKEY} 3>>f"), "open for writing"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .sh(&format!("printf text >f; cp key key.txt; {before}"))
            .ok();
        let state = || (sandbox.read("f"), sandbox.list("."));
        let old = state();
        sandbox.sh(&call).fails(1, refusal);
        assert_eq!(state(), old, "{call}");
        if refusal.starts_with("--") {
            sandbox.sh(&format!("{call} {refusal}")).ok();
            assert_ne!(state(), old, "{call}");
        }
    }
}

#[test]
fn a_replacement_that_costs_nothing_goes_ahead() {
    let empty = "false | taes encrypt --key-file key -o f --force";
    for (script, warning) in [
        (IN_PLACE.into(), ""),
        (format!("{IN_PLACE} && {IN_PLACE}"), "sealed already"),
        (format!("rm f; {empty} && {empty} --armor && {empty}"), ""),
        (
            format!("{IN_PLACE} && ln f other && taes decrypt f -o f -f --key-file key"),
            "",
        ),
        (
            ": >new; taes encrypt f -o new -f --key-file key 3>>new".into(),
            "",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("f", "text");
        let stderr = sandbox.sh(&script).ends(0, warning).stderr;
        assert_eq!(
            stderr.lines().count(),
            usize::from(!warning.is_empty()),
            "{stderr}"
        );
    }
}

#[test]
fn a_writer_that_comes_during_the_work_keeps_its_file() {
    if !have("strace -o /dev/null true") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("f", "old");
    meanwhile(&sandbox, IN_PLACE, ("write", 1), "exec 3>>f").fails(1, "open for writing");
    assert_eq!(sandbox.read("f"), b"old");
}

#[test]
fn on_an_overlay_only_the_links_of_the_upper_layer_count() {
    // The layers are on a tmpfs, since the scratch folder may itself be on an overlay.
    let on_overlay = |script: &str| {
        format!(
        "unshare -rm sh -ec 'mkdir -p m; mount -t tmpfs none m; cd m; mkdir l u w o; printf text >l/f; ln l/f l/g
         mount -t overlay none -o lowerdir=l,upperdir=u,workdir=w o; cd o; {script}'"
    )
    };
    if !have(&format!("cd \"$(mktemp -d)\" && {}", on_overlay("true"))) {
        return;
    }
    let sandbox = Sandbox::new();
    let (in_place, read) = (
        "taes encrypt f -o f -f --key-file ../../key",
        "taes decrypt f --key-file ../../key",
    );
    sandbox
        .sh(&on_overlay(&format!("{in_place}; {read}; ls -A")))
        .gives("textf\ng\n");
    let upper = format!("rm f; printf new >f; ln f h; ! {in_place}; cat f; stat -c %h f; ls -A");
    sandbox
        .sh(&on_overlay(&upper))
        .ends(0, "another hard link")
        .gives("new2\nf\ng\nh\n");
}

#[test]
fn a_nameless_file_that_cannot_be_linked_is_copied() {
    if !have("strace -o /dev/null true") {
        return;
    }
    let sandbox = Sandbox::new();
    let refused = "strace -o /dev/null --inject=linkat:error=EPERM --inject=renameat2:error=EINVAL";
    sandbox
        .sh(&format!(
            "umask 022; {refused} taes encrypt key --key-file key -o s"
        ))
        .ok();
    assert_eq!(
        fs::metadata(sandbox.path("s")).unwrap().mode() & 0o777,
        0o644
    );
    sandbox
        .sh(&format!(
            "{refused} taes decrypt s --key-file key -o s --force"
        ))
        .ok();
    assert_eq!(
        (sandbox.list("."), sandbox.read("s")),
        ("key s".into(), KEY.into())
    );
}

#[test]
fn an_empty_plaintext_replaces_no_data_however_it_was_wrapped() {
    let sandbox = Sandbox::new();
    sandbox.write("good", "precious");
    sandbox
        .sh("taes encrypt --key-file key -o nothing </dev/null")
        .ok();
    for script in [
        ": | taes decrypt --mode taes --password a --length 100",
        &format!("echo | taes decrypt --mode ctr --iv {IV} --key-file key --base64"),
        "taes decrypt nothing --key-file key",
        "taes rekey nothing --key-file key --new-key-file key",
    ] {
        sandbox
            .sh(&format!("{script} -o good --force"))
            .fails(1, "--allow=empty-input");
        assert_eq!(sandbox.read("good"), b"precious");
    }
    sandbox.sh("taes encrypt --armor --key-file key -o own </dev/null && taes decrypt own -o own --force --key-file key").ok();
    assert_eq!(sandbox.read("own"), b"");
}
