//! A folder's steps by whole paths. Each method does what its namesake does on Unix, but checks for a link only once.
//!
//! Windows rewrites an ordinary path: `notes.` becomes `notes`, and `nul` a device. It does that here only to what the
//! user has typed. The names within a held folder go to the file system as they are, in a *verbatim* path.

#![allow(missing_docs)]

mod calls;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::path::{Component, Path, PathBuf, Prefix};

use windows_sys::Win32::Storage::FileSystem::{
    FILE_APPEND_DATA, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_GENERIC_READ,
    FILE_READ_ATTRIBUTES, FILE_WRITE_ATTRIBUTES,
};

use super::{EntryKind, Folder, Handle, Stat};

pub struct Names(fs::ReadDir);

impl Iterator for Names {
    type Item = io::Result<(OsString, Option<EntryKind>)>;

    fn next(&mut self) -> Option<Self::Item> {
        let named = |entry: fs::DirEntry| (entry.file_name(), entry.file_type().ok().map(kind));
        Some(self.0.next()?.map(named))
    }
}

/// A junction counts as a link.
fn kind(file_type: FileType) -> EntryKind {
    match file_type {
        _ if file_type.is_symlink() => EntryKind::Link,
        _ if file_type.is_dir() => EntryKind::Folder,
        _ => EntryKind::File,
    }
}

/// The path that Windows would make of `path`, in the form that it leaves alone and that has no limit on its length.
fn verbatim(path: &Path) -> io::Result<PathBuf> {
    let is_empty = path.as_os_str().is_empty();
    let path = std::path::absolute(if is_empty { Path::new(".") } else { path })?;
    let (start, skipped) = match prefix(&path) {
        Some(Prefix::Disk(_)) => (r"\\?\", 0),
        Some(Prefix::UNC(..)) => (r"\\?\UNC\", 2),
        _ => return Ok(path),
    };
    let rest = path.as_os_str().encode_wide().skip(skipped);
    Ok(OsString::from_wide(&Vec::from_iter(start.encode_utf16().chain(rest))).into())
}

fn prefix(path: &Path) -> Option<Prefix<'_>> {
    match path.components().next()? {
        Component::Prefix(prefix) => Some(prefix.kind()),
        _ => None,
    }
}

/// Opens a file or a folder.
fn open(path: &Path, access: u32, flags: u32) -> io::Result<File> {
    File::options()
        .access_mode(access)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS | flags)
        .open(path)
}

/// A relative link is stored with `/`, so that it leads to the same place on any system. Windows follows only `\`.
fn with_separator(target: &OsStr, from: u8, to: u8) -> OsString {
    if prefix(target.as_ref()).is_some() {
        return target.into();
    }
    let swap = |unit| if unit == from.into() { to.into() } else { unit };
    OsString::from_wide(&Vec::from_iter(target.encode_wide().map(swap)))
}

impl Stat {
    pub fn of(file: &File) -> io::Result<Stat> {
        calls::stat(file)
    }

    /// A device such as `NUL` or `\\.\pipe\name` is not opened, since that would use up a pipe's connection.
    pub fn at(path: &Path) -> io::Result<Stat> {
        match prefix(&std::path::absolute(path)?) {
            Some(Prefix::DeviceNS(name)) if !name.as_encoded_bytes().ends_with(b":") => {
                Ok(calls::stream())
            }
            _ => Stat::of(&open(path, FILE_READ_ATTRIBUTES, 0)?),
        }
    }
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Folder> {
        Folder::checked(path.into(), verbatim(path)?, Stat::at(path)?)
    }

    pub fn folder(&self, name: &OsStr) -> io::Result<Folder> {
        Folder::checked(self.path().join(name), self.at(name)?, self.stat(name)?)
    }

    fn checked(shown: PathBuf, real: PathBuf, found: Stat) -> io::Result<Folder> {
        match found.kind {
            EntryKind::Folder => Ok(Folder::new(shown, Handle::Verbatim(real))),
            _ => Err(ErrorKind::NotADirectory.into()),
        }
    }

    /// The path by which the system finds `name`.
    fn at(&self, name: &OsStr) -> io::Result<PathBuf> {
        let is_more_than_a_step = |byte| matches!(byte, b'\\' | b'/' | b':');
        match &self.0.handle {
            Handle::None => verbatim(&self.path().join(name)),
            _ if name
                .as_encoded_bytes()
                .iter()
                .copied()
                .any(is_more_than_a_step) =>
            {
                Err(ErrorKind::InvalidFilename.into())
            }
            Handle::Verbatim(folder) => Ok(folder.join(name)),
        }
    }

