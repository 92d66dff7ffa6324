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

use super::lanes::Lanes;
use crate::InOut;

/// Registers in a full batch. Two AES units with a latency of four cycles need eight to stay busy.
const WIDE: usize = 8;

/// A mode whose blocks can be worked on side by side.
trait Batched<L: Lanes> {
    /// Does `N` registers of `data`. When `N` is 1, that register may be partly filled.
    fn batch<const N: usize>(&mut self, data: InOut<'_>);

    #[inline(always)]
    fn run(&mut self, mut data: InOut<'_>) {
        while data.len() >= WIDE * L::BYTES {
            self.batch::<WIDE>(data.take(WIDE * L::BYTES));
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
