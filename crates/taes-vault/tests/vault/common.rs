//! A source on a disk, and short ways to run each job.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use taes_file::sealed::Secret;
use taes_vault::*;

pub use crate::shelf::{Contents, Shelf};

/// Each file's path and contents.
pub type Tree = BTreeMap<PathBuf, Vec<u8>>;

pub fn key(byte: u8) -> Secret {
    Secret::key(&[byte; 32]).unwrap()
}

/// Bytes that do not compress.
pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

pub fn options() -> Options {
    Options {
        threads: 1,
        ..Options::default()
    }
}

/// All that a run has told of.
#[derive(Default, Debug)]
pub struct Log {
    problems: Mutex<Vec<(PathBuf, String)>>,
    notices: Mutex<Vec<String>>,
}

impl Observer for Log {
    fn problem(&self, error: &Error) {
        self.problems
            .lock()
            .unwrap()
            .push((error.path.clone(), error.to_string()));
    }

    fn notice(&self, path: &std::path::Path, notice: &Notice<'_>) {
        self.notices
            .lock()
            .unwrap()
            .push(format!("{}: {notice}", path.display()));
    }
}

impl Log {
    pub fn blamed(&self) -> Vec<String> {
        self.problems
            .lock()
            .unwrap()
            .iter()
            .map(|(path, _)| path.to_str().unwrap().into())
            .collect()
    }

    pub fn has(&self, words: &str) -> bool {
        format!("{self:?}").contains(words)
    }
}

/// Fails the test at any problem.
pub struct Strict;

impl Observer for Strict {
    fn problem(&self, error: &Error) {
        panic!("{error}");
    }
}

pub struct Source {
    folder: tempfile::TempDir,
    pub tree: Tree,
}

impl Source {
    pub fn new() -> Source {
        Source {
            folder: tempfile::tempdir().unwrap(),
            tree: Tree::new(),
        }
    }

    pub fn write(&mut self, path: &str, bytes: Vec<u8>) {
        let full = self.folder.path().join(path);
        fs::create_dir_all(full.parent().unwrap()).unwrap();
        fs::write(full, &bytes).unwrap();
        self.tree.insert(path.into(), bytes);
    }

    pub fn remove(&mut self, path: &str) {
        if self.tree.remove(&PathBuf::from(path)).is_some() {
            fs::remove_file(self.folder.path().join(path)).unwrap();
        }
    }

    pub fn job(&self) -> Backup {
        Backup {
            deletion: Deletion::Gone,
            allows_other_source: true,
            ..Backup::of(self.folder.path()).unwrap()
        }
    }

    /// Backs it up under key 1, into a new vault if need be.
    pub fn back_up(&self, storage: &dyn Storage) -> Result<Id> {
        let secret = key(1);
        let mut vault = match Vault::exists(storage) {
            true => Vault::open(storage, &secret, options())?,
            false => Vault::create(storage, &secret, options())?,
        };
        Ok(vault.back_up(&self.job(), &Strict)?.snapshot)
    }
}

pub fn keep_last(last: u32) -> Prune {
    Prune {
        keep: Keep {
            last,
            ..Keep::default()
        },
        zone: TimeZone::UTC,
        remove: Vec::new(),
        takes_recent: false,
    }
}

pub fn prune(storage: &dyn Storage, last: u32, observer: &dyn Observer) -> Result<Pruned> {
    Vault::open(storage, &key(1), options())?.prune(&keep_last(last), observer)
}

pub fn verify(shelf: &Shelf) -> Log {
    let log = Log::default();
    if let Err(error) = Vault::open(&shelf.plain(), &key(1), options())
        .and_then(|vault| vault.verify(&Verify::default(), &log))
    {
        log.problem(&error);
    }
    log
}

/// The files of a snapshot that can be read.
pub fn read(view: &View<'_>, snapshot: &Snapshot) -> Tree {
    let files = view
        .entries(snapshot)
        .flatten()
        .filter(|(_, node)| node.file().is_some());
    let contents = |(path, _): (PathBuf, _)| {
        let mut bytes = Vec::new();
        view.write_out(snapshot, &path, &mut bytes, false, &Strict)
            .ok()
            .map(|()| (path, bytes))
    };
    files.filter_map(contents).collect()
}

/// The same for each snapshot under key 1.
pub fn read_all(shelf: &Shelf) -> BTreeMap<Id, Tree> {
    let (storage, secret) = (shelf.plain(), key(1));
    let vault = Vault::open(&storage, &secret, options()).unwrap();
    let view = vault.view().unwrap();
    view.snapshots()
        .iter()
        .map(|each| (each.id(), read(&view, each)))
        .collect()
}
