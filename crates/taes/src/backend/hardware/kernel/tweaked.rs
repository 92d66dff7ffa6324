//! The T-AES mode: ECB, except that the middle round's key differs from block to block.
//!
//! To decrypt, that key must go through InvMixColumns. Within a window (see `counting`) the keys
//! differ in their last columns alone, so one InvMixColumns serves four registers. It is done a batch
//! ahead and left in a table, from where unaligned loads bring each column into place. Done on the
//! spot and in registers, its latency and its shuffles would cost another tenth of the speed.
//! `tweaked_gfni` has a faster way, for CPUs that allow it.

use super::counting::Counting;
use super::rounds::Rounds;
use super::source::Source;
use super::{Aligned, Batched, NARROW, WIDE};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes, opaque, store_all};
use crate::backend::{InOut, Schedule};
use crate::secret::Secret;

/// A column is loaded along with the 12 bytes before it, so the table starts this far in.
const MARGIN: usize = 64;

/// Last columns for a batch. Column `k` of a lane is for that lane of register `k` in a group of
/// four, and the groups follow each other.
type Table = Aligned<Secret<{ MARGIN + 64 * WIDE / 4 }>>;

#[inline(always)]
pub fn encrypt<L: Lanes, const SHORT: bool>(
    cpu: Cpu<L>,
    keys: &Schedule,
    tweak: u128,
    source: &mut impl Source<L>,
    mut data: InOut<'_>,
) {
    let rounds = Rounds::new(cpu, keys, Encrypt);
    let middle = Direct(Encrypt, Counting::new(cpu, Some(keys), tweak));
    Tweaked {
        rounds,
        middle,
        source,
    }
    .run::<SHORT>(data.take_blocks());
}

#[inline(always)]
pub fn decrypt<L: Lanes, const SHORT: bool>(
    cpu: Cpu<L>,
    keys: &Schedule,
    tweak: u128,
    source: &mut impl Source<L>,
    mut data: InOut<'_>,
) {
    let rounds = Rounds::new(cpu, keys, Decrypt);
    let sums = Counting::new(cpu, Some(keys), tweak);
    if SHORT {
        let middle = Direct(Decrypt, sums);
        return Tweaked {
            rounds,
            middle,
            source,
        }
        .rest(data.take_blocks());
    }
    let mut middle = Mixed {
        cpu,
        sums,
        shared: cpu.number(0),
        table: &mut Aligned(Secret([0; _])),
    };
    middle.start_window();
    Tweaked {
        rounds,
        middle,
        source,
    }
    .run::<SHORT>(data.take_blocks());
}

/// The middle round, under each block's own key.
pub(super) trait Middle<L> {
    fn round<const N: usize>(&mut self, state: &mut [L; N]);
}

pub(super) struct Tweaked<'k, L, M, S> {
    pub rounds: Rounds<'k, L>,
    pub middle: M,
    pub source: &'k mut S,
}

impl<L: Lanes, M: Middle<L>, S: Source<L>> Batched<L> for Tweaked<'_, L, M, S> {
    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let rounds = self.rounds.afresh();
        let mut state = self.source.load::<N>(rounds.cpu, data.input());
        rounds.whiten(&mut state);
        rounds.before_middle(0, &mut state);
        self.middle.round(&mut state);
        rounds.after_middle(&mut state);
        rounds.last(&mut state);
        store_all(state, data.output());
    }
}

/// One round under a tweaked `key`. To decrypt, the key first goes through InvMixColumns.
#[inline(always)]
fn under<L: Lanes>(direction: Direction, state: L, key: L) -> L {
    match direction {
        Encrypt => state.round(Encrypt, key),
        Decrypt => state.round(Decrypt, key.inv_mix(key.zero())),
    }
}

/// The middle round with each register's keys made on the spot.
#[inline(always)]
fn directly<L: Lanes, const N: usize>(
    direction: Direction,
    sums: &mut Counting<'_, L>,
    state: &mut [L; N],
) {
    if sums.holds(N) {
        let keys = sums.within(N);
        for i in 0..N {
            state[i] = under(direction, state[i], keys.register(i));
        }
    } else {
        let keys = sums.across(N);
        for i in 0..N {
            state[i] = under(direction, state[i], keys.register(i));
        }
    }
}

struct Direct<'k, L>(Direction, Counting<'k, L>);

impl<L: Lanes> Middle<L> for Direct<'_, L> {
    #[inline(always)]
    fn round<const N: usize>(&mut self, state: &mut [L; N]) {
        directly(self.0, &mut self.1, state);
    }
}

/// The middle keys for decryption.
struct Mixed<'k, L> {
    cpu: Cpu<L>,
    sums: Counting<'k, L>,
    /// The first three columns of this window's keys.
    shared: L,
    table: &'k mut Table,
}

impl<L: Lanes> Mixed<'_, L> {
    #[inline(always)]
    fn start_window(&mut self) {
        self.shared = self.sums.within(0).first.inv_mix(self.cpu.number(0));
        self.fill_table();
    }

    /// Prepares the next batch's last columns, which are used only if this window holds it.
    #[inline(always)]
    fn fill_table(&mut self) {
        let column = self.sums.within(0).first.spread(3, 0);
        for group in 0..WIDE / 4 {
            let mut steps = [0; 16];
            for k in 0..4 {
                steps[4 * k + 3] = ((4 * group + k) * L::BLOCKS) as u8;
            }
            let columns = column.add8(self.cpu.splat(&steps)).inv_mix(column.zero());
            columns.store(&mut self.table.0[MARGIN + group * L::BYTES..]);
        }
    }
}

impl<L: Lanes> Middle<L> for Mixed<'_, L> {
    #[inline(always)]
    fn round<const N: usize>(&mut self, state: &mut [L; N]) {
        if N >= NARROW && self.sums.holds(N) {
            let table = &opaque(&*self.table).0[MARGIN - 12..];
            for i in 0..N {
                let column = self
                    .cpu
                    .load(&table[i / 4 * L::BYTES + i % 4 * 4..][..L::BYTES]);
                let key = self.shared.with_last_column(column);
                state[i] = state[i].round(Decrypt, key);
            }
            self.sums.within(N);
            if N == WIDE {
                self.fill_table();
            }
        } else {
            directly(Decrypt, &mut self.sums, state);
            if N == WIDE {
                self.start_window();
            }
        }
    }
}
