//! A whole GCM message of less than three batches, with an IV of 12 bytes.
//!
//! Its counts are known, and its hash is one run or two. So it needs no loop, and adds no counters.

use super::counting::STEP;
use super::gcm::{blocks_in, tag_mask};
use super::ghash::Hash;
use super::rounds::Rounds;
use super::woven::{Keystream, Woven};
use super::{Aligned, Batched, NARROW};
use crate::Block;
use crate::Direction::{self, Encrypt};
use crate::backend::ghash::POWERS;
use crate::backend::hardware::lanes::{Cpu, Lanes};
use crate::backend::{Counter32, GcmKeys, InOut, lengths};

/// The blocks in three of the widest batches.
const MOST: usize = 3 * POWERS / 2;

/// What turns the first counter, whose count is 1, into that of each block of text by XOR.
static COUNTS: Aligned<[Block; MOST]> = {
    let (mut counts, mut i) = ([[0; 16]; MOST], 0);
    while i < MOST {
        counts[i] = ((1 ^ (i as u128 + 2)) * STEP).to_le_bytes();
        i += 1;
    }
    Aligned(counts)
};

struct Counters<'k, L> {
    rounds: Rounds<'k, L>,
    /// The first counter in every lane. It is whitened for each batch, lest the key be spilled with it.
    first: L,
    /// What is left of [`COUNTS`].
    counts: &'static [u8],
}

impl<'k, L: Lanes> Keystream<'k, L> for Counters<'k, L> {
    #[inline(always)]
    fn rounds(&self) -> Rounds<'k, L> {
        self.rounds
    }

    #[inline(always)]
    fn start<const N: usize>(&mut self) -> [L; N] {
        self.rounds = self.rounds.afresh();
        let first = self.first ^ self.rounds.first_key();
        let mut state = [first; N];
        for i in 0..N {
            state[i] = first ^ self.rounds.cpu.load(&self.counts[i * L::BYTES..]);
        }
        self.counts = &self.counts[N * L::BYTES..];
        state
    }
}

/// Whether one run holds the associated data with a batch, and another the rest with the lengths.
#[inline(always)]
pub fn fits<L: Lanes>(aad: &[u8], data: &InOut<'_>) -> bool {
    aad.len() <= 4 * L::BYTES && data.len() <= 3 * NARROW * L::BYTES - 16
}

/// Returns the tag of a message that [`fits`]. The products of a run may come in any order, so the text
/// goes last, when little else is left to hold in registers.
#[inline(always)]
pub fn run<L: Lanes>(
    (cpu, one): (Cpu<L>, Cpu<impl Lanes>),
    (keys, hash_key): GcmKeys<'_>,
    direction: Direction,
    iv: &[u8; 12],
    aad: &[u8],
    mut data: InOut<'_>,
) -> Block {
    let first = one.splat(&Counter32::after(iv).block()).settled();
    let mask = tag_mask(one, keys, first);
    let lengths = u128::from_be_bytes(lengths(aad.len() as u64, data.len() as u64));
    let blocks = blocks_in(aad.len()) + blocks_in(data.len()) + 1;
    let mut gcm = Woven {
        keystream: Counters {
            rounds: Rounds::new(cpu, keys, Encrypt),
            first: cpu.splat(&first.lane(0)),
            counts: COUNTS.0.as_flattened(),
        },
        hash: Hash::single(cpu, hash_key),
        direction,
    };
    let batch = NARROW * L::BYTES;
    if blocks <= Hash::<L>::RUN {
        gcm.hash.expect(blocks);
        gcm.hash.add_last(lengths);
        gcm.hash.registers(aad);
    } else {
        gcm.hash.expect(blocks_in(aad.len()) + batch / 16);
        gcm.hash.registers(aad);
        gcm.batch::<NARROW>(data.take(batch));
        gcm.hash.reopen(blocks_in(data.len()) + 1);
        gcm.hash.add_last(lengths);
    }
    if data.len() >= batch {
        gcm.batch::<NARROW>(data.take(batch));
    }
    gcm.at_once(data);
    (one.load(&gcm.hash.sum().lane(0)) ^ mask).lane(0)
}
