//! Authenticated files for the `taes` toolkit: see [`sealed`].
//!
//! The modules that this documentation hides are the inside of the `taes` command. They are public only so that its
//! crate, the tests and the fuzzers can reach them, and may change in any release.

pub mod sealed;

#[doc(hidden)]
pub mod atomic;
#[doc(hidden)]
pub mod folder;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod os;
#[doc(hidden)]
pub mod pipeline;
#[doc(hidden)]
pub mod text;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one thread is raised again when the threads are joined, so the others need not panic as well.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
