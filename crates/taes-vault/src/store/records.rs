//! Snapshots and indexes: files that are read whole, from either of their two copies.

use std::io::{self, Read};
use std::iter::once;

use taes_file::fill;
use taes_file::sealed::Reader;

use super::Store;
use super::output::Output;
use crate::error::{Cause, Error, Result};
use crate::format::{
    Decoder, History, Name, PackEntry, RecordName, Role, Snapshot, encoded, padded,
};
use crate::storage::StoredFile;

/// A record is padded to at least this many bytes.
const SHORTEST: u64 = 1 << 10;

/// Reads a stored file from its start.
pub struct Sequential<'a> {
    file: Box<dyn StoredFile + 'a>,
    position: u64,
}

impl<'a> Sequential<'a> {
    pub fn new(file: Box<dyn StoredFile + 'a>) -> Sequential<'a> {
        Sequential { file, position: 0 }
    }
}

impl Read for Sequential<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file
            .fill_at(self.position, buffer)
            .inspect(|&count| self.position += count as u64)
    }
}

pub type Plaintext<'a> = Decoder<Reader<Sequential<'a>>>;

impl<'a> Store<'a> {
    /// What `decode` makes of one copy of a record. All the rest of the file is authenticated too.
    fn read_copy<T>(
        &self,
        name: RecordName,
        copy: usize,
        decode: impl FnOnce(&mut Plaintext<'_>) -> Result<T, Cause>,
    ) -> Result<T> {
        let read = || {
            let file = self
                .storage
                .open(&Name::Record(name).copies()[copy])
                .map_err(Cause::reading)?;
            let reader =
                Reader::with_context(Sequential::new(file), self.secret(name.key)?, &name.label());
            let mut input = Decoder(reader.map_err(Cause::reading)?);
            let decoded = decode(&mut input)?;
            io::copy(&mut input.0, &mut io::sink()).map_err(Cause::reading)?;
            Ok(decoded)
        };
        read().map_err(|cause| self.fault(Name::Record(name), copy, cause))
    }

    /// The same from the first copy that is sound, with the fault of the one before it.
    pub fn read_record<T>(
        &self,
        name: RecordName,
        mut decode: impl FnMut(&mut Plaintext<'_>) -> Result<T, Cause>,
    ) -> Result<(T, Option<Error>)> {
        match self.read_copy(name, 0, &mut decode) {
            Ok(decoded) => Ok((decoded, None)),
            Err(first) => match self.read_copy(name, 1, decode) {
                Ok(decoded) => Ok((decoded, Some(first))),
                Err(second) if matches!(first.cause, Cause::Missing) => Err(second),
                Err(_) => Err(first),
            },
        }
    }

    /// What is wrong with each copy of a snapshot, an index, or a key file that has opened.
    pub fn audit(&self, name: RecordName) -> [Option<Error>; 2] {
        let tip = self.keys.tips.iter().find(|tip| tip.name == Some(name));
        [0, 1].map(|copy| match tip {
            Some(tip) => self
                .compare(&Name::Record(name).copies()[copy], &mut &tip.bytes[..])
                .err(),
            None => self.read_copy(name, copy, |_| Ok(())).err(),
        })
    }

    /// Fails unless a file has just the `expected` bytes.
    pub fn compare(&self, name: &str, expected: &mut impl Read) -> Result {
        let mut compare = || {
            let mut file = Sequential::new(self.storage.open(name)?);
            let mut ours = [0; 16 << 10];
            let mut theirs = [0; 16 << 10];
            loop {
                match (fill(expected, &mut ours)?, fill(&mut file, &mut theirs)?) {
                    (0, 0) => return Ok(true),
                    (count, found) if ours[..count] != theirs[..found] => return Ok(false),
                    _ => {}
                }
            }
        };
        let cause = match compare() {
            Ok(true) => return Ok(()),
            Ok(false) => Cause::Damaged,
            Err(error) => Cause::reading(error),
        };
        Err(cause.at(self.storage.path(name)))
    }

    /// Replaces one copy of a file by the other, which has been found sound.
    pub fn mend(&self, name: Name, bad: usize) -> Result {
        let copies = name.copies();
        let good = self
            .storage
            .open(&copies[1 - bad])
            .map_err(|error| self.fault(name, 1 - bad, Cause::reading(error)))?;
        Output::copy(self.storage, &copies[bad..=bad], &mut Sequential::new(good))
    }

    fn write_record(&self, name: RecordName, parts: impl Iterator<Item = Vec<u8>>) -> Result {
        let start = self.sealer(name.key, &name.label())?;
        let mut output = Output::create(self.storage, &Name::Record(name).copies(), start)?;
        for part in parts {
            output.write(&part)?;
        }
        output.pad_to(padded(output.length() + 1, SHORTEST))?;
        output.commit()
    }

    /// Writes a snapshot under the key that its name gives.
    pub fn write_snapshot(&self, snapshot: &Snapshot) -> Result {
        self.write_record(snapshot.name, once(encoded(|out| snapshot.encode(out))))
    }

    pub fn write_index(
        &self,
        order: u64,
        history: &History,
        packs: impl Iterator<Item = PackEntry>,
    ) -> Result<RecordName> {
        let name = self.new_name(Role::Index, order)?;
        let start = encoded(|out| history.encode(out));
        let entries = packs.map(|pack| encoded(|out| pack.encode(out)));
        self.write_record(name, once(start).chain(entries))?;
        Ok(name)
    }
}
