//! A folder's steps as the `*at` calls of Unix.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, CWD, Dir, FileType, Mode, OFlags};

use super::{EntryKind, Folder, Handle, Stat, Time};

/// The names in a folder, each with its kind if the listing tells that.
pub struct Names(Dir);

impl Iterator for Names {
    type Item = io::Result<(OsString, Option<EntryKind>)>;

    fn next(&mut self) -> Option<Self::Item> {
        let is_step = |entry: &fs::DirEntry| !matches!(entry.file_name().to_bytes(), b"." | b"..");
        let entry = self.0.find(|entry| entry.as_ref().map_or(true, is_step))?;
        let named = |entry: fs::DirEntry| {
            (
                OsString::from_vec(entry.file_name().to_bytes().into()),
                kind(entry.file_type()),
            )
        };
        Some(entry.map(named).map_err(io::Error::from))
    }
}

fn kind(file_type: FileType) -> Option<EntryKind> {
    Some(match file_type {
        FileType::RegularFile => EntryKind::File,
        FileType::Directory => EntryKind::Folder,
        FileType::Symlink => EntryKind::Link,
        FileType::Unknown => return None,
        _ => EntryKind::Other,
    })
}

fn mode(bits: u32) -> Mode {
    Mode::from_raw_mode(bits as _)
}

/// A path that leads to an open file, even a nameless one. Only Linux has them.
fn alias(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

impl Stat {
    /// The attributes of an open file.
    pub fn of(file: &File) -> io::Result<Stat> {
        file.metadata().map(|found| Stat::from(&found))
    }

    /// The attributes of the file to which a path leads, through any links.
    pub fn at(path: &Path) -> io::Result<Stat> {
        path.metadata().map(|found| Stat::from(&found))
    }
}

impl From<&Metadata> for Stat {
    fn from(found: &Metadata) -> Stat {
        Stat {
            kind: kind(FileType::from_raw_mode(found.mode() as _)).unwrap_or(EntryKind::Other),
            is_block_device: found.file_type().is_block_device(),
            size: found.len(),
            mode: found.mode() & 0o7777,
            user: found.uid(),
            group: found.gid(),
            links: found.nlink(),
            id: (found.dev(), found.ino()),
            modified: found.modified().map(Time::from).unwrap_or_default(),
            changed: Time {
                seconds: found.ctime(),
                nanoseconds: found.ctime_nsec() as u32,
            },
        }
    }
}

impl Folder {
    /// Holds the folder at `path`. The user has named that, so it may lead through links.
    pub fn open(path: &Path) -> io::Result<Folder> {
        Folder::named(Path::new("")).hold(path.as_os_str(), OFlags::empty())
    }

    /// Holds one of its folders.
    pub fn folder(&self, name: &OsStr) -> io::Result<Folder> {
        self.hold(name, OFlags::NOFOLLOW)
    }

    fn hold(&self, name: &OsStr, flags: OFlags) -> io::Result<Folder> {
        let open = |more| self.open_with(name, flags | OFlags::DIRECTORY | more, 0);
        let handle = match open(OFlags::RDONLY) {
            #[cfg(target_os = "linux")]
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                Handle::Unreadable(open(OFlags::PATH)?)
            }
            opened => Handle::Readable(opened?),
        };
        Ok(Folder::new(self.path().join(name), handle))
    }

    /// Its own attributes.
    pub fn own_stat(&self) -> io::Result<Stat> {
        match &self.0.handle {
            Handle::Readable(file) | Handle::Unreadable(file) => Stat::of(file),
            Handle::None => Stat::at(&self.0.path.join(".")),
        }
    }

    /// Lends a descriptor through which it can be flushed and its attributes set.
    pub fn with_file<T>(&self, work: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
        match &self.0.handle {
            Handle::Readable(file) => work(file),
            _ => work(&self.file(".".as_ref())?),
        }
    }

    pub(crate) fn with_flushable(&self, flush: fn(&File) -> io::Result<()>) -> io::Result<()> {
        self.with_file(flush)
    }

    /// The two arguments by which the system finds `name`.
    pub fn at<'a>(&'a self, name: &'a OsStr) -> (BorrowedFd<'a>, Cow<'a, Path>) {
        match &self.0.handle {
            Handle::Readable(file) | Handle::Unreadable(file) => {
                (file.as_fd(), Path::new(name).into())
            }
            Handle::None => (CWD, self.path().join(name).into()),
        }
    }

    fn open_with(&self, name: &OsStr, flags: OFlags, bits: u32) -> io::Result<File> {
        let (folder, name) = self.at(name);
        Ok(rustix::io::retry_on_intr(|| {
            fs::openat(folder, &*name, flags | OFlags::CLOEXEC, mode(bits))
        })?
        .into())
    }

    /// Opens an entry for reading. If it has become a link or a FIFO since it was listed, neither follows nor waits.
    pub fn file(&self, name: &OsStr) -> io::Result<File> {
        self.open_with(
            name,
            OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY,
            0,
        )
    }

    /// Lists it, from the start.
    pub fn names(&self) -> io::Result<Names> {
        Ok(Names(Dir::new(self.open_with(
            ".".as_ref(),
            OFlags::RDONLY | OFlags::DIRECTORY,
            0,
        )?)?))
    }

    /// The attributes of an entry. A link gives its own.
    #[allow(
        clippy::unnecessary_cast,
        reason = "the types of these fields differ between systems"
    )]
    pub fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        let (folder, name) = self.at(name);
        let found = fs::statat(folder, &*name, AtFlags::SYMLINK_NOFOLLOW)?;
        let file_type = FileType::from_raw_mode(found.st_mode);
        Ok(Stat {
            kind: kind(file_type).unwrap_or(EntryKind::Other),
            is_block_device: file_type == FileType::BlockDevice,
            size: found.st_size as u64,
            mode: found.st_mode as u32 & 0o7777,
            user: found.st_uid,
            group: found.st_gid,
            links: found.st_nlink as u64,
            id: (found.st_dev as u64, found.st_ino as u64),
            modified: Time {
                seconds: found.st_mtime as i64,
                nanoseconds: found.st_mtime_nsec as u32,
            },
            changed: Time {
                seconds: found.st_ctime as i64,
                nanoseconds: found.st_ctime_nsec as u32,
            },
        })
    }

    /// Sets its own permission bits, even where those do not let it be read.
    pub fn set_mode(&self, bits: u32) -> io::Result<()> {
        Ok(match &self.0.handle {
            Handle::Readable(file) => fs::fchmod(file, mode(bits)),
            Handle::Unreadable(file) => fs::chmod(alias(file), mode(bits)),
            Handle::None => fs::chmod(self.path(), mode(bits)),
        }?)
    }

    /// Makes a file for writing, with these permission bits less the umask. Fails if the name is taken.
    pub fn create(&self, name: &OsStr, bits: u32) -> io::Result<File> {
        self.open_with(name, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL, bits)
    }

    /// The same for a folder.
    pub fn make_folder(&self, name: &OsStr, bits: u32) -> io::Result<()> {
        let (folder, name) = self.at(name);
        Ok(fs::mkdirat(folder, &*name, mode(bits))?)
    }

    /// The same for a symbolic link.
    pub fn make_link(&self, name: &OsStr, target: &OsStr) -> io::Result<()> {
        let (folder, name) = self.at(name);
        Ok(fs::symlinkat(target, folder, &*name)?)
    }

    /// The target of a symbolic link.
    pub fn read_link(&self, name: &OsStr) -> io::Result<OsString> {
        let (folder, name) = self.at(name);
        Ok(OsString::from_vec(
            fs::readlinkat(folder, &*name, Vec::new())?.into_bytes(),
        ))
    }

    /// Gives an open `file`, which is the entry `name`, a further name in the folder `to`. On Linux it is that very
    /// file, whatever has its first name by now.
    pub fn link_open(
        &self,
        name: &OsStr,
        file: &File,
        to: &Folder,
        new_name: &OsStr,
    ) -> io::Result<()> {
        match cfg!(target_os = "linux") && alias(file).exists() {
            true => to.give_name(file, new_name),
            false => self.hard_link(name, to, new_name),
        }
    }

    /// Gives an entry a further name, in the folder `to`. Fails if that is taken.
    pub(crate) fn hard_link(&self, name: &OsStr, to: &Folder, new_name: &OsStr) -> io::Result<()> {
        let ((from, name), (to, new_name)) = (self.at(name), to.at(new_name));
        Ok(fs::linkat(from, &*name, to, &*new_name, AtFlags::empty())?)
    }

    /// Renames an entry, and replaces whatever has the new name.
    pub fn rename(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        let ((folder, from), (_, to)) = (self.at(from), self.at(to));
        Ok(fs::renameat(folder, &*from, folder, &*to)?)
    }

    /// Removes an entry that is no folder.
    pub fn remove(&self, name: &OsStr) -> io::Result<()> {
        let (folder, name) = self.at(name);
        Ok(fs::unlinkat(folder, &*name, AtFlags::empty())?)
    }

    /// Removes an empty folder.
    pub fn remove_folder(&self, name: &OsStr) -> io::Result<()> {
        let (folder, name) = self.at(name);
        Ok(fs::unlinkat(folder, &*name, AtFlags::REMOVEDIR)?)
    }

    /// Cuts a file to nothing, unless it has another name.
    pub(crate) fn empty(&self, name: &OsStr) -> io::Result<()> {
        let file = self.open_with(
            name,
            OFlags::WRONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK,
            0,
        )?;
        match Stat::of(&file) {
            Ok(Stat { links: 2.., .. }) => Ok(()),
            _ => file.set_len(0),
        }
    }
}

