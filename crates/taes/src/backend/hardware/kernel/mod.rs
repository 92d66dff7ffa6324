//! The hardware backends' loops, each written once for every register width.
//!
//! Everything here is `#[inline(always)]` and free of closures, so that it is compiled inside the
//! `#[target_feature]` entry that calls it, where its `Direction` is a constant. Loops over a
//! batch count with an index, because they must unroll for the batch to stay in registers.

#![allow(clippy::needless_range_loop)]

mod counting;
pub(super) mod ctr;
pub(super) mod ecb;
pub(super) mod feedback;
pub(super) mod gcm;
#[cfg(feature = "limit")]
pub(super) mod limit;
mod rounds;
pub(super) mod serial;
pub(super) mod tweaked;
pub(super) mod xts;

use super::lanes::{Lanes, opaque};
use crate::InOut;

/// Registers in a full batch. Eight would cover the latency of two AES units, but only just: with
/// twelve there is always a round waiting, and the other instructions go to the idle ports.
const WIDE: usize = 12;

/// The full batch of a kernel that needs many registers for other things.
const NARROW: usize = 8;

/// At the start of a cache line.
#[repr(align(64))]
struct Aligned<T>(T);

/// A mode whose blocks can be worked on side by side.
trait Batched<L: Lanes> {
    /// `WIDE` or `NARROW`.
    const FULL: usize = WIDE;

    /// Does `N` registers of `data`. When `N` is 1, that register may be partly filled.
    fn batch<const N: usize>(&mut self, data: InOut<'_>);

    #[inline(always)]
    fn run(&mut self, mut data: InOut<'_>) {
        // This aligns the stack frame. Otherwise a spilled register may lie across two cache
        // lines or two pages, and be slow to reload.
        let anchor = Aligned(0_u8);
        opaque(&anchor);
        // A copy of our own stays in registers, where the caller's is written back at every step.
        let mut data = data.take(data.len());

        while Self::FULL == WIDE && data.len() >= WIDE * L::BYTES {
            self.batch::<WIDE>(data.take(WIDE * L::BYTES));
        }
        while data.len() >= NARROW * L::BYTES {
            self.batch::<NARROW>(data.take(NARROW * L::BYTES));
        }
        if data.len() >= 4 * L::BYTES {
            self.batch::<4>(data.take(4 * L::BYTES));
        }
        // These do not wait for each other, so the CPU still overlaps them.
        while data.len() >= 16 {
            self.batch::<1>(data.take(L::BYTES));
        }
    }
}
