//! Passing a file's owner, permissions and extended attributes on to the one that replaces it.

use std::fs::File;
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::Path;

use crate::folder::Stat;

/// The file that is replaced. By its path, it need not be readable.
#[derive(Clone, Copy)]
#[cfg_attr(not(unix), allow(dead_code))]
pub enum Old<'a> {
    Open(&'a File),
    At(&'a Path),
}

impl Old<'_> {
    #[cfg_attr(not(unix), allow(dead_code))]
    fn stat(self) -> std::io::Result<Stat> {
        match self {
            Old::Open(file) => Stat::of(file),
            Old::At(path) => Stat::at(path),
        }
    }
}

/// Lets those use `new` who could use `old`, and nobody else. A `private` file keeps its own permissions. Returns
/// whether all was done.
#[cfg(unix)]
pub fn inherit(new: &File, old: Old<'_>, private: bool) -> bool {
    let (Ok(was), Ok(is)) = (old.stat(), Stat::of(new)) else {
        return false;
    };
    let group = was.group == is.group || fchown(new, None, Some(was.group)).is_ok();
    let notes = extended::copy_notes(new, old);
    let permissions = private || {
        // The group's bits must not pass to another group. With an access list they are only its upper bound.
        let whole = group && extended::copy_access_list(new, old);
        let mode = was.mode & if whole { 0o777 } else { 0o707 };
        let set = new.set_permissions(PermissionsExt::from_mode(mode));
        whole && (set.is_ok() || is.mode & 0o777 == mode)
    };
    let owner = was.user == is.user || fchown(new, Some(was.user), None).is_ok();
    notes && permissions && owner
}

/// On Windows a new file has its folder's access list.
#[cfg(not(unix))]
pub fn inherit(_: &File, _: Old<'_>, _: bool) -> bool {
    true
}

#[cfg(target_os = "linux")]
mod extended {
    use rustix::fs::{
        XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr, getxattr, listxattr,
    };
    use rustix::io::Errno;

    use super::*;

    /// Linux's limit on a value, and on the list of names.
    const LONGEST: usize = 64 << 10;

    fn copy(new: &File, old: Old<'_>, name: &[u8]) -> Result<(), Errno> {
        let mut value = vec![0; LONGEST];
        let length = match old {
            Old::Open(file) => fgetxattr(file, name, &mut value),
            Old::At(path) => getxattr(path, name, &mut value),
        }?;
        fsetxattr(new, name, &value[..length], XattrFlags::empty())
    }

    /// The attributes that users and their programs have set. Those of the system describe the old bytes.
    pub fn copy_notes(new: &File, old: Old<'_>) -> bool {
        let mut list = vec![0; LONGEST];
        let listed = match old {
            Old::Open(file) => flistxattr(file, &mut list),
            Old::At(path) => listxattr(path, &mut list),
        };
        match listed {
            Ok(length) => list[..length]
                .split(|&byte| byte == 0)
                .filter(|name| name.starts_with(b"user."))
                .all(|name| copy(new, old, name).is_ok()),
            Err(error) => error == Errno::NOTSUP,
        }
    }

    /// If the old file has no list, the new one loses any that its folder gave it.
    pub fn copy_access_list(new: &File, old: Old<'_>) -> bool {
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

    pub fn copy_notes(_: &File, _: Old<'_>) -> bool {
        true
    }

    pub fn copy_access_list(_: &File, _: Old<'_>) -> bool {
        true
    }
}
