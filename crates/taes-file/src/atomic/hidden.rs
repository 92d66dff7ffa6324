//! Temporary names, and the three things that remove them: a drop, a signal, and the next run after a kill.
//!
//! A writer locks its file for as long as it lives. So a hidden file that can be locked has no writer.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::disk;
use crate::folder::{Folder, Stat};

const PREFIX: &str = ".taes-";
const FILE: &str = ".tmp";
const FOLDER: &str = ".names";

/// Between the prefix and a suffix stand so many hex digits for the host, and then random ones.
const HOST_DIGITS: usize = 8;
const RANDOM_DIGITS: usize = 16;

/// Some network mounts keep each host's locks to itself. Another host's file must also have rested for this long.
const REST: Duration = Duration::from_secs(24 * 60 * 60);

static WATCHER: OnceLock<fn()> = OnceLock::new();
static IN_USE: Mutex<BTreeMap<OsString, Folder>> = Mutex::new(BTreeMap::new());

type Hold = Option<MutexGuard<'static, BTreeMap<OsString, Folder>>>;

/// Has `watcher` called before a hidden name is made, and again before its file takes the final one. The first is the
/// time to start catching signals, and the second the last chance to obey one.
pub fn watch_hidden_names(watcher: fn()) {
    let _ = WATCHER.set(watcher);
}

pub fn call_watcher() {
    if let Some(watcher) = WATCHER.get() {
        watcher();
    }
}

