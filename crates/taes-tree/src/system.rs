//! What differs between operating systems: owners, extended attributes, mounts and limits.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use taes_file::atomic::disk;
use taes_file::folder::{Folder, Stat, Time};

pub use self::extended::*;
pub use self::owners::*;

/// Whether files have the owners and permission bits that a backup records.
pub const HAS_PERMISSIONS: bool = cfg!(unix);

pub const ACCESS_LIST: &[u8] = b"system.posix_acl_access";
/// The list that a folder gives to what is made in it.
pub const DEFAULT_LIST: &[u8] = b"system.posix_acl_default";

/// Gives what root has just made to the owner and group of `model`, where the file system allows that.
pub fn hand_over(file: &File, model: &Stat) -> io::Result<()> {
    let found = Stat::of(file)?;
    if (found.user, found.group) == (model.user, model.group) {
        return Ok(());
    }
    match set_owner(file, Some(model.user), model.group) {
        Err(error) if disk::is_refusal(&error) => Ok(()),
        result => result,
    }
}

/// Whether something is mounted on the entry `name` of `folder`.
pub fn is_mount_point(folder: &Folder, name: &OsStr) -> io::Result<bool> {
    // Only this tells a second mount of the same file system, or a subvolume from a mount.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, StatxAttributes, StatxFlags, statx};
        let ((at, path), flags) = (
            folder.at(name),
            AtFlags::SYMLINK_NOFOLLOW | AtFlags::NO_AUTOMOUNT,
        );
        if let Ok(found) = statx(at, &*path, flags, StatxFlags::empty())
            && found
                .stx_attributes_mask
                .contains(StatxAttributes::MOUNT_ROOT)
        {
            return Ok(found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT));
        }
    }
    Ok(folder.stat(name)?.id.0 != folder.own_stat()?.id.0)
}

