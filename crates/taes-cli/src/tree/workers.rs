//! Threads that each take one file at a time, and what they may use.

use std::sync::Mutex;

use taes_file::pipeline::{Pipeline, lock, run_on_threads};

/// Each has its own buffers, so this bounds the memory.
const MAX_WORKERS: usize = 32;

/// The descriptors that the file in a worker's hand may take: two files, their folders, and copies for comparing.
const IN_HAND: usize = 6;

/// A file of this size may use all the threads, since it could be all that is left to do.
const LARGE: u64 = 32 << 20;

pub struct WorkerPool {
    workers: usize,
    /// How many descriptors each worker's finished files may hold until they are flushed.
    pub backlog: usize,
    wide: Mutex<Pipeline>,
}

impl WorkerPool {
    pub fn new(threads: usize) -> WorkerPool {
        let descriptors = taes_tree::spare_descriptors();
        let workers = threads
            .min(MAX_WORKERS)
            .min(descriptors / (IN_HAND + 2))
            .max(1);
        WorkerPool {
            workers,
            backlog: (descriptors / workers).saturating_sub(IN_HAND).max(1),
            wide: Mutex::new(Pipeline::new(threads)),
        }
    }

    pub fn pipelines(&self) -> Pipelines<'_> {
        Pipelines {
            narrow: Pipeline::new(1),
            wide: &self.wide,
        }
    }

    /// Runs `work` on each worker's thread, with the tasks that fall to it.
    pub fn share<T>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(&mut dyn Iterator<Item = T>) + Sync,
    ) {
        let workers = tasks.size_hint().1.unwrap_or(usize::MAX).min(self.workers);
        let tasks = Mutex::new(tasks);
        run_on_threads(workers, || {
            work(&mut std::iter::from_fn(|| lock(&tasks).next()));
        });
    }
}

/// One worker's pipeline, and the one that all share.
pub struct Pipelines<'a> {
    narrow: Pipeline,
    wide: &'a Mutex<Pipeline>,
}

impl Pipelines<'_> {
    pub fn is_large(size: u64) -> bool {
        size >= LARGE
    }

    /// Lends the pipeline that suits a file of this size.
    pub fn with<T>(&mut self, size: u64, work: impl FnOnce(&mut Pipeline) -> T) -> T {
        let mut wide = Self::is_large(size)
            .then(|| self.wide.try_lock().ok())
            .flatten();
        work(wide.as_deref_mut().unwrap_or(&mut self.narrow))
    }
}
