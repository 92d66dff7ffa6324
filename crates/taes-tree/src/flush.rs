//! Finished files wait here, so that one flush to disk serves many.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use taes_file::atomic::{AtomicFile, disk};

/// About the most finished work that an interruption can lose.
const PATIENCE: Duration = Duration::from_millis(500);

const MAX_FILES: usize = 2048;

/// Each file waits with its paths, which can be long. Past this many bytes of them, the wait ends.
const MAX_PATHS: usize = 128 << 10;

/// Hears whether the file that a `T` stands for is stored under its name.
type Settle<'a, T> = Box<dyn FnMut(T, io::Result<()>) + 'a>;

/// Whole files that are not yet on disk, and so have no names. Flushed on drop.
pub struct Unflushed<'a, T> {
    files: Vec<(AtomicFile, u64, T)>,
    settle: Settle<'a, T>,
    capacity: usize,
    paths: usize,
    /// How many descriptors the files and their folders hold.
    descriptors: usize,
    last_flush: Instant,
}

impl<'a, T> Unflushed<'a, T> {
    /// The files and their folders may hold `capacity` descriptors. `settle` hears what becomes of each.
    pub fn new(capacity: usize, settle: impl FnMut(T, io::Result<()>) + 'a) -> Unflushed<'a, T> {
        Unflushed {
            files: Vec::new(),
            settle: Box::new(settle),
            capacity: capacity.min(MAX_FILES),
            paths: 0,
            descriptors: 0,
            last_flush: Instant::now(),
        }
    }

    /// Adds a file that lies on the file system `device`.
    pub fn push(&mut self, output: AtomicFile, device: u64, task: T) {
        let folder = output.folder().path().as_os_str();
        let shares_folder = self
            .files
            .last()
            .is_some_and(|(last, ..)| last.folder().path().as_os_str() == folder);
        self.descriptors += if shares_folder { 1 } else { 2 };
        self.paths += folder.len();
        self.files.push((output, device, task));
        let is_full = self.descriptors >= self.capacity || self.paths > MAX_PATHS;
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
        for (output, device, task) in self.files.drain(..) {
            let file = output.file();
            // The first file was opened first, so its descriptor hears of a failure in any of them.
            let flush_all =
                || together && disk::flush_all(file).is_ok() && disk::flush_all_is_proof(file);
            let on_disk = match proven.entry(device).or_insert_with(flush_all) {
                true => Ok(()),
                false => disk::flush(file),
            };
            (self.settle)(task, on_disk.and_then(|()| output.publish()));
        }
        (self.paths, self.descriptors, self.last_flush) = (0, 0, Instant::now());
    }
}

impl<T> Drop for Unflushed<'_, T> {
    fn drop(&mut self) {
        self.flush();
    }
}
