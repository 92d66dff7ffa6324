//! The rounds on a transposed state, after Bertoni, Breveglieri, Fragneto, Macchetti and
//! Marchesin. With a row in each word, MixColumns treats all four columns at once.

use super::sbox::{INV_SBOX, SBOX, double, substitute};
use crate::Block;
use crate::words::{add, from_columns, to_columns};

/// A state or a round key: word `r` is row `r`, with column 0 in the lowest byte.
pub(crate) type Rows = [u32; 4];

/// The cipher, with as many rounds as `keys` asks for.
pub(crate) fn encrypt(keys: &[Rows], block: &mut Block) {
    let [first, rest @ ..] = keys else { return };
    let mut state = add(transpose(to_columns(block)), first);
    // The last round stays in the loop: a second copy of its lookups would add a third to the code.
    let mut rest = rest.iter();
    while let Some(key) = rest.next() {
        state = sub_and_shift(&SBOX, state, 8);
        if rest.len() > 0 {
            state = mix_columns(state).0;
        }
        state = add(state, key);
    }
    *block = from_columns(transpose(state));
}

/// The inverse cipher, on the same keys.
pub(crate) fn decrypt(keys: &[Rows], block: &mut Block) {
    let [rest @ .., last] = keys else { return };
    let mut state = add(transpose(to_columns(block)), last);
    let mut rest = rest.iter();
    while let Some(key) = rest.next_back() {
        state = add(sub_and_shift(&INV_SBOX, state, 24), key);
        if rest.len() > 0 {
            state = inv_mix_columns(state);
        }
    }
    *block = from_columns(transpose(state));
}

/// Turns columns into rows, and rows into columns.
#[inline(always)]
pub(crate) fn transpose([a, b, c, d]: [u32; 4]) -> [u32; 4] {
    let ((a, b), (c, d)) = (
        exchange(a, b, 8, 0x00ff_00ff),
        exchange(c, d, 8, 0x00ff_00ff),
    );
    let ((a, c), (b, d)) = (exchange(a, c, 16, 0xffff), exchange(b, d, 16, 0xffff));
    [a, b, c, d]
}

/// Exchanges the `lower` bits of `b` with the bits of `a` that lie `distance` above them.
#[inline(always)]
fn exchange(a: u32, b: u32, distance: u32, lower: u32) -> (u32, u32) {
    let difference = (a >> distance ^ b) & lower;
    (a ^ difference << distance, b ^ difference)
}

/// SubBytes and ShiftRows, or their inverses: each row turns `bits` further than the one above.
#[inline(always)]
fn sub_and_shift(sbox: &[u8; 256], state: Rows, bits: u32) -> Rows {
    let row = |r: u32| substitute(sbox, state[r as usize], r * bits);
    [row(0), row(1), row(2), row(3)]
}

/// MixColumns in 4 doublings and 16 XORs. The doubled rows come too, for the inverse.
#[inline(always)]
fn mix_columns([a, b, c, d]: Rows) -> (Rows, Rows) {
    let [a2, b2, c2, d2] = [double(a), double(b), double(c), double(d)];
    let mixed = [
        a2 ^ b2 ^ b ^ c ^ d,
        b2 ^ c2 ^ c ^ d ^ a,
        c2 ^ d2 ^ d ^ a ^ b,
        d2 ^ a2 ^ a ^ b ^ c,
    ];
    (mixed, [a2, b2, c2, d2])
}

/// InvMixColumns in 7 doublings and 27 XORs: (14, 11, 13, 9) is MixColumns' (2, 3, 1, 1), plus
/// (4, 0, 4, 0), plus (8, 8, 8, 8).
#[inline(always)]
fn inv_mix_columns(state: Rows) -> Rows {
    let ([a, b, c, d], [a2, b2, c2, d2]) = mix_columns(state);
    let (even4, odd4) = (double(a2 ^ c2), double(b2 ^ d2));
    let all8 = double(even4 ^ odd4);
    [
        a ^ even4 ^ all8,
        b ^ odd4 ^ all8,
        c ^ even4 ^ all8,
        d ^ odd4 ^ all8,
    ]
}
