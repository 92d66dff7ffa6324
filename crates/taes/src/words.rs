//! A block as the four 32-bit columns of the AES state, with row 0 in the lowest byte.

use crate::Block;

#[inline(always)]
pub(crate) fn to_columns(block: &Block) -> [u32; 4] {
    let (columns, _) = block.as_chunks();
    let column = |i: usize| u32::from_le_bytes(columns[i]);
    [column(0), column(1), column(2), column(3)]
}

#[inline(always)]
pub(crate) fn from_columns([a, b, c, d]: [u32; 4]) -> Block {
    let mut block = [0; 16];
    let (columns, _) = block.as_chunks_mut();
    columns.copy_from_slice(&[
        a.to_le_bytes(),
        b.to_le_bytes(),
        c.to_le_bytes(),
        d.to_le_bytes(),
    ]);
    block
}

/// AddRoundKey.
#[inline(always)]
pub(crate) fn add([a, b, c, d]: [u32; 4], key: &[u32; 4]) -> [u32; 4] {
    [a ^ key[0], b ^ key[1], c ^ key[2], d ^ key[3]]
}
