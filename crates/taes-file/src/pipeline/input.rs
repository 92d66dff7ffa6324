//! Where data comes from: a file that threads can read anywhere, or a stream that must be read in order.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use zeroize::Zeroizing;

use crate::folder::Stat;
use crate::read::{fill, fill_at};
use crate::sealed::{Armored, Slots};

/// Counts work as it is done, for a display of progress.
pub trait Meter: Send + Sync {
    /// Counts `more` as done.
    fn advance(&self, more: u64);
}

/// The data to encrypt or decrypt.
pub struct Input {
    source: Source,
    progress: Option<Arc<dyn Meter>>,
}

enum Source {
    File(Seekable),
    Stream {
        peeked: Cursor<Vec<u8>>,
        rest: Box<dyn Read + Send + Sync>,
    },
}

/// A file that is read by position.
struct Seekable {
    file: File,
    position: u64,
    size: u64,
    /// The end of the furthest read, so that overlapping reads are observed once.
    reached: AtomicU64,
    /// The first bytes, once they have been peeked at. A header is read in many small pieces, which this spares a call
    /// each.
    front: Zeroizing<Vec<u8>>,
}

const FRONT: usize = 512;

impl Input {
    /// Reads `file` from its current position.
    pub fn file(mut file: File) -> io::Result<Input> {
        let found = Stat::of(&file)?;
        if found.is_folder() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if !Input::can_seek(&found) {
            return Ok(Input::stream(file));
        }
        let position = file.stream_position()?;
        // This also leaves a shared descriptor where a program that read it all would.
        let size = file.seek(SeekFrom::End(0))?;
        let source = Source::File(Seekable {
            file,
            position,
            size,
            reached: position.into(),
            front: Zeroizing::default(),
        });
        Ok(Input {
            source,
            progress: None,
        })
    }

    /// Whether a file can be read by position. Those of /proc claim to be regular and empty, and can not.
    pub fn can_seek(file: &Stat) -> bool {
        file.is_file() && file.size > 0 || file.is_block_device
    }

    /// Reads from anything, in order.
    pub fn stream(reader: impl Read + Send + Sync + 'static) -> Input {
        Input {
            source: Source::Stream {
                peeked: Cursor::default(),
                rest: Box::new(reader),
            },
            progress: None,
        }
    }

    /// Advances `progress` as the input is consumed.
    pub fn observed(self, progress: Arc<dyn Meter>) -> Input {
        Input {
            progress: Some(progress),
            ..self
        }
    }

    /// The bytes left to read, where that is known.
    pub fn remaining(&self) -> Option<u64> {
        match &self.source {
            Source::File(file) => Some(file.size.saturating_sub(file.position)),
            Source::Stream { .. } => None,
        }
    }

    /// The next `count` bytes, or fewer at the end, without consuming them.
    pub fn peek(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut head = vec![0; count];
        let length = match &mut self.source {
            Source::File(file) => file
                .keep_front()
                .and_then(|()| file.fill_at(0, &mut head))?,
            Source::Stream { peeked, rest } => {
                let length = fill(&mut peeked.chain(rest), &mut head)?;
                let mut kept = head[..length].to_vec();
                peeked.read_to_end(&mut kept)?;
                *peeked = Cursor::new(kept);
                length
            }
        };
        head.truncate(length);
        Ok(head)
    }

    /// Reads on from here without consuming anything. It is for a few reads only: each goes over all before it.
    pub fn peeking(&mut self) -> impl Read {
        struct Peeking<'a>(&'a mut Input, usize);

