//! Checking every byte of packs.

use std::sync::Mutex;

use taes_file::pipeline::lock;

use super::Store;
use super::index::{Index, Pack};
use super::reader::Reader;
use super::stream::file_size;
use crate::error::{Error, Result};
use crate::format::Name;
use crate::observer::Observer;

/// A pack of which some copy is not as it was written.
pub struct Unsound {
    pub pack: usize,
    /// For each copy, the first thing that is wrong with it.
    pub faults: Vec<Option<Error>>,
    /// The places in the index of the chunks that no copy gives.
    lost: Vec<u32>,
}

/// Reads the packs that are there and that `is_wanted` picks by their numbers. Afterwards the index knows just which of
/// their chunks are lost.
pub fn scrub(
    store: &Store<'_>,
    index: &mut Index,
    is_wanted: impl Fn(usize, &Pack) -> bool,
    observer: &dyn Observer,
) -> Result<Vec<Unsound>> {
    let packs = index.packs.iter().enumerate();
    let wanted = Vec::from_iter(packs.filter(|&(number, pack)| {
        pack.is_present() && pack.unreadable.is_none() && is_wanted(number, pack)
    }));
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let (places, unsound) = (index.by_pack(), Mutex::new(Vec::new()));
    let bytes = |pack: &Pack| file_size(pack.length) * pack.copies() as u64;
    observer.start(Some(
        wanted
            .iter()
            .map(|(_, pack)| bytes(pack))
            .fold(0, u64::saturating_add),
    ));
    store.budget.share(wanted.iter(), |packs| {
        let mut reader = Reader::new(store, index);
        for &(number, pack) in packs {
            let found = scrub_pack(&mut reader, number, &places[number]);
            if found.faults.iter().any(Option::is_some) {
                lock(&unsound).push(found);
            }
            observer.advance(bytes(pack));
        }
    });
    let numbers = Vec::from_iter(wanted.iter().map(|&(number, _)| number));
    let mut unsound = std::mem::take(&mut *lock(&unsound));
    unsound
        .iter()
        .flat_map(|found| &found.faults)
        .flatten()
        .try_for_each(Error::ensure_permitted)?;
    for &place in numbers.iter().flat_map(|&number| &places[number]) {
        index.chunks[place as usize].is_lost = false;
    }
    for &place in unsound.iter().flat_map(|found| &found.lost) {
        index.chunks[place as usize].is_lost = true;
    }
    unsound.sort_by_key(|found| index.packs[found.pack].name);
    Ok(unsound)
}

fn scrub_pack(reader: &mut Reader<'_>, number: usize, places: &[u32]) -> Unsound {
    let (store, index) = (reader.store, reader.index);
    let (pack, mut is_sound) = (&index.packs[number], vec![false; places.len()]);
    let scrub_copy = |copy| {
        let mut first = reader
            .with_stream(pack, copy, |stream, window| stream.check_ends(window))
            .err();
        let mut reached = 0;
        for (&place, is_sound) in places.iter().zip(&mut is_sound) {
            let chunk = &index.chunks[place as usize];
            // Objects of version 1 have gaps, where deleted files were.
            let before = reader.with_stream(pack, copy, |stream, window| {
                stream.check(reached..chunk.offset, window)
            });
            let loaded = reader.load(chunk, copy);
            *is_sound |= loaded.is_ok();
            first = first.or(before.and(loaded).err());
            reached = chunk.range().end;
        }
        let rest = reader.with_stream(pack, copy, |stream, window| {
            stream.check(reached..pack.length, window)
        });
        first
            .or(rest.err())
            .map(|cause| store.fault(Name::Pack(pack.name), copy, cause))
    };
    let faults = (0..pack.copies()).map(scrub_copy).collect();
    let lost = places
        .iter()
        .zip(is_sound)
        .filter(|(_, is_sound)| !is_sound)
        .map(|(&place, _)| place)
        .collect();
    Unsound {
        pack: number,
        faults,
        lost,
    }
}
