//! The ways to give a file a name, as far as each system has them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::disk::is_refusal;

pub use imp::*;

/// Renames `from`, unless `to` is taken. Cloud mounts have neither atomic way to do that, so there a file that appears
/// between a last look and the rename is replaced.
pub fn rename_if_free(from: &Path, to: &Path) -> io::Result<()> {
    let by_link = || {
        fs::hard_link(from, to)?;
        fs::remove_file(from).inspect_err(|_| drop(fs::remove_file(to)))
    };
    let after_a_look = || match fs::symlink_metadata(to) {
        Ok(_) => Err(ErrorKind::AlreadyExists.into()),
        Err(error) if error.kind() == ErrorKind::NotFound => fs::rename(from, to),
        Err(error) => Err(error),
    };
    match rename_without_replacing(from, to) {
        // Mounts say in many ways that they have no links. Whatever else is wrong will stop the rename too.
        Err(error) if is_refusal(&error) => by_link().or_else(|_| after_a_look()),
        result => result,
    }
}

/// The names in a folder, as far as it can be listed. `read_dir` would panic if the folder's close failed.
#[cfg(unix)]
pub fn list(folder: &Path) -> Option<impl Iterator<Item = OsString>> {
    use rustix::fs::{Dir, Mode, OFlags, open};
    use std::os::unix::ffi::OsStringExt;
    let folder = open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).ok()?;
    let entries = Dir::new(folder).ok()?.map_while(Result::ok);
    Some(entries.map(|entry| OsString::from_vec(entry.file_name().to_bytes().into())))
}

#[cfg(not(unix))]
pub fn list(folder: &Path) -> Option<impl Iterator<Item = OsString>> {
    let entries = fs::read_dir(folder).ok()?.map_while(Result::ok);
    Some(entries.map(|entry| entry.file_name()))
}

/// Opens an entry of a folder. If it has become a link or a FIFO since it was listed, neither follows nor waits.
pub fn open_entry(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        use std::os::unix::fs::OpenOptionsExt;
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
        options.read(true).custom_flags(flags.bits() as i32);
    }
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        const READ_AND_WRITE_ATTRIBUTES: u32 = 0x8000_0100;
        const FOLDERS_TOO_AND_NO_LINKS: u32 = 0x0220_0000;
        options
            .access_mode(READ_AND_WRITE_ATTRIBUTES)
            .custom_flags(FOLDERS_TOO_AND_NO_LINKS);
    }
    options.open(path)
}

#[cfg(target_os = "linux")]
mod imp {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, RenameFlags, linkat, renameat_with};

    use super::*;

    /// A file in `folder` that has no name, and so vanishes however the process ends. Not every file system has them.
    pub fn create_nameless(folder: &Path, mode: u32) -> Option<File> {
        use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
        static HAS_ALIASES: AtomicBool = AtomicBool::new(false);
        if !HAS_ALIASES.load(Relaxed) {
            Path::new("/proc/self/fd").is_dir().then_some(())?;
            HAS_ALIASES.store(true, Relaxed);
        }
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let opened = rustix::fs::open(folder, flags, Mode::from_raw_mode(mode));
        opened.ok().map(File::from)
    }

    /// A path that leads to an open file, even a nameless one.
    pub fn alias(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// Names a nameless file. Fails if the name is taken.
    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(
            CWD,
            alias(file),
            CWD,
            name,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    }

    pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
        Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
    }

    pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
        Ok(renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod imp {
    use super::*;

    pub fn create_nameless(_: &Path, _: u32) -> Option<File> {
        None
    }

    pub fn alias(_: &File) -> PathBuf {
        PathBuf::new()
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn exchange(_: &Path, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn rename_without_replacing(_: &Path, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}
