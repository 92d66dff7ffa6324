//! The table at the end of a pack, and the index, which holds copies of such tables.

use std::collections::BTreeSet;
use std::io::Read;

use super::codec::{Decoder, Encoder};
use super::name::{Class, Name, PackName};
use super::node::{ChunkId, MAX_CHUNK};
use crate::error::{Cause, Result};
use crate::id::Id;

/// The most bytes in a pack's plaintext.
pub const MAX_PACK: u64 = 32 << 20;

/// A pack ends with the length of its table, in this many bytes, little-endian.
pub const TRAILER: usize = 4;

/// The length to which a plaintext is padded, by Padmé (Nikitin and others, "Reducing Metadata Leakage from Encrypted
/// Files and Communication with PURBs"). Only the first few bits of the result can be other than zero.
pub fn padded(length: u64, least: u64) -> u64 {
    let length = length.max(least);
    let exponent = length.ilog2();
    length.next_multiple_of(1 << (exponent - exponent.ilog2() - 1))
}

/// One chunk of a pack. They lie end to end from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub id: ChunkId,
    /// Its bytes in the pack. If they are fewer than its size, they are a Zstandard frame.
    pub stored: u32,
    pub size: u32,
}

impl Row {
    /// The most bytes that a row takes in a table, or that the table's count does.
    pub const LONGEST: usize = 40;

    pub fn encode_table(out: &mut Encoder<'_>, rows: &[Row]) {
        out.list(rows, |out, row| {
            out.bytes(&row.id);
            out.number(row.size);
            out.number(row.stored);
        });
    }

    /// Reads the table of a pack whose plaintext has this `length`.
    pub fn decode_table(input: &mut Decoder<impl Read>, length: u64) -> Result<Vec<Row>, Cause> {
        let rows: Vec<Row> = input.list(|input| {
            let (id, size) = (input.array()?, input.at_most(MAX_CHUNK as u64)?);
            Ok(Row {
                id,
                size,
                stored: input.at_most(u64::from(size))?,
            })
        })?;
        match rows.iter().map(|row| u64::from(row.stored)).sum::<u64>() <= length {
            true => Ok(rows),
            false => Err(Cause::Malformed),
        }
    }
}

/// The start of an index. It lets a snapshot that the storage has lost be told from one that a prune has removed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// Snapshots that were in the vault.
    pub present: BTreeSet<Id>,
    /// Snapshots and indexes that a prune has removed, or was about to.
    pub removed: BTreeSet<Id>,
}

impl History {
    pub fn encode(&self, out: &mut Encoder<'_>) {
        out.version();
        for ids in [&self.present, &self.removed] {
            out.list(ids, |out, id| out.bytes(&id.0));
        }
    }

    pub fn decode(input: &mut Decoder<impl Read>) -> Result<History, Cause> {
        input.version()?;
        Ok(History {
            present: input.list(Decoder::id)?,
            removed: input.list(Decoder::id)?,
        })
    }
}

/// What an index says of one pack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackEntry {
    pub name: PackName,
    /// The length of its plaintext.
    pub length: u64,
    /// Whether the run that wrote it is known to have ended, so that no snapshot of that run is yet to come.
    pub is_settled: bool,
    pub rows: Vec<Row>,
    pub damage: Option<Damage>,
}

/// What a backup has found wrong with a pack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    /// The size of the file then. If that has changed, as when a copy is finished, this no longer holds.
    pub file_size: u64,
    /// The rows that could not be read, from 0 and in order.
    pub lost: Vec<u32>,
}

impl PackEntry {
    /// Entries follow the history. The empty name that the padding starts with ends them.
    pub fn encode(&self, out: &mut Encoder<'_>) {
        out.text(Name::Pack(self.name).to_string().as_bytes());
        out.number(self.length);
        out.number(self.is_settled);
        Row::encode_table(out, &self.rows);
        out.list(&self.damage, |out, damage| {
            out.number(damage.file_size);
            out.list(&damage.lost, |out, &row| out.number(row));
        });
    }

    pub fn decode(input: &mut Decoder<impl Read>) -> Result<Option<PackEntry>, Cause> {
        let text = input.text()?;
        let name = match str::from_utf8(&text).ok().and_then(Name::parse) {
            _ if text.is_empty() => return Ok(None),
            Some((Name::Pack(name), 0)) if name.class != Class::Version1 => name,
            _ => return Err(Cause::Malformed),
        };
        let length = input.at_most(MAX_PACK)?;
        Ok(Some(PackEntry {
            name,
            length,
            is_settled: input.flag()?,
            rows: Row::decode_table(input, length)?,
            damage: input.option(|input| {
                Ok(Damage {
                    file_size: input.number()?,
                    lost: input.list(Decoder::number)?,
                })
            })?,
        }))
    }
}