/// Makes [`abandon_all`] wait. Without a watcher there is no lock, and so none that a forked child could inherit.
pub fn hold() -> Hold {
    WATCHER.get()?;
    Some(IN_USE.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Removes every hidden file of this process, and calls `end` before any thread can make another.
pub fn abandon_all(end: impl FnOnce()) {
    let in_use = hold();
    for (name, folder) in in_use.iter().flat_map(|names| names.iter()) {
        let _ = remove(folder, name);
    }
    end();
}

/// Removes a hidden file, or a hidden folder with its files. The name tells which, so that a stranger's folder with a
/// file's name is never emptied.
fn remove(folder: &Folder, name: &OsStr) -> io::Result<()> {
    if !name.as_encoded_bytes().ends_with(FOLDER.as_bytes()) {
        return folder.remove(name);
    }
    let trial = folder.folder(name)?;
    for entry in trial.names()? {
        trial.remove(&entry?.0)?;
    }
    folder.remove_folder(name)
}

/// A hidden name, which is removed on drop.
pub struct Hidden {
    folder: Folder,
    name: OsString,
    /// The process that must remove it, if any must. A forked child does not.
    owner: Option<u32>,
}

impl Hidden {
    /// Makes an empty file in `folder`.
    pub fn create(folder: &Folder, mode: u32) -> io::Result<(Hidden, File)> {
        for _ in 0..8 {
            let (hidden, file) = Hidden::make(folder, FILE, |name| folder.create(name, mode))?;
            // Another run's sweep may have come between the making and the locking.
            if !matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && hidden.exists()? {
                return Ok((hidden, file));
            }
        }
        Err(io::Error::other("its temporary file keeps being removed"))
    }

    /// Gives a nameless file a name in `folder`.
    pub fn link(folder: &Folder, file: &File) -> io::Result<Hidden> {
        let _ = file.try_lock();
        Ok(Hidden::make(folder, FILE, |name| folder.give_name(file, name))?.0)
    }

    fn make<T>(
        folder: &Folder,
        suffix: &str,
        make: impl FnOnce(&OsStr) -> io::Result<T>,
    ) -> io::Result<(Hidden, T)> {
        let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let name = OsString::from(format!(
            "{PREFIX}{}{random:0RANDOM_DIGITS$x}{suffix}",
            this_host()
        ));
        call_watcher();
        let mut in_use = hold();
        let made = make(&name)?;
        if let Some(names) = &mut in_use {
            names.insert(name.clone(), folder.clone());
        }
        let hidden = Hidden {
            folder: folder.clone(),
            name,
            owner: Some(std::process::id()),
        };
        Ok((hidden, made))
    }

    pub fn name(&self) -> &OsStr {
        &self.name
    }

    pub fn exists(&self) -> io::Result<bool> {
        match self.folder.stat(&self.name) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            found => found.map(|_| true),
        }
    }

    pub fn remove(&self) -> io::Result<()> {
        remove(&self.folder, &self.name).or_else(|error| match error.kind() {
            ErrorKind::NotFound => Ok(()),
            _ => Err(error),
        })
    }

    /// Lets go of a name that has been renamed away.
    pub fn release(mut self) {
        self.owner = None;
    }

    /// Saves the file from every removal, and returns where it is.
    pub fn keep(mut self, mut in_use: Hold) -> PathBuf {
        self.owner = None;
        in_use.as_mut().map(|names| names.remove(&self.name));
        drop(in_use);
        let kept = PathBuf::from(&self.name)
            .with_extension("kept")
            .into_os_string();
        let renamed = self.folder.rename(&self.name, &kept);
        self.folder
            .path()
            .join(renamed.map_or(&self.name, |()| &kept))
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        if self.owner == Some(std::process::id()) && self.remove().is_err() {
            // A file that cannot be removed need not keep its plaintext.
            let _ = self.folder.empty(&self.name);
        }
        hold().map(|mut names| names.remove(&self.name));
    }
}

/// A hidden folder, in which to learn which names its file system tells apart.
pub struct NameTrial {
    trial: Folder,
    _hidden: Hidden,
}

impl NameTrial {
    /// Starts a trial in `folder`.
    pub fn start(folder: &Folder) -> io::Result<NameTrial> {
        let (_hidden, ()) = Hidden::make(folder, FOLDER, |name| folder.make_folder(name, 0o700))?;
        let trial = folder.folder(_hidden.name())?;
        let _ = trial.with_file(|file| Ok(file.try_lock()));
        Ok(NameTrial { trial, _hidden })
    }

    /// Makes an empty file. Fails with `AlreadyExists` if `name` is taken for an earlier one.
    pub fn add(&self, name: &OsStr) -> io::Result<()> {
        let _not_abandoned = hold();
        self.trial.create(name, 0o600).map(drop)
    }
}

/// Removes the hidden files that killed processes left among the first `entries` of `folder`.
pub fn sweep(folder: &Folder, entries: usize) {
    let Ok(names) = folder.names() else {
        return;
    };
    for (name, _) in names.map_while(Result::ok).take(entries) {
        let _ = remove_if_abandoned(folder, &name);
    }
}

fn remove_if_abandoned(folder: &Folder, name: &OsStr) -> Option<()> {
    let host = host_in(name.to_str()?)?;
    let file = folder.file(name).ok()?;
    file.try_lock_shared().ok()?;
    let rest = || Stat::of(&file).ok()?.changed.elapsed();
    (host == this_host() || disk::is_local(&file) || rest()? > REST).then_some(())?;
    remove(folder, name).ok()
}

/// The host's part of a name, if the name is one of ours.
fn host_in(name: &str) -> Option<&str> {
    let digits = name.strip_prefix(PREFIX)?;
    let digits = digits.strip_suffix(FILE).or(digits.strip_suffix(FOLDER))?;
    let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    (digits.len() == HOST_DIGITS + RANDOM_DIGITS && digits.bytes().all(is_digit))
        .then(|| &digits[..HOST_DIGITS])
}

fn this_host() -> String {
    #[cfg(unix)]
    let digest = Sha256::digest(rustix::system::uname().nodename().to_bytes());
    #[cfg(not(unix))]
    let digest = Sha256::digest(std::env::var("COMPUTERNAME").unwrap_or_default());
    let start = u32::from_be_bytes(std::array::from_fn(|i| digest[i]));
    format!("{start:0HOST_DIGITS$x}")
}
