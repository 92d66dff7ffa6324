//! Restoring files, an object at a time on each thread.

use std::fs::File;
use std::io;

use taes_file::atomic::open_entry;
use taes_file::pipeline::Output;

use super::sparse::Sparse;
use super::{Run, existing};
use crate::failure::Failure;
use crate::tree::{self, Outcome, Pipelines, Unflushed, WorkerPool};
use crate::vault::check::{Produce, unreadable_from};
use crate::vault::index::{Attributes, Body};
use crate::vault::object::{Buffers, Reader};

/// How many empty files one task makes.
const EMPTY_FILES: usize = 512;

impl Run<'_> {
    pub(super) fn write_files(&self, threads: usize) {
        let (index, objects) = (&self.vault.index, &self.vault.objects);
        let stored = index.in_stored_order(|number, _| self.wanted[number as usize]);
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
                let (mut pipelines, mut buffers) = (pool.pipelines(), Buffers::new());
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
                        let result = self.write_file(number, &mut unflushed, produce);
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
        number: u32,
        unflushed: &mut Unflushed<'_, u32>,
        produce: Produce<'_>,
    ) -> Result<Option<Outcome>, Failure> {
        let (entry, folder, path) = (self.entry(number), self.parent(number), self.path(number));
        let existing = existing(folder, &path)?;
        if let Some(existing) = &existing {
            if self.overwrite.is_comparable(&path, existing)?
                && existing.len() == entry.size()
                && tree::has_contents(&path, &mut *produce)?
            {
                if Attributes::of(existing) != entry.attributes {
                    let update = || {
                        self.set_attributes(
                            &open_entry(&path)?,
                            &entry.attributes,
                            entry.attributes.mode,
                        )
                    };
                    self.writer.alter(&update).map_err(Failure::Write)?;
                }
                return Ok(Some(Outcome::UpToDate));
            }
            self.overwrite.allow_replacing(&path)?;
        }
        let fill = |file: &File| {
            let mut sparse = Sparse::new(file);
            produce(&mut sparse)?;
            let finished = sparse
                .finish()
                .and_then(|()| self.set_attributes(file, &entry.attributes, entry.attributes.mode));
            finished.map_err(Failure::Write)
        };
        let Some(output) = self
            .writer
            .create(&path, existing.is_some(), Box::new(fill))?
        else {
            return Ok(Some(Outcome::Written));
        };
        unflushed.push(output, folder.device, number);
        Ok(None)
    }
}
