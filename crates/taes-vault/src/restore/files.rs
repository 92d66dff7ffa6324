//! Restoring files and links, on each thread.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use taes_file::pipeline::lock;
use taes_tree::{Outcome, OutputFolder, Sparse, Stat, Unflushed, name_from};

use super::folders::{Place, Position, identity};
use super::{LARGE, Run};
use crate::error::{Cause, Error, Result};
use crate::format::{Body, FileBody, Node};
use crate::observer::Notice;
use crate::store::{Buffer, Reader};
use crate::tree::{Contents, has_contents};

/// For each file with several names, where its first is and how that stood.
pub type FirstNames = Mutex<HashMap<[u8; 32], (Arc<Place>, OsString, Stat)>>;

pub(super) struct Worker<'a> {
    position: Position,
    /// Where it is when it looks for the first name of a file that has several.
    origin: Position,
    writer: FileWriter<'a>,
}

struct FileWriter<'a> {
    run: &'a Run<'a>,
    reader: Reader<'a>,
    buffer: Buffer,
    /// Each file waits with its path, and with what it has lost if it was salvaged.
    unflushed: Unflushed<'a, (PathBuf, Option<Error>)>,
}

impl<'a> Worker<'a> {
    pub fn new(run: &'a Run<'a>) -> Worker<'a> {
        let settle =
            |(path, lost): (PathBuf, Option<Error>), result: io::Result<()>| match (result, lost) {
                (Err(error), _) => run
                    .observer
                    .problem(&Cause::Tree(taes_tree::Error::Write(error)).at(path)),
                (Ok(()), Some(lost)) => run.observer.problem(&lost),
                (Ok(()), None) => run.observer.record(&path, Outcome::Written),
            };
        let unflushed = Unflushed::new(run.view.store.budget.backlog, settle);
        let writer = FileWriter {
            run,
            reader: run.view.reader(run.snapshot),
            buffer: Buffer::default(),
            unflushed,
        };
        Worker {
            position: Position::new(run),
            origin: Position::new(run),
            writer,
        }
    }

    pub fn write(&mut self, place: &Arc<Place>, node: &Node) {
        let (run, name) = (self.writer.run, &*name_from(&node.name));
        let path = run.job.into.join(&place.path).join(name);
        let result = self
            .position
            .hold(run, place)
            .map_err(Cause::from)
            .and_then(|parent| match &node.body {
                Body::File(file) => self.writer.write((place, parent), name, &path, node, file),
                Body::Link(to) => Ok(Some(write_link(run, parent, name, node, &name_from(to))?)),
                Body::Folder(_) => unreachable!("the plan makes the folders"),
            });
        match result {
            Ok(None) => {}
            Ok(Some(outcome)) => run.observer.record(&path, outcome),
            Err(cause) => run.observer.problem(&cause.at(path)),
        }
    }

    /// Links a file to its first name, or else writes it on its own.
    pub fn write_further_name(&mut self, place: &Arc<Place>, node: &Node) {
        let (run, name) = (self.writer.run, &*name_from(&node.name));
        let first = identity(node).and_then(|identity| lock(&run.links).get(&identity).cloned());
        let link = |(origin, first, stat): (Arc<Place>, OsString, Stat)| {
            let folder = self.origin.hold(run, &origin).ok()?;
            let parent = self.position.hold(run, place).ok()?;
            self.writer
                .ensure_fits_neighbours(place, parent, name)
                .ok()?;
            run.job
                .target
                .hard_link(parent, name, (&folder.folder, &first), &stat)
                .ok()
        };
        if first.and_then(link) != Some(true) {
            return self.write(place, node);
        }
        run.observer.advance(node.size());
        run.observer
            .record(&run.job.into.join(&place.path).join(name), Outcome::Written);
    }
}

