//! A buffer, batch by batch, with the round keys in sliced form.

use core::slice::from_ref;

use super::rounds::{decrypt, encrypt};
use super::word::{MAX_BLOCKS, Planes, Word, slice, unslice};
use crate::Direction;
use crate::backend::{InOut, Schedule};
use crate::secret::Secret;

/// One call of the engine.
pub(super) struct Job<'a> {
    pub keys: &'a Schedule,
    pub direction: Direction,
    /// The first block's T-AES tweak, if the blocks have tweaks.
    pub tweak: Option<u128>,
    pub data: InOut<'a>,
}

impl Job<'_> {
    #[inline(always)]
    pub fn run<W: Word>(mut self) {
        let round_keys = &self.keys.keys[self.keys.slots()];
        let rounds = round_keys.len() - 1;
        let mut sliced = [[W::splat(0); 8]; 15];
        let sliced = &mut sliced[..=rounds];
        for (round, key) in round_keys.iter().enumerate() {
            sliced[round] = slice(from_ref(key), round);
        }

        let (lag_in, lag_out) = match self.direction {
            Direction::Encrypt => (0, rounds),
            Direction::Decrypt => (rounds, 0),
        };
        let mut done = 0;
        while !self.data.is_empty() {
            if let Some(first) = self.tweak {
                let tweak = first.wrapping_add(done as u128);
                middle_keys(&mut sliced[rounds / 2], self.keys, tweak, done > 0);
            }
            let mut batch = self.data.take(16 * W::BLOCKS);
            let state = slice(batch.input().as_chunks().0, lag_in);
            let state = match self.direction {
                Direction::Encrypt => encrypt(&*sliced, state),
                Direction::Decrypt => decrypt(&*sliced, state),
            };
            unslice(state, lag_out, batch.output().as_chunks_mut().0);
            done += W::BLOCKS;
        }

        sliced.fill([W::splat(0); 8]);
        zeroize::optimization_barrier(sliced);
    }
}

/// Makes `sliced` the middle round keys of the batch that starts at `tweak`. If that batch
/// `follows` another, `sliced` holds the other's.
#[inline(always)]
pub(super) fn middle_keys<W: Word>(
    sliced: &mut Planes<W>,
    keys: &Schedule,
    tweak: u128,
    follows: bool,
) {
    if follows && same_window::<W>(tweak) {
        return advance(sliced, keys.rounds / 2);
    }
    let mut scratch = Secret([0; 16 * MAX_BLOCKS]);
    let blocks = &mut scratch.as_chunks_mut().0[..W::BLOCKS];
    for (i, block) in (0..).zip(blocks.iter_mut()) {
        *block = keys.middle_key(tweak.wrapping_add(i));
    }
    *sliced = slice(blocks, keys.rounds / 2);
}

/// Whether the tweaks of the batch that starts at `tweak`, and of the batch before it, all
/// differ in their last byte alone.
#[inline(always)]
fn same_window<W: Word>(tweak: u128) -> bool {
    (W::BLOCKS..=256 - W::BLOCKS).contains(&usize::from(tweak as u8))
}

/// Advances sliced middle keys by one batch, where [`same_window`] holds. Only byte 15 of the key
/// changes then, so this is a ripple-carry adder of a few gates, in that one cell.
#[inline(always)]
fn advance<W: Word>(keys: &mut Planes<W>, lag: usize) {
    let [mut carry, ..] = slice::<W>(&[1u128.to_be_bytes()], lag);
    for plane in &mut keys[W::BLOCKS.ilog2() as usize..] {
        (*plane, carry) = (*plane ^ carry, *plane & carry);
    }
}
