//! A counter mode with a hash interleaved ("stitched") between its rounds, so that the multiplier and
//! the AES unit work at once. It serves GCM and HCTR2.

use super::ghash::Hash;
use super::rounds::Rounds;
use super::{Batched, NARROW, unrolled};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::InOut;
use crate::backend::hardware::lanes::{Lanes, opaque_bytes, store_all};

/// A source of counter blocks: GCM's or XCTR's.
pub(super) trait Keystream<'k, L: Lanes> {
    fn rounds(&self) -> Rounds<'k, L>;

    /// The next counters, whitened.
    fn start<const N: usize>(&mut self) -> [L; N];

    /// The next counters, through all rounds but the last.
    #[inline(always)]
    fn all_but_last<const N: usize>(&mut self) -> [L; N] {
        let mut state = self.start::<N>();
        self.rounds().inner(0, &mut state);
        state
    }

    /// The last round, for `input` that has been loaded from `data`. Returns the output.
    #[inline(always)]
    fn finish_with<const N: usize>(
        &self,
        mut state: [L; N],
        input: [L; N],
        data: &mut InOut<'_>,
    ) -> [L; N] {
        self.rounds().last_xor(&mut state, input);
        store_all(state, data.output());
        state
    }

    #[inline(always)]
    fn finish<const N: usize>(&self, state: [L; N], data: &mut InOut<'_>) -> [L; N] {
        self.finish_with(state, self.rounds().cpu.load_all(data.input()), data)
    }

    #[inline(always)]
    fn apply<const N: usize>(&mut self, data: &mut InOut<'_>) -> [L; N] {
        let state = self.all_but_last();
        self.finish(state, data)
    }
}

/// Keeps a round in its place. The compiler would otherwise let some registers run ahead, and spill them.
#[inline(always)]
fn pin<L: Lanes>(state: &mut [L; NARROW]) {
    for register in state {
        *register = register.pinned();
    }
}

pub(super) struct Woven<'k, L, K> {
    pub keystream: K,
    pub hash: Hash<'k, L>,
    /// The hash is of the ciphertext: the output when encrypting, and otherwise the input.
    pub direction: Direction,
}

impl<'k, L: Lanes, K: Keystream<'k, L>> Woven<'k, L, K> {
    /// Runs a full batch of counters through all rounds but the last, while it hashes a batch of
    /// `ciphertext`. Every key size has positions 3 to 11: two rounds for each quarter, and one more.
    #[inline(always)]
    fn woven(&mut self, ciphertext: &[u8]) -> [L; NARROW] {
        // The compiler would keep the last batch's output for this, and spill it.
        let ciphertext = opaque_bytes(&ciphertext[..NARROW * L::BYTES]);
        self.hash.check::<NARROW>();
        let mut state = self.keystream.start();
        let rounds = self.keystream.rounds();
        rounds.extra_first(0, &mut state);
        unrolled!(for quarter in 0..4 => {
            rounds.one(3 + 2 * quarter, &mut state);
            pin(&mut state);
            self.hash.add_quarter(quarter, ciphertext);
            rounds.one(4 + 2 * quarter, &mut state);
            pin(&mut state);
        });
        rounds.one(11, &mut state);
        rounds.extra_last(&mut state);
        state
    }

    /// Takes every full batch from `data`, which has at least one. The hash is at the start of a run.
    ///
    /// The loop takes a whole run in each turn. With one batch to a turn, the products would live
    /// from turn to turn, and the compiler would keep them on the stack.
    #[inline(always)]
    pub fn batches(&mut self, data: &mut InOut<'_>) {
        let full = NARROW * L::BYTES;
        match self.direction {
            Decrypt => loop {
                unrolled!(for half in 0..2 => {
                    if data.len() < full {
                        return self.hash.end_run_if_due();
                    }
                    let mut batch = data.take(full);
                    let state = self.woven(batch.input());
                    self.keystream.finish(state, &mut batch);
                    self.hash.end_half(half);
                });
            },
            // The ciphertext is not there until a batch ends, so the hash runs one batch behind.
            Encrypt => {
                let mut behind = data.take(full);
                self.keystream.apply::<NARROW>(&mut behind);
                'runs: loop {
                    unrolled!(for half in 0..2 => {
                        if data.len() < full {
                            break 'runs;
                        }
                        let state = self.woven(behind.output());
                        behind = data.take(full);
                        self.keystream.finish(state, &mut behind);
                        self.hash.end_half(half);
                    });
                }
                self.hash.batch(behind.output());
            }
        }
    }
}

/// Outside the loop of [`Woven::batches`], a piece is hashed before its rounds or after them.
impl<'k, L: Lanes, K: Keystream<'k, L>> Batched<L> for Woven<'k, L, K> {
    const UNIT: usize = 1;

    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let (cpu, len) = (self.keystream.rounds().cpu, data.len());
        match self.direction {
            Encrypt => {
                let mut output = self.keystream.apply::<N>(&mut data);
                output[N - 1] = output[N - 1].truncate(cpu, len - (N - 1) * L::BYTES);
                self.hash.piece(output, len);
            }
            Decrypt => {
                let input = cpu.load_all::<N>(data.input());
                self.hash.piece(input, len);
                let state = self.keystream.all_but_last::<N>();
                // Kept through the rounds, the full registers would be spilled.
                let input = cpu.load_before(input[N - 1], opaque_bytes(data.input()));
                self.keystream.finish_with(state, input, &mut data);
            }
        }
    }
}
