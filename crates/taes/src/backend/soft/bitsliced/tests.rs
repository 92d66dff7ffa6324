//! The suite that every backend passes sees only the words that this CPU prefers. These tests
//! run every word that it has, the integers included.

use std::vec::Vec;

use super::*;
use crate::backend::soft::Table;
use crate::compact::sbox::SBOX;

fn words() -> Vec<fn(Job<'_>)> {
    let integers: [fn(Job<'_>); 2] = [|job| job.run::<u32>(), |job| job.run::<u64>()];
    integers.into_iter().chain(simd::available()).collect()
}

#[test]
fn the_circuit_is_the_sbox() {
    for byte in 0..=255u8 {
        let bytes = [byte, !byte, byte ^ 0x5a, byte.wrapping_mul(3)];
        let word = super::sub_word(u32::from_le_bytes(bytes));
        assert_eq!(word.to_le_bytes(), bytes.map(|b| SBOX[usize::from(b)]));
    }
}

/// Runs `blocks` blocks on every word and compares with the table backend, which shares no
/// round logic with this one.
fn check(key_len: usize, tweak: Option<u128>, blocks: usize) {
    let bytes = |len| (0..len).map(|i: usize| (i * i / 7 + i * 151 + blocks) as u8);
    let (key, input): (Vec<u8>, Vec<u8>) = (bytes(key_len).collect(), bytes(16 * blocks).collect());
    let keys = &Table.expand(&key);
    for direction in [Direction::Encrypt, Direction::Decrypt] {
        let mut expected = input.clone();
        match tweak {
            Some(tweak) => Table.tweaked(keys, direction, tweak, (&mut expected).into()),
            None => Table.ecb(keys, direction, (&mut expected).into()),
        }
        for (word, run) in words().into_iter().enumerate() {
            let mut output = input.clone();
            run(Job {
                keys,
                direction,
                tweak,
                data: (&mut output).into(),
            });
            assert!(
                output == expected,
                "word {word}, {key_len}-byte key, {direction:?}, tweak {tweak:x?}, {blocks} blocks"
            );
        }
    }
}

#[test]
fn every_word_at_every_length_past_two_batches() {
    for key_len in [16, 24, 32] {
        for blocks in 0..=35 {
            check(key_len, None, blocks);
            check(
                key_len,
                Some(0x0123_4567_89ab_cdef_0f1e_2d3c_4b5a_6978),
                blocks,
            );
        }
    }
}

#[test]
fn every_word_across_the_tweaks_wraps_at_every_alignment() {
    for key_len in [16, 24, 32] {
        for wrap in [1 << 8, 1 << 64, 0u128] {
            for before in 1..=33 {
                check(key_len, Some(wrap.wrapping_sub(before)), 300);
            }
        }
    }
}
