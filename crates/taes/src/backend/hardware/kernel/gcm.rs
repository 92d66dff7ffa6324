//! GCM: its counters, and the order in which a message is hashed.

use super::counting::STEP;
use super::ghash::{Hash, Kind::Ghash, REVERSE};
use super::rounds::Rounds;
use super::woven::{Keystream, Woven};
use super::{Batched, NARROW, align_stack};
use crate::Block;
use crate::Direction::{self, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes};
use crate::backend::{Counter32, GcmJob, GcmPart, InOut, Schedule, lengths};

struct Ctr32<'k, L> {
    rounds: Rounds<'k, L>,
    /// The next register's counters, little-endian.
    counters: L,
    /// The last byte of the first of them, if it is public.
    last_byte: Option<u8>,
}

impl<'k, L: Lanes> Ctr32<'k, L> {
    #[inline(always)]
    fn of(cpu: Cpu<L>, keys: &'k Schedule, counter: Counter32<'_>) -> Self {
        let first = cpu.splat(&counter.block());
        Self {
            rounds: Rounds::new(cpu, keys, Encrypt),
            counters: first.shuffle(&REVERSE).add32(cpu.ramp(1)),
            last_byte: counter.public.then_some(counter.count as u8),
        }
    }

    #[inline(always)]
    fn skipping(mut self, blocks: u8) -> Self {
        self.skip(blocks);
        self
    }

    #[inline(always)]
    fn skip(&mut self, blocks: u8) {
        self.counters = self.counters.add32(self.rounds.cpu.number(blocks.into()));
        self.last_byte = self.last_byte.map(|byte| byte.wrapping_add(blocks));
    }
}

impl<'k, L: Lanes> Keystream<'k, L> for Ctr32<'k, L> {
    #[inline(always)]
    fn rounds(&self) -> Rounds<'k, L> {
        self.rounds
    }

    #[inline(always)]
    fn start<const N: usize>(&mut self) -> [L; N] {
        self.rounds = self.rounds.afresh();
        let cpu = self.rounds.cpu;
        let mut state = [self.counters; N];
        let blocks = (N * L::BLOCKS) as u8;
        if N == NARROW
            && let Some(byte) = self.last_byte
            && byte <= blocks.wrapping_neg()
        {
            // With no carry in this batch, one reversal serves all its registers.
            let first = self.counters.shuffle(&REVERSE);
            for i in 0..N {
                state[i] = first.add8(cpu.number((i * L::BLOCKS) as u128 * STEP));
            }
        } else {
            for i in 0..N {
                let ahead = cpu.number((i * L::BLOCKS) as u128);
                state[i] = self.counters.add32(ahead).shuffle(&REVERSE);
            }
        }
        self.skip(blocks);
        self.rounds.whiten(&mut state);
        state
    }
}

impl<L: Lanes> Batched<L> for Ctr32<'_, L> {
    const FULL: usize = NARROW;
    const UNIT: usize = 1;

    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        self.apply::<N>(&mut data);
    }
}

#[inline(always)]
pub fn ctr32<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, counter: Counter32<'_>, data: InOut<'_>) {
    Ctr32::of(cpu, keys, counter).run::<false>(data);
}

/// `div_ceil` takes five instructions, since it allows for a length that no buffer has.
#[inline(always)]
pub(super) fn blocks_in(len: usize) -> usize {
    len.wrapping_add(15) / 16
}

/// All or part of a message of any length. Returns the tag, or else the new sum.
#[inline(always)]
pub fn run<L: Lanes>(
    cpu: Cpu<L>,
    one: Cpu<impl Lanes>,
    keys: &Schedule,
    direction: Direction,
    job: &GcmJob<'_>,
    sum: &Block,
    mut data: InOut<'_>,
) -> Block {
    let (sum, aad, whole) = match job.part {
        GcmPart::Middle => (cpu.load_part(sum), &[][..], false),
        GcmPart::Whole { aad } => (cpu.number(0), aad, true),
    };
    let len = data.len();
    let mut hash = Hash::new(cpu, Ghash, job.hash_key, sum);
    if aad.len() > 16 {
        hash.expect(blocks_in(aad.len()));
        hash.bytes(aad);
    } else if !aad.is_empty() {
        hash.end_with(cpu.load_part(aad));
    }
    hash.expect(blocks_in(len) + usize::from(whole));

    let mut gcm = Woven {
        keystream: Ctr32::of(cpu, keys, job.counter).skipping(1),
        hash,
        direction,
    };
    if len >= NARROW * L::BYTES {
        align_stack();
        gcm.batches(&mut data);
    }
    gcm.rest(data);
    if !whole {
        return gcm.hash.sum().lane(0);
    }
    let mask = tag_mask(one, keys, one.splat(&job.counter.block()));
    let lengths = u128::from_be_bytes(lengths(aad.len() as u64, len as u64));
    gcm.hash
        .end_with(cpu.load_part(&lengths.to_le_bytes()).shuffle(&REVERSE));
    (one.load(&gcm.hash.sum().lane(0)) ^ mask).lane(0)
}

/// Ends a message that came in parts, on registers of one block.
#[cfg(any(test, feature = "internals"))]
#[inline(always)]
pub fn end<L: Lanes>(
    one: Cpu<L>,
    keys: &Schedule,
    job: &GcmJob<'_>,
    sum: &Block,
    lengths: u128,
) -> Block {
    let mask = tag_mask(one, keys, one.splat(&job.counter.block()));
    let mut hash = Hash::new(one, Ghash, job.hash_key, one.load(sum));
    hash.expect(1);
    hash.end_with(one.number(lengths).shuffle(&REVERSE));
    (hash.sum() ^ mask).lane(0)
}

/// It is made in a register of one block: some cores take twice as long over a wide register,
/// however little it holds.
#[inline(always)]
pub(super) fn tag_mask<L: Lanes>(one: Cpu<L>, keys: &Schedule, first_counter: L) -> L {
    let mut mask = [first_counter];
    Rounds::new(one, keys, Encrypt).afresh().all(&mut mask);
    mask[0].settled()
}
