//! The control for Bertoni et al.'s claim that AES is faster with a row of the state in each word.
//! This is `taes::compact::Aes128` with the usual column in each word, and the same tables and
//! loops. It exists to be measured: it does not wipe its key.

#![no_std]

#[path = "../../../crates/taes/src/compact/sbox.rs"]
mod sbox;
#[path = "../../../crates/taes/src/words.rs"]
mod words;

use sbox::{INV_SBOX, SBOX, double, sub_word};
use words::{add, from_columns, to_columns};

type Block = [u8; 16];
type Columns = [u32; 4];

/// An expanded key.
pub struct Aes128([Columns; 11]);

impl Aes128 {
    /// Expands `key`.
    #[inline(always)]
    pub fn new(key: &[u8; 16]) -> Self {
        Self(Self::expand(key))
    }

    #[inline(never)]
    #[expect(clippy::needless_range_loop, reason = "as in `taes::compact`")]
    fn expand(key: &[u8; 16]) -> [Columns; 11] {
        let [mut a, mut b, mut c, mut d] = to_columns(key);
        let mut keys = [[a, b, c, d]; 11];
        let mut rcon = 1;
        for i in 1..11 {
            a ^= sub_word(d).rotate_right(8) ^ rcon;
            b ^= a;
            c ^= b;
            d ^= c;
            keys[i] = [a, b, c, d];
            rcon = (rcon << 1) ^ ((rcon >> 7) * 0x11b);
        }
        keys
    }

    /// Encrypts one block in place.
    pub fn encrypt_block(&self, block: &mut Block) {
        let mut state = add(to_columns(block), &self.0[0]);
        for round in 1..=10 {
            state = sub_and_shift(&SBOX, state, 1);
            if round < 10 {
                state = each(state, mix_column);
            }
            state = add(state, &self.0[round]);
        }
        *block = from_columns(state);
    }

    /// Decrypts one block in place.
    pub fn decrypt_block(&self, block: &mut Block) {
        let mut state = add(to_columns(block), &self.0[10]);
        for round in (0..10).rev() {
            state = add(sub_and_shift(&INV_SBOX, state, 3), &self.0[round]);
            if round > 0 {
                state = each(state, inv_mix_column);
            }
        }
        *block = from_columns(state);
    }
}

#[inline(always)]
fn each([a, b, c, d]: Columns, mix: impl Fn(u32) -> u32) -> Columns {
    [mix(a), mix(b), mix(c), mix(d)]
}

/// SubBytes and ShiftRows, or their inverses: each row comes from `step` columns further on.
#[inline(always)]
fn sub_and_shift(sbox: &[u8; 256], state: Columns, step: usize) -> Columns {
    let byte = |column: usize, row: usize| {
        let index = (state[(column + row * step) % 4] >> (8 * row)) as u8;
        u32::from(sbox[usize::from(index)]) << (8 * row)
    };
    macro_rules! columns {
        ($($c:literal)*) => { [$(byte($c, 0) | byte($c, 1) | byte($c, 2) | byte($c, 3)),*] };
    }
    columns!(0 1 2 3)
}

/// One doubling, two rotations and three XORs.
#[inline(always)]
fn mix_column(column: u32) -> u32 {
    let next = column.rotate_right(8);
    let pairs = column ^ next;
    double(pairs) ^ next ^ pairs.rotate_right(16)
}

/// Two more doublings, to multiply by 4x^2 + 5 first.
#[inline(always)]
fn inv_mix_column(column: u32) -> u32 {
    mix_column(column ^ double(double(column ^ column.rotate_right(16))))
}
