//! Restoring files, an object at a time on each thread.

use std::fs::File;
use std::io;

use taes_file::pipeline::Output;
use taes_tree::{Sparse, Unflushed};

use super::{Position, Run};
use crate::failure::Failure;
use crate::tree::{self, Outcome, Pipelines, WorkerPool};
use crate::vault::check::{Produce, unreadable_from};
use crate::vault::index::Body;
use crate::vault::object::{Buffers, Reader};

/// How many empty files one task makes.
const EMPTY_FILES: usize = 512;

impl Run<'_> {
    pub(super) fn write_files(&self, threads: usize) {
        let (index, objects) = (&self.vault.index, &self.vault.objects);
        let stored = index.in_stored_order(|number, _| self.roles[number as usize].is_some());
        let empty = Vec::from_iter(
            self.wanted(|entry| matches!(entry.body, Body::File(_)) && entry.size() == 0),
        );
        self.observer
            .start(tree::Stage::Bytes(index.total(&stored)));
        let tasks = index
            .by_object(&stored)
            .map(|(object, files)| (Some(object), files));
        let pool = WorkerPool::new(threads);
        pool.share(
            tasks.chain(empty.chunks(EMPTY_FILES).map(|files| (None, files))),
            |tasks| {
                let settle = |number, result: io::Result<()>| {
                    self.report(
                        number,
                        result.map(|()| Outcome::Written).map_err(Failure::Write),
                    )
                };
                let mut unflushed = Unflushed::new(pool.backlog, settle);
                let (mut pipelines, mut buffers, mut position) =
                    (pool.pipelines(), Buffers::new(), self.position());
                for (object, files) in tasks {
                    let mut source = object.map(|object| {
                        (
                            objects.path(&object.id),
                            Reader::open(objects, object, &mut buffers),
                        )
                    });
                    for &number in files {
                        let file = index.file(number);
                        if Pipelines::is_large(file.size) {
                            unflushed.flush();
                        }
                        let produce = &mut |output: Output<'_>| {
                            let Some((path, reader)) = &mut source else {
                                return Ok(());
                            };
                            let reader = reader
                                .as_mut()
                                .map_err(|failure| unreadable_from(path, failure))?;
                            let range = (file.offset, file.size);
                            let copied = reader.copy(range, output, &mut pipelines, self.observer);
                            copied.map_err(|failure| match failure {
                                Failure::Write(_) => failure,
                                _ => unreadable_from(path, &failure),
                            })
                        };
                        let result =
                            self.write_file(&mut position, number, &mut unflushed, produce);
                        if let Some(result) = result.transpose() {
                            self.report(number, result);
                        }
                    }
                }
            },
        );
    }

    /// Returns the outcome, unless the file now waits to be flushed.
    fn write_file(
        &self,
        position: &mut Position,
        number: u32,
        unflushed: &mut Unflushed<'_, u32>,
        produce: Produce<'_>,
    ) -> Result<Option<Outcome>, Failure> {
        let (target, parent) = (
            &self.target,
            self.hold(position, self.outline.parent(number))?,
        );
        let (entry, name) = (self.entry(number), &self.name(number));
        let (original, existing) = (&entry.attributes.original(), target.existing(parent, name)?);
        if let Some(existing) = &existing {
            let is_same = existing.stat.size == entry.size()
                && tree::has_contents(
                    existing
                        .file
                        .as_ref()
                        .and_then(|file| tree::reread(file).ok()),
                    &mut *produce,
                )?;
            if is_same && target.keep(parent, existing, original)? {
                return Ok(Some(Outcome::UpToDate));
            } else if !target.replaces(parent, name, existing, original)? {
                return Ok(Some(Outcome::Newer));
            }
        }
        let fill = |file: &File| {
            let mut sparse = Sparse::new(file);
            produce(&mut sparse)?;
            sparse.finish().map_err(Failure::Write)
        };
        let Some(output) = target.create(parent, name, original, existing, fill)? else {
            return Ok(Some(Outcome::Written));
        };
        unflushed.push(output, parent.state.device, number);
        Ok(None)
    }
}
