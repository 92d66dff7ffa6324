//! Loads and stores of less than a block, for CPUs that cannot mask them.
//!
//! Two accesses that overlap cover any length from one to two times their width. A 16-byte buffer
//! would be simpler, but a load stalls when it reads from narrower stores.

use crate::Block;

/// Up to 15 `bytes`, and then zeros.
#[inline(always)]
pub(super) fn read(bytes: &[u8]) -> Block {
    let len = bytes.len();
    let (low, high) = if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let high = u64::from_le_bytes(*last).unbounded_shr(8 * (16 - len as u32));
        (u64::from_le_bytes(*first), high)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let last = u64::from(u32::from_le_bytes(*last)) << (8 * (len - 4));
        (u64::from(u32::from_le_bytes(*first)) | last, 0)
    } else {
        let mut low = 0;
        for &byte in bytes.iter().rev() {
            low = low << 8 | u64::from(byte);
        }
        (low, 0)
    };
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}

/// Writes the start of `block` to up to 15 `bytes`.
#[inline(always)]
pub(super) fn write(block: Block, bytes: &mut [u8]) {
    let (value, len) = (u128::from_le_bytes(block), bytes.len());
    match len {
        8.. => both_ends::<8>(value, bytes),
        4.. => both_ends::<4>(value, bytes),
        2.. => both_ends::<2>(value, bytes),
        1.. => both_ends::<1>(value, bytes),
        0 => {}
    }
}

#[inline(always)]
fn both_ends<const WIDTH: usize>(value: u128, bytes: &mut [u8]) {
    for at in [0, bytes.len() - WIDTH] {
        bytes[at..][..WIDTH].copy_from_slice(&(value >> (8 * at)).to_le_bytes()[..WIDTH]);
    }
}
