//! Vaults.

#![cfg(unix)]

mod clock;
mod damage;
pub mod fixtures;
mod history;
mod marks;
mod memory;
mod messages;
mod model;
mod nights;
mod off_site;
mod restoring;
mod secrets;
mod updating;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::common::*;
use crate::snapshot::*;

const UPDATE: &str = "encrypt in -o v --vault --key-file key";
const VERIFY: &str = "verify v --key-file key";
const PRUNE: &str = "prune v --key-file key";

/// Large enough for several chunks.
const LARGE: usize = 1 << 20;

/// The folder `in`, and its vault `v`, which has one pack of contents.
fn small_vault() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", data(40_000));
    sandbox.write("in/large", data(LARGE + 5));
    sandbox.write("in/sub/b", data(30_000));
    sandbox.write("in/sub/c", "c");
    sandbox.sh("ln -s sub/b in/link && : >in/empty").ok();
    sandbox.taes(&format!("{UPDATE} --threads 1")).ok();
    sandbox
}

/// The files of the vault `v`, and their bytes.
fn stored(sandbox: &Sandbox) -> BTreeMap<String, Vec<u8>> {
    let files = snapshot(&sandbox.path("v"))
        .into_iter()
        .filter(|(_, node)| !node.is_folder());
    files
        .map(|(path, node)| (format!("v/{}", path.display()), node.bytes))
        .collect()
}

fn stored_size(sandbox: &Sandbox) -> usize {
    stored(sandbox).values().map(Vec::len).sum()
}

/// Its packs of contents, the smallest first.
fn packs(sandbox: &Sandbox) -> Vec<String> {
    let mut files = Vec::from_iter(stored(sandbox));
    files.retain(|(name, _)| name.starts_with("v/data/") && !name.contains(".lists"));
    files.sort_by_key(|(_, bytes)| bytes.len());
    files.into_iter().map(|(name, _)| name).collect()
}

/// The ids of its snapshots, the oldest first.
fn ids(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox
        .taes("list v --snapshots --json --key-file key")
        .json();
    listed["snapshots"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| each["id"].as_str().unwrap().into())
        .collect()
}

/// One file of one of them.
fn file_at(sandbox: &Sandbox, id: &str, path: &str) -> Run {
    sandbox.taes(&format!(
        "decrypt v --key-file key --at {id} --only {path} -o -"
    ))
}

fn update(sandbox: &Sandbox, options: &str) -> Run {
    sandbox.taes(&format!("{UPDATE} --json {options}"))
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
