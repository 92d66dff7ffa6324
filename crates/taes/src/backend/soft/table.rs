//! The classic T-tables: a round is sixteen lookups. Their addresses depend on the key and the
//! data, so this backend leaks through caches.

use super::expand::expand;
use crate::backend::{Engine, InOut, MIDDLE, Schedule};
use crate::compact::sbox::{INV_SBOX, SBOX, multiply, sub_word};
use crate::words::{add, from_columns, to_columns};
use crate::{Block, Direction};

/// What one direction looks up.
struct Tables {
    /// `columns[row][byte]`: what `byte` in `row` adds to its column, by the end of a round.
    columns: [[u32; 256]; 4],
    sbox: &'static [u8; 256],
}

impl Tables {
    /// `factors` is the first column of the matrix of MixColumns or of its inverse.
    const fn new(sbox: &'static [u8; 256], factors: [u8; 4]) -> Self {
        let mut columns = [[0; 256]; 4];
        let mut i = 0;
        while i < 4 * 256 {
            let (row, byte) = (i / 256, i % 256);
            let ([a, b, c, d], s) = (factors, sbox[byte]);
            let column = [
                multiply(a, s),
                multiply(b, s),
                multiply(c, s),
                multiply(d, s),
            ];
            columns[row][byte] = u32::from_le_bytes(column).rotate_left(8 * row as u32);
            i += 1;
        }
        Self { columns, sbox }
    }
}

static FORWARD: Tables = Tables::new(&SBOX, [2, 1, 1, 3]);
static INVERSE: Tables = Tables::new(&INV_SBOX, [14, 9, 13, 11]);

pub(crate) struct Table;

impl Engine for Table {
    fn expand(&self, key: &[u8]) -> Schedule {
        expand(self, sub_word, key)
    }

    /// InvMixColumns, for the equivalent inverse cipher. The S-box cancels the tables' InvSubBytes.
    #[inline]
    fn prepare(&self, round_key: &Block, _round: usize) -> Block {
        let mut columns = to_columns(round_key);
        for column in &mut columns {
            let bytes = column.to_le_bytes();
            let term =
                |row: usize| INVERSE.columns[row][usize::from(SBOX[usize::from(bytes[row])])];
            *column = term(0) ^ term(1) ^ term(2) ^ term(3);
        }
        from_columns(columns)
    }

    fn ecb(&self, keys: &Schedule, direction: Direction, data: InOut<'_>) {
        match direction {
            Direction::Encrypt => run::<true>(keys, None, data),
            Direction::Decrypt => run::<false>(keys, None, data),
        }
    }

    fn tweaked(&self, keys: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>) {
        match direction {
            Direction::Encrypt => run::<true>(keys, Some(tweak), data),
            Direction::Decrypt => run::<false>(keys, Some(tweak), data),
        }
    }
}

fn run<const ENCRYPT: bool>(keys: &Schedule, tweak: Option<u128>, mut data: InOut<'_>) {
    let inner = if ENCRYPT { &keys.keys } else { &keys.prepared };
    for (i, block) in (0..).zip(data.copy().as_chunks_mut().0) {
        let middle = match tweak.map(|first| keys.middle_key(first.wrapping_add(i))) {
            None => inner[MIDDLE],
            Some(key) if ENCRYPT => key,
            Some(key) => Table.prepare(&key, keys.rounds / 2),
        };
        *block = cipher::<ENCRYPT>(keys, inner, &middle, block);
    }
}

/// One block, unrolled. Decryption walks the slots backwards.
#[inline(always)]
fn cipher<const ENCRYPT: bool>(
    keys: &Schedule,
    inner: &[Block; 15],
    middle: &Block,
    block: &Block,
) -> Block {
    let slot = |step: usize| if ENCRYPT { step } else { 14 - step };
    let (first, last) = keys.slots().into_inner();
    let mut state = add(to_columns(block), &to_columns(&keys.keys[slot(first)]));
    macro_rules! rounds {
        ($($step:literal)*) => { $(state = round::<ENCRYPT>(state, &inner[slot($step)]);)* };
    }
    if keys.rounds > 12 {
        rounds!(1);
    }
    if keys.rounds > 10 {
        rounds!(2);
    }
    rounds!(3 4 5 6);
    state = round::<ENCRYPT>(state, middle);
    rounds!(8 9 10 11);
    if keys.rounds > 10 {
        rounds!(12);
    }
    if keys.rounds > 12 {
        rounds!(13);
    }
    let sbox = if ENCRYPT { FORWARD.sbox } else { INVERSE.sbox };
    let key = &keys.keys[slot(last)];
    from_columns(gather::<ENCRYPT>(state, key, |row, byte| {
        u32::from(sbox[byte]) << (8 * row)
    }))
}

#[inline(always)]
fn round<const ENCRYPT: bool>(state: [u32; 4], key: &Block) -> [u32; 4] {
    let tables = if ENCRYPT { &FORWARD } else { &INVERSE };
    gather::<ENCRYPT>(state, key, |row, byte| tables.columns[row][byte])
}

/// Adds to each column of `key` a lookup for every byte that ShiftRows, or its inverse, brings.
#[inline(always)]
fn gather<const ENCRYPT: bool>(
    state: [u32; 4],
    key: &Block,
    look_up: impl Fn(usize, usize) -> u32,
) -> [u32; 4] {
    let mut next = to_columns(key);
    for (column, word) in state.into_iter().enumerate() {
        for (row, byte) in word.to_le_bytes().into_iter().enumerate() {
            let target = if ENCRYPT {
                column + 4 - row
            } else {
                column + row
            };
            next[target % 4] ^= look_up(row, byte.into());
        }
    }
    next
}
