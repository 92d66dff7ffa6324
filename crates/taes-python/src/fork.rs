//! Tells a forked child from the process that made an object.
//!
//! A child has a copy of every counter. If it went on encrypting, it would repeat its parent's nonces.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;

use crate::error::Error;
use crate::gil::Finally;

/// The forks between the process that loaded this module and this one. A process ID would cost a
/// system call, and can come round again.
static DEPTH: AtomicUsize = AtomicUsize::new(0);
/// The threads that are forking, and those within [`postponed`]. Counts, unlike locks, can be reset.
static FORKING: AtomicUsize = AtomicUsize::new(0);
static POSTPONING: AtomicUsize = AtomicUsize::new(0);

fn await_zero(count: &AtomicUsize) {
    while count.load(SeqCst) > 0 {
        thread::sleep(Duration::from_micros(100));
    }
}

/// Starts following forks, also those of C code, which `os.register_at_fork` would miss.
#[cfg(unix)]
pub fn watch() -> std::io::Result<()> {
    extern "C" fn before() {
        FORKING.fetch_add(1, SeqCst);
        await_zero(&POSTPONING);
    }
    extern "C" fn in_parent() {
        FORKING.fetch_sub(1, SeqCst);
    }
    extern "C" fn in_child() {
        DEPTH.fetch_add(1, SeqCst);
        FORKING.store(0, SeqCst);
        POSTPONING.store(0, SeqCst);
    }
    // SAFETY: the handlers only sleep and touch atomics, and Python never unloads a module.
    match unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) } {
        0 => Ok(()),
        code => Err(std::io::Error::from_raw_os_error(code)),
    }
}

/// Runs `work` while no thread forks, so that no child inherits a lock that it takes.
/// It must not wait for the GIL, which a forking thread holds.
pub fn postponed<T>(work: impl FnOnce() -> T) -> T {
    loop {
        await_zero(&FORKING);
        POSTPONING.fetch_add(1, SeqCst);
        let _leave = Finally(|| _ = POSTPONING.fetch_sub(1, SeqCst));
        if FORKING.load(SeqCst) == 0 {
            return work();
        }
    }
}

/// The process that made an object.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin(usize);

impl Origin {
    pub fn here() -> Self {
        Origin(DEPTH.load(SeqCst))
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