    fn itself(&self) -> io::Result<PathBuf> {
        self.at(".".as_ref())
    }

    pub fn own_stat(&self) -> io::Result<Stat> {
        Stat::at(&self.itself()?)
    }

    pub fn with_file<T>(&self, work: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
        work(&open_to_read(&self.itself()?)?)
    }

    /// Only a handle that may add to a folder can flush it.
    pub(crate) fn with_flushable(&self, flush: fn(&File) -> io::Result<()>) -> io::Result<()> {
        flush(&open(&self.itself()?, FILE_APPEND_DATA, 0)?)
    }

    /// The flag that keeps from following a link would also go past the drivers that supply the contents of cloud and
    /// deduplicated files. So this looks first.
    pub fn file(&self, name: &OsStr) -> io::Result<File> {
        let path = self.at(name)?;
        match path.is_symlink() {
            true => Err(io::Error::other("it is a link, which is not followed")),
            false => open_to_read(&path),
        }
    }

    pub fn names(&self) -> io::Result<Names> {
        fs::read_dir(self.itself()?).map(Names)
    }

    pub fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        let no_link = FILE_FLAG_OPEN_REPARSE_POINT;
        Stat::of(&open(&self.at(name)?, FILE_READ_ATTRIBUTES, no_link)?)
    }

    pub fn set_mode(&self, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn create(&self, name: &OsStr, _: u32) -> io::Result<File> {
        File::create_new(self.at(name)?)
    }

    pub fn make_folder(&self, name: &OsStr, _: u32) -> io::Result<()> {
        fs::create_dir(self.at(name)?)
    }

    pub fn make_link(&self, name: &OsStr, target: &OsStr) -> io::Result<()> {
        let (path, target) = (self.at(name)?, with_separator(target, b'/', b'\\'));
        match self.itself()?.join(&target).is_dir() {
            true => symlink_dir(target, &path)?,
            false => symlink_file(target, &path)?,
        }
        // Wine reports success, and makes nothing.
        match path.is_symlink() {
            true => Ok(()),
            false => Err(io::Error::other("this system makes no symbolic links")),
        }
    }

    pub fn read_link(&self, name: &OsStr) -> io::Result<OsString> {
        let target = fs::read_link(self.at(name)?)?;
        Ok(with_separator(target.as_os_str(), b'\\', b'/'))
    }

    pub fn link_open(
        &self,
        name: &OsStr,
        _: &File,
        to: &Folder,
        new_name: &OsStr,
    ) -> io::Result<()> {
        self.hard_link(name, to, new_name)
    }

    pub(crate) fn hard_link(&self, name: &OsStr, to: &Folder, new_name: &OsStr) -> io::Result<()> {
        fs::hard_link(self.at(name)?, to.at(new_name)?)
    }

    pub fn rename(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        fs::rename(self.at(from)?, self.at(to)?)
    }

    pub(crate) fn rename_without_replacing(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        calls::rename_without_replacing(&self.at(from)?, &self.at(to)?)
    }

    /// A link to a folder is itself a folder here.
    pub fn remove(&self, name: &OsStr) -> io::Result<()> {
        let path = self.at(name)?;
        match path.symlink_metadata()?.file_type().is_symlink_dir() {
            true => fs::remove_dir(path),
            false => fs::remove_file(path),
        }
    }

    pub fn remove_folder(&self, name: &OsStr) -> io::Result<()> {
        fs::remove_dir(self.at(name)?)
    }

    pub(crate) fn empty(&self, name: &OsStr) -> io::Result<()> {
        let file = File::options().write(true).open(self.at(name)?)?;
        match Stat::of(&file) {
            Ok(Stat { links: 2.., .. }) => Ok(()),
            _ => file.set_len(0),
        }
    }
}

/// Setting a time takes a right of its own, which those who may only read do not have.
fn open_to_read(path: &Path) -> io::Result<File> {
    open(path, FILE_GENERIC_READ | FILE_WRITE_ATTRIBUTES, 0)
        .or_else(|_| open(path, FILE_GENERIC_READ, 0))
}
