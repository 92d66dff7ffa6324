//! What differs between operating systems in the entries of a tree: names, owners and links.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Component, Path};

pub use imp::*;

/// Whether a name is one step down on this system. Windows reads more into one: `a\b`, `C:`, and the stream `a:b`.
pub fn is_plain_name(name: &OsStr) -> bool {
    Path::new(name).components().eq([Component::Normal(name)])
        && !(cfg!(windows) && name.as_encoded_bytes().contains(&b':'))
}

/// Has the system begin to store a file, and does not wait. Its pages are not worth keeping either.
pub fn start_writing_back(_file: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(_file, 0, None, rustix::fs::Advice::DontNeed);
}

#[cfg(unix)]
mod imp {
    use std::os::unix::ffi::OsStrExt;
    pub use std::os::unix::fs::symlink;
    use std::os::unix::fs::{MetadataExt, fchown, lchown};

    use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};

    use super::*;

    pub fn name_from(bytes: &[u8]) -> Cow<'_, OsStr> {
        OsStr::from_bytes(bytes).into()
    }

    /// The user and the group.
    pub fn owner(metadata: &Metadata) -> (u32, u32) {
        (metadata.uid(), metadata.gid())
    }

    /// With the set-ID bits, which mean something only beside the owner.
    pub fn full_mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o7777
    }

    pub fn inode(metadata: &Metadata) -> u64 {
        metadata.ino()
    }

    pub fn may_give_away() -> bool {
        rustix::process::geteuid().is_root()
    }

    pub fn set_owner(file: &File, (user, group): (u32, u32)) -> io::Result<()> {
        fchown(file, Some(user), Some(group))
    }

    pub fn set_link_owner(path: &Path, (user, group): (u32, u32)) -> io::Result<()> {
        lchown(path, Some(user), Some(group))
    }

    pub fn set_link_time(path: &Path, seconds: i64, nanoseconds: u32) -> io::Result<()> {
        let times = Timestamps {
            last_access: Timespec {
                tv_sec: 0,
                tv_nsec: UTIME_OMIT,
            },
            last_modification: Timespec {
                tv_sec: seconds,
                tv_nsec: nanoseconds as _,
            },
        };
        Ok(utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    /// What to lock, to lock a folder.
    pub fn lockable(folder: &Path) -> io::Result<File> {
        File::open(folder)
    }
}

#[cfg(windows)]
mod imp {
    use super::*;

    pub fn symlink(target: &Path, path: &Path) -> io::Result<()> {
        match path.with_file_name(target).is_dir() {
            true => std::os::windows::fs::symlink_dir(target, path),
            false => std::os::windows::fs::symlink_file(target, path),
        }
    }

    pub fn name_from(bytes: &[u8]) -> Cow<'_, OsStr> {
        Cow::Owned(String::from_utf8_lossy(bytes).into_owned().into())
    }

    pub fn owner(_: &Metadata) -> (u32, u32) {
        (0, 0)
    }

    pub fn full_mode(metadata: &Metadata) -> u32 {
        if metadata.is_dir() { 0o700 } else { 0o600 }
    }

    pub fn inode(_: &Metadata) -> u64 {
        0
    }

    pub fn may_give_away() -> bool {
        false
    }

    pub fn set_owner(_: &File, _: (u32, u32)) -> io::Result<()> {
        Ok(())
    }

    pub fn set_link_owner(_: &Path, _: (u32, u32)) -> io::Result<()> {
        Ok(())
    }

    pub fn set_link_time(_: &Path, _: i64, _: u32) -> io::Result<()> {
        Ok(())
    }

    /// Windows locks only files.
    pub fn lockable(folder: &Path) -> io::Result<File> {
        File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(folder.join(".lock"))
    }
}
