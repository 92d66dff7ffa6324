//! The hardware backends' loops, each written once for every register width.
//!
//! Everything here is `#[inline(always)]`, and no closure touches a register. So it is compiled
//! inside the `#[target_feature]` entry that calls it, where its `Direction` is a constant. Loops
//! over a batch count with an index, because they must unroll for the batch to stay in registers.
//!
//! What keeps them fast:
//! - A closure or a missed inline is compiled without the CPU's features, and calls every intrinsic.
//!   `make test-inlined` finds that.
//! - A short call costs mostly instructions that are not AES. So a busy kernel has a second copy for
//!   short calls, which has no loop, saves few registers, and passes longer calls on.
//! - Work other than AES is spread between the rounds, and held there by `Lanes::settled`. The compiler
//!   would gather it at the end of the batch, where the AES unit idles.
//! - A value stored in halves must not be loaded whole: that load waits for all earlier work to finish.
//!   This usually happens when an `InOut` is moved, and calling `reborrow` instead avoids it.
//! - On ARM, `aese` adds its key first. So a register there carries the key that it is still owed, and
//!   `Lanes::add_key` costs no instruction.
//!
//! After a change, read the entry's assembly (`objdump -d -C`) for spills, and compare instruction counts
//! and ratios with `make bench-peers`. On ARM, `make test-arm-loops` finds spills and `make bench-arm`
//! estimates the speed.

#![allow(clippy::needless_range_loop)]

#[cfg(any(test, feature = "internals"))]
pub(super) mod ccm;
pub(super) mod chains;
pub(super) mod counting;
pub(super) mod ctr;
pub(super) mod ecb;
pub(super) mod expand;
pub(super) mod feedback;
pub(super) mod gcm;
pub(super) mod gcm_short;
pub(super) mod ghash;
#[cfg(feature = "limit")]
pub(super) mod limit;
#[cfg(any(test, feature = "internals"))]
pub(super) mod ocb;
mod rounds;
#[cfg(any(test, feature = "internals"))]
pub(super) mod segments;
pub(super) mod serial;
pub(super) mod source;
pub(super) mod stealing;
pub(super) mod tweaked;
#[cfg(simd = "x86")]
pub(super) mod tweaked_gfni;
mod woven;
pub(super) mod xctr;
pub(super) mod xts;

use super::lanes::{Lanes, opaque};
use crate::InOut;

/// Registers in a full batch. Eight would cover the latency of two AES units, but only just: with
/// twelve there is always a round waiting, and the other instructions go to the idle ports.
const WIDE: usize = 12;

/// The full batch of a kernel that needs many registers for other things.
const NARROW: usize = 8;

/// Whether `len` bytes fill no batch, so that a kernel has no loop to run.
#[inline(always)]
pub(super) fn is_short<L: Lanes>(len: usize) -> bool {
    len < NARROW * L::BYTES
}

/// A loop of up to 16 turns, written out, for a body that the compiler finds too long to unroll.
macro_rules! unrolled {
    (for $i:ident in 0..$end:expr => $body:expr) => {
        unrolled!($i, $end, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($i:ident, $end:expr, $body:expr, $($turn:literal)*) => {$(
        if const { $turn < $end } {
            // With a plain constant, the compiler would reject the unused turns as out of bounds.
            let $i: usize = core::convert::identity($turn);
            $body;
        }
    )*};
}

use unrolled;

/// At the start of a cache line.
#[repr(align(64))]
struct Aligned<T>(T);

/// Aligns the stack frame. Otherwise a spilled register may lie across two cache lines or two
/// pages, and be slow to reload.
#[inline(always)]
fn align_stack() {
    let anchor = Aligned(0_u8);
    opaque(&anchor);
}

/// A mode whose blocks can be worked on side by side.
trait Batched<L: Lanes> {
    /// `WIDE` or `NARROW`.
    const FULL: usize = WIDE;

    /// 16 if it takes only whole blocks. Knowing that, the compiler drops some bounds checks.
    const UNIT: usize = 16;

    /// Processes `N` registers of `data`. When `N` is below `NARROW`, the last may be partly filled.
    fn batch<const N: usize>(&mut self, data: InOut<'_>);

    /// `SHORT` says that `data` [`is_short`].
    #[inline(always)]
    fn run<const SHORT: bool>(&mut self, mut data: InOut<'_>) {
        if !SHORT {
            align_stack();
            while const { Self::FULL == WIDE } && data.len() >= WIDE * L::BYTES {
                self.batch::<WIDE>(data.take(WIDE * L::BYTES));
            }
            while data.len() >= NARROW * L::BYTES {
                self.batch::<NARROW>(data.take(NARROW * L::BYTES));
            }
        }
        self.rest(data);
    }

    /// [`rest`](Self::rest) in a single batch, which loads each round key only once. That doubles
    /// the code, so it is for the short calls of the busiest modes.
    #[inline(always)]
    fn at_once(&mut self, data: InOut<'_>) {
        let fits = |registers: usize| data.len() < registers * L::BYTES + Self::UNIT;
        if fits(4) || !fits(7) {
            self.rest(data);
        } else if fits(5) {
            self.batch::<5>(data);
        } else if fits(6) {
            self.batch::<6>(data);
        } else {
            self.batch::<7>(data);
        }
    }

    /// Less than `NARROW` full registers. These batches do not wait for each other, so the CPU
    /// still overlaps them.
    #[inline(always)]
    fn rest(&mut self, mut data: InOut<'_>) {
        if data.len() >= 4 * L::BYTES + Self::UNIT {
            self.batch::<4>(data.take(4 * L::BYTES));
        }
        let fits = |registers: usize| data.len() < registers * L::BYTES + Self::UNIT;
        if fits(2) {
            if !fits(1) {
                self.batch::<2>(data);
            } else if !fits(0) {
                self.batch::<1>(data);
            }
        } else if fits(3) {
            self.batch::<3>(data);
        } else {
            self.batch::<4>(data.take(4 * L::BYTES));
        }
    }
}
