//! The rounds on a sliced batch.
//!
//! ShiftRows is never carried out, which is Adomnicai and Peyrin's fixslicing. After round `r`
//! the state lags `r` ShiftRows behind the true one, so the cell that is truly below another
//! lies `r` columns to its right. MixColumns looks for it there, and the round keys lag alike.

use super::sbox::{inv_sub_bytes, sub_bytes};
use super::word::{Planes, Word, eight};

/// Sliced round keys, however they are stored.
pub(super) trait RoundKeys<W> {
    fn rounds(&self) -> usize;

    /// AddRoundKey.
    fn add(&self, round: usize, state: Planes<W>) -> Planes<W>;
}

impl<W: Word> RoundKeys<W> for [Planes<W>] {
    #[inline(always)]
    fn rounds(&self) -> usize {
        self.len() - 1
    }

    #[inline(always)]
    fn add(&self, round: usize, state: Planes<W>) -> Planes<W> {
        add(state, self[round])
    }
}

/// The cipher. The result lags by the number of rounds.
#[inline(always)]
pub(super) fn encrypt<W: Word>(
    keys: &(impl RoundKeys<W> + ?Sized),
    mut state: Planes<W>,
) -> Planes<W> {
    let last = keys.rounds();
    let mut round = 0;
    loop {
        state = sub_bytes(keys.add(round, state));
        round += 1;
        if round == last {
            return keys.add(last, state);
        }
        state = match round % 4 {
            0 => mix_columns::<W, 0, 0>(state),
            1 => mix_columns::<W, 1, 2>(state),
            2 => mix_columns::<W, 2, 0>(state),
            _ => mix_columns::<W, 3, 2>(state),
        };
    }
}

/// The inverse of [`encrypt`], step by step, so that both use the same keys.
#[inline(always)]
pub(super) fn decrypt<W: Word>(
    keys: &(impl RoundKeys<W> + ?Sized),
    mut state: Planes<W>,
) -> Planes<W> {
    let mut round = keys.rounds();
    state = keys.add(round, state);
    loop {
        round -= 1;
        state = keys.add(round, inv_sub_bytes(state));
        if round == 0 {
            return state;
        }
        state = match round % 4 {
            0 => inv_mix_columns::<W, 0, 0>(state),
            1 => inv_mix_columns::<W, 1, 2>(state),
            2 => inv_mix_columns::<W, 2, 0>(state),
            _ => inv_mix_columns::<W, 3, 2>(state),
        };
    }
}

/// MixColumns, where the cells one and two rows down lie `ONE` and `TWO` columns to the right.
#[inline(always)]
fn mix_columns<W: Word, const ONE: usize, const TWO: usize>(a: Planes<W>) -> Planes<W> {
    // With a, b, c, d down a column: 2a + 3b + c + d = 2(a + b) + b + (c + d).
    let b = turn::<W, 1, ONE>(a);
    let ab = add(a, b);
    add(add(double(ab), b), turn::<W, 2, TWO>(ab))
}

/// InvMixColumns is MixColumns after multiplying each column by 4x^2 + 5.
#[inline(always)]
fn inv_mix_columns<W: Word, const ONE: usize, const TWO: usize>(a: Planes<W>) -> Planes<W> {
    let ac = add(a, turn::<W, 2, TWO>(a));
    mix_columns::<W, ONE, TWO>(add(a, double(double(ac))))
}

/// Multiplies every byte by x, modulo x^8 + x^4 + x^3 + x + 1.
#[inline(always)]
fn double<W: Word>([x0, x1, x2, x3, x4, x5, x6, x7]: Planes<W>) -> Planes<W> {
    [x7, x0 ^ x7, x1, x2 ^ x7, x3 ^ x7, x4, x5, x6]
}

#[inline(always)]
pub(super) fn add<W: Word>(a: Planes<W>, b: Planes<W>) -> Planes<W> {
    eight!(|bit| a[bit] ^ b[bit])
}

#[inline(always)]
fn turn<W: Word, const ROWS: usize, const COLUMNS: usize>(planes: Planes<W>) -> Planes<W> {
    eight!(|bit| planes[bit].turn::<ROWS, COLUMNS>())
}