/// What only Linux can do.
#[cfg(target_os = "linux")]
impl Folder {
    /// A file that has no name, and so vanishes however the process ends. Not every file system has them.
    pub(crate) fn create_nameless(&self, bits: u32) -> Option<File> {
        use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
        static HAS_ALIASES: AtomicBool = AtomicBool::new(false);
        if !HAS_ALIASES.load(Relaxed) {
            Path::new("/proc/self/fd").is_dir().then_some(())?;
            HAS_ALIASES.store(true, Relaxed);
        }
        self.open_with(".".as_ref(), OFlags::TMPFILE | OFlags::RDWR, bits)
            .ok()
    }

    /// Names a nameless file. Fails if the name is taken.
    pub(crate) fn give_name(&self, file: &File, name: &OsStr) -> io::Result<()> {
        let (folder, name) = self.at(name);
        Ok(fs::linkat(
            CWD,
            alias(file),
            folder,
            &*name,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    }

    pub(crate) fn exchange(&self, one: &OsStr, other: &OsStr) -> io::Result<()> {
        self.rename_with(one, other, fs::RenameFlags::EXCHANGE)
    }

    pub(crate) fn rename_without_replacing(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        self.rename_with(from, to, fs::RenameFlags::NOREPLACE)
    }

    fn rename_with(&self, from: &OsStr, to: &OsStr, flags: fs::RenameFlags) -> io::Result<()> {
        let ((folder, from), (_, to)) = (self.at(from), self.at(to));
        Ok(fs::renameat_with(folder, &*from, folder, &*to, flags)?)
    }
}
