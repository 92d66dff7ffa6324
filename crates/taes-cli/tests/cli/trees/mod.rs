//! What holds for any work on a tree, be its backup a mirrored folder or a vault.

#![cfg(target_os = "linux")]

mod access;
mod access_model;
mod confinement;
mod databases;
mod deleting;
mod owners;
mod sizes;

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::common::*;

/// The options that make each kind of backup.
const KINDS: [&str; 2] = ["", "--vault"];

/// Runs `test` for each kind, with the call that backs `in` up to `b`. The script makes `in`.
fn for_each_kind(script: &str, test: impl Fn(&Sandbox, &str)) {
    for kind in KINDS {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!("umask 022 && {script}")).ok();
        test(&sandbox, &format!("encrypt in -o b --key-file key {kind}"));
    }
}

const RESTORE: &str = "decrypt b -o out --key-file key";

/// The files that `b` restores to.
fn backed_up(sandbox: &Sandbox) -> String {
    let script = format!(
        "rm -rf out && taes {RESTORE} && cd out && echo $(find . -type f -printf '%P\\n' | sort)"
    );
    sandbox.sh(&script).text().trim().into()
}

fn mode(sandbox: &Sandbox, path: &str) -> u32 {
    fs::symlink_metadata(sandbox.path(path)).unwrap().mode() & 0o7777
}

/// Only root can act as others. So, unlike with a missing tool, CI passes without it.
fn is_root() -> bool {
    let is_root = rustix::process::geteuid().is_root();
    if !is_root {
        use std::io::Write;
        let _ = writeln!(
            std::io::stderr(),
            "SKIPPED {}: it needs root",
            std::thread::current().name().unwrap_or("")
        );
    }
    is_root
}

const ACCESS_LIST: &str = "system.posix_acl_access";
const DEFAULT_LIST: &str = "system.posix_acl_default";

/// Does as `setfacl` does. The list has the rights of owner, group, mask and others in the four octal digits of `base`.
fn set_list(
    path: &std::path::Path,
    which: &str,
    base: u16,
    users: &[(u32, u16)],
    groups: &[(u32, u16)],
) {
    let own = |tag: u16, shift: u16| vec![(tag, base >> shift & 7, !0)];
    let named = |tag: u16, list: &[(u32, u16)]| {
        Vec::from_iter(list.iter().map(|&(id, rights)| (tag, rights, id)))
    };
    let mut bytes = vec![2, 0, 0, 0];
    for (tag, rights, id) in [
        own(1, 9),
        named(2, users),
        own(4, 6),
        named(8, groups),
        own(16, 3),
        own(32, 0),
    ]
    .concat()
    {
        bytes.extend(
            [
                &tag.to_le_bytes()[..],
                &rights.to_le_bytes(),
                &id.to_le_bytes(),
            ]
            .concat(),
        );
    }
    rustix::fs::setxattr(path, which, &bytes, rustix::fs::XattrFlags::empty()).unwrap();
}

fn has_list(path: &std::path::Path) -> bool {
    rustix::fs::getxattr(path, ACCESS_LIST, &mut [0; 256][..]).is_ok()
}
