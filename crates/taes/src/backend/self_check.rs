//! The known-answer check that a hardware backend passes before it is used. Emulators have
//! claimed VAES and then computed its upper lanes wrongly, which one block would never show.

use core::array::from_fn;

use super::{Engine, HashKey, Schedule};
use crate::Direction::{Decrypt, Encrypt};

/// Two of the widest batches, the second of which straddles a window, and a partial register.
const LEN: usize = 16 * 99;
const KEY: &[u8; 16] = b"taes self-check.";
const TWEAK: u128 = 0xc3;

/// The [`digest`] of the T-AES ciphertext, and its GHASH under `KEY`.
const ANSWERS: [u128; 2] = [
    0x0529d2d5c69c2a0da62cdb2fe4ac6468,
    0xa32f0f03993dccecbdbc0d6f9cc720e7,
];

fn plaintext() -> [u8; LEN] {
    from_fn(|i| (i % 251) as u8)
}

/// Every bit of every block counts, and so does its place. It uses no instruction under test.
fn digest(data: &[u8]) -> u128 {
    let (blocks, _) = data.as_chunks();
    blocks.iter().fold(0, |sum: u128, block| {
        sum.rotate_left(1).wrapping_add(u128::from_be_bytes(*block))
    })
}

pub(super) fn passes(engine: &dyn Engine) -> bool {
    let mut keys = Schedule::new(KEY.len());
    engine.expand(KEY, &mut keys);
    let mut hash_key = HashKey::new(KEY);
    engine.prepare_hash(&mut hash_key);

    let mut data = plaintext();
    let mut hash = [0; 16];
    engine.tweaked(&keys, Encrypt, TWEAK, (&mut data).into());
    engine.ghash(&hash_key, &mut hash, &data);
    let answers = [digest(&data), u128::from_be_bytes(hash)];
    engine.tweaked(&keys, Decrypt, TWEAK, (&mut data).into());
    answers == ANSWERS && data == plaintext()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::ghash;
    use taes_reference::{Cipher, mode::taes_encrypt};

    #[test]
    fn the_answers_are_those_of_code_that_uses_no_aes_instruction() {
        let cipher = Cipher::new(KEY).unwrap();
        let data = taes_encrypt(&cipher, &TWEAK.to_be_bytes(), false, false, &plaintext());
        let mut hash = [0; 16];
        ghash::absorb(&HashKey::new(KEY), &mut hash, &data);
        assert_eq!([digest(&data), u128::from_be_bytes(hash)], ANSWERS);
    }
}
