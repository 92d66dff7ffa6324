//! Mirrors a tree file by file, encrypting or decrypting each.

mod clash;
mod compare;
mod flush;
mod job;
mod names;
mod tree;
mod walk;

use std::fs::{self, Metadata};
use std::io;
use std::sync::Mutex;

use taes::Direction;
use taes_file::atomic::{AtomicFile, open_entry};

use self::flush::Unflushed;
pub use self::job::{Mirror, Outcome};
pub use self::tree::{contains, total_size};
use self::walk::{Task, Walk};
use crate::failure::Failure;
use crate::input::{Input, ensure_unchanged};
use crate::os::{self, Identity};
use crate::pipeline::{Pipeline, SMALL};
use crate::threads::{lock, run_on_threads};

/// Each has its own buffers, so this bounds the memory.
pub const MAX_WORKERS: usize = 32;

/// A file of this size may use all the threads, since it could be all that is left to do.
const LARGE: u64 = 32 << 20;

/// What opening and naming a file costs, in bytes' worth of work.
const FILE_COST: u64 = 64 << 10;

impl Mirror<'_> {
    /// Does the work. Fails only if it cannot start; what goes wrong later is reported, and the rest goes on.
    pub fn run(&self) -> Result<(), Failure> {
        // A mistyped password must not leave a tree whose files need two different ones.
        let resuming = self.direction == Direction::Encrypt && self.format.is_authenticated();
        let other_secret = resuming && compare::earlier_secret_differs(self);
        if other_secret && self.force {
            self.warn("it holds files that are sealed under another secret; any that are not replaced will still need that one");
        }
        if self.direction == Direction::Encrypt {
            self.format.prepare()?;
        }
        let may_add = !other_secret || self.force;
        let walk = Mutex::new(Walk::start(self)?);
        // Finished files stay open until they are flushed, so the descriptors are shared out.
        let descriptors = tree::descriptor_limit().saturating_sub(tree::open_folders() + 14);
        let workers = self.threads.min(MAX_WORKERS).min(descriptors / 4).max(1);
        let backlog = (descriptors / workers).saturating_sub(3).max(1);
        let wide = Mutex::new(Pipeline::new(self.threads));

        // The calling thread works alone until the tree has shown that it is not small.
        let mut alone = Worker::new(self, &wide, backlog, may_add);
        let mut cost = 0;
        let first_shared = loop {
            let Some(task) = lock(&walk).next() else {
                break None;
            };
            cost +=
                FILE_COST + fs::symlink_metadata(&task.source).map_or(0, |metadata| metadata.len());
            if cost > SMALL as u64 {
                break Some(task);
            }
            alone.handle(task);
        };
        drop(alone);
        if first_shared.is_some() {
            let first_shared = Mutex::new(first_shared);
            let next = || lock(&first_shared).take().or_else(|| lock(&walk).next());
            run_on_threads(workers, || {
                let mut worker = Worker::new(self, &wide, backlog, may_add);
                std::iter::from_fn(next).for_each(|task| worker.handle(task));
            });
        }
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
        let in_the_way = |why| Err(Failure::Invalid(format!("{} {why}", task.target.display())));
        if existing.is_symlink() && self.force {
            return Ok(false);
        } else if existing.is_symlink() {
            return in_the_way("is a symbolic link; pass --force to replace the link");
        } else if !existing.is_file() {
            return in_the_way("exists and is not a regular file; move it away");
        }
        let matches = compare::matches(self, task, source, existing, pipeline);
        if matches!(matches, Ok(true)) {
            self.progress.advance(source.len());
            let attributes = |file: &Metadata| (os::mode(file), file.modified().ok());
            if attributes(existing) != attributes(source) {
                let output = open_entry(&task.target).map_err(Failure::Write)?;
                self.copy_attributes(source, os::mode(source), &output)
                    .map_err(Failure::Write)?;
            }
            Ok(true)
        } else if self
            .protected
            .iter()
            .any(|file| file.is(&Identity::at(&task.target)))
        {
            in_the_way("is the file that holds the secret; move it away")
        } else if self.force {
            Ok(false)
        } else {
            Err(compare::explain_mismatch(self, task, matches.err()))
        }
    }
}

struct Worker<'a> {
    mirror: &'a Mirror<'a>,
    narrow: Pipeline,
    wide: &'a Mutex<Pipeline>,
    unflushed: Unflushed<'a>,
    may_add: bool,
}

impl<'a> Worker<'a> {
    fn new(
        mirror: &'a Mirror<'a>,
        wide: &'a Mutex<Pipeline>,
        backlog: usize,
        may_add: bool,
    ) -> Worker<'a> {
        Worker {
            mirror,
            narrow: Pipeline::new(1),
            wide,
            unflushed: Unflushed::new(mirror, backlog),
            may_add,
        }
    }

    fn handle(&mut self, task: Task<'a>) {
        match self.convert(&task) {
            Ok(Some(output)) => self.unflushed.push(output, task),
            Ok(None) => (self.mirror.report)(&task.source, Outcome::UpToDate),
            Err(failure) => self.mirror.problem(&task.source, failure),
        }
    }

    /// Writes the output, which has no name yet, unless a matching one exists.
    fn convert(&mut self, task: &Task<'_>) -> Result<Option<AtomicFile>, Failure> {
        let mirror = self.mirror;
        let source = open_entry(&task.source).map_err(Failure::Read)?;
        let metadata = source.metadata().map_err(Failure::Read)?;
        if !metadata.is_file() {
            return Err(Failure::Invalid(
                "skipped: it is no longer a regular file".into(),
            ));
        }
        let mut wide = None;
        if metadata.len() >= LARGE {
            self.unflushed.flush();
            wide = self.wide.try_lock().ok();
        }
        let pipeline = wide.as_deref_mut().unwrap_or(&mut self.narrow);

        let replaces = match fs::symlink_metadata(&task.target) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Failure::Write(error));
            }
            Err(_) if !self.may_add => {
                let why = "skipped: the existing outputs are sealed under another secret. Check it, or pass --force";
                return Err(Failure::Invalid(why.into()));
            }
            // Even with `force`: what appears from now on has not been looked at, and may be another file's output.
            Err(_) => false,
            Ok(existing) if mirror.keeps(task, &metadata, &existing, pipeline)? => return Ok(None),
            Ok(_) => true,
        };

        let input = Input::file(source)
            .map_err(Failure::Read)?
            .observed(mirror.progress);
        let output =
            AtomicFile::create_in_swept(&task.target, 0o600, replaces).map_err(Failure::Write)?;
        mirror
            .format
            .run(mirror.direction, input, &mut output.file(), pipeline)?;
        fs::symlink_metadata(&task.source)
            .and_then(|now| ensure_unchanged(&metadata, &now))
            .map_err(Failure::Read)?;
        mirror
            .copy_attributes(&metadata, os::mode(&metadata), output.file())
            .map_err(Failure::Write)?;
        Ok(Some(output))
    }
}
