//! Threads that each take one file at a time, and what they may use.

use std::sync::Mutex;

use taes_file::pipeline::Pipeline;
use taes_tree::Budget;

/// Each has its own buffers, so this bounds the memory.
const MAX_WORKERS: usize = 32;

/// A file of this size may use all the threads, since it could be all that is left to do.
const LARGE: u64 = 32 << 20;

pub struct WorkerPool {
    pub budget: Budget,
    wide: Mutex<Pipeline>,
}

impl WorkerPool {
    pub fn new(threads: usize) -> WorkerPool {
        WorkerPool {
            budget: Budget::new(threads.min(MAX_WORKERS)),
            wide: Mutex::new(Pipeline::new(threads)),
        }
    }

    pub fn pipelines(&self) -> Pipelines<'_> {
        Pipelines {
            narrow: Pipeline::new(1),
            wide: &self.wide,
        }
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
