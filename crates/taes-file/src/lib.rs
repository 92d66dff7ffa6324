//! Authenticated files for the `taes` toolkit: see [`sealed`].
//!
//! The `internals` feature opens what the toolkit's other crates need besides. It may change in any release, so they
//! pin this crate's exact version.

pub mod sealed;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod atomic;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod folder;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod format;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod input;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod os;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod pipeline;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod text;

mod read;

#[cfg(feature = "internals")]
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one thread is raised again when the threads are joined, so the others need not panic as well.
#[cfg(feature = "internals")]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
