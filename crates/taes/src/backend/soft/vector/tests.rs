//! What the suite of every backend would not show: each width on its own, every entry of the
//! tables, and the hash on dense operands.

use std::vec::Vec;

use super::*;
use crate::backend::ghash;
use crate::backend::soft::bitsliced::tests::check_word;
use crate::compact::sbox::SBOX;

fn engine() -> &'static dyn Engine {
    detect().expect("these tests need a CPU with byte shuffles")
}

#[test]
fn the_circuit_on_each_width() {
    engine();
    check_word::<Vector>();
    if is_wide() {
        check_word::<Wide>();
    }
}

#[test]
fn the_shuffles_are_the_sbox() {
    engine();
    for byte in 0..=255u8 {
        let bytes = [byte, !byte, byte ^ 0x5a, byte.wrapping_mul(3)];
        let word = compiled_for!(Vector, single::sub_word(u32::from_le_bytes(bytes)));
        assert_eq!(word.to_le_bytes(), bytes.map(|b| SBOX[usize::from(b)]));
    }
}

#[test]
fn the_hash_is_that_of_integer_multiplication() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for len in 0..16 * 40 {
        // Every other case has only ones, which reach the last entry of each table.
        let mut byte = || if len % 2 == 0 { rng.u8(..) } else { 0xff };
        let mut key = HashKey::BLANK;
        key.set_polyval_h(&core::array::from_fn(|_| byte()));
        let start: Block = core::array::from_fn(|_| byte());
        let data: Vec<u8> = (0..len).map(|_| byte()).collect();

        let (mut ours, mut expected) = (start, start);
        engine().ghash(&key, &mut ours, &data);
        ghash::absorb(&key, &mut expected, &data);
        assert_eq!(ours, expected, "GHASH of {len} bytes");
        engine().polyval(&key, &mut ours, &data);
        ghash::polyval(&key, &mut expected, &data);
        assert_eq!(ours, expected, "POLYVAL of {len} bytes");
    }
}
