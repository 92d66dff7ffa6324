//! The lock on a vault's folder.

use std::fs::{File, TryLockError};
use std::path::Path;

use taes_terminal::{Error, Result};

use crate::tree::native;

/// Many runs may read a vault, or one may change it.
pub struct Lock(#[expect(dead_code, reason = "it is only held")] Option<File>);

impl Lock {
    /// A file system without locks must not make the vault unusable. See also [`Change`](super::change::Change).
    pub fn take(root: &Path, to_change: bool) -> Result<Lock> {
        let Ok(file) = native::lockable(root) else {
            return Ok(Lock(None));
        };
        match if to_change {
            file.try_lock()
        } else {
            file.try_lock_shared()
        } {
            Err(TryLockError::WouldBlock) => Err(Error::about(
                root.display(),
                "another run of taes is using this vault; try again when it has ended",
            )),
            _ => Ok(Lock(Some(file))),
        }
    }
}
