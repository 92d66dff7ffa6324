//! XTS within one data unit.

use super::rounds::Rounds;
use super::{Batched, NARROW};
use crate::Direction::{self, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes, opaque, store_all};
use crate::backend::{InOut, Schedule, XtsJob};

#[inline(always)]
pub fn run<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    job: XtsJob<'_>,
    data: InOut<'_>,
) {
    let mut first = [cpu.splat(job.mask)];
    if let Some((tweak_keys, sector)) = job.start {
        // The number was stored in halves. Loaded whole, it would wait for all earlier work to end.
        let (low, high) = (*opaque(sector) as u64, *opaque(sector) >> 64);
        first = [cpu.number(low.into()) ^ cpu.number(high).shift_up(8)];
        Rounds::new(cpu, tweak_keys, Encrypt).all(&mut first);
    }
    // A short call needs the masks of its own blocks and of the next one, and no more.
    let blocks = data.len() / 16;
    let mut masks = [first[0]; NARROW];
    for i in 0..NARROW {
        if blocks >= i * L::BLOCKS {
            masks[i] = times_x(cpu, first[0], i * L::BLOCKS);
        }
    }
    let mut kernel = Xts {
        rounds: Rounds::new(cpu, keys, direction),
        masks,
    };
    kernel.run(data);
    *job.mask = kernel.masks[0].lane(blocks % L::BLOCKS);
}

/// What leaves at the top of a mask comes back as a multiple of x^7 + x^2 + x + 1.
const MODULUS: u128 = 0x87;

/// Multiplies lane `i` by x^(`power` + `i`), for powers of up to 56.
#[inline(always)]
fn times_x<L: Lanes>(cpu: Cpu<L>, mask: L, power: usize) -> L {
    const BOTH_HALVES: u128 = 1 | 1 << 64;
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
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let rounds = self.rounds.afresh();
        let mut state = rounds.cpu.load_all::<N>(data.input());
        let mut masks = state;
        for i in 0..N {
            masks[i] = self.masks[i];
            state[i] = state[i] ^ masks[i];
        }
        rounds.whiten(&mut state);
        rounds.inner(0, &mut state);
        rounds.last_xor(&mut state, masks);
        store_all(state, data.output());

        if N == NARROW {
            for mask in &mut self.masks {
                *mask = next_batch(rounds.cpu, *mask);
            }
        } else if data.len() == N * L::BYTES {
            for i in N..NARROW {
                self.masks[i - N] = self.masks[i];
            }
        }
    }
}
