//! Finished files wait here, so that one flush to disk serves many.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use taes_file::atomic::{AtomicFile, disk};

use super::job::{Mirror, Outcome};
use super::walk::Task;
use crate::failure::Failure;

/// About the most finished work that an interruption can lose.
const PATIENCE: Duration = Duration::from_millis(500);

const MAX_FILES: usize = 2048;

/// Each file waits with its paths, which can be long. Past this many bytes of them, the wait ends.
const MAX_PATHS: usize = 256 << 10;

/// Whole files that are not yet on disk, and so have no names. Flushed on drop.
pub(super) struct Unflushed<'a> {
    mirror: &'a Mirror<'a>,
    files: Vec<(AtomicFile, Task<'a>)>,
    capacity: usize,
    paths: usize,
    last_flush: Instant,
}

impl<'a> Unflushed<'a> {
    pub fn new(mirror: &'a Mirror<'a>, capacity: usize) -> Unflushed<'a> {
        Unflushed {
            mirror,
            files: Vec::new(),
            capacity: capacity.min(MAX_FILES),
            paths: 0,
            last_flush: Instant::now(),
        }
    }

    pub fn push(&mut self, output: AtomicFile, task: Task<'a>) {
        self.paths += task.source.as_os_str().len() + task.target.as_os_str().len();
        self.files.push((output, task));
        let is_full = self.files.len() >= self.capacity || self.paths > MAX_PATHS;
        if is_full || self.last_flush.elapsed() > PATIENCE {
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
        (self.paths, self.last_flush) = (0, Instant::now());
    }
}

impl Drop for Unflushed<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}
