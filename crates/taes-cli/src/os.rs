//! What differs between operating systems.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

pub use imp::*;
pub use linux::*;

/// Which file a name or a descriptor leads to.
#[derive(Default)]
pub struct Identity(Option<FileId>);

impl Identity {
    pub fn of(file: &File) -> Identity {
        Identity(file_id(file).ok())
    }

    pub fn at(path: impl AsRef<Path>) -> Identity {
        Identity(path_id(path.as_ref()).ok())
    }

    /// Whether both are one file. A name that leads nowhere is no file.
    pub fn is(&self, other: &Identity) -> bool {
        self.0.is_some() && self.0 == other.0
    }
}

/// Gives `file` the modification time of `original`, and the permission bits `mode`.
pub fn copy_attributes(original: &Metadata, mode: u32, file: &File) -> io::Result<()> {
    file.set_modified(original.modified()?)?;
    set_mode(file, mode)
}

#[cfg(unix)]
mod imp {
    use std::fs::{self, OpenOptions, Permissions};
    use std::os::fd::AsFd;
    use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};

    use rustix::fs::OFlags;

    use super::*;

    /// A standard stream as an unbuffered file.
    pub fn standard(stream: impl AsFd) -> io::Result<File> {
        Ok(stream.as_fd().try_clone_to_owned()?.into())
    }

    pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        file.read_at(buffer, offset)
    }

    /// Whether this is a block device.
    pub fn is_disk(metadata: &Metadata) -> bool {
        metadata.file_type().is_block_device()
    }

    /// Not `same_file::Handle`, which must open a name: that needs the right to read it, and waits at a FIFO.
    pub type FileId = (u64, u64);

    pub fn file_id(file: &File) -> io::Result<FileId> {
        file.metadata().map(|found| (found.dev(), found.ino()))
    }

    pub fn path_id(path: &Path) -> io::Result<FileId> {
        path.metadata().map(|found| (found.dev(), found.ino()))
    }

    /// The file system that holds a file.
    pub fn device(metadata: &Metadata) -> u64 {
        metadata.dev()
    }

    /// The permission bits worth copying. The owner is not copied, so a program must not keep its set-ID bits.
    pub fn mode(metadata: &Metadata) -> u32 {
        metadata.mode() & if metadata.is_dir() { 0o7777 } else { 0o777 }
    }

    pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
        where_possible(file.set_permissions(Permissions::from_mode(mode)))
    }

    pub fn set_path_mode(path: &Path, mode: u32) -> io::Result<()> {
        where_possible(fs::set_permissions(path, Permissions::from_mode(mode)))
    }

    /// FAT, as on most USB sticks, has no permission bits and refuses to set them.
    fn where_possible(result: io::Result<()>) -> io::Result<()> {
        result.or_else(|error| match error.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported => Ok(()),
            _ => Err(error),
        })
    }

    /// Opens an entry of a folder. If it has become a link or a FIFO since it was listed, neither follows nor waits.
    pub fn open_entry(path: &Path) -> io::Result<File> {
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
        OpenOptions::new()
            .read(true)
            .custom_flags(flags.bits() as i32)
            .open(path)
    }

    /// How many files the process may hold open.
    pub fn descriptor_limit() -> u64 {
        rustix::process::getrlimit(rustix::process::Resource::Nofile)
            .current
            .unwrap_or(u64::MAX)
    }
}

#[cfg(windows)]
mod imp {
    use std::fs::OpenOptions;
    use std::os::windows::fs::{FileExt, OpenOptionsExt};
    use std::os::windows::io::AsHandle;

    use super::*;

    /// A standard stream as an unbuffered file.
    pub fn standard(stream: impl AsHandle) -> io::Result<File> {
        Ok(stream.as_handle().try_clone_to_owned()?.into())
    }

    pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        file.seek_read(buffer, offset)
    }

    /// Whether this is a block device.
    pub fn is_disk(_: &Metadata) -> bool {
        false
    }

    pub type FileId = same_file::Handle;

    pub fn file_id(file: &File) -> io::Result<FileId> {
        FileId::from_file(file.try_clone()?)
    }

    pub fn path_id(path: &Path) -> io::Result<FileId> {
        FileId::from_path(path)
    }

    pub fn device(_: &Metadata) -> u64 {
        0
    }

    /// Windows has no permission bits: new files inherit their folder's access list.
    pub fn mode(_: &Metadata) -> u32 {
        0o700
    }

    pub fn set_mode(_: &File, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn set_path_mode(_: &Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn open_entry(path: &Path) -> io::Result<File> {
        const READ_AND_WRITE_ATTRIBUTES: u32 = 0x8000_0100;
        const FOLDERS_TOO_AND_NO_LINKS: u32 = 0x0220_0000;
        OpenOptions::new()
            .access_mode(READ_AND_WRITE_ATTRIBUTES)
            .custom_flags(FOLDERS_TOO_AND_NO_LINKS)
            .open(path)
    }

    pub fn descriptor_limit() -> u64 {
        u64::MAX
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    /// Lets a pipe hold several batches, so that its two ends take turns less often.
    pub fn widen_pipe(file: &File) {
        let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
    }

    /// Flushes, in one go, the whole file system that holds `file`. Returns whether that was done.
    pub fn flush_file_system(file: &File) -> bool {
        rustix::fs::syncfs(file).is_ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod linux {
    use super::*;

    /// Only Linux can resize a pipe.
    pub fn widen_pipe(_: &File) {}

    pub fn flush_file_system(_: &File) -> bool {
        false
    }
}