        impl Read for Peeking<'_> {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                let head = self.0.peek(self.1 + buffer.len())?;
                let length = head.get(self.1..).unwrap_or_default().read(buffer)?;
                self.1 += length;
                Ok(length)
            }
        }
        Peeking(self, 0)
    }

    /// The bytes that are left, which for a stream means reading them.
    pub fn length(mut self) -> io::Result<u64> {
        self.remaining()
            .map_or_else(|| io::copy(&mut self, &mut io::sink()), Ok)
    }

    /// Whether a sealed file in armor lies ahead.
    pub fn is_armored(&mut self) -> io::Result<bool> {
        Armored::is_ahead(|count| self.peek(count))
    }

    /// Becomes the sealed file within the armor, if there is any, and tells whether there was. If the input is to be
    /// `replaced`, text around the armor would be lost, and is an error.
    pub fn take_off_armor(&mut self, replaced: bool) -> io::Result<bool> {
        let armored = self.is_armored()?;
        if armored {
            let text = std::mem::replace(self, Input::stream(io::empty()));
            *self = Input::stream(Armored::new(text).alone(replaced));
        }
        Ok(armored)
    }

    /// The header of the sealed file that lies ahead, which is not consumed.
    pub fn slots(&mut self) -> io::Result<Slots> {
        Slots::read(&mut self.peeking())
    }

    /// The size of a sealed file's plaintext, as far as it shows without a secret.
    pub fn unverified_size(mut self) -> io::Result<u64> {
        self.take_off_armor(false)?;
        Ok(self.slots()?.unverified_size(self.length()?)?)
    }

    /// Consumes `count` bytes that have been peeked at.
    pub fn skip(&mut self, count: usize) -> io::Result<()> {
        self.read_exact(&mut vec![0; count])
    }

    /// Passes over `count` bytes, or as many as there are, and returns their number. A file does not read them.
    pub fn advance(&mut self, count: u64) -> io::Result<u64> {
        let left = self.remaining().unwrap_or(0);
        let Source::File(file) = &mut self.source else {
            return io::copy(&mut self.by_ref().take(count), &mut io::sink());
        };
        file.position += count.min(left);
        *file.reached.get_mut() = file.position;
        Ok(count.min(left))
    }

    /// A second reader from the same place, unless this is a stream.
    pub fn again(&self) -> Option<Input> {
        let Source::File(file) = &self.source else {
            return None;
        };
        let source = Source::File(Seekable {
            file: file.file.try_clone().ok()?,
            reached: file.position.into(),
            front: file.front.clone(),
            ..*file
        });
        Some(Input {
            source,
            progress: None,
        })
    }

    /// Fills `buffer` from `offset` bytes ahead, as far as the data goes. Only for an input whose length is known.
    pub fn fill_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let Source::File(file) = &self.source else {
            return Err(io::ErrorKind::NotSeekable.into());
        };
        let length = file.fill_at(offset, buffer)?;
        if length > 0 {
            let end = file.position + offset + length as u64;
            self.observe(end.saturating_sub(file.reached.fetch_max(end, Ordering::Relaxed)));
        }
        Ok(length)
    }

    /// The file itself, at the current position, unless the input is a stream.
    pub fn into_file(self) -> io::Result<Option<File>> {
        let Source::File(Seekable {
            mut file, position, ..
        }) = self.source
        else {
            return Ok(None);
        };
        file.seek(SeekFrom::Start(position))?;
        Ok(Some(file))
    }

    fn observe(&self, bytes: u64) {
        if let Some(progress) = &self.progress {
            progress.advance(bytes);
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match &mut self.source {
            Source::File(file) => {
                let length = file.fill_at(0, buffer)?;
                file.position += length as u64;
                *file.reached.get_mut() = file.position;
                length
            }
            Source::Stream { peeked, rest } => peeked.chain(rest).read(buffer)?,
        };
        self.observe(length as u64);
        Ok(length)
    }
}

impl Seekable {
    fn keep_front(&mut self) -> io::Result<()> {
        if self.position == 0 && self.front.is_empty() {
            let mut front = Zeroizing::new(vec![0; self.size.min(FRONT as u64) as usize]);
            let length = fill_at(&self.file, 0, &mut front)?;
            front.truncate(length);
            self.front = front;
        }
        Ok(())
    }

    fn fill_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position + offset;
        let kept = usize::try_from(start)
            .ok()
            .and_then(|start| self.front.get(start..)?.get(..buffer.len()));
        let Some(kept) = kept else {
            return fill_at(&self.file, start, buffer);
        };
        buffer.copy_from_slice(kept);
        Ok(kept.len())
    }
}
