//! A folder's steps by whole paths. Each method does what its namesake does on Unix, but checks for a link only once.

#![allow(missing_docs)]

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::windows::fs::{OpenOptionsExt, symlink_dir, symlink_file};
use std::path::Path;

use super::{EntryKind, Folder, Stat};

pub struct Names(fs::ReadDir);

impl Iterator for Names {
    type Item = io::Result<(OsString, Option<EntryKind>)>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.0.next()?.map(|entry| {
            (
                entry.file_name(),
                entry.metadata().ok().map(|found| Stat::from(&found).kind),
            )
        }))
    }
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Folder> {
        Folder::checked(path, Stat::at(path)?)
    }

    pub fn folder(&self, name: &OsStr) -> io::Result<Folder> {
        Folder::checked(&self.path().join(name), self.stat(name)?)
    }

    fn checked(path: &Path, found: Stat) -> io::Result<Folder> {
        match found.kind {
            EntryKind::Folder => Ok(Folder::named(path)),
            _ => Err(io::ErrorKind::NotADirectory.into()),
        }
    }

    pub fn file(&self, name: &OsStr) -> io::Result<File> {
        const READ_AND_WRITE_ATTRIBUTES: u32 = 0x8000_0100;
        const FOLDERS_TOO_AND_NO_LINKS: u32 = 0x0220_0000;
        let mut options = File::options();
        options
            .access_mode(READ_AND_WRITE_ATTRIBUTES)
            .custom_flags(FOLDERS_TOO_AND_NO_LINKS);
        options.open(self.path().join(name))
    }

    pub fn names(&self) -> io::Result<Names> {
        fs::read_dir(self.path().join(".")).map(Names)
    }

    pub fn stat(&self, name: &OsStr) -> io::Result<Stat> {
        fs::symlink_metadata(self.path().join(name)).map(|found| Stat::from(&found))
    }

    pub fn set_mode(&self, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn create(&self, name: &OsStr, _: u32) -> io::Result<File> {
        File::create_new(self.path().join(name))
    }

    pub fn make_folder(&self, name: &OsStr, _: u32) -> io::Result<()> {
        fs::create_dir(self.path().join(name))
    }

    pub fn make_link(&self, name: &OsStr, target: &OsStr) -> io::Result<()> {
        match self.path().join(target).is_dir() {
            true => symlink_dir(target, self.path().join(name)),
            false => symlink_file(target, self.path().join(name)),
        }
    }

    pub fn read_link(&self, name: &OsStr) -> io::Result<OsString> {
        fs::read_link(self.path().join(name)).map(OsString::from)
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
        fs::hard_link(self.path().join(name), to.path().join(new_name))
    }

    pub fn rename(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        fs::rename(self.path().join(from), self.path().join(to))
    }

    pub fn remove(&self, name: &OsStr) -> io::Result<()> {
        fs::remove_file(self.path().join(name))
    }

    pub fn remove_folder(&self, name: &OsStr) -> io::Result<()> {
        fs::remove_dir(self.path().join(name))
    }

    pub(crate) fn empty(&self, name: &OsStr) -> io::Result<()> {
        File::options()
            .write(true)
            .truncate(true)
            .open(self.path().join(name))
            .map(drop)
    }
}
