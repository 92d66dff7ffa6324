//! Which packs a prune empties.

use std::cmp::Reverse;
use std::time::SystemTime;

use super::verdict::Verdict;
use crate::error::Cause;
use crate::format::{Class, Name, Row, Snapshot};
use crate::store::{Pack, file_size};
use crate::tree::{State, Survey};
use crate::view::View;

/// Packs that are partly in use are rewritten, the emptiest first, until what they waste is no more than this share of
/// what is in use. Rewriting them all would cost a copy elsewhere much traffic for little room.
const WASTE: u64 = 20;

/// Once there are so many packs of fewer bytes, they are merged.
const SMALL: (usize, u64) = (32, 256 << 10);

pub struct Plan {
    /// For each place in the index, whether its chunk is needed.
    pub needed: Vec<bool>,
    /// The numbers of the packs that go, those with the least to copy first.
    pub leaving: Vec<usize>,
    /// For each pack, whether it is left alone because a snapshot that needs it may be yet to come.
    pub spared: Vec<bool>,
    /// The bytes in those.
    pub awaiting: u64,
    /// About how many bytes go, and how much room it takes to get there.
    pub freed: u64,
    pub room: u64,
}

pub(super) fn plan<'s>(
    view: &View<'_>,
    places: &[Vec<u32>],
    verdict: &Verdict,
    kept: impl Iterator<Item = &'s Snapshot>,
    now: SystemTime,
) -> Plan {
    let (met, is_whole) = (&verdict.met, verdict.state == State::Whole);
    let (store, index) = (view.store, &view.index);
    let chunks = |number: usize| {
        places[number]
            .iter()
            .map(|&place| (place as usize, &index.chunks[place as usize]))
    };
    let is_recent =
        |pack: &Pack| !verdict.takes_recent && view.is_recent(Name::Pack(pack.name), now);
    let is_spared = |(number, pack): (usize, &Pack)| match &pack.unreadable {
        Some(error) => {
            !is_whole
                || matches!(error.cause, Cause::Read(_) | Cause::UnknownKey)
                || is_recent(pack)
        }
        None => {
            pack.is_present()
                && !pack.is_settled
                && is_recent(pack)
                && !chunks(number).all(|(place, _)| met[place])
        }
    };
    let spared = Vec::from_iter(index.packs.iter().enumerate().map(is_spared));

    let mut survey = Survey::new(store, index);
    for each in kept {
        survey.of(each.root.pieces());
    }
    // The listings of a snapshot that is on its way tell which old chunks it will need.
    let awaited = (0..index.packs.len())
        .filter(|&number| spared[number] && index.packs[number].name.class == Class::Lists);
    for (_, chunk) in awaited.flat_map(chunks) {
        survey.of_list(&chunk.id);
    }
    let needed = survey.into_met();

    // Of a chunk that is stored several times, the copy in the best pack counts as in use.
    let bytes = |number, only_needed: bool| {
        chunks(number)
            .filter(|&(place, _)| !only_needed || needed[place])
            .map(|(_, chunk)| u64::from(chunk.stored))
            .sum()
    };
    let total: Vec<u64> = (0..index.packs.len())
        .map(|number| bytes(number, false))
        .collect();
    let is_fit = Vec::from_iter(
        index
            .packs
            .iter()
            .map(|pack| pack.seems_sound() && store.keys.trusts(pack.name.key)),
    );
    let rank = Vec::from_iter(index.packs.iter().enumerate().map(|(number, pack)| {
        (
            is_fit[number],
            bytes(number, true) * 100 / total[number].max(1),
            pack.name,
        )
    }));
    let (mut used, mut place) = (vec![0u64; index.packs.len()], 0);
    for copies in index.chunks.chunk_by(|a, b| a.id == b.id) {
        let best = copies
            .iter()
            .max_by_key(|chunk| (!chunk.is_lost, &rank[chunk.pack as usize]))
            .filter(|_| needed[place]);
        if let Some(chunk) = best {
            used[chunk.pack as usize] += u64::from(chunk.stored);
        }
        place += copies.len();
    }

    let candidates = (0..index.packs.len())
        .filter(|&number| index.packs[number].is_present() && !spared[number]);
    let (mut leaving, mut partly): (Vec<_>, Vec<_>) =
        candidates.partition(|&number| used[number] == 0 || !is_fit[number]);
    partly.sort_by_key(|&number| {
        (
            Reverse(used[number] * 10_000 / total[number]),
            total[number] - used[number],
        )
    });
    let allowed = used.iter().sum::<u64>() / WASTE;
    let mut waste = partly
        .iter()
        .map(|&number| total[number] - used[number])
        .sum::<u64>();
    while let Some(number) = partly.pop_if(|_| waste > allowed || waste > 0 && verdict.is_thorough)
    {
        waste -= total[number] - used[number];
        leaving.push(number);
    }
    partly.retain(|&number| index.packs[number].length < SMALL.1);
    leaving.extend(partly.iter().filter(|_| partly.len() >= SMALL.0));
    leaving.sort_by_key(|&number| (used[number], chunks(number).any(|(place, _)| needed[place])));

    let gain = |number: usize| {
        index.packs[number]
            .sizes
            .iter()
            .flatten()
            .map(|size| size.saturating_sub(file_size(used[number])))
            .sum::<u64>()
    };
    let awaiting = (0..index.packs.len())
        .filter(|&number| spared[number] && is_recent(&index.packs[number]))
        .map(gain)
        .sum();
    // Listings are written twice, and so is the new index.
    let room = leaving
        .iter()
        .map(|&number| used[number] * index.packs[number].copies() as u64)
        .max()
        .unwrap_or(0);
    let room = room + 2 * (index.chunks.len() * Row::LONGEST) as u64 + 1;
    Plan {
        freed: leaving.iter().copied().map(gain).sum(),
        room,
        awaiting,
        needed,
        leaving,
        spared,
    }
}
