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
    fn new(cpu: Cpu<L>, keys: &'k Schedule, counter: Counter32<'_>) -> Self {
        let first = cpu.splat(&counter.block()).shuffle(&REVERSE);
        Self {
            rounds: Rounds::new(cpu, keys, Encrypt),
            counters: first.add32(cpu.ramp(1)),
            last_byte: counter.public.then_some(counter.count as u8),
        }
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
            && self
                .last_byte
                .is_some_and(|byte| byte <= blocks.wrapping_neg())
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

    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        self.apply::<N>(&mut data);
    }
}

#[inline(always)]
pub fn ctr32<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, counter: Counter32<'_>, data: InOut<'_>) {
    Ctr32::new(cpu, keys, counter).run::<false>(data);
}

/// Whether this is a whole message that fills no batch. Its hash then needs only one reduction.
#[inline(always)]
pub fn is_short<L: Lanes>(job: &GcmJob<'_>, data: &InOut<'_>) -> bool {
    super::is_short::<L>(data.len())
        && matches!(job.part, GcmPart::Whole { aad } if aad.len() <= 4 * L::BYTES)
}

/// The tag's mask is made in the registers of `one`: some cores take twice as long over a wide
/// register, however little it holds.
#[inline(always)]
pub fn run<L: Lanes, const SHORT: bool>(
    cpu: Cpu<L>,
    one: Cpu<impl Lanes>,
    keys: &Schedule,
    direction: Direction,
    job: &GcmJob<'_>,
    mut data: InOut<'_>,
) -> Block {
    let (len, blocks) = (data.len(), data.len().div_ceil(16));
    let (sum, aad, whole) = match job.part {
        GcmPart::Middle { sum } if !SHORT => (cpu.load_part(sum), &[][..], false),
        GcmPart::Middle { .. } => unreachable!("a short message is whole"),
        GcmPart::Whole { aad } => (cpu.number(0), aad, true),
    };
    let (before, after) = (aad.len().div_ceil(16), blocks + usize::from(whole));
    let mut hash;
    if SHORT {
        // Like `one_run` below, but known when compiling, so no piece tests for a run's end.
        hash = Hash::single(cpu, Ghash, job.hash_key, before + after);
        hash.registers(aad);
    } else {
        // Where one run holds the whole message, it is reduced only once.
        let one_run = before + after <= Hash::<L>::RUN;
        hash = Hash::new(cpu, Ghash, job.hash_key, sum);
        hash.expect(if one_run { before + after } else { before });
        hash.bytes(aad);
        if !one_run {
            hash.expect(after);
        }
    }

    let mut ctr = Ctr32::new(cpu, keys, job.counter);
    ctr.skip(1);
    let mut gcm = Woven {
        keystream: ctr,
        hash,
        direction,
    };
    if !SHORT && len >= NARROW * L::BYTES {
        align_stack();
        gcm.batches(&mut data);
    }
    gcm.rest(data);
    if !whole {
        return gcm.hash.sum().lane(0);
    }
    let mut mask = [one.splat(&job.counter.block())];
    Rounds::new(one, keys, Encrypt).afresh().all(&mut mask);
    gcm.hash
        .piece([cpu.load_part(&lengths(aad.len() as u64, len as u64))], 16);
    (one.load(&gcm.hash.sum().lane(0)) ^ mask[0]).lane(0)
}
