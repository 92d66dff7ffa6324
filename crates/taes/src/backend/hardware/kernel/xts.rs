//! XTS within one data unit.

use super::rounds::Rounds;
use super::{Batched, NARROW};
use crate::backend::hardware::lanes::{Cpu, Lanes, store_all};
use crate::backend::{InOut, Schedule, double};
use crate::{Block, Direction};

#[inline(always)]
pub fn run<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    mask: &mut Block,
    data: InOut<'_>,
) {
    let mut first = [*mask; 4];
    for i in 1..L::BLOCKS {
        first[i] = double(u128::from_le_bytes(first[i - 1])).to_le_bytes();
    }
    let mut masks = [cpu.gather(&first); NARROW];
    let blocks = data.len() / 16;
    // A short call needs the masks of its own blocks and of the next one, and no more.
    for i in 1..NARROW {
        if blocks >= i * L::BLOCKS {
            masks[i] = times_x(cpu, masks[0], i * L::BLOCKS);
        }
    }
    let mut kernel = Xts {
        rounds: Rounds::new(cpu, keys, direction),
        masks,
    };
    kernel.run(data);
    *mask = kernel.masks[0].lane(blocks % L::BLOCKS);
}

/// Multiplies by x^`power`, for a power of up to 56. What leaves at the top comes back as a
/// multiple of x^7 + x^2 + x + 1.
#[inline(always)]
fn times_x<L: Lanes>(cpu: Cpu<L>, masks: L, power: usize) -> L {
    let modulus = cpu.number(0x87);
    if power % 8 == 0 {
        let bytes = power / 8;
        masks.shift_up(bytes) ^ masks.shift_down(16 - bytes).clmul::<0x00>(modulus)
    } else {
        let (kept, spilled) = masks.shift_halves(power as u32);
        kept ^ spilled.shift_up(8) ^ spilled.clmul::<0x01>(modulus)
    }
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
                *mask = times_x(rounds.cpu, *mask, NARROW * L::BLOCKS);
            }
        } else if data.len() == N * L::BYTES {
            for i in N..NARROW {
                self.masks[i - N] = self.masks[i];
            }
        }
    }
}
