//! The T-AES mode: ECB, except that the middle round's key differs from block to block.
//!
//! To decrypt, that key must go through InvMixColumns. Within a window (see `counting`) the keys
//! differ in their last columns alone, so one InvMixColumns serves four registers. It is done a batch
//! ahead and left in a table, from where unaligned loads bring each column into place. Done on the
//! spot and in registers, its latency and its shuffles would cost another tenth of the speed.
//! `tweaked_gfni` has a faster way, for CPUs that allow it.

use super::counting::Counting;
use super::rounds::Rounds;
use super::source::{Source, Straight};
use super::{Aligned, Batched, NARROW, WIDE, unrolled};
use crate::Block;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::hardware::lanes::{Cpu, EACH_WORD, Lanes, opaque, store_blocks};
use crate::backend::{InOut, Schedule};
use crate::secret::Secret;

/// A column is loaded along with the 12 bytes before it, so the table starts this far in.
const MARGIN: usize = 64;

/// Last columns for a batch. Column `k` of a lane is for that lane of register `k` in a group of
/// four, and the groups follow each other.
type Table = Aligned<Secret<{ MARGIN + 64 * WIDE / 4 }>>;

/// Less than a batch, within one window.
#[inline(always)]
pub fn short<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    tweak: &Block,
    mut data: InOut<'_>,
) {
    let tweak = u128::from_be_bytes(*tweak);
    Tweaked {
        rounds: Rounds::new(cpu, keys, direction),
        middle: Direct(direction, Counting::new(cpu, Some(keys), tweak).short(true)),
        source: &mut Straight,
    }
    .rest(data.reborrow());
}

#[inline(always)]
pub fn encrypt<L: Lanes>(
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
    .run::<false>(data.take_blocks());
}

#[inline(always)]
pub fn decrypt<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    tweak: u128,
    source: &mut impl Source<L>,
    mut data: InOut<'_>,
) {
    let rounds = Rounds::new(cpu, keys, Decrypt);
    let sums = Counting::new(cpu, Some(keys), tweak);
    // On ARM a key's InvMixColumns is one instruction, and fetching its column takes two.
    if cfg!(simd = "arm") {
        let middle = Direct(Decrypt, sums);
        let mut kernel = Tweaked {
            rounds,
            middle,
            source,
        };
        return kernel.run::<false>(data.take_blocks());
    }
    let mut middle = Mixed {
        cpu,
        sums,
        shared: cpu.number(0),
        table: &mut Aligned(Secret([0; _])),
        group: 0,
    };
    middle.start_window();
    Tweaked {
        rounds,
        middle,
        source,
    }
    .run::<false>(data.take_blocks());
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
        store_blocks(state, data.output());
        if N == WIDE {
            self.source.after_full_batch();
        }
    }
}

/// One round under a tweaked `key`. To decrypt, the key first goes through InvMixColumns.
#[inline(always)]
pub(super) fn under<L: Lanes>(direction: Direction, state: L, key: L) -> L {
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
    /// The table's next group.
    group: usize,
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
        let (first, zero) = (self.sums.within(0).first, self.cpu.number(0));
        let bytes = first.shuffle(&LAST_COLUMN);
        let bytes = bytes.add8(self.cpu.splat(&const { steps(L::BLOCKS) }));
        // Wide registers have InvMixColumns only as a part of a round, which first undoes the
        // S-box. So the bytes go through the S-box beforehand, those of all groups at once.
        let substituted = bytes.last_round(Encrypt, zero);
        unrolled!(for group in 0..WIDE / 4 => {
            let columns = if L::BLOCKS == 1 {
                let steps = (EACH_LAST_BYTE * 4 * group as u128) + (1 << 56 | 2 << 88 | 3 << 120);
                first.spread(3, 0).add8(self.cpu.number(steps)).inv_mix(zero)
            } else {
                substituted.shuffle(&COLUMNS[group]).round(Decrypt, zero)
            };
            columns.store(&mut self.table.0[MARGIN + group * L::BYTES..]);
        });
        self.group = 0;
    }
}

/// One, in the last byte of each column.
const EACH_LAST_BYTE: u128 = EACH_WORD << 24;

/// A key's last byte once for each register of a batch, and then the rest of its last column.
const LAST_COLUMN: Block = [
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 12, 13, 14, 15,
];

/// What each register adds to its copy of that byte.
const fn steps(blocks: usize) -> Block {
    let (mut steps, mut register) = ([0; 16], 0);
    while register < WIDE {
        steps[register] = (register * blocks) as u8;
        register += 1;
    }
    steps
}

/// For each group, the shuffle that makes its four columns of those bytes. It works between
/// ShiftRows and its inverse.
const COLUMNS: [Block; WIDE / 4] = {
    const fn shifted(at: usize) -> usize {
        (at + 12 * (at % 4)) % 16
    }
    let (mut orders, mut i) = ([[0; 16]; _], 0);
    while i < 4 * WIDE {
        let (register, row) = (i / 4, i % 4);
        let from = if row == 3 { register } else { WIDE + row };
        orders[i / 16][shifted(i % 16)] = shifted(from) as u8;
        i += 1;
    }
    orders
};

impl<L: Lanes> Middle<L> for Mixed<'_, L> {
    #[inline(always)]
    fn round<const N: usize>(&mut self, state: &mut [L; N]) {
        // Only the batches after the last full one start in the middle of the table.
        let group = if N == WIDE { 0 } else { self.group };
        // Single blocks have a cheap InvMixColumns, so a few of them gain nothing from the table.
        let worth_it = N >= NARROW || L::BLOCKS > 1;
        if worth_it && self.sums.holds(N) && group + N.div_ceil(4) <= WIDE / 4 {
            let table = &opaque(&*self.table).0[MARGIN - 12 + group * L::BYTES..];
            for i in 0..N {
                let column = self
                    .cpu
                    .load(&table[i / 4 * L::BYTES + i % 4 * 4..][..L::BYTES]);
                let key = self.shared.with_last_column(column);
                state[i] = state[i].round(Decrypt, key);
            }
            self.sums.within(N);
            self.group = group + N / 4;
            if N == WIDE {
                self.fill_table();
            }
        } else {
            directly(Decrypt, &mut self.sums, state);
            self.group = WIDE / 4;
            if N == WIDE {
                self.start_window();
            }
        }
    }
}
