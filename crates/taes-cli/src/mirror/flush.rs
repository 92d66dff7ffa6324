//! Finished files wait here, so that one flush to disk serves many.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use taes_file::atomic::{AtomicFile, disk};

use super::job::{Mirror, Outcome};
use super::walk::Task;
use crate::failure::Failure;

/// About the most finished work that an interruption can lose.
const PATIENCE: Duration = Duration::from_millis(500);

const MAX_FILES: usize = 256;

/// Whole files that are not yet on disk, and so have no names. Flushed on drop.
pub(super) struct Unflushed<'a> {
    mirror: &'a Mirror<'a>,
    files: Vec<(AtomicFile, Task<'a>)>,
    capacity: usize,
    last_flush: Instant,
}

impl<'a> Unflushed<'a> {
    pub fn new(mirror: &'a Mirror<'a>, capacity: usize) -> Unflushed<'a> {
        Unflushed {
            mirror,
            files: Vec::new(),
            capacity: capacity.min(MAX_FILES),
            last_flush: Instant::now(),
        }
    }

    pub fn push(&mut self, output: AtomicFile, task: Task<'a>) {
        self.files.push((output, task));
        if self.files.len() >= self.capacity || self.last_flush.elapsed() > PATIENCE {
            self.flush();
        }
    }

    /// Flushes the files, and then names them.
    pub fn flush(&mut self) {
        // Flushing a whole file system also waits for other programs' data, which a few files do not justify.
        let together = self.files.len() > 4;
        // For each file system, whether its flush has shown that all its files are stored.
        let mut proven = BTreeMap::new();
        for (output, task) in self.files.drain(..) {
            let file = output.file();
            // The first file was opened first, so its descriptor hears of a failure in any of them.
            let flush_all =
                || together && disk::flush_all(file).is_ok() && disk::flush_all_is_proof(file);
            let on_disk = match proven.entry(task.folder.device).or_insert_with(flush_all) {
                true => Ok(()),
                false => disk::flush(file),
            };
            match on_disk.and_then(|()| output.publish()) {
                Ok(()) => (self.mirror.report)(&task.source, Outcome::Written),
                Err(error) => self.mirror.problem(&task.source, Failure::Write(error)),
            }
        }
        self.last_flush = Instant::now();
    }
}

impl Drop for Unflushed<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}
