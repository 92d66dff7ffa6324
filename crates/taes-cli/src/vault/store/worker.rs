//! One thread's part in storing: it fills one object at a time.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use taes_file::atomic::AtomicFile;
use taes_file::pipeline::Input;
use taes_tree::{Cursor, Folder, Stat, Time, Visited};

use super::shared::{Origin, SharedIndex, Stored, Wanted};
use crate::failure::Failure;
use crate::tree::{Outcome, Pipelines};
use crate::vault::index::{Contents, Object};
use crate::vault::object::{ALONE, Buffers, Objects, Reader, Writer};

pub struct Worker<'a, 's> {
    pub shared: &'a SharedIndex<'s>,
    /// Where the new objects go.
    pub objects: &'a Objects,
    pub pipelines: Pipelines<'a>,
    pub reading: Buffers,
    /// Where it is in the source.
    pub cursor: Option<Cursor>,
}

impl Worker<'_, '_> {
    /// Writes one object, if any of its files turns out to need it.
    pub fn fill(
        &mut self,
        group: &[Wanted],
        buffers: &mut Buffers,
    ) -> Result<Option<(Object, AtomicFile)>, Failure> {
        let (shared, mut stored) = (self.shared, Vec::with_capacity(group.len()));
        let mut writer = Writer::create(self.objects, buffers)?;
        let finished = match (shared.origin, group) {
            (Origin::Source(top, visited), &[(number, size)]) if size >= ALONE => {
                let whole = self.read((top, visited), number, 0, |file, size, pipelines| {
                    let input = Input::file(file.try_clone().map_err(Failure::Read)?)
                        .map_err(Failure::Read)?;
                    let input = input.observed(shared.observer.meter());
                    pipelines.with(size, |pipeline| writer.finish_with(input, size, pipeline))
                });
                let Some((file, finished)) = shared.excuse(number, whole)? else {
                    return Ok(None);
                };
                stored.push(file);
                finished
            }
            (Origin::Source(top, visited), _) => {
                for &(number, _) in group {
                    let appended =
                        self.read((top, visited), number, writer.offset(), |file, size, _| {
                            shared.observer.advance(size);
                            let is_whole = writer.append(file, size)? == size;
                            is_whole
                                .then_some(())
                                .ok_or_else(|| Failure::Read(Stat::changed_error()))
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
        (top, visited): (&Folder, &Arc<Visited>),
        number: u32,
        offset: u64,
        consume: impl FnOnce(&File, u64, &mut Pipelines<'_>) -> Result<T, Failure>,
    ) -> Result<(Stored, T), Failure> {
        let path = self.shared.path(Path::new(""), number);
        let (file, stat) = self
            .cursor
            .get_or_insert_with(|| Cursor::among(top, visited))
            .file(&path)?;
        let attributes = Some(
            taes_tree::Attributes::of(&file, &stat)
                .map_err(Failure::Read)?
                .into(),
        );
        wait_for_next_tick(stat.changed);
        let result = consume(&file, stat.size, &mut self.pipelines)?;
        Stat::of(&file)
            .and_then(|now| stat.ensure_unchanged(&now))
            .map_err(Failure::Read)?;
        self.shared
            .observer
            .record(&top.path().join(path), Outcome::Written);
        Ok((
            Stored {
                number,
                attributes,
                contents: Contents {
                    offset,
                    ..Contents::of(&stat)
                },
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
                        shared.observer,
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
fn wait_for_next_tick(changed: Time) {
    let tick = match changed.nanoseconds {
        0 => Duration::from_secs(2),
        _ => Duration::from_millis(20),
    };
    if let Some(rest) = changed.elapsed().and_then(|age| tick.checked_sub(age)) {
        std::thread::sleep(rest);
    }
}
