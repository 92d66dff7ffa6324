//! All that a test compares of two trees.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::common::Sandbox;

#[derive(Clone, PartialEq)]
pub struct Node {
    /// With the bits of its kind.
    pub mode: u32,
    pub owner: (u32, u32),
    pub modified: SystemTime,
    /// A file's contents or a link's target.
    pub bytes: Vec<u8>,
}

impl Node {
    pub fn is_folder(&self) -> bool {
        self.mode >> 12 == 4
    }

    pub fn is_link(&self) -> bool {
        self.mode >> 12 == 10
    }
}

pub type Snapshot = BTreeMap<PathBuf, Node>;

pub fn snapshot(root: &Path) -> Snapshot {
    let node = |entry: walkdir::Result<walkdir::DirEntry>| {
        let path = entry.unwrap().into_path();
        let metadata = fs::symlink_metadata(&path).unwrap();
        let bytes = match fs::read_link(&path) {
            Ok(target) => target.into_os_string().into_vec(),
            Err(_) if metadata.is_file() => fs::read(&path).unwrap(),
            Err(_) => Vec::new(),
        };
        let (mode, owner) = (metadata.mode(), (metadata.uid(), metadata.gid()));
        let node = Node {
            mode,
            owner,
            modified: metadata.modified().unwrap(),
            bytes,
        };
        (path.strip_prefix(root).unwrap().to_owned(), node)
    };
    walkdir::WalkDir::new(root).into_iter().map(node).collect()
}

#[track_caller]
pub fn assert_equal(a: &Snapshot, b: &Snapshot, context: &str) {
    assert_eq!(
        Vec::from_iter(a.keys()),
        Vec::from_iter(b.keys()),
        "{context}"
    );
    for (name, node) in a {
        assert!(*node == b[name], "{context}: {name:?} differs");
    }
}

/// The same where `b` is a decrypted mirror, whose top is private.
#[track_caller]
pub fn assert_decrypted(sandbox: &Sandbox, a: &str, b: &str) {
    let mut expected = snapshot(&sandbox.path(a));
    expected.get_mut(Path::new("")).unwrap().mode = 0o40700;
    assert_equal(&expected, &snapshot(&sandbox.path(b)), b);
}

#[track_caller]
pub fn assert_same(sandbox: &Sandbox, a: &str, b: &str) {
    assert_equal(&snapshot(&sandbox.path(a)), &snapshot(&sandbox.path(b)), b);
}
