//! Key expansion into transposed round keys.
//!
//! A schedule of `N` slots (12, 14 or 16) is the round keys, and then the middle round key once
//! more, which stays as it is when a tweak is added to the first copy.
//!
//! Each expansion is a function of its own that only indexes its result and never borrows it.
//! The compiler then builds the schedule where the caller wants it. A copy would double the
//! stack, and would not be wiped.

#![expect(clippy::needless_range_loop, reason = "an iterator would borrow")]

use super::rows::{Rows, transpose};
use super::sbox::{SBOX, sub_word};
use crate::Block;
use crate::words::{from_columns, to_columns};

/// For 128- and 256-bit keys, which fill whole round keys: transpose first, then expand by rows.
#[inline(never)]
pub(super) fn expand_by_rows<const BYTES: usize, const N: usize>(key: &[u8; BYTES]) -> [Rows; N] {
    let (blocks, _) = key.as_chunks();
    let stride = blocks.len();
    let mut older = transpose(to_columns(&blocks[0]));
    let mut previous = transpose(to_columns(&blocks[stride - 1]));
    let mut keys = [older; N];
    keys[stride - 1] = previous;
    let mut rcon = 1;
    for i in stride..N - 1 {
        let mut last_column = previous;
        if i % stride == 0 {
            last_column = [previous[1], previous[2], previous[3], previous[0]];
            older[0] ^= rcon;
            rcon = (rcon << 1) ^ ((rcon >> 7) * 0x11b);
        }
        // Each column is the XOR of the one to its left and an older one: a running sum.
        let row = |r: usize| {
            let word = older[r] ^ u32::from(SBOX[(last_column[r] >> 24) as usize]);
            let word = word ^ word << 8;
            word ^ word << 16
        };
        let next = [row(0), row(1), row(2), row(3)];
        keys[i] = next;
        (older, previous) = (if stride == 1 { next } else { previous }, next);
    }
    keys[N - 1] = keys[middle(N)];
    keys
}

/// For a 192-bit key, whose six columns straddle the round keys: expand first, then transpose.
#[inline(never)]
pub(super) fn expand_by_columns(key: &[u8; 24]) -> [Rows; 14] {
    let mut keys = [[0; 4]; 14];
    let mut column = 0;
    for i in 0..6 {
        column = u32::from_le_bytes(key.as_chunks().0[i]);
        keys[i / 4][i % 4] = column;
    }
    for i in 0..46 {
        if i % 6 == 0 {
            // Its eight round constants are the powers of x that need no reduction.
            column = sub_word(column).rotate_right(8) ^ 1 << (i / 6);
        }
        column ^= keys[i / 4][i % 4];
        keys[(i + 6) / 4][(i + 6) % 4] = column;
    }
    keys[13] = keys[middle(14)];
    for i in 0..14 {
        keys[i] = transpose(keys[i]);
    }
    keys
}

/// Makes the middle round key the sum of its original and `tweak`.
// Out of line, so that its spills do not deepen the frame that holds the key.
#[inline(never)]
pub(super) fn set_tweak<const N: usize>(keys: &mut [Rows; N], tweak: &Block) {
    let key = u128::from_le_bytes(from_columns(transpose(keys[N - 1])));
    let sum = key.wrapping_add(u128::from_le_bytes(*tweak));
    keys[middle(N)] = transpose(to_columns(&sum.to_le_bytes()));
}

const fn middle(slots: usize) -> usize {
    slots / 2 - 1
}
