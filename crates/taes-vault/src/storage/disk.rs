//! A folder on a local or mounted disk, as a [`Storage`].

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use taes_file::atomic::{AtomicFile, disk, sweep};
use taes_tree::{
    EntryKind, Filter, Folder, Lock, Order, SYSTEM_FOLDER, Stat, entries, open_file, relative,
    this_user,
};

use super::{Listed, NewFile, Purpose, Storage, StoredFile, owner};
use crate::error::{Cause, Result};
use crate::format::{DATA, KEYS};

/// How many entries of its folder a removal looks through, for the unfinished files of killed runs.
const SWEPT_AT_REMOVAL: usize = 256;

/// A vault's folder. Paths within it are followed as usual, except that a file's own name must not be a link.
///
/// What root makes in it belongs to the folder's owner and group. In another user's vault, root writes through no link.
pub struct Directory(PathBuf);

impl Directory {
    /// The folder need not exist yet, but the one above it must.
    pub fn new(path: impl Into<PathBuf>) -> Directory {
        Directory(path.into())
    }

    /// Fails if the folder holds anything but what a file system, or a run that was stopped as it began, leaves there.
    pub fn ensure_unused(&self) -> Result {
        let failed = |error| Cause::Read(error).at(&self.0);
        let names = match Folder::open(&self.0).and_then(|top| top.names()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            names => names.map_err(failed)?,
        };
        for entry in names {
            let (name, _) = entry.map_err(failed)?;
            let is_empty_start = name == KEYS && self.list(KEYS).is_ok_and(|keys| keys.is_empty());
            if name != SYSTEM_FOLDER && !is_hidden(name.as_encoded_bytes()) && !is_empty_start {
                return Err(Cause::Occupied.at(&self.0));
            }
        }
        Ok(())
    }

    /// Makes a folder, and those above it as far as the vault's top. Above that, a missing folder is a missing disk.
    fn make(&self, folder: &Path) -> io::Result<()> {
        if folder.is_dir() {
            return Ok(());
        } else if let Some(above) = folder.parent().filter(|_| folder != self.0) {
            self.make(above)?;
        }
        match fs::create_dir(folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            _ => disk::flush_folder(&Folder::named(&folder.join(".."))),
        }
    }
}

/// Unfinished files have such names, and so do the notes that file managers leave.
fn is_hidden(name: &[u8]) -> bool {
    name.starts_with(b".")
}

fn plain(error: taes_tree::Error) -> io::Error {
    match error {
        taes_tree::Error::Read(error) => error,
        taes_tree::Error::Busy => io::Error::new(ErrorKind::WouldBlock, error),
        error => io::Error::other(error),
    }
}

impl Storage for Directory {
    fn list(&self, folder: &str) -> io::Result<Vec<Listed>> {
        let top = match Folder::open(&self.0.join(folder)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Vec::new());
            }
            top => top?,
        };
        let (mut hidden, mut files) = (Filter::default(), Vec::new());
        hidden.add(".*");
        let user = this_user();
        let name_of = |below: &Path| {
            below.iter().fold(folder.to_owned(), |name, step| {
                name + "/" + &step.to_string_lossy()
            })
        };
        for entry in entries(&top, Order::Listed, &hidden, |_| true) {
            let entry = match entry.map_err(|(path, error)| (path, plain(error))) {
                // It may be a stranger, such as `lost+found`.
                Err((path, error))
                    if error.kind() == ErrorKind::PermissionDenied && path != top.path() =>
                {
                    let name = name_of(path.strip_prefix(top.path()).unwrap_or(&path));
                    files.push(Listed {
                        name,
                        size: 0,
                        arrived: SystemTime::now(),
                        is_forbidden: true,
                    });
                    continue;
                }
                entry => entry.map_err(|(_, error)| error)?,
            };
            let stat = match entry.stat() {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                stat => stat?,
            };
            // Copying tools carry the time of modification over, and cannot set this one.
            let arrived = stat.changed.to_system();
            files.push(Listed {
                name: name_of(&relative(&top, &entry.folder).join(&entry.name)),
                size: if stat.kind == EntryKind::File {
                    stat.size
                } else {
                    0
                },
                arrived: arrived.unwrap_or_else(SystemTime::now),
                is_forbidden: owner::is_forbidden(&entry, &stat, user),
            });
        }
        Ok(files)
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn StoredFile + '_>> {
        let path = self.path(name);
        let (folder, name) = Folder::containing(&path);
        Ok(Box::new(open_file(&folder, name).map_err(plain)?))
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn NewFile + '_>> {
        if let Some((top, stat)) = owner::of_another(&self.0) {
            return Ok(Box::new(Unnamed(owner::create_for(&stat, top, name)?)));
        }
        let path = self.path(name);
        self.make(path.parent().unwrap_or(&self.0))?;
        Ok(Box::new(Unnamed(AtomicFile::create(&path, 0o666, true)?)))
    }

    /// Its folder stays: some mounts would remove one that is not empty.
    fn remove(&self, name: &str) -> io::Result<()> {
        let path = self.path(name);
        let (folder, name) = Folder::containing(&path);
        sweep(&folder, SWEPT_AT_REMOVAL);
        match folder.remove(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
            // Removing is how a full disk gets room again.
            Ok(()) => match disk::flush_folder(&folder) {
                Err(error) if error.kind() == ErrorKind::StorageFull => Ok(()),
                flushed => flushed,
            },
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        name.split_terminator('/')
            .fold(self.0.clone(), |path, step| path.join(step))
    }

    /// A run that changes the vault locks its top. Readers share a lock on `data`, so that no backup waits for them.
    fn hold(&self, purpose: Purpose) -> io::Result<Box<dyn Sync + '_>> {
        let lock_top = || {
            self.make(&self.0)?;
            owner::ensure_all_writable(&self.0)?;
            Lock::take(&self.0, true).map_err(plain)
        };
        let top = (purpose != Purpose::Read).then(lock_top).transpose()?;
        let data = (purpose != Purpose::Add)
            .then(|| Lock::take(&self.path(DATA), purpose == Purpose::Remove));
        Ok(Box::new((top, data.transpose().map_err(plain)?)))
    }

    /// Locks hold among the runs that see one folder through one kernel. Host names alone are too often equal.
    fn scope(&self) -> Option<Vec<u8>> {
        // This run holds the top. If a second lock is granted all the same, the file system has none.
        Lock::take(&self.0, false).err()?;
        let kernel = fs::read("/proc/sys/kernel/random/boot_id");
        let machine = kernel.unwrap_or_else(|_| gethostname::gethostname().into_encoded_bytes());
        let (device, inode) = Stat::at(&self.0).ok()?.id;
        let folder = [device, inode].map(u64::to_le_bytes).concat();
        Some([machine, folder, Lock::reach()].concat())
    }
}

impl StoredFile for (File, Stat) {
    fn size(&self) -> u64 {
        self.1.size
    }

    fn fill_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        taes_file::fill_at(&self.0, offset, buffer)
    }
}

struct Unnamed(AtomicFile);

impl Write for Unnamed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl NewFile for Unnamed {
    fn commit(self: Box<Self>) -> io::Result<()> {
        self.0.commit()
    }
}
