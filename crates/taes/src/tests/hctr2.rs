//! HCTR2, on messages and on sectors.

use std::vec;
use std::vec::Vec;

use fastrand::Rng;
use taes_reference::mode as reference;

use super::{Key, PAST_TWO_BATCHES, bytes};
use crate::mode::Hctr2;
use crate::{Aes, Error, InOut};

#[test]
fn messages_of_every_length() {
    let rng = &mut Rng::with_seed(30);
    // The longer ones end around a run of the widest hash, and count past one byte.
    let blocks = (70..=132).chain(255..=259).map(|blocks| 16 * blocks);
    for len in (16..=PAST_TWO_BATCHES).chain(blocks).chain([40_001]) {
        let tweak_len = if len % 7 == 0 { len } else { rng.usize(..50) };
        let (key, tweak, plain) = (Key::any_size(rng), bytes(rng, tweak_len), bytes(rng, len));
        let cipher = reference::hctr2_encrypt(&key.reference, &tweak, &plain);
        for aes in &key.each {
            let (hctr2, mut data) = (Hctr2::new(aes.clone()), vec![0; len]);
            let copying = InOut::new(&plain, &mut data).unwrap();
            hctr2.encrypt(&tweak, copying).unwrap();
            assert!(data == cipher, "{aes:?}, {len}");
            hctr2.decrypt(&tweak, &mut data).unwrap();
            assert!(data == plain, "{aes:?}, {len}");
        }
    }
}

#[test]
fn a_sector_is_a_message_under_its_number_in_32_bytes() {
    let rng = &mut Rng::with_seed(31);
    for (size, len) in [(16, 64), (17, 67), (512, 0), (512, 1552), (4096, 8192)] {
        for first in [0, u64::MAX.into(), u128::MAX] {
            let (key, plain) = (Key::any_size(rng), bytes(rng, len));
            let sector = |(i, sector)| {
                let tweak = [first.wrapping_add(i).to_le_bytes(), [0; 16]];
                reference::hctr2_encrypt(&key.reference, tweak.as_flattened(), sector)
            };
            let cipher = Vec::from_iter((0..).zip(plain.chunks(size)).flat_map(sector));
            for aes in &key.each {
                let (hctr2, mut data) = (Hctr2::new(aes.clone()), plain.clone());
                hctr2.encrypt_sectors(size, first, &mut data).unwrap();
                assert!(data == cipher, "{aes:?}, {size}, {first}");
                data.fill(0);
                let copying = InOut::new(&cipher, &mut data).unwrap();
                hctr2.decrypt_sectors(size, first, copying).unwrap();
                assert!(data == plain, "{aes:?}, {size}, {first}");
            }
        }
    }
}

#[test]
fn a_refusal_leaves_the_data_untouched() {
    let hctr2 = Hctr2::new(Aes::new(&[1; 16]).unwrap());
    let (mut data, short) = ([7; 80], Err(Error::TooShort));
    for len in 0..16 {
        assert_eq!(hctr2.encrypt(b"", &mut data[..len]), short);
        assert_eq!(hctr2.decrypt(b"", &mut data[..len]), short);
    }
    for len in (1..16).chain(65..80) {
        assert_eq!(hctr2.encrypt_sectors(32, 0, &mut data[..len]), short);
        assert_eq!(hctr2.decrypt_sectors(32, 0, &mut data[..len]), short);
    }
    for size in [0, 15, (16 << 20) + 1] {
        let refused = Err(Error::SectorSize(size));
        assert_eq!(hctr2.encrypt_sectors(size, 0, &mut data), refused);
    }
    assert_eq!(data, [7; 80]);
}
