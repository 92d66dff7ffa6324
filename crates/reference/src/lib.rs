//! AES as FIPS 197 reads, and T-AES: the same cipher with a tweak added to its middle round key.
//!
//! This crate is the oracle of the tests and the source of `taes trace`. It is slow, its timing
//! depends on its secrets, and it wipes nothing. To protect data, use the `taes` crate.
//!
//! ```
//! use taes_reference::Cipher;
//!
//! let aes = Cipher::new(&[0; 16]).unwrap();
//! assert_eq!(aes.encrypt([0; 16])[..4], [0x66, 0xe9, 0x4b, 0xd4]);
//!
//! let taes = aes.tweaked(&[7; 16]);
//! assert_ne!(taes.encrypt([0; 16]), aes.encrypt([0; 16]));
//! ```
#![no_std]

extern crate alloc;

mod expansion;
#[doc(hidden)]
pub mod field;
pub mod mode;

use alloc::vec::Vec;
use core::array::from_fn;
pub use expansion::KeyWord;
use field::{INV_SBOX, SBOX, multiply};

/// Sixteen bytes. As a state, byte `r + 4c` stands in row `r` and column `c`.
pub type Block = [u8; 16];

/// One transformation of the state, by its name in FIPS 197.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// XORs the round key into the state.
    AddRoundKey,
    /// Replaces each byte through the S-box.
    SubBytes,
    /// Rotates row `r` left by `r` places.
    ShiftRows,
    /// Multiplies each column by a fixed matrix.
    MixColumns,
    /// Undoes [`Step::SubBytes`].
    InvSubBytes,
    /// Undoes [`Step::ShiftRows`].
    InvShiftRows,
    /// Undoes [`Step::MixColumns`].
    InvMixColumns,
}

/// An expanded key.
#[derive(Clone)]
pub struct Cipher {
    round_keys: Vec<Block>,
}

impl Cipher {
    /// Expands a key (section 5.2). Returns `None` unless it has 16, 24 or 32 bytes.
    pub fn new(key: &[u8]) -> Option<Cipher> {
        Cipher::new_traced(key, |_| {})
    }

    /// The T-AES block cipher: adds the tweak to the middle round key, both little-endian.
    pub fn tweaked(&self, tweak: &Block) -> Cipher {
        let mut round_keys = self.round_keys.clone();
        let middle = &mut round_keys[self.rounds() / 2];
        let sum = u128::from_le_bytes(*middle).wrapping_add(u128::from_le_bytes(*tweak));
        *middle = sum.to_le_bytes();
        Cipher { round_keys }
    }

    /// The number of rounds: 10, 12 or 14. The tweak enters in round `rounds() / 2`.
    pub fn rounds(&self) -> usize {
        self.round_keys.len() - 1
    }

    /// The round keys, from the whitening key to the last.
    pub fn round_keys(&self) -> &[Block] {
        &self.round_keys
    }

    /// Encrypts one block.
    pub fn encrypt(&self, block: Block) -> Block {
        self.encrypt_traced(block, |_, _, _| {})
    }

    /// Decrypts one block.
    pub fn decrypt(&self, block: Block) -> Block {
        self.decrypt_traced(block, |_, _, _| {})
    }

    /// The cipher (section 5.1). `watch` sees the round, the step and the state after each step.
    pub fn encrypt_traced(
        &self,
        mut state: Block,
        mut watch: impl FnMut(usize, Step, &Block),
    ) -> Block {
        for (round, key) in self.round_keys.iter().enumerate() {
            let mut run = |step| {
                state = apply(step, state, key);
                watch(round, step, &state);
            };
            if round > 0 {
                run(Step::SubBytes);
                run(Step::ShiftRows);
                if round < self.rounds() {
                    run(Step::MixColumns);
                }
            }
            run(Step::AddRoundKey);
        }
        state
    }

    /// The inverse cipher (section 5.3), watched likewise. Rounds count up from 0 here too, as in
    /// the standard's appendix C, so round `r` uses round key `rounds() - r`.
    pub fn decrypt_traced(
        &self,
        mut state: Block,
        mut watch: impl FnMut(usize, Step, &Block),
    ) -> Block {
        for (round, key) in self.round_keys.iter().rev().enumerate() {
            let mut run = |step| {
                state = apply(step, state, key);
                watch(round, step, &state);
            };
            if round > 0 {
                run(Step::InvShiftRows);
                run(Step::InvSubBytes);
            }
            run(Step::AddRoundKey);
            if round > 0 && round < self.rounds() {
                run(Step::InvMixColumns);
            }
        }
        state
    }
}

// Inlined so that each caller's step and coefficients are constants: the statistics of `taes stat`
// run this cipher millions of times.
#[inline(always)]
fn apply(step: Step, state: Block, round_key: &Block) -> Block {
    match step {
        Step::AddRoundKey => xor(state, *round_key),
        Step::SubBytes => substitute(&SBOX, state),
        Step::InvSubBytes => substitute(&INV_SBOX, state),
        Step::ShiftRows => by_cell(|r, c| state[r + 4 * ((c + r) % 4)]),
        Step::InvShiftRows => by_cell(|r, c| state[r + 4 * ((c + 4 - r) % 4)]),
        Step::MixColumns => mix([0x02, 0x03, 0x01, 0x01], state),
        Step::InvMixColumns => mix([0x0e, 0x0b, 0x0d, 0x09], state),
    }
}

/// Multiplies each column by the circulant matrix whose first row is `row`.
#[inline(always)]
fn mix(row: [u8; 4], state: Block) -> Block {
    let mut sum = [0; 16];
    for (i, factor) in row.into_iter().enumerate() {
        let rotated = by_cell(|r, c| state[(r + i) % 4 + 4 * c]);
        sum = xor(sum, rotated.map(|byte| multiply(byte, factor)));
    }
    sum
}

#[inline(always)]
fn by_cell(cell: impl Fn(usize, usize) -> u8) -> Block {
    from_fn(|i| cell(i % 4, i / 4))
}

fn substitute<const N: usize>(table: &[u8; 256], bytes: [u8; N]) -> [u8; N] {
    bytes.map(|byte| table[usize::from(byte)])
}

fn xor<const N: usize>(a: [u8; N], b: [u8; N]) -> [u8; N] {
    from_fn(|i| a[i] ^ b[i])
}
