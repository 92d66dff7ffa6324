//! Restoring files, an object at a time on each thread.

use std::io;

use taes_file::atomic::{AtomicFile, open_entry};

use super::sparse::Sparse;
use super::{Restore, existing};
use crate::failure::Failure;
use crate::tree::{self, Crew, Outcome, Pipelines, Unflushed};
use crate::vault::check::{Produce, casualty};
use crate::vault::index::{Attributes, Body};
use crate::vault::object::{Buffers, Reader};
use taes_file::pipeline::Output;

/// How many empty files one task makes.
const EMPTY_FILES: usize = 512;

impl Restore<'_> {
    pub(super) fn write_files(&self, threads: usize) {
        let (index, objects, progress) =
            (&self.vault.index, &self.vault.objects, &self.tally.progress);
        let stored = index.in_stored_order(|number, _| self.wanted[number as usize]);
        let empty = Vec::from_iter(
            self.wanted(|entry| matches!(entry.body, Body::File(_)) && entry.size() == 0),
        );
        progress.restart_in_bytes(index.total(&stored));
        let tasks = index
            .by_object(&stored)
            .map(|(object, files)| (Some(object), files));
        let crew = Crew::new(threads);
        crew.share(
            tasks.chain(empty.chunks(EMPTY_FILES).map(|files| (None, files))),
            |tasks| {
                let settle = |number, result: io::Result<()>| {
                    self.report(
                        number,
                        result.map(|()| Outcome::Written).map_err(Failure::Write),
                    )
                };
                let mut unflushed = Unflushed::new(crew.backlog, settle);
                let (mut pipelines, mut buffers) = (crew.pipelines(), Buffers::new());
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
                            let reader =
                                reader.as_mut().map_err(|failure| casualty(path, failure))?;
                            let range = (file.offset, file.size);
                            let copied = reader.copy(range, output, &mut pipelines, progress);
                            copied.map_err(|failure| match failure {
                                Failure::Write(_) => failure,
                                _ => casualty(path, &failure),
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
            if self.guard.is_comparable(&path, existing)?
                && existing.len() == entry.size()
                && tree::has_contents(&path, &mut *produce)?
            {
                if Attributes::of(existing) != entry.attributes && !self.tally.dry_run {
                    let set =
                        |file| self.set_attributes(&file, &entry.attributes, entry.attributes.mode);
                    open_entry(&path).and_then(set).map_err(Failure::Write)?;
                }
                return Ok(Some(Outcome::UpToDate));
            }
            self.guard.allow_replacing(&path)?;
        }
        if self.tally.dry_run {
            return Ok(Some(Outcome::Written));
        }
        let output = AtomicFile::create_in_swept(&path, 0o600, existing.is_some())
            .map_err(Failure::Write)?;
        let mut sparse = Sparse::new(output.file());
        produce(&mut sparse)?;
        let attributes = &entry.attributes;
        sparse
            .finish()
            .and_then(|()| self.set_attributes(output.file(), attributes, attributes.mode))
            .map_err(Failure::Write)?;
        unflushed.push(output, folder.device, number);
        Ok(None)
    }
}
