//! The lock on the top of a tree.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::error::Error;

/// Many runs may read a tree, or one may change it. The lock holds only within one machine.
pub struct Lock(Option<File>);

impl Lock {
    /// Takes the lock, if the folder exists. A file system without locks must not make the tree unusable.
    pub fn take(top: &Path, to_change: bool) -> Result<Lock, Error> {
        let Ok(file) = crate::system::lockable(top) else {
            return Ok(Lock(None));
        };
        let locked = if to_change {
            file.try_lock()
        } else {
            file.try_lock_shared()
        };
        match locked {
            Err(TryLockError::WouldBlock) => Err(Error::Busy),
            _ => Ok(Lock(Some(file))),
        }
    }

    /// Bytes that are equal for those runs on one machine that see each other's locks. On Windows those are the runs of
    /// one user.
    pub fn reach() -> Vec<u8> {
        crate::system::reach_of_locks()
    }

    /// Whether there was a folder to lock.
    pub fn is_held(&self) -> bool {
        self.0.is_some()
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that another thread has just forked shares the descriptor, and so the lock.
    fn drop(&mut self) {
        if let Some(file) = &self.0 {
            let _ = file.unlock();
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_duplicated_descriptor_does_not_keep_the_lock() {
        let top = tempfile::tempdir().unwrap();
        let lock = Lock::take(top.path(), true).unwrap();
        let _duplicate = lock.0.as_ref().unwrap().try_clone().unwrap();
        assert!(matches!(Lock::take(top.path(), true), Err(Error::Busy)));
        drop(lock);
        assert!(Lock::take(top.path(), true).unwrap().is_held());
    }
}
