//! Vaults.

#![cfg(unix)]

mod damage;
mod model;
mod restoring;
mod secrets;
mod updating;

use std::path::PathBuf;

use serde_json::Value;

use crate::common::*;
use crate::snapshot::*;

const UPDATE: &str = "encrypt in -o v --vault --key-file key";
const VERIFY: &str = "verify v --key-file key";

/// Large enough for an object of its own.
const LARGE: usize = 1 << 20;

/// The folder `in`, and its vault `v` of two objects: one for `large`, and one for the other files.
fn small_vault() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", data(40_000));
    sandbox.write("in/large", data(LARGE + 5));
    sandbox.write("in/sub/b", data(30_000));
    sandbox.write("in/sub/c", "c");
    sandbox.sh("ln -s sub/b in/link && : >in/empty").ok();
    sandbox.taes(UPDATE).ok();
    sandbox
}

/// The objects of `v`, the smallest first.
fn objects(sandbox: &Sandbox) -> Vec<String> {
    let mut files = Vec::from_iter(snapshot(&sandbox.path("v/data")));
    files.retain(|(_, node)| !node.is_folder());
    files.sort_by_key(|(_, node)| node.bytes.len());
    let name = |(path, _): (PathBuf, _)| format!("v/data/{}", path.display());
    files.into_iter().map(name).collect()
}

/// Restores `v` to a fresh `out`.
fn restore(sandbox: &Sandbox, options: &str) -> Run {
    sandbox
        .sh("[ ! -e out ] || { chmod -R u+rwX out && rm -r out; }")
        .ok();
    sandbox.taes(&format!("decrypt v -o out {options}"))
}

#[track_caller]
fn assert_restores(sandbox: &Sandbox, secret: &str) {
    restore(sandbox, secret).ok();
    assert_same(sandbox, "in", "out");
}

fn report(run: Run) -> Value {
    serde_json::from_slice(&run.stdout).unwrap()
}

/// The paths of a report's problems, sorted.
fn blamed(run: Run) -> Vec<String> {
    let errors = report(run)["errors"].as_array().unwrap().clone();
    let mut paths = Vec::from_iter(
        errors
            .iter()
            .map(|error| error["path"].as_str().unwrap().to_owned()),
    );
    paths.sort();
    paths
}

fn flip(sandbox: &Sandbox, path: &str, offset: usize) {
    let mut bytes = sandbox.read(path);
    bytes[offset] ^= 1;
    sandbox.write(path, bytes);
}

/// Runs a script as someone who is not root, in a sandbox that anyone may write to.
pub fn unprivileged(sandbox: &Sandbox, script: &str) -> Run {
    std::fs::copy(TAES, sandbox.path("taes")).unwrap();
    sandbox.sh("chmod 777 . && chmod a+r key").ok();
    let mut command = sandbox.command("sh");
    // The shell waits out any other test's fork that still holds the copy open.
    command.args([
        "-c",
        &format!("until ./taes -V >/dev/null 2>&1; do sleep 0.1; done; PATH=.:$PATH; {script}"),
    ]);
    if rustix::process::geteuid().is_root() {
        use std::os::unix::process::CommandExt;
        command.uid(65534).gid(65534);
    }
    run(&mut command, b"")
}

#[test]
fn the_stored_vault_restores() {
    let sandbox = Sandbox::new();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vault-v1");
    sandbox
        .sh(&format!(
            "cp -r '{fixture}/vault' v && cp '{fixture}/reader.id' ."
        ))
        .ok();
    let pattern = |length| Vec::from_iter((0..length).map(|i| (i % 251) as u8));
    for secret in ["--key-file key", "--password fixture", "-i reader.id"] {
        restore(&sandbox, secret).ok();
        let found = snapshot(&sandbox.path("out"))
            .into_iter()
            .map(|(path, node)| {
                let age = node.modified.duration_since(std::time::UNIX_EPOCH).unwrap();
                assert_eq!(age.as_nanos(), 1_000_000_000_123_456_789, "{path:?}");
                let mode = if node.is_link() { 0 } else { node.mode };
                (path.to_str().unwrap().to_owned(), mode, node.bytes)
            });
        let expected = [
            ("", 0o40755, vec![]),
            ("café", 0o100600, pattern(16_384)),
            ("empty", 0o100644, vec![]),
            ("link", 0, b"sub/run".to_vec()),
            ("sub", 0o40750, vec![]),
            ("sub/later", 0o100644, pattern(7)),
            ("sub/run", 0o100755, pattern(20_000)),
            ("void", 0o41777, vec![]),
        ];
        assert!(found.eq(expected.map(|(path, mode, bytes)| (path.to_owned(), mode, bytes))));
        sandbox.taes(&format!("verify v {secret}")).ok();
    }
    // It can be updated too.
    sandbox.sh("mv out in && echo new >in/new").ok();
    sandbox.taes(UPDATE).ok();
    assert_restores(&sandbox, "-i reader.id");
}
