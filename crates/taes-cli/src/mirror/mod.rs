//! Mirrors a tree file by file, encrypting or decrypting each.

mod compare;
mod job;
mod names;
mod prune;
mod walk;

use std::fs::{self, Metadata};
use std::io;

use taes::Direction;
use taes_file::atomic::{AtomicFile, ensure_unchanged, open_entry};
use taes_file::pipeline::{Input, Pipeline, SMALL};
use taes_terminal::Kind;

pub use self::job::Mirror;
use self::walk::{Task, Walk};
use crate::failure::{Failure, Risk};
use crate::formats::sealed::Sealed;
use crate::os;
use crate::tree::{self, Outcome, Pipelines, Unflushed, WorkerPool};

/// What opening and naming a file costs, in bytes' worth of work.
const FILE_COST: u64 = 64 << 10;

impl Mirror<'_> {
    /// Does the work. Fails only if it cannot start; what goes wrong later is reported, and the rest goes on.
    pub fn run(&self) -> Result<(), Failure> {
        // A mistyped password must not leave a tree whose files need two different ones.
        let sealing = self.sealed.filter(|_| self.direction == Direction::Encrypt);
        let earlier_fits = sealing.and_then(|sealed| compare::earlier_secret_fits(self, sealed));
        let other_secret = earlier_fits == Some(false);
        if other_secret && self.overwrite.force {
            self.observer.warn(self.target, "it holds files that are sealed under another secret; any that are not replaced will still need that one");
        }
        sealing.map_or(Ok(()), Sealed::prepare)?;
        let may_add = !other_secret || self.overwrite.force;
        if earlier_fits == Some(true)
            && sealing.is_some_and(Sealed::has_anonymous_readers)
            && !self.overwrite.force
            && !self.trusts_keys
        {
            let why = format!(
                "the files in {} do not show which age keys they are for, so these may not open them. Pass --force to write them all anew, or {} if the keys are the same",
                self.target.display(),
                Risk::UnprovenKeys
            );
            return Err(Failure::Explained(Kind::Exists, why));
        }
        let mut walk = Walk::start(self, may_add)?;
        let pool = WorkerPool::new(self.threads);

        // The calling thread works alone until the tree has shown that it is not small.
        let mut alone = Worker::new(self, &pool, may_add);
        let mut cost = 0;
        let first_shared = loop {
            let Some(task) = walk.next() else {
                return Ok(());
            };
            cost +=
                FILE_COST + fs::symlink_metadata(&task.source).map_or(0, |metadata| metadata.len());
            if cost > SMALL as u64 {
                break task;
            }
            alone.handle(task);
        };
        drop(alone);
        pool.share([first_shared].into_iter().chain(walk), |tasks| {
            let mut worker = Worker::new(self, &pool, may_add);
            tasks.for_each(|task| worker.handle(task));
        });
        Ok(())
    }

    /// Whether an existing output is up to date. Fails if it is not, and may not be replaced.
    fn keeps(
        &self,
        task: &Task<'_>,
        source: &Metadata,
        existing: &Metadata,
        pipeline: &mut Pipeline,
    ) -> Result<bool, Failure> {
        if !self.overwrite.is_comparable(&task.target, existing)? {
            return Ok(false);
        }
        let matches = compare::matches(self, task, source, existing, pipeline);
        if matches!(matches, Ok(true)) {
            self.observer.advance(source.len());
            let attributes = |file: &Metadata| (os::mode(file), file.modified().ok());
            if attributes(existing) != attributes(source) {
                let update =
                    || self.copy_attributes(source, os::mode(source), &open_entry(&task.target)?);
                self.writer.alter(&update).map_err(Failure::Write)?;
            }
            return Ok(true);
        }
        self.overwrite.spare_secrets(&task.target)?;
        if self.overwrite.force || compare::may_update(self, task) {
            Ok(false)
        } else {
            Err(compare::explain_mismatch(self, task, matches.err()))
        }
    }
}

struct Worker<'a> {
    mirror: &'a Mirror<'a>,
    pipelines: Pipelines<'a>,
    unflushed: Unflushed<'a, Task<'a>>,
    may_add: bool,
}

impl<'a> Worker<'a> {
    fn new(mirror: &'a Mirror<'a>, pool: &'a WorkerPool, may_add: bool) -> Worker<'a> {
        let settle = |task: Task<'_>, result: io::Result<()>| match result {
            Ok(()) => mirror.observer.record(&task.source, Outcome::Written),
            Err(error) => mirror
                .observer
                .problem(&task.source, &Failure::Write(error)),
        };
        Worker {
            mirror,
            pipelines: pool.pipelines(),
            unflushed: Unflushed::new(pool.backlog, settle),
            may_add,
        }
    }

    fn handle(&mut self, task: Task<'a>) {
        match self.convert(&task) {
            Ok(Converted::Into(output)) => {
                self.unflushed.push(output, task.folder.made.device, task)
            }
            Ok(Converted::Not(outcome)) => self.mirror.observer.record(&task.source, outcome),
            Err(failure) => self.mirror.observer.problem(&task.source, &failure),
        }
    }

    /// Writes the output, which has no name yet, unless a matching one exists.
    fn convert(&mut self, task: &Task<'_>) -> Result<Converted, Failure> {
        let mirror = self.mirror;
        let (source, metadata) = tree::open_file(&task.source)?;
        if Pipelines::is_large(metadata.len()) {
            self.unflushed.flush();
        }
        self.pipelines.with(metadata.len(), |pipeline| {
            let replaces = match fs::symlink_metadata(&task.target) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(Failure::Write(error));
                }
                Err(_) if !self.may_add => {
                    let why = "skipped: the existing outputs are sealed under another secret. Check it, or pass --force";
                    return Err(Failure::Explained(Kind::WrongSecret, why.into()));
                }
                // Even with `force`: what appears from now on has not been looked at, and may be another file's output.
                Err(_) => false,
                Ok(existing) if mirror.keeps(task, &metadata, &existing, pipeline)? => {
                    return Ok(Converted::Not(Outcome::UpToDate));
                }
                Ok(_) => true,
            };
            let fill = |mut output: &fs::File| {
                let input = Input::file(source).map_err(Failure::Read)?.observed(mirror.observer.meter());
                mirror.format.run(mirror.direction, input, &mut output, pipeline)?;
                let unchanged = fs::symlink_metadata(&task.source).and_then(|now| ensure_unchanged(&metadata, &now));
                unchanged.map_err(Failure::Read)?;
                mirror.copy_attributes(&metadata, os::mode(&metadata), output).map_err(Failure::Write)
            };
            let output = mirror.writer.create(&task.target, replaces, Box::new(fill))?;
            Ok(output.map_or(Converted::Not(Outcome::Written), Converted::Into))
        })
    }
}

#[expect(clippy::large_enum_variant, reason = "one is in flight at a time")]
enum Converted {
    Into(AtomicFile),
    Not(Outcome),
}
