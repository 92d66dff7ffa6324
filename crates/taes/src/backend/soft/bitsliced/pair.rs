//! The circuit for microcontrollers: two blocks at a time in 32-bit words.
//!
//! There, slicing the round keys takes as long as a batch does, so the schedule keeps them sliced.
//! Each direction is a function of its own, so that the linker can drop the one not called.

use super::batch::middle_keys;
use super::rounds::{self, RoundKeys};
use super::sub_word;
use super::word::{Planes, Word, eight, slice, unslice};
use crate::backend::soft::expand::{expand, with_constant};
use crate::backend::{Engine, InOut, Schedule};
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
        cipher(direction)(&Packed::of(keys), data.copy().as_chunks_mut().0);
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
    keys: &'a [Block],
    /// The round that takes `tweaked_keys`, or `usize::MAX` if there is no tweak.
    tweaked_round: usize,
    tweaked_keys: Planes<u32>,
}

impl<'a> Packed<'a> {
    #[inline(always)]
    fn of(schedule: &'a Schedule) -> Self {
        Self {
            keys: &schedule.prepared[schedule.slots()],
            tweaked_round: usize::MAX,
            tweaked_keys: [0; 8],
        }
    }
}

impl RoundKeys<u32> for Packed<'_> {
    #[inline(always)]
    fn rounds(&self) -> usize {
        self.keys.len() - 1
    }

    #[inline(always)]
    fn add(&self, round: usize, state: Planes<u32>) -> Planes<u32> {
        if round == self.tweaked_round {
            return rounds::add(state, self.tweaked_keys);
        }
        let packed = to_columns(&self.keys[round]);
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
    let mut keys = Packed::of(schedule);
    keys.tweaked_round = keys.rounds() / 2;
    for (i, pair) in blocks.chunks_mut(2).enumerate() {
        middle_keys(&mut keys.tweaked_keys, schedule, tweak, i > 0);
        cipher(&keys, pair);
        tweak = tweak.wrapping_add(2);
    }
    keys.tweaked_keys = [0; 8];
    zeroize::optimization_barrier(&keys);
}
