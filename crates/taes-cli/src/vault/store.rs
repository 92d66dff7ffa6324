//! Putting files into new objects, from the source or from old objects.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use taes_file::atomic::{AtomicFile, last_change};

use super::change::Change;
use super::check::casualty;
use super::index::{Attributes, Body, Contents, Index, Object, Outline, Time};
use super::object::{Buffers, Objects, Reader, Writer};
use crate::failure::Failure;
use crate::input::{self, Input, ensure_unchanged};
use crate::pipeline::SMALL;
use crate::threads::lock;
use crate::tree::native;
use crate::tree::{self, Crew, Outcome, Pipelines, Tally, Unflushed};

/// Files share an object up to about this size, unless they are large enough for the pipeline.
const SHARED: u64 = 4 << 20;

/// What opening a file costs, in bytes' worth of work. It keeps tiny files from all falling to one thread.
const FILE_COST: u64 = 512;

/// Where the bytes come from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// The tree at this path.
    Source(&'a Path),
    /// The objects that hold them now.
    Vault(&'a Objects),
}

/// A file to store: its number in the index, and its size as last seen.
pub type Wanted = (u32, u64);

pub struct Store<'a> {
    pub origin: Origin<'a>,
    pub change: &'a Change<'a>,
    pub threads: usize,
    pub tally: &'a Tally<'a>,
}

/// A file that is in the object being written.
struct Stored {
    number: u32,
    attributes: Option<Attributes>,
    contents: Contents,
}

impl Store<'_> {
    /// Stores the `files`, and makes their entries say so. Returns, in order, those that could not be read, whose entries
    /// are as they were. Fails if anything cannot be written.
    pub fn run(&self, index: &mut Index, files: &[Wanted]) -> Result<Vec<u32>, Failure> {
        let total = files
            .iter()
            .map(|&(_, size)| size)
            .fold(0, u64::saturating_add);
        self.tally.progress.restart_in_bytes(total);
        let shared = Shared {
            store: self,
            outline: Outline::of(&index.entries),
            index: Mutex::new(index),
            unread: Mutex::default(),
            fatal: OnceLock::new(),
        };
        let (large, small): (Vec<_>, Vec<_>) =
            files.iter().partition(|&&(_, size)| size >= SMALL as u64);
        let mut filled = 0;
        let is_full = |&(_, size): &Wanted| {
            filled = if filled >= SHARED { 0 } else { filled } + size + FILE_COST;
            filled >= SHARED
        };
        let groups = Vec::from_iter(large.chunks(1).chain(small.split_inclusive(is_full)));
        let crew = Crew::new(self.threads);
        crew.share(groups.into_iter(), |groups| {
            let settle = |id, result: io::Result<()>| match result {
                Ok(()) => self.change.add(id),
                Err(error) => drop(shared.fatal.set(Failure::Write(error))),
            };
            let mut unflushed = Unflushed::new(crew.backlog, settle);
            let mut worker = Worker {
                shared: &shared,
                pipelines: crew.pipelines(),
                reading: Buffers::new(),
            };
            let mut writing = Buffers::new();
            for group in groups.take_while(|_| shared.fatal.get().is_none()) {
                match worker.fill(group, &mut writing) {
                    Ok(None) => {}
                    Ok(Some((object, output))) => {
                        native::start_writing_back(output.file());
                        unflushed.push(output, 0, object.id);
                    }
                    Err(failure) => drop(shared.fatal.set(failure)),
                }
            }
        });
        let mut unread = std::mem::take(&mut *lock(&shared.unread));
        unread.sort_unstable();
        shared.fatal.into_inner().map_or(Ok(unread), Err)
    }
}

struct Shared<'a> {
    store: &'a Store<'a>,
    outline: Outline,
    index: Mutex<&'a mut Index>,
    unread: Mutex<Vec<u32>>,
    fatal: OnceLock<Failure>,
}

impl Shared<'_> {
    fn path(&self, root: &Path, number: u32) -> PathBuf {
        self.outline.path(&lock(&self.index).entries, root, number)
    }

    /// Notes a file that could not be read. Only a failure to write ends the run.
    fn excuse<T>(&self, number: u32, result: Result<T, Failure>) -> Result<Option<T>, Failure> {
        let tally = self.store.tally;
        match (result, self.store.origin) {
            (Ok(value), _) => return Ok(Some(value)),
            (Err(fatal @ Failure::Write(_)), _) => return Err(fatal),
            (Err(Failure::Read(error)), Origin::Source(root))
                if error.kind() == ErrorKind::NotFound =>
            {
                tally.warn(
                    &self.path(root, number),
                    "it vanished before it could be read",
                );
            }
            (Err(failure), Origin::Source(root)) => {
                tally.problem(&self.path(root, number), &failure)
            }
            (Err(failure), Origin::Vault(objects)) => {
                let (path, id) = (self.path(Path::new(""), number), self.place(number).0.id);
                tally.problem(&path, &casualty(&objects.path(&id), &failure));
            }
        }
        lock(&self.unread).push(number);
        Ok(None)
    }

    fn place(&self, number: u32) -> (Object, Contents) {
        let index = lock(&self.index);
        (
            index.objects[index.file(number).object as usize],
            index.file(number),
        )
    }

    /// Enters a finished object and its files in the index. Returns whether any of them has a byte in it.
    fn enter(&self, object: Object, files: &[Stored]) -> bool {
        let mut index = lock(&self.index);
        let (is_needed, object_number) = (
            files.iter().any(|file| file.contents.size > 0),
            index.objects.len() as u32,
        );
        index.objects.extend(is_needed.then_some(object));
        for &Stored {
            number,
            attributes,
            contents,
        } in files
        {
            let entry = &mut index.entries[number as usize];
            entry.attributes = attributes.unwrap_or(entry.attributes);
            entry.body = Body::File(match contents.size {
                0 => Contents {
                    offset: 0,
                    ..contents
                },
                _ => Contents {
                    object: object_number,
                    ..contents
                },
            });
        }
        is_needed
    }
}

