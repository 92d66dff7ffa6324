//! The peak rate of the CPU's AES unit, for the benchmarks. Not part of the public interface.

use crate::{Backend, Direction};

/// Runs a bare loop of AES round instructions at the backend's width, with no memory access, in
/// 8, 12 or 14 independent `chains`, for about `block_rounds` (blocks times rounds) in all.
///
/// Returns the block-rounds that it really ran, or `None` for a software backend.
pub fn run(
    backend: Backend,
    direction: Direction,
    chains: usize,
    block_rounds: u64,
) -> Option<u64> {
    backend.engine().limit(direction, chains, block_rounds)
}
