//! Whatever becomes of a run that changes a vault, the vault must verify and restore the old state or the new, and the
//! same call must then finish the work and leave nothing over.

use super::*;
use crate::snapshot::{Snapshot, snapshot};

/// The calls that change what is on a disk, or make it last.
const STEPS: &str = "write fsync syncfs mkdir mkdirat linkat renameat renameat2 unlink unlinkat";

const UPDATE: &str = "encrypt in -o w/v --vault --delete";

struct Case<'a> {
    call: &'static str,
    /// The folder that `w/v` starts as a copy of, and the tree that is newest in it.
    start: Option<(&'static str, &'a Snapshot)>,
    /// The key file that opens the vault afterwards.
    key: &'static str,
}

/// The newest tree of the vault, if `key` opens it and it holds one.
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

fn try_everything(sandbox: &Sandbox, case: Case<'_>) {
    let (new, call) = (
        snapshot(&sandbox.path("in")),
        format!("{} --threads 1", case.call),
    );
    let run = |injection: Option<&str>| {
        let copy = case
            .start
            .map_or(String::new(), |(name, _)| format!("cp -r {name} w/v"));
        sandbox.sh(&format!("rm -rf w/v; {copy}")).ok();
        sandbox.forget();
        traced(sandbox, &call, injection)
    };
    let mut steps = calls_in(&run(None).1);
    steps.retain(|(call, _)| STEPS.split(' ').any(|step| step == call));
    let mut stopped = 0;
    for (step, number) in &steps {
        for fault in [
            format!("signal=KILL:when={number}"),
            format!("error=ENOSPC:when={number}+"),
        ] {
            let (run, _) = run(Some(&format!("{step}:{fault}")));
            let context = format!("{call}, {step}:{fault}: {:?} {}", run.status, run.stderr);
            assert!(!run.stderr.contains("panicked"), "{context}");
            stopped += usize::from(run.status != Some(0));
            let (key, found) = match restored(sandbox, case.key) {
                None => ("key", restored(sandbox, "key")),
                found => (case.key, found),
            };
            let is_new = key == case.key && found.as_ref() == Some(&new);
            assert!(
                is_new
                    || run.status != Some(0) && found.as_ref() == case.start.map(|(_, tree)| tree),
                "{context}"
            );
            if found.is_some() {
                let verified = sandbox.taes(&format!("verify w/v --key-file {key}"));
                assert_eq!(verified.status, Some(0), "{context}\n{}", verified.stderr);
            }
            let script = format!(
                "{{ taes {call} --key-file key || taes {call} --key-file {0}; }} 2>said && taes {UPDATE} --key-file {0} 2>said && \
                 taes prune w/v --keep-last 1 --key-file {0} -q && taes verify w/v --against in --key-file {0} -q && ls -A w/v",
                case.key
            );
            let after = sandbox.sh(&script);
            assert_eq!(
                (after.status, &*after.stderr),
                (Some(0), ""),
                "{context}\n{:?}",
                String::from_utf8(sandbox.read("said"))
            );
            assert_eq!(after.text(), "data\nindex\nkeys\nsnapshots\n", "{context}");
        }
    }
    assert!(stopped > steps.len(), "{stopped} of twice {}", steps.len());
    println!("{call}: {} steps", steps.len());
}

fn vault_cases(sandbox: &Sandbox, chosen: std::ops::Range<usize>) {
    let fixture = crate::vault::fixtures::with_fixture(1);
    let script = format!(
        "cp -r '{}' first && taes keygen -o new && taes decrypt first -o in --key-file key && taes encrypt in -o before --vault --key-file key",
        fixture.path("v").display()
    );
    sandbox.sh(&script).ok();
    let old = &snapshot(&sandbox.path("in"));
    sandbox.sh("rm in/café && echo >in/sub/later && cp -r before present && taes encrypt in -o present --vault --delete --key-file key").ok();
    let present = Some(("present", &snapshot(&sandbox.path("in"))));
    let cases = [
        (UPDATE, Some(("before", old)), "key"),
        ("prune w/v --keep-last 1", present, "key"),
        (UPDATE, None, "key"),
        (UPDATE, Some(("first", old)), "key"),
        ("rekey w/v --new-key-file new", present, "new"),
        ("rekey w/v --new-key-file new --full", present, "new"),
    ];
    for (call, start, key) in cases[chosen].iter().copied() {
        try_everything(sandbox, Case { call, start, key });
    }
}

#[test]
#[ignore = "takes a while, and needs strace"]
fn a_backup_and_a_prune() {
    with_folder(false, |sandbox| vault_cases(sandbox, 0..2));
}

#[test]
#[ignore = "takes some minutes, and needs strace"]
fn at_length_a_first_backup_and_a_conversion() {
    with_folder(false, |sandbox| vault_cases(sandbox, 2..4));
}

#[test]
#[ignore = "takes some minutes, and needs strace"]
fn at_length_each_rekey() {
    with_folder(false, |sandbox| vault_cases(sandbox, 4..6));
}

#[test]
#[ignore = "takes some minutes, and needs strace"]
fn at_length_a_backup_and_a_prune_on_a_mount() {
    with_folder(true, |sandbox| vault_cases(sandbox, 0..2));
}
