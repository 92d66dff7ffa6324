//! Gathering new chunks into packs.

use std::collections::BTreeSet;
use std::sync::Mutex;

use taes_file::pipeline::lock;
use taes_file::sealed::KEY_HEADER;

use super::Store;
use super::compressor::Compressor;
use super::index::Index;
use super::output::Output;
use super::stream::file_size;
use crate::error::Result;
use crate::format::{
    ChunkId, Class, MAX_PACK, Name, PackEntry, PackName, Part, Piece, Pieces, Row, TRAILER,
    encoded, padded,
};

/// A pack is padded to at least this many bytes.
const SHORTEST: u64 = 16 << 10;

/// A thread's first packs end at this length, and later ones at an eighth of what it has written, up to the format's
/// limit. So a run that is stopped loses little, and a large vault has few files.
const FIRST_LIMIT: u64 = 4 << 20;

/// What all the threads of one run have added.
#[derive(Default)]
pub struct Added {
    /// Some thread has stored each of these, or will have before the run ends well.
    claimed: Mutex<BTreeSet<ChunkId>>,
    packs: Mutex<Vec<PackEntry>>,
}

impl Added {
    pub fn has(&self, id: &ChunkId) -> bool {
        lock(&self.claimed).contains(id)
    }

    /// The bytes of the files so far.
    pub fn bytes(&self) -> u64 {
        let size = |pack: &PackEntry| file_size(pack.length) * pack.name.class.copies() as u64;
        lock(&self.packs).iter().map(size).sum()
    }

    pub fn into_packs(self) -> Vec<PackEntry> {
        std::mem::take(&mut *lock(&self.packs))
    }
}

/// One thread's way to add chunks of one class. Nothing is stored for certain until [`flush`](Self::flush).
pub struct Packer<'a> {
    store: &'a Store<'a>,
    index: &'a Index,
    added: &'a Added,
    class: Class,
    open: Option<(PackName, Output<'a>, Vec<Row>)>,
    written: u64,
    compressor: Option<Compressor>,
}

impl<'a> Packer<'a> {
    pub fn new(
        store: &'a Store<'a>,
        index: &'a Index,
        added: &'a Added,
        class: Class,
    ) -> Packer<'a> {
        Packer {
            store,
            index,
            added,
            class,
            open: None,
            written: 0,
            compressor: None,
        }
    }

    /// Stores a chunk, unless the vault has it.
    pub fn put(&mut self, bytes: &[u8]) -> Result<ChunkId> {
        let id = self.store.keys.chunker.name(self.class, bytes);
        if self.index.has(self.store, &id) || !lock(&self.added.claimed).insert(id) {
            return Ok(id);
        }
        let mut compressor = self.compressor.take().unwrap_or_else(Compressor::new);
        let appended = self.append(id, compressor.shorter_of(bytes), bytes.len() as u32);
        self.compressor = Some(compressor);
        appended.map(|()| id)
    }

    /// Stores the chunks of these `lengths` at the start of `window`. Zeros become holes.
    pub fn put_all(&mut self, mut window: &[u8], lengths: &[usize], pieces: &mut Pieces) -> Result {
        for &length in lengths {
            let chunk = window
                .split_off(..length)
                .expect("the cuts lie within the window");
            let is_zeros = |block: &[u8]| block == &[0; 4096][..block.len()];
            pieces.push(match chunk.chunks(4096).all(is_zeros) {
                true => Piece::Hole(length as u64),
                false => Piece::Chunk(Part::Data, self.put(chunk)?, length as u32),
            });
        }
        Ok(())
    }

    /// Stores a chunk as another pack holds it.
    pub fn put_stored(&mut self, id: ChunkId, stored: &[u8], size: u32) -> Result {
        lock(&self.added.claimed).insert(id);
        self.append(id, stored, size)
    }

    fn append(&mut self, id: ChunkId, stored: &[u8], size: u32) -> Result {
        let limit = 1 << (self.written / 8).clamp(FIRST_LIMIT, MAX_PACK).ilog2();
        if let Some((_, output, rows)) = &self.open
            && output.length() + (stored.len() + (rows.len() + 2) * Row::LONGEST + TRAILER) as u64
                > limit
        {
            self.flush()?;
        }
        let (_, output, rows) = match self.open.take() {
            Some(open) => self.open.insert(open),
            None => self.open.insert(self.start()?),
        };
        rows.push(Row {
            id,
            stored: stored.len() as u32,
            size,
        });
        output.write(stored)
    }

    fn start(&self) -> Result<(PackName, Output<'a>, Vec<Row>)> {
        let key = self.store.keys.current();
        let start = self.store.sealer(key, self.class.label())?;
        let name = PackName {
            salt: std::array::from_fn(|i| start.1[KEY_HEADER + i]),
            key,
            class: self.class,
        };
        let output = Output::create(self.store.storage, &Name::Pack(name).copies(), start)?;
        Ok((name, output, Vec::new()))
    }

    /// Ends the pack that is being written, if there is one.
    pub fn flush(&mut self) -> Result {
        let Some((name, mut output, mut rows)) = self.open.take() else {
            return Ok(());
        };
        let mut table = encoded(|out| Row::encode_table(out, &rows));
        table.extend((table.len() as u32).to_le_bytes());
        let length = padded(output.length() + table.len() as u64, SHORTEST);
        output.pad_to(length - table.len() as u64)?;
        output.write(&table)?;
        output.commit()?;
        self.written += length;
        rows.shrink_to_fit();
        lock(&self.added.packs).push(PackEntry {
            name,
            length,
            is_settled: true,
            rows,
            damage: None,
        });
        Ok(())
    }
}
