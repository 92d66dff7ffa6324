//! The T-AES mode: ECB, but for one round whose key differs from block to block.

use super::Batched;
use super::counting::Counting;
use super::rounds::Rounds;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes, store_all};
use crate::backend::{InOut, Schedule};

const LAST_COLUMN_FOUR_TIMES: [u8; 16] = [
    12, 13, 14, 15, 12, 13, 14, 15, 12, 13, 14, 15, 12, 13, 14, 15,
];

#[inline(always)]
pub fn run<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    tweak: u128,
    data: InOut<'_>,
) {
    let middle = Counting::new(cpu, Some(keys), tweak);
    let mut kernel = Tweaked {
        rounds: Rounds::new(cpu, keys, direction),
        mixed: middle.next.inv_mix(cpu.number(0)),
        middle,
    };
    kernel.run(data);
}

struct Tweaked<'k, L> {
    rounds: Rounds<'k, L>,
    middle: Counting<'k, L>,
    /// InvMixColumns of some key of this window. All of them share its first three columns.
    mixed: L,
}

impl<L: Lanes> Tweaked<'_, L> {
    /// The equivalent inverse cipher's middle keys: InvMixColumns of the sums.
    #[inline(always)]
    fn decryption_keys<const N: usize>(&mut self) -> [L; N] {
        let cpu = self.rounds.cpu;
        let zero = cpu.number(0);
        let mut keys = [zero; N];
        if N % 4 == 0 && self.middle.holds(N) {
            // Only last columns differ, so one InvMixColumns serves four registers.
            let column = self.middle.next.shuffle(&LAST_COLUMN_FOUR_TIMES);
            for first in (0..N).step_by(4) {
                let mut steps = [0; 16];
                for i in 0..4 {
                    steps[4 * i + 3] = ((first + i) * L::BLOCKS) as u8;
                }
                let columns = column.add8(cpu.splat(&steps)).inv_mix(zero);
                keys[first..first + 4].copy_from_slice(&self.mixed.with_last_columns(columns));
            }
            self.middle.skip(N);
        } else {
            keys = self.middle.take::<N>();
            for key in &mut keys {
                *key = key.inv_mix(zero);
            }
            self.mixed = self.middle.next.inv_mix(zero);
        }
        keys
    }
}

impl<L: Lanes> Batched<L> for Tweaked<'_, L> {
    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let rounds = self.rounds;
        let mut state = rounds.cpu.load_all::<N>(data.input());
        rounds.whiten(&mut state);
        rounds.before_middle(0, &mut state);
        let keys = match rounds.direction {
            Encrypt => self.middle.take::<N>(),
            Decrypt => self.decryption_keys::<N>(),
        };
        for i in 0..N {
            state[i] = state[i].round(rounds.direction, keys[i]);
        }
        rounds.after_middle(&mut state);
        rounds.last(&mut state);
        store_all(state, data.output());
    }
}
