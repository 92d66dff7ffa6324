//! Reading one file of the source.

use std::fs::File;
use std::io::ErrorKind;
use std::time::Duration;

use taes_file::fill_at;
use taes_tree::{Attributes, Entry, Gate, Outcome, Stat, Time, data_within, is_journal};

use super::kept::{confine, placeholder};
use crate::error::{Cause, Result};
use crate::format::{Body, FileBody, MAX_ATTRIBUTES, Mark, Node, Piece, Pieces};
use crate::observer::{Notice, Observer};
use crate::store::{Buffer, Chunker, Packer, Reader};
use crate::tree::{Unfolding, has_contents};
use crate::view::View;

/// A smaller file is not asked for its holes.
const MAY_BE_SPARSE: u64 = 256 << 10;

/// A file that is to be read.
pub struct ToRead {
    pub entry: Entry,
    /// As it was listed.
    pub size: u64,
    /// The file of this name in the snapshot before.
    pub old: Option<Node>,
    /// Whether it is known to need storing. Otherwise it is read only for a repair.
    pub is_stale: bool,
    /// Whether `old` stays if the file has vanished by then, and what it is then confined by.
    pub keeps_gone: bool,
    pub gate: Gate,
}

pub fn attributes_of(file: &File, stat: &Stat) -> Result<Attributes, Cause> {
    let attributes = Attributes::all_of(file, stat).map_err(Cause::Read)?;
    let size: usize = attributes
        .extended
        .iter()
        .map(|each| each.name.len() + each.value.len() + 8)
        .sum();
    (size <= MAX_ATTRIBUTES)
        .then_some(attributes)
        .ok_or(Cause::TooManyAttributes)
}

impl ToRead {
    /// What the snapshot gets for a file that could not be read.
    pub fn give_up(self, cause: Cause, observer: &dyn Observer) -> Option<Node> {
        let is_gone = matches!(&cause, Cause::Tree(taes_tree::Error::Read(error)) if error.kind() == ErrorKind::NotFound);
        if !is_gone {
            observer.problem(&cause.at(self.entry.path()));
        }
        let placeholder = || (!is_gone).then(|| placeholder(&self.entry));
        let Some(mut old) = self.old else {
            return placeholder();
        };
        let is_journal = is_journal(&old.name, || Some(self.entry.folder.clone()));
        if is_journal || is_gone && !self.keeps_gone {
            observer.record(&self.entry.path(), Outcome::Deleted);
            return placeholder();
        }
        match &mut old.body {
            Body::File(file) if !is_gone => _ = file.mark.get_or_insert(Mark::Unread),
            _ => observer.record(&self.entry.path(), Outcome::Kept),
        }
        confine(&mut old, self.gate);
        Some(old)
    }
}

/// A file that is being read, as far as the length that it had when it was opened.
pub struct Reading {
    file: File,
    before: Stat,
    attributes: Attributes,
    position: u64,
    /// Where the data that `position` lies in ends. The system takes time in proportion to find that, so it is asked once.
    data_end: u64,
    /// Where reading stops: its size, or less if it has shrunk.
    end: u64,
}

/// A part of a file: a hole, and then the chunks of these lengths at the start of a buffer.
pub struct Cuts {
    hole: u64,
    lengths: Vec<usize>,
}

impl Cuts {
    pub fn store(
        &self,
        buffer: &Buffer,
        packer: &mut Packer<'_>,
        pieces: &mut Pieces,
        observer: &dyn Observer,
    ) -> Result {
        pieces.extend((self.hole > 0).then_some(Piece::Hole(self.hole)));
        packer.put_all(buffer.bytes(), &self.lengths, pieces)?;
        observer.advance(self.hole + self.lengths.iter().sum::<usize>() as u64);
        Ok(())
    }
}

impl Reading {
    pub fn open(entry: &Entry) -> Result<Reading, Cause> {
        let (file, before) = entry.open()?;
        wait_for_next_tick(before.changed);
        Ok(Reading {
            attributes: attributes_of(&file, &before)?,
            file,
            before,
            position: 0,
            data_end: if before.size < MAY_BE_SPARSE {
                before.size
            } else {
                0
            },
            end: before.size,
        })
    }

