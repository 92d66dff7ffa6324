//! Many messages at once.

use std::vec;
use std::vec::Vec;

use fastrand::Rng;
use taes_reference::{Cipher, mode as reference};

use super::{Key, bytes};
use crate::mode::many::{self, Message};
use crate::{Aes, Block, Error, InOut};

/// Every count to past two full sets of lanes, with lengths that are equal, close and far apart.
fn trials(seed: u64, mut check: impl FnMut(&mut Rng, &Key, Vec<Vec<u8>>)) {
    let rng = &mut Rng::with_seed(seed);
    for count in (0..=35).chain([100]) {
        let same = rng.usize(..100);
        for lengths in [same..=same, 0..=40, 0..=300] {
            let (key, mut texts) = (Key::any_size(rng), Vec::new());
            for _ in 0..count {
                let len = rng.usize(lengths.clone());
                texts.push(bytes(rng, len));
            }
            check(rng, &key, texts);
        }
    }
}

/// Some messages are in place and some are not. All lie in one buffer, between guard bytes.
fn check(
    rng: &mut Rng,
    key: &Key,
    texts: &[Vec<u8>],
    ours: fn(&Aes, &mut [Message<'_>]),
    theirs: fn(&Cipher, &Block, &[u8]) -> Vec<u8>,
) {
    let ivs = Vec::from_iter(texts.iter().map(|_| rng.u128(..).to_le_bytes()));
    let mut expected = Vec::new();
    for (iv, text) in ivs.iter().zip(texts) {
        expected.extend(theirs(&key.reference, iv, text));
        expected.push(0xa5);
    }
    for aes in &key.each {
        let mut buffer = vec![0xa5; expected.len()];
        let (mut rest, mut messages) = (&mut buffer[..], Vec::new());
        for (iv, text) in ivs.iter().zip(texts) {
            let output = &mut rest.split_off_mut(..=text.len()).unwrap()[..text.len()];
            messages.push(if rng.bool() {
                output.copy_from_slice(text);
                Message::new(iv, output)
            } else {
                Message::new(iv, InOut::new(text, output).unwrap())
            });
        }
        ours(aes, &mut messages);
        assert!(buffer == expected, "{aes:?}, {} messages", texts.len());
    }
}

#[test]
fn cbc() {
    trials(20, |rng, key, mut texts| {
        for text in &mut texts {
            text.truncate(text.len() & !15);
        }
        let ours = |aes: &Aes, all: &mut [Message<'_>]| many::encrypt_cbc(aes, all).unwrap();
        check(rng, key, &texts, ours, reference::cbc_encrypt);
    });
}

#[test]
fn cfb_and_ofb() {
    trials(21, |rng, key, texts| {
        check(rng, key, &texts, many::encrypt_cfb, reference::cfb_encrypt);
        check(rng, key, &texts, many::encrypt_ofb, reference::ofb);
    });
}

/// These start at different times, so as not to meet in the cache.
#[test]
fn consecutive_sectors() {
    let rng = &mut Rng::with_seed(23);
    let (key, plain, iv) = (Key::any_size(rng), bytes(rng, 19 * 2048), [3; 16]);
    let sectors = Vec::from_iter(plain.chunks(2048));
    let cipher = |sector: &&[u8]| reference::cbc_encrypt(&key.reference, &iv, sector);
    let expected = Vec::from_iter(sectors.iter().flat_map(cipher));
    for aes in &key.each {
        let mut data = plain.clone();
        let mut messages = Vec::from_iter(data.chunks_mut(2048).map(|one| Message::new(&iv, one)));
        many::encrypt_cbc(aes, &mut messages).unwrap();
        assert!(data == expected, "{aes:?}");
    }
}

#[test]
fn cmac() {
    trials(22, |_, key, texts| {
        let texts = Vec::from_iter(texts.iter().map(Vec::as_slice));
        let tag = |text: &&[u8]| reference::cmac(&key.reference, text);
        let expected = Vec::from_iter(texts.iter().map(tag));
        for aes in &key.each {
            let mut tags = vec![[0xa5; 16]; texts.len()];
            assert_eq!(many::cmac(aes, &texts, &mut tags), Ok(()));
            assert!(tags == expected, "{aes:?}, {} messages", texts.len());
        }
    });
}

#[test]
fn a_refusal_touches_nothing() {
    let (aes, iv) = (Aes::new(&[1; 16]).unwrap(), [2; 16]);
    let (mut good, mut bad) = ([0; 32], [0; 17]);
    let mut messages = [Message::new(&iv, &mut good), Message::new(&iv, &mut bad)];
    let refusal = many::encrypt_cbc(&aes, &mut messages);
    assert_eq!(refusal, Err(Error::PartialBlock));
    assert_eq!((good, bad), ([0; 32], [0; 17]));

    let mut tags = [[0; 16]];
    let (needed, given) = (32, 16);
    let refusal = many::cmac(&aes, &[&good, &bad], &mut tags);
    assert_eq!(refusal, Err(Error::OutputLength { needed, given }));
    assert_eq!(tags, [[0; 16]]);
}
