//! Putting files into new objects, from the source or from old objects.

mod shared;
mod worker;

use std::io;

use taes_tree::{Unflushed, start_writing_back};

use self::shared::SharedIndex;
pub use self::shared::{Origin, Wanted};
use self::worker::Worker;
use super::change::Change;
use super::index::Index;
use super::object::{ALONE, Buffers};
use crate::failure::Failure;
use crate::tree::{Observer, Stage, WorkerPool};

/// Small files share an object up to about this size.
const SHARED: u64 = 4 << 20;

/// What opening a file costs, in bytes' worth of work. It keeps tiny files from all falling to one thread.
const FILE_COST: u64 = 512;

pub struct Store<'a> {
    pub origin: Origin<'a>,
    pub change: &'a Change<'a>,
    pub threads: usize,
    pub observer: &'a dyn Observer,
}

impl Store<'_> {
    /// Stores the `files`, and makes their entries say so. Returns, in order, those that could not be read, whose
    /// entries are as they were. Fails if anything cannot be written.
    pub fn run(&self, index: &mut Index, files: &[Wanted]) -> Result<Vec<u32>, Failure> {
        let total = files
            .iter()
            .map(|&(_, size)| size)
            .fold(0, u64::saturating_add);
        self.observer.start(Stage::Bytes(total));
        let shared = SharedIndex::new(index, self.origin, self.observer);
        let (large, small): (Vec<_>, Vec<_>) = files.iter().partition(|&&(_, size)| size >= ALONE);
        let mut filled = 0;
        let is_full = |&(_, size): &Wanted| {
            filled = if filled >= SHARED { 0 } else { filled } + size + FILE_COST;
            filled >= SHARED
        };
        let groups = Vec::from_iter(large.chunks(1).chain(small.split_inclusive(is_full)));
        let pool = WorkerPool::new(self.threads);
        pool.share(groups.into_iter(), |groups| {
            let settle = |id, result: io::Result<()>| match result {
                Ok(()) => self.change.add(id),
                Err(error) => drop(shared.fatal.set(Failure::Write(error))),
            };
            let mut unflushed = Unflushed::new(pool.backlog, settle);
            let mut worker = Worker {
                shared: &shared,
                objects: self.change.objects,
                pipelines: pool.pipelines(),
                reading: Buffers::new(),
                cursor: None,
            };
            let mut writing = Buffers::new();
            for group in groups.take_while(|_| shared.fatal.get().is_none()) {
                match worker.fill(group, &mut writing) {
                    Ok(None) => {}
                    Ok(Some((object, output))) => {
                        start_writing_back(output.file());
                        unflushed.push(output, 0, object.id);
                    }
                    Err(failure) => drop(shared.fatal.set(failure)),
                }
            }
        });
        shared.close()
    }

    /// The same for files that are in the vault already. Returns how many have moved.
    pub fn move_files(&self, index: &mut Index, files: &[u32]) -> Result<usize, Failure> {
        let files = Vec::from_iter(
            files
                .iter()
                .map(|&number| (number, index.file(number).size)),
        );
        Ok(files.len() - self.run(index, &files)?.len())
    }
}
