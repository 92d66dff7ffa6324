//! Sealing a new file into the storage, and into its spare at the same time.

use std::io::Read;

use taes_file::fill;
use taes_file::sealed::{Chunks, Sealer};
use zeroize::Zeroizing;

use crate::error::{Cause, Error, Result};
use crate::storage::{NewFile, Storage};

/// How many chunks of the stream go into one write: enough to make it cheap, and few enough to stay in cache.
const BATCH: usize = 16;

/// The copies of a file that is being written.
struct Copies<'a> {
    storage: &'a dyn Storage,
    files: Vec<(String, Box<dyn NewFile + 'a>)>,
}

impl<'a> Copies<'a> {
    fn create(storage: &'a dyn Storage, names: &[String]) -> Result<Copies<'a>> {
        let create = |name: &String| match storage.create(name) {
            Ok(file) => Ok((name.clone(), file)),
            Err(error) => Err(Cause::Write(error).at(storage.path(name))),
        };
        Ok(Copies {
            storage,
            files: names.iter().map(create).collect::<Result<_>>()?,
        })
    }

    fn write(&mut self, bytes: &[u8]) -> Result {
        let storage = self.storage;
        self.files.iter_mut().try_for_each(|(name, file)| {
            file.write_all(bytes)
                .map_err(|error| Cause::Write(error).at(storage.path(name)))
        })
    }

    /// The spare goes first. So a file without its spare is a sign of loss, and never of a run that was stopped.
    fn commit(self) -> Result {
        let commit = |(name, file): (String, Box<dyn NewFile + 'a>)| {
            file.commit()
                .map_err(|error| Cause::Write(error).at(self.storage.path(&name)))
        };
        self.files.into_iter().rev().try_for_each(commit)
    }
}

pub struct Output<'a> {
    copies: Copies<'a>,
    sealer: Sealer,
    /// The bytes of plaintext so far.
    length: u64,
    /// Those of them that do not yet fill a chunk.
    pending: Zeroizing<Vec<u8>>,
    /// Sealed, and not yet written.
    sealed: Vec<u8>,
    filled: usize,
}

impl<'a> Output<'a> {
    /// `front` is what goes before the sealer's first chunk.
    pub fn create(
        storage: &'a dyn Storage,
        names: &[String],
        (sealer, front): (Sealer, Vec<u8>),
    ) -> Result<Output<'a>> {
        let (copies, filled) = (Copies::create(storage, names)?, front.len());
        let pending = Zeroizing::new(Vec::with_capacity(Chunks::PLAIN));
        Ok(Output {
            copies,
            sealer,
            length: 0,
            pending,
            sealed: front,
            filled,
        })
    }

    /// Writes a file that is sealed already under each of these names.
    pub fn copy(storage: &dyn Storage, names: &[String], sealed: &mut impl Read) -> Result {
        let (mut copies, mut buffer) = (Copies::create(storage, names)?, vec![0; 64 << 10]);
        loop {
            match fill(sealed, &mut buffer)
                .map_err(|error| Cause::reading(error).at(storage.path(&names[0])))?
            {
                0 => return copies.commit(),
                count => copies.write(&buffer[..count])?,
            }
        }
    }

    /// The bytes of plaintext so far.
    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn write(&mut self, mut bytes: &[u8]) -> Result {
        while !bytes.is_empty() {
            let (taken, rest) = bytes.split_at(bytes.len().min(Chunks::PLAIN - self.pending.len()));
            if taken.len() == Chunks::PLAIN {
                self.seal(taken, false)?;
            } else {
                self.pending.extend_from_slice(taken);
                if self.pending.len() == Chunks::PLAIN {
                    self.seal_pending(false)?;
                }
            }
            (self.length, bytes) = (self.length + taken.len() as u64, rest);
        }
        Ok(())
    }

    /// Adds zeros, until the plaintext has this length.
    pub fn pad_to(&mut self, length: u64) -> Result {
        while self.length < length {
            self.write(&[0; 4096][..(length - self.length).min(4096) as usize])?;
        }
        Ok(())
    }

    /// Ends the file, and gives each copy its name.
    pub fn commit(mut self) -> Result {
        self.seal_pending(true)?;
        self.copies.commit()
    }

    fn seal_pending(&mut self, last: bool) -> Result {
        let mut pending = std::mem::take(&mut self.pending);
        self.seal(&pending, last)?;
        pending.clear();
        self.pending = pending;
        Ok(())
    }

    /// Seals the chunk that `length` lies in.
    fn seal(&mut self, plain: &[u8], last: bool) -> Result {
        let number = self.length / Chunks::PLAIN as u64;
        let end = self.filled + Chunks::sealed_len(plain.len(), last);
        self.sealed.resize(self.sealed.len().max(end), 0);
        let sealed = self
            .sealer
            .seal(number, plain, last, &mut self.sealed[self.filled..end]);
        self.filled += sealed.map_err(|error| self.error(Cause::Secret(error.into())))?;
        if last || self.filled >= BATCH * Chunks::SEALED {
            self.copies
                .write(&self.sealed[..std::mem::take(&mut self.filled)])?;
        }
        Ok(())
    }

    fn error(&self, cause: Cause) -> Error {
        cause.at(self.copies.storage.path(&self.copies.files[0].0))
    }
}