    /// Reads and cuts the next part into `buffer`.
    pub fn next(&mut self, chunker: &Chunker, buffer: &mut Buffer) -> Result<Option<Cuts>, Cause> {
        let rest = self.position..self.end;
        if rest.is_empty() {
            return Ok(None);
        }
        let data = match rest.start < self.data_end {
            true => rest.start..self.data_end,
            false => data_within(&self.file, rest.clone()),
        };
        self.data_end = data.end;
        let window = buffer.room((data.end - data.start).min(Chunker::WINDOW as u64) as usize);
        let count = fill_at(&self.file, data.start, window).map_err(Cause::Read)?;
        if count < window.len() {
            self.end = data.start + count as u64;
        }
        let lengths = chunker.cut(
            &window[..count],
            data.start + count as u64 == data.end.min(self.end),
        );
        self.position = data.start + lengths.iter().sum::<usize>() as u64;
        Ok(Some(Cuts {
            hole: data.start - rest.start,
            lengths,
        }))
    }

    /// The entry for the file, all of which is in these `pieces`. `top` is the device of the tree's top.
    pub fn finish(
        self,
        task: &ToRead,
        pieces: Pieces,
        top: u64,
        checker: &mut Checker<'_>,
        observer: &dyn Observer,
    ) -> Node {
        let Reading {
            file,
            before,
            attributes,
            end,
            ..
        } = self;
        let path = task.entry.path();
        let is_intact = match Stat::of(&file) {
            Ok(now) if now.size < before.size || end < before.size => false,
            Ok(now) if before.is_unchanged(&now) => true,
            // It has only grown, or only got another name or mode, if what was read is still there.
            Ok(now) if now.size > before.size || now.modified == before.modified => {
                checker.holds(&file, &pieces) == Some(true)
            }
            _ => false,
        };
        let has_rotted = is_intact
            && !task.is_stale
            && task.old.as_ref().is_some_and(|old| {
                old.file().is_some_and(|old| old.changed == before.changed)
                    && checker.differs(&file, old.pieces(), &pieces)
            });
        if !is_intact {
            observer.problem(&Cause::Torn.at(&path));
        } else if has_rotted {
            observer.notice(&path, &Notice::ChangedSilently);
        }
        observer.record(
            &path,
            if task.is_stale || has_rotted {
                Outcome::Written
            } else {
                Outcome::UpToDate
            },
        );
        let (device, inode) = before.id;
        let body = FileBody {
            size: end,
            mark: (!is_intact).then_some(Mark::Torn),
            inode,
            changed: before.changed,
            // Devices get other numbers when they are mounted again.
            device: (before.links > 1).then_some(if device == top { 0 } else { device }),
            pieces,
        };
        Node {
            name: task.entry.name.as_encoded_bytes().into(),
            attributes,
            body: Body::File(body),
        }
    }
}

/// Reads a file a second time, to compare it with pieces.
pub struct Checker<'a> {
    reader: Reader<'a>,
    buffer: Buffer,
}

impl<'a> Checker<'a> {
    pub fn new(view: &'a View<'a>) -> Checker<'a> {
        Checker {
            reader: Reader::new(view.store, &view.index),
            buffer: Buffer::default(),
        }
    }

    fn holds(&mut self, file: &File, pieces: &[Piece]) -> Option<bool> {
        has_contents(file, pieces, &mut self.reader, &mut self.buffer).ok()
    }

    /// Whether a file that was read into `new` is known not to hold `old`. The same bytes can be cut in other ways, as
    /// when their holes differ.
    fn differs(&mut self, file: &File, old: &[Piece], new: &[Piece]) -> bool {
        let mut unfolding = Unfolding::of(old);
        let unfolded = std::iter::from_fn(|| unfolding.next(&mut self.reader).ok()?);
        !unfolded.eq(new.iter().copied()) && self.holds(file, old) == Some(false)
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
