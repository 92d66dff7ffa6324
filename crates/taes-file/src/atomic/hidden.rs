//! Temporary names, and the three things that remove them: a drop, a signal, and the next run after a kill.
//!
//! A writer locks its file for as long as it lives. So a hidden file that can be locked has no writer.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::{attributes, disk, names};

const PREFIX: &str = ".taes-";
const FILE: &str = ".tmp";
const FOLDER: &str = ".names";

/// Between the prefix and a suffix stand so many hex digits for the host, and then random ones.
const HOST_DIGITS: usize = 8;
const RANDOM_DIGITS: usize = 16;

/// Some network mounts keep each host's locks to itself. Another host's file must also have rested for this long.
const REST: Duration = Duration::from_secs(24 * 60 * 60);

static WATCHER: OnceLock<fn()> = OnceLock::new();
static IN_USE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

type Hold = Option<MutexGuard<'static, BTreeSet<PathBuf>>>;

/// Has `watcher` called before a hidden name is made, and again before its file takes the final one. The first is the
/// time to start catching signals, and the second the last chance to obey one.
pub fn watch_hidden_names(watcher: fn()) {
    let _ = WATCHER.set(watcher);
}

pub fn call_watcher() {
    WATCHER.get().inspect(|watcher| watcher());
}

/// Makes [`abandon_all`] wait. Without a watcher there is no lock, and so none that a forked child could inherit.
pub fn hold() -> Hold {
    WATCHER.get()?;
    Some(IN_USE.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Removes every hidden file of this process, and calls `end` before any thread can make another.
pub fn abandon_all(end: impl FnOnce()) {
    let in_use = hold();
    for path in in_use.iter().flat_map(|paths| paths.iter()) {
        let _ = remove(path);
    }
    end();
}

/// Goes by the name, so that no folder is emptied which is not ours.
fn remove(path: &Path) -> io::Result<()> {
    match path
        .as_os_str()
        .as_encoded_bytes()
        .ends_with(FOLDER.as_bytes())
    {
        true => fs::remove_dir_all(path),
        false => fs::remove_file(path),
    }
}

/// A hidden name, which is removed on drop.
pub struct Hidden {
    path: PathBuf,
    /// The process that must remove it, if any must. A forked child does not.
    owner: Option<u32>,
}

impl Hidden {
    /// Makes an empty file in `folder`.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub fn create(folder: &Path, mode: u32) -> io::Result<(Hidden, File)> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
        options.write(true).create_new(true);
        for _ in 0..8 {
            let (hidden, file) = Hidden::make(folder, FILE, |path| options.open(path))?;
            // Another run's sweep may have come between the making and the locking.
            if !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
                && fs::exists(&hidden.path)?
            {
                return Ok((hidden, file));
            }
        }
        Err(io::Error::other("its temporary file keeps being removed"))
    }

    /// Gives a nameless file a name in `folder`.
    pub fn link(folder: &Path, file: &File) -> io::Result<Hidden> {
        let _ = file.try_lock();
        Ok(Hidden::make(folder, FILE, |path| names::link(file, path))?.0)
    }

    fn make<T>(
        folder: &Path,
        suffix: &str,
        make: impl FnOnce(&Path) -> io::Result<T>,
    ) -> io::Result<(Hidden, T)> {
        let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let name = format!("{PREFIX}{}{random:0RANDOM_DIGITS$x}{suffix}", this_host());
        // The process may change its working folder before the drop.
        let path = std::path::absolute(folder)?.join(name);
        call_watcher();
        let mut in_use = hold();
        let made = make(&path)?;
        in_use.as_mut().map(|paths| paths.insert(path.clone()));
        let owner = Some(std::process::id());
        Ok((Hidden { path, owner }, made))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn remove(&self) -> io::Result<()> {
        remove(&self.path).or_else(|error| match error.kind() {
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
        in_use.as_mut().map(|paths| paths.remove(&self.path));
        drop(in_use);
        let kept = self.path.with_extension("kept");
        fs::rename(&self.path, &kept).map_or_else(|_| self.path.clone(), |()| kept)
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        if self.owner.is_some_and(|owner| owner == std::process::id()) && self.remove().is_err() {
            empty(&self.path);
        }
        hold().map(|mut paths| paths.remove(&self.path));
    }
}

/// A hidden folder, in which to learn which names its file system tells apart.
pub struct NameTrial {
    hidden: Hidden,
    _lock: Option<File>,
}

impl NameTrial {
    /// Starts a trial in `folder`.
    pub fn start(folder: &Path) -> io::Result<NameTrial> {
        let (hidden, ()) = Hidden::make(folder, FOLDER, |path| fs::create_dir(path))?;
        let _lock = File::open(&hidden.path)
            .ok()
            .filter(|folder| folder.try_lock().is_ok());
        Ok(NameTrial { hidden, _lock })
    }

    /// Makes an empty file. Fails with `AlreadyExists` if `name` is taken for an earlier one.
    pub fn add(&self, name: &OsStr) -> io::Result<()> {
        let _not_abandoned = hold();
        File::create_new(self.hidden.path.join(name)).map(drop)
    }
}

/// A file that cannot be removed need not keep its plaintext, unless it has another name.
fn empty(path: &Path) {
    #[cfg(unix)]
    if !fs::symlink_metadata(path)
        .is_ok_and(|found| found.is_file() && std::os::unix::fs::MetadataExt::nlink(&found) == 1)
    {
        return;
    }
    let _ = File::options().write(true).truncate(true).open(path);
}

/// Removes the hidden files that killed processes left among the first `entries` of `folder`.
pub fn sweep(folder: &Path, entries: usize) {
    for name in names::list(folder).into_iter().flatten().take(entries) {
        let _ = remove_if_abandoned(folder, &name);
    }
}

fn remove_if_abandoned(folder: &Path, name: &OsStr) -> Option<()> {
    let (host, path) = (host_in(name.to_str()?)?, folder.join(name));
    let file = names::open_entry(&path).ok()?;
    file.try_lock_shared().ok()?;
    let has_rested = || {
        attributes::last_change(&file.metadata().ok()?)?
            .elapsed()
            .ok()
    };
    (host == this_host() || disk::is_local(&file) || has_rested()? > REST).then_some(())?;
    remove(&path).ok()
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
    let bytes = digest[..HOST_DIGITS / 2].iter();
    bytes.map(|byte| format!("{byte:02x}")).collect()
}