#[cfg(target_os = "linux")]
mod extended {
    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};
    use rustix::io::Errno;

    use super::*;

    /// Linux's limit on a value, and on the list of names.
    const LONGEST: usize = 64 << 10;

    /// What `read` gives, unless there is nothing. Most values are short or absent, so a small buffer is tried first.
    fn fetch(read: impl Fn(&mut [u8]) -> Result<usize, Errno>) -> io::Result<Option<Vec<u8>>> {
        let into = |buffer: &mut [u8]| read(buffer).map(|length| buffer[..length].to_vec());
        let value = match into(&mut [0; 256]) {
            Err(Errno::RANGE) => into(&mut vec![0; LONGEST]),
            value => value,
        };
        match value {
            Err(Errno::NODATA | Errno::NOTSUP) => Ok(None),
            value => Ok(Some(value?)),
        }
    }

    pub fn extended(file: &File, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
        fetch(|buffer| fgetxattr(file, name, buffer))
    }

    pub fn extended_names(file: &File) -> io::Result<Vec<Vec<u8>>> {
        let list = fetch(|buffer| flistxattr(file, buffer))?.unwrap_or_default();
        Ok(list
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty())
            .map(Vec::from)
            .collect())
    }

    pub fn set_extended(file: &File, name: &[u8], value: &[u8]) -> io::Result<()> {
        Ok(fsetxattr(file, name, value, XattrFlags::empty())?)
    }

    pub fn remove_extended(file: &File, name: &[u8]) -> io::Result<()> {
        match fremovexattr(file, name) {
            Err(Errno::NODATA | Errno::NOTSUP) => Ok(()),
            removed => Ok(removed?),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod extended {
    use super::*;

    pub fn extended(_: &File, _: &[u8]) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }

    pub fn extended_names(_: &File) -> io::Result<Vec<Vec<u8>>> {
        Ok(Vec::new())
    }

    pub fn set_extended(_: &File, _: &[u8], _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn remove_extended(_: &File, _: &[u8]) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(unix)]
mod owners {
    use std::os::unix::fs::{PermissionsExt, fchown};

    use rustix::fs::{AtFlags, Gid, Timespec, Timestamps, UTIME_OMIT, Uid, chownat, utimensat};
    use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit};

    use super::*;

    /// The number of the user that the process acts as.
    pub fn this_user() -> u32 {
        geteuid().as_raw()
    }

    pub fn set_owner(file: &File, user: Option<u32>, group: u32) -> io::Result<()> {
        fchown(file, user, Some(group))
    }

    /// Fails if this user may not add to the folder at `path`, or remove from it.
    pub fn ensure_writable(path: &Path) -> io::Result<()> {
        Ok(rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?)
    }

    pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
        file.set_permissions(PermissionsExt::from_mode(mode))
    }

    pub fn set_link_owner(folder: &Folder, name: &OsStr, user: u32, group: u32) -> io::Result<()> {
        // To the system, a number of all ones means "no change", and rustix takes that only as `None`.
        let (user, group) = (
            (user != !0).then(|| Uid::from_raw(user)),
            (group != !0).then(|| Gid::from_raw(group)),
        );
        let (at, path) = folder.at(name);
        // Someone could put another's file in the link's place, to be given that. So the link is held and looked at
        // first.
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{FileType, Mode, OFlags, fstat, openat};
            let link = openat(
                at,
                &*path,
                OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC,
                Mode::empty(),
            )?;
            if FileType::from_raw_mode(fstat(&link)?.st_mode) != FileType::Symlink {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
            Ok(chownat(&link, "", user, group, AtFlags::EMPTY_PATH)?)
        }
        #[cfg(not(target_os = "linux"))]
        Ok(chownat(at, &*path, user, group, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    pub fn set_link_time(folder: &Folder, name: &OsStr, time: Time) -> io::Result<()> {
        let times = Timestamps {
            last_access: Timespec {
                tv_sec: 0,
                tv_nsec: UTIME_OMIT,
            },
            last_modification: Timespec {
                tv_sec: time.seconds,
                tv_nsec: time.nanoseconds as _,
            },
        };
        let (at, path) = folder.at(name);
        Ok(utimensat(at, &*path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    /// How many files the process may hold open. It asks for `wanted`, since the usual limit is only a default.
    pub fn descriptor_limit(wanted: u64) -> u64 {
        let limit = getrlimit(Resource::Nofile);
        let (current, raised) = (
            limit.current.unwrap_or(u64::MAX),
            limit.maximum.unwrap_or(u64::MAX).min(wanted),
        );
        let raise = || {
            setrlimit(
                Resource::Nofile,
                Rlimit {
                    current: Some(raised),
                    ..limit
                },
            )
        };
        if current >= raised || raise().is_ok() {
            raised
        } else {
            current
        }
    }

    /// What to lock, to lock a folder.
    pub fn lockable(folder: &Path) -> io::Result<File> {
        File::open(folder.join("."))
    }

    /// What two runs on one machine must share, besides the folder, to see each other's locks.
    pub fn reach_of_locks() -> Vec<u8> {
        Vec::new()
    }
}

/// Windows has no owners or permission bits of this kind: new files inherit their folder's access list.
#[cfg(windows)]
mod owners {
    use super::*;

    /// The number of the user that the process acts as.
    pub fn this_user() -> u32 {
        0
    }

    pub fn set_owner(_: &File, _: Option<u32>, _: u32) -> io::Result<()> {
        Ok(())
    }

    /// Only an attempt would tell whether this user may change a folder.
    pub fn ensure_writable(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn set_mode(_: &File, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn set_link_owner(_: &Folder, _: &OsStr, _: u32, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn set_link_time(_: &Folder, _: &OsStr, _: Time) -> io::Result<()> {
        Ok(())
    }

    pub fn descriptor_limit(wanted: u64) -> u64 {
        wanted
    }

    /// Windows locks only files, so the lock is one in the temporary folder that is named after the folder.
    pub fn lockable(folder: &Path) -> io::Result<File> {
        let (volume, number) = Folder::open(folder)?.own_stat()?.id;
        File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(std::env::temp_dir().join(format!("taes-{volume:x}-{number:x}.lock")))
    }

    /// Each user has another temporary folder.
    pub fn reach_of_locks() -> Vec<u8> {
        std::env::temp_dir().into_os_string().into_encoded_bytes()
    }
}
