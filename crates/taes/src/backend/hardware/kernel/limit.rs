//! A bare loop of AES round instructions: what the AES unit does when nothing else is asked of it.

use core::hint::black_box;

use crate::Direction;
use crate::backend::hardware::lanes::{Cpu, Lanes};

/// Runs about `block_rounds` in 8, 12 or 14 `chains`, and returns how many it ran.
#[inline(always)]
pub fn run<L: Lanes>(cpu: Cpu<L>, direction: Direction, chains: usize, block_rounds: u64) -> u64 {
    match chains {
        ..=8 => spin::<L, 8>(cpu, direction, block_rounds),
        9..=12 => spin::<L, 12>(cpu, direction, block_rounds),
        _ => spin::<L, 14>(cpu, direction, block_rounds),
    }
}

#[inline(always)]
fn spin<L: Lanes, const N: usize>(cpu: Cpu<L>, direction: Direction, block_rounds: u64) -> u64 {
    let per_turn = (N * L::BLOCKS) as u64;
    let turns = block_rounds.div_ceil(per_turn);
    // Chains that start alike, or whose ends are unused, would be merged or dropped.
    let key = cpu.number(turns.into());
    let mut state = [key; N];
    for i in 1..N {
        state[i] = state[i - 1].add32(key);
    }
    for _ in 0..turns {
        for register in &mut state {
            *register = register.round(direction, key);
        }
    }
    let mut ends = key;
    for register in state {
        ends = ends ^ register;
    }
    black_box(ends);
    turns * per_turn
}
