//! XTS within one data unit.

use super::rounds::Rounds;
use super::{Batched, NARROW};
use crate::Direction::{self, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes, opaque, store_all};
use crate::backend::{InOut, Schedule, XtsJob};

/// What leaves at the top of a mask comes back as a multiple of x^7 + x^2 + x + 1.
const MODULUS: u128 = 0x87;

const BOTH_HALVES: u128 = 1 | 1 << 64;

#[inline(always)]
pub fn run<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    job: XtsJob<'_>,
    data: InOut<'_>,
) {
    let first = first_mask(cpu, &job);
    // A short call needs the masks of its own blocks and of the next one, and no more.
    let blocks = data.len() / 16;
    let mut masks = [first; NARROW];
    for i in 0..NARROW {
        if blocks >= i * L::BLOCKS {
            masks[i] = times_x(cpu, first, i * L::BLOCKS);
        }
    }
    let mut kernel = Xts {
        rounds: Rounds::new(cpu, keys, direction),
        masks,
    };
    kernel.run(data);
    *job.mask = kernel.masks[0].lane(blocks % L::BLOCKS);
}

/// The length below which [`run_short`] is the faster.
pub const SHORT: usize = 128;

/// On registers of one block, which leave the fewest steps from the sector number to the rounds.
#[inline(always)]
pub fn run_short<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    job: XtsJob<'_>,
    mut data: InOut<'_>,
) {
    let mut mask = first_mask(cpu, &job);
    let rounds = Rounds::new(cpu, keys, direction);
    if data.len() >= 64 {
        let mut masks = [mask; 4];
        for place in &mut masks {
            (*place, mask) = (mask, double(cpu, mask));
        }
        between_masks(rounds, masks, data.take(64));
    }
    while data.len() >= 16 {
        between_masks(rounds, [mask], data.take(16));
        mask = double(cpu, mask);
    }
    mask.store(job.mask);
}

/// Multiplies by x, sooner than a carry-less multiplication would.
#[inline(always)]
fn double<L: Lanes>(cpu: Cpu<L>, mask: L) -> L {
    let (kept, carries) = mask.shift_halves(cpu.number(BOTH_HALVES));
    // Each half's carry decides a term for the other half. Less one, a carry of 0 is all ones.
    let terms = cpu.number(1 << 64 | MODULUS);
    let no_carry = carries.swap_halves().add32(cpu.number(u128::MAX));
    kept ^ terms ^ (no_carry & terms)
}

#[inline(always)]
fn between_masks<L: Lanes, const N: usize>(
    rounds: Rounds<'_, L>,
    masks: [L; N],
    mut data: InOut<'_>,
) {
    let rounds = rounds.afresh();
    let mut state = rounds.cpu.load_all::<N>(data.input());
    rounds.whiten(&mut state);
    for i in 0..N {
        state[i] = state[i] ^ masks[i];
    }
    rounds.inner(0, &mut state);
    rounds.last_xor(&mut state, masks);
    store_all(state, data.output());
}

/// The first block's mask, in every lane.
#[inline(always)]
fn first_mask<L: Lanes>(cpu: Cpu<L>, job: &XtsJob<'_>) -> L {
    let Some((tweak_keys, sector)) = job.start else {
        return cpu.splat(job.mask);
    };
    // The number was stored in halves. Loaded whole, it would wait for all earlier work to end.
    let (low, high) = (*opaque(sector) as u64, *opaque(sector) >> 64);
    let mut mask = [cpu.number(low.into()) ^ cpu.number(high).shift_up(8)];
    Rounds::new(cpu, tweak_keys, Encrypt).all(&mut mask);
    mask[0]
}

/// Multiplies lane `i` by x^(`power` + `i`), for powers of up to 56.
#[inline(always)]
fn times_x<L: Lanes>(cpu: Cpu<L>, mask: L, power: usize) -> L {
    let bits = cpu
        .number(power as u128 * BOTH_HALVES)
        .add32(cpu.ramp(BOTH_HALVES));
    let (kept, spilled) = mask.shift_halves(bits);
    kept ^ spilled.shift_up(8) ^ spilled.clmul::<0x01>(cpu.number(MODULUS))
}

/// Moves masks on by a full batch, which is a whole number of bytes.
#[inline(always)]
fn next_batch<L: Lanes>(cpu: Cpu<L>, masks: L) -> L {
    let bytes = NARROW * L::BLOCKS / 8;
    masks.shift_up(bytes)
        ^ masks
            .shift_down(16 - bytes)
            .clmul::<0x00>(cpu.number(MODULUS))
}

struct Xts<'k, L> {
    rounds: Rounds<'k, L>,
    /// The masks of the next registers, each of which moves on by a whole batch at a time.
    masks: [L; NARROW],
}

impl<L: Lanes> Batched<L> for Xts<'_, L> {
    const FULL: usize = NARROW;

    #[inline(always)]
    fn batch<const N: usize>(&mut self, data: InOut<'_>) {
        let (rounds, len) = (self.rounds, data.len());
        let mut masks = [self.masks[0]; N];
        masks.copy_from_slice(&self.masks[..N]);
        between_masks(rounds, masks, data);

        if N == NARROW {
            for mask in &mut self.masks {
                *mask = next_batch(rounds.cpu, *mask);
            }
        } else if len == N * L::BYTES {
            for i in N..NARROW {
                self.masks[i - N] = self.masks[i];
            }
        }
    }
}