struct Worker<'a, 's> {
    shared: &'a Shared<'s>,
    pipelines: Pipelines<'a>,
    reading: Buffers,
}

impl Worker<'_, '_> {
    /// Writes one object, if any of its files turns out to need it.
    fn fill(
        &mut self,
        group: &[Wanted],
        buffers: &mut Buffers,
    ) -> Result<Option<(Object, AtomicFile)>, Failure> {
        let (shared, mut stored) = (self.shared, Vec::with_capacity(group.len()));
        let mut writer = Writer::create(shared.store.change.objects, buffers)?;
        let finished = match (shared.store.origin, group) {
            (Origin::Source(root), &[(number, size)]) if size >= SMALL as u64 => {
                let whole = self.read(root, number, 0, |file, size, pipelines| {
                    let input = Input::file(file.try_clone().map_err(Failure::Read)?)
                        .map_err(Failure::Read)?;
                    let input = input.observed(&shared.store.tally.progress);
                    pipelines.with(size, |pipeline| writer.finish_with(input, size, pipeline))
                });
                let Some((file, finished)) = shared.excuse(number, whole)? else {
                    return Ok(None);
                };
                stored.push(file);
                finished
            }
            (Origin::Source(root), _) => {
                for &(number, _) in group {
                    let appended = self.read(root, number, writer.offset(), |file, size, _| {
                        shared.store.tally.progress.advance(size);
                        let is_whole = writer.append(file, size)? == size;
                        is_whole
                            .then_some(())
                            .ok_or_else(|| Failure::Read(input::changed()))
                    });
                    stored.extend(shared.excuse(number, appended)?.map(|(file, ())| file));
                }
                writer.finish()?
            }
            (Origin::Vault(objects), _) => {
                self.copy(objects, group, &mut writer, &mut stored)?;
                writer.finish()?
            }
        };
        Ok(shared.enter(finished.0, &stored).then_some(finished))
    }

    /// Has a file of the source passed to `consume`, and checks that it did not change meanwhile.
    fn read<T>(
        &mut self,
        root: &Path,
        number: u32,
        offset: u64,
        consume: impl FnOnce(&File, u64, &mut Pipelines<'_>) -> Result<T, Failure>,
    ) -> Result<(Stored, T), Failure> {
        let path = self.shared.path(root, number);
        let (file, metadata) = tree::open_file(&path)?;
        wait_for_next_tick(&metadata);
        let result = consume(&file, metadata.len(), &mut self.pipelines)?;
        file.metadata()
            .and_then(|now| ensure_unchanged(&metadata, &now))
            .map_err(Failure::Read)?;
        self.shared.store.tally.record(&path, Outcome::Written);
        let contents = Contents {
            offset,
            ..Contents::of(&metadata)
        };
        Ok((
            Stored {
                number,
                attributes: Some(Attributes::of(&metadata)),
                contents,
            },
            result,
        ))
    }

    fn copy(
        &mut self,
        objects: &Objects,
        group: &[Wanted],
        writer: &mut Writer<'_>,
        stored: &mut Vec<Stored>,
    ) -> Result<(), Failure> {
        let shared = self.shared;
        let places = Vec::from_iter(
            group
                .iter()
                .map(|&(number, _)| (number, shared.place(number))),
        );
        for run in places.chunk_by(|(_, (a, _)), (_, (b, _))| a == b) {
            let mut reader = Reader::open(objects, run[0].1.0, &mut self.reading);
            for &(number, (_, old)) in run {
                let contents = Contents {
                    offset: writer.offset(),
                    ..old
                };
                let copied = match &mut reader {
                    Ok(reader) => reader.copy(
                        (old.offset, old.size),
                        writer,
                        &mut self.pipelines,
                        &shared.store.tally.progress,
                    ),
                    Err(failure) => Err(Failure::Explained(failure.kind(), failure.to_string())),
                };
                stored.extend(shared.excuse(number, copied)?.map(|()| Stored {
                    number,
                    attributes: None,
                    contents,
                }));
            }
        }
        Ok(())
    }
}

/// A file system's clock moves in ticks. A write in the tick of a file's last change would leave its times as they are,
/// and no later run would read it again. So that tick must end before the file is read.
fn wait_for_next_tick(file: &Metadata) {
    let Some(changed) = last_change(file) else {
        return;
    };
    let tick = match Time::from(changed).nanoseconds {
        0 => Duration::from_secs(2),
        _ => Duration::from_millis(20),
    };
    if let Some(rest) = changed.elapsed().ok().and_then(|age| tick.checked_sub(age)) {
        std::thread::sleep(rest);
    }
}
