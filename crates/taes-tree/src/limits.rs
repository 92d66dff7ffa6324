//! How deep a tree may be, and how the process's descriptors are shared out.

use std::sync::Mutex;

use taes_file::pipeline::{lock, run_on_threads};

/// How many levels of folders a tree may have below its top.
pub const MAX_DEPTH: usize = 256;

/// As many descriptors as the work on a tree may use, and has use for.
fn descriptors() -> usize {
    crate::system::descriptor_limit(4096) as usize
}

/// How many folders a walk may hold open. To go deeper, it must read the rest of one into memory and close it.
pub fn open_levels() -> usize {
    (descriptors() / 4).clamp(2, MAX_DEPTH + 2)
}

/// The descriptors that a worker needs for the file that it is working on: two files, their folders, and what it is
/// read from.
const IN_HAND: usize = 8;

/// How the threads that read and write files share the descriptors that a walk and the folders of its output leave.
#[derive(Clone, Copy)]
pub struct Budget {
    /// How many threads there may be.
    pub workers: usize,
    /// How many descriptors each one's finished files may hold until they are flushed.
    pub backlog: usize,
}

impl Budget {
    /// For at most this many threads.
    pub fn new(threads: usize) -> Budget {
        let spare = descriptors().saturating_sub(2 * open_levels() + 16);
        let workers = threads.min(spare / (IN_HAND + 2)).max(1);
        Budget {
            workers,
            backlog: (spare / workers).saturating_sub(IN_HAND).max(1),
        }
    }

    /// Runs `work` on each thread, with the tasks that fall to it.
    pub fn share<T>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(&mut dyn Iterator<Item = T>) + Sync,
    ) {
        let workers = tasks.size_hint().1.unwrap_or(usize::MAX).min(self.workers);
        let tasks = Mutex::new(tasks);
        run_on_threads(workers, || {
            work(&mut std::iter::from_fn(|| lock(&tasks).next()))
        });
    }
}
