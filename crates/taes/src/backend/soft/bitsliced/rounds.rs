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

/// `$step` for the lag of `$round`, compiled once for each lag if the word needs a constant.
macro_rules! lagging {
    ($step:ident($state:ident, $round:ident)) => {
        match $round % 4 {
            lag if W::TURNS_BY_TABLE => $step($state, lag),
            0 => $step($state, 0),
            1 => $step($state, 1),
            2 => $step($state, 2),
            _ => $step($state, 3),
        }
    };
}

/// The cipher. The result lags by the number of rounds.
#[inline(always)]
pub(super) fn encrypt<W: Word>(keys: &impl RoundKeys<W>, mut state: Planes<W>) -> Planes<W> {
    let last = keys.rounds();
    let mut round = 0;
    loop {
        state = sub_bytes(keys.add(round, state));
        round += 1;
        if round == last {
            return keys.add(last, state);
        }
        state = lagging!(mix_columns(state, round));
    }
}

/// The inverse of [`encrypt`], step by step, so that both use the same keys.
#[inline(always)]
pub(super) fn decrypt<W: Word>(keys: &impl RoundKeys<W>, mut state: Planes<W>) -> Planes<W> {
    let mut round = keys.rounds();
    state = keys.add(round, state);
    loop {
        round -= 1;
        state = keys.add(round, inv_sub_bytes(state));
        if round == 0 {
            return state;
        }
        state = lagging!(inv_mix_columns(state, round));
    }
}

/// MixColumns, where each row lies `lag` columns to the right of the one above.
#[inline(always)]
fn mix_columns<W: Word>(a: Planes<W>, lag: usize) -> Planes<W> {
    // With a, b, c, d down a column: 2a + 3b + c + d = 2(a + b) + b + (c + d).
    let b = below(a, 1, lag);
    let ab = add(a, b);
    add(add(double(ab), b), below(ab, 2, lag))
}

/// InvMixColumns is MixColumns after multiplying each column by 4x^2 + 5.
#[inline(always)]
fn inv_mix_columns<W: Word>(a: Planes<W>, lag: usize) -> Planes<W> {
    let ac = add(a, below(a, 2, lag));
    mix_columns(add(a, double(double(ac))), lag)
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

/// Gives each cell the value of the one that is truly `rows` below it.
#[inline(always)]
fn below<W: Word>(planes: Planes<W>, rows: usize, lag: usize) -> Planes<W> {
    eight!(|bit| planes[bit].turn(rows, rows * lag))
}
