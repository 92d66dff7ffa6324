//! The circuit for microcontrollers: two blocks at a time in 32-bit words.
//!
//! There, slicing the round keys takes as long as a batch does, so the schedule keeps them sliced.
//! Each direction is a function of its own, so that the linker can drop the one not called.

use super::batch::middle_keys;
use super::rounds::{self, RoundKeys};
use super::sub_word;
use super::word::{Planes, Word, eight, slice, unslice};
use crate::backend::soft::expand::{expand, with_constant};
use crate::backend::{Engine, InOut, MIDDLE, Schedule};
use crate::words::{from_columns, to_columns};
use crate::{Block, Direction};

pub(crate) struct Pair;

/// The bits of a word that belong to the first block. The others belong to the second.
const FIRST: u32 = 0x5555_5555;

impl Engine for Pair {
    fn expand(&self, key: &[u8]) -> Schedule {
        expand(self, sub_word, key)
    }

    /// Both blocks have the same key, so its eight planes fit in four words.
    fn prepare(&self, round_key: &Block, round: usize) -> Block {
        let planes = u32::slice_copies(&with_constant(round_key, round), round);
        let packed = |i: usize| planes[2 * i] & FIRST | planes[2 * i + 1] & !FIRST;
        from_columns([packed(0), packed(1), packed(2), packed(3)])
    }

    #[inline(always)]
    fn ecb(&self, keys: &Schedule, direction: Direction, mut data: InOut<'_>) {
        let keys = Packed {
            schedule: keys,
            tweaked: None,
        };
        cipher(direction)(&keys, data.copy().as_chunks_mut().0);
    }

    #[inline(always)]
    fn tweaked(&self, keys: &Schedule, direction: Direction, tweak: u128, mut data: InOut<'_>) {
        tweaked(
            cipher(direction),
            keys,
            tweak,
            data.copy().as_chunks_mut().0,
        );
    }
}

/// The round keys as [`Pair::prepare`] leaves them.
struct Packed<'a> {
    schedule: &'a Schedule,
    /// What stands in for the middle key: one for each block.
    tweaked: Option<&'a Planes<u32>>,
}

impl RoundKeys<u32> for Packed<'_> {
    #[inline(always)]
    fn rounds(&self) -> usize {
        self.schedule.rounds
    }

    #[inline(always)]
    fn add(&self, round: usize, state: Planes<u32>) -> Planes<u32> {
        let slot = MIDDLE + round - self.rounds() / 2;
        if let Some(keys) = self.tweaked
            && slot == MIDDLE
        {
            return rounds::add(state, *keys);
        }
        let packed = to_columns(&self.schedule.prepared[slot]);
        eight!(|bit| {
            let key = packed[bit / 2];
            match bit % 2 {
                0 => state[bit] ^ key & FIRST ^ (key & FIRST) << 1,
                _ => state[bit] ^ key & !FIRST ^ (key & !FIRST) >> 1,
            }
        })
    }
}

type Cipher = fn(&Packed<'_>, &mut [Block]);

#[inline(always)]
fn cipher(direction: Direction) -> Cipher {
    match direction {
        Direction::Encrypt => encrypt,
        Direction::Decrypt => decrypt,
    }
}

#[inline(never)]
fn encrypt(keys: &Packed<'_>, blocks: &mut [Block]) {
    for pair in blocks.chunks_mut(2) {
        #[cfg(thumb2)]
        let state = super::thumb::encrypt(keys.schedule, keys.tweaked, slice(pair, 0));
        #[cfg(not(thumb2))]
        let state = rounds::encrypt(keys, slice(pair, 0));
        unslice(state, keys.rounds() & 2, pair);
    }
}

#[inline(never)]
fn decrypt(keys: &Packed<'_>, blocks: &mut [Block]) {
    for pair in blocks.chunks_mut(2) {
        let state = rounds::decrypt(keys, slice(pair, keys.rounds() & 2));
        unslice(state, 0, pair);
    }
}

fn tweaked(cipher: Cipher, schedule: &Schedule, mut tweak: u128, blocks: &mut [Block]) {
    let mut middle = [0; 8];
    for (i, pair) in blocks.chunks_mut(2).enumerate() {
        middle_keys(&mut middle, schedule, tweak, i > 0);
        let tweaked = Some(&middle);
        cipher(&Packed { schedule, tweaked }, pair);
        tweak = tweak.wrapping_add(2);
    }
    middle = [0; 8];
    zeroize::optimization_barrier(&middle);
}
