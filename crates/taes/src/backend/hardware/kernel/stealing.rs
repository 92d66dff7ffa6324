//! Ciphertext stealing in T-AES, on registers of one block.
//!
//! It runs the cipher twice, and the second run waits for the first. Back to back they would stall
//! the CPU for as long as 20 other blocks take. So a batch of those goes between them.

use super::rounds::Rounds;
use super::source::Source;
use super::tweaked::under;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes};
use crate::backend::{InOut, Schedule};

/// Read from byte `n` on, this is the shuffle that rotates a block down by `n` bytes.
static ROTATIONS: [[u8; 16]; 2] = [[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]; 2];

/// The last 17 to 31 bytes of a message, between their two runs of the cipher.
pub struct Theft<'a, L> {
    rounds: Rounds<'a, L>,
    /// The partial block, filled up with stolen bytes, and its middle key.
    filled: L,
    key: L,
    end: InOut<'a>,
}

impl<'a, L: Lanes> Theft<'a, L> {
    /// If `data` ends in a partial block, this splits off its end and writes that block. `tweak` is
    /// that of the first block of `data`.
    #[inline(always)]
    pub fn begin(
        cpu: Cpu<L>,
        keys: &'a Schedule,
        direction: Direction,
        tweak: u128,
        data: &mut InOut<'a>,
    ) -> Option<Self> {
        let (rounds, tail) = (Rounds::new(cpu, keys, direction), data.len() % 16);
        if tail == 0 {
            return None;
        }
        let body = data.take(data.len() - tail - 16);
        let tweak = tweak.wrapping_add(body.len() as u128 / 16);
        let mut end = core::mem::replace(data, body).take(16 + tail);
        let whole = cpu.splat(&keys.middle_key(tweak));
        let partial = cpu.splat(&keys.middle_key(tweak.wrapping_add(1)));
        let (first, key) = match direction {
            Encrypt => (whole, partial),
            Decrypt => (partial, whole),
        };
        // The partial block is read and written as the end of a whole one, so no length needs a branch.
        let ending = rotated(cpu.load(&end.input()[tail..]), 16 - tail);
        let stolen = cipher(rounds, cpu.load(end.input()), first);
        rotated(stolen, tail).store(&mut end.output()[tail..]);
        let filled = stolen ^ (stolen ^ ending).truncate(cpu, tail);
        Some(Self {
            rounds,
            filled,
            key,
            end,
        })
    }

    /// Writes the whole block, unless that is done.
    #[inline(always)]
    pub fn finish(theft: &mut Option<Self>) {
        if let Some(mut theft) = theft.take() {
            cipher(theft.rounds, theft.filled, theft.key).store(theft.end.output());
        }
    }
}

/// The blocks before the stolen ones. The theft ends after their first full batch.
impl<L: Lanes, One: Lanes> Source<L> for Option<Theft<'_, One>> {
    #[inline(always)]
    fn load<const N: usize>(&mut self, cpu: Cpu<L>, input: &[u8]) -> [L; N] {
        cpu.load_blocks(input)
    }

    #[inline(always)]
    fn after_full_batch(&mut self) {
        Theft::finish(self);
    }
}

#[inline(always)]
fn rotated<L: Lanes>(block: L, bytes: usize) -> L {
    block.shuffle(ROTATIONS.as_flattened()[bytes..].first_chunk().unwrap())
}

#[inline(always)]
fn cipher<L: Lanes>(rounds: Rounds<'_, L>, block: L, middle_key: L) -> L {
    let (rounds, mut state) = (rounds.afresh(), [block]);
    rounds.whiten(&mut state);
    rounds.before_middle(0, &mut state);
    state[0] = under(rounds.direction, state[0], middle_key);
    rounds.after_middle(&mut state);
    rounds.last(&mut state);
    state[0]
}
