//! What differs between operating systems.

pub mod interrupt;

use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;

use taes_file::folder::Folder;

pub use imp::*;
pub use linux::*;

#[cfg(unix)]
mod imp {
    use std::fs;

    use super::*;

    /// Whether this is a terminal that hands on a line at a time.
    pub fn edits_lines(file: &File) -> bool {
        use rustix::termios::{LocalModes, tcgetattr};
        tcgetattr(file).is_ok_and(|modes| modes.local_modes.contains(LocalModes::ICANON))
    }

    /// The descriptor of this process that a path such as /dev/fd/3 or /dev/stderr stands for. Opening the path would
    /// give the file behind it anew, without the position or the append mode that the shell gave it.
    pub fn descriptor_named(path: &Path) -> Option<i32> {
        let tables = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"].map(Path::new);
        let is_table = |folder: &Path| {
            let real = fs::canonicalize(folder).ok();
            let leads_there = |table| real.is_some() && fs::canonicalize(table).ok() == real;
            tables.contains(&folder) || tables.into_iter().any(leads_there)
        };
        let mut path = std::path::absolute(path).ok()?;
        // As many links as Linux follows.
        for _ in 0..40 {
            let (folder, name) = (path.parent()?, path.file_name()?);
            let number = name.to_str().and_then(|name| name.parse().ok());
            if number.is_some() && is_table(folder) {
                return number;
            }
            path = folder.join(fs::read_link(&path).ok()?);
        }
        None
    }
}

#[cfg(windows)]
mod imp {
    use std::os::windows::fs::OpenOptionsExt;

    use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
    use windows_sys::Win32::Storage::FileSystem::{FILE_SHARE_DELETE, FILE_SHARE_READ};

    use super::*;

    pub fn edits_lines(_: &File) -> bool {
        false
    }

    pub fn descriptor_named(_: &Path) -> Option<i32> {
        None
    }

    /// Windows does not open a file for one who will not share it with a writer, while there is a writer.
    pub fn has_writer(folder: &Folder, name: &OsStr) -> bool {
        let opened = File::options()
            .read(true)
            .share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE)
            .open(folder.path().join(name));
        opened.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32))
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    /// Lets a pipe hold several batches, so that its two ends take turns less often.
    pub fn widen_pipe(file: &File) {
        let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
    }

    /// Whether any process has an entry open for writing, as far as can be told. Linux refuses a read lease on such a
    /// file; a network mount refuses one for other reasons too.
    #[allow(unsafe_code)]
    pub fn has_writer(folder: &Folder, name: &OsStr) -> bool {
        let Ok(file) = &folder.file(name) else {
            return false;
        };
        use nix::libc::{F_RDLCK, F_SETLEASE, F_UNLCK, SIGURG, c_int};
        const F_SETSIG: c_int = 10;
        let control = |command, argument: c_int| {
            let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
            // SAFETY: the descriptor is open, and these commands take an integer and touch no memory.
            nix::Error::result(unsafe { nix::libc::fcntl(descriptor, command, argument) })
        };
        // A writer that comes while the lease is held raises a signal. This one is ignored by default.
        let is_refused = || {
            control(F_SETSIG, SIGURG)
                .and_then(|_| control(F_SETLEASE, F_RDLCK))
                .and_then(|_| control(F_SETLEASE, F_UNLCK))
                == Err(nix::Error::EAGAIN)
        };
        // A caller's other children hold its descriptors for a moment, between their `fork` and their `exec`.
        let is_refused_after = |milliseconds| {
            std::thread::sleep(std::time::Duration::from_millis(milliseconds));
            is_refused()
        };
        taes_file::atomic::disk::is_local(file)
            && [0, 10, 50, 200].into_iter().all(is_refused_after)
    }
}

#[cfg(not(target_os = "linux"))]
mod linux {
    use super::*;

    /// Only Linux can resize a pipe.
    pub fn widen_pipe(_: &File) {}

    #[cfg(unix)]
    pub fn has_writer(_: &Folder, _: &OsStr) -> bool {
        false
    }
}
