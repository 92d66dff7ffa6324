//! Which pack holds each chunk. The index files only spare the reading of each pack's own table.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Mutex;

use taes_file::pipeline::lock;

use super::Store;
use super::files::Files;
use super::stream::{Stream, Window, file_size};
use crate::error::{Cause, Error, Result};
use crate::format::{
    ChunkId, Class, Damage, History, Name, PackEntry, PackName, RecordName, Role, Row,
};

pub struct Pack {
    pub name: PackName,
    /// The length of its plaintext.
    pub length: u64,
    /// The sizes of its file and its spare, if they are there.
    pub sizes: [Option<u64>; 2],
    /// Whether an index has it.
    pub is_indexed: bool,
    /// See [`PackEntry`].
    pub is_settled: bool,
    /// Whether an index says that it is damaged, and what that costs.
    pub is_known_damaged: bool,
    /// Why it is not known what it holds.
    pub unreadable: Option<Error>,
}

impl Pack {
    pub fn is_present(&self) -> bool {
        self.sizes != [None; 2]
    }

    /// How many copies it should have.
    pub fn copies(&self) -> usize {
        self.name.class.copies()
    }

    /// How many of them are there with the right size.
    fn fitting_copies(&self) -> usize {
        let fits = |size: &&Option<u64>| **size == Some(file_size(self.length));
        self.sizes[..self.copies()].iter().filter(fits).count()
    }

    /// Whether nothing is known to be wrong with it.
    pub fn seems_sound(&self) -> bool {
        self.fitting_copies() == self.copies()
            && !self.is_known_damaged
            && self.unreadable.is_none()
    }

    fn file_size(&self) -> u64 {
        self.sizes[0].or(self.sizes[1]).unwrap_or(0)
    }
}

/// One place where a chunk is stored.
pub struct Chunk {
    pub id: ChunkId,
    pub offset: u64,
    /// The number of its pack.
    pub pack: u32,
    pub stored: u32,
    pub size: u32,
    /// Whether it is known or feared that it cannot be read from there.
    pub is_lost: bool,
}

impl Chunk {
    /// Where it lies in its pack's plaintext.
    pub fn range(&self) -> Range<u64> {
        self.offset..self.offset + u64::from(self.stored)
    }
}

#[derive(Default)]
pub struct Index {
    pub packs: Vec<Pack>,
    /// In the order of their ids. A chunk that is stored in several places comes once for each.
    pub chunks: Vec<Chunk>,
    /// Ids are spread evenly, so their first bits tell where to look. For each value of those, this is the first place of
    /// a chunk that has no smaller one.
    starts: Vec<u32>,
    /// The listings of a version 1 vault, which no pack holds.
    pub lists: HashMap<ChunkId, Vec<u8>>,
}

/// The start of an id. It sorts as the whole id does, and is quicker to compare.
fn prefix(id: &ChunkId) -> u64 {
    u64::from_be_bytes(*id.first_chunk().expect("it is longer"))
}

impl Index {
    /// Reads the index files, and the tables of the packs that they leave out. `faults` hears of each index of which a
    /// copy fails, and whether the other has served.
    pub fn load(
        store: &Store<'_>,
        files: &Files,
        mut faults: impl FnMut(RecordName, Error, bool),
    ) -> (Index, History) {
        let mut index = Index::default();
        let mut history = History::default();
        let mut numbers = BTreeMap::new();
        let is_revoked = |name: &RecordName| {
            store.keys.secret(name.key).is_some() && !store.keys.trusts(name.key)
        };
        // Where several indexes have a pack, the newest counts.
        for name in files
            .records(Role::Index)
            .rev()
            .filter(|name| !is_revoked(name))
        {
            let read = store.read_record(name, |input| {
                let History { present, removed } = History::decode(input)?;
                history.present.extend(present);
                history.removed.extend(removed);
                while let Some(entry) = PackEntry::decode(input)? {
                    match numbers.get(&entry.name) {
                        Some(&number) => {
                            index.packs[number as usize].is_settled |= entry.is_settled
                        }
                        None => drop(numbers.insert(entry.name, index.add(entry, files, true))),
                    }
                }
                Ok(())
            });
            match read {
                Ok(((), None)) => {}
                Ok(((), Some(flaw))) => faults(name, flaw, true),
                Err(error) => faults(name, error, false),
            }
        }
        // An entry without rows only says that the pack's own table could not be read. That may have changed.
        let has_rows = |name: &PackName| {
            numbers
                .get(name)
                .is_some_and(|&number: &u32| index.packs[number as usize].length > 0)
        };
        let unknown = Vec::from_iter(
            files
                .packs()
                .filter(|name| name.class != Class::Version1 && !has_rows(name)),
        );
        let shared = Mutex::new(&mut index);
        store.budget.share(unknown.into_iter(), |names| {
            let mut window = Window::default();
            for name in names {
                let mut read = |copy| Stream::open(store, name, copy, None)?.table(&mut window);
                let first = usize::from(files.sizes(Name::Pack(name))[0].is_none());
                let table = read(first).or_else(|cause| {
                    if name.class == Class::Lists {
                        read(1).map_err(|_| cause)
                    } else {
                        Err(cause)
                    }
                });
                let table = table.map_err(|cause| store.fault(Name::Pack(name), first, cause));
                lock(&shared).add_unindexed(name, numbers.get(&name).copied(), table, files);
            }
        });
        index.sort();
        (index, history)
    }

