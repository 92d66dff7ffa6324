//! Getting bytes onto a disk, and hearing of it when they do not arrive.
//!
//! A write only fills a cache. A local disk reports a later failure at `fsync`; a network or FUSE mount may do so only
//! at `close`.

use std::fs::File;
use std::io::{self, ErrorKind};

use crate::folder::Folder;

pub use imp::*;

/// Whether an error says that this file system does not do such a thing, rather than that it tried and failed.
pub fn is_refusal(error: &io::Error) -> bool {
    #[cfg(unix)]
    if rustix::io::Errno::from_io_error(error) == Some(rustix::io::Errno::NOTSUP) {
        return true;
    }
    #[cfg(windows)]
    {
        use windows_sys::Win32::Foundation::{ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED};
        let code = error.raw_os_error().map(|code| code as u32);
        if let Some(ERROR_INVALID_FUNCTION | ERROR_NOT_SUPPORTED) = code {
            return true;
        }
    }
    use ErrorKind::*;
    matches!(error.kind(), PermissionDenied | Unsupported | InvalidInput)
}

/// Waits until the file is stored, and fails if any of it was not.
pub fn flush(file: &File) -> io::Result<()> {
    match sync(file) {
        // A server can deny permission as late as this.
        Err(error) if !is_refusal(&error) || error.kind() == ErrorKind::PermissionDenied => {
            Err(error)
        }
        _ => close(file.try_clone()?),
    }
}

/// Waits until the names in a folder are stored, where the system has a way to ask.
pub fn flush_folder(folder: &Folder) -> io::Result<()> {
    match folder.with_flushable(sync) {
        Err(error) if is_refusal(&error) => Ok(()),
        result => result,
    }
}

fn sync(file: &File) -> io::Result<()> {
    #[cfg(target_vendor = "apple")]
    return or_plain_sync(file.sync_all(), || Ok(rustix::fs::fsync(file)?));
    #[cfg(not(target_vendor = "apple"))]
    file.sync_all()
}

/// On macOS a `full` flush is `F_FULLFSYNC`, which SMB and some external disks do not know. They do know `fsync`. Any
/// other failure stands, since a second flush need not hear of it again.
#[cfg(any(target_vendor = "apple", all(unix, test)))]
fn or_plain_sync(full: io::Result<()>, plain: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    use rustix::io::Errno;
    let unknown = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL];
    match full.as_ref().err().and_then(Errno::from_io_error) {
        Some(code) if unknown.contains(&code) => plain(),
        _ => full,
    }
}

/// Closes a descriptor and reports the outcome, which a drop does not. Mounts flush at the close of any duplicate.
pub fn close(file: File) -> io::Result<()> {
    #[cfg(unix)]
    nix::unistd::close(file)?;
    #[cfg(not(unix))]
    drop(file);
    Ok(())
}

#[cfg(target_os = "linux")]
mod imp {
    use super::*;

    const EXT4: u32 = 0xef53;
    const XFS: u32 = 0x5846_5342;
    const BTRFS: u32 = 0x9123_683e;
    const F2FS: u32 = 0xf2f5_2010;
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAY: u32 = 0x794c_7630;
    const ZFS: u32 = 0x2fc1_2fc1;

    fn kind(file: &File) -> Option<u32> {
        Some(rustix::fs::fstatfs(file).ok()?.f_type as u32)
    }

    /// Whether the file is on a file system that is known to belong to this machine alone.
    pub fn is_local(file: &File) -> bool {
        matches!(
            kind(file),
            Some(EXT4 | XFS | BTRFS | F2FS | TMPFS | OVERLAY | ZFS)
        )
    }

    /// Whether the file is on an overlay of read-only lower layers and a writable upper one.
    pub(crate) fn is_overlay(file: &File) -> bool {
        kind(file) == Some(OVERLAY)
    }

    /// Flushes, in one go, the whole file system that holds `file`. See [`flush_all_is_proof`].
    pub fn flush_all(file: &File) -> io::Result<()> {
        Ok(rustix::fs::syncfs(file)?)
    }

    /// Whether [`flush_all`] fails if any write since `file` was opened has. On FUSE it does nothing, an overlay does
    /// not pass errors on, and before 5.8 Linux reported none.
    pub fn flush_all_is_proof(file: &File) -> bool {
        let system = rustix::system::uname();
        let release = system.release().to_string_lossy();
        let mut numbers = release
            .split(|c: char| !c.is_ascii_digit())
            .map(|n| n.parse().ok());
        (numbers.next().flatten(), numbers.next().flatten()) >= (Some(5u32), Some(8))
            && matches!(kind(file), Some(EXT4 | XFS | BTRFS | F2FS | TMPFS))
    }
}

#[cfg(not(target_os = "linux"))]
mod imp {
    use super::*;

    /// Only on Linux is any file system known to be local.
    pub fn is_local(_: &File) -> bool {
        false
    }

    /// Only Linux has overlays.
    pub(crate) fn is_overlay(_: &File) -> bool {
        false
    }

    /// Only Linux can flush one whole file system.
    pub fn flush_all(_: &File) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Without such a flush, each file needs its own.
    pub fn flush_all_is_proof(_: &File) -> bool {
        false
    }
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::io::Errno;

    use super::*;

    #[test]
    fn fsync_stands_in_only_for_a_full_flush_that_the_disk_does_not_know() {
        let after = |full: Result<(), Errno>, plain: Result<(), Errno>| {
            let result = or_plain_sync(full.map_err(Into::into), || Ok(plain?));
            result.map_err(|error| Errno::from_io_error(&error).unwrap())
        };
        for unknown in [Errno::NOTSUP, Errno::NOTTY, Errno::INVAL] {
            assert_eq!(after(Err(unknown), Ok(())), Ok(()));
            assert_eq!(after(Err(unknown), Err(Errno::NOSPC)), Err(Errno::NOSPC));
        }
        assert_eq!(after(Err(Errno::IO), Ok(())), Err(Errno::IO));
        assert_eq!(after(Ok(()), Err(Errno::IO)), Ok(()));
    }
}
