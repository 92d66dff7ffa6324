//! Plain integers as words. Cells lie row by row, so that moving by whole rows is one rotation.

use super::word::{Word, eight, nth};
use crate::Block;
use crate::words::{from_columns, to_columns};

/// `shifts` times ShiftRows.
#[inline(always)]
fn shift_rows(columns: [u32; 4], shifts: usize) -> [u32; 4] {
    let [a, b, c, d] = columns;
    match shifts {
        0 => columns,
        1 => swap_lower_rows(blend(columns, [b, c, d, a], 0xff00_ff00)),
        2 => blend(columns, [c, d, a, b], 0xff00_ff00),
        _ => swap_lower_rows(blend(columns, [d, a, b, c], 0xff00_ff00)),
    }
}

/// Moves rows 2 and 3 by two columns.
#[inline(always)]
fn swap_lower_rows([a, b, c, d]: [u32; 4]) -> [u32; 4] {
    blend([a, b, c, d], [c, d, a, b], 0xffff_0000)
}

/// `columns`, with the bytes that `rows` masks taken from `others`.
#[inline(always)]
fn blend(columns: [u32; 4], others: [u32; 4], rows: u32) -> [u32; 4] {
    let column = |i: usize| columns[i] & !rows | others[i] & rows;
    [column(0), column(1), column(2), column(3)]
}

/// The methods that differ only in the integer's width.
macro_rules! arithmetic {
    () => {
        const BLOCKS: usize = Self::BITS as usize / 16;
        const TURNS_BY_TABLE: bool = false;
        type Lane = Self;

        #[inline(always)]
        fn from_lane(lane: Self) -> Self {
            lane
        }

        #[inline(always)]
        fn splat(byte: u8) -> Self {
            Self::MAX / 0xff * Self::from(byte)
        }

        #[inline(always)]
        fn up(self, bits: i32) -> Self {
            self << bits
        }

        #[inline(always)]
        fn down(self, bits: i32) -> Self {
            self >> bits
        }

        #[inline(always)]
        fn turn(self, rows: usize, columns: usize) -> Self {
            let (cell, row) = (Self::BITS / 16, Self::BITS / 4);
            let across = columns as u32 % 4 * cell;
            let turned = self.rotate_right(rows as u32 * row + across);
            // Cells that wrap around the end of their row have come from one row too far.
            let whole_row = (1 << row) - 1;
            let unwrapped = Self::MAX / whole_row * (whole_row >> across);
            turned & unwrapped | turned.rotate_left(row) & !unwrapped
        }
    };
}

/// Before slicing, word `2 * column + block` is that column of that block.
impl Word for u32 {
    arithmetic!();

    #[inline(always)]
    fn load(blocks: &[Block], shifts: usize) -> [Self; 8] {
        let first = shift_rows(to_columns(nth(blocks, 0)), shifts);
        let second = shift_rows(to_columns(nth(blocks, 1)), shifts);
        eight!(|i| [first, second][i % 2][i / 2])
    }

    #[inline(always)]
    fn store(words: [Self; 8], shifts: usize, blocks: &mut [Block]) {
        let [a0, a1, b0, b1, c0, c1, d0, d1] = words;
        let first = from_columns(shift_rows([a0, b0, c0, d0], shifts));
        let second = from_columns(shift_rows([a1, b1, c1, d1], shifts));
        match blocks {
            [one, other] => (*one, *other) = (first, second),
            _ => blocks[0] = first,
        }
    }
}

/// Before slicing, word `block` has columns 0 and 2 of that block in alternate bytes, and word
/// `4 + block` has columns 1 and 3.
impl Word for u64 {
    arithmetic!();

    #[inline(always)]
    fn load(blocks: &[Block], shifts: usize) -> [Self; 8] {
        let mut words = [0; 8];
        for i in 0..4 {
            let [a, b, c, d] = shift_rows(to_columns(nth(blocks, i)), shifts);
            (words[i], words[4 + i]) = (interleave(a, c), interleave(b, d));
        }
        words
    }

    #[inline(always)]
    fn store(words: [Self; 8], shifts: usize, blocks: &mut [Block]) {
        for (i, block) in (0..4).zip(blocks) {
            let ((a, c), (b, d)) = (separate(words[i]), separate(words[4 + i]));
            *block = from_columns(shift_rows([a, b, c, d], shifts));
        }
    }
}

#[inline(always)]
fn interleave(even: u32, odd: u32) -> u64 {
    let word = u64::from(even) | u64::from(odd) << 32;
    swap_up(swap_up(word, 0xffff_0000, 16), 0xff00_0000_ff00, 8)
}

#[inline(always)]
fn separate(word: u64) -> (u32, u32) {
    let word = swap_up(swap_up(word, 0xff00_0000_ff00, 8), 0xffff_0000, 16);
    (word as u32, (word >> 32) as u32)
}

/// Exchanges the bits in `mask` with those `distance` above them.
#[inline(always)]
fn swap_up(word: u64, mask: u64, distance: u32) -> u64 {
    let difference = (word >> distance ^ word) & mask;
    word ^ difference ^ difference << distance
}