    fn add_unindexed(
        &mut self,
        name: PackName,
        number: Option<u32>,
        table: Result<(u64, Vec<Row>)>,
        files: &Files,
    ) {
        let entry = |(length, rows)| PackEntry {
            name,
            length,
            is_settled: false,
            rows,
            damage: None,
        };
        match table {
            Err(error) => {
                let number =
                    number.unwrap_or_else(|| self.add(entry((0, Vec::new())), files, false));
                self.packs[number as usize].unreadable = Some(error);
            }
            Ok(table) => {
                // The entry without rows then stands for no file.
                if let Some(number) = number {
                    self.packs[number as usize].sizes = [None; 2];
                }
                self.add(entry(table), files, false);
            }
        }
    }

    fn add(&mut self, entry: PackEntry, files: &Files, is_indexed: bool) -> u32 {
        let PackEntry {
            name,
            length,
            is_settled,
            rows,
            damage,
        } = entry;
        let sizes = files.sizes(Name::Pack(name));
        let mut pack = Pack {
            name,
            length,
            sizes,
            is_indexed,
            is_settled,
            is_known_damaged: false,
            unreadable: None,
        };
        let damage =
            damage.filter(|damage| pack.is_present() && damage.file_size == pack.file_size());
        pack.is_known_damaged = damage.is_some();
        let number = self.packs.len() as u32;
        let mut offset = 0;
        let fits = pack.fitting_copies() > 0;
        for (row, Row { id, stored, size }) in (0..).zip(rows) {
            let is_lost = damage
                .as_ref()
                .map_or(!fits, |damage| damage.lost.binary_search(&row).is_ok());
            self.chunks.push(Chunk {
                id,
                offset,
                pack: number,
                stored,
                size,
                is_lost,
            });
            offset += u64::from(stored);
        }
        self.packs.push(pack);
        number
    }

    /// Makes the chunks that were added findable.
    pub fn sort(&mut self) {
        self.chunks.sort_unstable_by(|a, b| {
            prefix(&a.id)
                .cmp(&prefix(&b.id))
                .then_with(|| a.id.cmp(&b.id))
        });
        self.chunks.shrink_to_fit();
        self.starts = vec![self.chunks.len() as u32; self.chunks.len() / 2 + 2];
        let mut filled = 0;
        for (place, chunk) in (0..).zip(&self.chunks) {
            let reached = self.bucket(&chunk.id) + 1;
            self.starts[filled..reached].fill(place);
            filled = reached;
        }
    }

    fn bucket(&self, id: &ChunkId) -> usize {
        ((u128::from(prefix(id)) * self.starts.len().saturating_sub(1) as u128) >> 64) as usize
    }

    /// The places in `chunks` of the chunk `id`.
    pub fn find(&self, id: &ChunkId) -> Range<usize> {
        let Some(&[from, to]) = self.starts[self.bucket(id)..].first_chunk() else {
            return 0..0;
        };
        let near = &self.chunks[from as usize..to as usize];
        let start = near.partition_point(|chunk| (prefix(&chunk.id), &chunk.id) < (prefix(id), id));
        let count = near[start..]
            .iter()
            .take_while(|chunk| chunk.id == *id)
            .count();
        from as usize + start..from as usize + start + count
    }

    pub fn copies(&self, id: &ChunkId) -> &[Chunk] {
        &self.chunks[self.find(id)]
    }

    pub fn pack_of(&self, chunk: &Chunk) -> &Pack {
        &self.packs[chunk.pack as usize]
    }

    /// Whether a new snapshot may rely on the chunk `id`.
    pub fn has(&self, store: &Store<'_>, id: &ChunkId) -> bool {
        self.copies(id)
            .iter()
            .any(|chunk| !chunk.is_lost && store.keys.trusts(self.pack_of(chunk).name.key))
    }

    /// Why the chunk `id` cannot be relied on.
    pub fn why_lost(&self, store: &Store<'_>, id: &ChunkId) -> Error {
        let packs = self.copies(id).iter().map(|chunk| self.pack_of(chunk));
        let Some(pack) = packs.max_by_key(|pack| pack.is_present()) else {
            return store.error(Cause::NoChunk);
        };
        let cause = match (pack.is_present(), pack.fitting_copies() > 0) {
            (false, _) => Cause::Missing,
            (true, false) => Cause::WrongSize,
            (true, true) => Cause::Damaged,
        };
        store.fault(Name::Pack(pack.name), 0, cause)
    }

    /// For each pack, the places in `chunks` of its chunks, in the order in which it holds them.
    pub fn by_pack(&self) -> Vec<Vec<u32>> {
        let mut places = vec![Vec::new(); self.packs.len()];
        for (place, chunk) in (0..).zip(&self.chunks) {
            places[chunk.pack as usize].push(place);
        }
        for places in &mut places {
            places.sort_unstable_by_key(|&place| self.chunks[place as usize].offset);
            places.shrink_to_fit();
        }
        places
    }

    /// What an index file is to say of a pack, whose chunks are at these `places`.
    pub fn entry(&self, pack: &Pack, places: &[u32]) -> PackEntry {
        let chunks = places.iter().map(|&place| &self.chunks[place as usize]);
        let lost = (0..)
            .zip(chunks.clone())
            .filter(|(_, chunk)| chunk.is_lost)
            .map(|(row, _)| row);
        PackEntry {
            name: pack.name,
            length: pack.length,
            is_settled: pack.is_settled,
            damage: pack.is_known_damaged.then(|| Damage {
                file_size: pack.file_size(),
                lost: lost.collect(),
            }),
            rows: chunks
                .map(|chunk| Row {
                    id: chunk.id,
                    stored: chunk.stored,
                    size: chunk.size,
                })
                .collect(),
        }
    }
}
