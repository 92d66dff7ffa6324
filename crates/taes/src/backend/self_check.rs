//! The known-answer check that a hardware backend passes before it is used. Emulators have
//! claimed VAES and then computed its upper lanes wrongly, which one block would never show.

use core::array::from_fn;

use super::{Counter32, Engine, GcmJob, GcmPart};
use crate::Direction::{Decrypt, Encrypt};

/// Two of the widest batches and a partial register. The tweak's last byte wraps in the second batch.
const LEN: usize = 16 * 99;
const KEY: &[u8; 16] = b"taes self-check.";
const IV: &[u8; 12] = b"known answer";
const TWEAK: u128 = 0xc3;

/// The [`digest`] of the T-AES ciphertext, and the GCM tag of the same plaintext.
const ANSWERS: [u128; 2] = [
    0x0529d2d5c69c2a0da62cdb2fe4ac6468,
    0xa5d44999ec4b242dace648c08cca4e0d,
];

fn plaintext() -> [u8; LEN] {
    from_fn(|i| (i % 251) as u8)
}

/// A checksum that depends on every bit and on its position. It uses no instruction under test.
fn digest(data: &[u8]) -> u128 {
    let (blocks, _) = data.as_chunks();
    blocks.iter().fold(0, |sum: u128, block| {
        sum.rotate_left(1).wrapping_add(u128::from_be_bytes(*block))
    })
}

#[cold]
pub(super) fn passes(engine: &dyn Engine) -> bool {
    let keys = engine.expand(KEY);
    let mut data = plaintext();
    engine.tweaked(&keys, Encrypt, TWEAK, (&mut data).into());
    let digest = digest(&data);
    engine.tweaked(&keys, Decrypt, TWEAK, (&mut data).into());
    let came_back = data == plaintext();

    let job = GcmJob {
        hash_key: &engine.hash_key(&keys),
        counter: Counter32::after(IV),
        part: GcmPart::Whole { aad: KEY },
    };
    let mut tag = [0; 16];
    engine.gcm(&keys, Encrypt, &job, &mut tag, (&mut data).into());
    came_back && [digest, u128::from_be_bytes(tag)] == ANSWERS
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use taes_reference::Cipher;
    use taes_reference::mode::{gcm_encrypt, taes_encrypt};

    use super::*;
    use crate::backend::soft::Bitsliced;
    use crate::backend::table::{AUTOMATIC, Checked, Row};
    use crate::backend::{HashKey, Schedule, ghash};
    use crate::{Backend, Block, Direction, Error, InOut};

    #[test]
    fn the_answers_are_those_of_code_that_uses_no_aes_instruction() {
        let cipher = Cipher::new(KEY).unwrap();
        let data = taes_encrypt(&cipher, &TWEAK.to_be_bytes(), false, false, &plaintext());
        let (_, tag) = gcm_encrypt(&cipher, IV, KEY, &plaintext());
        assert_eq!([digest(&data), u128::from_be_bytes(tag)], ANSWERS);
    }

    #[derive(Clone, Copy, PartialEq)]
    enum Fault {
        Nowhere,
        /// One bit of a register's last lane, in both directions: a round trip would pass.
        Lane,
        Decryption,
        Hash,
    }

    /// A sound engine, but for its fault.
    impl Engine for Fault {
        fn expand(&self, key: &[u8]) -> Schedule {
            Bitsliced.expand(key)
        }

        fn prepare(&self, round_key: &Block, round: usize) -> Block {
            Bitsliced.prepare(round_key, round)
        }

        fn ecb(&self, keys: &Schedule, direction: Direction, data: InOut<'_>) {
            Bitsliced.ecb(keys, direction, data);
        }

        fn tweaked(&self, keys: &Schedule, direction: Direction, tweak: u128, mut data: InOut<'_>) {
            let wrong = |fault, way| u8::from((*self, direction) == (fault, way));
            data.copy()[63] ^= wrong(Fault::Lane, Decrypt) | wrong(Fault::Decryption, Decrypt);
            Bitsliced.tweaked(keys, direction, tweak, data.output().into());
            data.output()[63] ^= wrong(Fault::Lane, Encrypt);
        }

        fn ghash(&self, key: &HashKey, sum: &mut Block, data: &[u8]) {
            ghash::absorb(key, sum, data);
            sum[0] ^= u8::from(*self == Fault::Hash);
        }
    }

    #[test]
    fn a_wrong_engine_is_passed_over() {
        static CHECKED: [Checked; 4] = [const { Checked::new() }; 4];
        macro_rules! row {
            ($fault:ident) => {
                Row {
                    name: stringify!($fault),
                    hardware: Some(&CHECKED[Fault::$fault as usize]),
                    constant_time: true,
                    detect: || Some(&Fault::$fault),
                }
            };
        }
        static ROWS: [&Row; 5] = [
            &row!(Lane),
            &row!(Decryption),
            &row!(Hash),
            &row!(Nowhere),
            AUTOMATIC[4],
        ];

        // The second time, the verdicts are those that were kept.
        for _ in 0..2 {
            let sound = Vec::from_iter(Backend::sound(&ROWS).map(Backend::name));
            assert_eq!(sound, ["Nowhere", "bitsliced"]);
            assert_eq!(ROWS[0].engine().err(), Some(Error::FaultyBackend("Lane")));
        }
    }

    /// QEMU 7.2 advertises VAES and computes its upper lane wrongly.
    #[test]
    #[cfg(simd = "x86")]
    #[ignore = "`make test-dispatch` runs it under `qemu-x86_64 -cpu max`"]
    fn an_emulators_faulty_vaes_is_passed_over() {
        let [_, row, _] = crate::backend::table::STAND_INS;
        let engine = (row.detect)().expect("this CPU has VAES");
        let (mut ours, mut right) = (plaintext(), plaintext());
        engine.ecb(&engine.expand(KEY), Encrypt, (&mut ours).into());
        Bitsliced.ecb(&Bitsliced.expand(KEY), Encrypt, (&mut right).into());
        let verdict = (ours != right).then_some(Error::FaultyBackend("narrow_clmul"));
        assert_eq!(row.engine().err(), verdict);

        let qemu = std::process::Command::new("qemu-x86_64")
            .arg("--version")
            .output();
        let version = std::string::String::from_utf8(qemu.unwrap().stdout).unwrap();
        assert!(verdict.is_some() || !version.contains("version 7.2."));
    }
}
