use std::{array, format, mem::ManuallyDrop, vec::Vec};

use taes_reference::{Cipher, mode};

use super::*;

fn bytes(seed: u64) -> impl FnMut(usize) -> u8 {
    let mut rng = fastrand::Rng::with_seed(seed);
    move |_| rng.u8(..)
}

macro_rules! suite {
    ($module:ident, $name:ident) => {
        mod $module {
            use super::*;

            #[test]
            fn blocks_match_the_reference_under_one_tweak_after_another() {
                let mut random = bytes(1);
                for _ in 0..100 {
                    let key = array::from_fn(&mut random);
                    let (mut aes, plain) = ($name::new(&key), Cipher::new(&key).unwrap());
                    let tweaks = [array::from_fn(&mut random), [0xff; 16], [0; 16]];
                    for tweak in [None].into_iter().chain(tweaks.map(Some)) {
                        if let Some(tweak) = &tweak {
                            aes.set_tweak(tweak);
                        }
                        let reference = plain.tweaked(&tweak.unwrap_or_default());
                        let input: Block = array::from_fn(&mut random);
                        let (mut encrypted, mut decrypted) = (input, input);
                        aes.encrypt_block(&mut encrypted);
                        aes.decrypt_block(&mut decrypted);
                        assert_eq!(encrypted, reference.encrypt(input));
                        assert_eq!(decrypted, reference.decrypt(input));
                    }
                }
            }

            #[test]
            fn ctr_matches_the_reference_across_the_counters_wraps() {
                let mut random = bytes(2);
                let key = array::from_fn(&mut random);
                let (aes, reference) = ($name::new(&key), Cipher::new(&key).unwrap());
                for first in [0, 0xfe, u128::from(u64::MAX), u128::MAX - 1] {
                    for len in 0..=67 {
                        let mut data: Vec<u8> = (0..len).map(&mut random).collect();
                        let mut counter = u128::to_be_bytes(first);
                        let expected = mode::ctr(&reference, &counter, &data);
                        let (head, tail) = data.split_at_mut(len / 32 * 16);
                        aes.ctr(&mut counter, head);
                        aes.ctr(&mut counter, tail);
                        assert_eq!(data, expected);
                        let used = len.div_ceil(16) as u128;
                        assert_eq!(counter, first.wrapping_add(used).to_be_bytes());
                    }
                }
            }

            #[test]
            #[allow(unsafe_code)]
            fn the_schedule_is_zero_after_drop() {
                let mut aes = ManuallyDrop::new($name::new(&array::from_fn(bytes(4))));
                assert!(!aes.0.contains(&[0; 4]));
                // SAFETY: it is dropped once, and what is read afterwards is plain integers.
                unsafe { ManuallyDrop::drop(&mut aes) };
                assert!(aes.0.iter().all(|rows| *rows == [0; 4]));
            }

            #[test]
            fn debug_shows_no_key() {
                let shown = format!("{:?}", $name::new(&array::from_fn(bytes(3))));
                assert_eq!(shown, concat!(stringify!($name), " { .. }"));
            }
        }
    };
}

suite!(aes128, Aes128);
suite!(aes192, Aes192);
suite!(aes256, Aes256);
