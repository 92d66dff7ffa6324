//! Tells a forked child from the process that made an object.
//!
//! A child has a copy of every counter. If it went on encrypting, it would repeat its parent's nonces.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::prelude::*;

use crate::error::Error;

/// The forks between the process that loaded this module and this one. A process ID would cost a
/// system call, and can come round again.
static DEPTH: AtomicUsize = AtomicUsize::new(0);

/// Starts counting forks, also those of C code, which `os.register_at_fork` would miss.
#[cfg(unix)]
pub fn watch() -> std::io::Result<()> {
    extern "C" fn in_child() {
        DEPTH.fetch_add(1, Relaxed);
    }
    // SAFETY: the handler only touches an atomic, and Python never unloads a module.
    match unsafe { libc::pthread_atfork(None, None, Some(in_child)) } {
        0 => Ok(()),
        code => Err(std::io::Error::from_raw_os_error(code)),
    }
}

/// The process that made an object.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin(usize);

impl Origin {
    pub fn here() -> Self {
        Origin(DEPTH.load(Relaxed))
    }

    pub fn is_here(self) -> bool {
        self == Self::here()
    }

    pub fn check(self) -> PyResult<()> {
        if self.is_here() {
            return Ok(());
        }
        Err(Error::new_err(
            "this object was made before a fork, and using it in the child would repeat the parent's \
             nonce; open a new file, or make a new object with a new IV, in the child",
        ))
    }
}

/// Keeps `object` for good, so that no finaliser of it runs, not even at exit.
#[pyfunction]
pub fn leak(object: Py<PyAny>) {
    std::mem::forget(object);
}
