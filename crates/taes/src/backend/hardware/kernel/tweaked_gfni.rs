//! T-AES decryption with GFNI's byte multiplication, so that its middle keys take no AES instruction.
//!
//! Only a key's last byte changes within a window, and InvMixColumns takes the column (0, 0, 0, x)
//! to x times (9, 13, 11, 14). One multiplication gives that column for four registers. One for
//! each would need no shuffle, but Intel's cores multiply on the port that runs AES.

use super::counting::{Across, Counting};
use super::rounds::Rounds;
use super::source::Source;
use super::tweaked::{Middle, Tweaked};
use super::{Batched, WIDE, unrolled};
use crate::Block;
use crate::Direction::Decrypt;
use crate::backend::hardware::gfni::{ByteField, Gfni};
use crate::backend::hardware::lanes::{Cpu, Lanes};
use crate::backend::{InOut, Schedule};

const FACTORS: Block = [9, 13, 11, 14, 9, 13, 11, 14, 9, 13, 11, 14, 9, 13, 11, 14];

/// In each byte, the number of its column.
const EACH_COLUMN: u128 = 0x0303_0303_0202_0202_0101_0101_0000_0000;

#[inline(always)]
pub fn decrypt<L: ByteField>(
    cpu: Cpu<L>,
    gfni: Gfni,
    keys: &Schedule,
    tweak: u128,
    source: &mut impl Source<L>,
    mut data: InOut<'_>,
) {
    let rounds = Rounds::new(cpu, keys, Decrypt);
    let mut sums = Counting::new(cpu, Some(keys), tweak);
    let shared = shared(cpu, sums.within(0).first);
    let mut kernel = Multiplied {
        rounds,
        gfni,
        sums,
        shared,
        source,
    };
    kernel.run::<false>(data.take_blocks());
}

/// InvMixColumns of a middle key without its last byte: the part that a whole window shares.
#[inline(always)]
fn shared<L: Lanes>(cpu: Cpu<L>, sums: L) -> L {
    (sums & cpu.number(u128::MAX >> 8)).inv_mix(sums.zero())
}

struct Multiplied<'k, L, S> {
    rounds: Rounds<'k, L>,
    gfni: Gfni,
    sums: Counting<'k, L>,
    shared: L,
    source: &'k mut S,
}

impl<L: ByteField, S> Multiplied<'_, L, S> {
    /// The keys for `N` registers of this window. `first` is the first one's before InvMixColumns.
    ///
    /// This runs before the first round. A CPU serves the oldest instruction first, so at the middle
    /// round this work would queue behind all the earlier rounds, and hold up the later ones.
    #[inline(always)]
    fn keys<const N: usize>(&self, first: L) -> Keys<L> {
        let (cpu, shared) = (self.rounds.cpu, self.shared);
        let mut columns = [shared; WIDE / 4];
        for group in 0..N.div_ceil(4) {
            let registers = EACH_COLUMN + 4 * group as u128 * (u128::MAX / 0xff);
            let last_bytes = first
                .shuffle(&[15; 16])
                .add8(cpu.number(registers * L::BLOCKS as u128));
            let products = last_bytes.multiply_bytes(cpu.splat(&FACTORS), self.gfni);
            columns[group] = (products ^ shared.spread(3, 0)).settled();
        }
        Keys { shared, columns }
    }
}

impl<L: ByteField, S: Source<L>> Batched<L> for Multiplied<'_, L, S> {
    #[inline(always)]
    fn batch<const N: usize>(&mut self, data: InOut<'_>) {
        let rounds = self.rounds;
        if self.sums.holds(N) {
            let first = self.sums.within(N).first;
            let middle = self.keys::<N>(first);
            let source = &mut *self.source;
            Tweaked {
                rounds,
                middle,
                source,
            }
            .batch::<N>(data);
        } else {
            let sums = self.sums.across(N);
            let [old, new] = sums.firsts();
            let old = self.keys::<N>(old);
            self.shared = shared(rounds.cpu, new);
            let new = self.keys::<N>(new);
            let middle = Straddling { old, new, sums };
            let source = &mut *self.source;
            Tweaked {
                rounds,
                middle,
                source,
            }
            .batch::<N>(data);
        }
    }
}

/// A batch's keys. Column `k` of `columns[g]` is the last of register `4 * g + k`.
struct Keys<L> {
    shared: L,
    columns: [L; WIDE / 4],
}

impl<L: Lanes> Keys<L> {
    #[inline(always)]
    fn register(&self, i: usize) -> L {
        self.shared
            .with_last_column(self.columns[i / 4].spread(i as u32 % 4, 0))
    }
}

impl<L: Lanes> Middle<L> for Keys<L> {
    #[inline(always)]
    fn round<const N: usize>(&mut self, state: &mut [L; N]) {
        unrolled!(for i in 0..N => state[i] = state[i].round(Decrypt, self.register(i)));
    }
}

/// The keys of two windows, and where the second begins.
struct Straddling<L> {
    old: Keys<L>,
    new: Keys<L>,
    sums: Across<L>,
}

impl<L: Lanes> Middle<L> for Straddling<L> {
    #[inline(always)]
    fn round<const N: usize>(&mut self, state: &mut [L; N]) {
        unrolled!(for i in 0..N => {
            let (old, new) = (self.old.register(i), self.new.register(i));
            state[i] = state[i].round(Decrypt, old ^ ((old ^ new) & self.sums.is_new(i)));
        });
    }
}
