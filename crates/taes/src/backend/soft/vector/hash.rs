//! GHASH and POLYVAL by byte shuffles, in the arithmetic of [`ghash`](crate::backend::ghash).
//!
//! A block times H is the sum of each nibble times H, shifted to that nibble's place. Those
//! multiples come from tables that are stored by rows: row `r` holds byte `r` of all 16. So one
//! shuffle looks up that byte for a nibble of every byte of the block, and all that it finds belongs
//! `r` bytes further up.

use super::registers::{NOWHERE, Vector, block};
use crate::Block;
use crate::backend::HashKey;
use crate::backend::ghash::{fold, times_x};
use crate::backend::soft::bitsliced::word::Word;
use crate::secret::Secret;

/// The shuffle that makes a little-endian element of a block, and back.
pub(super) const GHASH: &Block = &block!(|i| 15 - i);
pub(super) const POLYVAL: &Block = &block!(|i| i);

/// Blocks that share one reduction, each multiplied by its own power of H.
const GROUP: usize = 4;
/// The fewest blocks that repay the tables of those powers.
const MANY: usize = 24;

/// For each row, the table of a low nibble and that of a high one.
type Multiples = [[Vector; 2]; 16];

/// `SPREAD[r][bit]` puts byte `r` in every entry of a table whose index has that bit.
const SPREAD: [[Block; 4]; 16] = {
    let (mut spread, mut i) = ([[[0; 16]; 4]; 16], 0);
    while i < 64 {
        let (r, bit) = (i / 4, i % 4);
        spread[r][bit] = block!(|n| if n >> bit & 1 == 1 { r as u8 } else { NOWHERE });
        i += 1;
    }
    spread
};

#[inline(always)]
fn tabulate(mut h: u128, multiples: &mut Multiples) {
    for nibble in 0..2 {
        let mut shifted = [Vector::splat(0); 4];
        for each in &mut shifted {
            *each = Vector::of(&h.to_le_bytes());
            h = times_x(h);
        }
        let [h0, h1, h2, h3] = shifted;
        for (row, [s0, s1, s2, s3]) in multiples.iter_mut().zip(&SPREAD) {
            row[nibble] = h0.shuffle(s0) ^ h1.shuffle(s1) ^ h2.shuffle(s2) ^ h3.shuffle(s3);
        }
    }
}

/// The sum of each element times the factor of its table.
#[inline(always)]
fn dot<const N: usize>(elements: [Vector; N], tables: &[Multiples; N]) -> Vector {
    let zero = Vector::splat(0);
    let mut nibbles = [[zero; 2]; N];
    for i in 0..N {
        nibbles[i] = elements[i].nibbles();
    }
    // Each row is added at the top of the 256-bit product, which then moves down a byte.
    let (mut low, mut high) = (zero, zero);
    for r in 0..16 {
        let mut row = zero;
        for (table, &[lower, upper]) in tables.iter().zip(&nibbles) {
            row = row ^ table[r][0].at(lower) ^ table[r][1].at(upper);
        }
        high = high ^ row;
        (low, high) = (low.push_byte(high), high.push_byte(zero));
    }
    high ^ Vector::of(&fold(fold(u128::from_le_bytes(low.block()))).to_le_bytes())
}

#[inline(always)]
fn absorb_groups<'a, const N: usize>(
    order: &Block,
    h: &Block,
    mut sum: Vector,
    groups: impl Iterator<Item = &'a [Block; N]>,
) -> Vector {
    // From H^N down to H.
    let mut tables = [[[Vector::splat(0); 2]; 16]; N];
    let mut power = Vector::of(h);
    for i in (0..N).rev() {
        tabulate(u128::from_le_bytes(power.block()), &mut tables[i]);
        if i > 0 {
            power = dot([power], core::array::from_ref(&tables[N - 1]));
        }
    }
    for group in groups {
        let mut elements = [sum; N];
        for i in 0..N {
            elements[i] = Vector::of(&group[i]).shuffle(order);
        }
        elements[0] = elements[0] ^ sum;
        sum = dot(elements, &tables);
    }
    tables.fill([[Vector::splat(0); 2]; 16]);
    zeroize::optimization_barrier(&tables);
    sum
}

/// Absorbs `data` into `sum`, with zeros to fill its last block.
#[inline(always)]
pub(super) fn absorb(order: &Block, key: &HashKey, sum: &mut Block, data: &[u8]) {
    let mut value = Vector::of(sum).shuffle(order);
    let (mut blocks, rest) = data.as_chunks();
    if blocks.len() >= MANY {
        let groups;
        (groups, blocks) = blocks.as_chunks::<GROUP>();
        value = absorb_groups(order, key.h(), value, groups.iter());
    }
    if !blocks.is_empty() || !rest.is_empty() {
        let mut last = Secret([0; 16]);
        last[..rest.len()].copy_from_slice(rest);
        let singly = blocks.iter().chain((!rest.is_empty()).then_some(&*last));
        value = absorb_groups(order, key.h(), value, singly.map(core::array::from_ref));
    }
    *sum = value.shuffle(order).block();
}
