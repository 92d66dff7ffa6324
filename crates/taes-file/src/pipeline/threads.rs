//! Scoped threads, and locks that outlive a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// How many threads can run at once.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Runs `work` on the calling thread and on as many more, up to `threads` in all, as the system will start.
pub fn run_on_threads(threads: usize, work: impl Fn() + Sync) {
    thread::scope(|scope| {
        for _ in 1..threads {
            if thread::Builder::new().spawn_scoped(scope, &work).is_err() {
                break;
            }
        }
        work();
    });
}

/// A panic in one thread is raised again when the threads are joined, so the others need not panic as well.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
