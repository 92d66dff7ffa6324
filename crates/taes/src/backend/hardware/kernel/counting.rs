//! Blocks that count in their last byte: CTR's counters, and T-AES's middle keys.
//!
//! T-AES's counter is big-endian and its addition little-endian, so the counter's fastest byte is
//! the sum's top byte, which carries nowhere. Until that byte wraps, at the end of a *window* of
//! 256 blocks, the next key is one byte-add away; the 128-bit addition runs once per window.
//! Where a window ends depends on the count alone, never on the key.

use crate::Block;
use crate::backend::Schedule;
use crate::backend::hardware::lanes::{Cpu, Lanes};

pub(super) const WINDOW: usize = 256;

/// One, in the last byte of a little-endian number.
pub(super) const STEP: u128 = 1 << 120;

/// The most blocks in a batch.
const MOST: usize = 32;

/// Read from block `MOST - n`, a mask that passes over `n` blocks and selects the rest.
static MASKS: [[Block; MOST]; 2] = [[[0; 16]; MOST], [[0xff; 16]; MOST]];

pub(super) struct Counting<'k, L> {
    cpu: Cpu<L>,
    /// The schedule whose middle key is counted, or none for a bare counter.
    keys: Option<&'k Schedule>,
    /// The count at the start of this window.
    window: u128,
    /// The blocks of this window that are behind us, up to all of them.
    used: usize,
    /// The next register's blocks, as they are if the window holds them.
    pub next: L,
}

impl<'k, L: Lanes> Counting<'k, L> {
    #[inline(always)]
    pub fn new(cpu: Cpu<L>, keys: Option<&'k Schedule>, count: u128) -> Self {
        let mut counting = Self {
            cpu,
            keys,
            window: count & !0xff,
            used: usize::from(count as u8),
            next: cpu.number(0),
        };
        counting.compute_next();
        counting
    }

    #[inline(always)]
    fn compute_next(&mut self) {
        let count = self.window | u128::from(self.used as u8);
        let block = match self.keys {
            Some(keys) => keys.middle_key(count),
            None => count.to_be_bytes(),
        };
        self.next = self.cpu.splat(&block).add8(self.cpu.ramp(STEP));
    }

    /// Whether this window holds the next `registers`.
    #[inline(always)]
    pub fn holds(&self, registers: usize) -> bool {
        self.used + registers * L::BLOCKS <= WINDOW
    }

    /// Passes over `registers` that this window holds.
    #[inline(always)]
    pub fn skip(&mut self, registers: usize) {
        self.next = self.ahead(self.next, registers);
        self.used += registers * L::BLOCKS;
    }

    #[inline(always)]
    fn ahead(&self, blocks: L, registers: usize) -> L {
        blocks.add8(self.cpu.number((registers * L::BLOCKS) as u128 * STEP))
    }

    /// The blocks of the next `N` registers. A batch that straddles two windows is blended from
    /// both, because cutting it in two would leave the AES unit half idle.
    #[inline(always)]
    pub fn take<const N: usize>(&mut self) -> [L; N] {
        let mut blocks = [self.next; N];
        if self.holds(N) {
            for i in 1..N {
                blocks[i] = self.ahead(self.next, i);
            }
            self.skip(N);
        } else {
            let left = (WINDOW - self.used) % MOST;
            let masks = MASKS.as_flattened()[MOST - left..].as_flattened();
            let old = self.next;
            self.window = self.window.wrapping_add(WINDOW as u128);
            self.compute_next();
            for i in 0..N {
                let change = (old ^ self.next) & self.cpu.load(&masks[i * L::BYTES..]);
                blocks[i] = self.ahead(old ^ change, i);
            }
            self.skip(N);
            self.used -= WINDOW;
        }
        blocks
    }
}
