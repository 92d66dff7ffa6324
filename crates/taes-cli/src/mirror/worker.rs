//! One thread's part in a mirror: it converts one file at a time.

use std::fs::File;
use std::io::{self, Seek};
use std::path::PathBuf;
use std::sync::Arc;

use taes_file::pipeline::Input;
use taes_terminal::Kind;
use taes_tree::{Attributes, Outcome, Stat, Unflushed};

use super::compare::{Pair, ensure_fits_neighbours};
use super::job::Mirror;
use super::walk::{Task, Unfinished};
use crate::failure::Failure;
use crate::tree::{Pipelines, WorkerPool};

const OTHER_SECRET: &str =
    "skipped: the existing outputs are sealed under another secret. Check it, or pass --force";

pub(super) struct Worker<'a> {
    mirror: &'a Mirror<'a>,
    pipelines: Pipelines<'a>,
    /// Each with the path of its source, and its folder, which must not be finished before it.
    unflushed: Unflushed<'a, (PathBuf, Arc<Unfinished<'a>>)>,
    /// Whether outputs may be added, which a wrong secret forbids.
    may_add: bool,
}

impl<'a> Worker<'a> {
    pub fn new(mirror: &'a Mirror<'a>, pool: &'a WorkerPool, may_add: bool) -> Worker<'a> {
        let settle = |(path, _): (PathBuf, _), result: io::Result<()>| match result {
            Ok(()) => mirror.observer.record(&path, Outcome::Written),
            Err(error) => mirror.observer.problem(&path, &Failure::Write(error)),
        };
        Worker {
            mirror,
            pipelines: pool.pipelines(),
            unflushed: Unflushed::new(pool.budget.backlog, settle),
            may_add,
        }
    }

    pub fn handle(&mut self, task: Task<'a>) {
        let observer = self.mirror.observer;
        match self.convert(&task) {
            Ok(None) => {}
            Ok(Some(Outcome::Newer)) => observer.record(&task.output_path(), Outcome::Newer),
            Ok(Some(outcome)) => observer.record(&task.source.path(), outcome),
            Err(failure) => observer.problem(&task.source.path(), &failure),
        }
    }

    /// Returns the outcome, unless the output now waits to be flushed.
    fn convert(&mut self, task: &Task<'a>) -> Result<Option<Outcome>, Failure> {
        let (mirror, parent) = (self.mirror, &task.folder.output);
        let (mut source, stat) = task.source.open()?;
        // Nothing authenticates a mirror's permissions, so no output becomes a set-ID program.
        let mode = stat.mode & 0o777;
        let original = &Attributes::of(&source, &Stat { mode, ..stat }).map_err(Failure::Read)?;
        if Pipelines::is_large(stat.size) {
            self.unflushed.flush();
        }
        self.pipelines.with(stat.size, |pipeline| {
            let existing = mirror.target.existing(parent, &task.name)?;
            if let Some(existing) = &existing {
                let pair = Pair {
                    mirror,
                    task,
                    source: &source,
                    stat: &stat,
                    existing,
                };
                if let Some(outcome) = pair.settle(original, pipeline)? {
                    mirror.observer.advance(stat.size);
                    return Ok(Some(outcome));
                }
                source.rewind().map_err(Failure::Read)?;
            } else if !self.may_add {
                return Err(Failure::Explained(Kind::WrongSecret, OTHER_SECRET.into()));
            }
            ensure_fits_neighbours(mirror, task, pipeline)?;
            let fill = |mut output: &File| {
                let input = Input::file(source)
                    .map_err(Failure::Read)?
                    .observed(mirror.observer.meter());
                mirror
                    .format
                    .run(mirror.direction, input, &mut output, pipeline)?;
                task.source
                    .stat()
                    .and_then(|now| stat.ensure_unchanged(&now))
                    .map_err(Failure::Read)
            };
            let Some(output) = mirror
                .target
                .create(parent, &task.name, original, existing, fill)?
            else {
                return Ok(Some(Outcome::Written));
            };
            self.unflushed.push(
                output,
                parent.state.device,
                (task.source.path(), task.folder.clone()),
            );
            Ok(None)
        })
    }
}
