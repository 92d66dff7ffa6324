//! The suite that every backend passes sees only the words that this CPU prefers. These tests
//! run the integers, and [`check_word`] serves the vectors too.

use std::vec::Vec;

use super::word::Word;
use super::*;
use crate::backend::soft::Table;
use crate::compact::sbox::SBOX;

#[test]
fn the_circuit_is_the_sbox() {
    for byte in 0..=255u8 {
        let bytes = [byte, !byte, byte ^ 0x5a, byte.wrapping_mul(3)];
        let word = super::sub_word(u32::from_le_bytes(bytes));
        assert_eq!(word.to_le_bytes(), bytes.map(|b| SBOX[usize::from(b)]));
    }
}

/// Runs `blocks` blocks and compares with the table backend, which shares no round logic with
/// this one.
fn check<W: Word>(key_len: usize, tweak: Option<u128>, blocks: usize) {
    let bytes = |len| (0..len).map(|i: usize| (i * i / 7 + i * 151 + blocks) as u8);
    let (key, input): (Vec<u8>, Vec<u8>) = (bytes(key_len).collect(), bytes(16 * blocks).collect());
    let keys = &Table.expand(&key);
    for direction in [Direction::Encrypt, Direction::Decrypt] {
        let (mut expected, mut output) = (input.clone(), input.clone());
        let data = (&mut output).into();
        if let Some(tweak) = tweak {
            Table.tweaked(keys, direction, tweak, (&mut expected).into());
            batch::tweaked::<W>(keys, direction, tweak, data);
        } else {
            Table.ecb(keys, direction, (&mut expected).into());
            batch::with_sliced(keys, |sliced| batch::ecb::<W>(sliced, direction, data));
        }
        assert!(
            output == expected,
            "{key_len}-byte key, {direction:?}, tweak {tweak:x?}, {blocks} blocks"
        );
    }
}

/// Every length past two batches, and the tweak's wraps at every alignment.
pub fn check_word<W: Word>() {
    for key_len in [16, 24, 32] {
        for blocks in 0..=35 {
            for tweak in [None, Some(0x0123_4567_89ab_cdef_0f1e_2d3c_4b5a_6978)] {
                check::<W>(key_len, tweak, blocks);
            }
        }
        for wrap in [1 << 8, 1 << 64, 0u128] {
            for before in 1..=33 {
                check::<W>(key_len, Some(wrap.wrapping_sub(before)), 300);
            }
        }
    }
}

#[test]
fn the_circuit_on_32_bits() {
    check_word::<u32>();
}

#[test]
fn the_circuit_on_64_bits() {
    check_word::<u64>();
}
