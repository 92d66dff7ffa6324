//! Reading every byte of objects, to find which files are lost.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use taes_file::pipeline::{Output, lock};
use taes_terminal::Kind;

use super::index::Object;
use super::object::{Buffers, Reader};
use super::open::Vault;
use crate::failure::Failure;
use crate::tree::{Observer, Pipelines, Stage, WorkerPool};

/// An object that is not as it was written.
pub struct Damage {
    pub object: Object,
    pub failure: Failure,
    /// The files that cannot be read from it. Others may still be.
    pub lost: Vec<u32>,
}

/// What is said of a file that cannot be read from the `object` that holds it.
pub fn unreadable_from(object: &Path, failure: &Failure) -> Failure {
    Failure::Explained(
        Kind::Damaged,
        format!("it cannot be read from {}: {failure}", object.display()),
    )
}

/// Gives a file's contents to an output.
pub type Produce<'a> = &'a mut dyn FnMut(Output<'_>) -> Result<(), Failure>;

/// Checks the objects of these `files`, which are all of theirs and in stored order. Each thread gets an
/// examiner, which may read each file first, and tells whether it has read all of it.
pub fn check<Examine: FnMut(u32, Produce<'_>) -> bool>(
    vault: &Vault,
    files: &[u32],
    threads: usize,
    observer: &dyn Observer,
    examiner: impl Fn() -> Examine + Sync,
) -> Vec<Damage> {
    let index = &vault.index;
    observer.start(Stage::Bytes(index.total(files)));
    let (pool, found) = (WorkerPool::new(threads), Mutex::new(Vec::new()));
    pool.share(index.by_object(files), |objects| {
        let (mut pipelines, mut buffers, mut examine) =
            (pool.pipelines(), Buffers::new(), examiner());
        for (object, files) in objects {
            let mut lost = Vec::new();
            let result = Reader::open(&vault.objects, object, &mut buffers)
                .inspect_err(|_| lost = files.to_vec())
                .and_then(|reader| {
                    let mut object = Checking {
                        reader,
                        pipelines: &mut pipelines,
                        observer,
                        failure: None,
                    };
                    let mut reached = 0;
                    for &number in files {
                        let file = index.file(number);
                        object.skim(reached, file.offset.saturating_sub(reached));
                        let range = (file.offset, file.size);
                        if !examine(number, &mut |output| object.copy(range, output))
                            && !object.skim(file.offset, file.size)
                        {
                            lost.push(number);
                        }
                        reached = file.offset + file.size;
                    }
                    object.finish(reached)
                });
            lock(&found).extend(result.err().map(|failure| Damage {
                object,
                failure,
                lost,
            }));
        }
    });
    let mut found = std::mem::take(&mut *lock(&found));
    found.sort_by_key(|damage| damage.object.id);
    found
}

struct Checking<'a, 'p> {
    reader: Reader<'a>,
    pipelines: &'a mut Pipelines<'p>,
    observer: &'a dyn Observer,
    /// The first.
    failure: Option<Failure>,
}

impl Checking<'_, '_> {
    fn copy(&mut self, range: (u64, u64), output: Output<'_>) -> Result<(), Failure> {
        self.reader
            .copy(range, output, self.pipelines, self.observer)
    }

    /// Whether a range is sound.
    fn skim(&mut self, offset: u64, size: u64) -> bool {
        let result = self.copy((offset, size), &mut io::sink());
        result
            .map_err(|failure| _ = self.failure.get_or_insert(failure))
            .is_ok()
    }

    /// Checks what follows the last file.
    fn finish(mut self, reached: u64) -> Result<(), Failure> {
        self.skim(reached, self.reader.length() - reached);
        self.failure.map_or_else(|| self.reader.check_end(), Err)
    }
}
