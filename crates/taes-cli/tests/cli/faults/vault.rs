//! Whatever becomes of a run that changes a vault, the vault must restore the old state or the new, and the next run
//! must finish the work and leave nothing over.

use super::*;
use crate::snapshot::{Snapshot, snapshot};

/// The calls that change what is on a disk, or make it last.
const STEPS: &str = "write fsync syncfs mkdir mkdirat linkat renameat renameat2 unlink unlinkat";

const UPDATE: &str = "encrypt in -o w/v --vault --delete --threads 1";

struct Case {
    call: &'static str,
    /// The folder that `w/v` starts as a copy of, and the tree that is in it.
    start: Option<(&'static str, Snapshot)>,
    /// The key file that opens the vault afterwards.
    key: &'static str,
}

/// The tree that the vault holds, if `key` opens it and it holds one.
fn restored(sandbox: &Sandbox, key: &str) -> Option<Snapshot> {
    let _ = std::fs::remove_dir_all(sandbox.path("out"));
    // A run that is stopped as it begins leaves only a folder.
    (sandbox.taes("inspect w/v").status == Some(0)).then_some(())?;
    let run = sandbox.taes(&format!("decrypt w/v -o out --key-file {key}"));
    assert!(
        run.status == Some(0) || !sandbox.path("out").exists(),
        "{}",
        run.stderr
    );
    (run.status == Some(0)).then(|| snapshot(&sandbox.path("out")))
}

fn try_everything(sandbox: &Sandbox, case: Case) {
    let new = snapshot(&sandbox.path("in"));
    let run = |injection: Option<&str>| {
        let copy = case
            .start
            .as_ref()
            .map_or(String::new(), |(name, _)| format!("cp -r {name} w/v"));
        sandbox.sh(&format!("rm -rf w/v; {copy}")).ok();
        traced(sandbox, case.call, injection)
    };
    let mut steps = calls_in(&run(None).1);
    steps.retain(|(call, _)| STEPS.split(' ').any(|step| step == call));
    let (mut olds, mut news) = (0, 0);
    for (call, number) in &steps {
        for fault in [
            format!("signal=KILL:when={number}"),
            format!("error=ENOSPC:when={number}+"),
        ] {
            let (run, trace) = run(Some(&format!("{call}:{fault}")));
            let context = format!(
                "{}, {call}:{fault}: {:?} {}",
                case.call, run.status, run.stderr
            );
            // Random names make the number of folders vary.
            if !trace.contains("(INJECTED)") && !trace.contains("SIGKILL") {
                assert!(
                    !["write", "linkat", "rename", "renameat2"].contains(&&**call),
                    "{context}"
                );
                continue;
            }
            assert!(!run.stderr.contains("panicked"), "{context}");
            assert!(
                run.status != Some(0) || !["write", "fsync"].contains(&&**call),
                "{context}"
            );
            let (key, found) = match restored(sandbox, case.key) {
                None => ("key", restored(sandbox, "key")),
                found => (case.key, found),
            };
            if key == case.key && found.as_ref() == Some(&new) {
                news += 1;
            } else {
                let old = case.start.as_ref().map(|(_, tree)| tree);
                assert!(run.status != Some(0) && found.as_ref() == old, "{context}");
                olds += 1;
            }
            let script = format!(
                "taes {UPDATE} --key-file {key} 2>said && taes verify w/v --against in --key-file {key} && ls -A w/v"
            );
            let after = sandbox.sh(&script);
            assert_eq!((after.status, &*after.stderr), (Some(0), ""), "{context}");
            assert!(
                after.text().ends_with(
                    "bytes\ndata\nindex.taes\nindex.taes.spare\nkeys.taes\nkeys.taes.spare\n"
                ),
                "{context}"
            );
        }
    }
    assert!(olds > 4 && news > 2, "{olds} {news}");
    println!("{}: {} steps", case.call, steps.len());
}

fn vault_cases(sandbox: &Sandbox) {
    for (name, size) in [
        ("changed", 9000),
        ("deleted", 9000),
        ("sub/moved to a new object", 100),
    ] {
        sandbox.write(format!("in/{name}"), data(size));
    }
    sandbox
        .sh("taes keygen -o new && taes encrypt in -o before --vault --key-file key")
        .ok();
    let old = snapshot(&sandbox.path("in"));
    sandbox
        .sh("rm in/deleted && echo >in/changed && ln -s changed in/added")
        .ok();
    sandbox
        .sh("taes encrypt in -o present --vault --key-file key")
        .ok();
    let present = || Some(("present", snapshot(&sandbox.path("in"))));
    for (call, start, key) in [
        (UPDATE, Some(("before", old)), "key"),
        (UPDATE, None, "key"),
        ("rekey w/v --new-key-file new", present(), "new"),
        (
            "rekey w/v --new-key-file new --full --threads 1",
            present(),
            "new",
        ),
    ] {
        try_everything(sandbox, Case { call, start, key });
    }
}

#[test]
#[ignore = "takes a while, and needs strace"]
fn a_vault_on_a_local_disk() {
    with_folder(false, vault_cases);
}

#[test]
#[ignore = "takes a while, and needs strace"]
fn a_vault_on_a_mount() {
    with_folder(true, vault_cases);
}