impl FileWriter<'_> {
    fn ensure_fits_neighbours(
        &mut self,
        place: &Place,
        parent: &OutputFolder,
        name: &OsStr,
    ) -> Result<(), taes_tree::Error> {
        let (run, target) = (self.run, self.run.job.target);
        target.ensure_fits_neighbours(parent, name, |name, file, stat| {
            let path = place.path.join(name);
            let stored = run.view.find(run.snapshot, &path).ok();
            stored
                .filter(|node| node.file().is_some() && !node.is_placeholder())
                .is_some_and(|node| {
                    node.size() == stat.size
                        && has_contents(file, node.pieces(), &mut self.reader, &mut self.buffer)
                            .unwrap_or(false)
                })
        })
    }

    /// Returns the outcome, unless the file now waits to be flushed.
    fn write(
        &mut self,
        (place, parent): (&Arc<Place>, &OutputFolder),
        name: &OsStr,
        path: &Path,
        node: &Node,
        file: &FileBody,
    ) -> Result<Option<Outcome>, Cause> {
        let (run, original) = (self.run, &node.attributes);
        let (target, observer) = (run.job.target, run.observer);
        let note_first_name = |file: &File| {
            let first = identity(node).and_then(|identity| Some((identity, Stat::of(file).ok()?)));
            first.map(|(identity, stat)| (identity, (place.clone(), name.to_owned(), stat)))
        };
        let existing = target.existing(parent, name)?;
        if let Some(existing) = &existing {
            let held = existing
                .file
                .as_ref()
                .filter(|_| existing.stat.size == file.size);
            let is_same = held
                .map(|held| has_contents(held, &file.pieces, &mut self.reader, &mut self.buffer))
                .transpose();
            let is_same = is_same.map_err(|error| Cause::Lost(error.into()))? == Some(true);
            if is_same {
                self.ensure_fits_neighbours(place, parent, name)?;
            }
            if is_same && target.keep(parent, existing, original)? {
                // Under a further name, a file that has been opened to more users would be new to them.
                lock(&run.links).extend(
                    held.and_then(note_first_name)
                        .filter(|(_, (_, _, stat))| original.fit(stat)),
                );
                observer.advance(file.size);
                return Ok(Some(Outcome::UpToDate));
            } else if !target.replaces(parent, name, existing, original)? {
                return Ok(Some(Outcome::Newer));
            }
        }
        self.ensure_fits_neighbours(place, parent, name)?;
        let mut wide = None;
        if file.size >= LARGE {
            self.unflushed.flush();
            wide = run.wide.try_lock().ok();
        }
        let threads = if wide.is_some() {
            run.view.store.budget.workers
        } else {
            1
        };
        let contents = Contents {
            file,
            path,
            salvages: run.job.salvages && existing.is_none(),
            observer,
        };
        let mut lost = None;
        let fill = |output: &File| {
            let mut sparse = Sparse::new(output);
            lost = contents
                .write(&mut self.reader, &mut sparse, threads)
                .map_err(|error| error.cause)?;
            Ok::<_, Cause>(sparse.finish().map_err(taes_tree::Error::Write)?)
        };
        let Some(output) = target.create(parent, name, original, existing, fill)? else {
            return Ok(Some(Outcome::Written));
        };
        match lost {
            Some(_) => _ = output.file().set_modified(SystemTime::UNIX_EPOCH),
            None if file.device.is_some() => {
                lock(&run.links).extend(note_first_name(output.file()))
            }
            None => {}
        }
        if let Some(mark) = file.mark {
            observer.notice(path, &Notice::Marked(mark));
        }
        self.unflushed
            .push(output, parent.state.device, (path.to_owned(), lost));
        Ok(None)
    }
}

fn write_link(
    run: &Run<'_>,
    parent: &OutputFolder,
    name: &OsStr,
    node: &Node,
    to: &OsStr,
) -> Result<Outcome, taes_tree::Error> {
    let (target, original) = (run.job.target, &node.attributes);
    match target.existing(parent, name)? {
        Some(_) if parent.folder.read_link(name).is_ok_and(|old| old == to) => target
            .keep_link(parent, name, original, false)
            .map(|()| Outcome::UpToDate),
        Some(old) if !target.replaces(parent, name, &old, original)? => Ok(Outcome::Newer),
        old => target
            .link(parent, name, to, original, old.is_some())
            .map(|()| Outcome::Linked),
    }
}
