//! What a file has besides its bytes: the signs that it has changed, and who may use it.

use std::fs::{File, Metadata};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use std::time::SystemTime;

/// Whether two looks saw the same file in the same state. A program can put the modification time back, but not the
/// time of the last change. Removing an open file sets that too, and harms no reader.
pub fn is_unchanged(before: &Metadata, now: &Metadata) -> bool {
    let was_removed = links(now) == 0 && links(before) > 0;
    number(before) == number(now)
        && look_alike(before, now)
        && (was_removed || last_change(before) == last_change(now))
}

/// Fails if a regular file was written to since `before`: what was read may be no state that it ever had.
pub fn ensure_unchanged(before: &Metadata, now: &Metadata) -> std::io::Result<()> {
    match before.is_file() && !is_unchanged(before, now) {
        true => Err(changed()),
        false => Ok(()),
    }
}

/// The error for a file that changed while it was being read.
pub fn changed() -> std::io::Error {
    std::io::Error::other("it changed while it was being read; try again when it is not in use")
}

/// Whether two looks saw the same size, owner, permissions and modification time. A rename changes none of these.
pub fn look_alike(before: &Metadata, now: &Metadata) -> bool {
    #[cfg(unix)]
    if (before.mode(), before.uid(), before.gid()) != (now.mode(), now.uid(), now.gid()) {
        return false;
    }
    (before.len(), before.modified().ok()) == (now.len(), now.modified().ok())
}

/// The numbers of a file's device and inode.
#[cfg(unix)]
pub fn number(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}

#[cfg(not(unix))]
pub fn number(_: &Metadata) -> (u64, u64) {
    (0, 0)
}

/// How many names a file has.
#[cfg(unix)]
pub fn links(file: &Metadata) -> u64 {
    file.nlink()
}

/// The standard library does not count them on Windows.
#[cfg(not(unix))]
pub fn links(_: &Metadata) -> u64 {
    1
}

/// When anything about a file last changed, which no program can set.
#[cfg(unix)]
pub fn last_change(file: &Metadata) -> Option<SystemTime> {
    let (seconds, nanoseconds) = (file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
    SystemTime::UNIX_EPOCH.checked_add(std::time::Duration::new(seconds, nanoseconds))
}

/// Windows tells only of changes to the contents.
#[cfg(not(unix))]
pub fn last_change(file: &Metadata) -> Option<SystemTime> {
    file.modified().ok()
}

/// Lets those use `new` who could use `old`, and nobody else. A `private` file keeps its own permissions. Returns
/// whether all was done.
#[cfg(unix)]
pub fn inherit(new: &File, old: &Path, private: bool) -> bool {
    let (Ok(was), Ok(is)) = (old.metadata(), new.metadata()) else {
        return false;
    };
    let group = was.gid() == is.gid() || fchown(new, None, Some(was.gid())).is_ok();
    let notes = extended::copy_notes(new, old);
    let permissions = private || {
        // The group's bits must not pass to another group. With an access list they are only its upper bound.
        let whole = group && extended::copy_access_list(new, old);
        let mode = was.mode() & if whole { 0o777 } else { 0o707 };
        let set = new.set_permissions(PermissionsExt::from_mode(mode));
        whole && (set.is_ok() || is.mode() & 0o777 == mode)
    };
    let owner = was.uid() == is.uid() || fchown(new, Some(was.uid()), None).is_ok();
    notes && permissions && owner
}

/// On Windows a new file has its folder's access list.
#[cfg(not(unix))]
pub fn inherit(_: &File, _: &Path, _: bool) -> bool {
    true
}

#[cfg(target_os = "linux")]
mod extended {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr, listxattr};
    use rustix::io::Errno;

    use super::*;

    /// Linux's limit on a value, and on the list of names.
    const LONGEST: usize = 64 << 10;

    fn copy(new: &File, old: &Path, name: &[u8]) -> Result<(), Errno> {
        let mut value = vec![0; LONGEST];
        let length = getxattr(old, name, &mut value)?;
        fsetxattr(new, name, &value[..length], XattrFlags::empty())
    }

    /// The attributes that users and their programs have set. Those of the system describe the old bytes.
    pub fn copy_notes(new: &File, old: &Path) -> bool {
        let mut list = vec![0; LONGEST];
        match listxattr(old, &mut list) {
            Ok(length) => list[..length]
                .split(|&byte| byte == 0)
                .filter(|name| name.starts_with(b"user."))
                .all(|name| copy(new, old, name).is_ok()),
            Err(error) => error == Errno::NOTSUP,
        }
    }

    /// If the old file has no list, the new one loses any that its folder gave it.
    pub fn copy_access_list(new: &File, old: &Path) -> bool {
        const NAME: &[u8] = b"system.posix_acl_access";
        let result = match copy(new, old, NAME) {
            Err(Errno::NODATA) => fremovexattr(new, NAME),
            result => result,
        };
        matches!(result, Ok(()) | Err(Errno::NODATA | Errno::NOTSUP))
    }
}

#[cfg(all(unix, not(target_os = "linux")))]
mod extended {
    use super::*;

    pub fn copy_notes(_: &File, _: &Path) -> bool {
        true
    }

    pub fn copy_access_list(_: &File, _: &Path) -> bool {
        true
    }
}
