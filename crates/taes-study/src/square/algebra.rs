//! The pieces of AES with which its last rounds and its key schedule are undone.

use std::array::from_fn;
use taes::Block;
use taes_reference::field::{INV_SBOX, SBOX, multiply};

/// The first rows of the circulant matrices of MixColumns and its inverse.
pub const MIX: [u8; 4] = [0x02, 0x03, 0x01, 0x01];
pub const UNMIX: [u8; 4] = [0x0e, 0x0b, 0x0d, 0x09];

/// The byte that entered a last round, if `key` is that round's and `byte` came out.
pub fn undo(byte: u8, key: u8) -> u8 {
    INV_SBOX[usize::from(byte ^ key)]
}

pub fn mix(matrix: [u8; 4], column: [u8; 4]) -> [u8; 4] {
    from_fn(|row| (0..4).fold(0, |sum, i| sum ^ multiply(matrix[i], column[(row + i) % 4])))
}

/// Where in the block ShiftRows puts this cell.
pub fn shifted(row: usize, column: usize) -> usize {
    row + 4 * ((column + 4 - row) % 4)
}

/// The AES-128 key whose schedule has `key` in this round.
pub fn first_key(mut key: Block, round: usize) -> Block {
    for round in (1..=round).rev() {
        (4..16).rev().for_each(|i| key[i] ^= key[i - 4]);
        (0..4).for_each(|row| key[row] ^= SBOX[usize::from(key[12 + (row + 1) % 4])]);
        key[0] ^= (1..round).fold(1, |constant, _| multiply(constant, 2));
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::subject::reference;

    #[test]
    fn the_figures_of_fips_197() {
        assert_eq!((SBOX[0x53], undo(0xed, 0)), (0xed, 0x53));
        assert_eq!((multiply(0x57, 0x83), multiply(0x57, 0x13)), (0xc1, 0xfe));
        let (before, after) = ([0xd4, 0xbf, 0x5d, 0x30], [0x04, 0x66, 0x81, 0xe5]);
        assert_eq!((mix(MIX, before), mix(UNMIX, after)), (after, before));
    }

    #[test]
    fn any_round_key_leads_back_to_the_key() {
        let key = *b"sixteen byte key";
        for (round, &round_key) in reference(&key).round_keys().iter().enumerate() {
            assert_eq!(first_key(round_key, round), key);
        }
    }
}
