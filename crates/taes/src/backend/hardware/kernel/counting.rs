//! Blocks whose last byte goes up by one each time: CTR's counters, and T-AES's middle keys.
//!
//! A tweak counts big-endian but is added little-endian. So what changes from block to block is
//! byte 15 of the key, and its carry falls off the end. Within a *window*, 256 blocks whose counts
//! agree in every other byte, a byte-wise add gives each key from the one before.
//! Where a window ends depends on the count alone, never on the key.

use super::WIDE;
use crate::Block;
use crate::backend::Schedule;
use crate::backend::hardware::lanes::{Cpu, Lanes};

pub(super) const WINDOW: usize = 256;

/// One, in the last byte of a little-endian number.
pub(super) const STEP: u128 = 1 << 120;

/// The multiples of [`STEP`].
#[cfg(simd = "arm")]
static STEPS: [Block; WIDE + 1] = {
    let (mut steps, mut i) = ([[0; 16]; WIDE + 1], 0);
    while i <= WIDE {
        steps[i][15] = i as u8;
        i += 1;
    }
    steps
};

/// The most blocks in a batch.
const MOST: usize = 4 * WIDE;

/// Read from block `MOST - n` on, this is a mask of zeros for `n` blocks and of ones for the rest.
static MASKS: [[Block; MOST]; 2] = [[[0; 16]; MOST], [[0xff; 16]; MOST]];

/// Whether the blocks of `len` bytes lie in one window, if the first one's count ends in `last`.
#[inline(always)]
pub fn one_window(last: u8, len: usize) -> bool {
    16 * usize::from(last) + len < 16 * WINDOW
}

pub(super) struct Counting<'k, L> {
    cpu: Cpu<L>,
    /// The schedule to whose middle key the count is added, or none for a bare counter.
    keys: Option<&'k Schedule>,
    /// The count at the start of this window.
    window: u128,
    /// How many blocks of this window are done: 0 to 256.
    used: usize,
    /// The next register's blocks, assuming that they all lie in this window.
    next: L,
    /// Whether all blocks are known to lie in this window.
    short: bool,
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
            short: false,
        };
        counting.compute_next();
        counting
    }

    /// Promises, if `short`, that the blocks to come lie in [`one_window`]. A constant `true` leaves out
    /// all code for the next window.
    #[inline(always)]
    pub fn short(self, short: bool) -> Self {
        Self { short, ..self }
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
        self.short || self.used + registers * L::BLOCKS <= WINDOW
    }

    /// Passes over `registers` that this window [holds](Self::holds), and returns their blocks.
    #[inline(always)]
    pub fn within(&mut self, registers: usize) -> Within<L> {
        let run = Within {
            cpu: self.cpu,
            first: self.next,
            #[cfg(simd = "arm")]
            steps: crate::backend::hardware::lanes::opaque(&STEPS),
        };
        self.next = run.register(registers);
        self.used += registers * L::BLOCKS;
        run
    }

    /// Passes over `registers` in which this window ends, and returns their blocks.
    #[inline(always)]
    pub fn across(&mut self, registers: usize) -> Across<L> {
        let left = (WINDOW - self.used).min(MOST);
        let old = self.within(0);
        self.window = self.window.wrapping_add(WINDOW as u128);
        self.compute_next();
        let change = old.first ^ self.within(registers).first;
        self.used -= WINDOW;
        let masks = MASKS.as_flattened()[MOST - left..].as_flattened();
        Across { old, change, masks }
    }
}

/// Registers that lie within one window.
pub(super) struct Within<L> {
    cpu: Cpu<L>,
    pub first: L,
    /// ARM's addition takes no operand from memory. If the compiler knew these, it would load them
    /// all ahead of the loop, and then spill them.
    #[cfg(simd = "arm")]
    steps: &'static [Block; WIDE + 1],
}

impl<L: Lanes> Within<L> {
    #[inline(always)]
    pub fn register(&self, i: usize) -> L {
        #[cfg(simd = "arm")]
        if i > 0 {
            return self.first.add8(self.cpu.splat(&self.steps[i])).settled();
        }
        self.first
            .add8(self.cpu.number((i * L::BLOCKS) as u128 * STEP))
    }
}

/// Registers that straddle two windows. They are blended from both, because cutting the batch in
/// two would leave the AES unit half idle.
pub(super) struct Across<L> {
    old: Within<L>,
    /// The XOR of the old window's first register and the new one's.
    change: L,
    masks: &'static [u8],
}

impl<L: Lanes> Across<L> {
    #[inline(always)]
    pub fn register(&self, i: usize) -> L {
        let first = self.old.first ^ (self.change & self.is_new(i));
        Within { first, ..self.old }.register(i)
    }

    /// The first register as each window would have it.
    #[cfg(simd = "x86")]
    #[inline(always)]
    pub fn firsts(&self) -> [L; 2] {
        [self.old.first, self.old.first ^ self.change]
    }

    /// All ones in those lanes of register `i` that belong to the new window.
    #[inline(always)]
    pub fn is_new(&self, i: usize) -> L {
        self.old.cpu.load(&self.masks[i * L::BYTES..][..L::BYTES])
    }
}
